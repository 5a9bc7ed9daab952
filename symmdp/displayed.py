"""Jupyter's hooks. The code that sets an answer lies above these classes, and loads when asked."""

from importlib import import_module
from typing import Any


class Displayed:
    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        found: dict[str, str] = import_module("symmdp.notebook").bundle(self)
        return found
