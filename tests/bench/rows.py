"""The measurements. Each function is a row that can be asked for by its name."""

import base64
import http.client
import json
import lzma
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import peers
from cluster import nodes, postgres
from harness import ROOT, runjudge
from kinds import KINDS
from lab import BOARD, HALF_HOUR, MINUTE, SHORT, Lab
from levels import boards
from peers import CONNECTIONS

MILLION = 1_000_000
TOP = f"{BOARD}/entries?limit=100"


def step(lab: Lab) -> None:
    """shmup on one core, with hashing off"""
    def play(path: str) -> dict[str, float]:
        return lab.micro("step", path, HALF_HOUR, lab.size(10))

    vector, scalar = lab.in_turn(lambda: play("vector")["rate"], lambda: play("scalar")["rate"])
    lab.report("live bullets, on average", play("vector")["bullets"], least=100)
    lab.report("frames a second", vector, least=3 * MILLION)
    lab.report("30 minutes of play", HALF_HOUR / vector * 1000, " ms", most=36)
    lab.report("frames a second, scalar", scalar)
    lab.report("ratio to scalar", vector / scalar, "x", least=2)


def long(lab: Lab) -> None:
    """30-minute uploads over HTTP"""
    lines = lab.uploads(HALF_HOUR, lab.size(100))
    bare, one, two = lab.in_turn(
        lambda: lab.micro("step", "vector", HALF_HOUR, lab.size(20))["rate"],
        lambda: lab.upload_rate(lines, 4, workers=1) * HALF_HOUR,
        lambda: lab.upload_rate(lines, 8, workers=2) * HALF_HOUR)
    lab.report("frames a second, bare loop", bare)
    lab.report("frames a second, one worker", one)
    lab.report("frames a second, two workers", two)
    lab.report("one worker to the bare loop", one / bare, "x", least=0.9)
    lab.report("two workers to one", two / one, "x", least=1.7)


def minute(lab: Lab) -> None:
    """One-minute runs, verified and on disk, 32 connections"""
    lines = lab.uploads(MINUTE, lab.size(4000))
    bare, served = lab.in_turn(lambda: lab.bare_minutes(400),
                               lambda: lab.upload_rate(lines, CONNECTIONS))
    lab.report("runs a second", served, least=1000)
    lab.report("runs a second, bare loop on both cores", bare)
    lab.report("ratio to the bare loop", served / bare, "x")


def short(lab: Lab) -> None:
    """Two-second runs, verified and on disk, 32 connections"""
    lines = lab.uploads(SHORT, lab.size(15000))
    with peers.redis(lab.new_folder(), durable=True) as redis:
        ours, theirs = lab.in_turn(
            lambda: lab.upload_rate(lines, CONNECTIONS),
            lambda: redis.rate(lab.size(60000), 10**9, "ZADD", "board", *["__rand_int__"] * 2))
    lab.report("runs a second", ours)
    lab.report("Redis ZADD a second, appendfsync always", theirs)
    lab.report("ratio to Redis", ours / theirs, "x", least=0.25)


def top(lab: Lab) -> None:
    """The top 100, against nginx serving the same bytes from a file"""
    folder, seconds = lab.new_folder(), 1 if lab.quick else 3
    with lab.serving(lab.crowded_folder(lab.size(10000))) as server, peers.nginx(folder) as nginx:
        (folder / "top.json").write_bytes(server.get(TOP).expect(200).body)
        ours, theirs = lab.in_turn(lambda: peers.wrk(server.url + TOP, seconds),
                                   lambda: peers.wrk(f"{nginx}/top.json", seconds))
    lab.report("requests a second", ours)
    lab.report("requests a second, nginx", theirs)
    lab.report("ratio to nginx", ours / theirs, "x", least=0.9)


