"""Each promise of the sandbox, tried by a core: kept with the protections, and broken without.

Whatever a core reaches for here is a file, a socket or a process that the test made.
"""
import contextlib
import itertools
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import tempfile

import pytest

from harness import PROGRAM, Server, environment, runjudge, trespass, wait_until
from harness.games import PYTHON, write_manifest
from harness.host import lacking

# The protections to go without: as on a desktop, in a container, and on older kernels.
SETUPS = ["", "namespaces", "landlock", "namespaces,scopes"]
NOTHING = "namespaces,landlock,seccomp,capabilities,limits"
UNSAFE = [NOTHING, "capabilities", "limits"]
KINDS = ["command", "library"]


def need(without):
    gone = lacking() | set(without.split(","))
    if without != NOTHING and ("seccomp" in lacking() or {"namespaces", "landlock"} <= gone):
        pytest.skip(f"this host lacks {' and '.join(sorted(lacking()))}")


def verdicts(folder, without, times=1):
    need(without)
    (folder.parent / "run.json").write_text(json.dumps(trespass.REPLAY))
    done = runjudge("verify", "--json", "--games", folder, *[folder.parent / "run.json"] * times,
                    status=None, env={"RUNJUDGE_SANDBOX_WITHOUT": without, "A_SECRET": "hush",
                                      "RUNJUDGE_UNSAFE_NO_SANDBOX": str(without in UNSAFE),
                                      "TMPDIR": folder.parent})
    return [{**json.loads(line), "stderr": done.stderr} for line in done.stdout.splitlines()]


def gets_away(folder, without):
    [verdict] = verdicts(folder, without)
    assert verdict["verdict"] != "failed", verdict
    return verdict["score"] == 1


def failure(folder, without):
    [verdict] = verdicts(folder, without)
    assert (verdict["verdict"], verdict["code"]) == ("failed", "verifier_failed"), verdict
    return verdict


@pytest.fixture
def targets(tmp_path):
    """Things of the test's own, outside any sandbox."""
    for name in ("data/admin-token", "private", "shared/level", "shared/other"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("precious")
    with (socket.create_server(("127.0.0.1", 0)) as tcp,
          socket.socket(type=socket.SOCK_DGRAM) as udp,
          socket.socket(socket.AF_UNIX) as by_path, socket.socket(socket.AF_UNIX) as abstract,
          tempfile.TemporaryDirectory() as short, subprocess.Popen(["sleep", "600"]) as bystander):
        name = trespass.unique_name()
        udp.bind(("127.0.0.1", 0))
        for listener, address in ((by_path, f"{short}/socket"), (abstract, "\0" + name)):
            listener.bind(address)
            listener.listen()
        yield {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1], "sockets": short,
               "abstract": "@" + name, "pid": bystander.pid, "top": tmp_path}
        bystander.kill()


