"""Guests' proofs, and moving runs: a guest's to their player, and one player's to another."""

import contextlib
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import games as tally, runjudge, wait_until
from harness.fill import fill
from harness.receiver import Hook
from harness.tables import Table


@pytest.fixture
def server(tally_server):
    yield tally_server
    runjudge("check", *tally_server.storage_flags)


def post(board, name, score, source=None, noise=None, **fields):
    return board.server.upload(tally.replay(score, noise=noise), board.id, guest=name,
                               source=source, **fields)


def bring(server, player, proof):
    reply = server.post("/v1/players/me/guest-runs", {"proof": proof}, token=player["token"])
    return reply.expect(200).json["brought"]


def scores(server, player):
    runs = server.admin("GET", "/runs", query={"player": player["id"], "limit": 1000}).json["runs"]
    return sorted(run["claimed_score"] for run in runs)


def merge(server, target, source):
    return server.admin("POST", f"/players/{target['id']}/merge", {"from": source["id"]})


def take_ticket(board, **options):
    return board.server.post(f"{board.path}/tickets", **options).expect(201).json


def spend(board, ticket, score, **poster):
    board.server.advance(5)
    return board.server.upload(tally.replay(score, seed=ticket["seed"]), board.id,
                               ticket=ticket["id"], **poster)


def test_a_guest_brings_their_runs_and_nobody_elses(server):
    boards = Table(server), Table(server)
    first = post(boards[0], "Ada", 5).expect(201).json
    proof = first["proof"]
    assert post(boards[1], "ada", 7, proof=proof).json["proof"] == proof
    assert post(boards[1], "ada", 2, proof=proof).status == 201
    strangers = post(boards[0], "Ada", 9).json["proof"]
    assert strangers != proof and "proof" not in post(boards[0], "Ada", 5).expect(200).json
    assert proof not in server.get(f"/v1/runs/{first['id']}").text

    player = server.post("/v1/players", {"name": "Ada", "proof": proof}).expect(201).json
    assert player["brought"] == 3 and scores(server, player) == [2, 5, 7]
    assert [(entry["value"], entry["player"]["guest"]) for entry in boards[0].page()["entries"]
            ] == [(9, True), (5, False)]
    assert boards[1].page()["entries"][0]["player"]["id"] == player["id"]
    assert boards[0].offer(player, 5).expect(200).json["id"] == first["id"]
    assert bring(server, server.register("latecomer"), proof) == 0
    assert bring(server, server.register("the other Ada"), strangers) == 1
    server.admin("GET", f"/players/{first['player']['id']}").expect(404)
    post(boards[0], "Bea", 1, proof="guessable").expect(400)


def test_a_run_in_progress_posts_after_its_guest_registers(server):
    board = Table(server, seed="ticket")
    tickets = [take_ticket(board, body={"guest": "Cy"}) for _ in range(2)]
    player = server.post("/v1/players", {"name": "Cy", "proof": tickets[0]["proof"]}).json
    run = spend(board, tickets[0], 3, token=player["token"]).expect(201).json
    assert run["player"]["id"] == player["id"]
    spend(board, tickets[0], 4, token=server.register("Cy's friend")["token"]).expect(422)
    as_guest = spend(board, tickets[1], 5, guest="Cy", proof=tickets[1]["proof"]).expect(201).json
    assert as_guest["player"]["guest"] and bring(server, player, as_guest["proof"]) == 1
    assert board.rows() == [(1, "Cy", 5)]
    assert len(server.get("/v1/players/me/data", token=player["token"]).json["tickets"]) == 2


def test_a_stranger_who_registers_the_name_costs_the_guest_nothing(server):
    board = Table(server)
    proof = post(board, "Di", 1).json["proof"]
    elsewhere = post(board, "not Di", 1).json["proof"]
    stranger = server.register("Di")
    post(board, "Di", 2, proof=proof).expect(201)
    take_ticket(board, body={"guest": "Di", "proof": proof})
    for other in None, elsewhere:
        post(board, "Di", 3, proof=other).expect(409, "name_taken")
    server.admin("POST", f"/players/{stranger['id']}/ban").expect(200)
    server.admin("DELETE", f"/players/{stranger['id']}").expect(204)
    post(board, "Di", 4, proof=proof).expect(201)
    player = server.post("/v1/players", {"name": "Diana", "proof": proof}).json
    assert scores(server, player) == [1, 2, 4]


