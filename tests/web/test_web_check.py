"""`game check` on web games."""

import pytest

from harness import runjudge
from harness.host import lacking
from web_games import install, write


def check(folder, *flags, status=0, frames=30, firefox="off"):
    return runjudge("game", "check", folder, "--runs", 1, "--frames", frames, "--firefox", firefox,
                    *flags, status=status)


def test_it_names_the_frame_call_and_line_where_a_replay_differs(games):
    """A form's boundary is chance that the harness does not supply."""
    folder = write(games, "leaky", """var score = 0;
        const context = document.querySelector("canvas").getContext("2d");
        const boundary = new Response(new FormData()).headers.get("Content-Type");
        let frames = 0;
        requestAnimationFrame(function frame() {
          if (++frames > 10)
            score = [...boundary].reduce((n, c) => n * 7 % 1e9 + c.charCodeAt(), 0);
          context.fillRect(score, 0, 1, 1);
          requestAnimationFrame(frame);
        });""")
    fault = check(folder, status=1).stdout.splitlines()[0]
    assert fault.startswith("fault: run 1 in Chromium") and "on the server" in fault
    assert "in frame 10, at " in fault and "fillRect" in fault and "game.js:8" in fault


def test_it_tells_of_errors_missing_files_and_expressions_that_cannot_work(games):
    folder = write(games, "sloppy", 'fetch("level.json");\nsetTimeout(() => boom(), 50);',
                   web={"score": "game.points", "over": "lives ="})
    report = check(folder, "--json", status=1).json
    [fault], warnings = report["faults"], "\n".join(report["warnings"])
    assert fault.startswith("`over` is not an expression")
    for expected in ["game.js:2", "boom is not defined", '"level.json"', "did not react",
                     "`score` never gave a value", "the page takes [300, "]:
        assert expected in warnings
    assert report["runs"][0]["reacted"] is False


def test_a_game_that_hangs_is_a_fault(games):
    folder = write(games, "stuck", "for (;;);", timeout=0.5)
    assert "as it loaded: the game ran past its `timeout`" in check(folder, status=1).stdout


@pytest.mark.parametrize("browser, firefox", [("Chromium", "off"), ("Firefox", "only")])
def test_live_play_with_real_input_replays_exactly(games, browser, firefox):
    if browser == "Firefox" and "namespaces" in lacking():
        pytest.skip("this host lacks namespaces")
    # The check begins with a click, however few frames a slow machine leaves it for more.
    folder = install(games, "tiles")
    with open(folder / "game.js", "a") as script:
        script.write('document.createElement("canvas").getContext("webgl").flush();')
    report = check(folder, "--json", firefox=firefox, frames=60).json
    [played] = report["runs"]
    assert report["passed"] and played["browser"] == browser
    assert played["score"] > 0 and played["reacted"] and played["exact"], played
    assert "cuts it off" not in str(report["warnings"])
    assert played["errors"] == [], "it has WebGL"
