"""A mkdocs hook that ends each command's page with its options, as the command's own parser has them."""

import argparse
from typing import Any

from bfckit.cli import COMMANDS

_PARSERS = argparse.ArgumentParser(prog="bfckit").add_subparsers()
_PARSER_BY_PAGE = {
    f"{parser.prog.split()[-1]}.md": parser
    for parser in (command.add_parser(_PARSERS.add_parser) for command in COMMANDS)
}


def on_page_markdown(markdown: str, page: Any, **_: object) -> str:
    parser = _PARSER_BY_PAGE.get(page.file.src_uri)
    if parser is None:
        return markdown
    # Otherwise the width would be that of the terminal that builds the manual.
    parser.formatter_class = lambda prog: argparse.HelpFormatter(prog, width=90, max_help_position=32)
    return f"{markdown}\n## Options\n\n```text\n{parser.format_help()}```\n"