def rank(lab: Lab) -> None:
    """A player's rank and the 25 entries around it, among a million"""
    players, requests = lab.size(MILLION), lab.size(30000)

    # redis-benchmark cannot vary a range, so Redis gets the same one, warm, every time.
    def pairs() -> float:
        ranks = redis.rate(3 * requests, players, "ZREVRANK", "board", "__rand_int__")
        ranges = redis.rate(3 * requests, players, "ZREVRANGE", "board", players // 2,
                            players // 2 + 24, "WITHSCORES")
        return 1 / (1 / ranks + 1 / ranges)

    with (lab.serving(lab.crowded_folder(players)) as large,
          lab.serving(lab.crowded_folder(players // 100)) as small,
          peers.redis(lab.new_folder(), durable=False) as redis):
        redis.fill(players)
        many, few = lab.around_paths(large, requests), lab.around_paths(small, requests)
        ours, smaller, theirs = lab.in_turn(lambda: lab.load(large, many, CONNECTIONS),
                                            lambda: lab.load(small, few, CONNECTIONS), pairs)
    lab.report("pages a second", ours)
    lab.report("pages a second, among ten thousand", smaller)
    lab.report("Redis pairs of ZREVRANK and ZREVRANGE a second", theirs)
    lab.report("ratio to Redis", ours / theirs, "x", least=1)
    lab.report("time, a million to ten thousand", smaller / ours, "x", most=2)


def busy(lab: Lab) -> None:
    """Reads, a millisecond apart, while long uploads keep both workers busy"""
    lines, waits = lab.uploads(HALF_HOUR, lab.size(100)), []
    for _ in range(lab.rounds):
        with lab.empty_server() as server, ThreadPoolExecutor(1) as background:
            lab.load(server, lab.uploads(SHORT, lab.size(2000)), CONNECTIONS)
            paths = lab.around_paths(server, 100)
            paths += [TOP] * len(paths)
            reader = http.client.HTTPConnection("127.0.0.1", server.port)
            uploading = background.submit(lab.load, server, lines, 8)
            while not uploading.done() or len(waits) < 2:
                began = time.perf_counter()
                reader.request("GET", random.choice(paths))
                reply = reader.getresponse()
                assert reply.read() and reply.status == 200, reply.status
                waits.append((time.perf_counter() - began) * 1000)
                time.sleep(0.001)
            reader.close()
            uploading.result()
    lab.report("reads", len(waits))
    lab.report("median", statistics.median(waits), " ms")
    lab.report("p99", statistics.quantiles(waits, n=100, method="inclusive")[98], " ms", most=10)


def memory(lab: Lab) -> None:
    """Resident memory, and the time to start"""
    players, sizes = lab.size(MILLION), []

    def start() -> float:
        began = time.perf_counter()
        with lab.serving(folder) as server:
            assert server.get(TOP).expect(200).json["total"] >= players
            ready = time.perf_counter() - began
            sizes.append(peers.resident_megabytes(server.process.pid))
        return ready

    with lab.empty_server() as idle:
        lab.report("idle", peers.resident_megabytes(idle.process.pid), " MB", most=25)
    folder = lab.crowded_folder(players)
    [seconds] = lab.in_turn(start)
    lab.report("with a million ranked players", statistics.median(sizes), " MB", most=120)
    with peers.redis(lab.new_folder(), durable=False) as redis:
        redis.fill(players)
        lab.report("Redis with as many", peers.resident_megabytes(redis.pid), " MB")
    lab.report("from launch to their first page", seconds, " s", most=2)


def scale(lab: Lab) -> None:
    """Ten times the frames, and a million stored runs"""
    few, many = (lab.uploads(frames, lab.size(10)) for frames in (43200, 432000))
    quick, slow = lab.in_turn(lambda: lab.upload_rate(few, 1), lambda: lab.upload_rate(many, 1))
    lab.report("time for 432,000 frames to that for 43,200", quick / slow, "x", most=12)

    with lab.serving(lab.crowded_folder(lab.size(MILLION))) as crowded:
        for name, frames, count in (("two-second", SHORT, 15000), ("one-minute", MINUTE, 4000)):
            # The large database stays, so each round needs runs that it has not seen.
            lines = lab.uploads(frames, lab.size(count))
            shares = (lines[turn::lab.rounds] for turn in range(lab.rounds))
            empty, full = lab.in_turn(lambda: lab.upload_rate(lines[::lab.rounds], CONNECTIONS),
                                      lambda: lab.load(crowded, next(shares), CONNECTIONS))
            lab.report(f"{name} runs a second, beside a million", full)
            lab.report(f"{name} runs, ratio to an empty database", full / empty, "x", least=0.33)


def encoded_size(replay: dict[str, object], encoding: str, *flags: object) -> int:
    """In bytes, before base64."""
    text = runjudge("convert", "-", "--to", encoding, *flags, input=replay).json["inputs"]
    return len(text.rstrip("=")) * 3 // 4


def lzma_size(data: bytes) -> int:
    strongest = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME}
    return len(lzma.compress(data, lzma.FORMAT_RAW, filters=[strongest]))


def packed(lab: Lab) -> None:
    """The packed encoding"""
    [decoding] = lab.in_turn(lambda: lab.micro("decode")["milliseconds"])
    lab.report("decoding 30 minutes of buttons", decoding, " ms", most=5)

    noise = "".join(random.Random(1).choices("0123456789ABCDEFGHIJKLMNOPQRSTUV", k=20000))
    awkward = [{"inputs": text} for text in ("0", "0" * 100000, noise, noise[:500] * 200)]
    excess = max(encoded_size(each, "packed") - encoded_size(each, "deflate") for each in awkward)
    lab.report("most above deflate: idle, random and looped inputs", excess, " bytes", most=4)

    inputs = ROOT.parent / "shared" / "inputs"
    if not inputs.is_dir():
        print(f"  The sizes of recorded play are left out: there is no {inputs}")
        return
    demos = [json.loads(file.read_text()) for file in inputs.glob("ticcmd/*demo*.json")]
    keys = [file.read_text().strip() for file in inputs.glob("keys/*.txt")]
    for name, target, ours, theirs in (
        ("ticcmd", 0.62,
         sum(encoded_size(demo, "packed", "--games", inputs / "ticcmd") for demo in demos),
         sum(lzma_size(base64.b64decode(demo["inputs"])) for demo in demos)),
        ("keys", 0.67,
         sum(encoded_size({"inputs": text}, "packed") for text in keys),
         sum(lzma_size(text.encode()) for text in keys)),
    ):
        lab.report(f"{name}: {ours:,} bytes to LZMA2's {theirs:,}", ours / theirs, "x", most=target)


# `scale` adds runs to the crowd, so it comes after those that count it.
ROWS = {row.__name__: row
        for row in (step, long, minute, short, *KINDS, top, rank, busy, memory, scale, boards,
                    packed, postgres, nodes)}
