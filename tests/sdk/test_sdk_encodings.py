"""What the SDKs write and seal, for lanes that none of the samples has."""

import hashlib
import json
import random
import struct

import pytest

from engines import frames_of
from line import Answer

LARGEST = 2**53 - 1
WIDE = {
    "id": "wide", "version": "1.10", "players": 2, "command": ["true"],
    "buttons": [f"b{bit}" for bit in range(31)],
    "axes": [{"name": "x", "min": -32768, "max": 32767}, {"name": "y", "min": -128, "max": 127},
             {"name": "z", "min": 0, "max": 200}],
}
NARROW = {"id": "narrow", "version": "1", "command": ["true"], "buttons": list("abcdef")}


def wide_frames():
    chance = random.Random(1)
    frames = [[2**31 - 1, -32768, -128, 200, 0, 32767, 127, 0]]
    while len(frames) < 300:
        frames += [[chance.getrandbits(31), chance.randint(-32768, 32767),
                    chance.randint(-128, 127), chance.randint(0, 200)] * 2] * chance.randint(1, 9)
    return frames[:300]


@pytest.fixture
def record(device, line, games, runjudge):
    """Records frames for any manifest, and gives the upload and what the server reads in it."""
    def record(manifest, frames, **order):
        line.faults["runs"] = [Answer(201, {"id": "run", "status": "accepted"})]
        device.play(frames, manifest=manifest, guest=True, score=-LARGEST, **order)
        sent = line.requests("runs")[-1].body
        (games / "game.json").write_text(json.dumps(manifest))
        read = runjudge("convert", "-", "--games", games, "--to", "rle", input=sent).json
        return sent, frames_of(read["inputs"])
    return record


def test_wide_lanes_large_numbers_and_seals_are_exact(record, line, engine):
    frames = wide_frames()
    data = b"".join(struct.pack("<" + "Ihbh" * 2, *lanes) for lanes in frames)
    for encoding in ["bytes", "rle"] + ["packed"] * (engine.name in ("c", "javascript")):
        line.seen.clear()
        line.faults["tickets"] = [Answer(201, {"id": "t", "seed": LARGEST, "seal_every": 46})]
        line.faults["seals"] = [Answer(201, {"frame": 0})] * 6
        sent, read = record(WIDE, frames, players=2, ticket=True, encoding=encoding)
        assert read == frames
        assert (sent["seed"], sent["score"], sent["encoding"]) == (LARGEST, -LARGEST, encoding)
        assert {seal.body["frame"]: seal.body["hash"] for seal in line.requests("seals")} == {
            frame: hashlib.sha256(data[:frame * 18]).hexdigest() for frame in range(46, 300, 46)}


def test_every_character_stands_for_its_buttons(record):
    frames = [[buttons] for buttons in range(64)]
    sent, read = record(NARROW, frames, encoding="chars")
    assert read == frames and len(sent["inputs"]) == 64


def test_a_run_of_no_frames_is_still_a_replay(record):
    assert record(NARROW, [])[1] == []


def test_recording_stops_at_max_frames(record):
    assert record({**NARROW, "max_frames": 5}, [[1]] * 9)[1] == [[1]] * 5
