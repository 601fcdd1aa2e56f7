"""A real server in a folder of its own, on a port that the system picks."""

import mmap
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from . import openapi
from .client import request
from .program import PATIENCE, PROGRAM, assert_no_sanitizer_report, environment, wait_until


class Server:
    def __init__(self, folder, *flags, database=None, env=None, prefix=(), program=PROGRAM,
                 rate_limit="off"):
        """Later flags beat earlier ones, so `flags` may override any that are set here.

        `prefix` is a command that ends by executing the server, such as prlimit.
        A `rate_limit` of None leaves the server its default.
        """
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "data"
        self.database = database
        self.flags = [*(["--rate-limit", rate_limit] if rate_limit else []), *flags]
        self.env = dict(env or {})
        self.prefix = list(prefix)
        self.program = program
        self.process = None
        self.url = None
        self.tls = None
        self.clock = self.folder / "clock"
        self.clock.write_bytes(bytes(16))

    # ---- The process ----

    @property
    def storage_flags(self):
        """What points a command such as `export` at this server's database."""
        return ["--data", self.data, *(["--database", self.database] if self.database else [])]

    def start(self):
        command = [*self.prefix, self.program, "serve", *self.storage_flags,
                   "--listen", "127.0.0.1:0", "--workers", 2, "--test-clock", self.clock,
                   *self.flags]
        with open(self.folder / "stdout", "wb") as out, open(self.folder / "stderr", "ab") as log:
            self.process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL,
                                            stdout=out, stderr=log, env=environment(self.env))
        self.url = wait_until(self._announced_url, "the server to listen")
        return self

    def _announced_url(self):
        if self.process.poll() is not None:
            status, self.process = self.process.returncode, None
            raise AssertionError(f"the server exited with {status}:\n{self.log}")
        line = re.search(r"^listening on (\S+)\n", self.output, re.MULTILINE)
        return line and line[1]

    def _end(self, how):
        process, self.process = self.process, None
        process.send_signal(how)
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()
        assert_no_sanitizer_report(self.log)
        return process.returncode

    def stop(self):
        """Sends SIGTERM, after which the server must exit with 0."""
        if self.process:
            status = self._end(signal.SIGTERM)
            assert status == 0, f"the server exited with {status}:\n{self.log[-4000:]}"

    def kill(self):
        if self.process:
            self._end(signal.SIGKILL)

    def restart(self, *more_flags):
        """Starts again on the same data, and on another port."""
        self.stop()
        self.flags += more_flags
        return self.start()

    def advance(self, seconds):
        """Moves the server's clock, for good: a restart keeps it."""
        self._shift_clock(0, seconds)

    def step_clock(self, seconds):
        """Sets the server's wall clock ahead or back, while no time passes."""
        self._shift_clock(1, seconds)

    def _shift_clock(self, slot, seconds):
        with open(self.clock, "r+b") as file, mmap.mmap(file.fileno(), 16) as shared:
            with memoryview(shared).cast("q") as offsets:
                offsets[slot] += round(seconds * 1000)

    @property
    def port(self):
        return int(self.url.rsplit(":", 1)[1])

    @property
    def output(self):
        return (self.folder / "stdout").read_text()

    @property
    def log(self):
        """Standard error of every start. A request's line follows its reply: wait for it."""
        return (self.folder / "stderr").read_text(errors="replace")

    @property
    def admin_token(self):
        return (self.env.get("RUNJUDGE_ADMIN_TOKEN")
                or (self.data / "admin-token").read_text().strip())

    # ---- Requests ----

    def request(self, method, path, body=None, *, token=None, headers=None, query=None,
                source=None):
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if query:
            path += "?" + urlencode(query)
        reply = request(self.url, method, path, body, headers, source, self.tls)
        openapi.check(method, path, reply)
        return reply

    def metrics(self):
        """Each series, with its labels as they are written, and its value."""
        lines = self.get("/metrics", token=self.admin_token).expect(200).text.splitlines()
        return {name: float(value)
                for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def admin(self, method, path, body=None, **options):
        """`path` is under /v1/admin."""
        return self.request(method, "/v1/admin" + path, body, token=self.admin_token, **options)

    def put_board(self, board, **settings):
        reply = self.admin("PUT", f"/boards/{board}", {"game": "shmup", **settings})
        assert reply.status in (200, 201), reply
        return reply.json

    def register(self, name):
        """A new player: its id, name and token."""
        return self.post("/v1/players", {"name": name}).expect(201).json

    def upload(self, replay, board="shmup", *, guest="ada", token=None, headers=None, source=None,
               wait=True, **fields):
        """Posts a replay with `fields` changed, as a guest unless there is a token.

        A loaded machine may answer "pending" where an idle one gives the verdict. Unless `wait` is
        false or the upload asks for that, this waits and gives the reply of an idle machine.
        """
        body = {**replay, **({"guest": guest} if guest and not token else {}), **fields}
        path = f"/v1/boards/{board}/runs"
        options = {"token": token, "headers": headers, "source": source}
        reply = self.post(path, body, **options)
        if (wait and "Prefer" not in (headers or {}) and reply.status == 202
                and reply.json["status"] == "pending"):
            self.verdict(reply.json["id"])
            body["proof"] = reply.json.get("proof")
            reply = self.post(path, body, **options)
            if reply.status == 200:
                reply.status = 201
        return reply

    def verdict(self, run):
        """Waits until a run is no longer pending, and gives it as an admin sees it."""
        def decided():
            found = self.admin("GET", f"/runs/{run}").expect(200).json
            return found["status"] != "pending" and found
        return wait_until(decided, f"the verdict on {run}")

    def entries(self, board="shmup", **query):
        return self.get(f"/v1/boards/{board}/entries", query=query).expect(200).json["entries"]
