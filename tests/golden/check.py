"""Plays every golden replay with the command given, and compares its hashes and its score.

The replays were generated, by the bot or at random, and pin shmup version 1. Never make them anew
to get this to pass: a change that alters them is a new version of the game.
"""

import json
import subprocess
import sys
from pathlib import Path

START = ("stage", "checkpoint", "lives", "bombs", "power", "x", "y", "loops")
LANES = 3


def numbers(replay):
    yield from (replay["seed"], replay["players"], replay["hash_every"])
    yield from (replay["start"][name] for name in START)
    for item in replay["inputs"].split():
        row = item.replace(":", ",").split(",")
        yield from row + [0] * (1 + LANES * replay["players"] - len(row))


def fault(command, replay):
    played = subprocess.run(command, input=" ".join(map(str, numbers(replay))), text=True,
                            stdout=subprocess.PIPE, check=True)
    *hashes, score = played.stdout.split()
    for index, (got, wanted) in enumerate(zip(hashes, replay["hashes"], strict=True)):
        if got != wanted:
            return f"the state differs by frame {(index + 1) * replay['hash_every']}"
    if int(score) != replay["score"]:
        return f"the score is {score}, not {replay['score']}"
    return None


def main(command):
    files = sorted(Path(__file__).parent.glob("*.json"))
    if not files:
        sys.exit("there are no golden replays")
    for file in files:
        if problem := fault(command, json.loads(file.read_text())):
            sys.exit(f"{' '.join(command)}: {file.name}: {problem}")
    print(f"{len(files)} golden replays agree: {' '.join(command)}")


if __name__ == "__main__":
    main(sys.argv[1:])
