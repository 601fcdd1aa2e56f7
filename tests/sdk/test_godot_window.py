"""Godot 4 games that are recorded as they are, in a real window with real key presses."""

import configparser
import contextlib
import io
import json
import os
import re
import shutil
import signal
import subprocess
import zipfile

import pytest
from PIL import Image

from engines import DRIVERS, home_in, report_in, run
from harness import environment, wait_until
from harness.godot import GODOT, export, job_of, play_job, result_in
from harness.host import lacking
from line import Line

SKY, PLAYER = (20, 26, 51), (102, 204, 255)


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "700x500x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        try:
            yield ":" + xvfb.stdout.readline().decode().strip()
        finally:
            xvfb.terminate()


class Window:
    def __init__(self, display, home):
        self.env = {**home_in(home), "DISPLAY": display}
        self.log = home / "printed"

    @contextlib.contextmanager
    def showing(self, url, *program):
        command = [*program, "--audio-driver", "Dummy", "--display-driver", "x11"]
        with open(self.log, "wb") as log:
            game = subprocess.Popen(command, env=environment({**self.env, "RUNJUDGE_URL": url}),
                                    stdout=log, stderr=log, start_new_session=True)
        try:
            yield game
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(game.pid, signal.SIGKILL)
            game.wait()
        assert "ERROR" not in self.printed, self.printed

    @property
    def printed(self):
        # Debian's release template says this of its own containers, whenever one is freed.
        return re.sub("ERROR: Attempt to disconnect .*(size_flags|visibility)_changed.*", "",
                      self.log.read_text())

    def do(self, *words):
        return run("xdotool", *words, env=self.env).strip()

    def focus(self, title):
        window = self.do("search", "--sync", "--onlyvisible", "--name", title).split()[-1]
        self.do("windowfocus", "--sync", window)
        return window

    def await_line(self, text):
        wait_until(lambda: text in self.printed or "ERROR" in self.printed, text)
        assert text in self.printed, self.printed


@pytest.fixture
def window(display, tmp_path):
    return Window(display, tmp_path)


# Tells the test what a player would see. It goes after the add-on among the autoloads.
ONLOOKER = """extends Node
func _ready():
    process_mode = PROCESS_MODE_ALWAYS
    get_viewport().gui_focus_changed.connect(func(control): print("FOCUS ", control.name))
    print("FOCUS ", get_viewport().gui_get_focus_owner().name)
    Runjudge.run_began.connect(func(): print("BEGAN"))
    Runjudge.watch_ended.connect(func(): print("WATCHED ", get_tree().current_scene.score))
func _process(_delta):
    if get_tree().current_scene and get_tree().current_scene.score > 0 and not has_meta("said"):
        set_meta("said", true)
        print("SCORED")
"""


