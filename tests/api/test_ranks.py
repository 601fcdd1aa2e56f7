"""Ranks and pages of entries: every page agrees with one sorted list."""

import concurrent.futures
import contextlib
import sqlite3

import pytest

from harness import games as tally
from harness.fill import fill, pages
from harness.tables import Table, decide, rows_of


@pytest.fixture(scope="module")
def ladder(tally_server):
    """Eleven guests, with their ids and rows from the top down."""
    board = Table(tally_server)
    board.ids = [board.add(f"p{rank}", 100 - rank)["player"]["id"] for rank in range(1, 12)]
    board.all = [(rank, f"p{rank}", 100 - rank) for rank in range(1, 12)]
    return board


def test_a_board_lists_each_players_best(tally_server):
    board = Table(tally_server)
    board.add("bob", 7)
    first, better, worse = (board.add("ada", score) for score in (5, 9, 6))
    assert [(run["rank"], run["best"]) for run in (first, better, worse)] == [
        (2, True), (1, True), (1, False)]
    page = board.page()
    assert (page["total"], page["next"], page["prev"]) == (2, None, None)
    shown = ("score", "value", "frames", "outcome", "player", "version", "stats", "submitted_at")
    assert page["entries"][0] == {"rank": 1, "run": better["id"], **{k: better[k] for k in shown}}


def test_of_equal_runs_the_earlier_stays_higher(tally_server):
    board = Table(tally_server)
    runs = [board.add(name, 5)["id"] for name in ("zoe", "ada", "max")]
    again = board.add("zoe", 5, frames=50)
    assert (again["rank"], again["best"]) == (1, False)
    assert [entry["run"] for entry in board.page()["entries"]] == runs


def test_an_entry_is_one_run(tally_server):
    board = Table(tally_server, tiebreak={"metric": "frames", "order": "asc"})
    board.add("ada", 9, frames=90)
    board.add("ada", 8, frames=10)
    board.add("bob", 9, frames=50)
    assert [(entry["player"]["name"], entry["score"], entry["frames"])
            for entry in board.page()["entries"]] == [("bob", 9, 50), ("ada", 9, 90)]


def test_of_bests_sent_at_once_the_better_is_listed(tally_server):
    board = Table(tally_server)
    with concurrent.futures.ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda score: board.add("rush", score), [*range(1, 7), *range(12, 6, -1)]))
    assert board.rows() == [(1, "rush", 12)]


def test_a_reply_never_shows_less_than_was_acknowledged(tally_server):
    board = Table(tally_server)

    def climb(name):
        for score in range(1, 16):
            board.add(name, score)
            assert (name, score) in [row[1:] for row in board.rows()]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(climb, ["ann", "ben", "cat", "dov"]))


def test_ranks_survive_uploads_bans_and_new_rules_all_at_once(own_tally_server):
    server, board = own_tally_server, Table(own_tally_server)
    banned = board.add("flicker", 20)["player"]["id"]

    def upload(turn):
        board.add(f"p{turn % 25}", turn % 37, frames=10 + turn)

    def ban(turn):
        server.admin("POST", f"/players/{banned}/{'ban' if turn % 8 < 4 else 'unban'}").expect(200)

    def rank_anew(turn):
        order = "asc" if turn % 8 < 4 else "desc"
        board.put(tiebreak={"metric": "frames", "order": order}).expect(200)

    def read(_):
        values = [value for _, _, value in board.rows()]
        assert values == sorted(values, reverse=True)

    tasks = [upload, ban, upload, read] * 3 + [rank_anew]
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda turn: tasks[turn % len(tasks)](turn), range(260)))
    followed = board.page(limit=30)
    server.restart()
    assert board.page(limit=30) == followed


