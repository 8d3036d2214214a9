import io
import sys

import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write a file and return its path; under the name `-`, pipe it to standard input."""

    def save(name, content):
        data = content if isinstance(content, bytes) else content.encode()
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            return name
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save
