"""verify, simulate and inspect, on every kind of core."""
import json
import random

import pytest

from harness import bot, runjudge
from harness.games import ADD, COIN, WIN, install, install_command, play, replay, replay_of


@pytest.fixture(params=[install, install_command])
def tally(request, tmp_path):
    return request.param(tmp_path / "games")


def saved(tmp_path, *replays):
    paths = [tmp_path / f"{number}.json" for number in range(len(replays))]
    for path, contents in zip(paths, replays):
        path.write_text(json.dumps(contents))
    return paths


def test_the_exit_status_is_that_of_the_worst_file(tmp_path):
    true, forged, unclaimed = saved(tmp_path, bot(), {**bot(), "score": 1}, {"inputs": "0"})
    assert "accepted" in runjudge("verify", true, true).stdout
    assert "score_mismatch" in runjudge("verify", forged, true, status=1).stdout
    done = runjudge("verify", "--json", tmp_path / "missing", forged, unclaimed, true, status=2)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["verdict"], line["code"]) for line in lines] == [
        ("failed", "not_found"), ("rejected", "score_mismatch"), ("failed", "invalid_replay"),
        ("accepted", None)]
    assert (lines[1]["claimed_score"], lines[1]["score"]) == (1, bot()["score"])
    assert all(line.keys() == lines[0].keys() for line in lines)


def test_another_version_is_not_cheating():
    verdict = runjudge("verify", "--json", "-", input={**bot(), "version": "0"}, status=2).json
    assert (verdict["verdict"], verdict["code"]) == ("failed", "unknown_version")


def test_both_kinds_of_core_play_by_the_rules(tmp_path, tally):
    chance = random.Random(3)
    runs = [[chance.choice([0, 1, 4, 32, 33]) for _ in range(length)] + ending
            for length in (0, 40) for ending in ([], [WIN], [16, ADD, ADD])]
    paths = saved(tmp_path, *[replay_of(run, hash_every=1, seed=9, start={"base": -7})
                              for run in runs])
    lines = runjudge("verify", "--json", "--games", tally, *paths).stdout.splitlines()
    for run, line in zip(runs, map(json.loads, lines), strict=True):
        expected = {**play(run, base=-7), "diverged": None}
        del expected["hashes"]
        assert {key: line[key] for key in expected} == expected


def test_extreme_scores_and_illegal_input(tmp_path, tally):
    paths = saved(tmp_path, replay(2**53 - 1), replay(1 - 2**53), replay(1, outcome="illegal"))
    lines = runjudge("verify", "--json", "--games", tally, *paths, status=1).stdout.splitlines()
    assert [json.loads(line)["code"] for line in lines] == [None, None, "illegal_input"]
    assert "frame 1" in runjudge("simulate", "--games", tally, paths[2], status=1).stderr


def test_the_frame_where_states_part(tally):
    run = replay_of([ADD] * 20, hash_every=1)
    run["inputs"] = "1" * 12 + "0" + "1" * 7
    verdict = runjudge("verify", "--json", "--games", tally, "-", input=run, status=1).json
    assert verdict["diverged"] == {"after": 12, "by": 13}


def test_simulate_gives_a_true_replay(tally):
    buttons = [ADD, ADD, COIN, ADD | WIN, ADD, ADD]
    run = {"inputs": replay_of(buttons)["inputs"], "meta": {"by": "é"}}
    true = runjudge("simulate", "--games", tally, "--hash-every", 2, "-", input=run).json
    assert (true["score"], true["frames"], true["meta"]) == (3, 4, {"by": "é"})
    assert true["hashes"] == play(buttons, hash_every=2)["hashes"]
    runjudge("verify", "--games", tally, "-", input=true)
    mended = runjudge("simulate", "--games", tally, "-", input={**true, "hashes": ["x"]}).json
    assert mended == true


def test_inspect_counts_inputs_and_shows_a_state(tally):
    buttons = [0, ADD, ADD, 0, ADD | COIN, WIN, 0]
    command = ["inspect", "--games", tally, "-"]
    report = runjudge(*command, "--json", "--frame", 3, input=replay_of(buttons)).json
    assert (report["frames"], report["changes"], report["sizes"]["chars"]) == (7, 5, 7)
    assert report["inputs"][0] == {"player": 1, "button": "add", "presses": 2, "frames_held": 3}
    assert (report["state"]["score"], report["state"]["last_lanes"]) == (2, [ADD])
    assert report["state"]["hash"] == play(buttons, hash_every=3)["hashes"][0]
    assert "ends after 6" in runjudge(*command, "--frame", 7, input=replay_of(buttons),
                                      status=2).stderr


def test_inspect_as_text_keeps_control_characters_off_the_terminal():
    run = {**bot(), "meta": {"x": "\x9b\x1b"}}
    text = runjudge("inspect", "--frame", 300, "-", input=run).stdout
    assert "type player" in text and "button fire" in text
    assert "\x1b" not in text and "\x9b" not in text
