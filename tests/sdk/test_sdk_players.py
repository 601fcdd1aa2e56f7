"""Who is playing, and whose runs are whose, in every SDK against the real server."""

import contextlib
import itertools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engines import NAMES
from harness import ROOT, games as tally, wait_until
from harness.program import PATIENCE
from harness.providers import Providers
from harness.tables import Table
from line import Answer, cut, lose_reply, problem
from session import Session

NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def providers():
    with contextlib.closing(Providers()) as providers:
        yield providers


@pytest.fixture(scope="module")
def judge(start_module_server, tmp_path_factory, providers):
    folder = tmp_path_factory.mktemp("games")
    tally.install(folder)
    server = start_module_server("--games", folder)
    for kind in "discord", "steam":
        server.admin("PUT", f"/providers/{kind}", providers.settings(kind)).expect(201)
    return server


@pytest.fixture(scope="module", params=NAMES)
def sessions(request, engines, tmp_path_factory):
    home = tmp_path_factory.mktemp("sessions")
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(contextlib.closing(Session(engines[request.param], home, tag)))
               for tag in ("first", "second")]


@pytest.fixture
def game(sessions):
    return sessions[0]


@pytest.fixture
def other(sessions):
    """A second process."""
    return sessions[1]


@pytest.fixture
def table(judge):
    return Table(judge)


@pytest.fixture
def ada():
    return f'Ada "é" {next(NUMBERS)}'


@pytest.fixture
def bob():
    return f"Bob {next(NUMBERS)}"


def play(game, table, score, **fields):
    return game.submit(table.id, replay=tally.replay(score, noise=next(NUMBERS), **fields))


def owners(table):
    """Who has each score; a guest's name is in brackets."""
    runs = table.server.admin("GET", "/runs", query={"board": table.id}).json["runs"]
    found = {run["claimed_score"]: ("({name})" if run["player"]["guest"] else "{name}").format(
        **run["player"]) for run in runs}
    assert len(found) == len(runs)
    return found


def statuses(replies):
    return [reply["status"] for reply in replies]


def vouch(judge, name):
    return judge.admin("POST", "/players", {"name": name, "external_id": name}).json


def test_a_player_moves_between_devices(game, other, judge, line, table, ada):
    recovery = game.open(line.url).register(ada)["body"]["recovery"]
    first = game.player
    assert recovery not in game.saved()
    assert other.open(line.url).link("0000-0000")["code"] == "unauthorized" and not other.player
    assert other.link(game.link_code()["body"]["code"].lower() + " ")["ok"]
    assert other.player["id"] == first["id"] and other.player["token"] != first["token"]
    tokens = judge.get("/v1/players/me/tokens", token=first["token"]).json["tokens"]
    assert [token["device"] for token in tokens] == ["test", "test"]

    assert game.sign_out()["ok"] and not game.player and first["token"] not in game.saved()
    assert game.engine.name == "c" or game.changes == [ada, ""]
    judge.get("/v1/players/me", token=first["token"]).expect(401)
    assert play(game, table, 1)["code"] == "no_name"
    assert play(other.open(line.url, folder=other.folder), table, 2)["status"] == 201

    newer = other.recovery_code()["body"]["recovery"]
    assert not game.recover(recovery)["ok"] and game.recover(newer)["ok"]
    assert statuses(game.flush()) == [201] and owners(table) == {1: ada, 2: ada}


def test_a_token_comes_from_outside(game, judge, line, table, ada):
    token = vouch(judge, ada)["token"]
    line.faults["me"] = [Answer(200, {"sign_in": True})]
    assert game.open(line.url).use_token(token)["code"] == "bad_reply" and not game.player
    assert game.use_token(token + "\n")["body"]["name"] == ada
    assert game.use_token("rjp_wrong")["status"] == 401 and game.player["token"] == token
    play(game.open(line.url, folder=game.folder), table, 1)
    assert owners(table) == {1: ada} and not line.requests("players")


def test_no_dead_token_is_used(game, judge, line, table, ada, bob):
    def erase():
        judge.admin("DELETE", f"/players/{game.player['id']}").expect(204)
        return game.player["token"]

    game.open(line.url).register(ada)
    dead = erase()
    assert game.register(ada)["status"] == 201 and game.player["token"] != dead
    dead = erase()
    assert game.ticket(table.id) and game.player["token"] != dead
    erase()
    assert play(game, table, 1)["status"] == 401 and not game.player
    assert not game.open(line.url, folder=game.folder).player

    game.register(bob)
    line.faults["runs"] = [problem(401, "unauthorized")]
    assert play(game, table, 2)["queued"] and game.player["name"] == bob
    line.faults["me"] = [Answer(401, b"Sign in to this proxy")]
    assert game.register(bob)["ok"] and len(line.requests("players")) == 4
    assert statuses(game.flush()) == [201] and owners(table) == {2: bob}

    line.faults["runs"] = [problem(500, "internal")]
    play(game, table, 3)
    erased = game.player["id"]
    assert game.erase()["ok"] and not game.player and erased not in game.saved()
    judge.get(f"/v1/players/{erased}").expect(404)


