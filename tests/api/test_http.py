"""What every route shares: problems, CORS, caching, bodies and their limits."""

import contextlib
import gzip
import hashlib
import json
import random
import re
import ssl
import zlib

import pytest

from harness import ROOT, openapi
from harness.wire import Wire

MAX_BODY = 200_000
CONVERT = "/v1/replays"
REPLAY = b'{"game": "shmup", "score": 7, "inputs": "0123"}'


@pytest.fixture(scope="module")
def server(start_module_server):
    return start_module_server("--max-body", MAX_BODY)


def raw_deflate(data):
    return zlib.compress(data)[2:-4]


def test_the_document_has_every_route_and_every_code(server):
    source = (ROOT / "server" / "api" / "routes.c").read_text()
    routes = re.findall(r'\{"([A-Z]+)",\s+"([^"]+)",\s+(\w+)', source)
    pages = {"rj_api_page", "rj_api_shared_page", "rj_api_static"}
    served = {(method.lower(), path.replace("*", "{call}"))
              for method, path, handler in routes if handler not in pages or path == "/"}
    document = server.get("/openapi.json").expect(200).json
    assert served == {(method, path) for path, item in document["paths"].items()
                      for method in item if method != "parameters"}

    codes = re.findall(r'X\(RJ_\w+, "(\w+)"', (ROOT / "common" / "base" / "status.h").read_text())
    assert set(document["components"]["schemas"]["Code"]["enum"]) == set(codes) - {"ok"}
    assert document["info"]["version"] == server.get("/healthz").json["version"]


def test_the_harness_notices_a_reply_that_departs_from_the_document(server):
    reply = server.get("/v1/boards/shmup")
    reply.json["players"] = "one"
    with pytest.raises(AssertionError, match="players"):
        openapi.check("GET", "/v1/boards/shmup", reply)


def test_every_admin_route_needs_the_token_and_allows_no_other_origin(server):
    for path, item in openapi.DOCUMENT["paths"].items():
        for method in set(item) - {"parameters"} if path.startswith("/v1/admin") else ():
            for token in None, server.admin_token[:-1], server.admin_token + "x", "x" * 5000:
                reply = server.request(method.upper(), re.sub("[{}]", "", path), token=token)
                assert reply.expect(401, "unauthorized").headers["WWW-Authenticate"] == "Bearer"
                assert "Access-Control-Allow-Origin" not in reply.headers
    untidy = {"Authorization": f"bearer  {server.admin_token} "}
    server.get("/v1/admin/runs", headers=untidy).expect(200)
    for disguise in "//v1/admin/runs", "/v1/%61dmin/runs", "/v1/admin/runs/":
        server.get(disguise).expect(401)


def test_errors_are_problems_that_any_origin_can_read(server):
    reply = server.get("/v1/nothing").expect(404, "not_found")
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    assert "Retry-After" in reply.headers["Access-Control-Expose-Headers"]
    assert "/v1/nothing" in reply.json["detail"]
    reply = server.request("PUT", "/v1/players/x", b"{}").expect(405, "method_not_allowed")
    assert reply.headers["Allow"] == "GET, HEAD, PATCH, DELETE"


def test_preflight(server):
    asking = {"Origin": "https://game.example", "Access-Control-Request-Method": "POST",
              "Access-Control-Request-Headers": "authorization,prefer"}
    reply = server.request("OPTIONS", "/v1/boards/shmup/runs", headers=asking).expect(204)
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    assert reply.headers["Access-Control-Allow-Headers"] == "authorization,prefer"
    assert "POST" in reply.headers["Access-Control-Allow-Methods"]
    reply = server.request("OPTIONS", "/v1/admin/runs", headers=asking)
    assert not [name for name in reply.headers if name.startswith("Access-Control")]


@pytest.mark.parametrize("path", ["/v1/games", "/v1/boards/shmup/entries", "/openapi.json"])
def test_head_and_etags(server, path):
    whole = server.get(path).expect(200)
    tag = whole.headers["ETag"]
    head = server.request("HEAD", path).expect(200)
    assert (head.headers["ETag"], int(head.headers["Content-Length"])) == (tag, len(whole.body))
    for known in tag, f'"other", W/{tag}':
        assert server.get(path, headers={"If-None-Match": known}).expect(304).headers["ETag"] == tag
    assert server.get(path, headers={"If-None-Match": '"other"'}).expect(200).body == whole.body


