"""A second writer of `packed`, which follows docs/packed.md and shares no code with the server."""
import base64
import math
from types import SimpleNamespace

CURVE = [22, 36, 60, 98, 162, 267, 439, 720, 1179, 1921, 3108, 4971, 7812, 11955, 17625, 24743,
         32768, 40793, 47911, 53581, 57724, 60565, 62428, 63615, 64357, 64816, 65097, 65269,
         65374, 65438, 65476, 65500, 65514]


def signum(x):
    return (x > 0) - (x < 0)


def coarse(x):
    return signum(x) * abs(x).bit_length()


def fine(x):
    b = coarse(abs(x))
    return x if abs(x) < 4 else signum(x) * (2 * b - 2 + (abs(x) >> (b - 2) & 1))


def against(t, x):
    return fine(t) - fine(x) if x > 0 else 99 + (x < 0)


def clamp(x, limit):
    return max(-limit, min(limit, x))


def number(n, ask):
    found = 1
    while found < 2**25 and ask(2 * found, 0, n >= 2 * found):
        found *= 2
    half, digit = found >> 1, 1
    while half:
        if ask(found + half, digit, n >= found + half):
            found += half
        half, digit = half >> 1, digit + 1


class Coder:
    def __init__(self):
        self.low, self.high, self.steps, self.out = 0, 2**32 - 1, 0, bytearray()
        self.weight, self.variance = [0] * 32768, [0] * 32768

    def step(self, yes, chance=32768):
        self.steps += 1
        middle = self.low + ((self.high - self.low) * chance >> 16)
        self.low, self.high = (self.low, middle) if yes else (middle + 1, self.high)
        while self.low >> 24 == self.high >> 24:
            self.out.append(self.low >> 24)
            self.low, self.high = self.low * 256 % 2**32, (self.high * 256 + 255) % 2**32
        return yes

    def decide(self, yes, *contexts):
        slots = [(n * 0x3779b1f1 + a * 0x9e3779b1 + b * 0x85ebca6b + c * 0xc2b2ae35) % 2**32 >> 17
                 for n, a, b, c, _ in contexts]
        doubts = [self.variance[s] or context[4] * 4096 for s, context in zip(slots, contexts)]
        x = clamp(sum(self.weight[s] for s in slots) >> 8, 2047) + 2048
        chance = (CURVE[x >> 7] * (128 - x % 128) + CURVE[(x >> 7) + 1] * (x % 128)) >> 7
        self.step(yes, chance)
        spread = chance * (65536 - chance) >> 16
        gain = (2**32 - 1) // (65536 + (sum(doubts) * spread >> 16))
        push, shrink = (yes * 65536 - chance) * gain >> 16, spread * gain >> 16
        for s, v in zip(slots, doubts):
            self.weight[s] = clamp(self.weight[s] + (v * push >> 16), 2**20)
            self.variance[s] = max(v - (v * v * shrink >> 32), 512)
        return yes

    def count(self, n):
        number(n + 1, lambda t, digit, yes: self.step(yes))

    def finish(self):
        self.out.append((self.low >> 24) + 1)
        while 4096 + 128 * len(self.out) < self.steps:
            self.out.append(0)
        return base64.urlsafe_b64encode(b"\1" + self.out).decode().rstrip("=")


