"""Limits on addresses, connections and memory. None of this depends on the database."""

import contextlib
import http.client
import signal
import sqlite3

import pytest

from harness import sleeper, wait_until
from harness.wire import Wire

pytestmark = pytest.mark.sqlite_only

CONVERT = "/v1/replays"
REPLAY = b'{"game": "shmup", "score": 7, "inputs": "0123"}'
LARGE = 100_000
PATIENT = ["--idle-timeout", 3600]


@pytest.fixture
def connect():
    with contextlib.ExitStack() as wires:
        yield lambda *args, **options: wires.enter_context(Wire(*args, **options))


def forwarded(client):
    return {"headers": {"X-Forwarded-For": client}}


def test_the_default_limit_on_writes(start_server):
    server = start_server(rate_limit=None)
    for _ in range(120):
        server.post(CONVERT, REPLAY).expect(200)
    reply = server.post(CONVERT, REPLAY).expect(429, "rate_limited")
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    server.post(CONVERT, REPLAY, **forwarded("192.0.2.1")).expect(429)
    server.post(CONVERT, REPLAY, source="127.0.0.2").expect(200)
    server.get("/v1/boards").expect(200)
    server.put_board("admins-are-not-limited")
    server.advance(int(reply.headers["Retry-After"]))
    server.post(CONVERT, REPLAY).expect(200)


def test_a_player_is_limited_over_all_addresses(start_server):
    server = start_server("--rate-limit", 3)
    ada, bo = (server.register(name)["token"] for name in ("ada", "bo"))

    def ticket(token, host):
        return server.post("/v1/boards/shmup/tickets", token=token, source=f"127.0.0.{host}")
    for host in 2, 3, 4:
        ticket(ada, host).expect(201)
    refused = ticket(ada, 5).expect(429, "rate_limited")
    ticket(bo, 5).expect(201)
    server.advance(int(refused.headers["Retry-After"]))
    ticket(ada, 5).expect(201)


def test_the_limit_on_reads_spares_health_checks(start_server):
    server = start_server("--rate-limit", 1, "--read-limit", 3)
    for _ in range(3):
        server.get("/v1/boards").expect(200)
    server.get("/v1/boards/shmup/entries").expect(429, "rate_limited")
    server.get("/healthz").expect(200)
    server.get("/readyz").expect(200)
    server.post(CONVERT, REPLAY).expect(200)
    server.restart("--rate-limit", "off")
    for _ in range(4):
        server.get("/v1/boards").expect(200)


def test_a_large_reply_counts_as_several_reads(start_server):
    server = start_server("--read-limit", 12, rate_limit=None)
    for number in range(130):
        server.put_board(f"board-{number}", title="x" * 200)
    cost = 1 + len(server.get("/v1/boards", source="127.0.0.2").expect(200).body) // 65536
    assert cost in (2, 3)
    assert [server.get("/v1/boards").status for _ in range(12)].count(200) == 12 // cost
    server.get("/v1/boards/shmup/entries", source="127.0.0.2").expect(200)


def test_who_a_request_through_a_proxy_is_from(start_server):
    server = start_server("--rate-limit", 1, "--trusted-proxies", "127.0.0.1, 10.0.0.0/9")
    for first, same, other in [
        ("192.0.2.1", "198.51.100.9, 192.0.2.1:4711, 10.127.0.1", "192.0.2.1, 10.128.0.1"),
        ("2001:db8:0:1::1", "[2001:db8:0:1:ffff::2]:80", "2001:db8:0:2::1"),
        ("192.0.2.7", "::ffff:192.0.2.7", "192.0.2.8"),
        ("", "192.0.2.9, unknown", "unknown, 192.0.2.9"),
    ]:
        server.post(CONVERT, REPLAY, **forwarded(first)).expect(200)
        server.post(CONVERT, REPLAY, **forwarded(same)).expect(429)
        server.post(CONVERT, REPLAY, **forwarded(other)).expect(200)
    server.post(CONVERT, REPLAY, source="127.0.0.2", **forwarded("192.0.2.20")).expect(200)
    server.post(CONVERT, REPLAY, source="127.0.0.2", **forwarded("192.0.2.21")).expect(429)


