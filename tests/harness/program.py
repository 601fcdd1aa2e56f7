"""The binary under test, and its commands."""

import functools
import json
import os
import re
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RUNJUDGE") or ROOT / "build" / "runjudge").resolve()
# Only a broken program ever waits this long, so a loaded machine fails no test.
PATIENCE = 120


def environment(extra=None):
    """This process's environment, without any settings of the person who runs the tests."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith("RUNJUDGE_") and not name.lower().endswith("_proxy")}
    return {**kept, **{name: str(value) for name, value in (extra or {}).items()}}


def assert_no_sanitizer_report(output):
    report = re.search(r"(ERROR|WARNING|FATAL): \w+Sanitizer|\d: runtime error: ", output)
    assert not report, output[max(0, report.start() - 200):][:8000]


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


def runjudge(*args, input=None, status=0, env=None, cwd=None):
    """Runs a command and checks its exit status, unless `status` is None.

    `input` is text, bytes, or an object to send as JSON.
    """
    if isinstance(input, (dict, list)):
        input = json.dumps(input)
    if isinstance(input, str):
        input = input.encode()
    done = subprocess.run([PROGRAM, *map(str, args)], input=input or b"", capture_output=True,
                          env=environment(env), cwd=cwd, timeout=PATIENCE)
    result = Result(done.args, done.returncode, done.stdout.decode(errors="surrogateescape"),
                    done.stderr.decode(errors="replace"))
    assert_no_sanitizer_report(result.stderr)
    assert status is None or result.returncode == status, (
        f"exit status {result.returncode}, not {status}\n{result.stdout[-2000:]}\n{result.stderr}")
    return result


@functools.lru_cache(maxsize=None)
def _bot(*args):
    return runjudge("bot", *args).stdout


def bot(seed=1, frames=600, players=1, start=None, encoding="rle"):
    """A true replay of shmup, as a fresh dict."""
    starts = [f"--start={name}={value}" for name, value in (start or {}).items()]
    return json.loads(_bot("--seed", seed, "--frames", frames, "--players", players,
                           "--encoding", encoding, *starts))


def wait_until(condition, what=None, timeout=PATIENCE):
    """Calls `condition` until it gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
