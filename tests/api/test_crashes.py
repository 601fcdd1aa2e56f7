"""kill -9 under load. `make crashes` does it hundreds of times."""

import os
import random
import signal
import time

from harness.load import Load

KILLS = int(os.environ.get("CRASHES", 4))
KILLS_FOR_ONE_DATABASE = 25


def test_acknowledged_runs_survive_kills(start_server):
    chance = random.Random(1)
    for done in range(0, KILLS, KILLS_FOR_ONE_DATABASE):
        server = start_server()
        with Load([server]) as load:
            for _ in range(min(KILLS - done, KILLS_FOR_ONE_DATABASE)):
                load.progress(chance.randint(1, 30))
                time.sleep(chance.random() / 50)
                load.kill(server)
                load.revive(server)
        load.verify()
        server.stop()


def test_sigterm_under_load_exits_0_and_loses_nothing(server):
    with Load([server]) as load:
        load.progress(30)
        load.kill(server, signal.SIGTERM)
        load.revive(server)
    load.verify()