@pytest.mark.parametrize("env, then", [({"RUNJUDGE_ADMIN_TOKEN": "weak"}, 429), ({}, 200)])
def test_guessing_locks_out_only_a_token_that_could_be_guessed(start_server, env, then):
    server = start_server("--rate-limit", 120, env=env)
    for guess in range(20):
        server.admin("GET", "/runs").expect(200)
        server.get("/v1/admin/runs", token=f"guess{guess}").expect(401)
    server.get("/v1/admin/runs", token="one-more").expect(429, "rate_limited")
    server.admin("GET", "/runs").expect(then)
    server.admin("GET", "/runs", source="127.0.0.2").expect(200)


@pytest.mark.parametrize("limit", ["--max-connections", "--address-connections"])
def test_the_longest_idle_connection_makes_room(start_server, connect, limit):
    server = start_server("--rate-limit", 120, limit, 4, *PATIENT)
    wires = [connect(server) for _ in range(4)]
    for wire in wires:
        wire.head("GET", "/healthz").reply().expect(200)
    assert not any(wire.closed() for wire in wires)
    connect(server).head("GET", "/healthz").reply().expect(200)
    wait_until(wires[0].closed)
    for wire in wires[1:]:
        wire.head("GET", "/healthz").reply().expect(200)


def test_slow_clients_cannot_keep_honest_ones_out(start_server, connect, bot):
    server = start_server("--max-connections", 16, *PATIENT)
    starts = ["", "GET /v1/bo", "GET / HTTP/1.1\r\nHost: a", "GET /" + "a" * 10_000,
              f"POST {CONVERT} HTTP/1.1\r\nHost: a\r\nContent-Length: 8000000\r\n\r\n{{"]
    for start in starts * 20:
        with contextlib.suppress(ConnectionError):
            connect(server).send(start)
    server.upload(bot()).expect(201)
    assert len(server.entries()) == 1
    assert server.metrics()["runjudge_http_connections"] <= 16


def test_a_flood_of_long_runs_does_not_stand_before_an_honest_one(start_server, games, tmp_path):
    gates = tmp_path / "gates"
    gates.mkdir()
    sleeper.make(games, r"""seed=$(echo "$job" | sed 's/.*"seed": *\([0-9]*\).*/\1/'); """
                        f"while [ -e '{gates}'/$seed ]; do sleep 0.02; done", read=[gates])
    server = start_server("--games", games, "--workers", 1)

    def send(replay, **options):
        return server.upload(replay, "sleeper", headers={"Prefer": "respond-async"},
                             **options).expect(202).json["id"]
    hour, flood = {"score": 7, "encoding": "rle", "inputs": "216000:1"}, []
    for seed in range(1, 21):
        (gates / str(seed)).touch()
        flood.append(send(hour, seed=seed, source="127.0.0.2"))
    honest = send(sleeper.REPLAY, guest="bo")
    (gates / "1").unlink()
    assert server.verdict(honest)["status"] == "accepted"
    assert server.get(f"/v1/runs/{flood[1]}").json["status"] == "pending"
    assert [entry["run"] for entry in server.entries("sleeper")] == [flood[0], honest]


def test_long_urls_share_the_memory_for_bodies(start_server, connect):
    server = start_server("--rate-limit", 120, "--max-body", LARGE, "--body-memory", 3 * LARGE,
                          *PATIENT)
    start = "GET /api/game/v1_2/time/?".ljust(LARGE, "a")
    end = " HTTP/1.1\r\nHost: test\r\n\r\n"
    slow = []
    for held in 1, 2, 3:
        slow.append(connect(server, f"127.0.0.{held}").send(start))
        wait_until(lambda: server.metrics()["runjudge_http_body_bytes"] == held * LARGE)
    assert connect(server).send(start + end).reply().expect(429).headers["Retry-After"]
    wait_until(lambda: connect(server, "127.0.0.9").send(start + end).reply().status == 200)
    wait_until(slow[0].closed)
    slow[1].send(end).reply().expect(200)
    slow[2].socket.close()
    wait_until(lambda: server.metrics()["runjudge_http_body_bytes"] == 0)


def test_one_address_cannot_fill_the_pool(start_server, connect):
    server = start_server("--rate-limit", 100_000, *PATIENT)
    [path] = server.data.glob("*.db")
    wires = []

    def add_to_the_flood():
        for _ in range(70):
            body = f"name=player{len(wires)}"
            wires.append(connect(server, "127.0.0.2"))
            wires[-1].head("POST", "/v1/players", f"Content-Length: {len(body)}").send(body)
        return server.metrics().get('runjudge_http_requests_total{status="429"}')

    with contextlib.closing(sqlite3.connect(path, timeout=300)) as db:
        db.execute("BEGIN IMMEDIATE")  # so that every write waits, and holds its thread
        wait_until(add_to_the_flood)
        server.post(CONVERT, REPLAY).expect(200)
        assert server.metrics()["runjudge_http_requests_working"] <= 128 + 1


