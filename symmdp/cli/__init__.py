"""The command line: one thin module for each command."""

import io
import sys
from importlib import import_module

import typer

from symmdp.cli.waiting import stop_at_once_on_interrupt

_COMMANDS = (
    *("verify", "solve", "derive", "explain", "chain", "check", "trace", "simulate", "learn"),
    *("draw", "plot", "report", "convert", "examples"),
)

app = typer.Typer(
    help="Exact and symbolic answers for Markov chains, reward processes and decision processes. "
    "Exit status: 0 all is well, 1 a claim or certificate fails, 2 bad input.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in _COMMANDS:
    app.command()(getattr(import_module(f"symmdp.cli.{name}"), name))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    stop_at_once_on_interrupt()
    app(prog_name="symmdp")
