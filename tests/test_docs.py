"""The examples in the README and the manual run, and print what they show.

A block whose info string ends in a file name is written to that file.
In a `console` block, a line of `...` stands for any lines.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(`{3,})(\w+) *(\S*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, write):
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists()
    for _, language, file, body in BLOCK.findall(text):
        if file:
            write(body, file)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ symmdp (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", shown)))
                output = cli(*shlex.split(command)).output
                assert re.fullmatch(pattern, output), output
        else:
            assert language in ("sh", "text"), "an example that is never run"
