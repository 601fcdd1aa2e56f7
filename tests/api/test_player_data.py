"""No table or column is left out of a player's download, or of their erasure."""

import contextlib
import json
import re
import sqlite3

from harness import ROOT, games as tally, runjudge, wait_until
from harness.providers import Providers
from harness.receiver import Hook
from harness.tables import Table, decide
from test_gamejolt import Game

SECRET = "a secret, or a hash of one"
DERIVED = "made from what the download has"
INTERNAL = "the server's bookkeeping, or the board's settings"
STAFF = "about the staff or their game"
REASONS = SECRET, DERIVED, INTERNAL, STAFF


def under(path, names):
    """Columns that are members of `path`: by their own name, or as COLUMN=MEMBER."""
    return {name.split("=")[0]: f"{path}.{name.split('=')[-1]}" for name in names.split()}


def because(reason, names):
    return dict.fromkeys(names.split(), reason)


# For each column of a table that tells of a player: its place in the download, or why it has none.
PERSONAL = {
    "players": {
        **under("player", "number=id name guest external_id banned"), "merged_into": "merged.id",
        "recovery_hash": "has_recovery", "renamed": "earlier_names.one_is_barred",
        "barred_name": "earlier_names.one_is_barred", **because(DERIVED, "skeleton shape"),
        "registrant": SECRET},
    "tokens": {**under("tokens", "number=id way device used_at"), "player": "player.id",
               "hash": SECRET},
    "link_codes": {"player": "player.id", "expires_at": "link_codes.expires_at", "hash": SECRET},
    "identities": {**under("identities", "provider subject added_at held"), "player": "player.id"},
    "sign_ins": {
        **under("sign_ins", "provider subject name device expires_at code detail"),
        **because(SECRET, "wait_hash confirmation_hash verifier"), "player": "player.id",
        **because(INTERNAL, "number stage redirect_uri adding token")},
    "gamejolt_users": {**under("gamejolt_tokens", "guesses=wrong_guesses guessed_at=since"),
                       "player": "player.id", "token_hash": SECRET},
    "gamejolt_scores": {"run": "runs.run.id", "label": "runs.gamejolt_score", "bare": INTERNAL},
    "runs": {
        **under("runs.run", "number=id board player period submitted_at version seed claimed_score"
                " meta status frames score outcome stats value code detail flags severity decided"
                " queued score_unknown=claimed_score diverged_after=diverged diverged_by=diverged"),
        "ticket": "tickets.run",
        **because(DERIVED, "size claim inputs tiebreak fingerprint flag_set"),
        **because(INTERNAL, "was_held same_as retries retry_at"), "output": STAFF,
        **because(SECRET, "proof sender")},
    "replays": {"run": "runs.run.id", "data": "runs.replay"},
    "retired_runs": {"run": "retired_runs.run", "player": "player.id", "fingerprint": DERIVED},
    "queue": {**under("waiting_runs", "run address"),
              **because(INTERNAL, "game turn attempt lost lease_until")},
    "tickets": {**under("tickets", "board seed issued_at spent_by=run seal_count=seals"),
                "player": "player.id", "number": SECRET,
                **because(INTERNAL, "period seal_every max_frames")},
    "seals": {**under("tickets.seals", "frame hash received_at"), "ticket": SECRET},
    "events": {**under("events", "number=id at actor action board player run reason details"),
               "heir": "player.id"},
    "reverified_runs": {"run": "reverified_runs.change.run", "change": "reverified_runs.change",
                        "job": INTERNAL},
    "deliveries": {
        **under("webhook_messages", "event created_at=at run facts"), "player": "player.id",
        **because(DERIVED, "subject board period"),
        **because(INTERNAL, "number webhook state attempts retry_at tried_at answer detail")},
    "bests": because(DERIVED, "board period player run value tiebreak card"),
    "overall_leaders": because(DERIVED, "board period player run value tiebreak"),
    "sketches": because(DERIVED, "board sketch run"),
    "name_blocks": because(DERIVED, "last_player first_player bloom"),
    "changes": because(INTERNAL, "number kind board period player"),
    "chores": because(INTERNAL, "kind subject below target"),
    "erased_bans": because(SECRET, "mark player"),
}
IMPERSONAL = set("""installation boards manifest_boards game_versions reverifications run_tallies
    clock_steps gamejolt_games gamejolt_tables game_archives game_chunks webhooks refused_words
    providers admin_keys planned_levels unmoved_boards brand game_links probe refusals""".split())
# These keep a player's or a run's id after an erasure, and never a name. docs/players.md says so.
KEEP_IDS = {"events", "reverified_runs", "sketches", "changes", "name_blocks"}
# These need more than the one player whom a test makes.
RARE = {"chores", "erased_bans", "overall_leaders", "sketches", "name_blocks"}