@pytest.mark.parametrize("order", ["desc", "asc"])
def test_extreme_scores_and_long_names_stay_whole(tally_server, order):
    board = Table(tally_server, order=order, outcomes=["playing"])
    scores = [2**53 - 1, 2**53 - 2, 2**32, 0, -1, -2**31 - 1, -2**53 + 1]
    names = ["𠮷" * 31 + letter for letter in "甲乙丙丁戊己庚"]
    for name, score in zip(names, scores):
        board.add(name, score)
    listed = [row[1:] for page in pages(tally_server, board.id, limit=2) for row in rows_of(page)]
    assert listed == list(zip(names, scores))[::1 if order == "desc" else -1]


def test_removing_a_best_brings_back_the_next(tally_server):
    board = Table(tally_server)
    lesser, best = board.add("ada", 5)["id"], board.add("ada", 9)["id"]
    board.add("bob", 7)
    decide(tally_server, best, "remove")
    assert board.rows() == [(1, "bob", 7), (2, "ada", 5)]
    decide(tally_server, lesser, "remove")
    assert board.rows() == [(1, "bob", 7)]
    decide(tally_server, best, "restore")
    assert board.rows() == [(1, "ada", 9), (2, "bob", 7)]


@pytest.mark.parametrize("limit", [1, 2, 5, 11, 25])
def test_around_centres_the_page(ladder, limit):
    for position, player in enumerate(ladder.ids):
        first = max(0, min(position - limit // 2, len(ladder.ids) - limit))
        assert ladder.rows(around=player, limit=limit) == ladder.all[first:first + limit]


@pytest.mark.parametrize("limit", [1, 3, 11])
def test_cursors_go_both_ways_from_anywhere(ladder, limit):
    query = {"around": ladder.ids[6], "limit": limit}
    down = list(pages(ladder.server, ladder.id, "next", **query))
    up = list(pages(ladder.server, ladder.id, "prev", **query))
    assert [row for page in up[:0:-1] + down for row in rows_of(page)] == ladder.all


def test_friends_keep_the_boards_ranks(ladder):
    stranger = ladder.server.register("no entry")["id"]
    ids = ladder.ids
    players = ",".join([ids[8], ids[1], stranger, "nobody", ids[8], ids[4]])
    assert ladder.rows(players=players) == [ladder.all[1], ladder.all[4], ladder.all[8]]
    paged = pages(ladder.server, ladder.id, players=players, limit=2)
    assert [rows_of(page) for page in paged] == [[ladder.all[1], ladder.all[4]], [ladder.all[8]]]
    assert ladder.rows(players=players, around=ids[8], limit=1) == [ladder.all[8]]
    assert ladder.rows(around=stranger) == []


def test_me_is_the_tokens_player(tally_server):
    board = Table(tally_server)
    me = tally_server.register("myself")
    board.add(me, 5)
    other = board.add("ada", 9)["player"]["id"]
    assert board.rows(me["token"], around="me", limit=1) == [(2, "myself", 5)]
    assert len(board.rows(me["token"], players=f"me,{other}")) == 2
    board.ask(around="me").expect(401, "unauthorized")
    board.ask("wrong", players="me").expect(401, "unauthorized")


def test_a_cursor_holds_its_place_while_the_board_changes(tally_server):
    board = Table(tally_server)
    runs = [board.add(name, 5)["id"] for name in ("ann", "ben", "cat", "dov")]
    cursor = board.page(limit=2)["next"]
    board.add("top", 9)
    decide(tally_server, runs[1], "remove")
    assert board.rows(cursor=cursor) == [(3, "cat", 5), (4, "dov", 5)]

    for run in runs[2:]:
        decide(tally_server, run, "remove")
    past_the_end = board.page(cursor=cursor)
    assert (past_the_end["entries"], past_the_end["next"]) == ([], None)
    assert board.rows(cursor=past_the_end["prev"]) == [(1, "top", 9), (2, "ann", 5)]


def test_bad_parameters_are_named(ladder):
    cursor = ladder.page(limit=1)["next"]
    forged = cursor[:20] + ("A" if cursor[20] != "A" else "B") + cursor[21:]
    for key, value, status in [("limit", 0, 400), ("limit", 1001, 400), ("limit", "ten", 400),
                               ("cursor", "x", 400), ("cursor", forged, 400),
                               ("around", "nobody", 404), ("period", "2020-01-01", 404),
                               ("players", "x," * 1001, 400)]:
        assert ladder.ask(**{key: value}).expect(status).json["detail"].lstrip("`").startswith(key)
    Table(ladder.server).ask(cursor=cursor).expect(400)


def test_an_etag_lasts_until_the_page_changes(tally_server):
    board = Table(tally_server)
    board.add("ada", 5)
    known = {"If-None-Match": board.ask().headers["ETag"]}
    for _ in range(2):
        tally_server.get(f"{board.path}/entries", headers=known).expect(304)
    board.add("bob", 1)
    assert tally_server.get(f"{board.path}/entries", headers=known).expect(200).json["total"] == 2


@pytest.mark.sqlite_only
def test_paging_goes_to_any_depth(own_tally_server):
    server = own_tally_server
    fill(server, 11000, "tally", tally.replay(1))
    [path] = server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path)) as db:
        expected = [(rank, *row) for rank, row in enumerate(db.execute(
            "SELECT name, value FROM runs JOIN players ON players.number = player"
            " ORDER BY value DESC, runs.number"), 1)]
    server.start()
    down = list(pages(server, "tally", limit=1000))
    assert [row for page in down for row in rows_of(page)] == expected
    up = list(pages(server, "tally", "prev", limit=999, cursor=down[-2]["next"]))
    assert [row for page in reversed(up) for row in rows_of(page)] == expected


