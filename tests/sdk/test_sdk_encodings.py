"""What the SDKs write and seal, for lanes that none of the samples has."""

import base64
import gzip
import hashlib
import json
import random
import struct
import zlib

import pytest

from engines import DRIVERS, frames_of, report_in, run
from harness import ROOT
from line import Answer

LARGEST = 2**53 - 1
WIDE = {
    "id": "wide", "version": "1.10", "players": 2, "command": ["true"],
    "buttons": [f"b{bit}" for bit in range(31)],
    "axes": [{"name": "x", "min": -32768, "max": 32767}, {"name": "y", "min": -128, "max": 127},
             {"name": "z", "min": 0, "max": 200}],
}
NARROW = {"id": "narrow", "version": "1", "command": ["true"], "buttons": list("abcdef")}


@pytest.fixture
def judge():
    """Here the line gives every answer itself."""


@pytest.fixture
def board():
    return "any"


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
        return sent, [lanes + [0] * (len(frames[0]) - len(lanes))
                      for lanes in frames_of(read["inputs"])]
    return record


def test_a_recorder_starts_as_the_verifier_will(record):
    start = [{"name": "level", "min": 1, "max": 9, "default": 4},
             {"name": "lives", "min": 3, "max": 9}, {"name": "depth", "min": -9, "max": -2},
             {"name": "x", "min": -9, "max": 9}]
    sent, _ = record({**NARROW, "start": start}, [[1]])
    assert sent["start"] == {"level": 4, "lives": 3, "depth": -2, "x": 0}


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


def vectors():
    for vector in json.loads((ROOT / "tests" / "vectors" / "packed.json").read_text())["vectors"]:
        axes = [{"name": f"a{i}", "min": low, "max": high}
                for i, (low, high) in enumerate(vector["axes"])]
        lanes = vector["players"] * (1 + len(axes))
        items = [item + ",0" * (lanes - 1 - item.count(",")) for item in vector["rle"].split()]
        yield {**vector, "rle": " ".join(items), "manifest": {
            **WIDE, "buttons": WIDE["buttons"][:vector["buttons"]], "axes": axes,
            "max_frames": 2**24}}


@pytest.fixture
def decode(tmp_path):
    def decode(cases, *flags):
        (tmp_path / "cases.json").write_text(json.dumps(cases))
        return report_in(run("node", DRIVERS / "decode.js", tmp_path / "cases.json", *flags))
    return decode


@pytest.mark.parametrize("engine", ["c"], indirect=True)
def test_c_writes_the_golden_packed_vectors(device, line):
    for vector in vectors():
        if vector["method"] == 1:
            line.faults["runs"] = [Answer(201, {"id": "run"})]
            job = {"players": vector["players"], "frames": vector["frames"], "encoding": "rle",
                   "inputs": vector["rle"]}
            device.play(job=job, manifest=vector["manifest"], guest=True, score=0,
                        encoding="packed")
            assert line.requests("runs")[-1].body["inputs"] == vector["packed"], vector["name"]


def test_javascript_reads_and_writes_the_golden_packed_vectors(decode):
    results = decode([[v["manifest"], {"players": v["players"], "encoding": "packed",
                                       "inputs": v["packed"]}] for v in vectors()])
    for vector, result in zip(vectors(), results, strict=True):
        assert result.get("rle") == vector["rle"], (vector["name"], result.get("error"))
        assert result["packed"] == vector["packed"] or vector["method"] == 0, vector["name"]


def test_javascript_reads_raw_deflate_where_its_streams_do_not(decode):
    raw = zlib.compress(bytes([1, 1, 2]), wbits=-15)
    cases = [[{**NARROW, "axes": []}, {"encoding": name, "inputs": base64.b64encode(data).decode()}]
             for name, data in [("deflate", raw), ("packed", b"\0" + raw), ("deflate", raw[:-2])]]
    results = decode(cases, "without-raw-deflate")
    assert [result.get("rle") for result in results] == ["2:1 1:2", "2:1 1:2", None]


def test_javascript_reads_what_the_server_reads(decode, runjudge, games):
    """Every encoding, untidy and broken: both take it and agree, or both refuse it."""
    manifest = {**NARROW, "max_frames": 100, "axes": [{"name": "x", "min": -300, "max": 300}]}
    (games / "game.json").write_text(json.dumps(manifest))
    data = struct.pack("<BhBh", 63, -300, 62, 255)
    raw = zlib.compress(data, wbits=-15)
    binary = [("bytes", data), ("bytes", data[:-1]), ("bytes", b"\x40\0\0"), ("deflate", raw),
              ("deflate", zlib.compress(data)), ("deflate", gzip.compress(data)),
              ("deflate", raw[:-2]), ("deflate", zlib.compress(bytes(303))), ("packed", b""),
              ("packed", b"\0" + raw), ("packed", b"\2"), ("packed", b"\1"),
              *(("packed", b"\1" + random.Random(seed).randbytes(6)) for seed in range(20))]
    replays = [{"encoding": name, "inputs": base64.b64encode(data).decode()}
               for name, data in binary]
    replays += [{"encoding": name, "inputs": inputs, "frames": frames} for name, inputs, frames in [
        ("bytes", "P9T-\r\nPv8A", None), ("bytes", "P9T*", None), ("chars", "0a\r\n-_", 4),
        ("chars", "0a", 3), ("chars", "0!", None), ("RLE", "2:1;0:5 1:2,-7\n", "3"),
        ("rle", "101:0", None), ("rle", "1:0,301", None), ("rle", "1:0,0,0", None),
        ("rle", "1", None), ("events", "2:1 2:3,4;5:0 9:1", 9), ("events", "3:1 2:1", 9),
        ("events", "0:1", None), ("events", "", 3), ("morse", "", None)]]
    for replay, result in zip(replays, decode([[manifest, replay] for replay in replays])):
        server = runjudge("convert", "-", "--games", games, "--game", "narrow", "--to", "bytes",
                          input=replay, status=None)
        assert ("error" in result) == (server.returncode != 0), (replay, result, server.stderr)
        if "rle" in result:
            assert base64.b64decode(server.json["inputs"]) == b"".join(
                struct.pack("<Bh", *lanes) for lanes in frames_of(result["rle"])), replay
