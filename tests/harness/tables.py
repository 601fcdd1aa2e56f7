"""What the tests of boards, ranks and players share: boards of the game `tally`."""

import datetime
import itertools
import time

from . import games as tally

_numbers = itertools.count()


class Table:
    """A board of `tally`."""

    def __init__(self, server, id=None, **settings):
        self.server = server
        self.id = id or f"board-{next(_numbers)}"
        self.path = f"/v1/boards/{self.id}"
        self.settings = self.put(**settings).expect(201).json

    def put(self, **settings):
        return self.server.admin("PUT", f"/boards/{self.id}", {"game": "tally", **settings})

    def get(self):
        return self.server.get(self.path).expect(200).json

    def offer(self, who, score, **play):
        """Uploads a true run. `who` is a guest's name, or a registered player."""
        poster = {"guest": who} if isinstance(who, str) else {"token": who["token"]}
        return self.server.upload(tally.replay(score, **play), self.id, **poster)

    def add(self, who, score, **play):
        return self.offer(who, score, **play).expect(201).json

    def ask(self, token=None, **query):
        return self.server.get(f"{self.path}/entries", query=query, token=token)

    def page(self, token=None, **query):
        return self.ask(token, **query).expect(200).json

    def rows(self, token=None, **query):
        return rows_of(self.page(token, **query))


def rows_of(page):
    return [(entry["rank"], entry["player"]["name"], entry["value"]) for entry in page["entries"]]


def decide(server, run, action):
    return server.admin("POST", f"/runs/{run}/decision", {"action": action}).expect(200).json


def set_clock(server, moment):
    """Moves the clock of a server that has not been moved before to an RFC 3339 time."""
    server.advance(datetime.datetime.fromisoformat(moment.replace("Z", "+00:00")).timestamp()
                   - time.time())
