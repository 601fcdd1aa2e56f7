"""The Game Jolt protocol, by hand and through the real joltite.js."""

import calendar
import contextlib
import hashlib
import itertools
import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import pytest

from harness import ROOT, wait_until
from harness import games as tally
from harness.tables import Table, decide

KEY = "my_awesome_private_key"
BASE = "/api/game/v1_2"
GAME_IDS = itertools.count(100)


def signed(url, more="", key=KEY, digest="md5"):
    return "&signature=" + hashlib.new(digest, (url + more + key).encode()).hexdigest()


class Game:
    """A Game Jolt game whose table 101 is a new board."""

    def __init__(self, server, enrol=True, **settings):
        self.server, self.id = server, next(GAME_IDS)
        self.board = Table(server, **settings)
        server.admin("PUT", f"/gamejolt/{self.id}", {
            "private_key": KEY, "tables": {"101": self.board.id, "102": "shmup"}, "primary": "101",
            "enrol": enrol}).expect(201)

    def send(self, path, posted=None, origin=None, key=KEY, digest="md5", **query):
        uri = f"{BASE}/{path}?{urlencode({'game_id': self.id, **query}, doseq=True)}"
        fields = "".join(name + str(value) for name, value in sorted(posted or [],
                                                                     key=lambda field: field[0]))
        uri += signed((origin or self.server.url) + uri, fields, key, digest)
        reply = self.server.post(uri, urlencode(posted)) if posted else self.server.get(uri)
        return reply.expect(200)

    def call(self, path, posted=None, **query):
        return self.send(path, posted, **query).json["response"]

    def ok(self, path, posted=None, **query):
        response = self.call(path, posted, **query)
        assert response["success"] == "true", response
        return response

    def refusal(self, path, posted=None, **query):
        response = self.call(path, posted, **query)
        assert response["success"] == "false", response
        return response["message"]

    def add(self, points, **query):
        """Waits for the verdict, which a loaded machine may not have by the time it answers."""
        self.ok("scores/add/", **{**score_of(points), **query})
        self.settle()

    def settle(self):
        for run in self.server.admin("GET", "/runs?status=pending").json["runs"]:
            self.server.verdict(run["id"])

    def lasting_refusal(self, **query):
        self.call("scores/add/", **query)
        self.settle()
        return self.refusal("scores/add/", **query)

    def sorts(self, **query):
        return [int(score["sort"]) for score in self.ok("scores/", **query)["scores"]]

    def part(self, path, key=KEY, **query):
        uri = f"/{path}/?{urlencode({'game_id': self.id, **query})}"
        return uri + signed(uri, key=key)


def score_of(points):
    return {"score": f"{points} points", "sort": points,
            "extra_data": tally.replay(points)["inputs"]}


@pytest.fixture
def game(tally_server):
    return Game(tally_server)


def test_the_real_client(game, bot):
    assert (ROOT / "node_modules" / "joltite.js").is_dir(), "run `npm ci` first"

    def joltite(*calls):
        job = {"base": game.server.url + BASE, "gameId": game.id, "privateKey": KEY, "calls": calls}
        done = subprocess.run(["node", ROOT / "tests" / "api" / "joltite.cjs"], check=True,
                              input=json.dumps(job), stdout=subprocess.PIPE, text=True, timeout=300)
        game.settle()
        return json.loads(done.stdout)

    replay = bot(seed=5, frames=3000, encoding="deflate")
    assert "+" in replay["inputs"]  # which this client leaves unescaped
    login = ["login", {"username": "Jolt", "token": "abc123"}]
    whole = ["scores.add", "many", replay["score"],
             {"extraData": json.dumps(replay), "tableId": 102}]
    replies = joltite(
        login, whole, ["sessions.ping"], ["time.fetch"],
        ["scores.add", "9 points", 9, {"extraData": score_of(9)["extra_data"], "guest": "O'Né"}],
        ["scores.add", "5 points", 5, {"extraData": score_of(5)["extra_data"]}], ["logout"])
    assert [reply["success"] for reply in replies] == [True] * 7, replies

    wrong, _, bare, listed, own, shmup, rank, tables, trophies = joltite(
        ["login", {"username": "Jolt", "token": "guess"}], login, ["scores.add", "1", 1],
        ["scores.fetch"], ["scores.fetch", {"userOnly": True}], ["scores.fetch", {"tableId": 102}],
        ["scores.getRank", 6], ["scores.tables"], ["trophies.fetch"])
    assert not wrong["success"] and not trophies["success"] and "extra_data" in bare["message"]
    assert [(score["guest"], score["user"], score["score"]) for score in listed["scores"]] == [
        ("O'Né", "", "9 points"), ("", "Jolt", "5 points")]
    assert own["scores"][0]["extra_data"] == score_of(5)["extra_data"]
    assert json.loads(shmup["scores"][0]["extra_data"])["score"] == replay["score"]
    assert rank["rank"] == "2"
    assert [table["id"] for table in tables["tables"]] == ["101", "102"]


