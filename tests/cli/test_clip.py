"""The `clip` command, with what reads its output: PIL, ffmpeg and Godot."""

import configparser
import json
import os
import subprocess
import zipfile

import pytest
from PIL import Image, ImageSequence

from harness import ROOT

IDLE = {"seed": 1, "start": {"lives": 1}, "encoding": "rle", "inputs": "9000:0"}

# Paints each picture in a red that tells its frame, with a white square of 8 pixels in the middle.
PAINTER = """
import json, sys
from PIL import Image
job = json.load(sys.stdin)
width, height, stride = (job["start"][name] for name in ("width", "height", "stride"))
clip = job["clip"]
for index, frame in enumerate(range(clip["from"], clip["to"], stride) if stride else []):
    picture = Image.new("RGBA", (width, height), (frame, 0, 0, 255))
    picture.paste("white", (width // 2 - 4, height // 2 - 4, width // 2 + 4, height // 2 + 4))
    picture.save(f"{clip['dir']}/{index:04}.png", "BMP" if job["seed"] else "PNG")
print("RESULT", json.dumps({"score": -2**40, "cause": 'a "spike" \\\\ é'}))
"""


def pictures(path):
    with Image.open(path) as film:
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(film)]


def settings(folder):
    parser = configparser.ConfigParser()
    parser.read(folder / "replay.cfg")
    return {key: json.loads(value) for key, value in parser["replay"].items()}


def paint(runjudge, folder, seed=0, status=0, **start):
    """Clips one second of a command game into folder/out."""
    game = folder / "painter"
    game.mkdir()
    (game / "paint.py").write_text(PAINTER)
    (game / "game.json").write_text(json.dumps({
        "id": "painter", "version": "1", "buttons": ["a"], "clips": True,
        "command": ["/usr/bin/python3", "paint.py"],
        "start": [{"name": name, "min": 0, "max": 9999, "default": default}
                  for name, default in (("width", 128), ("height", 128), ("stride", 1))]}))
    return runjudge("clip", "-", "--games", game, "--out", folder / "out", "--seconds", 1,
                    input={"seed": seed, "start": start, "inputs": "0" * 200}, status=status)


@pytest.fixture(scope="module")
def death(runjudge, tmp_path_factory):
    """One lost run in all three forms."""
    folder = tmp_path_factory.mktemp("death")
    for name in ("clip.png", "clip.ZIP", "frames"):
        runjudge("clip", "-", "--out", folder / name, input={**IDLE, "start": {"lives": 2}})
    return folder


def test_all_forms_hold_the_same_150_pictures(death):
    names = [f"{index:04}.png" for index in range(150)]
    with zipfile.ZipFile(death / "clip.ZIP") as archive:
        assert archive.testzip() is None
        assert archive.namelist() == sorted(os.listdir(death / "frames")) == [*names, "replay.cfg"]
        assert all(archive.read(name) == (death / "frames" / name).read_bytes() for name in names)
    film = pictures(death / "clip.png")
    stills = [pictures(death / "frames" / name)[0] for name in names]
    assert all(one.tobytes() == other.tobytes() for one, other in zip(film, stills, strict=True))
    assert {picture.size for picture in film} == {(128, 128)}
    assert len({picture.tobytes() for picture in film}) == 150


def test_settings_describe_the_death(runjudge, death):
    played = runjudge("simulate", "-", input={**IDLE, "start": {"lives": 2}}).json
    found = settings(death / "frames")
    assert found.pop("timestamp").endswith("Z")
    assert found.pop("cause_of_death").endswith(" bullet")
    assert found == {"frame_count": 150, "fps": 30, "duration": 5, "score": played["score"],
                     "end_frame": played["frames"]}


@pytest.mark.parametrize("source", [["-i", "clip.png", "-r", "30"],
                                    ["-framerate", "30", "-i", "frames/%04d.png"]])
def test_ffmpeg_makes_a_video(death, tmp_path, source):
    video = tmp_path / "clip.mp4"
    subprocess.run(["ffmpeg", "-v", "error", "-xerror", *source, "-pix_fmt", "yuv420p", video],
                   cwd=death, stdin=subprocess.DEVNULL, check=True)
    probed = subprocess.check_output(["ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries",
                                      "stream=width,r_frame_rate,nb_frames", video], text=True)
    assert probed.split() == ["128,30/1,150"]


