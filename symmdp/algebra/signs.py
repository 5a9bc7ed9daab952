"""Proving that a polynomial in several variables keeps one sign on a box."""

import math
from collections.abc import Mapping
from itertools import product

from flint import fmpz_mpoly

from symmdp.algebra.intervals import Interval
from symmdp.algebra.multivariate import names_in, with_fractions
from symmdp.numbers.extended import Infinite

_MOST_TERMS = 20_000


def sign_on(polynomial: fmpz_mpoly, box: Mapping[str, Interval]) -> tuple[int, bool]:
    """A sign, or 0 if none is proved; and whether the polynomial is proved never to be 0.

    Each variable is changed for one that runs from 0 to ∞. If all coefficients then have one
    sign, so has the polynomial.
    """
    degrees, changed = polynomial.degrees(), with_fractions(polynomial)
    if math.prod(int(degree) + 1 for degree in degrees) > _MOST_TERMS:
        return 0, False
    ring, faces = changed.context(), {}
    for k, name in enumerate(names_in(polynomial.context())):
        if degrees[k] < 1:
            continue
        side, (*before, t), after = box[name], ring.gens()[: k + 1], ring.gens()[k + 1 :]
        below, above = (isinstance(end, Infinite) for end in (side.low, side.high))
        if below and above:
            return 0, False
        if below or above:
            changed = changed.compose(*before, side.high - t if below else side.low + t, *after)
            faces[k] = [0] * (side.has_low or side.has_high)
        else:
            unit = changed.compose(*before, side.high + (side.low - side.high) * t, *after)
            turned = {(*e[:k], degrees[k] - e[k], *e[k + 1 :]): c for e, c in unit.terms()}
            changed = ring.from_dict(turned).compose(*before, 1 + t, *after)
            faces[k] = [0] * side.has_low + [degrees[k]] * side.has_high
    if len(signs := {1 if c > 0 else -1 for c in changed.coeffs()}) != 1:
        return 0, False
    # It is 0 somewhere only if it is 0 on a corner of the faces that belong to the box.
    faces = {k: ends for k, ends in faces.items() if ends}
    present = {tuple(powers[k] for k in faces) for powers in changed.monoms()}
    return signs.pop(), present.issuperset(product(*faces.values()))