def test_one_connection_serves_many_requests_and_survives_errors(server):
    with Wire(server) as wire:
        for path in "/v1/boards/shmup/", "//v1//boards/shmup", "http://test/v1/boards/shmup":
            assert wire.head("GET", path).reply().expect(200).json["id"] == "shmup"
        wire.head("POST", "/v1/nothing", "Content-Length: 2").send("{}").reply().expect(404)
        wire.head("POST", "/v1/players").reply().expect(400, "invalid_request")
        wire.head("GET", "/healthz").reply().expect(200)


@pytest.mark.parametrize("query, cause", [
    ("limit=1&limit=2", "limit"), ("limit=1%00", "NUL"), ("limit=x", "limit"), ("limit=1.5", "1.5"),
    ("&".join(f"p{i}=1" for i in range(65)), "64"),
])
def test_a_query_that_reads_two_ways_is_refused(server, query, cause):
    assert cause in server.get(f"/v1/boards/shmup/entries?{query}").expect(400).json["detail"]


@pytest.mark.parametrize("query", ["limit=5.0", "cursor=&limit=", "&&",
                                   "&".join(f"p{i}=1" for i in range(64))])
def test_an_untidy_query_is_read(server, query):
    server.get(f"/v1/boards/shmup/entries?{query}").expect(200)


def test_the_limit_on_a_path(server):
    server.get("/" + "a" * 1023).expect(404)
    server.get("/" + "a" * 1024).expect(400, "invalid_request")


@pytest.mark.parametrize("label, body", [
    ("gzip", gzip.compress(REPLAY)), ("X-GZIP", gzip.compress(REPLAY) + b"\0"),
    ("gzip", gzip.compress(REPLAY[:9]) + gzip.compress(REPLAY[9:])), ("gzip", REPLAY),
    ("deflate", zlib.compress(REPLAY)), ("deflate", raw_deflate(REPLAY)),
    ("identity", REPLAY), (None, gzip.compress(REPLAY)),
], ids=range(8))
def test_content_encodings(server, label, body):
    reply = server.post(CONVERT, body, headers=label and {"Content-Encoding": label})
    assert reply.expect(200).json["inputs"] == "0123"


@pytest.mark.parametrize("label, body, cause", [
    ("gzip", gzip.compress(REPLAY)[:-3], "cut short"),
    ("gzip", gzip.compress(REPLAY)[:-8] + bytes(8), "damaged"),
    ("gzip", gzip.compress(REPLAY) + b"more", "4 bytes follow"), ("br", REPLAY, '"br"'),
], ids=range(4))
def test_bad_content_encodings(server, label, body, cause):
    reply = server.post(CONVERT, body, headers={"Content-Encoding": label})
    assert cause in reply.expect(400, "invalid_request").json["detail"]


@pytest.mark.parametrize("form", [bytes, gzip.compress, lambda body: iter([body[:10], body[10:]])],
                         ids=["plain", "compressed", "chunked"])
def test_the_limit_on_a_body(server, form):
    server.post(CONVERT, form(REPLAY.ljust(MAX_BODY))).expect(200)
    server.post(CONVERT, form(REPLAY.ljust(MAX_BODY + 1))).expect(413, "too_large")
    assert server.metrics()["runjudge_http_body_bytes"] == 0


def test_a_huge_body_is_refused_at_once_and_its_sender_can_read_why(server):
    with Wire(server) as wire:
        wire.head("POST", CONVERT, f"Content-Length: {10**12}").reply().expect(413, "too_large")
    server.post(CONVERT, bytes(20_000_000)).expect(413, "too_large")


def test_the_limit_on_depth(server):
    def nested(depth):
        return REPLAY[:-1] + b', "more": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"
    server.post(CONVERT, nested(32)).expect(200)
    server.post(CONVERT, nested(33)).expect(400)


