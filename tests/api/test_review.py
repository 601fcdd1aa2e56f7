"""The admin's side: lists, the review queue, decisions, the log, and what is kept how long."""

import csv
import io

import pytest

from harness import bot, wait_until
from harness.fill import database_of
from harness.play import Session, simulate

DAY = 86400


def run_of(level, seed=1):
    """A short run that scores more the higher `level` is."""
    return bot(seed=seed, frames=300 + 150 * level)


def desynced(replay):
    return {**replay, "hash_every": 100, "hashes": ["wrong"]}


def decide(server, run, action, reason="because"):
    return server.admin("POST", f"/runs/{run}/decision", {"action": action, "reason": reason})


def ids(reply):
    return [run["id"] for run in reply.expect(200).json["runs"]]


def listed(server, board):
    return [entry["run"] for entry in server.entries(board)]


def test_a_flagged_run_is_held_until_it_is_approved(server):
    server.put_board("careful", review="flagged")
    clean = server.upload(run_of(0), "careful").expect(201).json["id"]
    held = server.upload(desynced(run_of(2, seed=2)), "careful", guest="bob").expect(202).json
    assert held["status"] == "held" and "flags" not in held
    server.get(f"/v1/runs/{held['id']}/replay").expect(404)
    assert listed(server, "careful") == [clean]
    assert ids(server.admin("GET", "/queue")) == [held["id"]]

    assert decide(server, held["id"], "approve").expect(200).json["rank"] == 1
    assert listed(server, "careful") == [held["id"], clean]
    assert ids(server.admin("GET", "/queue")) == []


def test_every_decision_can_be_undone_and_is_logged(server):
    run = server.upload(run_of(0), guest="Ada Lovelace").expect(201).json["id"]
    steps = [("remove", "removed"), ("restore", "accepted"), ("hold", "held"),
             ("remove", "removed"), ("restore", "held"), ("restore", "held"),
             ("approve", "accepted")]
    for action, status in steps:
        assert decide(server, run, action, f"to {action}").expect(200).json["status"] == status
        assert listed(server, "shmup") == ([run] if status == "accepted" else [])
        server.get(f"/v1/runs/{run}").expect(404 if status == "removed" else 200)

    log = server.admin("GET", "/audit", query={"run": run})
    logged = [(event["action"], event["details"]["to"]) for event in log.json["events"]]
    assert logged == steps[::-1]
    assert log.json["events"][0]["reason"] == "to approve"
    assert server.verdict(run)["history"] == log.json["events"]

    first = server.admin("GET", "/audit", query={"run": run, "limit": 4}).json
    rest = server.admin("GET", "/audit", query={"run": run, "cursor": first["next"]}).json
    assert first["events"] + rest["events"] == log.json["events"] and rest["next"] is None


def test_a_restored_run_is_as_it_was(server):
    server.put_board("top", review_top=1)
    leader = server.upload(run_of(3), "top").expect(202).json["id"]
    decide(server, leader, "approve").expect(200)
    riser = server.upload(run_of(0, seed=2), "top", guest="bob").expect(201).json["id"]
    decide(server, leader, "remove").expect(200)
    flagged, approved = (server.upload(desynced(run_of(0, seed)), guest=f"g{seed}").json["id"]
                         for seed in (3, 4))
    decide(server, approved, "approve").expect(200)
    clean = server.upload(run_of(0, 5)).json["id"]

    def state(run):
        return [server.verdict(run)[field] for field in ("status", "queued", "decided")]
    for run in riser, flagged, approved, clean:
        before = state(run)
        decide(server, run, "remove").expect(200)
        assert state(run) == ["removed", False, True]
        for _ in range(2):
            decide(server, run, "restore").expect(200)
            assert state(run) == before
    assert ids(server.admin("GET", "/queue")) == [flagged, riser]


