"""`tally`, a tiny game for tests, whose score is whatever a test wants.

    install(games)                             # id "tally", version "1", so a board "tally"
    install(games, version="2", bonus=5)       # other rules: every run starts 5 points up
    install(games, "race", boards={"race": {"metric": "frames", "order": "asc"}})
    replay(-2**53 + 1)                         # a true replay with this score
    replay(40, outcome="won", frames=100, coins=3, seed=7, hash_every=10)
    replay(40, noise=1)                        # 60 more changes of input; each number differs
    replay_of([ADD, ADD, WIN | LOSE])          # any frames at all; this one is illegal

    slow = install_command(games, "slow")      # the same rules as a `command` game
    with held(slow): ...                       # its runs do not end until the block does
    with failing(slow): ...                    # its runs fail

The score starts at the start value `base`. On each frame, in this order, `double` doubles it, `add`
adds one and `negate` changes its sign. `win` and `lose` end the game, and are illegal together.
The stats are `coins` and `adds`: the frames on which `coin` and `add` were held. Only the first
player's buttons count.

A held game holds workers only against its own runs: after half a second, other games get a spare.
"""
import contextlib
import functools
import json
import pathlib
import random
import runpy
import shutil
import subprocess
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
CORES = ROOT / "tests" / "cores"
PYTHON = "/usr/bin/python3"  # the system's, which a sandbox can read
CHARS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"
ADD, DOUBLE, NEGATE, WIN, LOSE, COIN = 1, 2, 4, 8, 16, 32

# play(buttons, seed=0, base=0, hash_every=0) gives the RESULT object.
play = runpy.run_path(str(CORES / "tally.py"))["play"]


@functools.lru_cache(maxsize=None)
def compiled(source, *flags):
    """The bytes that a file of tests/cores compiles to."""
    with tempfile.TemporaryDirectory() as folder:
        out = pathlib.Path(folder) / "out"
        subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", "-o", out, CORES / source,
                        *flags], check=True)
        return out.read_bytes()


def write_manifest(games, id="tally", version="1", **fields):
    """Makes games/ID-VERSION and returns it. A field of None is left out."""
    manifest = {"id": id, "version": version,
                "buttons": ["add", "double", "negate", "win", "lose", "coin"],
                "start": [{"name": "base", "min": -1000, "max": 1000, "default": 0}],
                "stats": ["coins", "adds"], **fields}
    folder = pathlib.Path(games) / f"{id}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.json").write_text(
        json.dumps({key: value for key, value in manifest.items() if value is not None}))
    return folder


def install_library(games, source, flags, id, version="1", **fields):
    folder = write_manifest(games, id, version, **{"library": "core.so", **fields})
    # A new file, because a worker may have the old one mapped.
    (folder / "core.so").unlink(missing_ok=True)
    (folder / "core.so").write_bytes(compiled(source, "-shared", "-fPIC", *flags))
    return folder


def install(games, id="tally", version="1", bonus=0, **fields):
    """Puts the game under the folder `games`, and returns its own folder."""
    return install_library(games, "tally.c", [f"-DBONUS={bonus}"], id, version, **fields)


def install_command(games, id="tally", version="1", bonus=0, **fields):
    command = [PYTHON, "-IS", "tally.py", str(bonus)]
    folder = write_manifest(games, id, version, **{"command": command, "timeout": 300, **fields})
    shutil.copy(CORES / "tally.py", folder)
    return folder


@contextlib.contextmanager
def _marked(path):
    path.touch()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def held(folder):
    return _marked(folder / ".hold")


def failing(folder):
    return _marked(folder / ".fail")


def replay_of(buttons, bonus=0, hash_every=0, **fields):
    """The replay of these button words with its true score. `fields` are added to it."""
    base = fields.get("start", {}).get("base", 0) + bonus
    result = play(buttons, fields.get("seed", 0), base, hash_every)
    hashes = {"hash_every": hash_every, "hashes": result.get("hashes", [])} if hash_every else {}
    return {"score": result.get("score", 0), "encoding": "chars",
            "inputs": "".join(CHARS[word] for word in buttons), **hashes, **fields}


def buttons_for(score, outcome="playing", frames=0, coins=0, noise=None):
    """Frames that reach `score` from 0; `frames` of them, if that is more than are needed."""
    buttons = []
    if noise is not None:  # doubling and negating leave 0 as it is
        chance = random.Random(noise)
        for _ in range(30):
            buttons += [chance.choice([DOUBLE, NEGATE, DOUBLE | NEGATE])] * chance.randint(1, 5)
            buttons += [0] * chance.randint(1, 5)
    buttons += [DOUBLE | int(bit) for bit in f"{abs(score):b}"]
    buttons += [NEGATE] * (score < 0) + [COIN] * coins
    last = {"playing": [], "won": [WIN], "lost": [LOSE], "illegal": [WIN | LOSE]}[outcome]
    return buttons + [0] * (frames - len(buttons) - len(last)) + last


def replay(score, outcome="playing", frames=0, coins=0, noise=None, **fields):
    """A true replay. Its score is `score` unless a `start` or a `bonus` moves it."""
    return replay_of(buttons_for(score, outcome, frames, coins, noise), **fields)
