"""A player's tokens, link and recovery codes, and the download of their data."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import games as tally, runjudge
from harness.tables import Table, decide

addresses = (f"127.0.0.{n}" for n in itertools.count(2))


@pytest.fixture
def server(tally_server):
    return tally_server


def sign_in(server, source=None, **fields):
    return server.post("/v1/sign-ins", fields, source=source or next(addresses))


def link_code(server, player):
    return server.post("/v1/players/me/link-codes", token=player["token"]).expect(201).json["code"]


def link(server, player, **fields):
    return sign_in(server, code=link_code(server, player), **fields).expect(201).json


def devices(server, player):
    return server.get("/v1/players/me/tokens", token=player["token"]).expect(200).json["tokens"]


def works(server, *players):
    return [server.get("/v1/players/me", token=each["token"]).status == 200 for each in players]


def end(server, player, path=""):
    return server.request("DELETE", f"/v1/players/me/tokens{path}", token=player["token"])


def test_a_link_code_signs_in_one_more_device(server):
    board, first = Table(server), server.register("linker")
    code = link_code(server, first)
    assert re.fullmatch("[0-9A-Z]{4}-[0-9A-Z]{4}", code)
    typed = f" {code.lower().replace('-', ' – ').replace('0', 'o').replace('1', 'l')}\n"
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda source: sign_in(server, source, code=typed, device="Deck"),
                                [next(addresses)] * 6))
    [second] = [reply.json for reply in replies if reply.status == 201]
    assert (second["id"], second["name"]) == (first["id"], "linker")
    board.add(first, 1)
    server.advance(7200)
    board.add(second, 2)
    assert board.rows() == [(1, "linker", 2)]
    new, old = devices(server, second)
    assert [(each["device"], each["way"], each["current"]) for each in (new, old)] == [
        ("Deck", "code", True), (None, "registration", False)]
    assert new["used_at"] > new["created_at"] > old["used_at"]


def test_a_link_code_ends_with_time_a_newer_one_or_a_lost_device(server):
    player = server.register("expirer")
    older, newer = link_code(server, player), link_code(server, player)
    sign_in(server, code=older).expect(401, "unauthorized")
    server.advance(601)
    sign_in(server, code=newer).expect(401)
    thief = link(server, player)
    kept = link_code(server, thief)
    end(server, player, f"/{devices(server, player)[0]['id']}").expect(204)
    sign_in(server, code=kept).expect(401)


def test_devices_are_ended_one_by_one_or_all_at_once(server):
    first, stranger = server.register("many"), server.register("stranger")
    second, third, fourth = (link(server, first) for _ in range(3))
    renewed = server.post("/v1/players/me/token", token=fourth["token"]).expect(200).json
    assert works(server, first, fourth, renewed) == [True, False, True]
    ids = [each["id"] for each in devices(server, first)]
    end(server, stranger, f"/{ids[0]}").expect(404)
    server.get(f"/v1/players/{first['id']}/tokens", token=stranger["token"]).expect(403)
    end(server, first, f"/{ids[0]}").expect(204)
    end(server, third, "/current").expect(204)
    assert works(server, first, second, third, renewed) == [True, True, False, False]
    end(server, second).expect(204)
    assert works(server, first, second) == [False, True]


def test_a_game_that_signs_in_at_every_start_pushes_out_no_other_device(server):
    def vouch():
        return server.admin("POST", "/players", {"name": "daily", "external_id": "daily"}).json

    oldest = vouch()
    linked = link(server, oldest)
    newest = [vouch() for _ in range(63)]
    assert len(devices(server, linked)) == 64
    assert works(server, oldest, newest[0], newest[-1]) == [False, True, True]


def test_an_admin_ends_one_device(server):
    first = server.register("robbed")
    second, path = link(server, first), f"/players/{first['id']}/tokens"
    for device in "", devices(server, server.register("bystander"))[0]["id"]:
        server.admin("DELETE", path, {"device": device}).expect(404)
    flags = "--url", server.url, "--data", server.data
    stolen = devices(server, first)[0]["id"]
    assert stolen in runjudge("admin", "player", first["id"], *flags).stdout
    runjudge("admin", "sign-out", first["id"], "--device", stolen, *flags)
    assert works(server, first, second) == [True, False]
    sign_in(server, recovery=first["recovery"]).expect(201)


def test_a_recovery_code_lasts_until_it_is_replaced(server):
    player = server.register("forgetful")
    for typed in player["recovery"], player["recovery"].lower().replace("-", ""):
        found = sign_in(server, recovery=typed).expect(201).json
        assert found["id"] == player["id"] and works(server, player, found) == [True, True]
    new = server.post("/v1/players/me/recovery", token=found["token"]).expect(201).json
    for wrong in player["recovery"], "", "-":
        sign_in(server, recovery=wrong).expect(401)
    assert "this has 23" in sign_in(server, code=new["recovery"][1:]).expect(401).json["detail"]
    full_width = "".join(chr(ord(letter) + 0xfee0) for letter in new["recovery"].lower())
    sign_in(server, code=full_width).expect(201)
    sign_in(server, **new).expect(201)

    server.admin("POST", f"/players/{player['id']}/ban").expect(200)
    sign_in(server, **new).expect(403, "banned")
    server.post("/v1/players/me/link-codes", token=found["token"]).expect(403, "banned")


def test_guesses_are_limited_even_where_other_requests_are_not(server):
    player, guesser = server.register("guessed at"), next(addresses)
    for _ in range(12):
        sign_in(server, guesser, recovery=player["recovery"]).expect(201)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda n: sign_in(server, guesser, code=f"{n:08}"), range(30))
        assert sorted(reply.status for reply in replies) == [401] * 10 + [429] * 20
    code = link_code(server, player)
    assert int(sign_in(server, guesser, code=code).expect(429).headers["Retry-After"]) <= 60
    sign_in(server, guesser, recovery=player["recovery"]).expect(429)
    sign_in(server, recovery=player["recovery"]).expect(201)
    server.advance(61)
    sign_in(server, guesser, code=code).expect(201)


def test_an_admin_gets_a_stolen_player_back(server):
    thief, guest = server.register("stolen"), Table(server).add("only a guest", 1)["player"]
    server.admin("DELETE", f"/players/{thief['id']}/tokens", {"reason": "stolen"}).expect(204)
    sign_in(server, recovery=thief["recovery"]).expect(401)
    code = server.admin("POST", f"/players/{thief['id']}/link-codes").expect(201).json["code"]
    owner = sign_in(server, code=code).expect(201).json
    assert works(server, thief, owner) == [False, True]
    record = server.admin("GET", f"/players/{thief['id']}").json
    assert [each["way"] for each in record["tokens"]] == ["code"] and not record["has_recovery"]
    events = server.admin("GET", "/audit", query={"player": thief["id"]}).json["events"]
    assert [event["action"] for event in events] == ["link_code", "signed_out"]
    server.admin("POST", f"/players/{guest['id']}/link-codes").expect(409)


def test_secrets_are_not_stored_and_the_rest_survives_an_export(own_tally_server, start_server):
    server = own_tally_server
    player = server.post("/v1/players", {"name": "moved", "device": "a telltale"}).json
    code, proof = link_code(server, player), Table(server).add("guest", 1)["proof"]
    key = server.admin("POST", "/keys", {"name": "kept", "role": "moderator"}).json["token"]
    export = runjudge("export", *server.storage_flags).stdout
    for secret in player["recovery"], code, proof, key:
        assert secret not in export + server.log and secret.replace("-", "") not in export

    server.stop()
    runjudge("import", "-", "--force", *server.storage_flags, input=export)
    server.start()
    sign_in(server, code=code).expect(201)
    found = sign_in(server, recovery=player["recovery"]).expect(201).json
    server.get("/v1/admin/queue", token=key).expect(200)
    assert server.post("/v1/players/me/guest-runs", {"proof": proof},
                       token=player["token"]).json == {"brought": 1}
    link_code(server, player)
    server.request("DELETE", "/v1/players/me", token=found["token"]).expect(204)
    assert works(server, player, found) == [False, False]
    sign_in(server, recovery=player["recovery"]).expect(401)
    assert "telltale" not in runjudge("export", *server.storage_flags).stdout


def test_a_player_downloads_all_that_is_stored(server):
    board = Table(server, replays="private", duplicates="flag")
    player = server.admin("POST", "/players", {"name": "curious", "external_id": "ext:7"}).json
    board.add("first", 4, noise=1)
    copied = board.add(player, 4, noise=1)["id"]
    rejected = server.upload(tally.replay(1), board.id, token=player["token"], score=2).json["run"]
    # Together these are larger than the pieces in which the file is written.
    large = [board.add(player, n, frames=300, meta={"note": "x" * 4000})["id"] for n in range(70)]
    decide(server, large[0], "remove")
    ticket = server.post(f"{board.path}/tickets", token=player["token"]).json
    server.post(f"/v1/tickets/{ticket['id']}/seals", {"frame": 5, "hash": "ab" * 32}).expect(201)
    key = server.admin("POST", "/keys", {"name": "Morgan", "role": "moderator"}).json["token"]
    server.post(f"/v1/admin/players/{player['id']}/ban", {"reason": "copies"}, token=key)

    reply = server.get("/v1/players/me/data", token=player["token"]).expect(200)
    data = reply.json
    assert "attachment" in reply.headers["Content-Disposition"]
    assert data["player"].items() >= {"external_id": "ext:7", "banned": True}.items()
    assert [each["run"]["id"] for each in data["runs"]] == [*large[::-1], rejected, copied]
    assert data["runs"][-2]["replay"]["inputs"] == tally.replay(1)["inputs"]
    assert [seal["hash"] for seal in data["tickets"][0]["seals"]] == ["ab" * 32]
    assert [(event["action"], event["reason"]) for event in data["events"]] == [
        ("ban", "copies"), ("remove", None), ("vouch", None)]
    assert len(data["tokens"]) == 1
    assert [flag["code"] for flag in data["runs"][-1]["run"]["flags"]] == ["copied"]
    assert not any(word in reply.text for word in ["Morgan", ticket["id"]])

    whole = server.admin("GET", f"/players/{player['id']}/data").expect(200).json
    assert whole["runs"] == data["runs"] and whole["events"][0]["actor"] == "Morgan"
    server.get(f"/v1/players/{player['id']}/data").expect(401)
    server.get(f"/v1/players/{player['id']}/data", token=server.register("nosy")["token"]
               ).expect(403)
