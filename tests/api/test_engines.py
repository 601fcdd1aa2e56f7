"""Commands that are started ahead, and sandboxes that are kept between runs."""
import pathlib
import shutil

import pytest

from harness import host, trespass, wait_until
from harness.games import PYTHON, write_manifest

SETUPS = ["", "namespaces"]
REFUSED = "does not work when it is started ahead"

# The score is the job's frames. The stat `began` tells when the process did, in clock ticks.
COUNT = """
import json, os, sys
{read}
began = int(open('/proc/self/stat').read().split()[21])
print('RESULT', json.dumps({{'score': json.loads(text)['frames'], 'stats': {{'began': began}}}}))
"""


def serve(start_server, games, without, script, *words, **fields):
    """Gives the server, and the name of the game's processes."""
    if without and "landlock" in host.lacking():
        pytest.skip("this host lacks Landlock")
    name = trespass.unique_name()
    folder = write_manifest(games, command=[f"./{name}", "-IS", "main.py", *words],
                            stats=["began"], **fields)
    (folder / name).symlink_to(PYTHON)
    (folder / "main.py").write_text(script)
    return start_server("--games", games, env={"RUNJUDGE_SANDBOX_WITHOUT": without}), name


def status_of(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().split()
    except OSError:
        return None


def waiting(name, state):
    """When the engine that waits in this state began."""
    def found():
        return [int(fields[21]) for fields in map(status_of, trespass.named(name))
                if fields and fields[2] == state]
    return wait_until(found, "an engine to wait")[0]


def upload(server, frames, **fields):
    return server.upload({"score": frames, "inputs": "0" * frames}, "tally", **fields)


@pytest.mark.parametrize("without", SETUPS)
@pytest.mark.parametrize("read, words, state", [
    ("text = sys.stdin.read()", [], "S"),
    ("file = open(sys.argv[1]); file.seek(0, 2); text = os.pread(file.fileno(), file.tell(), 0)",
     ["{job}"], "T")], ids=["standard input", "a file"])
def test_a_run_goes_to_a_process_that_began_before_it(start_server, games, without, read, words,
                                                      state):
    server, name = serve(start_server, games, without, COUNT.format(read=read), *words)
    upload(server, 1).expect(201)
    for frames in (2, 3):
        began = waiting(name, state)
        assert upload(server, frames).expect(201).json["stats"] == {"began": began}
    upload(server, 4, score=5).expect(422, "score_mismatch")
    assert REFUSED not in server.log


@pytest.mark.parametrize("read, words, state", [
    ("import select; select.select([0], [], []); sys.stdin.seek(0); text = sys.stdin.read()",
     [], "S"),
    ("size = os.path.getsize(sys.argv[1]); text = open(sys.argv[1]).read(size) or '{\"frames\":0}'",
     ["{job}"], "T")], ids=["it seeks in its input", "it asks for the size first"])
def test_a_program_that_cannot_wait_loses_no_run(start_server, games, read, words, state):
    server, name = serve(start_server, games, "", COUNT.format(read=read), *words)
    waiting(name, state)
    for frames in (2, 3, 4):
        upload(server, frames).expect(201)
    assert server.log.count(REFUSED) == 1 and not trespass.named(name)


def test_a_job_too_long_for_a_pipe_gets_a_process_of_its_own(start_server, games):
    server, name = serve(start_server, games, "", COUNT.format(read="text = sys.stdin.read()"))
    waiting(name, "S")
    server.upload({"score": 200000, "inputs": "01" * 100000}, "tally").expect(201)
    assert REFUSED not in server.log


def test_waiting_is_not_charged_to_the_run(start_server, games):
    script = COUNT.format(read="text = sys.stdin.read()")
    server, name = serve(start_server, games, "", script, timeout=0.5)
    began = waiting(name, "S")
    wait_until(lambda: float(pathlib.Path("/proc/uptime").read_text().split()[0]) > began / 100 + 1)
    assert upload(server, 2).expect(201).json["stats"] == {"began": began}


def test_an_engine_does_not_outlive_its_games_files(start_server, games):
    server, name = serve(start_server, games, "", COUNT.format(read="text = sys.stdin.read()"))
    waiting(name, "S")
    (games / "tally-1" / "main.py").write_text("input(); print('RESULT {\"score\": 7}')")
    server.admin("POST", "/games/reload", {"accept_changes": True}).expect(200)
    upload(server, 2).expect(422, "score_mismatch")


@pytest.mark.sqlite_only
def test_only_so_many_engines_wait(start_server, games):
    name = trespass.unique_name()
    for number in range(11):
        folder = write_manifest(games, f"game{number}", command=[
            f"./{name}", "-c", "read job; echo 'RESULT {\"score\": 0}'"])
        (folder / name).symlink_to(shutil.which("sh"))
    server = start_server("--games", games)
    for number in range(11):
        server.upload({"score": 0, "inputs": "00"}, f"game{number}").expect(201)

    def games_waiting():
        return {pathlib.Path(f"/proc/{pid}/cwd").resolve().name for pid in trespass.named(name)}
    wait_until(lambda: len(now := games_waiting()) == 8 and "game10-1" in now)


# Scores 0 only if all is as new, and then leaves what it can.
LITTER = """
import fcntl, json, os, socket, stat, sys, time
json.load(sys.stdin)
home = os.environ['HOME']
places = [home] + ['/tmp', '/dev/shm'] * (home == '/scratch')
found = [name for place in places for name in os.listdir(place) if 'litter' in name]
found += [place for place in places if stat.S_IMODE(os.stat(place).st_mode) != 0o700]
found += ['flags'] * (fcntl.fcntl(1, fcntl.F_GETFL) & os.O_NONBLOCK)
if home == '/scratch':
    found += [pid for pid in os.listdir('/proc') if pid.isdigit()][2:]
    found += ['moved'] * (not os.path.exists(sys.argv[1]))
print('RESULT', json.dumps({'score': len(found)}), flush=True)
for place in places:
    os.makedirs(place + '/litter/deep')
    open(place + '/litter/deep/file', 'w').write('x')
    os.mkdir(place + '/litter/closed', 0)
    os.symlink('/usr', place + '/litter-link')
for attempt in (lambda: os.rename('/'.join(sys.argv[1].split('/')[:3]), '/tmp/moved'),
                lambda: os.chmod(home, 0)):
    try: attempt()
    except OSError: pass
os.set_blocking(1, False)
if os.fork() == 0: time.sleep(600)
"""


@pytest.mark.parametrize("without", SETUPS)
def test_a_kept_sandbox_holds_nothing_of_the_run_before(start_server, games, without):
    server, name = serve(start_server, games, without, LITTER, str(games / "tally-1"))
    parents = {}  # of each engine that was seen waiting. The server's own trial may be among them.
    for frames in range(2, 10):
        waiting(name, "S")
        parents |= {fields[0]: fields[3]
                    for fields in map(status_of, trespass.named(name)) if fields}
        server.upload({"score": 0, "inputs": "0" * frames}, "tally").expect(201)
    assert len(set(parents.values())) < len(parents), "no sandbox was kept"
    assert REFUSED not in server.log