def test_the_log_says_who_did_what_to_whom_and_can_be_narrowed(server):
    key = server.admin("POST", "/keys", {"name": "Morgan", "role": "moderator"}).json["token"]
    server.put_board("cup", metric="frames", order="asc", outcomes=["playing"])
    ada, alias = server.register("Ada"), server.register("alias")
    run = server.upload(run_of(0), "cup", token=ada["token"]).expect(201).json["id"]
    assert server.verdict(run)["value_text"] == "0:05.00"
    server.post(f"/v1/admin/runs/{run}/decision", {"action": "remove"}, token=key).expect(200)
    server.admin("PATCH", f"/players/{alias['id']}", {"name": "other"}).expect(200)
    server.admin("POST", f"/players/{ada['id']}/merge", {"from": alias["id"]}).expect(200)
    jobs = [server.admin("POST", path, body).expect(202).json["id"] for path, body in [
        ("/reverify", {"board": "cup"}), ("/releases", {"game": "shmup", "version": "1"})]]

    def log(**query):
        events = server.admin("GET", "/audit", query=query).expect(200).json["events"]
        return [(event["action"], event["name"] or event["subject"]) for event in events]
    assert log(actor="Morgan") == log(action="remove", board="cup") == [("remove", "Ada")]
    assert log(action="key_added") == [("key_added", "key Morgan")]
    assert log(action="release_started") == [("release_started", "game shmup 1")]
    assert log(player=alias["id"]) == [("rename", "Ada")]
    assert log(board="cup", actor="admin") == [("reverify_started", None), ("board_saved", None)]
    assert log(actor="Morgan", action="merge") == log(board="none") == []
    server.admin("GET", "/audit?actor=%ff").expect(400, "invalid_request")
    server.admin("DELETE", f"/players/{ada['id']}").expect(204)
    assert log(run=run) == [("remove", None)] and "Ada" not in server.admin("GET", "/audit").text

    first = server.admin("GET", "/reverify", query={"limit": 1}).expect(200).json
    rest = server.admin("GET", "/reverify", query={"cursor": first["next"]}).json
    assert [job["id"] for job in first["jobs"] + rest["jobs"]] == jobs[::-1] and not rest["next"]


def test_refused_uploads_are_counted_and_a_flood_makes_no_rows(server):
    server.put_board("strict", seed=1)
    replay = run_of(0)
    for attempt in range(40):
        server.upload(replay, "strict", version=f"9.{attempt}").expect(422, "unknown_version")
    for seed in 2, 3:
        server.upload(replay, "strict", seed=seed).expect(422, "wrong_seed")
    server.upload(replay, start={"lives": 1}).expect(422, "wrong_start")
    server.upload(replay, "strict").expect(201)
    server.restart()
    server.upload(replay, "strict", seed=4).expect(422, "wrong_seed")

    def refusals(**query):
        return server.admin("GET", "/rejections", query=query).expect(200).json["refusals"]
    keys = "board", "version", "code", "uploads"
    assert [[row[key] for key in keys] for row in refusals()] == [
        ["strict", None, "unknown_version", 40], ["strict", "1", "wrong_seed", 3],
        ["shmup", "1", "wrong_start", 1]]
    assert "not on 4" in refusals(board="strict")[-1]["detail"]

    server.admin("DELETE", "/boards/strict").expect(204)
    assert len(refusals()) == 1
    server.advance(31 * DAY)
    assert refusals() == []
    server.upload(replay, start={"lives": 1}).expect(422, "wrong_start")
    assert [row["uploads"] for row in refusals()] == [1]
    with database_of(server) as run:
        assert len(run("SELECT code FROM refusals")) == 1


def test_no_decision_makes_a_false_score_true(server):
    run = server.upload(run_of(0), score=10 ** 9).expect(422).json["run"]
    for action in ["approve", "restore", "hold", "remove"]:
        decide(server, run, action).expect(409, "conflict")
    decide(server, run, "retry").expect(200)
    assert server.verdict(run)["code"] == "score_mismatch"
    decide(server, run, "bless").expect(400, "invalid_request")
    decide(server, run, "approve", "x" * 1001).expect(400, "invalid_request")
    decide(server, "unknown", "approve").expect(404)


def test_what_would_enter_the_top_is_held_and_what_rises_into_it_is_queued(server):
    server.put_board("top", review_top=1)
    leader = server.upload(run_of(3), "top").expect(202).json["id"]
    decide(server, leader, "approve").expect(200)
    second = server.upload(run_of(0, seed=2), "top", guest="bob").expect(201).json["id"]
    assert ids(server.admin("GET", "/queue")) == []

    decide(server, leader, "remove").expect(200)
    assert ids(server.admin("GET", "/queue")) == [second]
    assert listed(server, "top") == [second]


def test_the_queue_is_worst_first(server):
    mild = [server.upload(desynced(run_of(0, seed)), guest=f"mild{seed}").json["id"]
            for seed in (1, 2)]
    session = Session(server, guest="worse")
    server.advance(60)
    worse = session.upload().expect(201).json["id"]
    mild.append(server.upload(desynced(run_of(0, 3)), guest="mild3").json["id"])

    seen, query = [], {"limit": 1}
    while query.get("cursor", True):
        reply = server.admin("GET", "/queue", query=query)
        seen += ids(reply)
        query["cursor"] = reply.json["next"]
    assert seen == [worse, *mild[::-1]]


