"""Settings that stay as they were meant: defaults, PATCH, If-Match, `keep`, zones and display."""

import pytest

from harness import games as tally
from harness import wait_until
from harness.tables import Table, set_clock

ALL = ["playing", "won", "lost"]


def patch(board, headers=None, query=None, **settings):
    return board.server.admin("PATCH", f"/boards/{board.id}", settings, headers=headers,
                              query=query)


def put_back(board, **changes):
    return board.put(**{**board.get(), **changes})


@pytest.mark.parametrize("edit", [patch, put_back, Table.put])
def test_a_default_follows_the_setting_that_it_came_from(tally_server, edit):
    board = Table(tally_server, seed="ticket")
    changed = edit(board, metric="frames", order="asc", seed="any").expect(200).json
    assert (changed["outcomes"], changed["tickets"]) == (["won"], "optional")
    board.offer("quitter", 0).expect(422, "wrong_outcome")


@pytest.mark.parametrize("edit", [patch, put_back])
def test_what_was_set_stays(tally_server, edit):
    board = Table(tally_server, seed="ticket", outcomes=ALL, tickets="required")
    changed = edit(board, order="asc", seed="any").expect(200).json
    assert (changed["outcomes"], changed["tickets"]) == (ALL, "required")
    assert changed["defaults"] == ["grace", "duplicates"]


def test_a_patch_changes_only_what_it_names(tally_server):
    board = Table(tally_server, title="Cup", keep=3, guests=False, start={"base": 2})
    assert patch(board, closed=True).expect(200).json == {**board.settings, "closed": True}
    reset = patch(board, keep=None, guests="").expect(200).json
    assert (reset["keep"], reset["guests"], reset["title"]) == ("all", True, "Cup")
    assert "gusts" in patch(board, gusts=True).expect(400).json["detail"]
    tally_server.admin("PATCH", "/boards/none", {"game": "tally"}).expect(404)


def test_a_late_edit_is_refused(own_tally_server):
    server = own_tally_server
    board = Table(server, reset="daily")
    read = {"If-Match": server.get(board.path).headers["ETag"]}
    server.advance(86400)
    server.get(board.path, headers={"If-None-Match": read["If-Match"]}).expect(200)
    first = patch(board, read, closed=True).expect(200)
    patch(board, read, closed=False).expect(412, "precondition_failed")
    for headers in read, {"If-None-Match": "*"}:
        server.admin("PUT", f"/boards/{board.id}", board.settings, headers=headers).expect(412)
    assert board.get()["closed"]
    patch(board, {"If-Match": "W/" + first.headers["ETag"]}, title="Mine").expect(200)

    server.admin("DELETE", f"/boards/{board.id}").expect(204)
    patch(Table(server, board.id), read, closed=True).expect(412)


def test_a_lower_keep_says_how_many_runs_would_go(tally_server):
    board = Table(tally_server)
    for score in range(70):
        board.add("hoarder", score)
    board.add("ada", 5)

    def scores():
        query = {"board": board.id, "limit": 100}
        runs = tally_server.admin("GET", "/runs", query=query).json["runs"]
        return [run["score"] for run in runs]

    patch(board, keep=70).expect(200)
    assert patch(board, keep=2).expect(409, "would_delete_runs").json["runs"] == 68
    assert board.put(keep=2).expect(409, "would_delete_runs").json["runs"] == 68
    assert board.get()["keep"] == 70 and len(scores()) == 71
    patch(board, query={"delete_runs": "true"}, keep=2).expect(200)
    wait_until(lambda: scores() == [5, 69, 68])


def current(board):
    return tuple(board.get()["current"][key] for key in ("period", "starts_at", "ends_at"))


def test_days_begin_at_local_midnight(own_tally_server):
    server = own_tally_server
    set_clock(server, "2031-03-09T04:00:00Z")
    fresh = Table(server, reset="daily", zone=" america/new york ")
    assert fresh.settings["zone"] == "America/New_York"
    assert current(fresh) == ("2031-03-08", "2031-03-08T05:00:00Z", "2031-03-09T05:00:00Z")

    # Both have runs: one resets in UTC, and one at the hour that suits New York in winter.
    utc = Table(server, reset="daily", seed="period")
    winter = Table(server, reset={"every": 86400, "from": "2030-01-01T05:00:00Z"})
    seed = utc.get()["current"]["seed"]
    utc.add("ada", 5, seed=seed)
    old_period = winter.add("ada", 6)["period"]
    for board in utc, winter:
        patch(board, reset="daily", zone="America/New_York").expect(200)
    server.restart()
    assert current(utc) == ("2031-03-09", "2031-03-09T00:00:00Z", "2031-03-10T04:00:00Z")
    assert current(winter) == (old_period, "2031-03-08T05:00:00Z", "2031-03-09T05:00:00Z")
    assert utc.get()["current"]["seed"] == seed and utc.rows() == [(1, "ada", 5)]

    server.advance(2 * 3600)
    short_day = ("2031-03-09", "2031-03-09T05:00:00Z", "2031-03-10T04:00:00Z")
    assert current(fresh) == current(winter) == short_day
    assert winter.rows() == [] and winter.rows(period=old_period) == [(1, "ada", 6)]
    server.advance(22 * 3600 + 60)
    assert utc.add("bob", 7, seed=seed)["period"] == "2031-03-09"
    assert current(utc) == current(fresh) == (
        "2031-03-10", "2031-03-10T04:00:00Z", "2031-03-11T04:00:00Z")


@pytest.mark.parametrize("settings, score, text", [
    ({}, -1234567, "-1,234,567"),
    ({"display": {"decimals": 2, "unit": "m"}}, 123405, "1,234.05 m"),
    ({"display": {"decimals": 3}}, -5, "-0.005"),
    ({"display": {"as": "time", "decimals": 3}}, 83450, "1:23.450"),
    ({"display": {"as": "time"}}, 3725, "1:02:05"),
    ({"metric": "frames"}, 1, "0:01.50"),
    ({"metric": "frames", "display": {"decimals": 1}}, 1, "0:01.5"),
    ({"metric": "frames", "display": {"as": "number", "unit": "ticks"}}, 1, "90 ticks"),
])
def test_a_value_is_shown_as_its_board_says(tally_server, settings, score, text):
    board = Table(tally_server, **settings)
    run = tally_server.upload(tally.replay(score, frames=90), board.id, guest=board.id).json
    [entry] = tally_server.get(f"/v1/players/{run['player']['id']}/entries").json["entries"]
    assert entry["text"] == text
