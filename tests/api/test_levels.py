"""A board for each level, overall boards, and the lists that find them."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import games as tally
from harness import request, runjudge, wait_until
from harness.tables import decide, rows_of


def levels(last, first=1):
    return [{"name": "base", "min": -1000, "max": 1000, "default": 0},
            {"name": "level", "min": first, "max": last, "default": first}]


@pytest.fixture(scope="module")
def server(start_module_server, tmp_path_factory):
    games = tmp_path_factory.mktemp("games")
    tally.install(games, start=levels(12), boards={
        "lap": {"each": "level", "title": "Lap {level} of 12", "metric": "frames", "order": "asc"},
        "lap-12": {"title": "Finale", "start": {"level": 12}, "metric": "frames", "order": "asc"},
        "tour": {"overall": {"of": "lap", "by": "sum"}}})
    return start_module_server("--games", games)


def ids(server, **query):
    return [board["id"] for board in server.get("/v1/boards", query=query).json["boards"]]


def post(server, board, guest, score=0, **play):
    return server.upload(tally.replay(score, **play), board, guest=guest).expect(201).json


def rows(server, board, **query):
    return rows_of(server.get(f"/v1/boards/{board}/entries", query=query).expect(200).json)


def declare(server, id, **settings):
    settings = {"game": "tally", "each": "level", **settings}
    assert server.admin("PUT", f"/levels/{id}", settings).expect(200).json["boards"] == 12


def test_one_declaration_makes_a_board_for_each_level(server):
    laps = [f"lap-{level}" for level in range(1, 13)]
    assert ids(server, levels="lap") == laps
    tenth = server.get("/v1/boards/lap-10").json
    assert (tenth["title"], tenth["start"]) == ("Lap 10 of 12", {"level": 10})
    assert server.get("/v1/boards/lap-12").json["title"] == "Finale"
    other = tally.replay(1, outcome="won", start={"level": 2})
    server.upload(other, "lap-10").expect(422, "wrong_start")

    assert all(id.startswith("shmup") for id in ids(server, game="shmup"))
    assert ids(server, game="none") == []
    server.put_board("first", game="tally", title="Étape d'hiver")
    assert ids(server, search=" LAP  10 ") == ["lap-10"] and ids(server, search="%") == []
    assert ids(server, search="fin") == ["lap-12"] and ids(server, search="éTAPE") == ["first"]
    seen, cursor = [], ""
    while cursor is not None:
        page = server.get("/v1/boards", query={"game": "tally", "limit": 5, "cursor": cursor}).json
        seen += [board["id"] for board in page["boards"]]
        cursor = page["next"]
    assert seen == ids(server, game="tally") and set(seen) >= {*laps, "tour"}
    for query in {"limit": 0}, {"limit": 4097}, {"cursor": "a b"}, {"search": "a" * 201}:
        server.get("/v1/boards", query=query).expect(400, "invalid_request")


def test_a_sum_of_times_puts_more_levels_first(server):
    for guest, times in {"ada": [30, 30], "bob": [10], "cy": [20, 25], "di": [40, 20]}.items():
        for level, frames in enumerate(times, 1):
            run = post(server, f"lap-{level}", guest, outcome="won", frames=frames)
    assert rows(server, "tour") == [(1, "cy", 45), (2, "ada", 60), (3, "di", 60), (4, "bob", 10)]
    first = server.get("/v1/boards/tour/entries", query={"limit": 2}).json
    assert first["entries"][0]["stats"] == {"levels": 2}
    assert rows(server, "tour", cursor=first["next"]) == [(3, "di", 60), (4, "bob", 10)]
    tour = server.get("/v1/boards/tour").json
    assert (tour["metric"], tour["order"]) == ("frames", "asc")
    refusal = server.upload(tally.replay(1), "tour").expect(409, "board_closed")
    assert "lap-N" in refusal.json["detail"]

    path = f"/v1/players/{run['player']['id']}/entries"
    places = server.get(path, query={"game": "tally"}).expect(200).json["entries"]
    assert [(e["board"], e["rank"], e["total"], e["value"], e["text"]) for e in places] == [
        ("lap-1", 4, 4, 40, "0:00.66"), ("lap-2", 1, 3, 20, "0:00.33"),
        ("tour", 3, 4, 60, "0:01.00")]
    page = server.get(path, query={"limit": 2}).json
    assert page["entries"] + server.get(path, query={"cursor": page["next"]}).json[
        "entries"] == places
    assert server.get(path, query={"game": "shmup"}).json == {"entries": [], "next": None}


def test_overall_boards_follow_whatever_happens_on_their_levels(server):
    declare(server, "maze")
    points = [10, 6, 1]
    server.put_board("maze-sum", game="tally", overall={"of": "maze"})
    server.put_board("maze-cup", game="tally", overall={"of": "maze", "points": points})
    chance, runs = random.Random(1), []

    def check():
        sums, cups = {}, {}
        for level in range(1, 5):
            page = server.get(f"/v1/boards/maze-{level}/entries")
            for rank, name, value in rows_of(page.json) if page.status == 200 else []:
                sums[name] = sums.get(name, 0) + value
                if rank <= len(points):
                    cups[name] = cups.get(name, 0) + points[rank - 1]
        for board, expected in ("maze-sum", sums), ("maze-cup", cups):
            shown = rows(server, board)
            assert {name: value for _, name, value in shown} == expected
            assert [value for *_, value in shown] == sorted(expected.values(), reverse=True)

    for step in range(50):
        if step % 7 == 6:
            decide(server, chance.choice(runs)["id"], "remove")
        else:
            runs.append(post(server, f"maze-{chance.randint(1, 4)}",
                             f'"é" {chance.randrange(7)}', chance.randrange(-20, 100) * 50 + step))
        if chance.random() < 0.6:
            check()
    leader = server.entries("maze-1")[0]["player"]["id"]
    for method, path in [("POST", f"/players/{leader}/ban"), ("POST", f"/players/{leader}/unban"),
                         ("DELETE", f"/players/{leader}"), ("DELETE", "/boards/maze-2")]:
        assert server.admin(method, path).status < 300
        check()


def test_levels_are_edited_and_deleted_together(server):
    def admin(*words, **options):
        return runjudge("admin", *words, "--url", server.url, "--data", server.data, **options)

    admin("put-levels", "cave", "game=tally", "each=level", "title=Cave")
    assert server.get("/v1/boards/cave-7").json["title"] == "Cave 7"
    for score, level in enumerate([3, 3, 9, 9, 9]):
        run = post(server, f"cave-{level}", "eve", score)
    assert "cave-9" in admin("entries", run["player"]["id"], "--game", "tally").stdout
    assert "would delete 3 runs" in admin("edit-levels", "cave", "keep=1", status=1).stderr
    assert "cave-3" in admin("edit-levels", "cave", "metric=frames", status=1).stderr
    assert server.get("/v1/boards/cave-1").json["metric"] == "score"
    admin("edit-levels", "cave", "guests=false", "title=No. {n}")
    caves = admin("boards", "--levels", "cave", "--limit", 5, "--all", "--json").json["boards"]
    assert [(board["title"], board["guests"], board["start"]) for board in caves] == [
        (f"No. {level}", False, {"level": level}) for level in range(1, 13)]
    admin("delete-levels", "cave")
    assert ids(server, levels="cave") == []
    server.admin("PATCH", "/levels/cave", {"closed": True}).expect(404)


@pytest.mark.parametrize("settings, named", [
    ({"each": None}, "each"), ({"each": "stage"}, "stage"),
    ({"start": {"level": 1}}, "start.level"),
    ({"free_start": ["level"]}, "free_start"), ({"overall": {"of": "x"}}, "overall"),
    ({"order": "up"}, "order"), ({"game": "pong"}, "pong"),
])
def test_a_bad_declaration_is_named(server, settings, named):
    reply = server.admin("PUT", "/levels/bad", {"game": "tally", "each": "level", **settings})
    assert named in reply.expect(400, "invalid_request").json["detail"]
    assert ids(server, levels="bad") == []


def test_an_overall_board_has_its_levels_periods(start_server, games):
    tally.install(games, start=levels(2), boards={
        "day": {"each": "level", "reset": "daily"}, "all": {"overall": {"of": "day"}}})
    server = start_server("--games", games)
    server.advance(86400 - time.time() % 86400 + 60)
    first = post(server, "day-1", "ada", 5)["period"]
    post(server, "day-2", "ada", 6)
    server.advance(86400)
    second = post(server, "day-2", "bob", 7)["period"]
    server.restart()
    assert rows(server, "all") == [(1, "bob", 7)]
    assert rows(server, "all", period=first) == [(1, "ada", 11)]
    periods = server.get("/v1/boards/all/periods").json["periods"]
    assert [period["id"] for period in periods] == [second, first]


def test_a_manifest_makes_each_level_once_and_a_crash_stops_no_change_to_them(start_server, games):
    boards = {"level": {"each": "level"}}
    tally.install(games, start=levels(3), boards=boards)
    server = start_server("--games", games, "--builtin", "off")
    server.admin("DELETE", "/boards/level-2").expect(204)
    tally.install(games, version="2", start=levels(4200), boards=boards)

    def crash_during(method, path, body, begun, ended):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(server.admin, method, path, body)
            wait_until(begun)
            server.kill()
        server.start()
        wait_until(ended)

    def level(number):
        return server.get(f"/v1/boards/level-{number}")

    crash_during("POST", "/games/reload", None, lambda: level(4).status == 200,
                 lambda: level(4200).status == 200)
    crash_during("PATCH", "/levels/level", {"title": "No."},
                 lambda: level(4200).json["title"] == "No. 4200",
                 lambda: level(1).json["title"] == "No. 1")
    first = request(server.url, "GET", "/v1/boards").json
    rest = server.get("/v1/boards", query={"cursor": first["next"]}).json
    assert [(board["id"], *board["versions"]) for board in first["boards"] + rest["boards"]] == [
        (f"level-{level}", "1" if level <= 3 else "2") for level in range(1, 4201) if level != 2]
    assert len(first["boards"]) == 4096
    assert all(board["title"].startswith("No. ") for board in first["boards"] + rest["boards"])

    server.put_board("level-best", game="tally", overall={"of": "level"})
    post(server, "level-1", "ada", 5)
    tally.install(games, version="3", start=levels(4200), boards=boards)
    server.admin("POST", "/games/reload").expect(200)
    job = server.admin("POST", "/releases", {"game": "tally", "runs": "afresh"}).headers["Location"]
    wait_until(lambda: level(3).json["versions"] == ["3"])
    server.kill()
    server.advance(31 if server.database else 0)  # the lease
    server.start()
    wait_until(lambda: server.admin("GET", job.removeprefix("/v1/admin")).json["status"] == "done")
    assert server.admin("GET", job.removeprefix("/v1/admin")).json["moved"] == 4199
    assert rows(server, "v1.level-best") == [(1, "ada", 5)] and rows(server, "level-best") == []

    crash_during("DELETE", "/levels/level", None, lambda: level(4200).status == 404,
                 lambda: ids(server, limit=1) == ["level-best"])