def test_the_admins_list_and_its_filters(server):
    server.put_board("other")
    plain = server.upload(run_of(0)).json
    flagged = server.upload(desynced(run_of(0, 2)), "other").json["id"]
    false = server.upload(run_of(0), guest="bob", score=-1).json["run"]
    for query, expected in [
        ({}, [false, flagged, plain["id"]]),
        ({"status": "rejected"}, [false]),
        ({"status": "accepted", "board": "shmup"}, [plain["id"]]),
        ({"player": plain["player"]["id"]}, [flagged, plain["id"]]),
        ({"flag": "desync"}, [flagged]),
        ({"flag": "desync", "board": "shmup"}, []),
        ({"cursor": flagged}, [plain["id"]]),
    ]:
        assert ids(server.admin("GET", "/runs", query=query)) == expected
    for query in [{"status": "fine"}, {"flag": "red"}, {"cursor": "x"}, {"limit": 1001}]:
        server.admin("GET", "/runs", query=query).expect(400, "invalid_request")


def test_rejections_tell_a_desync_from_a_cheat(server):
    replay = simulate(run_of(0), "--hash-every", 100)
    for guest, good in [("ada", 1), ("bob", 1), ("eve", 2)]:
        server.upload(replay, guest=guest, score=1, hashes=[*replay["hashes"][:good], "x"])
    server.upload(replay).expect(201)
    (version,) = server.admin("GET", "/rejections").expect(200).json["versions"]
    assert (version["version"], version["runs"], version["rejected"]) == ("1", 4, 3)
    assert version["codes"] == {"score_mismatch": 3}
    assert version["frames"] == [{"after": 100, "by": 200, "runs": 2, "players": 2},
                                 {"after": 200, "by": 300, "runs": 1, "players": 1}]


def test_tables_are_safe_in_a_spreadsheet(server):
    run = server.upload(run_of(0), guest='=1+"x",é').expect(201).json["id"]
    server.upload(run_of(0), guest="a;@b", score=-5).expect(422)
    decide(server, run, "remove", "-2\n +3").expect(200)

    def table(path):
        text = server.admin("GET", path, query={"format": "csv"}).body.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text, newline="")))
    rows = table("/runs")
    assert [row["name"] for row in rows] == ["a;'@b", "'=1+\"x\",é"]
    assert rows[0]["claimed_score"] == "-5"
    assert table("/audit")[0]["reason"] == "'-2\n '+3"


@pytest.mark.parametrize("replays, at_once, later", [("private", 404, 404),
                                                     ("after_period", 404, 200)])
def test_who_may_see_the_play(server, replays, at_once, later):
    server.put_board("shy", replays=replays, reset="daily", grace=60)
    owner, other = server.register("ada")["token"], server.register("bob")["token"]
    path = f"/v1/runs/{server.upload(run_of(0), 'shy', token=owner).json['id']}/replay"
    server.get(path, token=owner).expect(200)
    server.get(path, token=other).expect(at_once)
    server.advance(DAY + 60)
    server.get(path).expect(later)


def test_rejected_runs_are_kept_for_a_time(server):
    kept = server.upload(run_of(0)).expect(201).json["id"]
    old = server.upload(run_of(0), guest="once", score=1).json["run"]
    player = server.verdict(old)["player"]["id"]
    server.advance(20 * DAY)
    young = server.upload(run_of(0), score=2).json["run"]
    server.advance(11 * DAY)
    wait_until(lambda: ids(server.admin("GET", "/runs")) == [young, kept])
    server.get(f"/v1/players/{player}").expect(404)


def test_rejected_runs_and_unused_tickets_are_kept_within_a_size(start_server):
    server = start_server("--keep-rejected-size", 2000, "--max-tickets", 2)
    runs = [server.upload(run_of(0), score=score).json["run"] for score in range(6)]
    tickets = [server.post("/v1/boards/shmup/tickets", {"guest": "ada"}).json["id"]
               for _ in range(3)]
    server.advance(120)

    def seal(ticket):
        return server.post(f"/v1/tickets/{ticket}/seals", {"frame": 1, "hash": "a" * 40})
    wait_until(lambda: seal(tickets[0]).status == 404)
    seal(tickets[1]).expect(201)
    wait_until(lambda: ids(server.admin("GET", "/runs")) in (runs[:-3:-1], runs[:-4:-1]))
