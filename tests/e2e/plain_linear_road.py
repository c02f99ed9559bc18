"""Linear Road as its rules are written: from the whole input at once, with exact fractions."""

from collections import defaultdict, namedtuple
from fractions import Fraction
from functools import cache

Line = namedtuple("Line", "type time vid speed xway lane dir seg pos qid s0 s1 dow tod day")


def minute(time):
    return time // 60 + 1


def find_accidents(reports):
    """By expressway and direction: the segment, and the first and last minute that count."""
    accidents = defaultdict(list)
    places = defaultdict(list)
    stopped = defaultdict(set)
    going_on = {}
    for r in reports:
        place = (r.xway, r.dir, r.lane, r.pos)
        before = places[r.vid][-1] if places[r.vid] else place
        if before != place:
            stopped[before].discard(r.vid)
            if len(stopped[before]) < 2 and before in going_on:
                going_on.pop(before)[2] = minute(r.time) + 1
        places[r.vid].append(place)
        if places[r.vid][-4:] == [place] * 4 and r.lane in (1, 2, 3):
            stopped[place].add(r.vid)
            if len(stopped[place]) >= 2 and place not in going_on:
                going_on[place] = [r.seg, minute(r.time) + 1, float("inf")]
                accidents[r.xway, r.dir].append(going_on[place])
    return accidents


def answers(text, history=""):
    """Tuples of topic, source, time, vid, and the rest of what that topic has."""
    lines = [Line(*map(int, line.split(","))) for line in text.splitlines()]
    spent = {tuple(row[:3]): row[3]
             for row in ([*map(int, line.split(","))] for line in history.splitlines())}
    reports = [line for line in lines if line.type == 0]
    by_time = {(r.vid, r.time): r for r in reports}
    accidents = find_accidents(reports)
    speeds = defaultdict(lambda: defaultdict(list))
    for r in reports:
        speeds[r.xway, r.dir, r.seg, minute(r.time)][r.vid].append(r.speed)

    @cache
    def lav(xway, direction, seg, now):
        minutes = [speeds[xway, direction, seg, past] for past in range(now - 5, now)]
        means = [sum(Fraction(sum(own), len(own)) for own in cars.values()) / len(cars)
                 for cars in minutes if cars]
        return int(sum(means) / len(means)) if means else -1

    found, quotes, balances = [], {}, defaultdict(int)
    for r in lines:
        head = (str(r.xway), r.time, r.vid)
        if r.type == 2:
            found.append(("balance", *head, r.qid, balances[r.vid]))
        if r.type == 3:
            found.append(("expenditure", *head, r.qid, spent.get((r.vid, r.day, r.xway), 0)))
        before = by_time.get((r.vid, r.time - 30))
        if r.type != 0 or (before and before.seg == r.seg):
            continue
        owed = quotes.pop(r.vid, 0)
        balances[r.vid] += owed if before else 0
        if r.lane == 4:
            continue
        now, forwards = minute(r.time), 1 - 2 * r.dir
        ahead = [seg for seg, first, last in accidents[r.xway, r.dir]
                 if first <= now <= last and 0 <= (seg - r.seg) * forwards <= 4]
        cars = len(speeds[r.xway, r.dir, r.seg, now - 1])
        mean = lav(r.xway, r.dir, r.seg, now)
        quotes[r.vid] = 2 * (cars - 50) ** 2 if cars > 50 and 0 <= mean < 40 and not ahead else 0
        found.append(("toll", *head, r.dir, r.seg, mean, quotes[r.vid]))
        if ahead:
            found.append(("accident", *head, r.dir, min(ahead, key=lambda seg: seg * forwards)))
    return found


def as_tuples(readings):
    """The product's answers in the same form."""
    rest = {"toll": "dir seg lav value", "accident": "dir seg", "balance": "qid value",
            "expenditure": "qid value"}
    return [tuple(reading[key] for key in f"topic source time vid {rest[reading['topic']]}".split())
            for reading in readings if reading["topic"] in rest]
