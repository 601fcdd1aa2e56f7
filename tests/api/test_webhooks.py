"""Webhooks, against receivers on loopback."""

import base64
import contextlib
import datetime
import itertools
import re
import signal
import sqlite3
import time

import pytest

from harness import games as tally
from harness import runjudge, wait_until
from harness.receiver import HANG, Hook
from harness.tables import Table, decide

ALL = ["record", "best", "flagged", "held", "period_ended", "game_unavailable"]
numbers = itertools.count()


@pytest.fixture
def server(tally_server):
    return tally_server


@pytest.fixture
def hook():
    """Makes a webhook of a board, or of a whole server."""
    made = []

    def make(of, *answers, **settings):
        server, scope = (of.server, {"board": of.id}) if isinstance(of, Table) else (of, {})
        made.append(Hook(server, f"hook-{next(numbers)}", *answers, **scope, **settings))
        return made[-1]

    yield make
    for each in made:
        each.server.admin("DELETE", each.path).expect(204)
        each.receiver.close()


def seconds(moment):
    return datetime.datetime.fromisoformat(moment.replace("Z", "+00:00")).timestamp()


def test_records_and_bests_arrive_in_order_and_signed(server, hook):
    table = Table(server, title="The cup")
    records, bests = hook(table), hook(table, events=["record", "best"])
    first = table.add("ada", 10)
    for name, score in ("bo", 5), ("bo", 4), ("cy", 10), ("bo", 11), ("bo", 12):
        table.add(name, score)
    server.upload(tally.replay(50) | {"score": 51}, table.id).expect(422)
    Table(server).add("ada", 99)

    assert records.told() == [("record", 10), ("record", 11), ("record", 12)]
    assert [value for type, value in bests.told() if type == "best"] == [10, 5, 10, 11, 12]
    message = records.receiver.messages[0]
    assert message.data == {
        "board": table.id, "title": "The cup", "game": "tally", "period": "all", "rank": 1,
        "run": first["id"], "player": first["player"], "score": 10, "value": 10,
        "frames": first["frames"], "url": f"{server.url}/runs/{first['id']}"}
    assert message.headers["Content-Type"] == "application/json"
    assert message.is_signed_with(records.secret) and not message.is_signed_with(bests.secret)
    assert int(message.headers["webhook-timestamp"]) >= int(seconds(message.json["timestamp"]))
    assert [(each["id"], each["status"], each["answer"]) for each in records.log()] == [
        (each.id, "delivered", 204) for each in records.receiver.messages]


def test_a_held_run_is_a_record_only_once_approved(server, hook):
    table = Table(server, review_top=1)
    told = hook(table, events=ALL)
    run, other = (table.offer(name, 7).expect(202).json["id"] for name in ("ada", "bo"))
    assert told.told() == [("held", 7)] * 2
    assert told.receiver.messages[0].data["url"] == f"{server.url}/admin/runs/{run}"
    decide(server, other, "remove")
    decide(server, run, "approve")
    assert told.told()[2:] == [("record", 7), ("best", 7)]
    for action in "hold", "approve", "remove", "restore":
        decide(server, run, action)
    assert len(told.told()) == 4


def test_flags_are_told_by_their_codes(server, hook):
    table = Table(server, duplicates="flag")
    told = hook(table, events="flagged, held")
    table.add("ada", 7, noise=1)
    copy = table.add("bo", 7, noise=1)
    assert [(each.data["run"], each.data["flags"]) for each in told.drained()] == [
        (copy["id"], ["copied"])]


def test_a_private_board_is_told_of_only_by_name(server, hook):
    private, public = Table(server, replays="private"), Table(server)
    everything, named = hook(server, game="tally"), hook(private)
    other_game = hook(server, game="shmup")
    private.add("ada", 1)
    public.add("ada", 2)
    assert (everything.told(), named.told(), other_game.told()) == (
        [("record", 2)], [("record", 1)], [])


