"""The server's trouble never costs a run: it waits, or is played again."""

import pytest

from harness import games as tally
from harness import runjudge, wait_until
from harness.load import all_runs

ASYNC = {"Prefer": "respond-async"}
DAY = 86400


@pytest.fixture
def folder(games):
    return tally.install_command(games)


@pytest.fixture
def server(start_server, games, folder):
    return start_server("--games", games)


def send(server, replay, board="tally", **fields):
    return server.upload(replay, board, headers=ASYNC, **fields).expect(202).json["id"]


def status_of(server, run):
    return server.admin("GET", f"/runs/{run}").json["status"]


def edit(script, old, new):
    """Returns what puts the old text back."""
    text = script.read_text()
    assert old in text
    script.write_text(text.replace(old, new))
    return lambda: script.write_text(text)


@pytest.mark.parametrize("restart", [False, True])
def test_other_files_never_judge_a_version(server, folder, restart):
    server.upload(tally.replay(1), "tally").expect(201)
    put_back = edit(folder / "tally.py", "int(sys.argv[1])", "100")
    if restart:
        server.restart()
    honest, forged = send(server, tally.replay(5)), send(server, tally.replay(6), score=106)
    server.upload(runjudge("bot").json).expect(201)
    assert [status_of(server, run) for run in (honest, forged)] == ["pending"] * 2

    put_back()
    server.restart()
    assert server.verdict(honest)["score"] == 5 and status_of(server, honest) == "accepted"
    assert server.verdict(forged)["code"] == "score_mismatch"


def test_runs_wait_for_a_missing_engine(start_server, games, tmp_path):
    engine = tmp_path / "engine" / "run"
    engine.parent.mkdir()
    engine.write_text(f'#!/bin/sh\nexec {tally.PYTHON} -IS "$@"\n')
    engine.chmod(0o755)
    folder = tally.install_command(games, command=[str(engine), "tally.py", "0"],
                                   read=[str(engine.parent)])
    server = start_server("--games", games)
    with tally.held(folder):
        runs = [send(server, tally.replay(score)) for score in range(4)]
        server.stop()
    engine.rename(tmp_path / "away")
    server.start()
    runs.append(send(server, tally.replay(9)))
    forged = server.upload(runjudge("bot").json, score=-1).expect(422).json["run"]
    server.advance(31 * DAY)
    wait_until(lambda: server.get(f"/v1/runs/{forged}").status == 404)
    assert {status_of(server, run) for run in runs} == {"pending"}

    (tmp_path / "away").rename(engine)
    server.restart()
    assert [server.verdict(run)["score"] for run in runs] == [0, 1, 2, 3, 9]


def test_a_failed_run_is_tried_again_by_itself_and_outlasts_rejected_ones(start_server, games,
                                                                          folder):
    server = start_server("--games", games, "--keep-rejected-size", "2KiB")

    def failed_again(before):
        run = server.admin("GET", f"/runs/{honest}").json
        return run["status"] == "failed" and run["retry_at"] > before and run["retry_at"]

    with tally.failing(folder):
        honest = send(server, tally.replay(5))
        first_due = wait_until(lambda: failed_again(""))
        bot = runjudge("bot").json
        forged = [server.upload(bot, score=-n).expect(422).json["run"] for n in range(1, 8)]
        server.advance(31 * DAY)
        wait_until(lambda: server.get(f"/v1/runs/{forged[-1]}").status == 404)
        wait_until(lambda: failed_again(first_due))
    server.advance(DAY)
    wait_until(lambda: status_of(server, honest) == "accepted")
    assert [entry["run"] for entry in server.entries("tally")] == [honest]


def test_a_run_that_hangs_is_played_again_only_when_somebody_asks(start_server, games):
    folder = tally.install_command(games, timeout=0.5)
    server = start_server("--games", games)

    def fails(run):
        wait_until(lambda: status_of(server, run) == "failed")
        return server.admin("GET", f"/runs/{run}").json

    with tally.held(folder):
        hung, other = (send(server, tally.replay(score)) for score in (5, 6))
        assert "retry_at" not in fails(hung) and "retry_at" not in fails(other)
    with tally.failing(folder):
        crashed = send(server, tally.replay(7))
        assert "retry_at" in fails(crashed)
    server.advance(3 * DAY)
    wait_until(lambda: status_of(server, crashed) == "accepted")
    assert status_of(server, hung) == "failed"
    assert server.verdict(server.upload(tally.replay(5), "tally").json["id"])["score"] == 5
    server.admin("POST", "/retries", {"status": "failed"}).expect(202)
    assert server.verdict(other)["score"] == 6


def test_an_admin_has_rejected_runs_played_again(start_server, games, folder):
    """The game's fault ends a run at its first coin, so the later frames must have been kept."""
    mend = edit(folder / "tally.py", "if held & (WIN | LOSE):", "if held & (WIN | LOSE | COIN):")
    server = start_server("--games", games)
    server.put_board("other", game="tally")

    def replay(score):
        return tally.replay_of([tally.COIN] + tally.buttons_for(score, "won"))

    def refused(score, board="tally", claim=None):
        return server.upload(replay(score), board, guest=f"player{score}",
                             score=claim or score).expect(422, "score_mismatch").json["run"]

    def admin(*args, **options):
        return runjudge("admin", *args, "--url", server.url, "--data", server.data, **options)

    single, second, third, forged, elsewhere = (
        refused(5), refused(6), refused(7), refused(8, claim=99), refused(9, "other"))
    mend()
    admin("reload", "--accept-changes")

    admin("retry", single, "--reason", "mended")
    run = server.verdict(single)
    assert (run["status"], run["score"], run["outcome"]) == ("accepted", 5, "won")
    assert [(event["action"], event["reason"]) for event in run["history"]] == [("retry", "mended")]
    assert server.upload(replay(5), "tally", guest="player5").expect(200).json["id"] == single

    for nothing in {"code": "too_fast"}, {"version": "2"}, {"status": "failed"}:
        assert server.admin("POST", "/retries", nothing).expect(202).json["retried"] == 0
    for bad in {"code": "nonsense"}, {"status": "accepted"}:
        server.admin("POST", "/retries", bad).expect(400, "invalid_request")
    server.admin("POST", "/retries", {"board": "none"}).expect(404)
    assert admin("retry-all", "--board", "tally", "--code", "score_mismatch", "--all",
                 "--json").json == {"retried": 3, "next": None}
    assert [server.verdict(run)["status"] for run in (second, third, forged, elsewhere)] == [
        "accepted", "accepted", "rejected", "rejected"]
    assert [entry["value"] for entry in server.entries("tally")] == [7, 6, 5]


def test_a_bulk_retry_goes_through_many_batches(start_server, games):
    tally.install(games, "quick", bonus=1)
    server = start_server("--games", games)
    for score in range(70):
        server.upload(tally.replay(score, outcome="lost"), "quick", score=-1).expect(422)
    assert server.admin("POST", "/retries", {}).expect(202).json == {"retried": 70, "next": None}
    wait_until(lambda: len(all_runs(server, status="rejected")) == 70)
    assert len(server.admin("GET", "/audit", query={"limit": 100}).json["events"]) >= 70
