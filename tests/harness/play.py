"""Editing replays of shmup, and playing them under a ticket."""

import base64
import hashlib

from .program import bot, runjudge

FRAME_BYTES = 3  # for one player: the buttons and two axes


def convert(replay, encoding):
    return runjudge("convert", "-", "--to", encoding, input=replay).json


def simulate(replay, *flags):
    """The replay with its true score, cut at the finish."""
    return runjudge("simulate", "-", "--game", "shmup", *flags, input=replay).json


def frame_bytes(replay):
    return base64.b64decode(convert(replay, "bytes")["inputs"])


def padded(replay, frames):
    """An rle replay with more frames at its end."""
    return {**replay, "inputs": f"{replay['inputs']} {frames}:16",
            "frames": replay["frames"] + frames}


def lost_run(seed=1):
    """A run with many changes of input that ends in game over."""
    opening = bot(seed=seed, frames=900)
    replay = simulate(padded(opening, 30000))
    assert replay["frames"] < 30000
    return replay


class Session:
    """One player's run under a ticket, with the server's clock standing in for real time."""

    def __init__(self, server, board="shmup", guest="ada", frames=1500, start=None):
        self.server, self.board, self.guest = server, board, guest
        self.ticket = server.post(f"/v1/boards/{board}/tickets", {"guest": guest}).expect(201).json
        self.replay = bot(seed=self.ticket["seed"], frames=frames, start=start)
        self.data = frame_bytes(self.replay)

    def seal(self, frame, algorithm=hashlib.sha256, data=None):
        digest = algorithm((data or self.data)[:frame * FRAME_BYTES]).hexdigest()
        return self.server.post(f"/v1/tickets/{self.ticket['id']}/seals",
                                {"frame": frame, "hash": digest})

    def play(self, speed=1.0, lost=(), pauses=None):
        """Seals as a client would, but for the seals in `lost`; `pauses` maps frames to seconds."""
        every = self.ticket["seal_every"]
        for frame in range(every, self.replay["frames"] + 1, every):
            self.server.advance(every / 60 / speed + (pauses or {}).get(frame, 0))
            if frame not in lost:
                self.seal(frame).expect(201)
        self.server.advance(self.replay["frames"] % every / 60 / speed)
        return self

    def upload(self, **fields):
        return self.server.upload(self.replay, self.board,
                                  **{"guest": self.guest, "ticket": self.ticket["id"], **fields})


def flags_of(server, run):
    """A run's flags by code."""
    return {flag["code"]: flag for flag in server.verdict(run)["flags"]}
