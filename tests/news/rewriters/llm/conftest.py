import os
import warnings

import pytest

from tests.news.rewriters.llm.support import FAITHFUL
from tests.server import Server
from unslant.core import remote


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Without the developer's keys and cache, and without real waits."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "default-cache"))
    warnings.filterwarnings("ignore", "deprecated", DeprecationWarning, "openai")  # its /completions
    monkeypatch.setattr(remote, "FIRST_WAIT_SECONDS", 0.002)


@pytest.fixture
def server():
    server = Server(FAITHFUL)
    yield server
    server.close()


@pytest.fixture
def other_server():
    server = Server(FAITHFUL)
    yield server
    server.close()
