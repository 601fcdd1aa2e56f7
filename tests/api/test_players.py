"""Names, tokens, bans and erasure."""

import concurrent.futures

import pytest

from harness.tables import Table, decide


def register(server, name):
    return server.post("/v1/players", {"name": name})


def act(server, player, action):
    return server.admin("POST", f"/players/{player['id']}/{action}", {"reason": f"why {action}"})


def vouch(server, **fields):
    return server.admin("POST", "/players", fields)


@pytest.mark.parametrize("name", [
    "Zoë", "山田太郎", "محمد", "می\u200cخواهم", "नमस्ते", "Ὀδυσσεύς", "👩\u200d🚀", "x", "<b>'\"\\",
    "𠮷" * 32, "ﷺ" * 32,
])
def test_names_work_in_any_script(tally_server, name):
    player = tally_server.register(name)
    assert tally_server.get(f"/v1/players/{player['id']}").json["name"] == name
    register(tally_server, name).expect(409, "name_taken")


def test_a_name_is_composed_and_trimmed(tally_server):
    assert tally_server.register("  Rene\u0301e\u3000")["name"] == "Renée"
    assert tally_server.register("e\u0301" * 32)["name"] == "é" * 32


@pytest.mark.parametrize("name", [
    None, "", "   ", "x" * 33, "x" * 5000, "a\nb", "a\tb", "a\x1bb", "a\x7f", "a\x85", "a\u2028b",
    "\u202eada", "a\u2066b", "a\u200fb", "a\u200bb", "\u3164", "\u2800", "\u200d", "\u0301",
    "a\uffff", "\U0001d159", "champ\U0001d159", "ch\ufffcamp", "champ\U00013441", ["ada"],
])
def test_a_bad_name_is_refused(tally_server, name):
    assert "name" in register(tally_server, name).expect(400, "invalid_request").json["detail"]


@pytest.mark.parametrize("name, alike", [
    ("paypal", ["PayPal", "pаypаl", "РАYРАL", "paypaI", "paypa1", "ｐａｙｐａｌ", "pay\u200dpal"]),
    ("Bill", ["BILL", "BiII", "Вill"]),
    ("Straße", ["STRASSE"]),
    ("modern art", ["rnodern art", "modern  art", "modern\u00a0art"]),
])
def test_names_that_look_alike_are_one_name(tally_server, name, alike):
    board = Table(tally_server)
    tally_server.register(name)
    for other in alike:
        register(tally_server, other).expect(409, "name_taken")
        board.offer(other, 1).expect(409, "name_taken")


def test_names_that_differ_are_two(tally_server):
    names = ["mail", "mall", "Jose", "José", "nina", "viva", "k1", "k2"]
    assert len({tally_server.register(name)["id"] for name in names}) == len(names)


def test_a_name_registered_at_once_goes_to_one(tally_server):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda name: register(tally_server, name), ["race", "RACE"] * 4)
        assert sorted(reply.status for reply in replies) == [201] + [409] * 7


def test_registering_a_guests_name_inherits_nothing_and_closes_it(tally_server):
    board = Table(tally_server)
    guest = board.add("Grace", 5)["player"]
    assert guest["guest"] and board.add("grace", 6)["player"] == guest
    player = tally_server.register("Grace")
    assert tally_server.get("/v1/players/me/runs", token=player["token"]).json["runs"] == []
    board.offer("Grace", 7).expect(409, "name_taken")
    assert board.add(player, 1)["player"] == {"id": player["id"], "name": "Grace", "guest": False}
    assert board.rows() == [(1, "Grace", 6), (2, "Grace", 1)]


def test_a_rename_shows_at_once_and_frees_the_old_name(tally_server):
    board = Table(tally_server)
    player, other = tally_server.register("before"), tally_server.register("other")
    board.add(player, 5)
    assert board.rows() == board.rows() == [(1, "before", 5)]

    def rename(name, token=player["token"], id="me"):
        return tally_server.request("PATCH", f"/v1/players/{id}", {"name": name}, token=token)

    rename("0ther").expect(409, "name_taken")
    rename("after", token=None).expect(401)
    rename("after", token=other["token"], id=player["id"]).expect(403)
    assert rename("Before").expect(200).json["name"] == "Before"
    rename("after", id=player["id"]).expect(200)
    assert board.rows() == [(1, "after", 5)]
    tally_server.register("before")


def test_a_new_token_ends_the_old_one(tally_server):
    old = tally_server.register("rotor")
    new = tally_server.post("/v1/players/me/token", token=old["token"]).expect(200).json
    tally_server.get("/v1/players/me", token=old["token"]).expect(401, "unauthorized")
    me = tally_server.get("/v1/players/me", token=new["token"]).expect(200).json
    assert me == {key: old[key] for key in ("id", "name", "guest", "created_at")}


