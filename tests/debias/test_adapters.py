"""The eraser inside scikit-learn and torch."""

import pickle
import shutil

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from tests.support import WIDTH, BagOfWords
from unslant import EraserModule, EraserTransformer, UnslantError, fit_eraser, swap_corpus

VECTORS = np.random.default_rng(0).normal(size=(6, WIDTH)).astype("float32")


def test_a_probe_behind_the_transformer_learns_little():
    model = BagOfWords(shifts=dict.fromkeys(("he", "his", "him"), 2))
    pairs = [each.variants.values() for each in swap_corpus()][:300]
    vectors, groups = model.encode([text for pair in pairs for text in pair]), [0, 1] * len(pairs)
    pipeline = make_pipeline(EraserTransformer(fit_eraser(model, method="leace")), LogisticRegression())
    before, after = (cross_val_score(probe, vectors, groups).mean() for probe in (pipeline[-1], pipeline))
    assert before > 0.8 > 0.6 > after


def test_the_transformer_needs_no_fit_and_once_fitted_no_file(eraser, eraser_file, tmp_path):
    transformer = EraserTransformer(file := shutil.copy(eraser_file, tmp_path), normalize=False)
    expected = eraser.apply(VECTORS, normalize=False)
    np.testing.assert_array_equal(make_pipeline(transformer).transform(VECTORS), expected)
    saved = pickle.dumps(transformer.fit(VECTORS))
    shutil.move(file, tmp_path / "gone")
    np.testing.assert_array_equal(pickle.loads(saved).transform(VECTORS), expected)
    assert len(transformer.get_feature_names_out()) == WIDTH
    with pytest.raises(UnslantError, match="width"):
        EraserTransformer(eraser).fit(VECTORS[:, :5])


def test_the_module_passes_gradients_and_is_never_trained(eraser):
    model = torch.nn.Sequential(torch.nn.Linear(WIDTH, WIDTH), EraserModule(eraser))
    inputs = torch.from_numpy(VECTORS)
    np.testing.assert_allclose(
        model(inputs).detach(), eraser.apply(model[0](inputs).detach().numpy()), atol=1e-6
    )
    model(inputs)[:, 0].sum().backward()
    assert model[0].weight.grad.abs().sum() > 0 and not list(model[1].parameters())
    assert {"1.readers", "1.directions"} < set(model.state_dict())
    assert model.bfloat16()(inputs.bfloat16()).dtype == torch.bfloat16
