"""The `bot` command, and the golden replays on the real binary."""

import json

import pytest

from harness import ROOT

MANIFEST = json.loads((ROOT / "common/shmup/game.json").read_text())


@pytest.mark.parametrize("file", sorted((ROOT / "tests/golden").glob("*.json")),
                         ids=lambda file: file.stem)
def test_golden_replays_verify_with_their_hashes(runjudge, file):
    verdict = runjudge("verify", "--json", file).json
    assert verdict["verdict"] == "accepted" and not verdict.get("diverged")


def test_it_wins_with_a_true_replay(runjudge):
    replay = runjudge("bot", "--seed", 3).json
    verdict = runjudge("verify", "--json", "-", input=replay).json
    assert (replay["encoding"], verdict["outcome"]) == ("rle", "won")
    assert replay["start"] == {value["name"]: value["default"] for value in MANIFEST["start"]}
    assert list(verdict["stats"]) == MANIFEST["stats"]


@pytest.mark.parametrize("encoding", ["chars", "events", "rle", "bytes", "deflate", "packed"])
def test_every_encoding(runjudge, bot, encoding):
    replay = bot(encoding=encoding)
    assert (replay["encoding"], replay["frames"]) == (encoding, 600)
    runjudge("verify", "-", input=replay)


def test_it_plays_every_frame_given_lives_and_loops(runjudge):
    replay = runjudge("bot", "--frames", 108000, "--players", 2, "--aim", "--encoding", "bytes",
                      "--start", "lives=255", "--start", "loops=99").json
    assert runjudge("verify", "--json", "-", input=replay).json["frames"] == 108000


def test_seed_and_style_decide_the_play(runjudge):
    def inputs(*flags):
        return runjudge("bot", "--frames", 300, *flags).json["inputs"]
    assert inputs() == inputs("--seed", 0)
    assert len({inputs(), inputs("--seed", 1), inputs("--style", 1)}) == 3


@pytest.mark.parametrize("value", MANIFEST["start"], ids=lambda value: value["name"])
def test_start_values_have_the_manifests_range(runjudge, bot, value):
    for edge, beyond in ((value["min"], -1), (value["max"], 1)):
        runjudge("verify", "-", input=bot(frames=200, start={value["name"]: edge}))
        refused = runjudge("bot", "--start", f"{value['name']}={edge + beyond}", status=2)
        assert f"{value['min']} to {value['max']}" in refused.stderr


@pytest.mark.parametrize("flags, named", [
    ("--start lives", "NAME=VALUE"),
    ("--start lives=many", "whole number"),
    ("--start shields=1", "shields"),
    ("--start x=1 --start x=2", "twice"),
    ("--players 3", "players"),
    (f"--frames {MANIFEST['max_frames'] + 1}", str(MANIFEST["max_frames"])),
    ("--encoding morse", "morse"),
    ("--encoding chars --aim", "--aim"),
])
def test_bad_flags_are_named(runjudge, flags, named):
    assert named in runjudge("bot", *flags.split(), status=2).stderr
