"""Boards that reset, on a server whose clock the tests move."""

import pytest

from harness.tables import Table, rows_of, set_clock

HOUR, DAY = 3600, 86400


@pytest.fixture
def server(own_tally_server):
    set_clock(own_tally_server, "2096-02-29T12:00:00Z")  # a Wednesday
    return own_tally_server


def test_each_kind_of_period_has_its_bounds(server):
    for reset, period, start, end in [
        ("daily", "2096-02-29", "2096-02-29T00", "2096-03-01T00"),
        ("weekly", "2096-02-27", "2096-02-27T00", "2096-03-05T00"),
        ("monthly", "2096-02", "2096-02-01T00", "2096-03-01T00"),
        ({"every": 10 * HOUR, "from": "2096-03-01T03:00:00Z"},
         "2096-02-29-070000", "2096-02-29T07", "2096-02-29T17"),
    ]:
        board = Table(server, reset=reset)
        assert board.get()["current"] == {
            "period": period, "seed": None,
            "starts_at": f"{start}:00:00Z", "ends_at": f"{end}:00:00Z"}
        assert board.page(period=period)["period"] == period


def test_periods_turn_while_the_server_is_down_and_stay_readable(server):
    board = Table(server, reset="daily")
    old = board.add("ada", 9)
    board.add("bob", 8)
    cursor = board.page(limit=1)["next"]
    server.stop()
    server.advance(3 * DAY)
    server.start()

    assert board.page().items() >= {"period": "2096-03-03", "total": 0}.items()
    assert board.add("bob", 1)["rank"] == 1
    assert board.rows(period="2096-02-29") == [(1, "ada", 9), (2, "bob", 8)]
    assert board.rows(cursor=cursor) == [(2, "bob", 8)]
    assert server.get(f"/v1/runs/{old['id']}").json["rank"] == 1
    assert board.rows(period="2096-03-01") == []
    board.ask(period="2096-03-03", cursor=cursor).expect(400)
    for period in ("2096-03-04", "2096-02-30", "2096-3-1", "all"):
        board.ask(period=period).expect(404, "not_found")


def test_more_old_periods_than_memory_keeps(server):
    board = Table(server, reset="daily")
    periods = []
    for score in range(70):
        periods.append(board.add("ada", score)["period"])
        server.advance(DAY)
    for score, period in [*enumerate(periods)] * 2:
        assert rows_of(board.page(period=period)) == [(1, "ada", score)]

    server.advance(DAY)
    listed, query = [], {"limit": 30}
    while query.get("cursor", True):
        page = server.get(f"{board.path}/periods", query=query).expect(200).json
        listed += [period["id"] for period in page["periods"]]
        query["cursor"] = page["next"]
    assert listed == [board.get()["current"]["period"], *reversed(periods)]


def test_a_period_seed_counts_in_its_own_period_until_grace_ends(server):
    board = Table(server, reset="daily", seed="period", grace=6 * HOUR)
    old_seed = board.get()["current"]["seed"]
    assert 0 <= old_seed < 2**31
    board.offer("ada", 5).expect(422, "wrong_seed")
    board.offer("ada", 5, seed=old_seed ^ 1).expect(422, "wrong_seed")

    server.advance(13 * HOUR)
    server.restart()
    new_seed = board.get()["current"]["seed"]
    assert board.add("ada", 5, seed=old_seed)["period"] == "2096-02-29"
    assert board.add("bob", 6, seed=new_seed)["period"] == "2096-03-01"
    assert board.rows() == [(1, "bob", 6)]
    assert board.rows(period="2096-02-29") == [(1, "ada", 5)]

    server.advance(6 * HOUR)
    board.offer("eve", 7, seed=old_seed).expect(422, "wrong_seed")


def test_a_period_seed_cannot_be_learnt_from_another_board_or_server(server, start_server,
                                                                     tally_games):
    other = start_server("--games", tally_games)
    set_clock(other, "2096-02-29T12:00:00Z")
    seeds = {Table(where, id, reset="daily", seed="period").get()["current"]["seed"]
             for where, id in [(server, "a"), (server, "b"), (other, "a")]}
    assert len(seeds) == 3


def test_a_new_name_shows_in_every_period(server):
    board, player = Table(server, reset="daily"), server.register("before")
    board.add(player, 5)
    server.advance(DAY)
    board.add(player, 6)
    server.request("PATCH", "/v1/players/me", {"name": "after"}, token=player["token"]).expect(200)
    assert board.rows(period="2096-02-29") + board.rows() == [(1, "after", 5), (1, "after", 6)]
