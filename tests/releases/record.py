"""Writes tests/releases/VERSION: files of this release that every later build must open."""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from harness import Server, bot, runjudge
from harness.sample import populate, portrait
from harness.studio import populate_studio, studio_portrait
from record_sdks import record_sdks

ENCODINGS = ["chars", "events", "rle", "bytes", "deflate", "packed"]


def record_replays(folder):
    """One run, with hashes, in every encoding. It uses only the buttons that `chars` holds."""
    played = {"game": "shmup", "version": "1", "seed": 7, "encoding": "chars",
              "inputs": "".join(keys * 37 for keys in "GHIKOGmHI0" * 3)}
    replay = runjudge("simulate", "-", "--hash-every", 200, input=played).stdout
    for encoding in ENCODINGS:
        converted = runjudge("convert", "-", "--to", encoding, input=replay).stdout
        (folder / f"replay-{encoding}.json").write_text(converted)
    (folder / "replay-two-players.json").write_text(
        json.dumps(bot(seed=8, players=2, encoding="packed")) + "\n")


def record_installation(folder):
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(scratch)
        server.advance(-3 * 365 * 86400)  # so that it is the past even to a clock that is behind
        server.start()
        try:
            token = populate(server)
            secrets = populate_studio(server, token)
            studio = {"secrets": secrets, "seen": studio_portrait(server, secrets)}
            seen = portrait(server, token)
        finally:
            server.stop()
        database = (server.data / "runjudge.db").read_bytes()
        (folder / "runjudge.db.gz").write_bytes(gzip.compress(database, mtime=0))
        (folder / "export.jsonl").write_text(runjudge("export", *server.storage_flags).stdout)
    (folder / "expected.json").write_text(
        json.dumps({"player_token": token, "seen": seen, "studio": studio}) + "\n")


if __name__ == "__main__":
    release = Path(__file__).parent / sys.argv[1]
    if release.exists():
        sys.exit(f"{release} is recorded already, and what a release wrote is never changed")
    release.mkdir()
    record_replays(release)
    record_installation(release)
    with tempfile.TemporaryDirectory() as scratch:
        record_sdks(release / "sdks", Path(scratch))
