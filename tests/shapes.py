"""Seeded models of each shape that has its own path through the solver."""

import random
from fractions import Fraction

import symmdp as sm

SUCCESSORS = {
    "random": lambda s, n, rng: [(s + 1) % n, rng.randrange(n), rng.randrange(n)],
    "band": lambda s, n, rng: [max(s - 1, 0), s, min(s + 1, n - 1)],
    "layers": lambda s, n, rng: [min(n, (s // 60 + 1) * 60 + rng.randrange(60)) for _ in range(3)],
    "path": lambda s, n, rng: [s + 1, min(n, s + 2), s],
    "pairs": lambda s, n, rng: [s ^ 1, min(n, s + 2)],
    "islands": lambda s, n, rng: [s ^ 1, s, n],
    "hoops": lambda s, n, rng: [s // 12 * 12 + (s + 1) % 12, min(n, s + 60)],
    "knots": lambda s, n, rng: [min(n, s // 5 * 5 + (s + 1) % 5), min(n, s + 5), s // 5 * 5],
    "certain": lambda s, n, rng: [max(0, s - rng.randint(1, 3)) if s else 11],
    "wide band": lambda s, n, rng: [(s + 1) % n if s + 1 < n else s, max(0, s - rng.randint(1, 9))],
    "rings": lambda s, n, rng: [min(n, s // 110 * 110 + (s + 1) % 110), min(n, s + 110)],
}


def model(shape, n, *, actions=0, seed=0, weight=9, reward=9, leak=0):
    """States 0 to n − 1, and a terminal state n that each step reaches with chance `leak`."""
    rng = random.Random(seed)

    def row(s):
        targets = SUCCESSORS[shape](s, n, rng)
        weights = [rng.randint(1, weight) for _ in targets]
        paid = Fraction(rng.randint(-9, 9) * reward, rng.choice([9, 9, 18, 27]))
        return [
            {"to": t, "p": (1 - leak) * Fraction(w, sum(weights)), "reward": paid}
            for t, w in zip(targets, weights, strict=True)
        ] + [{"to": n, "p": leak}]

    if not actions:
        return sm.MRP({s: row(s) for s in range(n)}, terminal=[n])
    return sm.MDP({s: {a: row(s) for a in range(actions)} for s in range(n)}, terminal=[n])
