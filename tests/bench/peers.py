"""Redis and nginx on loopback, and the clients that load them."""

import contextlib
import os
import random
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import wait_until

CONNECTIONS = 32

NGINX = """
daemon off;
{user}
worker_processes 2;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    keepalive_requests 1000000000;
    open_file_cache max=8;
    default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port} reuseport; root .; }}
}}
"""


def output(*command: object, feed: str = "") -> str:
    return subprocess.run(list(map(str, command)), input=feed, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(port: int, *command: object) -> Iterator[int]:
    """Gives the process id once the port is open."""
    def listening() -> bool:
        assert process.poll() is None, f"{command[0]} exited with {process.returncode}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(listening, f"{command[0]} to listen")
            yield process.pid
        finally:
            process.terminate()


class Redis:
    def __init__(self, port: int, pid: int) -> None:
        self.port = port
        self.pid = pid

    def rate(self, requests: int, keys: int, *command: object) -> float:
        """Commands a second. In `command`, __rand_int__ is twelve digits below `keys`."""
        table = output("redis-benchmark", "-p", self.port, "-c", CONNECTIONS, "-n", requests,
                       "-r", keys, "--csv", *command)
        return float(table.splitlines()[-1].split('","')[1])

    def fill(self, players: int) -> None:
        scores = random.Random(1)
        output("redis-cli", "-p", self.port, "--pipe",
               feed="".join(f"ZADD board {scores.randrange(10**7)} {player:012}\r\n"
                            for player in range(players)))


@contextlib.contextmanager
def redis(folder: Path, durable: bool) -> Iterator[Redis]:
    port = free_port()
    with running(port, "redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", folder,
                 "--save", "", "--appendonly", "yes" if durable else "no",
                 "--appendfsync", "always") as pid:
        yield Redis(port, pid)


@contextlib.contextmanager
def nginx(folder: Path) -> Iterator[str]:
    """Serves the folder, and gives its URL."""
    port = free_port()
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(NGINX.format(port=port, user=user))
    with running(port, shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-e", "stderr",
                 "-c", "nginx.conf"):
        yield f"http://127.0.0.1:{port}"


def wrk(url: str, seconds: int) -> float:
    """Requests a second."""
    report = output("wrk", "-t", 1, "-c", CONNECTIONS, "-d", seconds, url)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def resident_megabytes(pid: int) -> float:
    """Of a process and all that it has started. Pages that they share count once for each."""
    process = Path("/proc", str(pid))
    kilobytes = int(re.findall(r"VmRSS:\s*(\d+)", (process / "status").read_text())[0])
    children = [child for tasks in process.glob("task/*/children")
                for child in tasks.read_text().split()]
    return kilobytes / 1024 + sum(resident_megabytes(int(child)) for child in children)