def test_what_no_longer_holds_is_withdrawn_and_erasure_covers_the_outbox(server, hook):
    table = Table(server, keep=1)
    told = hook(table, HANG)
    table.add("first", 1)
    told.receiver.wait(1)
    held, banned, erased = (table.add(name, score) for score, name in
                            enumerate(["held one", "banned one", "erased one"], 2))
    renamed = server.register("old name")
    table.add(renamed, 5)
    table.add(renamed, 6)  # which deletes the run before it
    decide(server, held["id"], "hold")
    server.admin("POST", f"/players/{banned['player']['id']}/ban", {}).expect(200)
    server.admin("DELETE", f"/players/{erased['player']['id']}").expect(204)
    server.request("PATCH", "/v1/players/me", {"name": "new name"}, token=renamed["token"])
    assert erased["id"] not in [each["run"] for each in told.log()]

    told.receiver.released.set()
    assert [(each.data["player"]["name"], each.data["value"]) for each in told.drained()] == [
        ("first", 1), ("new name", 5), ("new name", 6)]
    assert [each["status"] for each in told.log()[1:3]] == ["withdrawn"] * 2
    assert "erased one" not in runjudge("export", *server.storage_flags).stdout


def test_a_receiver_that_hangs_delays_nothing_else(server, hook):
    table = Table(server)
    stuck, working = [hook(table, HANG) for _ in range(10)], hook(table)
    table.add("ada", 1)
    for each in stuck:
        each.receiver.wait(1)
    table.add("ada", 2)
    assert working.told() == [("record", 1), ("record", 2)]
    assert [each.get()["pending"] for each in stuck] == [2] * 10


def test_failures_back_off_and_then_give_up(server, hook):
    table = Table(server)
    told = hook(table, (429, {"Retry-After": 100}, b"ada"), *[500] * 12)
    table.add("ada", 1)
    waits = []
    for count in range(1, 13):
        [delivery] = told.attempted(count)
        assert (delivery["status"], delivery["attempts"]) == ("pending", count)
        assert "ada" not in delivery["detail"]
        waits.append(seconds(delivery["retry_at"]) - seconds(delivery["tried_at"]))
        server.advance(waits[-1])
    least = [100, 20, 80, 320, 1280, 5120, 20480] + [43200] * 5
    assert all(low - 0.01 <= wait <= low * 1.1 for wait, low in zip(waits, least)), waits
    [delivery] = told.attempted(13)
    assert (delivery["status"], told.get()["trouble"]) == ("failed", "the receiver answered 500")

    server.admin("POST", f"{told.path}/deliveries/{delivery['id']}").expect(200)
    messages = told.drained()
    assert [each.id for each in messages] == [delivery["id"]] * 14
    assert all(each.is_signed_with(told.secret) for each in messages)
    assert told.get()["trouble"] is None


def test_an_outage_keeps_the_order_and_a_refused_message_steps_aside(server, hook):
    table = Table(server)
    down, picky = hook(table, HANG, 503), hook(table, HANG, 400)
    for score in 1, 2, 3:
        table.add("ada", score)
    for each in down, picky:
        each.receiver.released.set()
    down.attempted(2)
    picky.attempted(3)
    server.advance(6)
    assert [value for _, value in down.told()] == [1, 2, 2, 3]
    assert [value for _, value in picky.told()] == [1, 2, 3, 2]


def test_a_receiver_that_is_gone_disables_its_webhook(server, hook):
    table = Table(server)
    told = hook(table, 410)
    table.add("ada", 1)
    told.attempted(1)
    assert not told.get()["enabled"] and "gone" in told.get()["trouble"]
    table.add("ada", 2)
    assert told.put().expect(200).json["secret"] == told.secret
    server.advance(6)
    assert told.told() == [("record", 1)] * 2


def test_a_test_gives_the_answer_and_follows_no_redirect(server, hook):
    elsewhere = hook(server, enabled=False)
    told = hook(server, (403, {}, b"invalid_token\x1b" + bytes(99999)),
                (307, {"Location": elsewhere.receiver.url}, b""), enabled=False)
    refused, moved, taken = (server.admin("POST", f"{told.path}/test").expect(200).json
                             for _ in range(3))
    assert refused["detail"].startswith(r"the receiver answered 403: invalid_token\x1b")
    assert [each["status"] for each in told.log()] == ["failed", "failed", "delivered"]
    assert (moved["answer"], elsewhere.receiver.messages) == (307, [])
    message = told.receiver.messages[2]
    assert (message.id, message.data["webhook"]) == (taken["id"], told.id)
    server.admin("POST", "/webhooks/absent/test").expect(404)


