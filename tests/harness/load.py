"""Clients that keep uploading while servers die, and remember what they were promised."""

import collections
import contextlib
import http.client
import itertools
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from .program import PATIENCE, bot, runjudge, wait_until

BOARD = "load"
TAKEOVER = 29  # seconds on the nodes' clocks, by which a dead node's runs have gone to another


@contextlib.contextmanager
def paused(server):
    """The server's process is stalled, with its connections open."""
    server.process.send_signal(signal.SIGSTOP)
    try:
        os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def every_page(fetch, key, **query):
    """The items of a list, where `fetch(query)` gives the reply for one page."""
    items = []
    while True:
        page = fetch(query).expect(200).json
        items += page[key]
        if not page["next"]:
            return items
        query["cursor"] = page["next"]


def all_runs(server, **filters):
    return every_page(lambda query: server.admin("GET", "/runs", query=query), "runs",
                      limit=100, **filters)


def whole_board(server, board):
    return every_page(lambda query: server.get(f"/v1/boards/{board}/entries", query=query),
                      "entries", limit=1000)


def expected_board(runs):
    """The ids that a board by score should list, given its runs with the newest first."""
    bests = {}
    for run in sorted(reversed(runs), key=lambda run: -run["score"]):
        bests.setdefault(run["player"]["id"], run["id"])
    return list(bests.values())


class Load:
    """Each upload is sent until it is acknowledged, as the SDKs do. Use it in a `with`."""

    def __init__(self, servers, clients=6):
        servers[0].put_board(BOARD, duplicates="flag")
        self.replays = [bot(seed=seed, frames=200 + 100 * seed) for seed in range(1, 8)]
        self.live = list(servers)
        self.clients = clients
        self.numbers = itertools.count()
        self.promised = {}  # (guest, seed) -> the run's id
        self.stopping = threading.Event()

    def __enter__(self):
        self.pool = ThreadPoolExecutor(self.clients)
        self.running = [self.pool.submit(self._client, random.Random(seed))
                        for seed in range(self.clients)]
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.pool.shutdown()
        self._raise_failures()

    def _raise_failures(self):
        for client in self.running:
            if client.done():
                client.result()

    def _client(self, chance):
        while not self.stopping.is_set():
            number = next(self.numbers)
            guest, replay = f"guest{number // 3}", self.replays[number % len(self.replays)]
            while not self.stopping.is_set() and not self._send(guest, replay, chance):
                time.sleep(0.01)

    def _send(self, guest, replay, chance):
        live = self.live
        if not live:
            return False
        headers = {"Prefer": "respond-async"} if chance.random() < 0.4 else {}
        try:
            reply = chance.choice(live).upload(replay, BOARD, guest=guest, headers=headers,
                                               wait=False)
        except (OSError, http.client.HTTPException):
            return False
        if reply.status == 503:
            return False
        assert reply.status in (200, 201, 202), reply
        self.promised[guest, replay["seed"]] = reply.json["id"]
        return True

    def progress(self, count):
        """Returns once so many more uploads have been acknowledged."""
        goal = len(self.promised) + count
        wait_until(lambda: self._raise_failures() or len(self.promised) >= goal, "more uploads")

    def kill(self, server, how=signal.SIGKILL):
        server.process.send_signal(how)
        self.live = [other for other in self.live if other is not server]
        if how == signal.SIGKILL:
            server.kill()
        else:
            assert server.process.wait(PATIENCE) == 0
            server.stop()

    def revive(self, server):
        self.live = [*self.live, server.start()]

    def verify(self):
        """No acknowledged run is lost or doubled, and every server shows the database's ranks."""
        first = self.live[0]
        for server in self.live:
            server.advance(TAKEOVER)
        wait_until(lambda: not all_runs(first, status="pending"), "every verdict")

        runs = all_runs(first, board=BOARD)
        assert {run["status"] for run in runs} == {"accepted"}
        stored = collections.defaultdict(list)
        for run in runs:
            stored[run["player"]["name"], run["seed"]].append(run["id"])
        assert {key: ids for key, ids in stored.items() if len(ids) > 1} == {}
        assert {key: run for key, run in self.promised.items() if stored[key] != [run]} == {}

        expected = expected_board(runs)
        for server in self.live:
            wait_until(lambda: [entry["run"] for entry in whole_board(server, BOARD)] == expected,
                       "the same board on every node")
        runjudge("check", *first.storage_flags)