def test_tokens_are_kept_only_as_hashes(own_tally_server, runjudge):
    server = own_tally_server
    player = server.register("secretive")
    Table(server).add(player, 5)
    server.stop()
    kept = runjudge("export", *server.storage_flags).stdout.encode() + server.log.encode()
    kept += b"".join(path.read_bytes() for path in server.data.iterdir() if path.is_file())
    assert b"secretive" in kept and player["token"][4:].encode() not in kept


def test_history_is_accepted_runs_newest_first(tally_server):
    board, player = Table(tally_server), tally_server.register("historian")
    runs = [board.add(player, score)["id"] for score in (3, 1, 2)]
    decide(tally_server, runs.pop(1), "remove")
    listed = tally_server.get(f"/v1/players/{player['id']}/runs").json["runs"]
    assert [run["id"] for run in listed] == runs[::-1]


def test_a_ban_hides_a_player_on_every_route_until_it_is_lifted(tally_server, bot):
    server, board = tally_server, Table(tally_server)
    player = server.register("cheat")
    board.add(player, 9)
    board.add("fair", 5)
    run = server.upload(bot(frames=60), token=player["token"]).expect(201).json["id"]
    paths = [f"/v1/runs/{run}{end}" for end in ("", "/replay", "/clip.zip")]
    paths += [f"/v1/players/{player['id']}{end}" for end in ("", "/runs")]
    before = board.rows()
    assert [server.get(path).status for path in paths] == [200] * len(paths)

    assert act(server, player, "ban").expect(200).json["banned"]
    assert [server.get(path).status for path in paths] == [404] * len(paths)
    server.get(f"/v1/runs/{run}/clip.png").expect(404)
    assert "cheat" not in server.get(f"/runs/{run}").text
    assert board.rows() == [(1, "fair", 5)] and server.entries() == []
    assert board.rows(around=player["id"]) == board.rows(players=player["id"]) == []
    board.offer(player, 10).expect(403, "banned")
    server.request("PATCH", "/v1/players/me", {"name": "new"}, token=player["token"]).expect(403)
    board.put(tiebreak={"metric": "frames"}).expect(200)
    assert board.rows() == [(1, "fair", 5)]

    act(server, player, "unban").expect(200)
    assert [server.get(path).status for path in paths] == [200] * len(paths)
    assert board.rows() == before
    events = server.admin("GET", "/audit", query={"player": player["id"]}).json["events"]
    assert [event["reason"] for event in events] == ["why unban", "why ban"]


def test_a_guest_can_be_banned(tally_server):
    board = Table(tally_server)
    act(tally_server, board.add("vandal", 5)["player"], "ban").expect(200)
    board.offer("VANDAL", 6).expect(403, "banned")
    assert board.rows() == []


def test_erasure_takes_a_player_and_all_their_runs(own_tally_server, runjudge):
    server = own_tally_server
    boards, player = [Table(server), Table(server)], server.register("forget me")
    runs = [board.add(player, 9, noise=n)["id"] for n, board in enumerate(boards)]
    boards[0].add("stays", 1)
    server.post(f"{boards[0].path}/tickets", token=player["token"]).expect(201)
    assert boards[0].page()["total"] == 2

    server.request("DELETE", "/v1/players/me", token=player["token"]).expect(204)
    assert [board.rows() for board in boards] == [[(1, "stays", 1)], []]
    for path in (f"/players/{player['id']}", *(f"/runs/{run}" for run in runs)):
        server.admin("GET", path).expect(404)
    boards[0].offer(player, 1).expect(401)
    assert server.admin("GET", "/audit").json["events"][0].items() >= {
        "action": "erase", "actor": "player", "player": player["id"]}.items()
    assert "forget" not in runjudge("export", *server.storage_flags).stdout
    server.register("forget me")


def test_a_ban_outlasts_erasure(tally_server):
    server = tally_server
    player = vouch(server, name="phoenix", external_id="steam:13").expect(201).json
    act(server, player, "ban").expect(200)
    vouch(server, external_id="steam:13").expect(403, "banned")
    server.request("DELETE", "/v1/players/me", token=player["token"]).expect(204)

    register(server, "Ph0enix").expect(403, "banned")
    Table(server).offer("phoenix", 1).expect(403, "banned")
    vouch(server, name="ashes", external_id="steam:13").expect(403, "banned")
    act(server, player, "unban").expect(200)
    act(server, player, "unban").expect(404)
    vouch(server, name="phoenix", external_id="steam:13").expect(201)


def test_a_backend_vouches_for_the_same_player_each_time(tally_server):
    server = tally_server
    first = vouch(server, name="studio", external_id=76561198000000001).expect(201).json
    again = vouch(server, name="renamed", external_id="76561198000000001").expect(200).json
    assert again["id"] == first["id"]
    assert server.get("/v1/players/me", token=again["token"]).json["name"] == "renamed"
    assert "76561198000000001" not in server.get(f"/v1/players/{first['id']}").text
    server.get("/v1/players/me", token=first["token"]).expect(200)
    vouch(server, external_id="2").expect(400)
    vouch(server, name="no id").expect(400)
    server.post("/v1/admin/players", {"name": "x", "external_id": "3"},
                token=again["token"]).expect(401)