def test_the_starter_is_played_accepted_and_watched(window, start_server, runjudge, tmp_path):
    runjudge("game", "new", tmp_path / "my game", "--engine", "godot")
    server = start_server("--godot", GODOT, "--games", tmp_path / "my game")
    starter = shutil.copytree(tmp_path / "my game", tmp_path / "the player's copy")
    (starter / "onlooker.gd").write_text(ONLOOKER)
    with open(starter / "project.godot", "a") as settings:
        settings.write('[autoload]\nOnlooker="*res://onlooker.gd"\n'
                       '[application]\nrun/flush_stdout_on_print=true\n')

    def press_and_await(key, text, count=1):
        window.do("key", key)
        wait_until(lambda: window.printed.count(text) >= count, text)

    with Line(server) as line, window.showing(line.url, GODOT, "--path", starter,
                                              "--fixed-fps", "60", "--runjudge-fixed=60"):
        window.await_line("FOCUS Field")
        window.focus("Starfall")
        window.do("type", "ada")
        press_and_await("Return", "BEGAN")
        window.do("keydown", "Left")
        window.await_line("SCORED")
        window.do("keyup", "Left")
        press_and_await("F10", "FOCUS Again")
        (entry,) = wait_until(lambda: server.entries("my-game"), "the run")
        press_and_await("Tab", "FOCUS Watch")
        press_and_await("Return", "FOCUS Again", 2)
        press_and_await("Tab", "FOCUS Watch", 2)
        press_and_await("Tab", "FOCUS Save")
        window.do("key", "Return")
        (settings,) = wait_until(lambda: list(tmp_path.rglob("clips/*/replay.cfg")), "the clip")
        wait_until(lambda: "end_frame" in settings.read_text(), "the clip's settings")

    played = server.verdict(entry["run"])
    assert played["player"]["name"] == "ada" and played["score"] > 0
    assert "desync" not in {flag["code"] for flag in played["flags"]}
    assert f"WATCHED {played['score']}\n" in window.printed
    assert server.log.count("importing my-game 1") == 1

    # As if another machine had played it differently.
    sent = {**line.requests("runs")[0].body, "ticket": None, "score": 10**6, "hashes": ["other"],
            "hash_every": 60}
    refused = server.upload(sent, "my-game", guest="bea").expect(422, "score_mismatch").json
    assert "may be a desync" in refused["detail"] and refused["diverged"] == {"after": 0, "by": 60}

    clip = configparser.ConfigParser()
    clip.read(settings)
    assert clip["replay"].getint("end_frame") == played["frames"]
    pictures = sorted(settings.parent.glob("*.png"))
    assert len(pictures) == clip["replay"].getint("frame_count") > 0
    assert has_colour(Image.open(pictures[len(pictures) // 2]), PLAYER)

    route = f"/v1/runs/{played['id']}/clip"
    if "namespaces" in lacking():
        assert "namespaces" in server.get(route + ".mp4").expect(404).text
        return
    frames = server.get(route + ".zip", query={"end": 4}).expect(200)
    with zipfile.ZipFile(io.BytesIO(frames.body)) as archive:
        picture = Image.open(archive.open("0001.png"))
    assert picture.size == (320, 240) and has_colour(picture, SKY) and has_colour(picture, PLAYER)
    preview = server.get(f"/v1/runs/{played['id']}/preview.png").expect(200)
    card = Image.open(io.BytesIO(preview.body))
    assert card.size == (1200, 630) and has_colour(card, SKY) and has_colour(card, PLAYER)
    seen = report_in(run("node", DRIVERS / "watch_video.js", f"{server.url}/runs/{played['id']}",
                         played["frames"], env=home_in(tmp_path)))
    assert seen["size"] == [640, 480] and seen["currentTime"] > 0
    last_part = (played["frames"] - 1) % 600 / 60
    assert last_part <= seen["duration"] <= last_part + 1.1


def has_colour(picture, colour):
    return any(max(abs(a - b) for a, b in zip(pixel, colour)) < 4
               for pixel in set(picture.convert("RGB").getdata()))


def sightings(printed):
    """Those of the last play, up to its finish."""
    last = printed[printed.rindex("SAW 0 level"):].split("finished")[0]
    return re.findall(r"^SAW (.*)\n", last, re.MULTILINE)


def test_an_exported_game_sees_the_same_in_play_in_watching_and_on_the_server(window, server,
                                                                              runjudge, tmp_path):
    project = shutil.copytree(DRIVERS / "doors", tmp_path / "doors")
    runjudge("game", "init", project)
    manifest = json.loads((project / "game.json").read_text())
    manifest["godot"]["scene"] = "res://level.tscn"
    manifest.update(start=[{"name": "level", "min": 1, "max": 9}], stats=["ticks"])
    (project / "game.json").write_text(json.dumps(manifest))

    # It is started as a player starts it, so it has to restart itself.
    with window.showing(server.url, *export(project, tmp_path / "doors.pck", tmp_path)) as first:
        window.await_line("exited at")
        assert first.wait() == 0
        game = window.focus("Doors")
        for words, sighting in [
                ("key space", "jump event"), ("key z keydown q", "Q held true"),
                ("keyup q", "Q held false\n"),
                (f"mousemove --window {game} 240 190 click 1", "clicked"),
                (f"mousemove --window {game} 61 191 click 1", "picked"),
                ("click 3", "aim held false"),
                # The recorded mouse rests on the target, which moves away and back.
                ("mousemove 0 0 keydown q", "left alone"), ("keyup q", "hovered"),
                ("keydown space", "jump held true")]:
            before = window.printed.count(sighting)
            window.do(*words.split())
            wait_until(lambda: window.printed.count(sighting) > before, sighting)
        releases = window.printed.count("jump held false")
        # A press and the loss of the focus reach it in one tick.
        process = int(re.findall(r"PROCESS (\d+)", window.printed)[-1])
        desktop = window.do("search", "--maxdepth", 0, "--name", "")
        os.kill(process, signal.SIGSTOP)
        try:
            window.do("keydown", "q", "windowfocus", desktop)
        finally:
            os.kill(process, signal.SIGCONT)
        wait_until(lambda: window.printed.count("jump held false") > releases, "the lost focus")
        window.do("keyup", "space", "q", "windowfocus", "--sync", game, "key", "e")
        window.await_line("BACK Space")

    played, watched = map(sightings, window.printed.split("WATCHING\n"))
    (saved,) = tmp_path.rglob("last-run.json")
    replay = json.loads(saved.read_text())
    printed = play_job(project, job_of(replay), tmp_path)
    assert played == watched == sightings(printed)
    assert result_in(printed) == {
        "outcome": "won", "score": len(played) + 1, "frames": replay["frames"],
        "stats": {"ticks": replay["frames"] - 1}, "hashes": replay["hashes"]}

    ticks = {}
    for line in played:
        tick, words = line.split(" ", 1)
        ticks.setdefault(words, []).append(int(tick))
    assert played[0].startswith("0 level 3,") and played[0].endswith("view (160.0, 120.0)")
    assert [words for words in ticks if "step" in words] == [
        "physics step 0.00833333333333", "process step 0.00833333333333", "steps behind 0"]
    assert ticks["jump in physics"] == ticks["jump in process"] == ticks["jump held true"]
    assert {"stick -0.5", "mouse (120.0, 95.0)", "entered", "tween"} <= set(ticks)
    assert ticks["way 1"] == [2] and ticks["pictures ahead 1"] == [0] and "mouse mode 1" in ticks
    assert ticks["aim at (31.0, 96.0)"] == [tick - 1 for tick in ticks["aim held true"]]
    assert ticks["clicked"][0] == 32 and "mouse (110.0, 90.0)" in ticks  # the finger
    assert "unlisted key held true" not in ticks
