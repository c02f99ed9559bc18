"""Fits the weights that turn a score's terms into a value."""

from collections import Counter

import numpy as np

from footage import Array
from terms import Kind, Sample

# How much the low, medium and high samples count in all. These set how ready a score is to call a
# jam: most roads are clear most of the time, and a first look is only a guess.
SHARES = {Kind.STILL: (0.65, 0.1, 0.25), Kind.FIRST_LOOK: (0.98, 0.005, 0.015),
          Kind.VIDEO: (0.55, 0.15, 0.3)}
# Added to the odds of `high` in stills. Hardly any clear road comes near that boundary, so it can
# give way to jams that look sparse, at the price of more busy roads being called jams.
STILL_LEAN = 0.7


def importance(samples: list[Sample]) -> Array:
    """A camera's pictures are much alike, so four times as many count only twice as much."""
    keys = [(sample.recording.camera, sample.level) for sample in samples]
    sizes = Counter(keys)
    weights = np.array([sizes[key] ** -0.5 for key in keys])
    levels = np.array([sample.level for sample in samples])
    shares = np.array(SHARES[samples[0].kind])[levels]
    balanced: Array = weights * shares / np.bincount(levels, weights)[levels]
    return balanced


def regress(samples: list[Sample], level: int, prior: Array, stiffness: Array) -> Array:
    """The logistic regression of "`level` or more", pulled towards `prior`. Its bias comes last."""
    rows = np.array([[*sample.terms, 1] for sample in samples], float)
    truth = np.array([sample.level >= level for sample in samples])
    weights = importance(samples)

    def cost(trial: Array) -> float:
        odds = rows @ trial
        return float(weights @ (np.logaddexp(0, odds) - truth * odds)
                     + stiffness @ (trial - prior) ** 2 / 2)

    found = prior
    for _ in range(20):  # Newton's method, with a step that is halved for as long as that helps.
        chance = (1 + np.tanh(rows @ found / 2)) / 2
        step = np.linalg.solve(
            (rows.T * weights * chance * (1 - chance)) @ rows + np.diag(stiffness),
            rows.T @ (weights * (chance - truth)) + stiffness * (found - prior))
        found = min((found - step / 2 ** halvings for halvings in range(8)), key=cost)
    return found


def fit(samples: list[Sample]) -> Array:
    """A row of weights for "medium or more", and one for "high"."""
    stiffness = np.array([3e-3] * len(samples[0].terms) + [1e-8])
    weights = np.stack([regress(samples, level, 0 * stiffness, stiffness) for level in (1, 2)])
    if samples[0].kind == Kind.STILL:
        weights[1, -1] += STILL_LEAN
    return weights


def adjust(weights: Array, samples: list[Sample]) -> Array:
    """Moves fitted weights towards a few cameras, and the further the more labels they have."""
    levels = {sample.level for sample in samples}
    labels = len({(sample.recording.path, sample.file) for sample in samples})
    return np.stack([
        regress(samples, level, row, np.full(len(row), 0.02 + 5 / labels))
        if levels and min(levels) < level <= max(levels) else row
        for level, row in zip((1, 2), weights)])
