"""Numbers as text. flint writes the digits, so Python's 4,300-digit limit never applies."""

import re

from flint import fmpq, fmpz

_LONG = re.compile(r"[0-9]{21,}")


def brief(value: object) -> str:
    """A number or formula with each long run of digits cut to its ends and its length.

    >>> brief(fmpq(1, 3**100))
    '1/5153…2001[48 digits]'
    """
    return _LONG.sub(lambda m: f"{m[0][:4]}…{m[0][-4:]}[{len(m[0])} digits]", str(value))


def decimal_text(value: fmpq, digits: int = 6, padded: bool = False) -> str:
    """`value` rounded to so many significant digits. Zeros at the end stay unless it is exact.

    >>> [decimal_text(fmpq(*x)) for x in [(47, 5), (-350, 81), (10**9 + 1, 10**9), (1, 10**20)]]
    ['9.4', '-4.32099', '1.00000', '1e-20']
    """
    if value == 0:
        return "0"
    p, q, ten = abs(value.p), value.q, fmpz(10)
    # The estimate is never too high, so the loop stops at the leading digit's power of ten.
    power = int((p.bit_length() - q.bit_length() - 1) * 0.30102999566398) - 1
    while True:
        shift = digits - 1 - power
        top, bottom = (p * ten**shift, q) if shift >= 0 else (p, q * ten**-shift)
        if len(text := str((2 * top + bottom) // (2 * bottom))) <= digits:
            break
        power += 1
    if top % bottom == 0 and not padded:
        text = text.rstrip("0")
    sign = "-" if value < 0 else ""
    if not -5 <= power < digits:
        return f"{sign}{text[0]}.{text[1:]}".rstrip(".") + f"e{power}"
    if power < 0:
        return f"{sign}0.{'0' * (-power - 1)}{text}"
    return f"{sign}{text[: power + 1].ljust(power + 1, '0')}.{text[power + 1 :]}".rstrip(".")


def gamma_text(gamma: fmpq) -> str:
    return f"γ = {brief(exact_text(gamma))}"


def exact_text(value: fmpq) -> str:
    """A short decimal where there is one, since spreadsheets take fractions for dates.

    >>> exact_text(fmpq(-1, 25)), exact_text(fmpq(1, 3)), exact_text(fmpq(10**20))
    ('-0.04', '1/3', '100000000000000000000')
    """
    if value.q == 1 or fmpz(10) ** 15 % value.q:
        return str(value)
    whole, places = divmod(abs(value.p) * (fmpz(10) ** 15 // value.q), 10**15)
    return f"{'-' * (value < 0)}{whole}.{str(places).rjust(15, '0').rstrip('0')}"
