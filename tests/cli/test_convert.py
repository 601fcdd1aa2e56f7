import base64
import json
import random

import jsonschema
import pytest

from harness import ROOT
from harness.games import write_manifest
from packed_reference import pack

ENCODINGS = ["chars", "events", "rle", "bytes", "deflate", "packed"]
EXAMPLE = {"score": 1250, "encoding": "rle", "inputs": "3:0 2:2 1:18"}


@pytest.mark.parametrize("encoding, inputs", [
    ("chars", "00022I"), ("events", "0:0 3:2 5:18"), ("rle", "3:0 2:2 1:18"),
    ("bytes", "AAAAAAAAAAAAAgAAAgAAEgAA"),
])
def test_each_encoding_is_written_as_documented(runjudge, encoding, inputs):
    replay = runjudge("convert", "-", "--to", encoding, input=EXAMPLE).json
    assert (replay["encoding"], replay["inputs"], replay["frames"]) == (encoding, inputs, 6)


def test_a_trip_through_every_encoding_changes_nothing(runjudge, bot):
    schema = json.loads((ROOT / "schema" / "replay.schema.json").read_text())
    first = {**bot(encoding="chars"), "hash_every": 300, "hashes": ["a", "b"], "meta": {"é": [1]}}
    replay = first
    for encoding in reversed(ENCODINGS):
        replay = runjudge("convert", "-", "--to", encoding.upper(), input=replay).json
        jsonschema.validate(replay, schema)
    assert replay == first
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"score": 0, "inputs": "0:1", "encoding": "events"}, schema)


def test_it_runs_no_game_and_invents_no_claim(runjudge, games):
    write_manifest(games, command=["false"])
    replay = runjudge("convert", "-", "--to=rle", "--games", games, input={"inputs": "0011"}).json
    assert replay["inputs"] == "2:0 2:1" and "score" not in replay


@pytest.mark.parametrize("flags, inputs, words", [
    (["--to", "chars"], "5:1 1:1,9", "frame 5 lane 1"),
    (["--to", "chars"], "2:0 1:64", "frame 2 lane 0"),
    (["--to", "zip"], "1:0", "deflate or packed"),
    ([], "1:0", "--to"),
    (["--to", "rle"], "1:0 x", "standard input: `inputs`, read as rle: character 5"),
])
def test_what_cannot_be_done_is_named(runjudge, flags, inputs, words):
    result = runjudge("convert", "-", *flags, input={**EXAMPLE, "inputs": inputs}, status=2)
    assert words in result.stderr and result.stdout == ""


def test_a_writer_made_from_the_specification_agrees(runjudge):
    chance, row, items = random.Random(5), [0] * 6, []
    while len(items) < 400:
        lane, row = chance.randrange(6), row[:]
        row[lane] = (max(-127, min(127, row[lane] + chance.randint(-40, 40))) if lane % 3
                     else row[lane] ^ 1 << chance.randrange(8))
        if not items or row != items[-1][1]:
            items.append((chance.choice([1, 1, 2, 7, 30]), row))
    rle = " ".join(f"{frames}:{','.join(map(str, row))}" for frames, row in items)
    replay = {"players": 2, "encoding": "rle", "inputs": rle}
    packed = runjudge("convert", "-", "--to", "packed", input=replay).json
    assert packed["inputs"] == pack(2, 8, 2, items)


def packed_size(runjudge, replay, *flags):
    packed = runjudge("convert", "-", "--to", "packed", *flags, input=replay).json
    back = runjudge("convert", "-", "--to", replay["encoding"], *flags, input=packed).json
    assert back["inputs"] == replay["inputs"]
    return len(base64.urlsafe_b64decode(packed["inputs"] + "=="))


def test_human_play_packs_far_below_lzma(runjudge, shared_inputs):
    """Raw LZMA2 at its highest setting takes the recordings to 4,583 and 13,333 bytes."""
    keys = [packed_size(runjudge, {"encoding": "chars", "inputs": path.read_text().strip()})
            for path in (shared_inputs / "keys").glob("*.txt")]
    sticks = [packed_size(runjudge, json.loads(path.read_text()), "--games", path.parent)
              for path in (shared_inputs / "ticcmd").glob("freedoom*.json")]
    assert len(keys) == len(sticks) == 8
    assert sum(keys) <= 0.67 * 4583 and sum(sticks) <= 0.62 * 13333
