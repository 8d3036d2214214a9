import numpy as np
import pytest

from unslant import UnslantWarning
from unslant.core.resuming import read_checkpoint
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
