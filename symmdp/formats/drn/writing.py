"""Writing DRN, with one reward model, and terminal states labelled `done`."""

import re

from flint import fmpq

from symmdp.errors import note
from symmdp.formats.drn.reading import DONE
from symmdp.formats.names import as_text, report_lost
from symmdp.model.kinds import MDP
from symmdp.model.models import Model, require_numbers
from symmdp.numbers.text import gamma_text

_WORD = re.compile(r"[\w.+-]+")


def write_drn(model: Model) -> str:
    require_numbers(model, "DRN")
    table, moves, size = model.table, model.table.moves.merged(), len(model.states)
    states, actions = as_text(model)
    gamma = fmpq(1) if model.discount is None else model.discount
    stops = gamma < 1
    _report_changes(model, states, actions, gamma)
    start = 0 if model.start is None else model.position(model.start)
    lines = [
        f"@type: {'MDP' if isinstance(model, MDP) else 'DTMC'}",
        *("@value_type: rational", "@parameters", "", "@reward_models", "reward"),
        *("@nr_states", str(size + stops), "@nr_choices", str(len(table.moves) + stops), "@model"),
    ]
    for s, ends in enumerate(model.named.terminal.tolist()):
        lines.append(f"state {s} [0]{' init' * (s == start)}{f' {DONE}' * ends}")
        if states[s] != str(s):
            lines.append(f"// {states[s]!r}")
        for k, choice in enumerate(table.choices(s)):
            name = actions[choice] or ""
            word = name if _WORD.fullmatch(name) else k
            lines.append(f"\taction {word} [{table.rewards[choice]}]")
            going = fmpq(1) if ends else gamma
            row = [(moves.columns[i], going * moves.entry(choice, i)) for i in moves.span(choice)]
            lines += (f"\t\t{t} : {p}" for t, p in [*row, (size, 1 - going)] if p)
    if stops:
        lines += [f"state {size} [0] {DONE}", "\taction 0 [0]", f"\t\t{size} : 1"]
    return "\n".join(lines) + "\n"


def _report_changes(
    model: Model, states: list[str], actions: list[str | None], gamma: fmpq
) -> None:
    table = model.table
    if states != list(map(str, range(len(states)))):
        note("DRN numbers its states, so their names are kept only as comments.")
    if not all(name is None or _WORD.fullmatch(name) for name in actions):
        note("A DRN action's name is one word, so the others are written as their positions.")
    if not (table.payments - table.rewards.take(table.moves.rows)).is_zero():
        note(
            "DRN has one reward for each action, so outcomes' own rewards are averaged. "
            "That changes episodes' returns, and can give a total where there was none."
        )
    if gamma < 1:
        note(
            f"DRN has no discount, so {gamma_text(gamma)} is written as the chance of going on. "
            f"The total reward until '{DONE}' is then the discounted value."
        )
    report_lost("DRN", model, kept=["start", *["gamma"] * (gamma < 1)])