class Writer(Coder):
    def __init__(self, players, buttons, axes, items):
        super().__init__()
        self.gap = self.lanes = self.pressed = self.reach = 0
        self.now = items[0][0] if items and not any(items[0][1]) else 0
        changes = items[1:] if self.now else items
        self.count(len(changes))
        self.count(self.now)
        self.flipped = [[0] * buttons for _ in range(players)]
        self.used = []
        for i in range(players * (1 + axes)):
            lane = SimpleNamespace(i=i, player=i // (1 + axes), axis=i % (1 + axes) - 1, use=0,
                                   value=0, since=0, old=0, move=0, lead_in=0)
            if lane.axis >= 0:
                lane.use = math.gcd(*(row[i] for _, row in items))
                self.count(lane.use)
            else:
                lane.use = [b for b in range(buttons)
                            if self.step(any(row[i] >> b & 1 for _, row in items))]
            if lane.use:
                self.used.append(lane)
        for frames, row in changes:
            self.change(row, frames)

    def signs(self, player):
        return sum(4**lane.axis * ((lane.value > 0) + 2 * (lane.value < 0))
                   for lane in self.used if lane.player == player and lane.axis >= 0)

    def recall(self, lane):
        lane.age = self.now - lane.since
        lane.mirror = -1 if (lane.value or lane.move) < 0 else 1
        lane.last = lane.move if lane.age == 1 else 0
        lane.before = {1: lane.lead_in, 2: lane.move}.get(lane.age, 0)
        lane.size = abs(lane.value) if lane.axis >= 0 else int(lane.value != 0)

    def ask_lane(self, lane, q, yes):
        topic, last = 3 * lane.i + q, lane.last * lane.mirror
        return self.decide(
            yes, (7, topic, 0, 0, 32), (8, topic, coarse(lane.size), 0, 16),
            (9, topic, lane.value, 0, 4), (10, topic, coarse(lane.age), lane.size != 0, 4),
            (11, topic, self.lanes, self.signs(lane.player), 8),
            (12, topic, fine(last), coarse(lane.before * lane.mirror), 2),
            (13, topic, coarse(last), coarse(self.gap), 4))

    def change(self, row, frames):
        self.lanes = self.pressed = self.reach = 0
        for lane in self.used:
            self.recall(lane)
            new = row[lane.i] // lane.use if lane.axis >= 0 else row[lane.i]
            must = lane is self.used[-1] and self.lanes == 0
            if must or self.ask_lane(lane, 0, new != lane.value):
                (self.axis if lane.axis >= 0 else self.buttons)(lane, new)
                lane.value, lane.since, who = new, self.now, lane.player
                self.lanes |= 2**(lane.i % 31)

        def ask(t, digit, yes):
            if digit == 0:
                return self.decide(yes, (2, t, self.signs(who), 0, 32),
                                   (3, t, self.pressed, self.reach, 1))
            return self.decide(yes, (1, t, 0, 0, 4)) if digit == 1 else self.step(yes)
        number(frames, ask)
        self.gap, self.now = frames, self.now + frames

    def buttons(self, lane, new):
        word, flipped = lane.value, self.flipped[lane.player]

        def ask(b, q, yes):
            return self.decide(yes, (4, 2 * b + q, 0, 0, 16), (5, 2 * b + q, word, 0, 16),
                               (6, q, lane.value >> b & 1, coarse(self.now - flipped[b]), 16))
        for b in lane.use:
            if b != lane.use[-1] and not ask(b, 0, (word ^ new) >> b & 1):
                continue
            word ^= 2**b
            more = b != lane.use[-1] and ask(b, 1, word != new)
            flipped[b] = self.now
            if not more:
                break
        self.pressed = new & ~lane.value

    def axis(self, lane, new):
        far = lane.old != 0 and abs(lane.old - lane.value) > 4
        if not (lane.value != 0 and self.ask_lane(lane, 1, new == 0)):
            if not (far and self.ask_lane(lane, 2, new == lane.old)):
                self.move(lane, new)
        lane.lead_in, lane.move, lane.old = lane.last, new - lane.value, lane.value or lane.old
        self.reach = coarse(abs(new))

    def move(self, lane, new):
        i, mirror, sign = lane.i, lane.mirror, signum(new - lane.value)
        h, at = signum(lane.move * mirror), lane.value * sign
        self.decide(sign == mirror, (14, i, coarse(lane.last * mirror), 0, 16),
                    (15, i, coarse(lane.size), 0, 32), (16, i, fine(lane.size), h, 4),
                    (17, i, coarse(lane.before * mirror), h, 4), (18, i, coarse(lane.age), h, 8))

        def ask(t, digit, yes):
            topic = 2 * i + (digit > 0)
            return self.step(yes) if digit > 3 else self.decide(
                yes, (19, i, t, 0, 16), (20, topic, fine(at + t), 0, 8),
                (21, topic, at + t, fine(t) - fine(lane.size), 4), (22, topic, coarse(at), 0, 4),
                (23, t, against(t, lane.last * sign), 0, 8),
                (24, digit, against(2 * t, (lane.last + lane.before) * sign), 0, 4))
        number(abs(new - lane.value) - (new * lane.value < 0), ask)


def pack(players, buttons, axes, items):
    """`items` are (frames, row) pairs, and neighbouring rows differ."""
    return Writer(players, buttons, axes, items).finish()
