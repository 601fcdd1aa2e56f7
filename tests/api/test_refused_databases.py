"""What a server will not open, it explains and leaves as it was."""

import contextlib
import sqlite3

import pytest

from harness import bot, runjudge

pytestmark = pytest.mark.sqlite_only


def contents(folder):
    """SQLite's -shm file is an index of the log, which any reader may rebuild."""
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if not path.name.endswith("-shm")}


def refusal(folder):
    before = contents(folder)
    result = runjudge("serve", "--data", folder, "--listen", "127.0.0.1:0", status=2)
    assert result.stdout == ""
    assert contents(folder) == before
    return result.stderr


def execute(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "runjudge.db")) as database:
        database.executescript(statement)


@pytest.fixture
def used(server):
    """The data folder of a server that has stopped."""
    server.upload(bot()).expect(201)
    server.stop()
    return server.data


def test_a_second_server(server):
    result = runjudge("serve", "--data", server.data, "--listen", "127.0.0.1:0", status=2)
    assert f"{server.data} is in use by another runjudge" in result.stderr
    server.upload(bot()).expect(201)


@pytest.mark.parametrize("damage", [
    lambda data: b"not a database" * 1000,
    lambda data: data[:len(data) // 2],
    lambda data: data[:-8192] + b"\xff" * 8192,
], ids=["overwritten", "cut short", "bad pages"])
def test_a_corrupt_database(used, damage):
    file = used / "runjudge.db"
    file.write_bytes(damage(file.read_bytes()))
    assert f"{file} is corrupt" in refusal(used)
    assert "is corrupt" in runjudge("check", "--data", used, status=1).stdout
    assert "is corrupt" in runjudge("backup", used / "copy", "--data", used, status=2).stderr
    assert not list(used.glob("copy*"))


def test_a_newer_schema(used):
    execute(used, "PRAGMA user_version = 9999")
    assert "schema 9999, which is newer" in refusal(used)


def test_a_newer_schema_that_is_still_in_the_log(used, tmp_path):
    crashed = tmp_path / "crashed"
    crashed.mkdir()
    with contextlib.closing(sqlite3.connect(used / "runjudge.db")) as database:
        database.execute("PRAGMA user_version = 9999")
        for name, data in contents(used).items():
            (crashed / name).write_bytes(data)
    assert (crashed / "runjudge.db-wal").stat().st_size > 0
    assert "schema 9999, which is newer" in refusal(crashed)


def test_another_program_s_database(tmp_path):
    execute(tmp_path, "CREATE TABLE recipes (name TEXT)")
    assert "tables that are not runjudge's" in refusal(tmp_path)


@pytest.mark.parametrize("statement", [
    "UPDATE events SET actor = 'nobody'", "DELETE FROM events",
    "INSERT OR REPLACE INTO events SELECT * FROM events"])
def test_the_audit_log_cannot_be_changed(server, statement):
    server.put_board("new")
    server.stop()
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        execute(server.data, statement)
