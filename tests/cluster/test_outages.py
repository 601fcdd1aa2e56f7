"""Nodes, and PostgreSQL itself, that die, freeze and come back."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import bot, wait_until
from harness.load import Load, paused


@pytest.fixture
def start_nodes(start_server, postgres):
    database = postgres.fresh_database()
    return lambda count: [start_server(database=database) for _ in range(count)]


def wait_for_readiness(node, status):
    wait_until(lambda: node.get("/readyz").status == status, f"/readyz to give {status}")


def test_three_nodes_under_load_survive_kills_and_a_restart_of_postgres(start_nodes, postgres):
    nodes = start_nodes(3)
    with Load(nodes) as load:
        for node in nodes:
            load.progress(40)
            load.kill(node)
            load.progress(20)
            load.revive(node)
        with postgres.stopped():
            wait_for_readiness(nodes[0], 503)
        for node in nodes:
            wait_for_readiness(node, 200)
        load.progress(40)
    load.verify()


@pytest.mark.parametrize("outage", ["stopped", "frozen"])
def test_writes_get_503_while_postgres_is_away(start_nodes, postgres, outage):
    node, = start_nodes(1)
    node.upload(bot()).expect(201)
    with getattr(postgres, outage)():
        refused = node.upload(bot(seed=2), guest="bo").expect(503, "storage_unavailable")
        assert "Retry-After" in refused.headers
        wait_for_readiness(node, 503)
        assert str(postgres.folder) not in refused.text + node.get("/readyz").text
        node.get("/healthz").expect(200)
    wait_for_readiness(node, 200)
    node.upload(bot(seed=2), guest="bo").expect(201)
    assert len(node.entries()) == 2


def test_a_node_catches_up_on_what_it_was_not_told(start_nodes, postgres):
    deaf, = start_nodes(1)
    assert deaf.entries() == []
    with paused(deaf):
        postgres.sql(deaf.database, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                                    "WHERE application_name = 'runjudge'")
        other, = start_nodes(1)
        run = other.upload(bot()).expect(201).json["id"]
        other.stop()
    wait_until(lambda: [entry["run"] for entry in
                        deaf.get("/v1/boards/shmup/entries").json.get("entries", [])] == [run])


def test_a_node_that_stalls_inside_a_write_loses_the_lock(start_nodes, postgres):
    stalled, = start_nodes(1)
    with ThreadPoolExecutor() as pool, subprocess.Popen(
            postgres.psql(stalled.database), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            text=True, **postgres.as_owner) as holder:
        print("BEGIN; SELECT one FROM installation FOR UPDATE;", file=holder.stdin, flush=True)
        assert holder.stdout.readline() == "1\n"
        first = pool.submit(stalled.post, "/v1/players", {"name": "ada"})
        wait_until(lambda: postgres.sql(stalled.database, "SELECT 1 FROM pg_locks "
                                                          "WHERE NOT granted"), "its turn")
        with paused(stalled):
            holder.stdin.close()
            holder.wait()
            other, = start_nodes(1)
            other.register("ada")
        assert first.result().status in (409, 503)
    wait_for_readiness(stalled, 200)
    stalled.register("bo")