def test_the_published_signature(start_server):
    server = start_server()
    server.admin("PUT", "/gamejolt/32", {"private_key": KEY, "tables": {"1": "shmup"}}).expect(201)
    uri = (f"{BASE}/trophies/?game_id=32&username=CROS&user_token=123456&achieved=true"
           "&signature=fc3e8e0ea54544b3551058f0cf52430")

    def message(last):
        reply = server.get(uri + last, headers={"Host": "api.gamejolt.com"})
        return reply.expect(200).json["response"]["message"]

    assert "not supported" in message("3")
    assert "signature" in message("4")


def test_signatures(game):
    game.ok("time", digest="sha1")
    game.ok("time/", origin=game.server.url.replace("http", "https"))
    assert "signature" in game.refusal("time/", key="another")
    assert "signature" in game.refusal("time/", origin="http://elsewhere")
    for query, named in [(f"game_id={game.id}", "signature"), ("game_id=7", "game_id"),
                         ("", "game_id"), ("game_id=1&game_id=2", "twice"), ("guest=a%00", "NUL")]:
        assert named in game.server.get(f"{BASE}/time/?{query}").json["response"]["message"]


def test_a_csharp_client_signs_its_url_before_the_runtime_escapes_it(game, tmp_path):
    subprocess.run(["mcs", "-r:System.Net.Http", f"-out:{tmp_path}/jolt.exe",
                    ROOT / "tests" / "api" / "JoltClient.cs"], check=True)
    whole = json.dumps({**tally.replay(9), "meta": {"note": "<a\\b> [^`|] it's"}})
    url = (f"{game.server.url}{BASE}/scores/add/?game_id={game.id}&sort=9&score=9 points"
           f"&guest=Zoë&extra_data={whole}")
    urls = "\n".join([url.replace(" ", "%20"), url])
    done = subprocess.run(["mono", tmp_path / "jolt.exe", KEY], input=urls, encoding="utf-8",
                          stdout=subprocess.PIPE, check=True, timeout=300)
    assert done.stdout.split() == ['{"response":{"success":"true"}}'] * 2
    game.settle()
    [score] = game.ok("scores/")["scores"]
    assert (score["guest"], score["score"]) == ("Zoë", "9 points")
    assert json.loads(score["extra_data"])["meta"] == json.loads(whole)["meta"]


def test_a_changed_url_still_fails_its_signature(game):
    uri = f'{BASE}/scores/?game_id={game.id}&guest="Zoë"'
    for guest, refused in ("Zoë", False), ("Zoé", True):
        sent = quote(uri.replace("Zoë", guest), safe="/?&=") + signed(game.server.url + uri)
        assert ("signature" in game.server.get(sent).text) == refused


