"""The parts of the manual's pages that a command writes."""


def with_section(page: str, name: str, content: str) -> str:
    """Return the page with `content` between the marks of the section `name`."""
    start, end = f"<!-- generated: {name} -->\n", "<!-- end generated -->"
    if start not in page:
        raise LookupError(f"the page has no section marked {name!r}")
    at = page.index(start) + len(start)
    return f"{page[:at]}\n{content.rstrip()}\n\n{page[page.index(end, at) :]}"
