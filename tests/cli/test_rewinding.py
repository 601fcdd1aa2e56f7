"""A busy library's runs share a process that is rewound, and still find nothing of each other."""
import json
import platform
import re

import pytest

from harness import PROGRAM, host, runjudge
from harness.games import install_library

BEHAVE, PRINT, ASK_THE_KERNEL, CRASH, STAY, ANSWER_TWICE, BLOCK_SIGNALS = range(7)
FORKED, REWOUND, TAKEN_OVER = range(3)
WARM_UP = [BEHAVE] * 16

pytestmark = [
    pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                       reason="this host lacks a processor on which hosts are rewound"),
    pytest.mark.skipif(bool(re.search(rb"__[at]san_init", PROGRAM.read_bytes())),
                       reason="a sanitizer's shadow memory is too large to be rewound")]


def play(tmp_path, seeds, *flags, without=""):
    """Gives each run's score and how it was played, or None for one that failed."""
    if without and "landlock" in host.lacking():
        pytest.skip("this host lacks Landlock")
    folder = install_library(tmp_path, "relic.c", ["-lm", "-w", *flags], "relic", stats=["how"])
    files = [tmp_path / f"{seed}.json" for seed in seeds]
    for file, seed in zip(files, seeds):
        file.write_text(json.dumps({"seed": seed, "score": 0, "inputs": "0"}))
    done = runjudge("verify", "--json", "--games", folder, *files, status=None,
                    env={"RUNJUDGE_SANDBOX_WITHOUT": without, "RUNJUDGE_WORKERS": 1})
    return [None if verdict["verdict"] == "failed" else (verdict["score"], verdict["stats"]["how"])
            for verdict in map(json.loads, done.stdout.splitlines())]


@pytest.mark.parametrize("without", ["", "namespaces"])
def test_globals_leaks_and_settings_are_put_back(tmp_path, without):
    results = play(tmp_path, WARM_UP + [BEHAVE, PRINT] * 20, without=without)
    assert results == [(0, FORKED)] * 16 + [(0, REWOUND)] * 40


@pytest.mark.parametrize("deed, itself", [
    (ASK_THE_KERNEL, (0, FORKED)),
    (BLOCK_SIGNALS, (0, FORKED)),
    (CRASH, None),
    (ANSWER_TWICE, (0, TAKEN_OVER)),
])
def test_what_a_rewound_host_cannot_do_is_done_in_a_fork(tmp_path, deed, itself):
    results = play(tmp_path, WARM_UP + [BEHAVE, deed, BEHAVE])
    assert results[16:] == [(0, REWOUND), itself, (0, FORKED)]


def test_a_run_that_takes_the_process_over_cannot_keep_it(tmp_path):
    results = play(tmp_path, WARM_UP + [STAY, BEHAVE, BEHAVE])
    assert results[16] == (0, TAKEN_OVER)
    assert [score for score, _ in results[17:]] == [0, 0]


def test_rewinding_is_tried_again(tmp_path):
    results = play(tmp_path, WARM_UP + [ASK_THE_KERNEL] + [BEHAVE] * 260)
    assert results[17] == (0, FORKED) and results[-1] == (0, REWOUND)


@pytest.mark.parametrize("flag", ["-DSHARES", "-DOPENS"])
def test_what_a_library_shares_or_opens_as_it_loads_is_new_for_each_run(tmp_path, flag):
    assert play(tmp_path, [BEHAVE] * 18, flag) == [(0, FORKED)] * 18