def test_trickling_does_not_put_off_the_deadlines(start_server, connect):
    server = start_server("--idle-timeout", 1, "--request-timeout", 1)
    silent = connect(server)
    trickling = [connect(server).send(start) for start in (
        "GET /", "GET / HTTP/1.1\r\nName: ",
        f"POST {CONVERT} HTTP/1.1\r\nHost: a\r\nContent-Length: 8000000\r\n\r\n")]

    def all_closed():
        for wire in trickling:
            with contextlib.suppress(ConnectionError):
                wire.send("a")
        return all(wire.closed() for wire in [silent, *trickling])
    wait_until(all_closed)


def test_a_client_that_gives_up_halfway_is_noticed(start_server):
    server = start_server(*PATIENT)
    for _ in range(30):
        with Wire(server) as wire:
            wire.send(f"POST {CONVERT} HTTP/1.1\r\nHost: a\r\nContent-Length: 9000\r\n\r\n{{")
    wait_until(lambda: server.metrics()["runjudge_http_connections"] == 1)


def hold_memory(server, wire, held):
    """Sends all of a large body but its last byte."""
    wire.head("POST", CONVERT, f"Content-Length: {LARGE}").send(REPLAY.ljust(LARGE - 1))
    wait_until(lambda: server.metrics()["runjudge_http_body_bytes"] == held * (LARGE - 1))
    return wire


def test_a_dawdling_body_gives_way_when_memory_is_short(start_server, connect):
    server = start_server("--max-body", LARGE, "--body-memory", 3 * LARGE, *PATIENT)
    slow = [hold_memory(server, connect(server), held) for held in (1, 2, 3)]
    server.post(CONVERT, REPLAY).expect(200)
    wait_until(lambda: server.post(CONVERT, REPLAY.ljust(LARGE)).status == 200)
    assert slow[0].send(" ").reply().expect(503, "overloaded").headers["Retry-After"]
    slow[1].send(" ").reply().expect(200)
    slow[2].socket.close()
    wait_until(lambda: server.metrics()["runjudge_http_body_bytes"] == 0)


def test_one_address_gets_a_quarter_of_the_memory_for_bodies(start_server, connect):
    server = start_server("--rate-limit", 120, "--max-body", LARGE, "--body-memory", 8 * LARGE,
                          *PATIENT)
    for held in 1, 2:
        hold_memory(server, connect(server), held)
    server.post(CONVERT, REPLAY.ljust(LARGE)).expect(429, "rate_limited")
    server.post(CONVERT, REPLAY.ljust(LARGE), source="127.0.0.2").expect(200)


def test_replies_that_nobody_reads_share_that_memory(start_server, connect):
    server = start_server("--rate-limit", 120, "--max-body", LARGE, "--body-memory", 4 * LARGE,
                          *PATIENT)
    path = CONVERT + "?encoding=bytes"
    long_run = b'{"game": "shmup", "players": 2, "encoding": "rle", "inputs": "432000:1"}'
    deaf = []
    for held in 1, 2, 3, 4:
        deaf.append(connect(server, f"127.0.0.{held}", narrow=True))
        deaf[-1].head("POST", path, f"Content-Length: {len(long_run)}").send(long_run)
        wait_until(lambda: server.metrics()["runjudge_http_body_bytes"] == held * LARGE)
    server.post(path, long_run).expect(429, "rate_limited")
    wait_until(lambda: server.post(path, long_run, source="127.0.0.9").status == 200)
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        deaf[0].reply()
    assert deaf[1].reply().expect(200).json["frames"] == 432000


def test_sigterm_lets_a_request_finish_and_waits_for_no_idler(start_server, connect):
    server = start_server(*PATIENT)
    idle = connect(server)
    idle.head("GET", "/healthz").reply().expect(200)
    sending = hold_memory(server, connect(server), 1)
    server.process.send_signal(signal.SIGTERM)
    wait_until(idle.closed)
    assert sending.send(" ").reply().expect(200).headers["Connection"] == "close"
    assert server.process.wait() == 0


def test_few_file_descriptors_mean_fewer_connections(start_server, connect):
    server = start_server(*PATIENT, prefix=["prlimit", "--nofile=200"])
    assert "room for 100 connections" in server.log
    for _ in range(250):
        connect(server)
    server.get("/v1/boards").expect(200)