@pytest.fixture(scope="module")
def empty(start_module_server):
    """The server, started on the wrong data folder."""
    return start_module_server()


def test_a_player_outlasts_the_wrong_database(game, judge, empty, line, table, ada):
    game.open(line.url, ada).register(ada)
    player = game.player
    line.real = empty
    assert game.link_code()["status"] == 401 and not game.player
    line.real = judge
    line.faults["me"] = [problem(500, "internal")]
    assert not game.register(ada + " 2")["ok"] and len(line.requests("players")) == 1
    game.open(line.url, folder=game.folder).flush()
    assert game.player == player

    # This time a stand-in is registered, and plays.
    line.real = empty
    assert game.register(ada)["status"] == 201 and game.player["id"] != player["id"]
    assert play(game, table, 1)["queued"]
    line.real = judge
    assert game.open(line.url, folder=game.folder).register(ada)["ok"] and game.player == player
    assert statuses(game.flush()) == [201] and owners(table) == {1: ada}

    # A token that is set aside does not undo a later sign-out.
    line.real = empty
    game.link_code()
    line.real = judge
    game.link(judge.post("/v1/players/me/link-codes", {}, token=player["token"]).json["code"])
    assert game.player["id"] == player["id"] and game.sign_out()["ok"]
    assert not game.flush() and not game.player


def test_a_token_that_was_set_aside_is_not_kept_for_good(game, judge, empty, line, ada, bob):
    def set_aside(name):
        game.register(name)
        line.real = empty
        assert game.link_code()["status"] == 401
        path, = game.folder.glob("refused-*")
        return path

    game.open(line.url)
    path = set_aside(ada)
    assert game.register(bob)["status"] == 201 and game.sign_out()["ok"]
    line.real = judge
    assert not game.flush() and not game.player and not path.exists()

    path = set_aside(bob)
    kept = json.loads(path.read_text())
    for days, stays in (29, True), (31, False):
        path.write_text(json.dumps({**kept, "since": kept["since"] - days * 86400}))
        game.flush()
        assert path.exists() == stays


@pytest.mark.parametrize("by_code", [False, True])
def test_a_merged_players_runs_follow_them(game, judge, line, table, ada, bob, by_code):
    game.open(line.url).register(ada)
    heir, ticket = vouch(judge, bob), game.ticket(table.id)
    line.faults["runs"] = [problem(500, "internal")]
    assert play(game, table, 1)["queued"]
    judge.admin("POST", f"/players/{heir['id']}/merge", {"from": game.player["id"]}).expect(200)
    if by_code:
        game.sign_out()
        game.link(judge.post("/v1/players/me/link-codes", {}, token=heir["token"]).json["code"])
    else:
        game.use_token(heir["token"])
    assert play(game, table, 2, ticket=ticket["id"], seed=ticket["seed"])["status"] == 201
    assert statuses(game.flush()) == [201] and owners(table) == {1: bob, 2: bob}


def test_a_strangers_ban_costs_the_guest_no_run(game, judge, line, table, ada, bob):
    play(game.open(line.url, ada, guest=True), table, 1)
    judge.admin("POST", f"/players/{table.add(ada, 2)['player']['id']}/ban").expect(200)
    assert play(game, table, 3)["queued"]
    assert game.register(bob)["ok"] and statuses(game.flush()) == [201]
    assert owners(table) == {1: bob, 2: f"({ada})", 3: bob}


def test_a_run_waits_for_the_player_who_made_it(game, judge, line, table, ada, bob):
    game.open(line.url).use_token(vouch(judge, ada)["token"])
    ticket = game.ticket(table.id)
    line.down = True
    assert play(game, table, 1)["queued"] and game.queued == 1
    assert game.sign_out()["code"] == "offline" and not game.player
    line.down = False
    game.register(bob)
    in_progress = play(game, table, 2, ticket=ticket["id"], seed=ticket["seed"])
    assert in_progress["code"] == "signed_out" and in_progress["queued"]
    assert not game.flush() and game.queued == 0 and owners(table) == {}

    game.open(line.url, folder=game.folder).use_token(vouch(judge, ada)["token"])
    assert statuses(game.flush()) == [201, 201] and owners(table) == {1: ada, 2: ada}