def test_a_game_that_sends_no_proof_posts_on_from_any_address(server):
    board = Table(server)
    for name, sources in ("Dot", ["127.0.0.2", None]), ("Don", [None]):
        for score, source in enumerate(sources):
            post(board, name, score, source=source).expect(201)
        server.register(name)
    for score, source in (3, "127.0.0.2"), (4, "127.0.0.3"):
        assert post(board, "Dot", score, source=source).expect(201).json["player"]["guest"]
        server.post(f"{board.path}/tickets", {"guest": "Dot"}, source=source).expect(201)
    # The registrant is no stranger to their own address, nor to a name that only they had used.
    post(board, "Dot", 5).expect(409, "name_taken")
    post(board, "Don", 5, source="127.0.0.3").expect(409, "name_taken")

    post(board, "Dee", 1).expect(201)
    server.request("PATCH", "/v1/players/me", {"name": "Dee"},
                   token=server.register("not yet Dee")["token"]).expect(200)
    post(board, "Dee", 2).expect(409, "name_taken")


def test_a_run_in_progress_posts_under_another_guest_name(server):
    board, proof = Table(server, seed="ticket"), "the proof of the new name"
    ticket = take_ticket(board, body={"guest": "Kay"})
    spend(board, ticket, 3, guest="Kit").expect(422, "ticket_invalid")
    assert spend(board, ticket, 3, guest="Kit", proof=proof).json["player"]["name"] == "Kit"
    registered = take_ticket(board, token=server.register("Kim")["token"])
    spend(board, registered, 4, guest="new to the server", proof=proof).expect(422)


# How the honest guest and the stranger post.
POSTERS = {"proofs": ({"proof": "the honest guest's proof"}, {"proof": "the stranger's own proof"}),
           "addresses": ({"source": "127.0.0.2"}, {"source": "127.0.0.3"})}


@pytest.mark.parametrize("way", POSTERS)
def test_a_ban_or_an_erasure_by_run_spares_the_other_guests(server, way):
    board, name, (honest, stranger) = Table(server), f"Lee by {way}", POSTERS[way]
    guest = post(board, name, 3, **honest).json["player"]
    cheated = [post(board, name, score, **stranger).json["id"] for score in (900, 800)]
    path = f"/players/{guest['id']}"
    server.admin("POST", f"{path}/ban", {"run": board.add("other", 1)["id"]}).expect(404)
    server.admin("POST", f"{path}/ban", {"run": ""}).expect(404)

    cheat = server.admin("POST", f"{path}/ban", {"run": cheated[1]}).expect(200).json
    assert cheat["banned"] and cheat["name"] == name and scores(server, cheat) == [800, 900]
    post(board, name, 901, **stranger).expect(403, "banned")
    assert post(board, name, 4, **honest).expect(201).json["player"] == guest
    assert board.rows() == [(1, name, 4), (2, "other", 1)]
    found = server.admin("GET", "/players", query={"name": name}).json["players"]
    assert [player["id"] for player in found] == [cheat["id"], guest["id"]]

    server.admin("DELETE", f"/players/{cheat['id']}").expect(204)
    again = post(board, name, 700, **stranger).expect(201).json["id"]
    server.admin("DELETE", path, {"run": again}).expect(204)
    assert scores(server, guest) == [3, 4] and board.rows()[0] == (1, name, 4)
    server.register(name)


