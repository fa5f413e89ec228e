from contextlib import ExitStack

import pytest

from conformance.browser.chromium import chromium, opened


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's page, or any HTML. The test fails if the page logs anything or asks the network."""
    with ExitStack() as pages:

        def show(result, **options):
            path = tmp_path / "page.html"
            path.write_text(result if isinstance(result, str) else result.to_html(), "utf-8")
            return pages.enter_context(opened(browser, path, **options))

        yield show
