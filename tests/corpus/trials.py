"""What is done with one game. It is played only by runjudge, and so only in its sandbox."""
import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The same for every game: the default window and buttons, and no expressions.
MANIFEST = {"id": "entry", "version": "1", "web": {}}
TIMED_FRAMES = 3600
FPS = 60
SHORT_RUNS = 2
# Bits of the default buttons.
MAIN_KEYS, SPACE, ENTER, MOUSE = 10, 8, 9, 29
# A game that crawls, yet stays within its `timeout`, would otherwise hold up the whole pass.
# On a busy machine it gets longer in proportion.
PATIENCE_S = 300
EXIT_CODES_OF_A_VERDICT = (0, 1)


@contextlib.contextmanager
def with_manifest(game):
    """A copy of the game, since the corpus is not ours to write in."""
    with tempfile.TemporaryDirectory(prefix="runjudge-corpus-") as root:
        folder = Path(root) / "games" / "entry"
        shutil.copytree(game, folder, ignore=shutil.ignore_patterns(".*"))
        (folder / "game.json").write_text(json.dumps(MANIFEST))
        yield folder


def random_replay(frames):
    """A click, Space and Enter, and then a key or a click about five times a second."""
    chance = random.Random(1)
    starters = [MOUSE, SPACE, ENTER]
    x, y = 400, 300
    events = []
    for frame in range(10, frames, 12):
        button = starters.pop(0) if starters else chance.choice([MOUSE, *range(MAIN_KEYS)])
        events += [f"{frame}:{1 << button},{x},{y}", f"{frame + 8}:0,{x},{y}"]
        if button == MOUSE:
            x, y = chance.randrange(800), chance.randrange(600)
    return {"game": "entry", "seed": 1, "score": 0, "frames": frames, "encoding": "events",
            "inputs": " ".join(["0:0", *events])}


class Trials:
    def __init__(self, program, frames):
        self.program = program.resolve()
        self.frames = frames

    def run(self, *arguments):
        patience = PATIENCE_S * max(1, os.getloadavg()[0] / os.cpu_count())
        try:
            done = subprocess.run([self.program, *map(str, arguments), "--json"], text=True,
                                  capture_output=True, errors="replace", timeout=patience)
        except subprocess.TimeoutExpired:
            return [], f"it was stopped after {patience:.0f} s"
        reports = [json.loads(line) for line in done.stdout.split("\n") if line]
        game_failed = any(report.get("code") == "verifier_failed" for report in reports)
        # A missing browser, say, is no game's failure.
        if done.returncode not in EXIT_CODES_OF_A_VERDICT and not game_failed:
            sys.exit(f"runjudge {arguments[0]} exited with {done.returncode}: {done.stderr}")
        return reports, done.stderr

    def check(self, game, firefox):
        with with_manifest(game) as folder:
            reports, said = self.run("game", "check", folder, "--runs", 1,
                                     "--frames", self.frames, "--firefox", firefox)
        if not reports:
            return {"error": said.strip()}
        [report] = reports
        return report["runs"][0] if report["runs"] else {"error": " ".join(report["warnings"])}

    def in_chromium(self, game):
        return self.check(game, "off")

    def in_firefox(self, game):
        return self.check(game, "only")

    def verify(self, folder, frames, copies):
        """Gives the verdict, and the seconds that it took."""
        file = folder.parent.parent / "replay.json"
        file.write_text(json.dumps(random_replay(frames)))
        began = time.monotonic()
        verdicts, said = self.run("verify", *[file] * copies, "--games", folder.parent)
        return verdicts[0] if verdicts else {"error": said}, time.monotonic() - began

    def time_verifying(self, game):
        """Differences between commands leave out the start of runjudge itself."""
        with with_manifest(game) as folder:
            _, one = self.verify(folder, 1, 1)
            _, more = self.verify(folder, 1, 1 + SHORT_RUNS)
            verdict, long = self.verify(folder, TIMED_FRAMES, 1)
        if verdict.get("verdict") != "accepted":
            return {"error": verdict.get("detail") or verdict["error"]}
        return {"besides": (more - one) / SHORT_RUNS,
                "share_of_real_time": (long - one) / (verdict["frames"] / FPS),
                "load": os.getloadavg()[0]}