@pytest.mark.parametrize("way", POSTERS)
def test_one_guest_is_let_off_the_ban_of_a_whole_name(server, way):
    board, name, (honest, stranger) = Table(server), f"Max by {way}", POSTERS[way]
    run = post(board, name, 3, **honest).json
    post(board, name, 900, **stranger).expect(201)
    path = f"/players/{run['player']['id']}"
    server.admin("POST", f"{path}/ban").expect(200)
    server.admin("POST", f"{path}/unban", {"run": run["id"]}).expect(200)
    assert board.rows() == [(1, name, 3)]
    post(board, name, 4, **honest).expect(201)
    assert post(board, name, 901, **stranger).status in (403, 409)


def test_a_ban_by_run_leaves_the_name_to_a_later_guest(server):
    board = Table(server)
    run = post(board, "Ned", 900).json
    path = f"/players/{run['player']['id']}"
    server.admin("POST", f"{path}/unban", {"run": run["id"]}).expect(200)
    runjudge("check", *server.storage_flags)
    runjudge("admin", "ban", run["player"]["id"], "--run", run["id"], "--url", server.url,
             "--data", server.data)
    assert server.admin("GET", path).json["banned"]
    post(board, "Ned", 901).expect(403, "banned")
    post(board, "Ned", 2, source="127.0.0.2").expect(201)
    assert board.rows() == [(1, "Ned", 2)]


def test_several_people_are_erased_only_when_that_is_meant(server):
    board = Table(server)
    run = post(board, "Oz", 1).json
    post(board, "Oz", 2, proof=run["proof"]).expect(201)
    post(board, "Oz", 3).expect(201)
    path = f"/players/{run['player']['id']}"
    assert "`everybody`" in server.admin("DELETE", path).expect(409).json["detail"]
    assert scores(server, run["player"]) == [1, 2, 3]
    runjudge("admin", "erase", run["player"]["id"], "--everybody", "--url", server.url,
             "--data", server.data)
    assert board.rows() == []


def test_a_proof_outlasts_a_merge_of_two_guests(server):
    board = Table(server)
    kept, merged = post(board, "Pat", 1).json, post(board, "Patty", 2).json
    merge(server, kept["player"], merged["player"]).expect(200)
    assert bring(server, server.register("Patricia"), merged["proof"]) == 1


def test_a_lower_keep_deletes_no_run_for_a_strangers(server):
    board = Table(server)
    first = post(board, "Eve", 2).json
    post(board, "Eve", 1, proof=first["proof"]).expect(201)
    for source, score in (None, 50), (None, 51), ("127.0.0.2", 60), ("127.0.0.2", 70):
        post(board, "Eve", score, source=source).expect(201)
    path = f"/boards/{board.id}"
    assert server.admin("PATCH", path, {"keep": 1}).expect(409).json["runs"] == 3
    server.admin("PATCH", path, {"keep": 1}, query={"delete_runs": "true"}).expect(200)
    wait_until(lambda: len(scores(server, first["player"])) <= 3)
    assert scores(server, first["player"]) == [2, 51, 70]


def test_erasure_reaches_what_was_said_of_a_former_guest(server):
    board = Table(server)
    alone, shared, strangers, merged = (
        post(board, name, score).json for score, name in enumerate(["Ann", "Bo", "Bo", "Cat"]))
    for run in alone, merged:
        server.admin("POST", f"/players/{run['player']['id']}/unban", {"reason": "Jo Doe wrote"})
    for run, reason in (shared, "Jo Doe's"), (strangers, "somebody else's"):
        server.admin("POST", f"/runs/{run['id']}/decision", {"action": "hold", "reason": reason})
    player, heir = server.register("Jo"), server.register("Jo on Steam")
    assert [bring(server, player, run["proof"]) for run in (alone, shared)] == [1, 1]
    merge(server, heir, player).expect(200)
    merge(server, heir, merged["player"]).expect(200)
    server.admin("DELETE", f"/players/{heir['id']}").expect(204)

    def reasons(run):
        events = server.admin("GET", "/audit", query={"player": run["player"]["id"]}).json["events"]
        return [event["reason"] for event in events]

    assert [reasons(run) for run in (alone, shared, merged)] == [
        ["[erased]"], ["somebody else's", "[erased]"], ["[erased]"]]


