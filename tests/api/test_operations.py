"""Logs, metrics, HTTPS, listening and the pages' files."""

import json
import re
import signal
import socket
import ssl
import subprocess

import pytest

from harness import runjudge, wait_until
from harness.wire import Wire


def line_of(server, reply):
    lines = wait_until(lambda: re.findall(f".*{reply.headers['X-Request-Id']}.*\n", server.log))
    assert len(lines) == 1
    return lines[0]


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_request_has_one_line_with_no_secrets(start_server, form):
    server = start_server("--log-format", form, env={"RUNJUDGE_ADMIN_TOKEN": "the-admin-token"})
    player = server.register("ada")
    ticket = server.post("/v1/boards/shmup/tickets", token=player["token"]).expect(201).json["id"]
    server.post(f"/v1/tickets/{ticket}/seals", {"frame": 300, "hash": "0" * 64}).expect(201)
    server.get(f"/v1/tickets/{ticket}").expect(404)
    server.get("/api/game/v1_2/users/auth/?user_token=in-the-query")
    server.admin("GET", "/runs").expect(200)
    line = line_of(server, server.get("/forged%0Aline%1B[31m%FF"))

    if form == "json":
        assert all(json.loads(each)["level"] for each in server.log.splitlines())
        assert json.loads(line).items() >= {"address": "127.0.0.1", "method": "GET", "status": 404,
                                            "path": "/forged\nline\x1b[31m\ufffd"}.items()
    else:
        assert " 127.0.0.1 GET /forged\\nline\\x1b[31m\ufffd 404 " in line
    assert "/v1/tickets/-/seals" in server.log
    for secret in "the-admin-token", player["token"], ticket, "in-the-query":
        assert secret not in server.log


@pytest.mark.sqlite_only
def test_a_higher_level_leaves_requests_out(start_server):
    server = start_server("--log-level", "warn")
    server.get("/healthz")
    server.stop()
    assert "/healthz" not in server.log


def test_metrics_need_the_admin_token(server):
    server.get("/metrics").expect(401, "unauthorized")
    server.get("/metrics", token=server.register("curious")["token"]).expect(401, "unauthorized")


def test_metrics(server, bot):
    replay = bot()
    server.upload(replay).expect(201)
    server.upload(replay, guest="eve", score=replay["score"] + 1).expect(422)
    metrics = wait_until(lambda: (found := server.metrics())["runjudge_verdict_seconds_count"] == 2
                         and found)
    assert metrics['runjudge_verdicts_total{code="ok"}'] == 1
    assert metrics['runjudge_verdicts_total{code="score_mismatch"}'] == 1
    assert metrics['runjudge_http_requests_total{status="422"}'] == 1
    assert metrics["runjudge_frames_played_total"] >= replay["frames"]
    assert metrics["runjudge_queue_depth"] == 0
    buckets = [value for name, value in metrics.items() if "write_seconds_bucket" in name]
    assert buckets == sorted(buckets)
    assert buckets[-1] == metrics["runjudge_http_write_seconds_count"]


@pytest.mark.sqlite_only
def test_https(start_server, certificate, bot):
    server = start_server("--tls-cert", certificate[0], "--tls-key", certificate[1])
    assert server.url.startswith("https://")
    server.tls = ssl.create_default_context(cafile=certificate[0])
    server.upload(bot()).expect(201)
    server.post("/v1/boards/shmup/runs", bytes(9_000_000)).expect(413)
    admin = ["admin", "runs", "--url", server.url, "--data", server.data]
    assert "accepted" in runjudge(*admin, env={"CURL_CA_BUNDLE": certificate[0]}).stdout
    assert "certificate" in runjudge(*admin, status=2).stderr


@pytest.mark.sqlite_only
def test_sighup_renews_the_certificate_and_drops_nobody(start_server, certificate, tmp_path):
    old, key = (path.read_text() for path in certificate)
    new = subprocess.run(["openssl", "req", "-x509", "-key", certificate[1], "-subj", "/CN=renewed",
                          "-addext", "subjectAltName=IP:127.0.0.1"],
                         check=True, capture_output=True, text=True).stdout
    file = tmp_path / "both.pem"
    file.write_text(old + key)
    server = start_server("--tls-cert", file, "--idle-timeout", 3600)
    server.tls = ssl.create_default_context(cadata=old + new)

    def served_after(text):
        file.write_text(text)
        reloads = server.log.count("read the games again")
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: server.log.count("read the games again") > reloads)
        with Wire(server) as wire:
            wire.head("GET", "/healthz").reply().expect(200)
            return wire.socket.getpeercert(binary_form=True)
    with Wire(server) as earlier:
        earlier.head("GET", "/healthz").reply().expect(200)
        assert served_after(new + key) == ssl.PEM_cert_to_DER_cert(new)
        assert served_after(old) == ssl.PEM_cert_to_DER_cert(new)
        assert f"the old certificate stays in use: {file}" in server.log
        assert served_after(old + key) == ssl.PEM_cert_to_DER_cert(old)
        earlier.head("GET", "/healthz").reply().expect(200)


@pytest.mark.sqlite_only
def test_what_cannot_be_served_is_refused_with_its_cause(tmp_path, certificate):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, cause in [
            (["--listen", f"127.0.0.1:{taken.getsockname()[1]}"], "already in use"),
            (["--listen", "8080"], "HOST:PORT"), (["--listen", "127.0.0.1:65536"], "HOST:PORT"),
            (["--trusted-proxies", "10.0.0.0/33"], "10.0.0.0/33"),
            (["--public-url", "example.com"], "--public-url"),
            (["--admin-token", "two words"], "no spaces"),
            (["--tls-key", certificate[1]], "--tls-cert"),
            (["--tls-cert", certificate[0]], "private key"),
            (["--tls-cert", tmp_path / "absent.pem"], "absent.pem"),
        ]:
            done = runjudge("serve", "--data", tmp_path, "--listen", "127.0.0.1:0", *flags,
                            status=2)
            assert cause in done.stderr


@pytest.mark.sqlite_only
def test_pages_and_their_files(server):
    for path in "/", "/boards/shmup", "/admin", "/runs/unknown":
        page = server.get(path).expect(200)
        assert page.headers.get_content_type() == "text/html"
        assert "unsafe-inline" not in page.headers["Content-Security-Policy"]
    types = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    files = re.findall(r'"(/static/[^"]+\.(\w+))"', page.text)
    assert files
    for path, extension in files:
        assert server.get(path).expect(200).headers.get_content_type() == types[extension]
    server.get("/static/../schema/001_boards.sql").expect(404)


def test_a_link_to_a_run_unfurls_as_far_as_anybody_may_see_it(start_server, bot):
    server = start_server("--public-url", "https://scores.example/")
    server.put_board("open", title="<b>\"bold\" & 'more'</b>")
    run = server.upload(bot(), "open").expect(201).json
    page = server.get(f"/runs/{run['id']}").text
    title = "&#60;b&#62;&#34;bold&#34; &#38; &#39;more&#39;&#60;/b&#62;"
    assert f'"og:title" content="ada scored {run["score"]:,} on {title}"' in page
    assert f'"og:image" content="https://scores.example/v1/runs/{run["id"]}/preview.png"' in page
    server.put_board("open", replays="private")
    page = server.get(f"/runs/{run['id']}").text
    assert "og:title" in page and "og:image" not in page
    server.admin("POST", f"/players/{run['player']['id']}/ban").expect(200)
    assert "og:title" not in server.get(f"/runs/{run['id']}").text
