"""`apply` takes only the vectors that its eraser is for."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.files.support import as_lists, random_vectors, save, write_text_shards
from tests.support import BagOfWords
from unslant import UnslantError, apply_eraser, embed_file, fit_eraser

FORMATS = [".parquet", ".npy", ".jsonl", ".csv"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def texts(tmp_path):
    return write_text_shards(tmp_path / "texts", [5, 2])


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("difference", "message"),
    [({"model": "other"}, "vectors of other"), ({"pooling": "cls"}, "pooling 'cls'")],
)
def test_another_models_vectors_are_refused_even_in_a_copy(
    eraser, texts, tmp_path, suffix, difference, message
):
    other = BagOfWords()
    other.info = replace(other.info, **difference)
    copy = shutil.copy(embed_file(other, texts, tmp_path / f"a{suffix}").path, tmp_path / f"copy{suffix}")
    with pytest.raises(UnslantError, match=f"{message}.*`same_model=True`"):
        apply_eraser(eraser, copy, tmp_path / "out.parquet")
    with pytest.raises(UnslantError, match=f"{message}.*`same_model=True`"):
        embed_file(other, texts, tmp_path / "b.npy", eraser=eraser)
    assert embed_file(other, texts, tmp_path / "b.npy", eraser=eraser, same_model=True).rows == 7
    assert apply_eraser(eraser, copy, tmp_path / "out.parquet", same_model=True).rows == 7


@pytest.mark.parametrize("suffix", FORMATS)
def test_vectors_go_through_one_eraser_once(eraser, texts, tmp_path, suffix):
    plain = embed_file(BagOfWords(), texts, tmp_path / f"plain{suffix}").path
    applied = apply_eraser(eraser, plain, tmp_path / f"applied{suffix}").path
    embedded = embed_file(BagOfWords(), texts, tmp_path / f"embedded{suffix}", eraser=eraser).path
    second = fit_eraser(BagOfWords(), "religion", method="mean")
    for file in (applied, embedded):
        for each, message in ((eraser, "erased already"), (second, "another eraser")):
            with pytest.raises(UnslantError, match=message):
                apply_eraser(each, file, tmp_path / "out.npy", same_model=True)


@pytest.mark.parametrize(("rows", "dtype"), [(1, "float32"), (9, "float16")])
def test_erased_vectors_are_known_without_a_record(eraser, tmp_path, rows, dtype):
    file = save(tmp_path / "a.npy", eraser(random_vectors(rows)).astype(dtype))
    with pytest.raises(UnslantError, match="erased already"):
        apply_eraser(eraser, file, tmp_path / "out.npy")


def test_each_column_has_its_own_record(eraser, tmp_path):
    table = pa.table({"title": as_lists(random_vectors(5)), "body": as_lists(random_vectors(5, seed=1))})
    pq.write_table(table, file := tmp_path / "a.parquet")
    for column in ("title", "body"):
        file = apply_eraser(eraser, file, tmp_path / f"{column}.parquet", column=column).path
    assert {b"unslant.origin.title", b"unslant.origin.body"} <= pq.read_schema(file).metadata.keys()


def test_the_record_does_not_outlive_a_files_content(eraser, tmp_path):
    file = apply_eraser(eraser, save(tmp_path / "a.npy", random_vectors(5)), tmp_path / "b.npy").path
    np.save(file, random_vectors(5, seed=1))
    assert apply_eraser(eraser, file, tmp_path / "c.npy").rows == 5


def test_a_record_of_version_1_is_read(eraser, tmp_path):
    record = (Path(__file__).parents[1] / "fixtures" / "origin-v1.json").read_bytes()
    table = pa.table({"v": as_lists(random_vectors(5))}, metadata={"unslant.origin.v": record})
    pq.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(UnslantError, match="vectors of acme/encoder"):
        apply_eraser(eraser, tmp_path / "a.parquet", tmp_path / "out.npy")