@pytest.mark.parametrize("version", ["v1", "v1_1"])
def test_older_versions_answer_in_keypairs_unless_asked(game, version):
    def send(query):
        uri = f"/api/game/{version}/scores/get-rank/?game_id={game.id}&sort=1{query}"
        return game.server.get(uri + signed(game.server.url + uri)).expect(200)
    assert send("").text == 'success:"true"\r\nrank:"1"\r\n'
    assert send("&format=json").json == {"response": {"success": "true", "rank": "1"}}
    game.server.get("/api/game/v2/time/").expect(404, "not_found")


def test_the_time_is_in_a_zone_that_clients_know(game):
    now = game.ok("time/")
    assert now["timezone"] == "Etc/GMT"
    fields = [int(now[name]) for name in ("year", "month", "day", "hour", "minute", "second")]
    assert calendar.timegm(fields) == now["timestamp"]


def test_a_token_is_the_same_in_either_case(game):
    game.ok("users/auth", username="Shouter", user_token="AbC123")
    game.ok("users/auth", username="shouter", user_token="abc123")
    game.ok("users/auth", username="Shouter", user_token="AbC123")
    assert "user_token" in game.refusal("users/auth", username="Shouter", user_token="abd123")


def test_a_session_lasts_until_it_is_closed_or_silent(own_tally_server):
    game, other = Game(own_tally_server), Game(own_tally_server)
    user, closed = {"username": "sitter", "user_token": "t"}, {"success": "false"}
    assert game.call("sessions/check", **user) == closed
    own_tally_server.advance(3600)  # and back again, so that a slow machine cannot end it
    game.ok("sessions/open", **user)
    own_tally_server.advance(-3600)
    game.ok("sessions/check", **user)
    assert other.call("sessions/check", **user) == closed
    assert "user_token" in game.refusal("sessions/check", username="sitter", user_token="u")
    game.ok("sessions/close", **user)
    assert game.call("sessions/check", **user) == closed
    own_tally_server.advance(3600)
    game.ok("sessions/ping", **user)
    own_tally_server.advance(-3600)
    game.ok("sessions/check", **user)
    own_tally_server.advance(3600 + 121)
    assert game.call("sessions/check", **user) == closed


def test_a_posted_batch_is_signed_without_its_brackets(game):
    parts = [game.part("time"), game.part("scores/get-rank", sort=1)]
    uri = f"{BASE}/batch/?game_id={game.id}"
    uri += signed(game.server.url + uri, "requests".join(["paralleltrue", *parts]))
    for body in [urlencode({"requests[]": parts, "parallel": "true"}, doseq=True),
                 urlencode({"requests[0]": parts[0], "requests[1]": parts[1], "parallel": "true"}),
                 json.dumps({"requests": parts, "parallel": True})]:
        responses = game.server.post(uri, body).json["response"]["responses"]
        assert [one["success"] for one in responses] == ["true", "true"]
    assert "an object" in game.server.post(uri, '{"requests": {}}').json["response"]["message"]


def test_a_public_url_with_a_path_is_what_clients_sign(start_server, tally_games):
    origin = "https://scores.example/jolt"
    Game(start_server("--games", tally_games, "--public-url", origin)).ok("time/", origin=origin)


def test_a_post_signs_its_fields_in_key_order(game):
    game.ok("scores/add", [("guest", "poster"), *score_of(7).items()])
    game.settle()
    assert game.sorts() == [7]
    uri = f"{BASE}/scores/add/?game_id={game.id}"
    unsigned = game.server.post(uri + signed(game.server.url + uri), urlencode(score_of(8)))
    assert "signature" in unsigned.json["response"]["message"]


def test_a_score_comes_back_as_it_was_sent(game):
    game.add(5, guest="ada")
    whole = {**tally.replay(9, seed=3), "meta": {"build": "web"}}
    game.add(9, username="returner", user_token="t", extra_data=json.dumps(whole))
    game.board.add("native", 1)
    user, guest, native = game.ok("scores/fetch/")["scores"]
    assert guest.items() >= {**score_of(5), "sort": "5", "guest": "ada", "user_id": ""}.items()
    assert guest["stored"].endswith(" ago") and isinstance(guest["stored_timestamp"], int)
    assert json.loads(user["extra_data"]).items() >= whole.items()
    assert user["user_id"] == game.ok("users/", username="returner")["users"][0]["id"]
    assert 0 < int(user["user_id"]) < 2**31
    assert native["score"] == "1" and json.loads(native["extra_data"])["score"] == 1


