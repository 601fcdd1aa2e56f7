"""The rows for other people's games: real uploads, verified in the default sandbox and on disk."""

import contextlib
import dataclasses
import http.client
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import peers
from harness import ROOT, Server, runjudge
from harness.godot import GODOT, job_of
from lab import BOARD, ENDLESS, MINUTE, SHORT, Lab
from peers import CONNECTIONS

Replay = dict[str, Any]
Items = list[tuple[int, str]]  # of rle: a count of frames, and their lanes

SIDE_SECONDS = 2  # about so long is each side of a comparison under load
LONE_UPLOADS = 5


@contextlib.contextmanager
def serving(lab: Lab, game: Path, start: dict[str, int]) -> Iterator[Server]:
    """With the board `bench` for the game, which takes any seed and any outcome."""
    folder = lab.new_folder()
    server = Server(folder, "--log-level", "warn", "--builtin", "off", "--games", game,
                    "--godot", GODOT).start()
    try:
        id = json.loads((game / "game.json").read_text())["id"]
        server.put_board("bench", game=id, **({"start": start} if start else {}))
        yield server
    finally:
        server.stop()
    shutil.rmtree(folder)


def busy_seconds() -> float:
    """Of this benchmark's cores, less its own clients. The kernel's own threads count, and so do
    processes that end with their namespace, which nobody is charged for."""
    cores = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = [line.split() for line in Path("/proc/stat").read_text().splitlines()]
    ticks = sum(int(row[column]) for row in rows if row[0] in cores for column in (1, 2, 3, 6, 7))
    return ticks / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def timed_load(lab: Lab, server: Server, lines: list[str], connections: int,
               costs: list[float]) -> float:
    """Gives runs a second, and adds the milliseconds of processor time for each to `costs`."""
    before = busy_seconds()
    rate = lab.load(server, lines, connections)
    costs.append((busy_seconds() - before) / len(lines) * 1000)
    return rate


# ---- shmup as a library ----

def shmup_library(lab: Lab) -> Path:
    folder, source = lab.new_folder(), ROOT / "common" / "shmup"
    files = [file for file in source.glob("*.c") if file.stem not in ("bot", "pilot", "shmup")]
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic", f"-I{ROOT}",
                    "-o", folder / "core.so", *files], check=True)
    manifest = json.loads((source / "game.json").read_text())
    kept = {key: value for key, value in manifest.items() if key not in ("wasm", "boards")}
    (folder / "game.json").write_text(json.dumps({**kept, "library": "core.so"}))
    return folder


def library_rate(lab: Lab, game: Path, lines: list[str], costs: list[float]) -> float:
    """Into an empty database, once the workers have started."""
    with serving(lab, game, ENDLESS) as server:
        lab.load(server, lab.uploads(MINUTE + 1, 64), 8)
        return timed_load(lab, server, lines, CONNECTIONS, costs)


def library_short(lab: Lab) -> None:
    """Two-second runs of shmup built as a `library`, 32 connections"""
    game, lines = shmup_library(lab), lab.uploads(SHORT, lab.size(10000))
    costs: list[float] = []
    with peers.redis(lab.new_folder(), durable=True) as redis:
        ours, theirs = lab.in_turn(
            lambda: library_rate(lab, game, lines, costs),
            lambda: redis.rate(lab.size(60000), 10**9, "ZADD", "board", *["__rand_int__"] * 2))
    lab.report("runs a second", ours)
    lab.report("processor time for each, in all processes", statistics.median(costs), " ms")
    lab.report("Redis ZADD a second, appendfsync always", theirs)
    lab.report("ratio to Redis", ours / theirs, "x", least=0.12)


def library_minute(lab: Lab) -> None:
    """One-minute runs of shmup built as a `library`, 32 connections"""
    game, lines = shmup_library(lab), lab.uploads(MINUTE, lab.size(2000))
    costs: list[float] = []
    bare, served = lab.in_turn(lambda: lab.bare_minutes(200),
                               lambda: library_rate(lab, game, lines, costs))
    lab.report("runs a second", served)
    lab.report("processor time for each, in all processes", statistics.median(costs), " ms")
    lab.report("runs a second, bare loop on both cores", bare)
    lab.report("ratio to the bare loop", served / bare, "x", least=0.65)


# ---- A minute of each starter. Every run differs, none ends early, and all score the same. ----

def lasting(frames: int, items: Iterator[tuple[int, str]]) -> Items:
    taken = []
    while frames > 0:
        count, lanes = next(items)
        taken.append((min(count, frames), lanes))
        frames -= count
    return taken


