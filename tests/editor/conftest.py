import pytest

from tests.browser import DESK, chromium, visit
from tests.editor.support import serving
from unslant.editor.service import Service


@pytest.fixture(scope="session")
def service(shipped_scorer):
    return Service(shipped_scorer)


@pytest.fixture(scope="module")
def url(service):
    with serving(service) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, url):
    with visit(browser, url, **DESK, permissions=["clipboard-read", "clipboard-write"]) as opened:
        yield opened
