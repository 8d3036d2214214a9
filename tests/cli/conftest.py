import pytest

from unslant.cli.main import main


@pytest.fixture
def unslant(capsys):
    def run(*arguments):
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
