"""What a total reward can be besides a number."""

from dataclasses import dataclass, field

from flint import fmpq


@dataclass(frozen=True)
class Infinite:
    sign: int

    def __neg__(self) -> "Infinite":
        return Infinite(-self.sign)

    def __str__(self) -> str:
        return "oo" if self.sign > 0 else "-oo"


@dataclass(frozen=True)
class Undefined:
    """No total exists. `limit` is that of V(γ) as γ rises to 1, where one is known."""

    reason: str = field(default="", compare=False)
    limit: fmpq | Infinite | None = field(default=None, compare=False)

    def __neg__(self) -> "Undefined":
        return Undefined(self.reason, None if self.limit is None else -self.limit)

    def __str__(self) -> str:
        return "undefined"