def test_a_new_score_ends_the_old_text(start_server, games):
    tally.install(games)
    tally.install(games, version="2", bonus=1)
    game = Game(start_server("--games", games), default_version="1")
    game.add(5, guest="ada")
    job = {"board": game.board.id, "version": "2", "apply": True}
    game.server.admin("POST", "/reverify", job).expect(202)
    wait_until(lambda: game.sorts() == [13], "the new score")
    assert game.ok("scores/")["scores"][0]["score"] == "13"


def test_a_replay_may_start_with_a_byte_order_mark(game):
    game.add(9, guest="ada", extra_data="\ufeff" + json.dumps(tally.replay(9)))
    game.add(5, guest="bob", extra_data="\ufeff" + tally.replay(5)["inputs"])
    assert game.sorts() == [9, 5]


def test_a_long_replay_fits_in_a_url(game):
    game.add(5, guest="ada", extra_data=tally.replay(5, frames=200000)["inputs"])
    assert len(game.ok("scores/")["scores"][0]["extra_data"]) == 200000


def test_a_listing_leaves_out_replays_past_8_mib(start_server, games):
    tally.install(games, max_frames=3 << 20)
    game = Game(start_server("--games", games))
    for score in (3, 2, 1):
        inputs = tally.replay(score)["inputs"].ljust(3 << 20, "0")
        game.ok("scores/add", [("guest", f"g{score}"), ("sort", score), ("extra_data", inputs)])
    game.settle()
    sizes = [len(score["extra_data"]) for score in game.ok("scores")["scores"]]
    assert sizes == [3 << 20, 3 << 20, 0]


def test_a_score_without_a_true_replay_fails_with_the_reason(game):
    true = {**score_of(5), "guest": "ada"}
    whole = json.dumps(tally.replay(5))
    for change, named in [
        ({"sort": 6}, "score_mismatch"), ({"sort": 7, "extra_data": whole}, "score_mismatch"),
        ({"extra_data": ""}, "extra_data"), ({"extra_data": "{oops"}, "extra_data"),
        ({"extra_data": "!!"}, "invalid_replay"), ({"sort": "5.5"}, "sort"), ({"sort": ""}, "sort"),
        ({"guest": ""}, "guest"), ({"table_id": 7}, "table_id"), ({"score": "x" * 256}, "score"),
        ({"score": b"\xff"}, "score"), ({"username": "ada"}, "user_token"),
    ]:
        assert named in game.lasting_refusal(**{**true, **change})
    assert game.sorts() == []


@pytest.mark.parametrize("order, step", [("desc", -1), ("asc", 1)])
def test_filters_and_ranks_follow_the_boards_order(tally_server, order, step):
    game = Game(tally_server, order=order, outcomes=["playing"], tiebreak={"metric": "frames"})
    values = [step * n for n in (1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)]
    for number, value in enumerate(values):
        game.board.add(f"g{number}", value)
    assert game.sorts() == values[:10]
    assert game.sorts(limit=500) == values
    assert game.sorts(better_than=3 * step) == values[:3]
    assert game.sorts(worse_than=2 * step, limit=2) == values[3:5]
    assert game.sorts(guest="G3") == [values[3]] and game.sorts(guest="nobody") == []
    assert [game.ok("scores/get-rank", sort=n * step)["rank"] for n in (0, 2, 3, 99)] == [
        "1", "2", "4", "13"]


