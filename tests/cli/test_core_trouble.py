"""How a core is timed, and whose fault it is when it gives no result."""
import concurrent.futures
import contextlib
import json
import os
import signal
import subprocess
import time

import pytest

from harness import PROGRAM, environment, host, runjudge, trespass, wait_until
from harness.games import PYTHON, install, write_manifest

RUN = {"score": 0, "inputs": "0"}
RESULT = "echo 'RESULT {\"score\": 0}'"


def shell_game(games, script, **fields):
    return write_manifest(games, command=["sh", "-c", script], **fields)


def verdict_on(folder, **options):
    return runjudge("verify", "--json", "--games", folder, "-", input=RUN, status=None,
                    **options).json


def burn(seconds):
    return f"{PYTHON} -IS -c 'import time\nwhile time.process_time() < {seconds}: pass'"


@pytest.mark.parametrize("script", [
    f"for i in $(seq 12); do {burn(0.15)}; done", f"({burn(60)} &); {burn(60)}", "sleep 600"],
    ids=["children that have ended", "an orphan", "sleep"])
def test_all_of_a_cores_time_counts(tmp_path, script):
    verdict = verdict_on(shell_game(tmp_path, f"{script}; {RESULT}", timeout=0.5))
    assert verdict["code"] == "verifier_failed" and "`timeout` of 0.5 s" in verdict["detail"]


def withhold_the_processor(tmp_path, seconds, timeout):
    """Verifies a game whose first process is stopped for `seconds`, or until it is given up on."""
    name = trespass.unique_name()
    folder = write_manifest(tmp_path, timeout=timeout, command=[
        f"./{name}", "-c", f"kill -STOP $$; {RESULT}"])
    (folder / name).symlink_to("/bin/sh")
    (folder.parent / "run.json").write_text(json.dumps(RUN))
    with subprocess.Popen([PROGRAM, "verify", "--json", "--games", folder, tmp_path / "run.json"],
                          env=environment({}), stdout=subprocess.PIPE) as command:
        [first] = wait_until(lambda: trespass.named(name))
        end = time.monotonic() + seconds
        wait_until(lambda: time.monotonic() > end or first not in trespass.named(name), timeout=90)
        given_up = first not in trespass.named(name)
        while command.poll() is None:
            for pid in trespass.named(name):
                with contextlib.suppress(ProcessLookupError):  # The last signal let it end.
                    os.kill(pid, signal.SIGCONT)
            time.sleep(0.02)
        return json.loads(command.stdout.read())["verdict"], given_up


def test_waiting_is_bounded_and_blamed_on_the_right_side(tmp_path):
    """These only wait, so they do it side by side."""
    with concurrent.futures.ThreadPoolExecutor() as threads:
        delayed = threads.submit(withhold_the_processor, tmp_path / "delayed", 2, timeout=1)
        starved = threads.submit(withhold_the_processor, tmp_path / "starved", 60, timeout=0.5)
        hung = threads.submit(verdict_on, shell_game(tmp_path / "hung", "sleep 9999", timeout=3600))
    assert delayed.result() == ("accepted", False)
    assert starved.result() == ("accepted", True), "the backstop ends the attempt, not the run"
    assert hung.result()["code"] == "verifier_failed"
    assert "did nothing for 10 s" in hung.result()["detail"]


@pytest.mark.parametrize("command, code", [
    (["no-such-engine"], "game_unavailable"),
    (["env", "A=1", "no-such-engine"], "game_unavailable"),
    (["sh", "-c", "./game.json"], "game_unavailable"),
    (["sh", "-c", "kill -KILL $$"], "overloaded"),
    (["sh", "-c", "kill -TERM $$"], "overloaded"),
    (["sh", "-c", "exit 137"], "overloaded"),
    (["sh", "-c", "kill -SEGV $$"], "verifier_failed"),
    (["sh", "-c", "exit 139"], "verifier_failed"),
    (["false"], "verifier_failed"),
])
def test_the_servers_trouble_is_not_the_cores_failure(tmp_path, command, code):
    assert verdict_on(write_manifest(tmp_path, command=command))["code"] == code


@pytest.mark.parametrize("denied, words", [("seccomp", "no seccomp"), ("files", "nor Landlock")])
@pytest.mark.parametrize("command", [["verify", "--games", ".", "run.json"],
                                     ["simulate", "--games", ".", "run.json"],
                                     ["game", "check", ".", "--runs", "1", "--frames", "5"]],
                         ids=lambda command: command[0])
def test_no_game_runs_on_a_host_with_no_sandbox(tmp_path, denied, words, command):
    folder = install(tmp_path)
    (folder / "run.json").write_text(json.dumps(RUN))
    line = [*host.denying(tmp_path, denied), PROGRAM, *command]

    def run(*flags):
        return subprocess.run([*line, *flags], cwd=folder, env=environment({}), text=True,
                              capture_output=True)

    refused, allowed = run(), run("--unsafe-no-sandbox")
    assert refused.returncode == 2
    assert words in refused.stderr and "--unsafe-no-sandbox" in refused.stderr
    assert allowed.returncode == 0 and "UNCONFINED" in allowed.stderr


@pytest.mark.parametrize("without", ["seccomp", "namespaces,landlock", "limits", "capabilities"])
def test_the_variable_alone_permits_nothing(tmp_path, without):
    mark = tmp_path / "ran"
    env = {"RUNJUDGE_SANDBOX_WITHOUT": without}
    assert verdict_on(shell_game(tmp_path, f"touch {mark}"), env=env)["code"] == "game_unavailable"
    assert not mark.exists()
    assert runjudge("verify", "-", input=RUN, env=env).returncode == 0, "the built-in game runs"


def test_a_server_with_no_sandbox_keeps_runs_until_it_has_one(tmp_path, start_server, games):
    install(games)
    server = start_server("--games", games, prefix=host.denying(tmp_path, "files"))
    waiting = server.upload(RUN, "tally", wait=False).expect(202).json
    assert waiting["status"] == "pending" and "--unsafe-no-sandbox" in server.log
    server.upload(RUN).expect(201)
    assert server.admin("GET", f"/runs/{waiting['id']}").json["status"] == "pending"
    server.prefix = []
    assert server.restart().verdict(waiting["id"])["status"] == "accepted"
