"""`make soak`: mixed traffic for a long time, with flat memory and descriptors and no 5xx."""

import collections
import os
import random
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import bot, openapi, runjudge, sleeper, wait_until

SECONDS = float(os.environ.get("SOAK_SECONDS", 1200))
CLIENTS = 8
SAMPLES = 80
SHORTEST = 600  # seconds in which a creep can be told from noise
MOST_CREEP = 0.1  # MiB a minute: the ranks of each ended day rightly stay in memory
BOARDS = ["kept", "daily"]
ENCODINGS = ["events", "rle", "bytes", "deflate", "packed"]


class Traffic:
    """A fixed crowd of players, since each ranked player rightly takes memory."""

    def __init__(self, server):
        self.server = server
        server.put_board("kept", duplicates="flag", keep=3)
        server.put_board("daily", duplicates="flag", reset="daily")
        self.replays = [bot(seed=seed, frames=200 * seed, encoding=ENCODINGS[seed % 5])
                        for seed in range(1, 21)]
        self.players = [server.register(f"player{number}") for number in range(100)]
        self.recent = collections.deque([server.upload(self.replays[0], "daily").json["id"]], 200)

    def _send(self, chance, replay, board=None, **options):
        who = ({"token": chance.choice(self.players)["token"]} if chance.random() < 0.5
               else {"guest": f"guest{chance.randrange(400)}"})
        reply = self.server.upload(replay, board or chance.choice(BOARDS), wait=False,
                                   **{**who, **options})
        if reply.status in (201, 202):
            self.recent.append(reply.json["id"])
        return reply

    @staticmethod
    def _new_run(chance):
        return {"seed": chance.randrange(2**31), "score": 0, "inputs": "0" * 10}

    def upload(self, chance):
        return self._send(chance, chance.choice(self.replays))

    def upload_short(self, chance):
        return self._send(chance, self._new_run(chance))

    def upload_async(self, chance):
        return self._send(chance, self._new_run(chance), headers={"Prefer": "respond-async"})

    def upload_to_command(self, chance):
        return self._send(chance, sleeper.REPLAY, "sleeper", seed=chance.randrange(2**31))

    def upload_lie(self, chance):
        return self._send(chance, chance.choice(self.replays), score=-chance.randrange(1, 10**6))

    def upload_rubbish(self, chance):
        return self.server.post("/v1/boards/kept/runs", chance.randbytes(chance.randrange(50000)))

    def upload_with_ticket(self, chance):
        token = chance.choice(self.players)["token"]
        reply = self.server.post("/v1/boards/daily/tickets", token=token)
        if reply.status != 201:
            return reply
        return self._send(chance, self._new_run(chance), "daily", token=token,
                          seed=reply.json["seed"], ticket=reply.json["id"])

    def hang_up(self, chance):
        with socket.create_connection(("127.0.0.1", self.server.port)) as connection:
            connection.sendall(b"POST /v1/boards/kept/runs HTTP/1.1\r\nHost: soak\r\n"
                               b"Content-Length: 100000\r\n\r\n" + b" " * chance.randrange(9999))

    def read_board(self, chance):
        query = chance.choice([{}, {"limit": chance.randint(1, 200)},
                               {"around": chance.choice(self.players)["id"]}])
        return self.server.get(f"/v1/boards/{chance.choice(BOARDS)}/entries", query=query)

    def read_run(self, chance):
        ending = chance.choice(["", "/replay", f"/replay?encoding={chance.choice(ENCODINGS)}"])
        return self.server.get(f"/v1/runs/{chance.choice(self.recent)}{ending}")

    def read_clip(self, chance):
        return self.server.get(f"/v1/runs/{chance.choice(self.recent)}/clip.png?seconds=1")

    def read_other(self, chance):
        return self.server.get(chance.choice(["/", "/readyz", "/v1/boards", "/v1/games"]))

    def list_as_admin(self, chance):
        return self.server.admin("GET", chance.choice(["/runs", "/queue", "/audit", "/players"]))

    def decide(self, chance):
        return self.server.admin("POST", f"/runs/{chance.choice(self.recent)}/decision",
                                 {"action": chance.choice(["remove", "restore"])})

    def ban_and_unban(self, chance):
        path = f"/players/{chance.choice(self.players)['id']}"
        reply = self.server.admin("POST", path + "/ban", {})
        return self.server.admin("POST", path + "/unban", {}) if reply.status == 200 else reply

    MIX = {upload: 100, upload_short: 100, upload_async: 50, upload_to_command: 5, upload_lie: 30,
           upload_rubbish: 10, upload_with_ticket: 20, hang_up: 10, read_board: 400, read_run: 200,
           read_clip: 1, read_other: 30, list_as_admin: 10, decide: 10, ban_and_unban: 2}

    def fill_caches(self):
        """The mix alone does this so slowly that memory seems to creep: few of its
        requests are for clips, and only its rarest bursts reach the last read connections."""
        def client(seed):
            chance = random.Random(-seed)
            for turn in range(400):
                self._send(chance, self._new_run(chance), "daily", meta={"filler": "x" * 900})
                for read in (self.read_board, self.read_run, self.list_as_admin):
                    read(chance)
                if turn % 30 == 0:
                    self.read_clip(chance)

        with ThreadPoolExecutor(4 * CLIENTS) as pool:
            list(pool.map(client, range(4 * CLIENTS)))

    def client(self, seed, stopping):
        chance, outcomes = random.Random(seed), collections.Counter()
        while not stopping.is_set():
            action, = chance.choices(list(self.MIX), list(self.MIX.values()))
            if reply := action(self, chance):
                deliberate = reply.status == 503 and reply.json["code"] == "overloaded"
                assert reply.status < 500 or deliberate, reply
                outcomes[reply.status] += 1
        return outcomes