def test_a_run_made_before_registering_stays_with_its_name(game, line, table, ada, bob):
    line.down = True
    play(game.open(line.url, "a first thought"), table, 1)
    assert game.register(ada)["code"] == "offline"
    line.down = False
    play(game.open(line.url, bob, folder=game.folder), table, 2)
    assert not game.flush() and owners(table) == {2: bob}
    game.sign_out()
    game.register(ada)
    assert statuses(game.flush()) == [201] and owners(table) == {1: ada, 2: bob}


def test_a_guest_brings_their_own_runs(game, judge, line, table, ada, bob):
    play(game.open(line.url, bob, guest=True), table, 1)
    table.add(ada, 2)
    play(game.open(line.url, ada, guest=True, folder=game.folder), table, 3)
    game.open(line.url, ada, guest=True, folder=game.folder)
    line.faults["runs"] = [lose_reply] * 4 + [cut] * 4
    assert play(game, table, 4)["queued"] and play(game, table, 5)["queued"]
    ticket = game.ticket(table.id)

    assert game.register(judge.register("not " + ada)["name"])["code"] == "name_taken"
    line.faults["guest-runs"] = [problem(503, "overloaded")]
    name = ada + " L"
    assert game.register(name)["ok"]
    assert sorted(statuses(game.open(line.url, folder=game.folder).flush())) == [200, 201]
    assert play(game, table, 6, ticket=ticket["id"], seed=ticket["seed"])["status"] == 201
    assert owners(table) == {1: f"({bob})", 2: f"({ada})", 3: name, 4: name, 5: name, 6: name}
    assert game.bring(bob)["body"]["brought"] == 1 and "proof" not in game.saved()


def test_a_stranger_who_registers_the_name_costs_the_guest_nothing(game, judge, line, table, ada):
    play(game.open(line.url, ada, guest=True), table, 1)
    judge.register(ada)
    assert play(game.open(line.url, ada, guest=True, folder=game.folder), table, 2)["ok"]


def test_two_processes_keep_one_player_and_every_run(game, other, judge, line, table, ada, bob):
    def overtaken(forward):
        other.register(bob)
        return forward()

    other.open(line.url, folder=game.open(line.url).folder)
    line.faults["players"] = [overtaken]
    assert game.register(ada)["body"]["name"] == bob and game.player == other.player
    judge.register(ada)

    # The second changes its player. The first goes on with its own, until that token ends.
    first, third = game.player, vouch(judge, "third " + ada)
    other.use_token(third["token"])
    line.down = True
    assert play(game, table, 1)["queued"] and play(other, table, 2)["queued"]
    line.down = False
    assert statuses(game.flush()) == [201]
    judge.request("DELETE", "/v1/players/me/tokens/current", token=first["token"]).expect(204)
    assert game.link_code()["status"] == 401
    assert statuses(other.open(line.url, folder=game.folder).flush()) == [201]
    assert owners(table) == {1: bob, 2: third["name"]}


def test_two_registrations_that_are_answered_at_once_leave_one_player(game, other, judge, line):
    together = threading.Barrier(2, timeout=PATIENCE)

    def at_once(forward):
        answer = forward()
        together.wait()
        return answer

    for _ in range(3):
        names = [f"twin {next(NUMBERS)}" for _ in range(2)]
        other.open(line.url, folder=game.open(line.url).folder)
        line.faults["players"] = [at_once] * 2
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda session, name: session.register(name), (game, other), names))
        assert game.player == other.player == json.loads(game.saved())
        names.remove(game.player["name"])
        judge.register(*names)


def test_a_process_waits_for_the_lock_of_one_that_lives(game, judge, line, ada, bob):
    folder, first = game.open(line.url).folder, judge.register(bob)
    folder.mkdir(exist_ok=True)
    dead, live = (folder / f"lock-{int(time.time()) + ahead}-1.json" for ahead in (-60, 8))
    for lock in dead, live:
        lock.write_text("{}")
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(game.register, ada)
        wait_until(lambda: not dead.exists(), "the game to try for the lock")
        (folder / "player.json").write_text(json.dumps(first))
        live.unlink(missing_ok=True)
    assert reply.result()["body"]["name"] == bob and game.player["token"] == first["token"]