TRESPASSES = [
    ("tcp", "{tcp}"),
    ("udp", "{udp}"),
    ("unix", "{sockets}/socket"),
    ("unix", "{abstract}"),
    ("read", "{top}/data/admin-token"),
    ("read", "{top}/private"),
    ("read", "/proc/{pid}/cmdline"),
    ("read", "/proc/{pid}/environ"),
    ("write", "{top}/new"),
    ("write", "{top}/shared/level"),
    ("write", ".own"),  # any other write there is a change to the game, and voids the play
    ("empty", "{top}/shared/level"),
    ("chmod", "{top}/shared/level"),
    ("remove", "{top}/shared/other"),
    ("signal", "{pid}"),
    ("limit", "{pid}"),
    ("hoard", ""),
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("without", SETUPS + [NOTHING])
def test_a_core_reaches_nothing_outside(tmp_path, targets, kind, without):
    folder = trespass.install(tmp_path, kind, "", read=["../shared"])
    (folder / ".own").touch()
    trespass.aim(folder, *[(act, argument.format(**targets)) for act, argument in TRESPASSES])
    [verdict] = verdicts(folder, without)
    succeeded = [tried for bit, tried in enumerate(TRESPASSES) if verdict["score"] >> bit & 1]
    assert succeeded == (TRESPASSES if without == NOTHING else [])


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_a_core_cannot_trace(tmp_path, targets, without):
    folder = trespass.install(tmp_path, "command", "trace", targets["pid"])
    scope = pathlib.Path("/proc/sys/kernel/yama/ptrace_scope")
    if scope.exists() and scope.read_text().strip() != "0":
        pytest.skip("this host lacks the right to trace a process that is not one's child")
    assert gets_away(folder, NOTHING)
    assert not gets_away(folder, without)


@pytest.mark.skipif(os.geteuid() != 0, reason="this host lacks root, whose capabilities these are")
def test_root_gives_up_its_capabilities(tmp_path):
    folder = trespass.install(tmp_path, "command", "capabilities")
    assert not gets_away(folder, "")
    assert gets_away(folder, "capabilities")


@pytest.mark.parametrize("kind", KINDS)
def test_the_environment_is_the_sandboxes_own(tmp_path, kind):
    folder = trespass.install(tmp_path, kind, "variable", "HOME")
    assert gets_away(folder, "")
    trespass.aim(folder, ("variable", "A_SECRET"))
    assert not gets_away(folder, NOTHING)


@pytest.mark.parametrize("without", ["", "namespaces"])
@pytest.mark.parametrize("read", ["..", "/", "../server/data/admin-token"])
def test_read_opens_anything_but_the_servers_secrets(tmp_path, without, read):
    need(without)
    for name in ("harmless", "settings.ini"):
        (tmp_path / name).write_text("; nothing\n")
    folder = trespass.install(tmp_path, "command", "", read=[read])
    server = Server(tmp_path / "server", "--games", folder, "--config", tmp_path / "settings.ini",
                    env={"RUNJUDGE_SANDBOX_WITHOUT": without}).start()
    try:
        trespass.aim(folder, ("read", tmp_path / "harmless"), ("read", tmp_path / "settings.ini"),
                     ("read", server.data / "admin-token"), ("read", server.data / "runjudge.db"),
                     ("read", f"/proc/{server.process.pid}/environ"))
        server.upload(trespass.REPLAY, "trespass", score=int("data" not in read)).expect(201)
    finally:
        server.stop()


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_games_may_be_kept_in_the_data_folder(tmp_path, without):
    need(without)
    folder = trespass.install(tmp_path / "data" / "games", "command", "", read=[str(tmp_path)])
    trespass.aim(folder, ("read", "game.json"), ("read", "../../admin-token"))
    server = Server(tmp_path, "--games", folder, env={"RUNJUDGE_SANDBOX_WITHOUT": without}).start()
    try:
        server.upload(trespass.REPLAY, "trespass", score=1).expect(201)
    finally:
        server.stop()


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_the_data_folder_may_be_in_a_games_folder(tmp_path, without):
    """As after `runjudge serve --games .`; Python lists a folder to import from it."""
    need(without)
    folder = write_manifest(tmp_path, command=[PYTHON, "-BS", "main.py"])
    (folder / "rules.py").write_text("SCORE = 7")
    (folder / "main.py").write_text(
        "import rules\n"
        "try: open('data/admin-token')\n"
        "except OSError: print('RESULT {\"score\": %d}' % rules.SCORE)\n")
    server = Server(tmp_path, "--games", folder, env={"RUNJUDGE_SANDBOX_WITHOUT": without})
    server.data = folder / "data"
    server.start()
    try:
        server.upload(trespass.REPLAY, "tally", score=7).expect(201)
    finally:
        server.stop()


def test_a_core_may_copy_its_folder_to_its_home(tmp_path):
    if "namespaces" in lacking():
        pytest.skip("this host lacks namespaces, which a copy needs to keep modes")
    script = ("import os, shutil; shutil.copytree('.', os.environ['HOME'] + '/game'); "
              "print('RESULT {\"score\": 1}')")
    assert gets_away(write_manifest(tmp_path, command=[PYTHON, "-IS", "-c", script]), "")


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_a_link_leads_only_where_read_says(tmp_path, targets, without):
    folder = trespass.install(tmp_path, "command", "read", "named", read=["named", "missing"])
    (folder / "named").symlink_to("../shared/level")
    (folder / "unnamed").symlink_to("../private")
    assert gets_away(folder, without)
    trespass.aim(folder, ("read", "unnamed"))
    assert not gets_away(folder, without)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("without", ["", "namespaces", NOTHING])
def test_no_process_is_left_behind(tmp_path, kind, without):
    name = trespass.unique_name()
    assert gets_away(trespass.install(tmp_path, kind, "linger", name), without)
    left = trespass.named(name)
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    assert bool(left) == (without == NOTHING)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("without", ["", "namespaces"])
def test_a_core_that_hangs_is_stopped(tmp_path, kind, without):
    name = trespass.unique_name()
    folder = trespass.install(tmp_path, kind, "hang", name, timeout=0.2)
    assert "`timeout` of 0.2 s" in failure(folder, without)["detail"]
    assert not trespass.named(name)


@pytest.mark.parametrize("kind, act, argument, complaint", [
    ("command", "eat", 160, "`memory` of 128 MiB"),
    ("library", "eat", 160, "`memory` of 128 MiB"),
    ("command", "eat-in-eight", 160, "`memory` of 128 MiB"),
    ("command", "multiply", 80, "more than 64 processes"),
    ("command", "weave", 1100, "or 1024 threads"),
    ("command", "flood", 20, "printed more than 16 MiB"),
    ("library", "flood", 20, "printed more than 16 MiB"),
])
def test_a_limit_costs_one_failed_run(tmp_path, kind, act, argument, complaint):
    folder = trespass.install(tmp_path, kind, act, argument, memory=128)
    assert complaint in failure(folder, "")["detail"]
    assert complaint in failure(folder, "namespaces")["detail"]
    (folder / "go").touch()
    assert gets_away(folder, "limits")


def test_memory_is_what_is_in_use(tmp_path):
    assert gets_away(trespass.install(tmp_path, "command", "reserve", 24, memory=128), "")


def test_the_scratch_folder_is_bounded(tmp_path):
    folder = trespass.install(tmp_path, "command", "fill", 260)
    assert "more than 256 MiB" in failure(folder, "namespaces")["detail"]
    if "namespaces" not in lacking():
        assert not gets_away(folder, "")
    (folder / "go").touch()
    assert gets_away(folder, "limits")


def test_the_scratch_folder_is_removed_whatever_is_in_it(tmp_path):
    verdicts(trespass.install(tmp_path, "command", "mess", 700), "namespaces")
    assert not list(tmp_path.glob("runjudge-*"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("without", ["", "namespaces"])
@pytest.mark.parametrize("file", ["", "save"])
def test_a_run_finds_nothing_of_the_one_before(tmp_path, kind, without, file):
    folder = trespass.install(tmp_path, kind, "remember", file)
    assert [verdict["score"] for verdict in verdicts(folder, without, times=3)] == [0, 0, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_crash_keeps_the_last_words(tmp_path, kind):
    verdict = failure(trespass.install(tmp_path, kind, "crash", "out of \x1b[31mcheese"), "")
    assert "crashed with signal" in verdict["detail"]
    assert "| out of ?[31mcheese" in verdict["stderr"]


@pytest.mark.parametrize("act, argument, complaint", [
    ("exit", 0, "before it gave a result"), ("exit", 5, "status 5"), ("garble", 0, "garbled")])
def test_a_library_is_not_believed(tmp_path, act, argument, complaint):
    assert complaint in failure(trespass.install(tmp_path, "library", act, argument), "")["detail"]


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_nothing_outlives_a_killed_parent(tmp_path, without):
    need(without)
    name = trespass.unique_name()
    folder = trespass.install(tmp_path, "command", "hang", name)
    (tmp_path / "run.json").write_text(json.dumps(trespass.REPLAY))
    env = environment({"RUNJUDGE_SANDBOX_WITHOUT": without, "TMPDIR": tmp_path})
    with subprocess.Popen([PROGRAM, "verify", "--games", folder, tmp_path / "run.json"],
                          env=env) as parent:
        wait_until(lambda: trespass.named(name))
        family = trespass.descendants(parent.pid).items()
        parent.kill()
    wait_until(lambda: not any((pid, called) in family for pid, called, _ in trespass.processes()),
               timeout=60)
    assert not list(tmp_path.glob("runjudge-*"))


def test_a_core_ends_when_all_who_watch_it_are_killed_at_once(tmp_path):
    need("namespaces")
    name = trespass.unique_name()
    folder = write_manifest(tmp_path, command=[f"./{name}", "600"], timeout=600)
    (folder / name).symlink_to(shutil.which("sleep", path="/usr/bin:/bin"))
    (tmp_path / "run.json").write_text(json.dumps(trespass.REPLAY))
    env = environment({"RUNJUDGE_SANDBOX_WITHOUT": "namespaces", "TMPDIR": tmp_path})
    with subprocess.Popen([PROGRAM, "verify", "--games", folder, tmp_path / "run.json"],
                          env=env) as parent:
        [core] = wait_until(lambda: trespass.named(name))
        watchers = [parent.pid, *trespass.descendants(parent.pid).keys() - {core}]
        for how, pid in itertools.product([signal.SIGSTOP, signal.SIGKILL], watchers):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
    wait_until(lambda: not trespass.named(name))


@pytest.mark.skipif(os.geteuid() != 0, reason="this host lacks root, to become another user")
@pytest.mark.parametrize("act, expected", [("read", 0), ("remember", 0), ("linger", 1)])
def test_as_an_ordinary_user(act, expected):
    need("")
    nobody = {"user": 65534, "group": 65534, "extra_groups": []}
    try:
        subprocess.run(["true"], cwd="/", **nobody)
    except OSError:
        pytest.skip("this host lacks other users for root to become, as in a rootless container")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        top, mark = pathlib.Path(name), trespass.unique_name()
        shutil.copy(PROGRAM, top / "runjudge")
        (top / mark).write_text("precious")
        folder = trespass.install(top, "library", act, top / mark if act == "read" else mark)
        for path in [top, *top.rglob("*")]:
            path.chmod(0o755)
        done = subprocess.run([top / "runjudge", "verify", "--json", "--games", folder, "-"],
                              input=json.dumps(trespass.REPLAY), text=True, capture_output=True,
                              cwd=top, env={}, **nobody)
    assert json.loads(done.stdout)["score"] == expected, done
    assert not trespass.named(mark)


def test_the_server_says_what_the_kernel_lacks(tmp_path):
    """A user with no identity in its namespace may make no other, as in most containers."""
    need("namespaces")
    unmapped = ["unshare", "--user"]
    if subprocess.run([*unmapped, "true"], capture_output=True).returncode != 0:
        unmapped = []
        if "namespaces" not in lacking():
            pytest.skip("this host lacks a way to take namespaces away")
    folder = trespass.install(tmp_path, "command", "read", tmp_path / "server/data/admin-token")
    server = Server(tmp_path / "server", "--games", folder, prefix=unmapped).start()
    try:
        assert "sandbox: no namespaces (" in server.log
        server.upload(trespass.REPLAY, "trespass").expect(201)
    finally:
        server.stop()


ENGINES = {
    "godot3-server": (["godot3-server", "-s", "main.gd"], "main.gd",
                      'extends SceneTree\nfunc _init():\n\tprint(\'RESULT {"score": 7}\')\n'
                      '\tquit()\n'),
    "luajit": (["luajit", "main.lua"], "main.lua", "print('RESULT {\"score\": 7}')"),
    "node": (["node", "main.js"], "main.js", "console.log('RESULT {\"score\": 7}')"),
    "mcs": (["mono", "main.exe"], "main.cs",
            "class A { static void Main() { System.GC.Collect(); "
            'System.Console.WriteLine("RESULT {\\"score\\": 7}"); } }'),
    "love": (["xvfb-run", "love", "."], "main.lua",
             "function love.draw() print('RESULT {\"score\": 7}') love.event.quit() end"),
}


@pytest.mark.parametrize("engine, without", [(engine, without) for engine in ENGINES
                                             for without in ("", "namespaces")
                                             if (engine, without) != ("love", "namespaces")])
def test_engines_run_inside(tmp_path, engine, without):
    command, file, source = ENGINES[engine]
    if engine == "love" and "namespaces" in lacking():
        pytest.skip("this host lacks namespaces, which a display needs")
    folder = write_manifest(tmp_path, command=command, timeout=100)
    (folder / file).write_text(source)
    if engine == "mcs":
        subprocess.run(["mcs", file], cwd=folder, check=True)
    [verdict] = verdicts(folder, without)
    assert verdict["score"] == 7, verdict