def hover(chance: random.Random) -> Items:
    counts = iter(lambda: chance.randint(3, 9), None)
    return lasting(1800, ((count, f"0,{burn}") for count in counts for burn in (5, 3, 3, 5)))


def press_twice(chance: random.Random) -> Items:
    return [(2, f"1,{chance.randrange(5)},{chance.randrange(5)}") for _ in range(30)]


def circle(chance: random.Random) -> Items:
    turns = ((button, chance.randint(2, 12)) for button in itertools.cycle((2, 8, 1, 4)))
    return lasting(3600, (item for button, held in turns
                          for item in ((held, str(button)), (16 - held, "0"))))


def wave_the_bat(chance: random.Random) -> Items:
    return lasting(1800, iter(lambda: (chance.randint(2, 8), f"0,{chance.randrange(401)}"), None))


def jump(chance: random.Random) -> Items:
    return lasting(3600, ((chance.randint(4, 20), held) for held in itertools.cycle("40")))


def dodge(chance: random.Random) -> Items:
    """Steps that keep clear of the rocks of seed 1. Dashing on the spot changes nothing."""
    steps = [(580, -35), (565, 35), (160, 20), (290, 30), (80, -65), (135, -35), (205, 15),
             (135, -25), (165, 20), (70, -20), (140, 45), (180, 25), (190, -40), (230, 65)]
    items: Items = []
    for still, rightwards in steps:
        taps = ((chance.randint(4, 20), held) for held in itertools.cycle("04"))
        items += lasting(still - 2, taps)
        items += [(2, "0"), (abs(rightwards), "2" if rightwards > 0 else "1")]
    return [(count, f"{held},0") for count, held in items]


def wait_to_drop(chance: random.Random) -> Items:
    return lasting(3600, iter(lambda: (chance.randint(4, 20), f"0,{chance.randrange(480)},9"),
                              None))


@dataclasses.dataclass(frozen=True)
class Starter:
    engine: str
    minute: Callable[[random.Random], Items]
    start: dict[str, int] = dataclasses.field(default_factory=dict)
    rest: float = 0.4  # seconds between lone uploads, in which the next engine starts

    def write(self, folder: Path) -> Path:
        game = folder / "starter"
        if self.engine == "web":
            return Path(shutil.copytree(ROOT / "examples" / "skyline", game))
        runjudge("game", "new", game, "--engine", self.engine)
        if (game / "Makefile").exists():
            subprocess.run(["make", "-s", "-C", game], check=True)
        return game

    def replay(self, items: Items) -> Replay:
        return {"seed": 1, "start": self.start, "encoding": "rle",
                "inputs": " ".join(f"{count}:{lanes}" for count, lanes in items)}


STARTERS = [
    Starter("c", hover, {"fuel": 9999}),
    Starter("javascript", press_twice, {"size": 5}),
    Starter("lua", circle),
    Starter("csharp", wave_the_bat),
    Starter("godot3", jump, {"level": 1}),
    Starter("godot", dodge, rest=1),
    Starter("web", wait_to_drop, rest=2),
]


# ---- With no server ----

def bare_command(game: Path, server: Server) -> tuple[list[str], Path] | None:
    """What the server runs, and where. A library and a page have no command of their own."""
    manifest = json.loads((game / "game.json").read_text())
    if "godot" in manifest:
        [pack] = (server.data / ".cache").rglob("game.pck")
        return [str(GODOT), "--main-pack", pack.name, "--fixed-fps", "60", "--runjudge-fixed=60",
                "--runjudge-job={job}", "--headless"], pack.parent
    return (manifest["command"], game) if "command" in manifest else None


def bare_rate(command: list[str], place: Path, replays: list[Replay], home: Path) -> float:
    """Two at a time, with no sandbox, on jobs that have been written already."""
    jobs = [home / f"{number}.json" for number in range(len(replays))]
    for job, replay in zip(jobs, replays):
        job.write_text(json.dumps(job_of(replay)))
    program = shutil.which(command[0], path="/usr/local/bin:/usr/bin:/bin:/usr/games") or command[0]
    variables = {"HOME": str(home), "LANG": "C.UTF-8", "SDL_AUTO_UPDATE_JOYSTICKS": "0"}
    printed = os.open(home / "printed", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)

    def play(job: Path) -> None:
        files = [(os.POSIX_SPAWN_OPEN, 0, job, os.O_RDONLY, 0),
                 (os.POSIX_SPAWN_DUP2, printed, 1), (os.POSIX_SPAWN_DUP2, printed, 2)]
        words = [word.replace("{job}", str(job)) for word in command]
        os.waitpid(os.posix_spawn(program, words, variables, file_actions=files), 0)

    with contextlib.chdir(place), ThreadPoolExecutor(2) as cores:
        began = time.perf_counter()
        list(cores.map(lambda half: list(map(play, half)), (jobs[::2], jobs[1::2])))
        seconds = time.perf_counter() - began
    os.close(printed)
    results = re.findall(r"RESULT (\{.*\})", (home / "printed").read_text())
    scores = [json.loads(result)["score"] for result in results]
    assert scores == [replay["score"] for replay in replays], "it played otherwise than the server"
    return len(jobs) / seconds