def test_the_queue_goes_out_by_itself_and_the_game_hears(game, line, table, ada):
    def as_pending(forward):
        return Answer(202, {**json.loads(forward().body), "status": "pending"})

    def verdicts():
        game.look()
        return {reply["key"]: (reply["board"], reply["code"] or reply["body"]["status"])
                for reply in game.heard if not reply["queued"]}

    def slow_verdict(forward):
        answer = as_pending(forward)
        line.faults[answer.body["id"]] = [Answer(200, answer.body)] * 5
        return answer

    game.open(line.url, ada, flush_ms=20)
    line.down = True
    good = play(game, table, 1)["key"]
    bad = game.submit(table.id, replay={**tally.replay(2), "score": 3})["key"]
    line.down = False
    expected = {good: (table.id, "accepted"), bad: (table.id, "score_mismatch")}
    wait_until(lambda: verdicts() == expected)
    assert game.queued == 0

    line.faults["runs"] = [slow_verdict]
    slow = play(game, table, 4)
    assert slow["body"]["status"] == "pending"
    wait_until(lambda: verdicts()[slow["key"]] == (table.id, "accepted"))
    assert [path.name for path in game.folder.iterdir()] == ["player.json"]


def without_pause(forward):
    answer = forward()
    return Answer(answer.status, {**json.loads(answer.body), "interval": 0})


def in_the_browser(game, judge, providers, subject, name=None, accept=True):
    """What a player does with what the game shows, while it asks."""
    def fault(forward):
        check, url = game.shown.get(timeout=PATIENCE)
        back = providers.approve(url, subject, name)
        proved = judge.post("/v1/sign-ins/callback", back).expect(200).json
        assert proved["check"] == check
        judge.post("/v1/sign-ins/confirmation", {
            "state": back["state"], "confirmation": proved["confirmation"], "accept": accept})
        return forward()
    return fault


def test_a_game_opens_the_browser_and_waits(game, judge, providers, line, ada):
    subject, table = str(next(NUMBERS)), Table(judge, signed_in=True)
    reply = play(game.open(line.url, ada, guest=True), table, 1)
    assert reply["code"] == "sign_in_required" and reply["queued"]

    line.faults["sign-ins"] = [without_pause]
    assert game.call("sign_in", "discord", cancel=True)["code"] == "cancelled"
    game.shown.get(timeout=PATIENCE)
    line.faults["sign-ins"] = [
        without_pause, in_the_browser(game, judge, providers, subject, accept=False)]
    assert game.sign_in("discord")["status"] == 401 and not game.player

    line.faults["sign-ins"] = [without_pause, None, cut, problem(503, "overloaded"),
                               in_the_browser(game, judge, providers, subject)]
    assert game.sign_in("discord")["status"] == 201
    assert statuses(game.flush()) == [201] and owners(table) == {1: ada}


def test_a_player_adds_providers_and_comes_back_by_steam(game, other, judge, providers, line, ada):
    steam_id = str(76561198000000000 + next(NUMBERS))
    game.open(line.url).register(ada)
    player = game.player
    assert game.sign_in_with_steam("00ff")["status"] == 401 and game.player == player
    assert game.sign_in_with_steam(providers.token(steam_id, "x"))["ok"] and game.player == player
    line.faults["identities"] = [without_pause]
    line.faults["sign-ins"] = [in_the_browser(game, judge, providers, steam_id)]
    assert game.sign_in("discord")["ok"] and game.player == player
    added = judge.get("/v1/players/me/identities", token=player["token"]).json["identities"]
    assert {each["provider"] for each in added} == {"discord", "steam"}

    assert other.open(line.url).sign_in_with_steam(providers.token(steam_id, "x"))["ok"]
    judge.request("DELETE", "/v1/players/me/tokens", token=other.player["token"])
    assert game.sign_in_with_steam(providers.token(steam_id, "x"))["ok"]
    assert game.player["id"] == other.player["id"] == player["id"] and game.player != player


@pytest.mark.parametrize("next_player_first", [False, True])
@pytest.mark.parametrize("saved", sorted(ROOT.glob("tests/releases/*/sdks")),
                         ids=lambda path: path.parent.name)
def test_what_a_release_saved_opens_whole(game, judge, line, table, ada, bob, saved,
                                          next_player_first):
    """Each folder is as that SDK left it, with a player, their run and a guest's. The id, the
    token and the board are changed to this server's. Both Godots open 1.0.0's one."""
    old = saved / game.engine.name
    old = old if old.exists() else saved / {"godot3": "godot"}[game.engine.name]
    was, player = json.loads((old / "player.json").read_text()), vouch(judge, ada)
    folder = game.open(line.url).folder
    folder.mkdir(exist_ok=True)
    for path in old.iterdir():
        text = path.read_text().replace(was["token"], player["token"])
        (folder / path.name).write_text(
            text.replace(was["id"], player["id"]).replace("old-board", table.id))

    game.open(line.url, folder=folder)
    assert game.player["token"] == player["token"] and game.queued == 2
    if next_player_first:
        game.sign_out()
        game.register(bob)
        assert statuses(game.flush()) == [201]
        game.use_token(vouch(judge, ada)["token"])
    assert set(statuses(game.flush())) == {201} and game.queued == 0
    assert owners(table) == {11: ada, 12: "(visitor)"}