def test_keep_deletes_no_run_for_a_strangers(server):
    board = Table(server, keep=1)
    first = post(board, "Ed", 1).json
    post(board, "Ed", 50, proof="a stranger's own proof, long enough").expect(201)
    for score in 60, 70:
        post(board, "Ed", score, source="127.0.0.2").expect(201)
    assert scores(server, first["player"]) == [1, 50, 70]
    post(board, "Ed", 2, proof=first["proof"]).expect(201)
    assert scores(server, first["player"]) == [2, 50, 70]


def test_a_copy_under_the_guests_name_cannot_be_brought(server):
    boards = Table(server), Table(server), Table(server)
    proof = post(boards[0], "Flo", 9, noise=1).json["proof"]
    post(boards[1], "Flo", 9, noise=1, proof=proof).expect(201)
    copiers = post(boards[2], "Flo", 9, noise=1).expect(201).json["proof"]
    assert bring(server, server.register("copier"), copiers) == 0
    assert bring(server, server.register("Flo"), proof) == 2


def test_a_strangers_ban_costs_a_guest_no_run_and_the_stranger_gets_none_back(server):
    board = Table(server)
    honest, cheated, removed = (post(board, "Gus", score).json for score in (3, 900, 800))
    server.admin("POST", f"/runs/{removed['id']}/decision", {"action": "remove"}).expect(200)
    server.admin("POST", f"/players/{cheated['player']['id']}/ban").expect(200)
    post(board, "Gus", 4).expect(403, "banned")
    post(board, "Gus", 4, proof=honest["proof"]).expect(409, "name_taken")

    gus, cheat = server.register("Gustav"), server.register("cheat")
    hook = Hook(server, "held", board=board.id, events=["held"])
    assert bring(server, gus, honest["proof"]) == 1
    assert hook.told() == [("held", 3)]
    server.admin("DELETE", hook.path).expect(204)
    hook.receiver.close()
    assert [bring(server, cheat, run["proof"]) for run in (cheated, removed)] == [1, 1]
    assert board.rows() == [] and server.verdict(cheated["id"])["status"] == "held"
    server.get(f"/v1/runs/{removed['id']}").expect(404)
    event, = server.admin("GET", "/audit", query={"run": honest["id"]}).json["events"]
    assert (event["action"], event["reason"]) == ("hold", "brought from a banned guest")
    server.admin("POST", f"/runs/{honest['id']}/decision", {"action": "approve"}).expect(200)
    assert board.rows() == [(1, "Gustav", 3)]
    post(board, "Gus", 5).expect(403, "banned")


def test_a_merge_makes_one_player_of_two(server):
    board, other = Table(server), Table(server, seed="ticket")
    target = server.register("Hal")
    source = server.admin("POST", "/players", {"name": "Hal on Steam", "external_id": "h"}).json
    for who, score in (target, 3), (target, 5), (source, 5), (source, 8), ("between", 6):
        board.add(who, score)
    ticket = take_ticket(other, token=source["token"])
    server.admin("POST", f"/players/{source['id']}/ban", {"reason": "Hal on Steam is rude"})
    merge(server, target, source).expect(409)
    server.admin("POST", f"/players/{source['id']}/unban").expect(200)

    assert merge(server, target, source).expect(200).json["external_id"] == "h"
    assert board.rows() == [(1, "Hal", 8), (2, "between", 6)]
    assert scores(server, target) == [3, 5, 5, 8]
    assert spend(other, ticket, 1, token=source["token"]).json["player"]["id"] == target["id"]
    assert server.admin("POST", "/players", {"external_id": "h"}).json["id"] == target["id"]
    server.get(f"/v1/players/{source['id']}").expect(404)
    merge(server, target, source).expect(404)
    events = server.get("/v1/players/me/data", token=target["token"]).json["events"]
    assert [event["action"] for event in events] == ["merge", "unban", "ban", "vouch"]

    heir = server.admin("POST", "/players", {"name": "heir", "external_id": "i"}).json
    assert "external id" in merge(server, heir, target).expect(409).json["detail"]
    server.admin("PATCH", f"/players/{heir['id']}", {"external_id": None}).expect(200)
    merge(server, heir, target).expect(200)
    found = server.post("/v1/sign-ins", {"recovery": target["recovery"]}).expect(201).json
    assert sorted(found["merged"]) == sorted([source["id"], target["id"]])
    assert "merged" not in server.get(f"/v1/players/{heir['id']}").json
    server.request("DELETE", "/v1/players/me", token=found["token"]).expect(204)
    assert board.rows() == [(1, "between", 6)]
    assert "Hal on" not in runjudge("export", *server.storage_flags).stdout