def verify_rate(game: Path, replays: list[Replay], home: Path) -> float:
    """Two of `runjudge verify` at once."""
    files = [home / f"{number}.json" for number in range(len(replays))]
    for file, replay in zip(files, replays):
        file.write_text(json.dumps(replay))
    with ThreadPoolExecutor(2) as cores:
        began = time.perf_counter()
        list(cores.map(lambda half: runjudge("verify", "--games", game, *half),
                       (files[::2], files[1::2])))
        return len(files) / (time.perf_counter() - began)


# ---- A starter's row ----

def lone_wait(server: Server, replay: Replay, rest: float) -> float:
    """Milliseconds from the request to the verdict, on a server that has nothing else to do."""
    time.sleep(rest)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as client:
        body = json.dumps(replay)
        began = time.perf_counter()
        client.request("POST", f"{BOARD}/runs", body, {"Content-Type": "application/json"})
        reply = client.getresponse()
        answer = reply.read()
        waited = time.perf_counter() - began
    assert reply.status == 201, answer
    return waited * 1000


def measure(lab: Lab, starter: Starter) -> None:
    home, numbers = lab.new_folder(), itertools.count()
    game = starter.write(home)

    def made(items: Items, score: int) -> Replay:
        return {**starter.replay(items), "score": score, "guest": f"bot {next(numbers)}"}

    def true_score(server: Server, items: Items) -> int:
        """The server tells it in answer to a claim that is wrong."""
        reply = server.upload(made(items, -1), "bench").expect(422, "score_mismatch")
        true = int(reply.json["verified_score"])
        run = server.upload(made(items, true), "bench").expect(201).json
        assert run["frames"] == sum(count for count, _ in items), f"the game ended early: {run}"
        return true

    def minutes(count: int) -> list[Replay]:
        return [made(starter.minute(chance), score) for _ in range(count)]

    chance, idle = random.Random(1), [(1, "0")]
    costs: list[float] = []
    with serving(lab, game, starter.start) as server:
        score, idle_score = true_score(server, starter.minute(chance)), true_score(server, idle)
        lone = lab.size(LONE_UPLOADS)
        beyond = statistics.median(lone_wait(server, made(idle, idle_score), starter.rest)
                                   for _ in range(lone))
        whole = statistics.median(lone_wait(server, replay, starter.rest)
                                  for replay in minutes(lab.rounds))
        lab.report("a lone upload of one frame, so beyond playing", beyond, " ms", most=50)
        lab.report("a lone upload of one minute", whole, " ms")

        def served(count: int) -> float:
            lines = [f"{BOARD}/runs {json.dumps(replay)}" for replay in minutes(count)]
            return timed_load(lab, server, lines, min(count, 4 if count < 100 else CONNECTIONS),
                              costs)

        def bare(count: int) -> float:
            time.sleep(starter.rest)  # the server is starting an engine ahead
            if command:
                return bare_rate(*command, minutes(count), home)
            return verify_rate(game, minutes(count), home)

        command = bare_command(game, server)
        count = 2
        while not lab.quick and count < (enough := served(count) * SIDE_SECONDS) / 1.5:
            count = 2 * round(min(enough, 10 * count) / 2)
        costs.clear()
        ours, theirs = lab.in_turn(lambda: served(count), lambda: bare(count))
    peer = "the bare command" if command else "`runjudge verify`"
    lab.report("one-minute runs a second", ours)
    lab.report("processor time for each, in all processes", statistics.median(costs), " ms")
    lab.report(f"runs a second, {peer} on both cores", theirs)
    lab.report(f"ratio to {peer}", ours / theirs, "x", least=0.9)


def row_of(starter: Starter) -> Callable[[Lab], None]:
    def row(lab: Lab) -> None:
        measure(lab, starter)

    row.__name__ = starter.engine
    row.__doc__ = ("The web game examples/skyline" if starter.engine == "web"
                   else f"The starter of `game new --engine {starter.engine}`")
    return row


KINDS = (library_short, library_minute, *map(row_of, STARTERS))
