"""What the rows share: sizes, servers, uploads, taking turns and the report."""

import contextlib
import functools
import itertools
import json
import random
import shutil
import sqlite3
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import PROGRAM, Server, bot
from harness.fill import fill, player_ids
from peers import output

TOOLS = PROGRAM.parent / "bench"
BOARD = "/v1/boards/bench"
ENDLESS = {"lives": 255, "loops": 99}  # the start that micro.c plays from

# In frames.
SHORT, MINUTE, HALF_HOUR = 120, 3600, 108000


class Lab:
    def __init__(self, folder: Path, quick: bool) -> None:
        self.folder = folder
        self.quick = quick
        self.rounds = 1 if quick else 3
        self.numbers = itertools.count()
        self.missed = 0

    def size(self, full: int) -> int:
        return max(full // 50, 2) if self.quick else full

    def new_folder(self) -> Path:
        folder = self.folder / str(next(self.numbers))
        folder.mkdir()
        return folder

    # ---- Measuring ----

    def in_turn(self, *sides: Callable[[], float]) -> list[float]:
        """Runs each side once a round, so that drift hits all alike, and gives their medians."""
        rounds = [[side() for side in sides] for _ in range(self.rounds)]
        return [statistics.median(figures) for figures in zip(*rounds)]

    def report(self, what: str, figure: float, unit: str = "", *, least: float | None = None,
               most: float | None = None) -> None:
        def text(number: float) -> str:
            return f"{number:,.{0 if number >= 100 or number == int(number) else 2}f}{unit}"

        verdict = ""
        if (target := most if least is None else least) is not None:
            met = figure <= target if least is None else figure >= target
            self.missed += not met
            verdict = (f"{'met' if met else 'MISSED':8}"
                       f"{'at most' if least is None else 'at least'} {text(target)}")
        print(f"  {what:58}{text(figure):>16}  {verdict}".rstrip(), flush=True)

    @staticmethod
    def micro(*arguments: object) -> dict[str, Any]:
        return json.loads(output(TOOLS / "micro", *arguments))

    def bare_minutes(self, repeats: int) -> float:
        """One-minute runs a second, by the bare loop on both cores."""
        with ThreadPoolExecutor(2) as cores:
            loops = [cores.submit(self.micro, "step", "vector", MINUTE, self.size(repeats))
                     for _ in range(2)]
            return sum(loop.result()["rate"] for loop in loops) / MINUTE

    def load(self, server: Server, lines: list[str], connections: int) -> float:
        """Requests a second. Every upload must be a new run that is verified and on disk."""
        status = 201 if " " in lines[0] else 200
        seconds = output(TOOLS / "load", server.port, connections, status, "-",
                         feed="\n".join(lines) + "\n")
        return len(lines) / float(seconds)

    @staticmethod
    @functools.cache
    def uploads(frames: int, count: int, first: int = 0) -> list[str]:
        half = count // 2
        with ThreadPoolExecutor(2) as pool:
            parts = pool.map(lambda span: output(TOOLS / "micro", "uploads", frames, *span),
                             [(first, half), (first + half, count - half)])
        return "".join(parts).splitlines()

    # ---- Servers ----

    @contextlib.contextmanager
    def serving(self, folder: Path, workers: int = 2) -> Iterator[Server]:
        """Like its peers, it logs no requests."""
        server = Server(folder, "--workers", workers, "--log-level", "warn").start()
        try:
            yield server
        finally:
            server.stop()

    @contextlib.contextmanager
    def empty_server(self, workers: int = 2) -> Iterator[Server]:
        folder = self.new_folder()
        with self.serving(folder, workers) as server:
            server.put_board("bench", start=ENDLESS)
            yield server
        shutil.rmtree(folder)

    def upload_rate(self, lines: list[str], connections: int, workers: int = 2) -> float:
        """Runs a second into an empty database, once the workers have started."""
        with self.empty_server(workers) as server:
            self.load(server, self.uploads(MINUTE + 1, 16), 8)
            return self.load(server, lines, connections)

    @functools.cache
    def crowded_folder(self, players: int) -> Path:
        """Generated rows, as uploading a million would take most of the benchmark's time. They
        are only the ground that reads and real uploads are measured on."""
        folder = self.new_folder()
        with self.serving(folder) as server:
            server.put_board("bench", start=ENDLESS)
            fill(server, players - 1, "bench", bot(frames=SHORT, start=ENDLESS))
        [file] = server.data.glob("*.db")
        with contextlib.closing(sqlite3.connect(file)) as database, database:
            database.execute("INSERT INTO sketches (board, sketch, run) "
                             "SELECT board, random() AS sketch, run FROM bests ORDER BY sketch")
        return folder

    @staticmethod
    def around_paths(server: Server, count: int) -> list[str]:
        """Requests for the pages around players drawn from the whole board."""
        return [f"{BOARD}/entries?around={player}"
                for player in random.Random(1).choices(player_ids(server, "bench"), k=count)]
