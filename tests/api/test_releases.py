"""Every build opens what every release wrote. tests/releases/record.py makes these files."""

import contextlib
import gzip
import json
import sqlite3
from pathlib import Path

import pytest

from harness import bot, runjudge
from harness.sample import portrait
from harness.studio import assert_studio_works, studio_portrait

RELEASES = sorted(path.parent for path in
                  (Path(__file__).parents[1] / "releases").glob("*/expected.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def shown_by(now, then):
    """What `now` shows of what was recorded `then`: a later release may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: shown_by(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(shown_by, now, then))
    return now


def test_the_first_release_is_kept():
    assert "1.0.0" in [release.name for release in RELEASES]


@each_release
def test_replay_files_still_verify(release):
    files = sorted(release.glob("replay-*.json"))
    verdicts = list(map(json.loads, runjudge("verify", "--json", *files).stdout.splitlines()))
    assert len(verdicts) == len(files) >= 6
    assert {(verdict["verdict"], verdict.get("diverged")) for verdict in verdicts} == {
        ("accepted", None)}


@each_release
@pytest.mark.parametrize("way", ["in place", "restore", "import"])
def test_an_installation_still_serves_the_same(release, way, start_server, tmp_path):
    database = tmp_path / "old" / "runjudge.db"
    database.parent.mkdir()
    database.write_bytes(gzip.decompress((release / "runjudge.db.gz").read_bytes()))
    # Rejected runs expire, and this one has to outlast the years.
    flags = ["--keep-rejected-days", 36500, "--chromium", tmp_path / "no browser"]
    if way == "in place":
        server = start_server(*flags, "--data", database.parent, database=None)
        server.data = database.parent
    else:
        server = start_server(*flags)
        server.stop()
        file = database if way == "restore" else release / "export.jsonl"
        runjudge(way, file, "--force", *server.storage_flags)
        server.start()

    expected = json.loads((release / "expected.json").read_text())
    seen = portrait(server, expected["player_token"])
    assert shown_by(seen, expected["seen"]) == expected["seen"]
    server.upload(bot(seed=99), token=expected["player_token"]).expect(201)
    if studio := expected.get("studio"):  # 1.0.0 had none of it
        seen = studio_portrait(server, studio["secrets"])
        assert shown_by(seen, studio["seen"]) == studio["seen"]
        assert_studio_works(server, studio["secrets"])
    runjudge("check", "--replays", *server.storage_flags)


@pytest.mark.sqlite_only
def test_guests_of_the_first_release(start_server, tmp_path):
    database = tmp_path / "runjudge.db"
    database.write_bytes(gzip.decompress((RELEASES[0] / "runjudge.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        (number, closed), (_, free) = db.execute(
            "SELECT number, name FROM players WHERE guest = 1 AND NOT banned"
            " AND number IN (SELECT player FROM runs) LIMIT 2").fetchall()
        db.execute("INSERT INTO players (number, name, skeleton, shape, guest)"
                   " SELECT number + 1, name, skeleton, skeleton, 0 FROM players WHERE number = ?",
                   [number])
    server = start_server("--data", tmp_path, database=None)
    server.data = tmp_path
    guest, = server.admin("GET", "/players", query={"name": free}).json["players"]
    run = server.admin("GET", "/runs", query={"player": guest["id"]}).json["runs"][0]
    refusal = server.admin("POST", f"/players/{guest['id']}/ban", {"run": run["id"]}).expect(409)
    assert "1.0.0" in refusal.json["detail"]

    server.register(free)
    server.upload(bot(seed=99), guest=free, source="127.0.0.2").expect(201)
    server.upload(bot(seed=98), guest=closed, source="127.0.0.2").expect(409, "name_taken")


@pytest.mark.sqlite_only
def test_a_flagged_run_that_was_removed_then_is_restored_to_the_queue(start_server, tmp_path):
    database = tmp_path / "runjudge.db"
    database.write_bytes(gzip.decompress((RELEASES[0] / "runjudge.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE runs SET status = 'removed', decided = 1, queued = 0, flag_set = 1,"
                   " was_held = 0 WHERE number = (SELECT min(run) FROM bests"
                   " WHERE run NOT IN (SELECT run FROM events))")
        db.execute("DELETE FROM bests WHERE run IN"
                   " (SELECT number FROM runs WHERE status = 'removed')")
    server = start_server("--data", tmp_path, database=None)
    server.data = tmp_path
    [run] = server.admin("GET", "/runs", query={"status": "removed", "flag": "desync"}).json["runs"]
    restored = server.admin("POST", f"/runs/{run['id']}/decision", {"action": "restore"}).json
    assert (restored["status"], restored["queued"]) == ("accepted", True)