def test_hidden_players_and_replays_stay_hidden(tally_server):
    game = Game(tally_server, replays="private")
    owner = {"username": "hermit", "user_token": "t"}
    game.add(5, **owner)
    assert game.ok("scores/")["scores"][0]["extra_data"] == ""
    assert game.ok("scores/", **owner)["scores"][0]["extra_data"] == score_of(5)["extra_data"]

    [entry] = game.board.page()["entries"]
    decide(tally_server, entry["run"], "remove")
    assert "run_removed" in game.refusal("scores/add", **owner, **score_of(5))
    decide(tally_server, entry["run"], "restore")
    tally_server.admin("POST", f"/players/{entry['player']['id']}/ban").expect(200)
    assert game.sorts() == [] and game.ok("scores/get-rank", sort=0)["rank"] == "1"
    assert "banned" in game.refusal("scores/", **owner)
    assert "not_found" in game.refusal("users/", username="hermit")


@pytest.mark.sqlite_only
def test_a_player_stays_listed_while_the_database_is_ahead_of_memory(own_tally_server):
    game = Game(own_tally_server)
    for name, score in [("ada", 5), ("ada", 9), ("bob", 7)]:
        game.board.add(name, score)
    assert game.sorts() == [9, 7]
    [path] = own_tally_server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path, timeout=300)) as db, db:  # as another node would
        db.execute("UPDATE runs SET status = 'removed' WHERE value = 9")
        db.execute("UPDATE bests SET (run, value) = (SELECT number, 5 FROM runs WHERE value = 5)"
                   " WHERE value = 9")
        db.execute("UPDATE installation SET last_change = last_change + 1")
        db.execute("INSERT INTO changes SELECT last_change, kind, board, period, player"
                   " FROM installation, changes JOIN bests USING (board, period, player)"
                   " WHERE value = 5 LIMIT 1")
    assert game.sorts() == [7, 5]


def test_a_name_belongs_to_its_first_token_and_guesses_are_limited(own_tally_server):
    server, game = own_tally_server, Game(own_tally_server)
    user = {"username": "first", "user_token": "s3cr3t"}
    for path in ("users/auth", "sessions/open", "sessions/ping", "sessions/close"):
        game.ok(path, **user)
    server.post("/v1/players", {"name": "First"}).expect(409, "name_taken")

    server.advance(3600)  # and back again, so that the minute cannot run out on a slow machine
    assert "unauthorized" in game.refusal("users/auth", username="first", user_token="guess")
    server.advance(-3600)
    for _ in range(9):
        assert "unauthorized" in game.refusal("users/auth", username="first", user_token="guess")
    assert "rate_limited" in game.refusal("users/auth", **user)
    server.advance(3661)
    game.ok("users/auth", **user)
    server.stop()
    assert "s3cr3t" not in server.log


def test_signing_a_player_out_ends_their_game_jolt_token(game, tally_server):
    game.ok("users/auth", username="robbed", user_token="stolen")
    [player] = tally_server.admin("GET", "/players?search=robbed").expect(200).json["players"]
    tally_server.admin("DELETE", f"/players/{player['id']}/tokens").expect(204)
    for token in ("stolen", "any other"):
        assert "unauthorized" in game.refusal("users/auth", username="robbed", user_token=token)
    code = tally_server.admin("POST", f"/players/{player['id']}/link-codes").expect(201).json
    owner = tally_server.post("/v1/sign-ins", {"code": code["code"]}).expect(201).json
    game.ok("users/auth", username="robbed", user_token=owner["token"])


def test_without_enrolment_only_registered_players_sign_in(tally_server):
    game = Game(tally_server, enrol=False)
    assert "no user" in game.refusal("users/auth", username="unknown", user_token="t")
    player, other = tally_server.register("known"), tally_server.register("someone")
    game.ok("users/auth", username="known", user_token=player["token"])
    assert "user_token" in game.refusal("users/auth", username="known", user_token=other["token"])


