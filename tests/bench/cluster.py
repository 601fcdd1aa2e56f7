"""The rows of nodes that share a PostgreSQL, which syncs and is reached over TCP on loopback."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Server
from harness.postgres import Postgres
from lab import BOARD, ENDLESS, MINUTE, SHORT, Lab
from peers import CONNECTIONS, free_port, output

# Its score is a hash of the inputs that takes about a fifth of a second to work out.
SLOW_GAME = """
import hashlib, json, sys
frames = json.load(sys.stdin)["frames"]
digest = hashlib.pbkdf2_hmac("sha256", str(frames).encode(), b"", {rounds})
print("RESULT", json.dumps({{"score": int.from_bytes(digest[:4], "big")}}))
"""
SLOW_ROUNDS = 500_000
SLOW_INPUTS = "0101"
PYTHON = ["/usr/bin/python3", "-IS"]


@contextlib.contextmanager
def cluster(lab: Lab, postgres: Postgres, *nodes: tuple[int | None, Sequence[object]]
            ) -> Iterator[list[Server]]:
    """An empty installation. Each node is given as the core that it is kept to, and its flags."""
    database = postgres.fresh_database()
    with contextlib.ExitStack() as running:
        servers = []
        for core, flags in nodes:
            server = Server(lab.new_folder(), "--log-level", "warn", *flags, database=database,
                            prefix=[] if core is None else ["taskset", "-c", core])
            running.callback(server.stop)
            servers.append(server.start())
        yield servers


def shared_rate(lab: Lab, servers: list[Server], lines: list[str], connections: int) -> float:
    """Uploads a second, dealt out as a load balancer would, until the last server is done."""
    count = len(servers)
    with ThreadPoolExecutor(count) as clients:
        rates = clients.map(lambda i: lab.load(servers[i], lines[i::count], connections // count),
                            range(count))
        return count * min(rates)


def postgres(lab: Lab) -> None:
    """Two-second runs through PostgreSQL, verified and on disk, 32 connections"""
    lines = lab.uploads(SHORT, lab.size(15000))

    def rate(nodes: int) -> float:
        with cluster(lab, database, *[(None, ["--workers", 2 // nodes])] * nodes) as servers:
            servers[0].put_board("bench", start=ENDLESS)
            shared_rate(lab, servers, lab.uploads(MINUTE + 1, 16), 8)
            return shared_rate(lab, servers, lines, CONNECTIONS)

    with Postgres(durable=True, port=free_port()) as database:
        sqlite, one, two = lab.in_turn(lambda: lab.upload_rate(lines, CONNECTIONS),
                                       lambda: rate(1), lambda: rate(2))
    lab.report("runs a second, SQLite", sqlite)
    lab.report("runs a second, one node", one)
    lab.report("runs a second, two nodes", two)
    lab.report("one node to SQLite", one / sqlite, "x", least=0.5)
    lab.report("two nodes to SQLite", two / sqlite, "x")


def make_slow_game(games: Path, rounds: int) -> int:
    """Its id, and so its board's, is `bench`. Gives the score of SLOW_INPUTS."""
    folder = games / "bench"
    folder.mkdir()
    (folder / "game.py").write_text(SLOW_GAME.format(rounds=rounds))
    (folder / "game.json").write_text(json.dumps({
        "id": "bench", "version": "1", "buttons": ["go"],
        "command": [*PYTHON, "game.py"]}))
    digest = hashlib.pbkdf2_hmac("sha256", str(len(SLOW_INPUTS)).encode(), b"", rounds)
    return int.from_bytes(digest[:4], "big")


def nodes(lab: Lab) -> None:
    """A slow game on PostgreSQL, with one verifying node and with two, each kept to a core"""
    games, cores = lab.new_folder(), sorted(os.sched_getaffinity(0))
    score = make_slow_game(games, lab.size(SLOW_ROUNDS))
    lines = [f"{BOARD}/runs " + json.dumps({"guest": f"guest {number}", "score": score,
                                            "inputs": SLOW_INPUTS})
             for number in range(2 + lab.size(30))]

    def rate(role: str, count: int) -> float:
        verifying = [(cores[i % len(cores)], ["--games", games, "--role", role, "--workers", 1])
                     for i in range(count)]
        front = [(None, ["--games", games, "--role", "api"])] if role == "worker" else []
        with cluster(lab, database, *front, *verifying) as servers:
            takers = servers[:1] if front else servers
            shared_rate(lab, takers, lines[:2], 2)
            return shared_rate(lab, takers, lines[2:], 6)

    def bare_rate(count: int) -> float:
        def play(core: int) -> None:
            for _ in range(lab.size(6)):
                output("taskset", "-c", core, *PYTHON, games / "bench" / "game.py",
                       feed=json.dumps({"frames": len(SLOW_INPUTS)}))
        began = time.perf_counter()
        with ThreadPoolExecutor(count) as players:
            list(players.map(play, cores[:count]))
        return count * lab.size(6) / (time.perf_counter() - began)

    one, two = lab.in_turn(lambda: bare_rate(1), lambda: bare_rate(2))
    lab.report("the bare game: runs a second, one core", one)
    lab.report("the bare game: two cores to one", two / one, "x")
    with Postgres(durable=True, port=free_port()) as database:
        for role, layout in (("worker", "behind an API node"), ("all", "taking their own uploads")):
            one, two = lab.in_turn(lambda: rate(role, 1), lambda: rate(role, 2))
            lab.report(f"{layout}: runs a second, one", one)
            lab.report(f"{layout}: runs a second, two", two)
            lab.report(f"{layout}: two to one", two / one, "x", least=1.8)
