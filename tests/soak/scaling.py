"""`make scaling`: runs a second through one API node and one to three worker nodes.

The game sleeps where an engine would compute, so that one machine can stand in for three. What is
measured is the queue's own cost and whether the workers get in each other's way.
"""

import time

from harness import sleeper, wait_until
from harness.postgres import Postgres

SECONDS_FOR_A_RUN = 0.5
RUNS = 60


def runs_a_second(start_server, postgres, games, workers):
    database = postgres.fresh_database()
    api, *others = [start_server("--games", games, "--role", role, "--workers", 1,
                                 database=database) for role in ["api"] + ["worker"] * workers]
    began = time.monotonic()
    for number in range(RUNS):
        api.upload(sleeper.REPLAY, "sleeper", guest=f"guest{number}",
                   headers={"Prefer": "respond-async"}).expect(202)
    wait_until(lambda: len(api.entries("sleeper", limit=RUNS)) == RUNS, "every verdict")
    rate = RUNS / (time.monotonic() - began)
    for node in (api, *others):
        node.stop()
    return rate


def test_scaling(start_server, games):
    sleeper.make(games, f"sleep {SECONDS_FOR_A_RUN}")
    with Postgres(durable=True) as postgres:
        rates = [runs_a_second(start_server, postgres, games, workers) for workers in (1, 2, 3)]
    print(f"\n{RUNS} runs of {SECONDS_FOR_A_RUN} s each")
    for workers, rate in enumerate(rates, 1):
        print(f"{workers} worker nodes: {rate:.2f} runs a second, {rate / rates[0]:.2f} times one")