def test_expect_continue(server):
    with Wire(server) as wire:
        wire.head("POST", CONVERT, "Expect: 100-continue", f"Content-Length: {len(REPLAY)}")
        assert wire.socket.recv(100).startswith(b"HTTP/1.1 100 ")
        wire.send(REPLAY).reply().expect(200)
        wire.head("PUT", "/v1/admin/boards/x", "Expect: 100-continue", "Content-Length: 2")
        wire.reply().expect(401)


@pytest.mark.parametrize("headers", [
    ["Content-Length: 5", "Content-Length: 6"], ["Content-Length: 5", "Transfer-Encoding: chunked"],
    ["Transfer-Encoding: gzip"], ["Content-Length: -5"],
    ["Authorization: Bearer a", "Authorization: Bearer b"],
])
def test_headers_that_read_two_ways_end_the_connection(server, headers):
    with Wire(server) as wire:
        reply = wire.head("POST", CONVERT, *headers).reply()
        assert reply.status in (400, 501) and reply.headers["Connection"].lower() == "close"


def signed_url(size):
    """A Game Jolt call that succeeds only if each of its bytes arrives in its place."""
    filler = random.Random(size).randbytes(size).hex()
    start = f"/api/game/v1_2/time/?game_id=1&filler={filler}"[:size - len("&signature=") - 32]
    return f"{start}&signature={hashlib.md5(f'http://test{start}k'.encode()).hexdigest()}"


@pytest.mark.parametrize("secure", [False, True])
def test_long_urls_and_short_ones_share_a_connection(start_server, certificate, secure):
    flags = ["--tls-cert", certificate[0], "--tls-key", certificate[1]] if secure else []
    server = start_server("--idle-timeout", 3600, *flags)
    server.tls = ssl.create_default_context(cafile=certificate[0]) if secure else None
    server.admin("PUT", "/gamejolt/1", {"private_key": "k", "tables": {"1": "shmup"}}).expect(201)

    def request(size, *headers):
        return "\r\n".join([f"GET {signed_url(size)} HTTP/1.1", "Host: test", *headers, "", ""])
    with Wire(server) as wire:
        def succeeds():
            return wire.reply().expect(200).json["response"]["success"] == "true"
        for size in 100, 2**20, 100, 40_000, *range(16_365, 16_385):
            wire.head("GET", "/healthz").reply().expect(200)
            wire.send(request(size, "X-Filler: " + "c" * 14_000))
            assert succeeds(), size
        # Another request's reply shows that the server has had a turn to read the first piece.
        for size, cut in [(100, 1), (4092, 9), (4093, 9), *((50_000, -n) for n in range(14, 26))]:
            wire.send(request(size)[:cut])
            server.get("/healthz").expect(200)
            wire.send(request(size)[cut:])
            assert succeeds(), (size, cut)

        sizes = 100, 40_000, 100, 20_000, 70_000
        wire.send("".join(map(request, sizes)) + request(100, "Connection: close"))
        assert wire.socket.makefile("rb").read().count(b'"true"') == len(sizes) + 1
    for size in 2**20 + 1, 2**22:
        with Wire(server) as wire:
            wire.send(request(size)).reply().expect(413, "too_large")


def test_no_part_of_a_long_line_joins_the_next_request(server):
    with Wire(server) as wire, contextlib.suppress(ConnectionError):
        wire.send("\0" + "a" * 20_000 + "&limit=x HTTP/1.1\r\n"
                  "GET /v1/boards?filler=a HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n")
        assert b"limit" not in wire.socket.makefile("rb").read()


def test_other_routes_read_all_of_a_query_of_32_kib(server):
    start = "/v1/boards?filler=".ljust(2**15 - len("&limit=x"), "a")
    assert "limit" in server.get(start + "&limit=x").expect(400).json["detail"]
    server.get(start + "&limit=1").expect(200)
    with Wire(server) as wire:
        wire.head("GET", start + "&limit=10").reply().expect(413, "too_large")
        url = "http://".ljust(4096 - len("GET /healthz"), "h") + "/healthz".ljust(20_000, "z")
        assert "path" in wire.head("GET", url).reply().expect(400).json["detail"]


def test_a_request_that_comes_a_byte_at_a_time(server):
    with Wire(server) as wire:
        for byte in b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n":
            wire.send(bytes([byte]))
        assert json.loads(wire.reply().body)["status"] == "ok"
