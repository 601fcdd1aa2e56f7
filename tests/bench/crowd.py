"""Multiplies the one run in a stopped server's database into a crowd of players.

Uploading a million would take most of the benchmark's time. The copies are only the ground that
reads and real uploads are measured on; their scores and keys are random, as real ones are.
"""

import contextlib
import sqlite3
from pathlib import Path

SCORE = "abs(random()) % 10000000"
NAME = "lower(hex(randomblob(8)))"


def copy_rows(database: sqlite3.Connection, table: str, changed: dict[str, str]) -> None:
    """Adds the table's one row again for each of the crowd, with some columns changed."""
    columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
    database.execute(f"CREATE TEMP TABLE model AS SELECT * FROM {table}")
    values = ", ".join(changed.get(column, f"model.{column}") for column in columns)
    database.execute(f"INSERT INTO {table} SELECT {values} FROM crowd CROSS JOIN model")
    database.execute("DROP TABLE model")


def multiply(file: Path, players: int) -> None:
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -400000;
            CREATE TEMP TABLE crowd AS
            WITH RECURSIVE each(n) AS
                (SELECT 1 UNION ALL SELECT n + 1 FROM each LIMIT {players - 1})
            SELECT n, {SCORE} AS points, {NAME} AS called FROM each;
        """)
        copy_rows(database, "players", {"number": "n", "name": "called", "skeleton": "called"})
        copy_rows(database, "runs", {
            "number": "n", "player": "n", "claim": "random()", "inputs": "randomblob(16)",
            "fingerprint": "randomblob(16)", "claimed_score": "points", "score": "points",
            "value": "points"})
        copy_rows(database, "replays", {"run": "n"})
        copy_rows(database, "bests", {"player": "n", "run": "n", "value": "points"})
        database.execute("INSERT INTO sketches (board, sketch, run) "
                         "SELECT board, random() AS sketch, run FROM bests ORDER BY sketch")
