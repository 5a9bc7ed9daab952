"""The values of `solve` and `derive` as one table for a spreadsheet, with every digit."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from flint import fmpq

from symmdp.analysis.setting import Setting
from symmdp.formats.csv.cells import protect
from symmdp.numbers.text import decimal_text


def _number(value: Any) -> list[str]:
    if isinstance(value, fmpq):
        return [str(value), decimal_text(value, 15)]
    return [protect(str(value)), ""]


def _rows(setting: Setting, v: Any, q: Any, greedy: Any) -> Iterator[list[str]]:
    """A row for each state's v, which has no action, and for each q."""
    for s, state in enumerate(setting.model.states):
        yield [protect(str(state)), "", *_number(v[s]), ""]
        for action, c in setting.model.choices(s).items() if q is not None else ():
            best = "" if greedy is None else "yes" if greedy[c] else "no"
            yield [protect(str(state)), protect(str(action)), *_number(q[c]), best]


def as_csv(setting: Setting) -> str:
    sheet, header = io.StringIO(), ["state", "action", "exact", "decimal", "greedy"]
    writer = csv.writer(sheet, lineterminator="\n")
    if setting.pieced:
        writer.writerow(["from", "to", *header])
        for where, (cell, *_) in setting.partition.regions:
            ends = [_number(x)[0] for x in (where.low, where.high)]
            rows = _rows(setting, cell.answer.v, cell.answer.q, cell.greedy)
            writer.writerows([*ends, *row] for row in rows)
    else:
        greedy = setting.optimum.greedy if setting.optimal else None
        q = setting.q if setting.has_q else None
        writer.writerows([header, *_rows(setting, setting.v, q, greedy)])
    return sheet.getvalue().removesuffix("\n")
