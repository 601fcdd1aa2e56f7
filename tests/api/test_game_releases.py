"""Moving a game's boards to a new version. Under version 2 every run starts one point up."""

import contextlib
import shutil
import signal
import sqlite3

import pytest

from harness import games as tally
from harness import runjudge, wait_until
from harness.receiver import Hook
from harness.tables import decide

BOARDS = {"level": {"each": "level"}, "total": {"overall": {"of": "level"}}}
ADD, DOUBLE = tally.ADD, tally.DOUBLE


def start_values(last):
    return [{"name": "base", "min": 0, "max": 0, "default": 0},
            {"name": "level", "min": 1, "max": last, "default": 1}]


@pytest.fixture
def server(start_server, games):
    tally.install_command(games, start=start_values(3), boards=BOARDS)
    server = start_server("--games", games, "--builtin", "off")
    server.runs = [post(server, "level-1", "ada", ADD, ADD).expect(201).json["id"],
                   post(server, "level-1", "bob", DOUBLE, DOUBLE).expect(201).json["id"],
                   post(server, "level-2", "ada", ADD).expect(201).json["id"]]
    tally.install(games, version="2", bonus=1, start=start_values(3), boards=BOARDS)
    server.admin("POST", "/games/reload").expect(200)
    return server


def post(server, board, guest, *buttons, version="1", **options):
    replay = tally.replay_of(buttons, bonus=int(version) - 1, version=version)
    return server.upload(replay, board, guest=guest, **options)


def begin(server, **body):
    return server.admin("POST", "/releases", {"game": "tally", **body}).expect(202).json["id"]


def end(server, id, status="done"):
    def ended():
        job = server.admin("GET", f"/reverify/{id}").expect(200).json
        return job["status"] != "running" and job
    job = wait_until(ended)
    assert job["status"] == status, job
    return job


def release(server, **body):
    return end(server, begin(server, **body))


def values(server, board):
    return [(entry["player"]["name"], entry["value"]) for entry in server.entries(board)]


def rescoring(server, board):
    return server.get(f"/v1/boards/{board}").json["current"].get("rescoring")


def assert_only_the_new_build_posts(server):
    refusal = post(server, "level-3", "cy", ADD).expect(422, "unknown_version")
    assert "update the game to 2" in refusal.json["detail"]
    post(server, "level-3", "cy", ADD, version="2").expect(201)
    assert server.admin("GET", "/games").json["boards_behind"] == []


def test_rescoring_does_what_its_preview_showed(server):
    shown = release(server)
    assert (shown["version"], shown["moved"], shown["changed"]) == ("2", 3, 3)
    assert [(c["board"], c["name"], c["before"]["value"], c["after"]["value"])
            for c in shown["changes"]] == [
        ("level-1", "ada", 2, 3), ("level-1", "bob", 0, 4), ("level-2", "ada", 1, 2)]
    assert values(server, "total") == [("ada", 3), ("bob", 0)]
    post(server, "level-2", "di", DOUBLE).expect(201)

    done = release(server, runs="rescore", preview=shown["id"])
    assert done["changes"][:3] == [{**change, "applied": True} for change in shown["changes"]]
    assert (done["changes"][3]["name"], done["changes"][3]["late"]) == ("di", True)
    assert values(server, "level-1") == [("bob", 4), ("ada", 3)]
    assert values(server, "total") == [("ada", 5), ("bob", 4), ("di", 2)]
    run = server.get(f"/v1/runs/{server.runs[1]}").json
    assert (run["score"], run["claimed_score"], run["version"]) == (4, 4, "2")
    assert_only_the_new_build_posts(server)
    again = release(server, runs="rescore")
    assert (again["moved"], again["total"]) == (0, 0)


def test_keeping_leaves_the_runs_in_the_ranks(server):
    def admin(*words):
        return runjudge("admin", *words, "--url", server.url, "--data", server.data).stdout

    shown = admin("release", "tally", "2")
    assert "bob" in shown and "runjudge admin release tally 2 --runs keep\n" in shown
    server.admin("PATCH", "/boards/level-1", {"default_version": "2"}).expect(409, "board_in_use")
    admin("release", "tally", "2", "--runs", "keep")
    assert values(server, "level-1") == [("ada", 2), ("bob", 0)]
    assert_only_the_new_build_posts(server)


def test_starting_afresh_archives_the_old_boards(server):
    for _ in range(2):
        release(server, runs="afresh")
    boards = {board["id"]: board for board in server.get("/v1/boards").json["boards"]}
    assert [id for id in boards if boards[id]["archived"]] == [
        "v1.level-1", "v1.level-2", "v1.total"]
    assert values(server, "level-1") == values(server, "total") == []
    assert_only_the_new_build_posts(server)
    server.restart()
    assert values(server, "v1.level-1") == [("ada", 2), ("bob", 0)]
    assert values(server, "v1.total") == [("ada", 3), ("bob", 0)]
    assert server.get(f"/v1/runs/{server.runs[0]}").json["board"] == "v1.level-1"
    server.get(f"/v1/runs/{server.runs[0]}/replay").expect(200)
    post(server, "v1.level-1", "cy", ADD).expect(409, "board_closed")


