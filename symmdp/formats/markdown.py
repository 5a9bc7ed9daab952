"""The fenced `symmdp` blocks of a Markdown file."""

import re
from collections.abc import Iterator
from typing import Any

from symmdp.errors import SymmdpError
from symmdp.formats.source import Keyed, Listed, text_at
from symmdp.formats.trees import read_yaml

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")


def read_blocks(text: str) -> Iterator[Any]:
    """Each block's tree, with the Markdown's own line numbers. A bare list is a list of claims."""
    from markdown_it import MarkdownIt

    # A block inside HTML, or indented under a heading of some dialect, must not go unchecked.
    parser = MarkdownIt("commonmark", {"html": False}).disable(["code", "inline"])
    for token in parser.parse(text):
        if (
            token.type == "fence"
            and token.map
            and "symmdp" in re.findall(r"\w+", token.info.lower())
        ):
            tree = read_yaml(token.content, first_line=token.map[0] + 2)
            if tree is None:
                raise SymmdpError(
                    "This block is empty. Fill it or remove it.", line=token.map[0] + 1
                )
            if isinstance(claims := tree, Listed):
                tree = Keyed({text_at("claims", claims.line): claims})
                tree.line = claims.line
            yield tree
