"""Roles, and runs that pass from a node that has died or stalled to another."""

import re
import subprocess

import pytest

from harness import bot, sleeper, wait_until
from harness.load import TAKEOVER, paused


class Cluster:
    """An API node, and a game that does not finish while the gate is closed."""

    def __init__(self, start_server, postgres, games, gate):
        self.postgres, self.start_server, self.games = postgres, start_server, games
        self.gate = gate / "closed"
        gate.mkdir()
        sleeper.make(games, f"while [ -e '{self.gate}' ]; do sleep 0.02; done", read=[gate])
        self.database = postgres.fresh_database()
        self.api = self.start("api")

    def start(self, role, has_game=True):
        return self.start_server("--role", role, "--workers", 1,
                                 *(["--games", self.games] if has_game else []),
                                 database=self.database)

    def send(self, guest):
        return self.api.upload(sleeper.REPLAY, "sleeper", guest=guest,
                               headers={"Prefer": "respond-async"}).expect(202).json["id"]

    def claimed(self):
        return int(self.postgres.sql(self.database,
                                     "SELECT count(*) FROM queue WHERE lease_until > 0")[0][0])

    def hold_a_run(self):
        """Gives a worker, and the run that it is in the middle of."""
        self.gate.touch()
        worker, run = self.start("worker"), self.send("ada")
        wait_until(self.claimed, "a claim")
        return worker, run

    def take_over(self, run):
        heir = self.start("worker")
        heir.advance(TAKEOVER)
        self.gate.unlink()
        assert self.api.verdict(run)["status"] == "accepted"
        return heir


@pytest.fixture
def cluster(start_server, postgres, games, tmp_path):
    return Cluster(start_server, postgres, games, tmp_path / "gate")


def test_an_api_node_answers_with_a_worker_s_verdict(cluster):
    worker = cluster.start("worker")
    assert cluster.api.upload(bot()).expect(201).json["rank"] == 1
    cluster.api.upload(bot(seed=2), score=-1).expect(422, "score_mismatch")
    worker.get("/readyz").expect(200)


def test_nodes_are_told_of_work_and_of_verdicts(cluster):
    postgres = cluster.postgres
    with subprocess.Popen(postgres.psql(cluster.database), stdin=subprocess.PIPE, text=True,
                          stdout=subprocess.PIPE, **postgres.as_owner) as listener:
        print("LISTEN runjudge; SELECT 1;", file=listener.stdin, flush=True)
        assert listener.stdout.readline() == "1\n"
        worker = cluster.start("worker")
        cluster.api.verdict(cluster.send("ada"))
        worker.stop()
        heard, _ = listener.communicate("SELECT 1; SELECT 1;")
    [[number]] = postgres.sql(cluster.database, "SELECT number FROM runs")
    assert re.findall(r'payload "\w+ (.*?)"', heard)[-2:] == ["0", f"{int(number):x} 1"]


def test_a_worker_claims_only_the_games_that_it_has(cluster):
    run = cluster.send("ada")
    cluster.start("worker", has_game=False)
    cluster.api.upload(bot()).expect(201)
    assert cluster.claimed() == 0
    assert cluster.api.get(f"/v1/runs/{run}").json["status"] == "pending"
    cluster.start("worker")
    assert cluster.api.verdict(run)["status"] == "accepted"


def test_a_dead_node_s_run_is_taken_over(cluster):
    worker, run = cluster.hold_a_run()
    worker.kill()
    cluster.take_over(run)
    wait_until(lambda: [entry["run"] for entry in cluster.api.entries("sleeper")] == [run])


def test_a_stalled_node_s_late_verdict_changes_nothing(cluster):
    worker, run = cluster.hold_a_run()
    with paused(worker):
        cluster.take_over(run).stop()
        cluster.api.admin("POST", f"/runs/{run}/decision", {"action": "remove"}).expect(200)
    # It has one worker, so it is done with the first run before it finishes this one.
    later = cluster.send("bo")
    assert cluster.api.verdict(later)["status"] == "accepted"
    assert cluster.api.verdict(run)["status"] == "removed"
    wait_until(lambda: [entry["run"] for entry in cluster.api.entries("sleeper")] == [later])
