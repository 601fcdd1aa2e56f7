"""game check and game new."""
import concurrent.futures
import json
import subprocess

import pytest

from harness import runjudge
from harness.games import ADD, PYTHON, install, install_library, replay_of, write_manifest

QUICK = ["--runs", 1, "--frames", 30]

# A game with one flaw that first shows on frame 10.
SCRIPT = """
import json, os, random, sys, time
job = json.load(sys.stdin)
save = os.path.expanduser("~/save")
flaw = %s
open(save, "w").close()
hashes = [flaw if frame >= 10 else 0 for frame in range(job["frames"])]
print("RESULT", json.dumps({"score": flaw, "outcome": "playing", "hashes": hashes}))
"""

FRESH, AFTER, SNAPSHOT = "in a fresh process", "after other runs", "snapshot and restore"
LIBRARIES = {"CLOCK": FRESH, "GENERATOR": AFTER, "LEFTOVER": AFTER, "OUTSIDE": SNAPSHOT,
             "POINTER": SNAPSHOT}
SCRIPTS = {"int(time.time())": FRESH, "random.getrandbits(50)": FRESH,
           "int(os.path.exists(save))": AFTER}


def check(folder, *more, status=0):
    return runjudge("game", "check", folder, *QUICK, *more, status=status)


def library(folder, *flags):
    return install_library(folder, "flawed.c", flags, "flawed", stats=None)


def script(folder, flaw):
    folder = write_manifest(folder, command=[PYTHON, "-IS", "game.py"], stats=None)
    (folder / "game.py").write_text(SCRIPT % flaw)
    return folder


def together(function, *arguments):
    """Every check waits a second for the clock to move, so they wait side by side."""
    with concurrent.futures.ThreadPoolExecutor(16) as threads:
        return list(threads.map(function, *arguments))


def test_each_flaw_is_traced_to_its_frame(tmp_path):
    flawed = [(library(tmp_path / flaw, f"-DFLAW={flaw}"), how) for flaw, how in LIBRARIES.items()]
    flawed += [(library(tmp_path / "unhashed", "-DFLAW=LEFTOVER", "-DNO_HASH"), AFTER)]
    flawed += [(script(tmp_path / str(number), flaw), how)
               for number, (flaw, how) in enumerate(SCRIPTS.items())]
    reports = together(lambda game: check(game[0], status=1).stdout, flawed)
    for (folder, how), report in zip(flawed, reports):
        assert f"{how}, first differs at frame 10:" in report, folder


def test_sound_games_pass_and_doubtful_ones_are_warned_of(tmp_path):
    bare = write_manifest(tmp_path / "bare", command=["echo", 'RESULT {"score": 1}'])
    refusing = write_manifest(tmp_path / "no", command=["echo", 'RESULT {"illegal": "no"}'])
    sound = [install(tmp_path / "tally").parent, library(tmp_path / "library"),
             script(tmp_path / "script", "7")]
    *quiet, doubtful, refused = together(lambda game: check(game).stdout, [*sound, bare, refusing])
    assert all("passed" in report and "warning" not in report for report in quiet), quiet
    assert all(words in doubtful for words in ("no `outcome`", "no `hashes`", '"coins"', "passed"))
    assert "refused every run" in refused


def test_supplied_replays_are_held_to_their_recording(tmp_path):
    folder, true = install(tmp_path), replay_of([ADD] * 20, hash_every=5)
    runs = {"true": true, "parted": {**true, "inputs": "1" * 7 + "0" * 13},
            "forged": {**replay_of([ADD]), "score": 2}}
    for name, run in runs.items():
        (tmp_path / name).write_text(json.dumps(run))
    done = together(lambda name: check(folder, tmp_path / name, status=None), runs)
    assert [result.returncode for result in done] == [0, 1, 1]
    assert "between frames 5 and 9" in done[1].stdout
    assert "recorded with 2 but plays to 1" in done[2].stdout


def test_a_large_state_with_no_hash_is_not_hashed_into_a_timeout(tmp_path):
    report = check(library(tmp_path, "-DROOM=16000000", "-DNO_HASH"), "--frames", 10000).stdout
    assert "passed" in report and "no `hashes`" in report


def test_a_hash_that_changes_the_game(tmp_path):
    assert "taking a hash" in check(library(tmp_path, "-DFLAW=HASH_CHANGES"), status=1).stdout


@pytest.mark.parametrize("fields, complaint", [
    ({"fps": "fast"}, "`fps`"), ({"boards": {"b": {"metric": "stats.gems"}}}, "gems"),
    ({"audit": {"speed": 1}}, "`audit`")])
def test_a_bad_manifest_is_a_fault(tmp_path, fields, complaint):
    assert complaint in check(install(tmp_path, **fields), status=1).stderr


def test_a_game_that_fails_shows_its_output(tmp_path):
    done = check(write_manifest(tmp_path, command=["sh", "-c", "echo oops; exit 9"]), status=1)
    assert "status 9" in done.stdout and "| oops" in done.stderr


def test_a_folder_with_no_game(tmp_path):
    assert "no game.json" in check(tmp_path, status=1).stderr


def test_every_starter_passes_the_check(tmp_path):
    def start(engine):
        folder = tmp_path / f"My {engine} Game"
        said = runjudge("game", "new", folder, "--engine", engine).stdout
        assert json.loads((folder / "game.json").read_text())["id"] == f"my-{engine}-game"
        if "make -C" in said:
            subprocess.run(["make", "-s", "-C", folder, *["core.so"] * (engine == "c")], check=True)
        return check(folder).stdout

    for report in together(start, ["c", "csharp", "godot", "javascript", "lua"]):
        assert "passed" in report and "warning" not in report


def test_new_never_overwrites(tmp_path):
    runjudge("game", "new", tmp_path, "--id", "first")
    assert "not empty" in runjudge("game", "new", tmp_path, status=2).stderr
    assert '"first"' in (tmp_path / "game.json").read_text()


@pytest.mark.parametrize("flag, value", [("--engine", "basic"), ("--id", 'a", "x": "b')])
def test_new_writes_nothing_on_a_bad_flag(tmp_path, flag, value):
    assert flag in runjudge("game", "new", tmp_path / "new", flag, value, status=2).stderr
    assert not (tmp_path / "new").exists()