def test_godot_reads_the_settings(runjudge, tmp_path):
    paint(runjudge, tmp_path)
    (tmp_path / "read.gd").write_text("""extends SceneTree
func _init():
    var file = ConfigFile.new()
    var found = {"error": file.load("res://out/replay.cfg")}
    for key in file.get_section_keys("replay"):
        found[key] = file.get_value("replay", key)
    print("FOUND ", JSON.print(found))
    quit()
""")
    printed = subprocess.check_output(["godot3-server", "--path", ".", "-s", "read.gd"],
                                      cwd=tmp_path, env={**os.environ, "HOME": str(tmp_path)},
                                      encoding="utf-8", timeout=120)
    found = json.loads(printed.split("FOUND ")[1].splitlines()[0])
    assert found == {"error": 0, **settings(tmp_path / "out")}
    assert (found["cause_of_death"], found["score"]) == ('a "spike" \\ é', -2**40)


def test_the_ship_is_in_the_middle_unless_the_world_ends(runjudge, tmp_path):
    for x, y, column, row in ((120, 200, 64, 64), (10, 300, 10, 108)):
        replay = {"start": {"x": x, "y": y}, "encoding": "rle", "inputs": "2:64"}
        runjudge("clip", "-", "--out", tmp_path / "ship.png", input=replay)
        [picture] = pictures(tmp_path / "ship.png")
        assert picture.getpixel((column + 2, row)) == (0xff, 0x4a, 0x5e), "the ring of its hit box"
        assert picture.getpixel((column, row)) == (0xff, 0xff, 0xff)


def test_a_shorter_clip_replaces_a_longer_one(runjudge, bot, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    runjudge("clip", "-", "--out", tmp_path, "--seconds", 2, input=bot())
    runjudge("clip", "-", "--out", tmp_path, "--end", 20, input=bot())
    assert len(list(tmp_path.glob("*.png"))) == settings(tmp_path)["frame_count"] == 10
    assert settings(tmp_path)["cause_of_death"] == ""
    assert (tmp_path / "notes.txt").exists()


def test_a_library_draws_as_the_built_in_game_does(runjudge, death, tmp_path):
    source = ROOT / "common/shmup"
    files = [file for file in source.glob("*.c") if file.stem not in ("bot", "pilot", "shmup")]
    subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT, "-o", tmp_path / "core.so", *files],
                   check=True)
    manifest = json.loads((source / "game.json").read_text())
    (tmp_path / "game.json").write_text(
        json.dumps({**manifest, "id": "copy", "library": "core.so", "boards": {}}))
    runjudge("clip", "-", "--games", tmp_path, "--game", "copy", "--out", tmp_path / "clip.png",
             input={**IDLE, "start": {"lives": 2}})
    assert (tmp_path / "clip.png").read_bytes() == (death / "clip.png").read_bytes()


@pytest.mark.parametrize("start, square, last", [
    ({}, 8, 199),
    ({"stride": 2}, 8, 198),
    ({"width": 64, "height": 64}, 16, 199),
    ({"width": 480, "height": 272}, 4, 199),
])
def test_a_command_game_draws_its_own(runjudge, tmp_path, start, square, last):
    paint(runjudge, tmp_path, **start)
    film = [pictures(file)[0] for file in sorted((tmp_path / "out").glob("*.png"))]
    assert [picture.getpixel((0, 0))[0] for picture in film] == list(range(last - 58, last + 1, 2))
    assert film[0].getchannel("G").getbbox() == (64 - square // 2,) * 2 + (64 + square // 2,) * 2


@pytest.mark.parametrize("fault, named", [
    ({"stride": 0}, "no 0000.png"),
    ({"seed": 1}, "0001.png: Not a PNG"),
    ({"width": 5000, "height": 8}, "5000 by 8"),
])
def test_bad_pictures_are_named(runjudge, tmp_path, fault, named):
    assert named in paint(runjudge, tmp_path, status=2, **fault).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flags, named", [
    ([], "--out"),
    (["--out", "clip.gif"], "ffmpeg"),
    (["--out", "missing/clip.png"], "missing/clip.png"),
    (["--out", "clip.png", "--seconds", 31], "seconds"),
])
def test_bad_flags_are_named(runjudge, tmp_path, flags, named):
    assert named in runjudge("clip", "-", *flags, input=IDLE, cwd=tmp_path, status=2).stderr
