"""Runs `runjudge game check` over a folder of web games, and counts how many replay.

Each result is kept, so a pass that was stopped goes on where it was. See docs/harness.md.
"""
import argparse
import hashlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from summary import failed, summarize
from trials import Trials


def read_options():
    parser = argparse.ArgumentParser(
        prog="make corpus", description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("corpus", type=Path, help="holds a folder with an index.html for each game")
    add("--program", type=Path, default="build/runjudge", help="the runjudge to try")
    add("--results", type=Path, default="build/corpus", help="where results are kept")
    add("--sample", type=int, default=200, help="how many games to take")
    add("--seed", type=int, default=2028, help="another number takes other games")
    add("--frames", type=int, default=240, help="frames of live play in each")
    add("--firefox", type=int, default=200, help="how many of those that react to play there too")
    add("--timed", type=int, default=25, help="how many of those that replay to time")
    add("--jobs", type=int, default=2, help="games to check at once; timing is always alone")
    add("--again", choices=["none", "failures", "all"], default="none",
        help="which kept results to replace")
    return parser.parse_args()


def draw_sample(options):
    """In an order that is as good as random, so the first few are a random sample too."""
    games = [page.parent for page in options.corpus.glob("*/index.html")]
    games.sort(key=lambda game: hashlib.sha256(f"{options.seed} {game.name}".encode()).digest())
    return games[:options.sample]


def run_stage(options, stage, games, attempt, jobs):
    """Gives each game's result by its name."""
    folder = options.results / f"{stage}-{options.frames}"
    folder.mkdir(parents=True, exist_ok=True)
    build = hashlib.sha256(options.program.read_bytes()).hexdigest()

    def result_of(game):
        path = folder / f"{game.name}.json"
        kept = json.loads(path.read_text()) if path.exists() else None
        stale = options.again == "all" or (
            options.again == "failures" and kept and failed(stage, kept))
        if kept and not stale:
            return kept
        result = {**attempt(game), "build": build}
        partial = path.with_suffix(".new")
        partial.write_text(json.dumps(result))
        partial.replace(path)
        print(f"{stage}: {game.name}{' FAILED' if failed(stage, result) else ''}", file=sys.stderr)
        return result

    pool = ThreadPoolExecutor(jobs)
    try:
        return dict(zip((game.name for game in games), pool.map(result_of, games)))
    finally:
        pool.shutdown(cancel_futures=True)


def main():
    options = read_options()
    games = draw_sample(options)
    if not games:
        sys.exit(f"{options.corpus} holds no folder with an index.html")
    trials = Trials(options.program, options.frames)
    chromium = run_stage(options, "chromium", games, trials.in_chromium, options.jobs)
    reacting = [game for game in games if chromium[game.name].get("reacted")]
    firefox = run_stage(
        options, "firefox", reacting[:options.firefox], trials.in_firefox, options.jobs)
    exact = [game for game in reacting if chromium[game.name]["exact"]]
    speed = run_stage(options, "speed", exact[:options.timed], trials.time_verifying, 1)
    return 0 if summarize(chromium, firefox, speed) else 1


sys.exit(main())
