"""Three nodes on one PostgreSQL behave as one server."""

import collections
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Server, bot, runjudge, wait_until
from harness.load import all_runs


@pytest.fixture(scope="module")
def nodes(postgres, tmp_path_factory):
    """They start at the same moment, on an empty database."""
    database = postgres.fresh_database()
    servers = [Server(tmp_path_factory.mktemp("node"), database=database) for _ in range(3)]
    try:
        with ThreadPoolExecutor() as pool:
            started = list(pool.map(Server.start, servers))
        yield started
    finally:
        for server in servers:
            server.stop()


def listed(node, board):
    return [entry["run"] for entry in node.entries(board)]


def test_nodes_that_start_together_make_one_installation(nodes, postgres):
    assert postgres.sql(nodes[0].database, "SELECT count(*) FROM installation") == [["1"]]
    for node in nodes:
        node.get("/readyz").expect(200)
        boards = [board["id"] for board in node.get("/v1/boards").json["boards"]]
        assert boards.count("shmup") == 1


def test_a_key_and_its_end_reach_every_node(nodes):
    key = nodes[0].admin("POST", "/keys", {"name": "roaming", "role": "metrics"}).json
    wait_until(lambda: nodes[1].get("/metrics", token=key["token"]).status == 200)
    nodes[2].admin("DELETE", f"/keys/{key['id']}").expect(204)
    wait_until(lambda: all(node.get("/metrics", token=key["token"]).status == 401
                           for node in nodes))


def test_nodes_never_give_the_same_number(nodes, postgres):
    """In one millisecond, numbers differ only by the tag in their last 12 bits."""
    for i in range(9):
        nodes[i % 3].register(f"tagged {'abcdefghk'[i]}")
    assert postgres.sql(nodes[0].database, "SELECT count(*) FROM players WHERE name LIKE 'tagged%' "
                                           "GROUP BY number % 4096") == [["3"]] * 3


def test_fifty_identical_uploads_over_three_nodes_make_one_run(nodes):
    nodes[0].put_board("fifty")
    replay = bot(seed=11)
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(lambda i: nodes[i % 3].upload(replay, "fifty", wait=False),
                                range(50)))
    statuses = collections.Counter(reply.status for reply in replies)
    assert set(statuses) <= {200, 201, 202} and statuses[201] <= 1
    run, = {reply.json["id"] for reply in replies}
    assert nodes[1].verdict(run)["status"] == "accepted"
    assert [stored["id"] for stored in all_runs(nodes[2], board="fifty")] == [run]


def test_a_copy_is_caught_on_another_node(nodes):
    replay = bot(seed=12, frames=3000)
    nodes[0].upload(replay, guest="author").expect(201)
    nodes[1].upload(replay, guest="copier").expect(409, "duplicate_replay")


def test_tokens_tickets_and_seals_hold_on_every_node(nodes):
    nodes[0].put_board("ticketed", seed="ticket")
    token = nodes[1].register("traveller")["token"]
    ticket = nodes[2].post("/v1/boards/ticketed/tickets", token=token).expect(201).json

    def upload(node, frames):
        return node.upload(bot(seed=ticket["seed"], frames=frames), "ticketed", token=token,
                           ticket=ticket["id"])
    upload(nodes[0], 60).expect(201)
    upload(nodes[1], 61).expect(422, "ticket_invalid")

    second = nodes[0].post("/v1/boards/ticketed/tickets", token=token).expect(201).json
    for node, inputs, status in zip(nodes, (b"a", b"a", b"b"), (201, 200, 409)):
        node.post(f"/v1/tickets/{second['id']}/seals",
                  {"frame": second["seal_every"], "hash": hashlib.sha256(inputs).hexdigest()}
                  ).expect(status)


def test_every_node_picks_the_same_seed_for_a_period(nodes):
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 86400))
    nodes[0].put_board("seeded", seed="period", reset={"every": 7 * 86400, "from": yesterday})
    assert len({node.get("/v1/boards/seeded").json["current"]["seed"] for node in nodes}) == 1


def test_ranks_and_cached_pages_follow_writes_and_bans_elsewhere(nodes):
    nodes[0].put_board("followed")
    assert [listed(node, "followed") for node in nodes] == [[]] * 3
    run = nodes[0].upload(bot(seed=14), "followed", guest="doomed").expect(201).json
    for node in nodes:
        wait_until(lambda: listed(node, "followed") == [run["id"]])

    nodes[1].admin("POST", f"/players/{run['player']['id']}/ban", {}).expect(200)
    nodes[2].upload(bot(seed=15), "followed", guest="doomed").expect(403, "banned")
    for node in nodes:
        node.get(f"/v1/runs/{run['id']}/replay").expect(404)
        wait_until(lambda: listed(node, "followed") == [])


def test_a_board_s_changes_reach_every_node(nodes):
    nodes[0].put_board("changing")
    nodes[1].upload(bot(seed=16), "changing").expect(201)
    nodes[0].put_board("changing", closed=True)
    nodes[1].upload(bot(seed=17), "changing").expect(409, "board_closed")
    nodes[2].admin("DELETE", "/boards/changing").expect(204)
    for node in nodes:
        wait_until(lambda: node.get("/v1/boards/changing/entries").status == 404)


@pytest.mark.parametrize("statement", [
    "UPDATE events SET actor = 'nobody'", "DELETE FROM events", "TRUNCATE events"])
def test_the_audit_log_cannot_be_changed(nodes, postgres, statement):
    with pytest.raises(RuntimeError, match="append-only"):
        postgres.sql(nodes[0].database, statement)


def refusal(database, tmp_path):
    return runjudge("serve", "--data", tmp_path, "--database", database, "--listen", "127.0.0.1:0",
                    status=2).stderr


def test_a_newer_schema_is_refused(start_server, postgres, tmp_path):
    database = postgres.fresh_database()
    start_server(database=database).stop()
    postgres.sql(database, "UPDATE schema_version SET version = 9999")
    assert "schema 9999, which is newer" in refusal(database, tmp_path)
    assert postgres.sql(database, "SELECT version FROM schema_version") == [["9999"]]


@pytest.mark.parametrize("url", [
    "postgres://user:hunter2@/name?host={folder}", "postgres://user:hunter2%@/name?host={folder}",
    "mysql://user:hunter2@/name"])
def test_a_url_that_fails_is_explained_without_its_password(tmp_path, url):
    message = refusal(url.format(folder=tmp_path), tmp_path)
    assert "PostgreSQL" in message or "--database" in message
    assert "hunter2" not in message