def test_formats_keep_users_text_as_text(game):
    label = '<b>&]]>"\r\nsuccess:"false"'
    game.add(5, guest="ada", score=label)
    flat = label.replace("\r\n", "  ")
    lines = game.send("scores/", format="keypair").text.split("\r\n")
    assert lines[:3] == ['success:"true"', f"score:{json.dumps(flat)}", 'sort:"5"']
    xml = ElementTree.fromstring(game.send("scores/", format="xml").body)
    assert (xml.findtext("success"), xml.findtext("scores/score/score")) == ("true", flat)
    assert game.send("scores/get-rank/", sort=1, format="dump").text == "SUCCESS\r\n2"
    assert game.send("friends/", format="dump").text.startswith("FAILURE\r\nnot_found")
    assert game.ok("scores/")["scores"][0]["score"] == label
    assert "format" in game.refusal("time/", format="yaml")


def test_a_batch(game):
    parts = [game.part("scores/add", guest="ada", **score_of(5)), game.part("time", key="wrong"),
             game.part("batch"), game.part("data-store"), game.part("scores/tables")]
    for responses in (game.ok("batch/", **{"requests[]": parts})["responses"],
                      game.ok("batch/", [("requests[]", part) for part in parts])["responses"]):
        assert [one["success"] for one in responses] == ["true", "false", "false", "false", "true"]
        assert responses[4]["tables"][0] == {
            "id": "101", "name": game.board.id, "description": "", "primary": "1"}
    stopped = game.call("batch/", break_on_error="true", **{"requests[]": parts})
    assert (stopped["success"], len(stopped["responses"])) == ("false", 2)
    assert len(game.ok("batch", **{"requests[]": [game.part("time")] * 50})["responses"]) == 50
    assert "50" in game.refusal("batch", **{"requests[]": [game.part("time")] * 51})


def test_a_crowd_adds_scores_at_once(game):
    """Each add writes once more when its run is stored, which must not hold up the commits."""
    def add_some(first):
        adds = [game.part("scores/add", guest=f"guest {points}", **score_of(points))
                for points in (first, first + 1, first + 2)]
        return [one["success"] for one in game.ok("batch", [
            ("requests[]", add) for add in adds])["responses"]]

    with ThreadPoolExecutor(32) as crowd:
        assert list(crowd.map(add_some, range(1, 97, 3))) == [["true"] * 3] * 32
    game.settle()
    assert game.sorts(limit=100) == list(range(96, 0, -1))


def test_only_adds_count_as_writes(start_server, tally_games):
    game = Game(start_server("--games", tally_games, "--rate-limit", 1))
    for _ in range(3):
        game.ok("scores/", [("limit", 1)])
    adds = [game.part("scores/add", guest="ada", **score_of(score)) for score in range(20)]
    responses = game.ok("batch", **{"requests[]": adds})["responses"]
    assert responses[0]["success"] == "true"
    assert any("rate_limited" in response.get("message", "") for response in responses)
    game.ok("time")


def test_setting_up_a_game(tally_server):
    good = {"private_key": KEY, "tables": {"5": "shmup"}}
    for change, named in [
        ({"private_key": ""}, "private_key"), ({"tables": {}}, "tables"),
        ({"tables": {"x": "shmup"}}, "tables"), ({"tables": {"5": "gone"}}, "tables.5"),
        ({"primary": 6}, "primary"), ({"enroll": False}, "there is no field `enroll`"),
    ]:
        reply = tally_server.admin("PUT", "/gamejolt/9", {**good, **change})
        assert reply.expect(400).json["detail"].lstrip("`").startswith(named)
    tally_server.admin("PUT", "/gamejolt/nine", good).expect(400)
    assert tally_server.admin("PUT", "/gamejolt/9", good).expect(201).json == {
        "game_id": "9", "tables": {"5": "shmup"}, "primary": "5", "enrol": True}
    tally_server.admin("PUT", "/gamejolt/9", good).expect(200)
    assert KEY not in tally_server.admin("GET", "/audit").text
    tally_server.admin("DELETE", "/gamejolt/9").expect(204)
    tally_server.admin("DELETE", "/gamejolt/9").expect(404)
