"""Records the folder that each SDK leaves: a player, a queued run of theirs and a guest's."""

import contextlib
import shutil

from engines import NAMES, Engine, copy_samples
from harness import Server, games as tally
from line import Line
from session import Session


def record_sdks(folder, scratch):
    for name in "samples", "engines", "games":
        (scratch / name).mkdir()
    samples = copy_samples(scratch / "samples")
    tally.install(scratch / "games")
    server = Server(scratch / "judge", "--games", scratch / "games").start()
    try:
        for name in NAMES:
            engine = Engine(name, samples, scratch / "engines")
            with Line(server) as line, contextlib.closing(Session(engine, scratch, name)) as game:
                assert game.open(line.url).register(f"old {name}")["ok"]
                line.down = True
                game.submit("old-board", replay=tally.replay(11))
                game.open(line.url, "visitor", guest=True, folder=game.folder)
                game.submit("old-board", replay=tally.replay(12))
                assert game.queued == 2
                shutil.copytree(game.folder, folder / name)
    finally:
        server.stop()