def measure(pid):
    """Resident MiB, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20, len(os.listdir(f"/proc/{pid}/fd"))


def assert_flat(samples):
    """Compares the last quarter with the second."""
    quarter = SAMPLES // 4
    memory, descriptors = map(statistics.median, zip(*samples[quarter:2 * quarter]))
    last_memory, last_descriptors = map(statistics.median, zip(*samples[-quarter:]))
    creep = (last_memory - memory) / (SECONDS / 2 / 60)
    print(f"memory grew by {creep:.2f} MiB a minute")
    assert creep < MOST_CREEP
    assert last_descriptors <= descriptors * 1.1 + 2 * CLIENTS


def test_soak(start_server, games, monkeypatch):
    monkeypatch.setattr(openapi, "check", lambda *_: None)  # it would take most of the time
    sleeper.make(games, "true")
    server = start_server("--games", games, "--clip-cache", 2**20)
    traffic, stopping, samples = Traffic(server), threading.Event(), []
    traffic.fill_caches()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(traffic.client, seed, stopping) for seed in range(CLIENTS)]
        try:
            while len(samples) < SAMPLES and not any(client.done() for client in clients):
                time.sleep(SECONDS / SAMPLES)
                samples.append(measure(server.process.pid))
                if len(samples) % 8 == 0:
                    print(f"{len(samples) * SECONDS / SAMPLES:6.0f} s {samples[-1][0]:7.1f} MiB"
                          f" {samples[-1][1]:4} descriptors", flush=True)
                    server.advance(86400)
        finally:
            stopping.set()
    outcomes = sum((client.result() for client in clients), collections.Counter())
    print(f"{outcomes.total()} replies: {dict(sorted(outcomes.items()))}")

    if SECONDS >= SHORTEST:
        assert_flat(samples)
    else:
        print(f"too short to judge memory and descriptors: that takes {SHORTEST} s")
    wait_until(lambda: not server.admin("GET", "/runs?status=pending").json["runs"], "verdicts")
    assert not server.admin("GET", "/runs?status=failed").json["runs"]
    runjudge("check", *server.storage_flags)
