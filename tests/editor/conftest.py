import pytest

from tests.browser import DESK, chromium, visit
from tests.editor.support import serving
from unslant.editor.desk import Desk


@pytest.fixture(scope="session")
def desk(shipped_scorer):
    return Desk(shipped_scorer)


@pytest.fixture(scope="module")
def url(desk):
    with serving(desk) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, url):
    with visit(browser, url, **DESK, permissions=["clipboard-read", "clipboard-write"]) as opened:
        yield opened