def test_a_guest_is_merged_but_nobody_becomes_one(server):
    board, player = Table(server), server.register("Ivy")
    guest = board.add("Ivy's guest", 4)["player"]
    merge(server, guest, player).expect(409)
    merge(server, player, player).expect(409)
    server.admin("POST", f"/players/{player['id']}/merge").expect(400)
    merge(server, player, guest).expect(200)
    assert board.rows() == [(1, "Ivy", 4)]
    server.admin("GET", f"/players/{guest['id']}").expect(404)


def test_a_run_that_is_being_played_moves_too(start_server, games):
    folder = tally.install_command(games)
    server = start_server("--games", games)
    board, later = Table(server), {"Prefer": "respond-async"}
    target, source = server.register("target"), server.register("source")
    with tally.held(folder):
        runs = [post(board, "guest", 7, headers=later).expect(202).json,
                post(board, None, 9, headers=later, token=source["token"]).expect(202).json]
        wait_until(lambda: server.metrics()["runjudge_workers_busy"] > 0)
        assert bring(server, target, runs[0]["proof"]) == 1
        merge(server, target, source).expect(200)
    assert [server.verdict(run["id"])["status"] for run in runs] == ["accepted"] * 2
    assert board.rows() == [(1, "target", 9)]
    runjudge("check", *server.storage_flags)


def test_more_runs_than_one_batch_move(server):
    chance = random.Random(17)
    boards = [Table(server), Table(server, order="asc", outcomes=["playing"])]
    target, source = server.register("hoarder"), server.register("hoarder's alt")
    proof, played = "a proof that the game made itself", [[], []]
    for score in chance.sample(range(1, 10_000), 270):
        which = chance.randrange(2)
        post(boards[which], "hoarding", score, proof=proof).expect(201)
        played[which].append(score)
    stranger = post(boards[0], "hoarding", 0).json
    first = post(boards[0], "hoarding", played[0][0], proof=proof).expect(200).json
    path = f"/players/{first['player']['id']}"
    server.admin("POST", f"{path}/unban", {"run": first["id"]}).expect(200)
    assert scores(server, stranger["player"]) == [0]
    server.admin("DELETE", path).expect(204)
    assert bring(server, source, proof) == 270
    merge(server, target, source).expect(200)
    assert [board.rows() for board in boards] == [[(1, "hoarder", max(played[0]))],
                                                  [(1, "hoarder", min(played[1]))]]
    assert len(scores(server, target)) == 270


@pytest.mark.sqlite_only
def test_a_merge_goes_on_after_a_crash(start_server):
    server, count = start_server(), 8000
    source, target = server.register("prolific"), server.register("heir")
    fill(server, count)
    with contextlib.closing(sqlite3.connect(server.data / "runjudge.db")) as db, db:
        db.execute("UPDATE runs SET player = (SELECT number FROM players WHERE name = 'prolific')")
        db.execute("DELETE FROM bests")
    server.start()

    def has_runs(player):
        return server.admin("GET", "/runs", query={"player": player["id"], "limit": 1}).json["runs"]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(merge, server, target, source)
        wait_until(lambda: has_runs(target))
        server.kill()
    server.start()
    assert server.get("/v1/players/me", token=source["token"]).json["id"] == target["id"]
    wait_until(lambda: server.get(f"/v1/players/{source['id']}").status == 404)
    assert [entry["player"]["name"] for entry in server.entries()] == ["heir"]
    assert str(count + 1) in runjudge("check", *server.storage_flags).stdout
