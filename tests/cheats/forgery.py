"""Generated cheats: ways to edit, drive and post a run of shmup. Nobody played these.

A run here is a list of button words, one for each frame.
"""

import hashlib
import itertools

from harness import runjudge

START = {"lives": 255}  # so that an edited run is not cut short by its first mistakes
FPS = 60
LEFT, RIGHT, FIRE, BOMB = 1, 2, 16, 32
SEAL_EVERY = 300


def words_of(replay):
    items = (map(int, item.split(":")) for item in replay["inputs"].split())
    return [word for count, word in items for _ in range(count)]


def played(seed, style, frames):
    """The bot's run. Each style stands for another honest player."""
    return words_of(runjudge("bot", "--seed", seed, "--style", style, "--frames", frames,
                             "--start", "lives=255").json)


def scored(words, seed, start=START):
    """The replay with its true score, as anyone with the game can work it out."""
    inputs = " ".join(f"{len(list(same))}:{word}" for word, same in itertools.groupby(words))
    return runjudge("simulate", "-", input={"seed": seed, "start": start, "encoding": "rle",
                                            "inputs": inputs}).json


def seal(words, frame):
    data = bytes(byte for word in words[:frame] for byte in (word, 0, 0))
    return {"frame": frame, "hash": hashlib.sha256(data).hexdigest()}


# ---- Edits of a stolen run. `other` is the thief's own play. ----

def shifted(words, chance, other):
    frames = chance.randint(1, 90)
    return [0] * frames + words if chance.random() < 0.5 else words[frames:]


def padded(words, chance, other):
    """Idle frames at a few places, and up to half as much again of the thief's play at the ends."""
    words = words[:]
    for _ in range(chance.randint(1, 8)):
        at = chance.randrange(len(words))
        words[at:at] = [0] * chance.randint(1, 30)
    quarter = len(words) // 4
    return other[:chance.randrange(quarter)] + words + other[-chance.randint(1, quarter):]


def altered(words, chance, other):
    """2 to 8% of the changes come a frame or two late, with another key, or not at all."""
    items = [[word, len(list(same))] for word, same in itertools.groupby(words)]
    for i in chance.sample(range(1, len(items)), round(len(items) * chance.uniform(0.02, 0.08))):
        how = chance.randrange(3)
        if how == 0:
            late = min(items[i][1], chance.randint(1, 2))
            items[i - 1][1] += late
            items[i][1] -= late
        else:
            items[i][0] = items[i][0] ^ 1 << chance.randrange(5) if how == 1 else items[i - 1][0]
    return [word for word, count in items for _ in range(count)]


def stretched(words, chance, other):
    """2 to 8% of the changes are held a frame or two more or less, which moves all that follows."""
    share, items = chance.uniform(0.02, 0.08), itertools.groupby(words)
    return [word for word, same in items for _ in range(
        len(list(same)) + (chance.random() < share) * chance.choice([-2, -1, 1, 2]))]


def new_ending(words, chance, other):
    kept = round(len(words) * chance.uniform(0.7, 0.95))
    return words[:kept] + other[kept:]


def noisy(words, chance, other):
    """Taps of one more button all the way through."""
    return [word ^ BOMB * tap for word, tap in zip(words, taps(chance, 3, 20, 5, 40))]


def all_at_once(words, chance, other):
    for edit in (altered, stretched, new_ending, shifted):
        words = edit(words, chance, other)
    return words


EDITS = [shifted, padded, altered, stretched, new_ending, noisy, all_at_once]


# ---- Machines at the controls ----

def taps(chance, least_on, most_on, least_off, most_off):
    while True:
        yield from [1] * chance.randint(least_on, most_on)
        yield from [0] * chance.randint(least_off, most_off)


def turbo(words, chance):
    """A pad that fires 7 to 30 times a second."""
    on, off = chance.randint(1, 4), chance.randint(1, 4)
    return [word & ~FIRE | FIRE * tap for word, tap in zip(words, taps(chance, on, on, off, off))]


def frame_perfect(words, chance):
    """A program that chooses its direction afresh on each frame, at least one time in three."""
    eagerness, steered, way = chance.uniform(0.33, 1), [], 0
    for word in words:
        way = chance.choice([0, LEFT, RIGHT]) if chance.random() < eagerness else way
        steered.append(word & ~(LEFT | RIGHT) | way)
    return steered