def begin_and_stall(server):
    """With version 1 held, this stops at level-2 with the runs of level-1 played."""
    post(server, "level-2", "cy", ADD, ADD, headers={"Prefer": "respond-async"}).expect(202)
    job = begin(server, runs="rescore")
    wait_until(lambda: server.get(f"/v1/runs/{server.runs[1]}").json["score"] == 4)
    return job


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_release_outlives_its_server_and_the_old_scale_never_comes_back(server, games, how):
    decide(server, server.runs[0], "remove")
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        assert values(server, "level-1") == [("bob", 0)]
        assert values(server, "level-2") == [("ada", 1)]
        server.kill() if how == signal.SIGKILL else server.stop()
    server.advance(61 if server.database and how == signal.SIGKILL else 0)  # the leases
    server.start()
    done = end(server, job)
    assert [done[count] for count in ("moved", "done", "changed", "skipped")] == [3, 3, 3, 0]
    assert values(server, "level-2") == [("cy", 3), ("ada", 2)]

    decide(server, server.runs[0], "restore")
    assert values(server, "level-1") == [("bob", 4)]
    runjudge("check", *server.storage_flags)
    release(server, runs="rescore")
    assert values(server, "level-1") == [("bob", 4), ("ada", 3)]


def test_boards_keep_their_standings_until_every_run_is_played(server, games):
    def standings():
        return {board: server.entries(board) for board in ("level-1", "level-2", "total")}

    before = standings()
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        for board, name in ("level-1", "ada"), ("level-2", "di"), ("level-3", "di"):
            run = post(server, board, name, *[DOUBLE] * 3, version="2").expect(201).json
            assert (run["score"], run["best"]) == (8, False)
        server.admin("PATCH", "/boards/level-1", {"keep": 1}, query={"delete_runs": "true"}
                     ).expect(200)
        assert standings() == before
        server.get(f"/v1/runs/{server.runs[0]}").expect(200)
        server.restart()
        assert standings() == before
        runjudge("check", *server.storage_flags)
    end(server, job)
    assert values(server, "level-1") == [("ada", 8), ("bob", 4)]
    assert values(server, "total") == [("di", 16), ("ada", 10), ("bob", 4), ("cy", 3)]
    runjudge("check", *server.storage_flags)


def test_standings_that_are_kept_still_follow_their_players(server, games):
    post(server, "level-1", "eve", ADD).expect(201)
    cheat = post(server, "level-1", "fay", ADD, ADD, ADD).expect(201).json["id"]
    players = {entry["player"]["name"]: entry["player"]["id"]
               for entry in server.entries("level-1")}
    heir = server.admin("POST", "/players", {"name": "Ann", "external_id": "1"}).json["id"]
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        decide(server, cheat, "remove")
        server.admin("POST", f"/players/{players['eve']}/ban").expect(200)
        server.admin("POST", f"/players/{heir}/merge", {"from": players["ada"]}).expect(200)
        server.admin("PATCH", f"/players/{heir}", {"name": "Anna"}).expect(200)
        assert values(server, "level-1") == [("Anna", 2), ("bob", 0)]
        assert [entry["player"]["guest"] for entry in server.entries("level-1")] == [False, True]
        server.admin("PATCH", "/boards/level-1", {"order": "asc", "outcomes": ["playing"]}
                     ).expect(200)
        assert values(server, "level-1") == [("bob", 0), ("Anna", 2)]
    end(server, job)
    assert values(server, "level-1") == [("Anna", 3), ("bob", 4)]
    runjudge("check", *server.storage_flags)


def test_an_overall_board_leaves_out_a_level_that_is_still_on_the_old_scale(server, games):
    release(server, runs="rescore", board="level-1")
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        wait_until(lambda: rescoring(server, "level-2"))
        assert values(server, "total") == [("bob", 4), ("ada", 3)]
    end(server, job)
    assert values(server, "total") == [("ada", 5), ("bob", 4), ("cy", 3)]


