"""Godot 4: the one that GODOT names, or else the one that `make test` fetches."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from .program import PATIENCE, ROOT, environment

_NAMED = os.environ.get("GODOT") or str(ROOT / "build" / "godot" / "godot")
GODOT = Path(shutil.which(_NAMED) or _NAMED).resolve()
ADD_ON = ROOT / "sdk" / "godot" / "addons" / "runjudge"


def export(project, pack, home):
    """Exports its preset "Linux", and gives the command that plays it. A fetched Godot has the
    release template for that, and another plays the pack itself."""
    done = subprocess.run([GODOT, "--headless", "--path", project, "--export-pack", "Linux", pack],
                          env=environment({"HOME": home}), capture_output=True, text=True,
                          timeout=10 * PATIENCE)
    assert done.returncode == 0 and "SCRIPT ERROR" not in done.stderr, done.stdout + done.stderr
    template = GODOT.parent / "play-export"
    return [template, pack] if template.exists() else [GODOT, "--main-pack", pack]


def job_of(replay, **more):
    """The job that the server makes of a replay in rle."""
    events, frames = [], 0
    for item in replay["inputs"].split():
        count, lanes = item.split(":")
        events.append([frames, *map(int, lanes.split(","))])
        frames += int(count)
    return {"seed": replay["seed"], "players": 1, "start": replay.get("start", {}),
            "frames": frames, "hash_every": replay.get("hash_every", 0), "events": events, **more}


def play_job(project, job, home, godot=GODOT, timeout=PATIENCE):
    """Plays it as the server does, but on a project that is not imported. Gives all it printed."""
    fps = json.loads((project / "game.json").read_text()).get("fps", 60)
    (home / "job.json").write_text(json.dumps(job))
    done = subprocess.run(
        [godot, "--headless", "--path", project, "--fixed-fps", str(fps), f"--runjudge-fixed={fps}",
         f"--runjudge-job={home / 'job.json'}", "--quit-after", str(job["frames"] + 60)],
        env=environment({"HOME": home, "XDG_DATA_HOME": home}), capture_output=True, text=True,
        timeout=timeout)
    assert "RESULT " in done.stdout and "SCRIPT ERROR" not in done.stderr, done.stdout + done.stderr
    return done.stderr + done.stdout


def result_in(printed):
    return json.loads(printed.split("\nRESULT ")[1].split("\n")[0])