def test_names_stay_text_in_chats(server, hook):
    table = Table(server, title="<!channel> *1*", metric="frames", order="desc")
    discord, slack = (hook(table, format=name, events=ALL) for name in ("discord", "slack"))
    run = table.add("@here <@1> [a](b.c) &", 1, frames=3750, outcome="won")
    link = f"{server.url}/runs/{run['id']}"

    [message] = discord.drained()
    assert message.path == "/hook?wait=true"
    assert message.json == {"allowed_mentions": {"parse": []}, "content": (
        r"New record on \<\!channel\> \*1\*: 1:02.50 by "
        "@\u200bhere \\<@\u200b1\\> \\[a\\]\\(b\\.c\\) \\&\n" + link)}
    [message] = slack.drained()
    text = ("New record on &lt;!channel&gt; *1*: 1:02.50 by "
            "@\u200bhere &lt;@\u200b1&gt; [a](b.c) &amp;")
    assert (message.json["text"], message.json["mrkdwn"]) == (text, False)
    assert [block["text"] for block in message.json["blocks"]] == [
        {"type": "plain_text", "text": text, "emoji": False},
        {"type": "mrkdwn", "text": f"<{link}|See the run>", "verbatim": True}]


def test_periods_are_told_once_their_grace_is_over_also_after_downtime(own_tally_server, hook):
    server = own_tally_server
    server.advance(86400 - time.time() % 86400 + 3600)
    table = Table(server, reset="daily", grace=7200, title="Daily")
    told, chat = (hook(table, events=["period_ended"], format=name) for name in ("json", "slack"))
    first = table.add("ada", 1234)["period"]
    table.add("bo", 5)
    bystander = hook(table)
    server.advance(86400)
    second = table.add("cy", 3)["period"]
    bystander.drained()  # by when the server has looked at the periods too
    assert told.log() == []
    server.stop()
    server.advance(4 * 86400)
    server.start()
    told.receiver.wait(3)
    server.restart()

    messages = told.drained()
    assert [(each.data["period"], each.data["total"]) for each in messages[:2]] == [
        (first, 2), (second, 1)]
    assert [each["event"] for each in told.log()] == ["period_ended"] * 3
    assert [entry["player"]["name"] for entry in messages[0].data["entries"]] == ["ada", "bo"]
    assert chat.drained()[0].json["text"] == (
        f"Results of Daily for {first}, with 2 players:\n1. 1,234 by ada\n2. 5 by bo")
    assert len(chat.log()) == 2


def test_overall_boards_have_records_and_results(start_server, games, hook):
    lap = {"each": "level", "reset": "daily", "grace": 60, "metric": "frames", "order": "asc"}
    start = [{"name": "base", "default": 0}, {"name": "level", "min": 1, "max": 2, "default": 1}]
    tally.install(games, start=start, boards={
        "lap": lap, "tour": {"overall": {"of": "lap"}, "title": "Tour"},
        "secret": {**lap, "replays": "private"}, "secret-tour": {"overall": {"of": "secret"}}})
    server = start_server("--games", games, "--builtin", "off")
    server.advance(86400 - time.time() % 86400 + 3600)
    chat = hook(server, board="tour", events=["record", "period_ended"], format="slack")
    everything = hook(server, events=["record", "period_ended"])

    def post(board, name, frames):
        replay = tally.replay(0, outcome="won", frames=frames)
        return server.upload(replay, board, guest=name).expect(201).json

    post("secret-1", "ada", 6)
    day = post("lap-1", "ada", 60)["period"]
    chat.receiver.wait(1)
    post("lap-1", "bo", 90)
    post("lap-2", "bo", 30)
    chat.receiver.wait(2)
    server.restart()
    server.advance(86400)
    assert [each.json["text"] for each in chat.receiver.wait(3)] == [
        "New record on Tour: 0:01.00 by ada", "New record on Tour: 0:02.00 by bo",
        f"Results of Tour for {day}, with 2 players:\n1. 0:02.00 by bo\n2. 0:01.00 by ada"]
    assert {each.data["board"] for each in everything.drained()} == {"lap-1", "lap-2", "tour"}
    leader = server.get("/v1/boards/tour/entries", query={"period": day}).json["entries"][0]
    server.admin("DELETE", f"/players/{leader['player']['id']}").expect(204)
    assert '"table":"overall_leaders"' not in runjudge("export", *server.storage_flags).stdout