def test_a_board_that_is_being_rescored_says_so_and_announces_no_false_record(server, games):
    hook = Hook(server, "chat", board="level-2", events=["record", "best"])
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        assert rescoring(server, "level-2") and rescoring(server, "total")
        for name, buttons in ("ada", [0]), ("di", [ADD]), ("eve", [DOUBLE] * 3):
            post(server, "level-2", name, *buttons, version="2").expect(201)
        server.admin("POST", "/releases", {"game": "tally", "runs": "keep", "board": "level-3"}
                     ).expect(409, "conflict")
    end(server, job)
    assert not rescoring(server, "level-2") and not rescoring(server, "total")
    assert values(server, "level-2") == [("eve", 8), ("cy", 3), ("ada", 2), ("di", 2)]
    server.advance(16)
    assert sorted(hook.told()) == [("best", 2), ("best", 8), ("record", 8)]
    hook.receiver.close()


def test_a_later_release_takes_the_place_of_one_under_way(server, games):
    with tally.held(games / "tally-1"):
        job = begin_and_stall(server)
        release(server, version="1", runs="keep")
    assert "later release" in server.admin("GET", f"/reverify/{job}").json["detail"]
    assert not rescoring(server, "level-2")
    wait_until(lambda: values(server, "level-2") == [("cy", 2), ("ada", 1)])


def test_another_game_s_job_thaws_no_board_of_a_release_that_was_begun_twice(server, games):
    tally.install(games, "other")
    server.admin("POST", "/games/reload").expect(200)
    with tally.held(games / "tally-1"):
        begin_and_stall(server)
        job = begin(server, runs="rescore")
        release(server, game="other", runs="keep")
        assert values(server, "level-2") == [("ada", 1)]
    end(server, job)
    assert values(server, "level-2") == [("cy", 3), ("ada", 2)]


def test_going_back_thaws_a_board_whose_reverify_has_lost_its_version(server, games):
    broken = tally.install_command(games, version="3", bonus=2, start=start_values(3),
                                   boards=BOARDS)
    script = broken / "tally.py"
    stalls_on_bob = 'job["events"][0][1] == DOUBLE'
    script.write_text(script.read_text().replace('os.path.exists(".hold")', stalls_on_bob))
    server.admin("POST", "/games/reload").expect(200)
    server.admin("POST", "/reverify", {"board": "level-1", "version": "3", "apply": True}
                 ).expect(202)
    wait_until(lambda: rescoring(server, "level-1"))
    server.stop()
    shutil.rmtree(broken)
    server.start()
    release(server, version="1", runs="keep")
    assert not rescoring(server, "level-1")


@pytest.mark.sqlite_only
def test_a_release_that_fails_thaws_its_boards_and_can_be_made_again(server):
    server.stop()
    with contextlib.closing(sqlite3.connect(server.data / "runjudge.db")) as database, database:
        database.execute("UPDATE replays SET data = substr(data, 1, 20)"
                         " WHERE run = (SELECT run FROM replays ORDER BY run LIMIT 1 OFFSET 1)")
    server.start()
    failed = end(server, begin(server, runs="rescore"), "failed")
    assert server.runs[1] in failed["detail"]
    assert not rescoring(server, "level-1") and not rescoring(server, "total")
    assert values(server, "total") == [("ada", 3)]
    decide(server, server.runs[1], "remove")
    release(server, runs="rescore")
    assert values(server, "total") == [("ada", 5)]


def test_what_cannot_move_or_be_played_is_named_and_left(server, games):
    script = ("import json, sys; frames = json.load(sys.stdin)['frames'];"
              "assert frames < 3, 'long';"
              "print('RESULT', json.dumps({'illegal': 'no'}))")
    tally.write_manifest(games, version="3", start=start_values(1), boards=BOARDS,
                         command=[tally.PYTHON, "-IS", "-c", script])
    server.admin("POST", "/games/reload").expect(200)
    decide(server, server.runs[0], "approve")
    post(server, "level-1", "cy", ADD, ADD, ADD).expect(201)
    shown = release(server)
    assert [(left["board"], left["detail"][:11]) for left in shown["unmoved_boards"]] == [
        ("level-2", "start.level"), ("level-3", "start.level")]
    assert [change["skipped"] for change in shown["changes"]] == ["decided", None, "failed"]
    assert (shown["changed"], shown["skipped"]) == (1, 2)
    assert shown["changes"][2]["after"]["detail"]

    unseen = post(server, "level-1", "di", ADD).expect(201).json["id"]
    done = release(server, runs="rescore", preview=shown["id"])
    assert [change["skipped"] for change in done["changes"]] == [
        "decided", None, "failed", "not_previewed"]
    assert done["changed"] == 1 and server.verdict(unseen)["status"] == "accepted"
    assert values(server, "level-1") == [] and values(server, "level-2") == [("ada", 1)]

    for body, status in [({"game": None}, 400), ({"runs": "drop"}, 400), ({"version": "9"}, 422),
                         ({"board": "none"}, 404),
                         ({"runs": "rescore", "preview": done["id"]}, 409)]:
        server.admin("POST", "/releases", {"game": "tally", **body}).expect(status)
