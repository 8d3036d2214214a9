import hashlib
from pathlib import Path

import numpy as np
import pytest

from unslant import UnslantWarning
from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.resuming import fingerprint, read_checkpoint
from unslant.core.savefile import SaveFormat


def test_a_run_with_other_options_costs_the_first_no_work(tmp_path):
    form, file = SaveFormat("training", 1, "Start again."), tmp_path / "checkpoint"
    form.write(file, {"steps": np.array([500])}, {"run": "first"}, force=True)
    with pytest.warns(UnslantWarning, match="is kept for it"):
        assert read_checkpoint(form, file, "second") is None
    form.write(file, {"steps": np.array([3])}, {"run": "second"}, force=True)
    for run, steps in (("first", 500), ("second", 3)):
        with pytest.warns(UnslantWarning, match="is kept for it"):
            assert read_checkpoint(form, file, run)[0]["steps"] == steps


def test_a_fingerprint_depends_on_the_values_alone():
    assert fingerprint((1, "a"), {"x": 1, "y": None}) == fingerprint([1, "a"], {"y": None, "x": 1})
    assert len({fingerprint(*parts) for parts in ([1], ["1"], [1, 2], [[1, 2]], [None], ["\ud800"])}) == 6


@pytest.mark.parametrize("hashed", [fingerprint, fingerprint_v1])
@pytest.mark.parametrize("value", [Path("a"), {1}, np.zeros(1), SaveFormat("a", 1, "")])
def test_a_fingerprint_refuses_what_is_not_plain_data(hashed, value):
    with pytest.raises(TypeError):
        hashed([value])


def test_version_1_hashes_as_the_first_release_did():
    topic = Record("Topic", (("a",), ("b", "c")))
    spelt = "([Topic(queries=('a',), documents=('b', 'c'))], 1)"
    assert fingerprint_v1([topic], 1) == hashlib.sha256(spelt.encode()).hexdigest()[:16]
    empty, filled = (Record("Topic", (*topic.values, further)) for further in ((), ("d",)))
    assert fingerprint_v1(topic) == fingerprint_v1(empty) != fingerprint_v1(filled)
