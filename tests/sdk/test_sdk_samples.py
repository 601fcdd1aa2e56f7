"""The samples as a person plays them: through their own windows, pages and terminals."""

import contextlib
import functools
import http.server
import io
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import threading
import time
import tty
import zipfile

import pytest
from PIL import Image

from engines import DRIVERS, NAMES, SEED, home_in, lights_solution, make, report_in, run
from harness import environment, wait_until
from line import Line

CHARS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"


@contextlib.contextmanager
def running(command, folder, env, **streams):
    process = subprocess.Popen(command, cwd=folder, env=environment(env), start_new_session=True,
                               **streams)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def in_terminal(command, folder, env, until, ahead="", keys="", first="Q: quit"):
    """Types `ahead` before the game starts and `keys` once it shows. Each frame reads one key."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    os.write(ours, ahead.encode())
    screen = bytearray()

    def shows(text):
        ended = process.poll() is not None
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        assert text.encode() in screen or not ended, screen[-2000:]
        return text.encode() in screen

    try:
        with running(command, folder, {**env, "TERM": "xterm"}, stdin=theirs, stdout=theirs,
                     stderr=theirs) as process:
            wait_until(lambda: shows(first), "the first frame")
            os.write(ours, keys.encode())
            wait_until(lambda: shows(until), until)
    finally:
        os.close(ours)
        os.close(theirs)
    return screen.decode()


def link_in_terminal(command, folder, env, elsewhere):
    """Links a second device to the first, which has played."""
    shown = in_terminal([*command, "--link"], folder, env, "\n", first="--link ")
    code = shown.split("--link ")[1].split()[0]
    second = {**env, **home_in(elsewhere)}
    in_terminal([*command, "--link", code], folder, second, "Signed in.", first="")
    in_terminal([*command, "--sign-in", "nowhere"], folder, second, "provider", first="")


@pytest.fixture
def env(tmp_path, line):
    return {**home_in(tmp_path), "RUNJUDGE_URL": line.url}


def test_lander_in_a_terminal(engines, judge, env, tmp_path_factory):
    judge.put_board("lander", game="lander", outcomes=["won"], seed=SEED)
    folder = engines["c"].sample
    in_terminal(["./lander", "pilot"], folder, env, "pilot", ahead="." * 105 + "p...p9")
    assert judge.entries("lander")[0]["frames"] == len(engines["c"].frames)
    in_terminal(["./lander", "--watch"], folder, env, "Height 39 m")
    link_in_terminal(["./lander"], folder, env, tmp_path_factory.mktemp("second"))


def test_rally_in_a_terminal(engines, judge, env, tmp_path_factory):
    """Mono reports only the first of several keys that arrive together, so this one just serves.
    The seed sends the ball past the bat after one return."""
    judge.put_board("rally", game="rally", seed=SEED)
    folder = engines["csharp"].sample
    in_terminal(["mono", "rally.exe", "batter"], folder, env, "batter", keys=" ")
    [entry] = judge.entries("rally")
    assert (entry["score"], entry["outcome"]) == (8, "lost")
    in_terminal(["mono", "rally.exe", "--watch"], folder, env, "Score 0")
    link_in_terminal(["mono", "rally.exe"], folder, env, tmp_path_factory.mktemp("second"))


def test_hopper_posts_a_character_a_frame_and_paints_its_clips(engines, judge, line, env):
    engine = engines["godot3"]
    keys = "".join(CHARS[buttons] for buttons, in engine.frames)
    report = report_in(run("godot3-server", "--path", ".", "--fixed-fps", 60, "-s",
                           "hopper_keys.gd", cwd=engine.folder, env={**env, "KEYS": keys}))
    assert report == {"board": "1.  3.95 s  hopper\n", "watched": len(keys)}
    assert line.requests("runs")[0].body["inputs"] == keys

    (entry,) = judge.entries("hopper")
    clip = judge.get(f"/v1/runs/{entry['run']}/clip.zip", query={"seconds": 1}).expect(200)
    with zipfile.ZipFile(io.BytesIO(clip.body)) as archive:
        last = max(name for name in archive.namelist() if name.endswith(".png"))
        picture = Image.open(archive.open(last)).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2)) == (255, 255, 255)
    assert (0x5f, 0xd3, 0x8d) in picture.getdata(), "the flag is in view"


def test_snake_in_a_window(engines, judge, env, tmp_path):
    folder = shutil.copytree(engines["lua"].sample, tmp_path / "snake")
    with open(folder / "main.lua", "a") as main:
        main.write('love.event.push("keypressed", "return")\n'
                   'function love.errorhandler(why) print(why) os.exit(1) end\n')
    command = ["xvfb-run", "-a", "love", ".", "charmer"]
    with running(command, folder, {**env, "TMPDIR": tmp_path}) as process:
        wait_until(lambda: judge.entries("snake") or process.poll() is not None, "the run")
    (entry,) = judge.entries("snake")
    assert (entry["player"]["name"], entry["frames"]) == ("charmer", 120)


def test_lights_in_a_browser(engines, start_server, tmp_path):
    server = start_server("--games", engines["javascript"].sample)
    # To the next morning, so that the day cannot turn during the test.
    server.advance(86400 - time.time() % 86400 + 3600)
    cells = lights_solution(server.get("/v1/boards/lights").json["current"]["seed"])
    files = functools.partial(http.server.SimpleHTTPRequestHandler,
                              directory=engines["javascript"].sample)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as site, Line(server) as line:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            page = f"http://127.0.0.1:{site.server_port}/?server={line.url}"
            output = run("node", DRIVERS / "lights_clicks.js", page, *cells, env=home_in(tmp_path))
        finally:
            site.shutdown()
    assert f"ada: {len(cells)} moves" in report_in(output)["board"]
    assert len(set(report_in(output)["twins"])) == 1


# Godot 4's starter is played in test_godot_window.py.
@pytest.mark.parametrize("engine", sorted(set(NAMES) - {"godot"}), indirect=True)
def test_a_starter_verifies_what_its_sample_recorded(engine, device, line, runjudge, tmp_path):
    device.play()
    starter = tmp_path / "mine"
    runjudge("game", "new", starter, "--engine", engine.name)
    if (starter / "Makefile").exists():
        make(starter)
    replay = {**line.requests("runs")[0].body, "game": "mine"}
    verdict = runjudge("verify", "-", "--json", "--games", starter, input=replay).json
    assert verdict["verdict"] == "accepted" and not verdict.get("diverged")


@pytest.mark.parametrize("name, file, head, bug", [
    ("godot3", "rules.gd", "func step(lanes: Array) -> String:", "\n\tvar _oops = [][lanes[0]]"),
    ("javascript", "rules.js", "step([press, column, row]) {", " return;"),
    ("lua", "rules.lua", "function Snake:step(lanes)", " do return end")])
def test_a_bug_in_a_step_fails_the_run(runjudge, tmp_path, name, file, head, bug):
    runjudge("game", "new", tmp_path / "mine", "--engine", name)
    rules = tmp_path / "mine" / file
    rules.write_text(rules.read_text().replace(head, head + bug))
    done = runjudge("verify", "-", "--json", "--games", rules.parent, status=2,
                    input={"score": 7, "encoding": "rle", "inputs": "4:1"})
    assert done.json["code"] == "verifier_failed" and "not an outcome" in done.stderr


@pytest.mark.parametrize("name, field", [("csharp", "paddle"), ("godot", "flag"),
                                         ("godot3", "facing"), ("javascript", "lit"),
                                         ("lua", "body")])
def test_a_sample_prints_its_state_when_asked(engines, tmp_path, name, field):
    engine = engines[name]
    command = [word.replace("{job}", str(tmp_path / "job")) for word in engine.manifest["command"]]
    for asked in (True, False):
        (tmp_path / "job").write_text(json.dumps({
            "seed": SEED, "players": 1, "start": {"level": 1}, "frames": 1, "hash_every": 0,
            "events": [[0, *engine.frames[0]]], "state": asked}))
        output = run("sh", "-c", 'exec "$@" <"$0"', tmp_path / "job", *command, cwd=engine.sample,
                     env=home_in(tmp_path))
        result = json.loads(output.split("RESULT ")[1].split("\n")[0])
        assert (field in (result.get("state") or {})) == asked


def test_the_c_sdk_verifies_as_a_command(engines, runjudge):
    engine = engines["c"]
    manifest = {**engine.manifest, "command": ["./driver", "{job}"]}
    del manifest["library"]
    (engine.folder / "game.json").write_text(json.dumps(manifest))
    replay = {"game": "lander", "seed": SEED, "start": {"fuel": 900}, "encoding": "rle",
              "inputs": "1:1,0 1:2,0 104:0,0 99:0,9"}
    as_command, as_library = (
        runjudge("simulate", "-", "--games", games, "--hash-every", 10, input=replay).json
        for games in (engine.folder, engine.sample))
    assert as_command == as_library and as_command["score"] > 0
    shown = runjudge("inspect", "-", "--games", engine.folder, "--frame", 1, "--json", input=replay)
    assert '"pad":' in shown.stdout


def test_a_move_off_the_grid_is_illegal(judge):
    judge.put_board("any-lights", game="lights")
    replay = {"score": 0, "encoding": "rle", "inputs": "1:1,0,0 1:1,6,0"}
    assert "frame 1" in judge.upload(replay, "any-lights").expect(422, "illegal_input").text
