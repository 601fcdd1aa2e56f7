"""The shipped nginx.conf, compose.yaml and container recipe, and a proxy that nobody listed.

Docker delivers what comes to a published port from its network's gateway. Here nginx connects from
that address itself, moved from 172.x.y.z to 127.x.y.z so that it needs no network of its own.
"""

import contextlib
import ipaddress
import json
import re
import shutil
import socket
import ssl
import subprocess

import pytest

from harness import ROOT, wait_until
from harness.client import request

pytestmark = pytest.mark.sqlite_only

CONVERT = "/v1/replays"
REPLAY = b'{"game": "shmup", "score": 7, "inputs": "0123"}'


def on_loopback(address):
    return "127." + address.split(".", 1)[1]


def only(pattern, text):
    [found] = re.findall(pattern, text)
    return found


def container_recipe():
    return only(r"(?s)```sh\n(docker build.*?)```", (ROOT / "docs" / "deployment.md").read_text())


@contextlib.contextmanager
def nginx(folder, server, certificate, source):
    """Runs the shipped configuration in front of `server`. Yields a function that sends to it."""
    with socket.socket() as reserved:  # Bound and not listening, it keeps the port for nginx.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        site = (ROOT / "packaging" / "nginx.conf").read_text()
        for old, new in [(":8080;", f":{server.port};"), ("listen 443", f"listen {place}"),
                         ("/etc/ssl/runjudge", str(certificate[0].parent))]:
            assert old in site
            site = site.replace(old, new)
        folders = "".join(f"{kind}_temp_path {kind};"
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}\n"
            f"http {{ {folders} proxy_bind {source};\n{site} }}")
        tls = ssl.create_default_context(cafile=certificate[0])

        def send(method, path, body=None, source=None, headers=()):
            return request(f"https://{place}", method, path, body, dict(headers), source, tls)

        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_until(lambda: (folder / "pid").exists() or proxy.poll() is not None)
                yield send
            finally:
                proxy.kill()


@pytest.mark.parametrize("shipped", ["compose.yaml", "the container recipe"])
def test_players_are_told_apart_behind_docker(start_server, tmp_path, certificate, shipped):
    text = (ROOT / shipped).read_text() if shipped == "compose.yaml" else container_recipe()
    subnet, gateway, trusted = (only(name + r"[:= ]+([\d./]+)", text)
                                for name in ("subnet", "gateway", "RUNJUDGE_TRUSTED_PROXIES"))
    assert ipaddress.ip_address(gateway) in ipaddress.ip_network(subnet)
    published = only(r"(\S+):8080\b", text)
    assert f"server {published};" in (ROOT / "packaging" / "nginx.conf").read_text()
    assert published.startswith("127.0.0.1:")

    server = start_server("--rate-limit", 1, env={"RUNJUDGE_TRUSTED_PROXIES": on_loopback(trusted)})
    with nginx(tmp_path, server, certificate, on_loopback(gateway)) as send:
        for player in 2, 3, 4:
            send("POST", CONVERT, REPLAY, f"127.0.0.{player}").expect(200)
        forged = send("POST", CONVERT, REPLAY, "127.0.0.2", {"X-Forwarded-For": "192.0.2.1"})
        assert "proxies" not in forged.expect(429, "rate_limited").json["detail"]

    neighbour = on_loopback(str(ipaddress.ip_address(gateway) + 1))  # another container
    for claim, status in ("192.0.2.1", 200), ("192.0.2.2", 429):
        server.post(CONVERT, REPLAY, source=neighbour,
                    headers={"X-Forwarded-For": claim}).expect(status)


def test_behind_an_unlisted_proxy_the_refusal_and_the_log_say_why(start_server, tmp_path,
                                                                  certificate):
    server = start_server("--rate-limit", 1)
    server.post(CONVERT, REPLAY).expect(200)
    assert "proxies" not in server.post(CONVERT, REPLAY).expect(429).json["detail"]
    with nginx(tmp_path, server, certificate, "127.0.9.1") as send:
        send("POST", CONVERT, REPLAY, "127.0.0.2").expect(200)
        for player in 3, 4:
            detail = send("POST", CONVERT, REPLAY, f"127.0.0.{player}").expect(429).json["detail"]
            assert "127.0.9.1" in detail and detail.count("--trusted-proxies") == 1
    server.stop()
    assert " warn 127.0.9.1 " in only(".*--trusted-proxies.*", server.log)


def test_the_shipped_nginx_configuration_passes_what_it_must(start_server, tmp_path, certificate,
                                                             bot):
    server = start_server("--trusted-proxies", "127.0.0.1")
    with nginx(tmp_path, server, certificate, "127.0.0.1") as send:
        run = send("POST", "/v1/boards/shmup/runs", json.dumps({**bot(), "guest": "ada"})).json
        assert server.verdict(run["id"])["status"] == "accepted"
        page = f"/runs/{run['id']}"
        assert "https://scores.example.com" + page in send(
            "GET", page, headers={"Host": "scores.example.com"}).text
        send("GET", "/api/game/v1_2/scores/?extra_data=".ljust(2**20, "A")).expect(200)
        send("GET", "/metrics").expect(404)
        send("POST", "/v1/boards/shmup/runs", bytes(9_000_000)).expect(413, "too_large")
        large_game = send("POST", "/v1/admin/games", b"", headers={"Content-Length": "900000000"})
        assert large_game.headers["X-Request-Id"] and large_game.status != 413
