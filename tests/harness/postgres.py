"""A private PostgreSQL for the tests, on a socket in a temporary folder."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"),
                   key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    if not initdb:
        raise RuntimeError("PostgreSQL is not installed: scripts/packages lists what tests need")
    return Path(initdb).resolve().parent


class Postgres:
    """Unless `durable`, it is small and never syncs, which only a crash of the machine would show.
    """

    def __init__(self, durable=False, primary=None, port=None):
        """With a `primary`, it is a standby of that one. With a `port`, it is on loopback."""
        self.port = port
        self.primary = primary
        self.durable = durable
        self.numbers = itertools.count(1)
        self.process = None

    def __enter__(self):
        self.programs = programs()
        # Not under TMPDIR: a socket's path must be short, and open to the user below. /tmp may be
        # memory, where a sync costs nothing.
        self.folder = Path(tempfile.mkdtemp(prefix="runjudge-pg-",
                                            dir="/var/tmp" if self.durable else "/tmp"))
        self.as_owner = {"cwd": self.folder, "env": {"PATH": os.environ["PATH"], "LC_ALL": "C"}}
        if os.geteuid() == 0:  # which PostgreSQL refuses to run as
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.as_owner.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        try:
            command = [self.programs / "initdb", "--no-sync", "--auth=trust", "--no-locale",
                       "--encoding=UTF8", "--username=runjudge", "data"]
            if self.primary:
                command = [self.programs / "pg_basebackup", "--no-sync", "--checkpoint=fast",
                           "--write-recovery-conf", "-d", self.primary.url, "-D", "data"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self.as_owner)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        settings = {"listen_addresses": "", "unix_socket_directories": self.folder,
                    "dynamic_shared_memory_type": "mmap"}
        if not self.durable:
            settings.update(fsync=False, full_page_writes=False, shared_buffers="32MB")
        if self.port:
            settings.update(listen_addresses="127.0.0.1", port=self.port)
        with open(self.folder / "log", "ab") as log:
            # setpriv makes it end with the tests, however they end.
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "QUIT", self.programs / "postgres", "-D", "data",
                 *(f"--{name}={value}" for name, value in settings.items())],
                stdout=log, stderr=log, **self.as_owner)
        deadline = time.monotonic() + 120
        while subprocess.run([self.programs / "pg_isready", "-q", "-d", self.url],
                             **self.as_owner).returncode != 0:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("PostgreSQL did not start:\n" + self.log)
            time.sleep(0.02)

    def stop(self):
        """Stops it as a crash would: at once, leaving the next start to recover."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def promote(self):
        assert self.sql(self.url, "SELECT pg_promote()") == [["t"]]

    def follow(self, primary):
        """Starts a stopped primary again, as a standby of `primary`."""
        (self.folder / "data" / "standby.signal").touch()
        with open(self.folder / "data" / "postgresql.auto.conf", "a") as settings:
            settings.write(f"primary_conninfo = 'host={primary.folder} user=runjudge'\n")
        self.start()

    @contextlib.contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextlib.contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers on them."""
        def send(how, pids):
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), how)
        pids = [pid for pid, in self.sql(self.url, "SELECT pid FROM pg_stat_activity WHERE "
                                                   "application_name = 'runjudge'")]
        send(signal.SIGSTOP, [self.process.pid, *pids])
        try:
            yield
        finally:
            send(signal.SIGCONT, [*pids, self.process.pid])

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    @property
    def url(self):
        host = "127.0.0.1" if self.port else quote(str(self.folder), safe="")
        return f"postgres://runjudge@/postgres?host={host}&port={self.port or 5432}"

    def fresh_database(self):
        """The URL of an empty installation: a schema, which is far cheaper than a database."""
        name = f"test{next(self.numbers)}"
        self.sql(self.url, f"CREATE SCHEMA {name}")
        return f"{self.url}&options=-csearch_path%3D{name}"

    def psql(self, url):
        return [self.programs / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", url]

    def sql(self, url, statement):
        """Runs a statement, and gives its rows as lists of text."""
        done = subprocess.run([*self.psql(url), "-c", statement], text=True, capture_output=True,
                              **self.as_owner)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return [line.split("|") for line in done.stdout.splitlines()]
