"""How long does an upload wait while a large change is under way?

A client uploads one run after another, to the board that is being changed where it stays, and the
longest wait is noted for each change. RUNJUDGE_TEST_DATABASE=postgres measures on PostgreSQL.
"""

import argparse
import contextlib
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from harness import PROGRAM, Server, games  # noqa: E402
from harness.client import request  # noqa: E402
from harness.fill import database_of, fill_days  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.tables import Table  # noqa: E402

DAYS, TARGET, MOST_BOARDS = 1095, 100, 4096
scores = itertools.count(1000)


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def wait_for_none(server: Server, rows: str) -> None:
    with database_of(server) as run:
        while run(f"SELECT 1 FROM {rows} LIMIT 1"):
            time.sleep(0.25)


def measure(server: Server, what: str, board: str, change: Callable[[], object]) -> bool:
    """Prints one line, and says whether the target was met."""
    waits, statuses, done = [], set(), threading.Event()

    def upload_until_done() -> None:
        while not done.is_set() or len(waits) < 20:
            score = next(scores)
            body = {**games.replay(score, outcome="won"), "guest": f"uploader {score % 50}"}
            waits.append(milliseconds(lambda: statuses.add(
                request(server.url, "POST", f"/v1/boards/{board}/runs", body).status)))
            time.sleep(0.005)

    uploader = threading.Thread(target=upload_until_done)
    uploader.start()
    try:
        took = milliseconds(lambda: (change(), wait_for_none(server, "chores")))
    finally:
        done.set()
        uploader.join()
    assert statuses == {201}, statuses
    waits.sort()
    print(f"{what:24}{took / 1000:9.1f}{len(waits):9}{statistics.median(waits):9.1f}"
          f"{waits[len(waits) * 99 // 100]:9.1f}{waits[-1]:9.1f}{os.getloadavg()[0]:6.1f}"
          f"  {'met' if waits[-1] <= TARGET else 'MISSED'}", flush=True)
    return waits[-1] <= TARGET


def make_past(server: Server, board: str, runs: int, days: int) -> tuple[Table, dict]:
    table = Table(server, board, reset="daily")
    regular = server.register(f"{board} regular")
    table.add(regular, 5)
    fill_days(server, board, days, runs // days + 1, max(runs // 25, 10))
    server.start()
    return table, regular


def time_reads(server: Server, regular: dict) -> None:
    for what, read in {
        "rejections": lambda: server.admin("GET", "/rejections").expect(200),
        "100 of a player's runs": lambda: server.get(
            f"/v1/players/{regular['id']}/runs?limit=100").expect(200),
    }.items():
        print(f"  {what}: {statistics.median(milliseconds(read) for _ in range(9)):.1f} ms")


def time_reads_beside_a_flood(server: Server) -> None:
    """Reads a page of entries, alone and while another address fetches the list of 4,096 boards
    over 128 connections. The limits on addresses are the default ones."""
    for number in range(MOST_BOARDS - len(server.get("/v1/boards").json["boards"])):
        request(server.url, "PUT", f"/v1/admin/boards/filler-{number}", {"game": "tally"},
                {"Authorization": f"Bearer {server.admin_token}"}).expect(201)
    server.restart("--rate-limit", 120)

    def time_for_three_seconds(what: str) -> None:
        waits, end = [], time.monotonic() + 3
        while time.monotonic() < end:
            waits.append(milliseconds(lambda: request(
                server.url, "GET", "/v1/boards/other/entries", source="127.0.0.2").expect(200)))
            time.sleep(0.005)
        waits.sort()
        print(f"  {what}: median {statistics.median(waits):.1f} ms,"
              f" p99 {waits[len(waits) * 99 // 100]:.1f} ms, worst {waits[-1]:.1f} ms")

    print(f"Reads of entries, with {MOST_BOARDS:,} boards")
    time_for_three_seconds("alone")
    with subprocess.Popen(["wrk", "-t1", "-c128", "-d3s", f"{server.url}/v1/boards"],
                          stdout=subprocess.PIPE, text=True) as flood:
        time_for_three_seconds("beside a flood of /v1/boards")
        print("  the flood:", re.findall(r"\d+ requests in .*", flood.communicate()[0])[0])


def run_all(server: Server, runs: int) -> list[bool]:
    other = Table(server, "other")
    _, few = make_past(server, "few", runs // 100, DAYS // 100)
    print(f"Reads, with {runs // 100:,} runs")
    time_reads(server, few)
    table, regular = make_past(server, "daily", runs, DAYS)
    print(f"Reads, with {runs:,} runs more")
    time_reads(server, regular)
    other.add("first", 1)

    def admin(method: str, path: str, status: int = 200) -> Callable[[], object]:
        return lambda: server.admin(method, path).expect(status)

    def reorder() -> None:
        table.put(reset="daily", outcomes=["playing", "won"], order="asc",
                  tiebreak={"metric": "frames"}).expect(200)

    def lower_keep() -> None:
        server.admin("PATCH", "/boards/daily?delete_runs=true", {"keep": 1}).expect(200)
        for score in range(20):
            table.add(regular, score + 10)

    player = f"/players/{regular['id']}"
    print(f"{'':24}{'seconds':>9}{'uploads':>9}{'median':>9}{'p99':>9}{'worst ms':>9}{'load':>6}")
    met = [measure(server, *row) for row in [
        ("nothing", "daily", lambda: time.sleep(10)),
        ("rename", "daily", lambda: server.request("PATCH", "/v1/players/me", {"name": "new"},
                                                   token=regular["token"]).expect(200)),
        ("ban", "daily", admin("POST", f"{player}/ban")),
        ("unban", "daily", admin("POST", f"{player}/unban")),
        ("order and tiebreak", "daily", reorder),
        ("lower keep", "daily", lower_keep),
        ("erase", "daily", admin("DELETE", player, 204)),
    ]]

    # A fifth of the runs turn out to have been rejected long ago.
    server.stop()
    with database_of(server) as run:
        run("UPDATE runs SET status = 'rejected', code = 'score_mismatch', submitted_at = 0"
            f" WHERE number IN (SELECT number FROM runs ORDER BY number LIMIT {runs // 5})")
    server.start()
    other.add("second", 2)  # as before the first row, so that a worker has been started
    met.append(measure(server, "expiry", "daily", lambda: wait_for_none(
        server, "runs WHERE status <> 'accepted' AND status = 'rejected'")))
    met.append(measure(server, "delete the board", "other", admin("DELETE", "/boards/daily", 204)))
    time_reads_beside_a_flood(server)
    return met


def main() -> None:
    parser = argparse.ArgumentParser("stalls", description=__doc__)
    parser.add_argument("runs", type=int, nargs="?", default=500_000)
    runs = parser.parse_args().runs
    with contextlib.ExitStack() as stack:
        # Not in /tmp, which may be memory, where a sync costs nothing.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=PROGRAM.parent)))
        database = None
        if os.environ.get("RUNJUDGE_TEST_DATABASE") == "postgres":
            database = stack.enter_context(Postgres(durable=True)).fresh_database()
        games.install(folder / "games")
        server = Server(folder, "--games", folder / "games", "--log-level", "warn",
                        database=database).start()
        stack.callback(server.stop)
        met = run_all(server, runs)
    print(f"Uploads waited more than {TARGET} ms in {met.count(False)} of {len(met)} rows.")
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
