"""Makes a large board in seconds, by writing generated rows straight into a SQLite database."""

import contextlib
import sqlite3

from .program import bot

STEP = 1 << 12  # between the numbers of two rows, as between two that a server gives


def fill(server, players, board="shmup", replay=None):
    """Adds `players` guests to a board that ranks by score, each with one accepted run.

    The runs are copies of one true run (`replay`, by default a short one of shmup) with scattered
    scores and hashes, so they do not verify. The server is running, and is left stopped.
    """
    server.upload(replay or bot(seed=1, frames=60), board, guest="the original").expect(201)
    server.stop()
    [path] = server.data.glob("*.db")
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -400000")
        [(original,)] = db.execute("SELECT max(number) FROM runs")
        [(first,)] = db.execute("SELECT min(number) FROM (SELECT number FROM players"
                                " UNION ALL SELECT number FROM runs)")
        db.execute("CREATE TEMP TABLE made (number INTEGER PRIMARY KEY, i, points)")
        db.execute("WITH RECURSIVE counter(i) AS"
                   " (SELECT 1 UNION ALL SELECT i + 1 FROM counter WHERE i < :players)"
                   " INSERT INTO made SELECT :first - (:players + 1 - i) * :step, i,"
                   " i * 2654435761 % 4294967296 % 10000000 FROM counter",
                   {"players": players, "first": first, "step": STEP})
        db.execute("INSERT INTO players (number, name, skeleton, guest)"
                   " SELECT number, 'generated ' || i, 'generated ' || number, 1 FROM made")
        changed = {"number": "made.number", "player": "made.number", "score": "points",
                   "claimed_score": "points", "value": "points", "claim": "i",
                   "inputs": "randomblob(16)", "fingerprint": "randomblob(16)"}
        columns = [changed.get(name, f"runs.{name}")
                   for _, name, *_ in db.execute("PRAGMA table_info(runs)")]
        db.execute(f"INSERT INTO runs SELECT {', '.join(columns)} FROM made, runs"
                   " WHERE runs.number = ?", [original])
        db.execute("INSERT INTO replays (run, data) SELECT number, data FROM made, replays"
                   " WHERE run = ?", [original])
        card = " || char(10) || ".join(["score", "frames", "submitted_at", "name", "outcome",
                                        "guest", "version", "stats"])
        db.execute("INSERT INTO bests (board, period, player, run, value, tiebreak, card)"
                   f" SELECT board, period, player, runs.number, value, tiebreak, {card}"
                   " FROM made JOIN runs USING (number) JOIN players USING (number)")


def pages(server, board="shmup", direction="next", **query):
    """Every page of entries from the one that `query` names, following the cursors."""
    while True:
        page = server.get(f"/v1/boards/{board}/entries", query=query).expect(200).json
        yield page
        if page[direction] is None:
            return
        query = {**query, "cursor": page[direction]}


def player_ids(server, board="shmup", every=1):
    """The id of every `every`th player on the board, best first."""
    return [entry["player"]["id"] for page in pages(server, board, limit=1000)
            for entry in page["entries"] if entry["rank"] % every == 0]