def test_a_name_never_keeps_a_vouched_player_out(tally_server):
    server, board = tally_server, Table(tally_server)
    first, second = (vouch(server, name="Sam", external_id=id).expect(201).json for id in "st")
    board.add(first, 2)
    board.add(second, 1)
    for name in "Sam", "\u202e":
        assert vouch(server, name=name, external_id="t").expect(200).json["name"] == "Sam 2"
    assert board.rows() == [(1, "Sam", 2), (2, "Sam 2", 1)]
    vouch(server, name="Samuel", external_id="s").expect(200)
    vouch(server, name="Sam", external_id="t").expect(200)
    assert board.rows() == [(1, "Samuel", 2), (2, "Sam", 1)]


def edit(server, player, **fields):
    return server.admin("PATCH", f"/players/{player['id']}", fields)


def test_an_admin_takes_a_name_away_for_good_and_keeps_the_scores(tally_server):
    server, board = tally_server, Table(tally_server)
    player = vouch(server, name="rude", external_id="r").json
    board.add(player, 5)
    guest = board.add("rude guest", 4)["player"]
    board.add("mild guest", 3)
    server.register("in use")
    edit(server, player, name="In Use").expect(409, "name_taken")
    edit(server, guest, name="mild guest").expect(409, "name_taken")
    edit(server, player).expect(400)
    edit(server, player, name="polite", reason="rude").expect(200)
    edit(server, guest, name="polite guest").expect(200)

    vouch(server, name="rude", external_id="r").expect(200)
    server.request("PATCH", "/v1/players/me", {"name": "RUDE"}, token=player["token"]).expect(409)
    assert board.rows() == [(1, "polite", 5), (2, "polite guest", 4), (3, "mild guest", 3)]


def test_an_admin_links_an_external_id(tally_server):
    server = tally_server
    player, other = server.register("from launch"), server.register("also from launch")
    edit(server, player, external_id="steam:99").expect(200)
    assert vouch(server, external_id="steam:99").expect(200).json["id"] == player["id"]
    assert "merge" in edit(server, other, external_id="steam:99").expect(409).json["detail"]
    edit(server, Table(server).add("no account", 1)["player"], external_id="g").expect(409)
    assert edit(server, player, name="From Launch").json["external_id"] == "steam:99"


def test_refused_words(own_tally_server):
    server, board = own_tally_server, Table(own_tally_server)
    earlier = server.register("villain from before")
    lists = server.admin("PUT", "/refused-words", {"words": "\ufeffvillain\r\n\r\n evil one ,悪者\n",
                                                   "whole_words": ["ass"]}).expect(200).json
    assert lists == {"words": ["villain", "evil one", "悪者"], "whole_words": ["ass"]}
    for name in ["xXVillainXx", "v1ll4in", "v.i.l.l.a.i.n", "vïllаin", "EvilOne", "大悪者", "ASS",
                 "big_a55", "a s s"]:
        assert "word" in register(server, name).expect(409, "name_taken").json["detail"]
    board.offer("villain", 1).expect(409, "name_taken")
    fine = server.register("classic villa")
    server.request("PATCH", "/v1/players/me", {"name": "ass"}, token=fine["token"]).expect(409)
    assert vouch(server, name="villain", external_id="v").json["name"].startswith("player ")
    board.add(earlier, 1)

    for wrong in {}, {"words": ["..."]}, {"words": [1]}, {"words": ["x"] * 2001}:
        server.admin("PUT", "/refused-words", wrong).expect(400)
    pasted = server.admin("PUT", "/refused-words", {"words": "one;two \tthree"}).expect(200).json
    assert pasted["words"] == ["one", "two", "three"]
    server.admin("PUT", "/refused-words", {"words": ""}).expect(200)
    assert server.admin("GET", "/refused-words").json == {"words": [], "whole_words": ["ass"]}
    server.register("villain")


def test_an_admin_finds_lists_and_erases_players(own_tally_server):
    server = own_tally_server
    ids = [Table(server).add("Ada", 1)["player"]["id"], server.register("ada")["id"],
           vouch(server, name="bob", external_id="b").json["id"]]

    def find(**query):
        page = server.admin("GET", "/players", query=query).expect(200).json
        return [player["id"] for player in page["players"]], page["next"]

    assert find(name="ADA") == ([ids[1], ids[0]], None)
    assert find(external_id="b") == find(name="bob", external_id="b") == ([ids[2]], None)
    assert find(name="ada", external_id="b") == ([], None)
    newest, cursor = find(limit=2)
    assert newest + find(limit=2, cursor=cursor)[0] == ids[::-1]
    server.admin("DELETE", f"/players/{ids[0]}").expect(204)
    server.admin("DELETE", f"/players/{ids[0]}").expect(404)
    assert find() == (ids[:0:-1], None)