def test_every_column_is_accounted_for():
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        for file in sorted((ROOT / "schema").glob("*.sql")):
            if ".postgres." not in file.name:
                db.executescript(file.read_text().replace("{key}", "INTEGER PRIMARY KEY")
                                 .replace("{clustered}", ""))
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        columns = {table: {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
                   for table, in tables}
    advice = "If it tells of a player, put it in their download, and see that erasure deletes it."
    assert {table: names for table, names in columns.items() if table not in IMPERSONAL} == {
        table: set(places) for table, places in PERSONAL.items()}, advice
    assert not [(table, name) for table in IMPERSONAL for name in columns[table]
                if re.search(r"player|guest|address|(^|_)(run|ticket|user)$", name)], advice


def has(value, path):
    if path and isinstance(value, list):
        return any(has(item, path) for item in value)
    return not path or path[0] in value and has(value[path[0]], path[1:])


def stored_rows(server):
    lines = map(json.loads, runjudge("export", *server.storage_flags).stdout.splitlines())
    return [(line["table"], line["row"]) for line in lines if "table" in line]


def leave_every_trace(server, board, providers):
    """Gives a player whose every name and text has "trace" in it."""
    game = Game(server, default_version="1")
    game.add(2, username="trace", user_token="right")
    game.call("users/auth/", username="trace", user_token="wrong")
    found, = server.admin("GET", "/players", query={"name": "trace"}).json["players"]
    path = f"/players/{found['id']}"
    code = server.admin("POST", f"{path}/link-codes").json["code"]
    player = server.post("/v1/sign-ins", {"code": code, "device": "trace phone"}).json
    signed = {"token": player["token"]}
    server.admin("PATCH", path, {"name": "new trace", "external_id": "trace:1"}).expect(200)
    server.admin("POST", f"{path}/merge", {"from": server.register("old trace")["id"]}).expect(200)

    as_guest = board.add("guest trace", 1, noise=1)
    server.admin("POST", f"/players/{as_guest['player']['id']}/unban", {"reason": "guest trace"})
    server.post("/v1/players/me/guest-runs", {"proof": as_guest["proof"]}, **signed).expect(200)
    ticket = server.post(f"{board.path}/tickets", **signed).json
    server.post(f"/v1/tickets/{ticket['id']}/seals", {"frame": 5, "hash": "ab" * 32}).expect(201)
    best = server.upload(tally.replay(9, noise=2), board.id, meta={"a": "trace"}, **signed).json
    decide(server, server.verdict(best["id"])["id"], "approve")
    forged = {**tally.replay(3, hash_every=1), "score": 4}
    forged["hashes"][-1] = forged["hashes"][0]
    server.upload(forged, board.id, **signed).expect(422)
    job = server.admin("POST", "/reverify", {"board": board.id, "version": "2"}).expect(202).json
    wait_until(lambda: server.admin("GET", f"/reverify/{job['id']}").json["status"] == "done")

    for kind in "steam", "discord":
        server.admin("PUT", f"/providers/{kind}", providers.settings(kind)).expect(201)
    for route, body in [("identities", {"provider": "steam", "ticket": providers.token("trace7")}),
                        ("identities", {"provider": "discord"}), ("link-codes", {})]:
        assert server.post(f"/v1/players/me/{route}", body, **signed).status < 300
    server.admin("POST", f"{path}/unban", {"reason": "trace, who is trace7"}).expect(200)
    return player


def test_what_is_stored_is_downloaded_and_then_erased(start_server, games):
    for version in "12":
        tally.install(games, version=version, bonus=int(version) - 1)
    slow = tally.install_command(games, id="slow")
    server = start_server("--games", games)
    board, hook = Table(server, keep=1, default_version="1"), Hook(server, "all", events=["best"])
    with contextlib.closing(Providers()) as providers, contextlib.closing(hook.receiver):
        player = leave_every_trace(server, board, providers)
    with tally.held(slow):
        server.upload(tally.replay(1, game="slow"), Table(server, game="slow").id,
                      token=player["token"], headers={"Prefer": "respond-async"}).expect(202)
        data = server.get("/v1/players/me/data", token=player["token"]).expect(200).json
        before = stored_rows(server)
        server.request("DELETE", "/v1/players/me", token=player["token"]).expect(204)

    assert [(table, column) for table, places in PERSONAL.items()
            for column, place in places.items()
            if place not in REASONS and not has(data, place.split("."))] == []
    assert data["waiting_runs"][0]["address"] == "127.0.0.1"
    assert "guest trace" in [event["reason"] for event in data["events"]]
    # Nobody else has played, so every row of these tables is this player's.
    assert {table for table, _ in before} >= set(PERSONAL) - RARE
    after = stored_rows(server)
    assert {table for table, _ in after} - IMPERSONAL <= KEEP_IDS
    assert "trace" not in json.dumps(after)


def test_downloads_are_limited(start_server):
    server = start_server("--rate-limit", 1000)
    token = server.register("eager")["token"]
    statuses = [server.get("/v1/players/me/data", token=token).status for _ in range(8)]
    assert statuses[:3] == [200] * 3 and 429 in statuses
