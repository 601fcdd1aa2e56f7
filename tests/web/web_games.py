"""The games of tests/web/games, and games of a few lines that a test writes itself."""

import json
import shutil
import time
from pathlib import Path

from harness.games import write_manifest

GAMES = Path(__file__).parent / "games"


def install(games, name, **fields):
    """Copies a game under `games`, with `fields` changed in its manifest."""
    manifest = {**json.loads((GAMES / name / "game.json").read_text()), **fields}
    manifest["boards"] = {manifest["id"]: {}}
    folder = shutil.copytree(GAMES / name, Path(games) / manifest["id"])
    (folder / "game.json").write_text(json.dumps(manifest))
    return folder


def write(games, id, script, web=None, **fields):
    """A game that is `script`, as game.js. Its score is the global `score`."""
    fields = {"buttons": ["Space"], "start": None, "stats": None, **fields}
    folder = write_manifest(games, id, web={"score": "score", "size": [200, 150], **(web or {})},
                            **fields)
    (folder / "index.html").write_text(
        '<!doctype html><body style="margin: 0"><canvas></canvas><script src="game.js"></script>')
    (folder / "game.js").write_text(script)
    return folder


def run(inputs, score=0, **fields):
    return {"encoding": "rle", "inputs": inputs, "score": score, **fields}


def unruly(keys, score=None, **fields):
    """Taps these keys of `unruly` in turn. Each tap scores one, unless the game gets away."""
    taps = " ".join(f"2:{1 << 'HTDNMSF'.index(key)} 2:0" for key in keys)
    return run(f"2:0 {taps}", len(keys) if score is None else score, **fields)


def browsers_of(server):
    """The processes of the browsers that a server has now."""
    found, waiting = [], [server.process.pid]
    while waiting:
        process = Path("/proc", str(waiting.pop()))
        try:
            if b"--remote-debugging-pipe" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
                continue
            for children in process.glob("task/*/children"):
                waiting += children.read_text().split()
        except OSError:  # it has just ended
            pass
    return found


def at_rest(server):
    """Whether its one browser has been idle for longer than it pauses as it starts."""
    def ticks():
        try:
            [browser] = browsers_of(server)
            fields = Path(f"/proc/{browser}/stat").read_text().rsplit(")")[-1].split()
        except (ValueError, OSError):
            return None
        return int(fields[11]) + int(fields[12])

    before = ticks()
    time.sleep(0.7)
    return before is not None and ticks() in (before, before + 1)
