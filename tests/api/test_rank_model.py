"""A seeded history of uploads, removals, bans, new periods, new rules and restarts. After every
step the server must agree with a plain sorted list."""

import dataclasses
import os
import random

from harness import request
from harness.tables import Table, decide, set_clock

STEPS = int(os.environ.get("RUNJUDGE_MODEL_STEPS", 2600))
SEED = int(os.environ.get("RUNJUDGE_MODEL_SEED", 1))
NAMES = [f"p{number}" for number in range(90)]  # more than one leaf of the tree holds
SIGN = {"asc": 1, "desc": -1}


@dataclasses.dataclass
class Run:
    id: str
    name: str
    period: str
    outcome: str
    metrics: dict
    removed: bool = False


class History:
    def __init__(self, server):
        self.server = server
        self.chance = random.Random(SEED)
        self.rules = {"reset": "daily", "order": "desc", "tiebreak": None,
                      "outcomes": ["playing", "won", "lost"]}
        self.board = Table(server, **self.rules)
        self.periods = [self.board.get()["current"]["period"]]
        self.runs, self.ids, self.banned = [], {}, set()
        self.seeds = iter(range(10**9))

    def expected(self, period):
        tiebreak = self.rules["tiebreak"]

        def key(run):  # sorted() is stable, and the runs are in the order of receipt
            return (SIGN[self.rules["order"]] * run.metrics["score"],
                    SIGN[tiebreak["order"]] * run.metrics[tiebreak["metric"]] if tiebreak else 0)

        counted = [run for run in self.runs if run.period == period and not run.removed
                   and run.outcome in self.rules["outcomes"] and run.name not in self.banned]
        bests = {}
        for run in sorted(counted, key=key):
            bests.setdefault(run.name, run)
        return [(rank, run.name, run.id) for rank, run in enumerate(bests.values(), 1)]

    def check(self, period):
        def rows(page):
            return [(e["rank"], e["player"]["name"], e["run"]) for e in page["entries"]]

        expected = self.expected(period)
        # A bare request: checking thousands of long pages against the API's schema takes minutes.
        path = f"{self.board.path}/entries?limit=100&period={period}"
        page = request(self.server.url, "GET", path).expect(200).json
        assert (rows(page), page["total"]) == (expected, len(expected))
        if expected and self.chance.random() < 0.1:
            at = self.chance.randrange(len(expected))
            page = self.board.page(period=period, limit=3, around=self.ids[expected[at][1]])
            first = max(0, min(at - 1, len(expected) - 3))
            for cursor, part in [(None, expected[first:first + 3]),
                                 (page["prev"], expected[max(0, first - 3):first]),
                                 (page["next"], expected[first + 3:first + 6])]:
                if cursor or part:
                    assert rows(self.board.page(cursor=cursor, limit=3) if cursor else page) == part

    # Each step gives the period to look at afterwards.

    def upload(self):
        chance, period = self.chance, self.periods[-1]
        name = chance.choice([name for name in NAMES if name not in self.banned])
        metrics = {"score": chance.randint(-8, 8), "frames": chance.randint(10, 12),
                   "stats.coins": chance.randint(0, 2)}
        outcome = chance.choice(self.rules["outcomes"])
        run = self.board.add(name, metrics["score"], outcome=outcome, frames=metrics["frames"],
                             coins=metrics["stats.coins"], seed=next(self.seeds))
        self.runs.append(Run(run["id"], name, period, outcome, metrics))
        self.ids[name] = run["player"]["id"]
        [(rank, _, best)] = [row for row in self.expected(period) if row[1] == name]
        assert (run["rank"], run["best"]) == (rank, best == run["id"])
        return period

    def remove_or_restore(self):
        run = self.chance.choice(self.runs[-400:])
        decide(self.server, run.id, "restore" if run.removed else "remove")
        run.removed = not run.removed
        return run.period

    def ban_or_unban(self):
        lifting = len(self.banned) > 3
        name = self.chance.choice(sorted(self.banned if lifting else self.ids))
        action = "unban" if name in self.banned else "ban"
        self.server.admin("POST", f"/players/{self.ids[name]}/{action}").expect(200)
        self.banned ^= {name}
        return self.chance.choice(self.periods)

    def erase(self):
        name = self.chance.choice(sorted(self.ids.keys() - self.banned))
        self.server.admin("DELETE", f"/players/{self.ids.pop(name)}").expect(204)
        self.runs = [run for run in self.runs if run.name != name]
        return self.chance.choice(self.periods)

    def change_rules(self):
        pick = self.chance.choice
        tiebreak = {"metric": pick(["frames", "stats.coins"]), "order": pick(list(SIGN))}
        self.rules.update(order=pick(list(SIGN)), tiebreak=pick([None, tiebreak, tiebreak]),
                          outcomes=self.chance.sample(["playing", "won", "lost"], pick([2, 3])))
        self.board.put(**self.rules).expect(200)
        return pick(self.periods)

    def next_day(self):
        self.server.advance(86400)
        self.periods.append(self.board.get()["current"]["period"])
        return self.periods[-1]

    def restart(self):
        self.chance.choice([self.server.stop, self.server.kill])()
        self.server.start()
        return self.chance.choice(self.periods)


def test_ranks_agree_with_a_sorted_list_after_every_step(own_tally_server):
    set_clock(own_tally_server, "2096-01-01T01:00:00Z")
    history = History(own_tally_server)
    weights = {history.upload: 840, history.remove_or_restore: 110, history.ban_or_unban: 25,
               history.erase: 10, history.change_rules: 8, history.next_day: 3, history.restart: 4}
    steps = [step for step, weight in weights.items() for _ in range(weight * STEPS // 1000)]
    history.chance.shuffle(steps)
    for step in [history.upload] * 50 + steps:
        history.check(step())
    for period in history.periods:
        history.check(period)
