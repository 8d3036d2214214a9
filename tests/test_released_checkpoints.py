"""Work that version 0.1 began goes on. fixtures/interrupted-v1 holds runs of it that were interrupted."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from unslant import Eraser, UnslantWarning, apply_eraser, debias_model, train_classifier

FIXTURES = Path(__file__).with_name("fixtures")
RUNS = FIXTURES / "interrupted-v1"


def tune(folder, model=RUNS / "bert", **options):
    options = {"method": "tune", "audit": False, "max_steps": 44} | options
    return debias_model(model, folder / "out", **options).tuning


def stop_at_the_start(stage, done=0, total=None):
    if stage.startswith("Tuning"):
        assert done == 0
        raise KeyboardInterrupt


@pytest.fixture
def tuning(tmp_path):
    """Gender, stopped after step 40 of 44."""
    shutil.copy(RUNS / "tuning.safetensors", tmp_path / ".out.unslant-tuning")
    return tmp_path


def test_tuning_resumes(tuning):
    info = tune(tuning)
    assert (info.resumed_from, info.steps) == (40, 44)
    assert [file.name for file in tuning.iterdir()] == ["out"]


def test_a_tuning_checkpoint_of_version_2_resumes_with_its_own_seed_alone(tmp_path):
    shutil.copy(FIXTURES / "tuning-v2.safetensors", tmp_path / ".out.unslant-tuning")
    with pytest.warns(UnslantWarning, match="is kept for it"), pytest.raises(KeyboardInterrupt):
        tune(tmp_path, progress=stop_at_the_start, keep_topic=0.5, seed=1)
    assert tune(tmp_path, keep_topic=0.5).resumed_from == 40


@pytest.mark.parametrize("other", ["attribute", "steps", "model"])
def test_another_run_leaves_the_tuning_checkpoint_to_its_own(tuning, tiny_bert, other):
    options = {
        "attribute": {"attribute": "religion"},
        "steps": {"max_steps": 99},
        "model": {"model": tiny_bert},
    }
    with pytest.warns(UnslantWarning, match="is kept for it"), pytest.raises(KeyboardInterrupt):
        tune(tuning, progress=stop_at_the_start, **options[other])
    if other == "attribute":
        assert tune(tuning).resumed_from == 40


@pytest.mark.filterwarnings("ignore:the subspace")  # random weights need not have a clear direction
def test_a_classifier_resumes_to_the_weights_of_a_whole_run(tmp_path):
    steps = []

    def train(out, **options):
        train_classifier(RUNS / "bert", RUNS / "rows.tsv", out, epochs=2, batch_size=8, **options)
        return load_file(next(out.rglob("model.safetensors")))

    shutil.copy(RUNS / "classifier.safetensors", tmp_path / ".out.unslant-classifier")
    resumed = train(
        tmp_path / "out", progress=lambda stage, done=0, total=None: "resumed" in stage and steps.append(done)
    )
    assert steps == [2, 3, 4, 5]
    for name, weights in train(tmp_path / "whole").items():
        np.testing.assert_allclose(resumed[name], weights, atol=1e-5)


def test_a_rewriter_resumes(tmp_path, unslant):
    (tmp_path / ".out.unslant-training").mkdir()
    shutil.copy(RUNS / "rewriter.safetensors", tmp_path / ".out.unslant-training" / "checkpoint.safetensors")
    settings = "--steps 4 --denoising-steps 2 --warmup-steps 2 --batch-size 4 --token-limit 40"
    arguments = (RUNS / "sentences.jsonl", "--model", RUNS / "mbart", "--out", tmp_path / "out")
    status, out, errors = unslant("train", "rewriter", *arguments, *settings.split(), "--json")
    assert status == 0, errors
    assert json.loads(out)["resumed_at"] == 2


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_finished_shard_is_not_done_again(tmp_path, is_finished):
    """Its name depends on the shard's path and time, so the test writes it as version 0.1 did."""
    eraser, shards, out = Eraser.load(FIXTURES / "eraser-v1.safetensors"), tmp_path / "in", tmp_path / "out"
    shards.mkdir()
    for name in "ab":
        np.save(shards / f"{name}.npy", np.random.default_rng(0).random((3, eraser.width), "float32"))
    shard, state = (shards / "a.npy").resolve(), (shards / "a.npy").stat()
    settings = "('apply', '09077defc4c33f4f', None, None, True)"
    made_from = f"({settings}, {str(shard)!r}, ({state.st_size}, {state.st_mtime_ns}), '.npy')"
    key = hashlib.sha256(made_from.encode()).hexdigest()[:16]
    result = out / "a.npy" if is_finished else tmp_path / ".out.unslant-shards" / key
    result.parent.mkdir()
    shutil.copy(shard, result)
    if is_finished:
        manifest = json.loads((FIXTURES / "shards-v1.json").read_text())
        manifest["shards"] = {"a.npy": {"made_from": key, "bytes": state.st_size}}
        (out / "_unslant.json").write_text(json.dumps(manifest))
    written = apply_eraser(eraser, shards, out)
    assert (written.shards, written.skipped) == (2, 1)