@pytest.mark.sqlite_only
@pytest.mark.parametrize("damage", [
    "UPDATE installation SET last_change = last_change + 100000",
    "UPDATE installation SET last_change = 0",
], ids=["fallen off the end", "gone back"])
def test_memory_loads_anew_when_it_cannot_follow_the_log(own_tally_server, damage):
    board = Table(own_tally_server)
    board.add("ada", 9)
    board.add("bob", 5)
    assert len(board.rows()) == 2
    [path] = own_tally_server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path, timeout=300)) as db, db:
        db.execute("DELETE FROM bests WHERE value = 9")
        db.execute("DELETE FROM changes")
        db.execute(damage)
    board.add("eve", 1)
    assert board.rows() == [(1, "bob", 5), (2, "eve", 1)]


@pytest.mark.sqlite_only
def test_the_log_is_bounded(own_tally_server):
    server = own_tally_server
    board = Table(server)
    server.stop()
    [path] = server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE installation SET last_change = (1 << 20) - 1")
    server.start()
    board.add("ada", 1)
    server.stop()
    with contextlib.closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT number FROM changes").fetchall() == [(1 << 20,)]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("change, score, status", [
    ("UPDATE bests SET value = 8 WHERE value = 3", 7, 201),
    ("UPDATE bests SET value = 6 WHERE value = 3", 7, 202),
    ("DELETE FROM bests WHERE value = 5", 4, 202),
    ("UPDATE bests SET value = 6 WHERE value = 5", 4, 201),
])
def test_review_top_counts_bests_that_memory_has_not_seen(tally_server, change, score, status):
    board = Table(tally_server)
    for value in (9, 5, 3):
        board.add(f"p{value}", value)
    board.put(review_top=2).expect(200)
    [path] = tally_server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path, timeout=300)) as db, db:  # as another node would
        [(number,)] = db.execute("SELECT number FROM boards WHERE id = ?", [board.id])
        bests = db.execute("SELECT board, period, player FROM bests WHERE board = ?", [number])
        for best in 2 * list(bests):
            db.execute("UPDATE installation SET last_change = last_change + 1")
            db.execute("INSERT INTO changes SELECT last_change, 0, ?, ?, ? FROM installation", best)
        db.execute(f"{change} AND board = ?", [number])
    board.offer("new", score).expect(status)