def test_a_game_in_trouble_is_told_of(start_server, games, hook):
    folder = tally.install_command(games, "edited")
    server = start_server("--games", games)
    told, chat = (hook(server, events=ALL, format=name) for name in ("json", "discord"))
    with open(folder / "tally.py", "a") as file:
        file.write("# changed\n")
    [message] = told.receiver.wait(1)
    assert message.data.items() >= {"game": "edited", "version": "1", "state": "changed"}.items()
    assert "tally.py" in message.data["detail"]
    assert "tally" not in chat.receiver.wait(1)[0].json["content"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_delivery_outlives_its_server(own_tally_server, hook, how):
    server = own_tally_server
    table = Table(server)
    told = hook(table, HANG)
    table.add("ada", 1)
    told.receiver.wait(1)
    table.add("ada", 2)
    server.kill() if how == signal.SIGKILL else server.stop()
    server.advance(31 if server.database and how == signal.SIGKILL else 0)  # the lease
    server.start()
    assert told.told() == [("record", 1), ("record", 1), ("record", 2)]
    assert told.receiver.messages[0].id == told.receiver.messages[1].id


def test_settings(server, hook):
    made = hook(server, enabled=False)
    for settings, cause in [
            ({"url": "example"}, "url: must begin"), ({"url": "file:///x"}, "url: must begin"),
            ({"url": "http://a b/"}, "url: "), ({"url": "http://" + "a" * 3000}, "too long"),
            ({"events": []}, "at least one"), ({"events": ["test"]}, '"test" is not'),
            ({"format": "xml"}, "discord or slack"), ({"board": "absent"}, "no board"),
            ({"game": "absent"}, "no game"), ({"board": "tally", "game": "shmup"}, "not a board"),
            ({"secret": "whsec_c2hvcnQ="}, "secret: "), ({"evnts": ["best"]}, "events")]:
        assert cause in made.put(**settings).expect(400).json["detail"]
    server.admin("PUT", "/webhooks/a%22b", made.settings).expect(400)
    assert made.put(url=f" {made.receiver.url}\r\n").json["url"] == made.receiver.url

    assert re.fullmatch("whsec_[A-Za-z0-9+/]{43}=", made.secret)
    own = "whsec_" + base64.b64encode(bytes(range(64))).decode()
    assert made.put(secret="new").json["secret"] != made.secret
    assert made.put(secret=own).json["secret"] == made.get()["secret"] == own
    server.admin("POST", f"{made.path}/test")
    assert made.receiver.messages[0].is_signed_with(own)
    assert "whsec_" not in server.admin("GET", "/webhooks").text
    audit = server.admin("GET", "/audit").text
    assert "webhook_saved" in audit and made.receiver.url not in audit


@pytest.mark.sqlite_only
def test_the_log_and_the_outbox_are_bounded(own_tally_server, hook):
    server = own_tally_server
    told = hook(server, enabled=False)
    server.stop()
    with contextlib.closing(sqlite3.connect(server.data / "runjudge.db")) as db, db:
        db.execute("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 101600) "
                   "INSERT INTO deliveries SELECT i, number, 0, '', 0, 0, 0, NULL, 0, '{}', "
                   "i <= 1300, 0, 0, 0, 0, '' FROM n, webhooks")
    server.start()
    wait_until(lambda: told.get()["pending"] == 100000, "the sweep")
    assert "the oldest are dropped" in server.log
    server.stop()
    with contextlib.closing(sqlite3.connect(server.data / "runjudge.db")) as db, db:
        kept = db.execute("SELECT min(number), count(*) FROM deliveries GROUP BY state").fetchall()
        assert kept == [(1601, 100000), (301, 1000)]
        db.execute("DELETE FROM deliveries WHERE number > 2000")
    server.start()


def test_the_admin_command(server, hook):
    def admin(*args, **options):
        return runjudge("admin", *args, "--url", server.url, "--data", server.data, **options)

    made = hook(server, 500, enabled=False)
    saved = admin("put-webhook", "mine", f"url={made.receiver.url}", "events=held,flagged")
    assert "whsec_" in saved.stdout and "whsec_" in admin("webhook", "mine").stdout
    assert "flagged,held" in admin("webhooks").stdout
    assert "answered 500" in admin("test-webhook", "mine", status=1).stdout
    [failed] = admin("deliveries", "mine", "--json").json["deliveries"]
    admin("redeliver", "mine", failed["id"])
    assert [each.id for each in made.receiver.wait(2)] == [failed["id"]] * 2
    admin("test-webhook", "mine")
    admin("delete-webhook", "mine")
    admin("webhook", "mine", status=1)
