"""Recovering a fraction's denominator from ever better binary approximations of it."""

from typing import Any

from flint import fmpz

# A chance approximation passes for the fraction about once in 2^_MARGIN tries.
_MARGIN = 24


class Convergents:
    """The last two convergents so far, so that each call takes up where the last one stopped."""

    def __init__(self) -> None:
        self._earlier, self._latest = (fmpz(1), fmpz(0)), (fmpz(0), fmpz(1))

    def denominator(self, scaled: int, precision: int, error: int) -> int | None:
        """The denominator of x, where |x·2^precision − scaled| < 2^error; None if too early."""
        (p0, q0), (p1, q1) = self._earlier, self._latest
        a, b = q0 * scaled - (p0 << precision), q1 * scaled - (p1 << precision)
        r, s, t, u = _euclid(a, b, (precision + error) // 2)
        self._earlier = r * p0 + s * p1, r * q0 + s * q1
        self._latest = t * p0 + u * p1, t * q0 + u * q1
        q, miss = abs(self._latest[1]), t * a + u * b
        fits = q != 0 and miss.bit_length() <= q.bit_length() + error
        return int(q) if fits and 2 * q.bit_length() + error + _MARGIN <= precision else None


def _euclid(a: Any, b: Any, stop: int) -> tuple[Any, Any, Any, Any]:
    """Run Euclid's algorithm until b has `stop` bits. The new (a, b) is (ra + sb, ta + ub).

    Long numbers are reduced by their leading bits, recursively, as in a half-gcd.
    """
    if a.bit_length() < 1000:
        a, b = int(a), int(b)
    r, s, t, u = 1, 0, 0, 1
    while (size := b.bit_length()) > stop:
        step = min(size - stop, size // 4)
        if step > 100 and 0 <= a.bit_length() - size < 32:
            e, f, g, h = _euclid(a >> size - 2 * step, b >> size - 2 * step, step + 32)
            a, b = e * a + f * b, g * a + h * b
            r, s, t, u = e * r + f * t, e * s + f * u, g * r + h * t, g * s + h * u
        else:
            k = (2 * a + b) // (2 * b)
            a, b, r, s, t, u = b, a - k * b, t, u, r - k * t, s - k * u
    return r, s, t, u
