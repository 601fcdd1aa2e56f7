"""What was closed stays closed, and what was erased is gone."""

import contextlib
import gzip
import random
import sqlite3
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, games, runjudge, wait_until
from harness.tables import Table

GUARDS = {"replays": "private", "guests": False, "closed": True, "tickets": "required",
          "seal_every": 60, "review": "flagged", "review_top": 3, "duplicates": "flag", "grace": 7}


def guards_of(board):
    return {name: board[name] for name in GUARDS}


def test_a_guard_changes_only_when_it_is_named(tally_server):
    defaults = guards_of(Table(tally_server).settings)
    assert not any(defaults[name] == GUARDS[name] for name in GUARDS)
    table = Table(tally_server, **GUARDS)
    assert guards_of(table.put(title="renamed").expect(200).json) == GUARDS
    assert guards_of(table.put(**dict.fromkeys(GUARDS)).expect(200).json) == GUARDS
    assert guards_of(table.put(**defaults).expect(200).json) == defaults

    table.put(**GUARDS).expect(200)
    runjudge("admin", "edit-board", table.id, *(f"{name}=" for name in GUARDS),
             "--url", tally_server.url, "--data", tally_server.data)
    assert guards_of(table.get()) == defaults


def vouch_and_play(server, table, word):
    player = server.admin("POST", "/players", {"name": f"name{word}", "external_id": f"id:{word}"}
                          ).expect(201).json
    server.upload(games.replay(len(word)), table.id, token=player["token"],
                  meta={"note": f"meta {word}"}).expect(201)
    return player


def stored_bytes(server):
    return b"".join(path.read_bytes() for path in server.data.glob("runjudge.db*"))


def page_gaps(path):
    """The unused middle of each b-tree page, where a stray copy of a row is rare but possible."""
    data = path.read_bytes()
    size = int.from_bytes(data[16:18], "big")
    for at in range(size, len(data), size):
        if data[at] in (2, 5, 10, 13):
            cells, end = struct.unpack_from(">HH", data, at + 3)
            yield data[at + (8 if data[at] >= 10 else 12) + 2 * cells:at + end]


def test_an_erased_player_leaves_the_audit_log_s_reasons(tally_server):
    server = tally_server
    player = vouch_and_play(server, Table(server), "zed")
    path = f"/players/{player['id']}"
    server.admin("POST", f"{path}/ban", {"reason": "NameZed (id:zed), not namezeds"}).expect(200)
    server.admin("DELETE", path, {"reason": "namezed asked"}).expect(204)
    events = server.admin("GET", "/audit", query={"player": player["id"]}).expect(200).json
    assert [event["reason"] for event in events["events"]][:2] == [
        "[erased] asked", "[erased] ([erased]), not namezeds"]


@pytest.mark.parametrize("change", [{"name": "renamed"}, {"external_id": None}])
def test_an_earlier_name_leaves_them_too(tally_server, change):
    server, word = tally_server, f"was{len(str(change))}"
    path = f"/players/{vouch_and_play(server, Table(server), word)['id']}"
    server.admin("PATCH", path, change).expect(200)
    server.admin("POST", f"{path}/unban", {"reason": f"once name{word}, id:{word}"}).expect(200)
    server.admin("DELETE", path, {"reason": f"name{word}, id:{word} asked"}).expect(204)
    assert word not in runjudge("export", *server.storage_flags).stdout


@pytest.mark.sqlite_only
def test_erased_players_leave_the_files(own_tally_server):
    """Enough players that pages split and merge, which moves rows about."""
    server, chance = own_tally_server, random.Random(1)
    table = Table(server)
    # These letters are their own skeletons, so one search finds that column too.
    words = ["".join(chance.choices("abcdefghkpqstuxyz", k=chance.randint(12, 24)))
             for _ in range(160)]
    with ThreadPoolExecutor(4) as pool:
        players = list(pool.map(lambda word: vouch_and_play(server, table, word), words))
    assert all(word.encode() in stored_bytes(server) for word in words[:20])
    for player in players[::2]:
        server.admin("DELETE", f"/players/{player['id']}").expect(204)

    wait_until(lambda: words[-2].encode() not in stored_bytes(server), "the log to be wiped", 10)
    stored = stored_bytes(server)
    assert [word for word in words if word.encode() in stored] == words[1::2]
    assert not [gap for gap in page_gaps(server.data / "runjudge.db") if any(gap)]
    runjudge("check", *server.storage_flags)


@pytest.mark.sqlite_only
def test_stray_copies_from_the_first_release_are_wiped(start_server, tmp_path):
    data = bytearray(gzip.decompress((ROOT / "tests/releases/1.0.0/runjudge.db.gz").read_bytes()))
    size = int.from_bytes(data[16:18], "big")
    empty_leaves = [at for at in range(size, len(data), size)
                    if data[at] in (10, 13) and data[at + 3:at + 5] == bytes(2)]
    assert empty_leaves
    for at in empty_leaves:
        data[at + 100:at + 110] = b"stray name"
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "runjudge.db").write_bytes(data)
    server = start_server("--data", tmp_path / "old")
    server.data = tmp_path / "old"
    assert b"stray name" not in stored_bytes(server)
    runjudge("check", *server.storage_flags)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("crash", [False, True])
def test_a_reader_only_delays_that(own_tally_server, crash):
    server = own_tally_server
    player = vouch_and_play(server, Table(server), "unusual")
    path = server.data / "runjudge.db"
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM players").fetchall()
        server.admin("DELETE", f"/players/{player['id']}").expect(204)
        assert b"unusual" in path.with_name("runjudge.db-wal").read_bytes()
        if crash:
            server.kill()
    if crash:
        server.start()
    wait_until(lambda: b"unusual" not in stored_bytes(server), "the log to be wiped")
