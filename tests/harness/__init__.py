"""Drives the real binary: as a command, and as a server over a socket."""

from .client import Reply, request
from .program import PROGRAM, ROOT, bot, environment, runjudge, wait_until
from .server import Server

__all__ = [
    "PROGRAM", "ROOT", "Reply", "Server", "bot", "environment", "request", "runjudge", "wait_until",
]
