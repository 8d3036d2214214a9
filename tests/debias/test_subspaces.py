"""The mathematics of the projections: one contract for all, then what is particular to each."""

import numpy as np
import pytest
import torch
from concept_erasure import LeaceEraser
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from unslant.debias.methods import PROJECTIONS as METHODS
from unslant.debias.methods.projection import subspace_cosine
from unslant.debias.methods.statistics import TupleStatistics

every_method = pytest.mark.parametrize("method", METHODS)


def planted(groups, tuples=600, width=16, seed=0):
    """Tuples that share their content, and differ by a fixed offset per group and a little noise."""
    rng = np.random.default_rng(seed)
    content = rng.normal(size=(tuples, 1, width)) * np.linspace(0.5, 2, width) + 1
    offsets = rng.normal(size=(groups, width))
    return content + offsets + rng.normal(scale=0.1, size=(tuples, groups, width)), offsets - offsets.mean(0)


def estimate(method, vectors, k=None):
    return METHODS[method].estimate(TupleStatistics.of(vectors), k or vectors.shape[1] - 1)


def erase(projection, vectors):
    return vectors - vectors @ projection.readers.T @ projection.directions


def probe(vectors):
    tuples, groups, width = vectors.shape
    rows, labels, half = vectors.reshape(-1, width), np.tile(range(groups), tuples), tuples // 2 * groups
    return LogisticRegression(max_iter=1000).fit(rows[:half], labels[:half]).score(rows[half:], labels[half:])


@every_method
@pytest.mark.parametrize("groups", [2, 3, 5])
def test_a_probe_learns_before_and_fails_after(method, groups):
    vectors, offsets = planted(groups, tuples=1200)
    projection, unseen = estimate(method, vectors[:600]), vectors[600:]
    assert subspace_cosine(projection.directions, np.linalg.svd(offsets)[2][: groups - 1]) > 0.999
    assert probe(unseen) > 0.85
    assert probe(erase(projection, unseen)) < 1 / groups + 0.03


@every_method
def test_erasing_twice_is_erasing_once(method):
    vectors, _ = planted(3)
    projection = estimate(method, vectors)
    once = erase(projection, vectors)
    np.testing.assert_allclose(erase(projection, once), once, atol=1e-9)


@every_method
def test_equal_groups_give_no_direction(method):
    assert len(estimate(method, np.repeat(planted(2)[0][:, :1], 2, axis=1)).directions) == 0


@given(st.integers(0, 40), st.sampled_from(list(METHODS)))
def test_shards_merge_into_the_whole(cut, method):
    vectors, _ = planted(3, tuples=40, width=6)
    merged = METHODS[method].estimate(
        TupleStatistics.of(vectors[cut:]) + TupleStatistics.of(vectors[:cut]), 2
    )
    np.testing.assert_allclose(erase(merged, vectors), erase(estimate(method, vectors), vectors), atol=1e-8)


def test_sent_debias_as_published_is_pca_of_tuples_centred_on_themselves():
    vectors, _ = planted(2)
    expected = PCA(3).fit((vectors - vectors.mean(axis=1, keepdims=True)).reshape(-1, 16)).components_
    cosines = np.sum(estimate("sent-debias-paper", vectors, k=3).directions * expected, axis=1)
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-8)


@given(st.integers(0, 2**32))
def test_a_few_erratic_tuples_do_not_move_sent_debias(seed):
    vectors, _ = planted(2, tuples=300)
    erratic = vectors.copy()
    erratic[:3] += np.random.default_rng(seed).normal(scale=15, size=(3, 2, 16))
    cosines = {
        method: subspace_cosine(*(estimate(method, each).directions for each in (vectors, erratic)))
        for method in ("sent-debias", "sent-debias-paper")
    }
    assert cosines["sent-debias"] > max(0.99, cosines["sent-debias-paper"])


@pytest.mark.parametrize("k", [1, 3])
def test_sent_debias_removes_the_groups_difference_when_noise_is_larger(k):
    vectors, offsets = planted(2)
    vectors[..., :3] += np.random.default_rng(1).normal(scale=6, size=(600, 2, 3))
    directions = estimate("sent-debias", vectors, k).directions
    np.testing.assert_allclose(directions @ directions.T, np.eye(k), atol=1e-9)
    assert np.linalg.norm(directions @ offsets[0]) > 0.98 * np.linalg.norm(offsets[0])


def test_sent_debias_finds_the_direction_of_pairs_in_either_order():
    vectors, offsets = planted(2)
    vectors[::2] = vectors[::2, ::-1].copy()
    assert subspace_cosine(estimate("sent-debias", vectors).directions, np.linalg.svd(offsets)[2][:1]) > 0.999


@pytest.mark.parametrize("method", ["mean", "leace"])
def test_the_groups_means_become_equal(method):
    vectors, _ = planted(4)
    assert np.ptp(erase(estimate(method, vectors), vectors).mean(axis=0), axis=0).max() < 1e-9


@pytest.mark.parametrize("groups", [2, 3])
def test_leace_equals_concept_erasure_on_centred_vectors(groups):
    vectors, _ = planted(groups)
    vectors -= vectors.mean(axis=(0, 1))
    rows = torch.from_numpy(vectors.reshape(-1, 16))
    reference = LeaceEraser.fit(rows, torch.eye(groups).repeat(len(vectors), 1))
    np.testing.assert_allclose(erase(estimate("leace", vectors), rows.numpy()), reference(rows), atol=1e-6)


def test_leace_moves_vectors_least():
    vectors, _ = planted(2)
    moved = {method: np.sum((erase(estimate(method, vectors), vectors) - vectors) ** 2) for method in METHODS}
    assert moved["leace"] < min(moved["mean"], moved["sent-debias"])
