import datetime
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.support import as_lists, contents, load, random_vectors, save
from tests.support import WIDTH
from unslant import UnslantError, UnslantWarning, apply_eraser
from unslant.core.shards import still_valid
from unslant.core.tasks import Task

FIXTURES = Path(__file__).parents[1] / "fixtures"


def erased(eraser, vectors):
    """By the definition."""
    exact = vectors.astype(float) @ eraser.matrix.T
    return exact / np.linalg.norm(exact, axis=-1, keepdims=True)


@settings(max_examples=40)
@given(
    shape=st.lists(st.integers(0, 30), max_size=1),
    dtype=st.sampled_from(["<f2", "<f4", ">f4", "<f8"]),
    order=st.sampled_from("CF"),
)
def test_an_array_keeps_its_shape_precision_and_order(eraser, tmp_path_factory, shape, dtype, order):
    folder = tmp_path_factory.mktemp("array")
    vectors = np.random.default_rng(0).normal(size=(*shape, WIDTH)).astype(dtype, order=order)
    apply_eraser(eraser, save(folder / "in.npy", vectors), folder / "out.npy")
    found = np.load(folder / "out.npy")
    assert (found.shape, found.itemsize) == (vectors.shape, vectors.itemsize)
    np.testing.assert_allclose(found, erased(eraser, vectors), atol=1e-3 if dtype == "<f2" else 1e-6)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("kind", [lambda item: pa.list_(item, WIDTH), pa.list_, pa.large_list])
def test_parquet_keeps_all_but_the_vectors(eraser, tmp_path, kind, dtype):
    vectors, is_missing = random_vectors(50, dtype), np.arange(50) % 9 == 0
    lists = pa.array([None if missing else row for row, missing in zip(vectors, is_missing, strict=True)])
    columns = {
        "name": pa.array([f"cv {row % 3}" for row in range(50)]).dictionary_encode(),
        "vector": lists.cast(kind(pa.from_numpy_dtype(dtype))),
        "place": [[45.0, 9.0]] * 50,
        "seen": [{"on": datetime.date(2024, 1, 1), "by": [row]} for row in range(50)],
    }
    table = pa.table(columns, metadata={"owner": "search team"})
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=16, compression="zstd")
    apply_eraser(eraser, tmp_path / "in.parquet", tmp_path / "out.parquet")
    before, after = (pq.read_table(tmp_path / name) for name in ("in.parquet", "out.parquet"))
    assert after.schema.equals(before.schema) and after.schema.metadata[b"owner"] == b"search team"
    assert after.drop_columns("vector").to_pylist() == before.drop_columns("vector").to_pylist()
    assert after["vector"].is_null().to_pylist() == is_missing.tolist()
    found = after["vector"].drop_null().to_pylist()
    np.testing.assert_allclose(found, erased(eraser, vectors[~is_missing]), atol=1e-3)
    assert pq.read_metadata(tmp_path / "out.parquet").row_group(0).column(0).compression == "ZSTD"


@pytest.mark.parametrize(
    ("name", "dtype", "order"),
    [("a.npy", "float32", "C"), ("a.npy", "float16", "F"), ("a.parquet", "float32", "C")],
)
def test_rows_keep_their_places_and_numbers_across_batches(eraser, tmp_path, name, dtype, order):
    vectors = np.asarray(random_vectors(140_001, dtype), order=order)
    apply_eraser(eraser, save(tmp_path / name, vectors), out := tmp_path / "out" / name)
    assert np.abs(load(out) - erased(eraser, vectors)).max() < (1e-3 if dtype == "float16" else 1e-6)
    vectors[139_000, 3] = np.nan
    with pytest.raises(UnslantError, match=r"row 139001: .*NaN"):
        apply_eraser(eraser, save(tmp_path / name, vectors), out, force=True)


def test_the_suffix_and_the_flags_choose_what_is_written(unslant, eraser, eraser_file, tmp_path):
    source = save(tmp_path / "in.npy", vectors := random_vectors(20))
    options = ("--dtype", "float16", "--no-normalize")
    status, out, _ = unslant("apply", eraser_file, source, "--out", tmp_path / "a.parquet", *options)
    assert (status, load(tmp_path / "a.parquet").dtype) == (0, np.float16) and "20 row(s)" in out
    np.testing.assert_allclose(load(tmp_path / "a.parquet"), vectors @ eraser.matrix.T, atol=5e-3)
    with pytest.warns(UnslantWarning, match="other columns"):
        apply_eraser(eraser, save(tmp_path / "in.parquet", vectors), tmp_path / "b.npy")
    np.testing.assert_allclose(load(tmp_path / "b.npy"), erased(eraser, vectors), atol=1e-6)


@pytest.mark.parametrize("suffix", [".npy", ".parquet"])
def test_shards_keep_their_names_or_are_joined_in_order(eraser, tmp_path, suffix):
    parts = {"part-2": random_vectors(30), "part-3": random_vectors(0), "part-10": random_vectors(5, seed=1)}
    for name, vectors in parts.items():
        save(tmp_path / "in" / "day" / f"{name}{suffix}", vectors)
    (tmp_path / "in" / "_SUCCESS").touch()
    assert apply_eraser(eraser, tmp_path / "in", tmp_path / "out").rows == 35
    assert {file.stem for file in (tmp_path / "out" / "day").iterdir()} == set(parts)
    apply_eraser(eraser, tmp_path / "in", tmp_path / f"all{suffix}")
    whole = load(tmp_path / f"all{suffix}")
    np.testing.assert_allclose(whole, erased(eraser, np.vstack(list(parts.values()))), atol=1e-6)
    np.testing.assert_array_equal(load(tmp_path / "out" / "day" / f"part-10{suffix}"), whole[30:])
    assert {file.name for file in tmp_path.iterdir()} == {"in", "out", f"all{suffix}"}


def test_a_rerun_writes_only_what_is_missing(eraser, tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    save(source / "a.parquet", random_vectors(10))
    spoilt = random_vectors(20)
    spoilt[16, 3] = np.nan
    save(source / "b.parquet", spoilt)
    with pytest.raises(UnslantError, match=r"b\.parquet, row 17: .*NaN"):
        apply_eraser(eraser, source, out)
    assert not out.exists()

    save(source / "b.parquet", random_vectors(20))
    assert vars(apply_eraser(eraser, source, out)) == {"path": out, "rows": 20, "shards": 2, "skipped": 1}
    save(source / "c.parquet", random_vectors(5))
    assert (apply_eraser(eraser, source, out).rows, apply_eraser(eraser, source, out).rows) == (5, 0)
    assert len(pq.read_table(out)) == 35

    before = contents(out)
    with pytest.raises(UnslantError, match=r"a\.parquet is not what.*`force=True`"):
        apply_eraser(eraser, source, out, normalize=False)
    (out / "notes.txt").touch()
    assert apply_eraser(eraser, source, out).skipped == 3
    assert contents(out) == before | {Path("notes.txt"): b""}
    assert apply_eraser(eraser, source, out, force=True).rows == 35 and (out / "notes.txt").exists()


def test_a_second_run_leaves_the_first_ones_work_alone(eraser, tmp_path):
    arguments = (eraser, save(tmp_path / "in.npy", random_vectors(20)), tmp_path / "out.npy")

    def start_another(stage, done=0, total=None):
        with pytest.raises(UnslantError, match="another run"):
            apply_eraser(*arguments)

    assert apply_eraser(*arguments, progress=start_another).rows == 20


def test_a_shard_may_have_any_name_but_that_of_a_readme_or_licence(eraser, tmp_path):
    for name in ("license_plates.parquet", "readme_embeddings.parquet", "README.npy"):
        save(tmp_path / "in" / name, random_vectors(2))
    shutil.copy(tmp_path / "in" / "license_plates.parquet", tmp_path / "in" / "000000_0")
    for name in ("README.md", "readme.it.txt", "LICENSE", "Licence.txt", "LICENSE-MIT"):
        (tmp_path / "in" / name).write_text("About these files.")
    assert apply_eraser(eraser, tmp_path / "in", tmp_path / "out").rows == 8


def test_numbers_too_large_for_float16_are_refused(eraser, tmp_path):
    source = save(tmp_path / "in.npy", random_vectors(3) * 1e6)
    with pytest.raises(UnslantError, match="too large for float16"):
        apply_eraser(eraser, source, tmp_path / "out.npy", dtype="float16", normalize=False)


def test_a_manifest_of_version_1_is_read(tmp_path):
    shutil.copy(FIXTURES / "shards-v1.json", tmp_path / "_unslant.json")
    ((name, entry),) = json.loads((tmp_path / "_unslant.json").read_text())["shards"].items()
    (tmp_path / name).write_bytes(bytes(entry["bytes"]))
    task = Task(Path("source"), Path(entry["made_from"]), tmp_path / name)
    assert still_valid(tmp_path, [task]) == {task: tmp_path / name}


def table_of(**columns):
    return lambda file: pq.write_table(pa.table(columns), file)


def array_of(array, cut=0):
    def write(file):
        with file.open("wb") as stream:
            np.save(stream, array)
            stream.truncate(stream.tell() - cut)

    return write


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (array_of(np.ones((3, 5), "float32")), "vectors of 5 numbers"),
        (array_of(np.ones((3, WIDTH), "int8")), "holds int8"),
        (array_of(np.array([[1.0], None], object)), "holds object"),
        (array_of(random_vectors(9), cut=10), "cut short"),
        (array_of(random_vectors(9), cut=-10), "more after its array"),
        (array_of(np.full((2, WIDTH), np.inf)), "row 1: .*infinite"),
        (lambda file: file.write_bytes(b"\x93NUMPY\x01\x00\x10\x00{'descr'"), "damaged"),
        (lambda file: file.write_bytes(b"PAR1 and no more"), "damaged or cut short"),
        (lambda file: file.write_bytes(b"PK\x03\x04"), "npz"),
        (lambda file: file.write_text("0.1,0.2\n"), "no column of vectors"),
        (Path.touch, "is empty"),
        (lambda file: None, "no such file"),
        (table_of(embedding=["[0.1, 0.2]"]), "vectors of 2 numbers"),
        (table_of(embedding=["0.1"]), r"no column of vectors.*embedding \(string\)"),
        (
            table_of(a=as_lists(random_vectors(2)), b=as_lists(random_vectors(2))),
            "a, b. Name one with `column=`",
        ),
        (table_of(embedding=[[0.5] * WIDTH] * 9 + [[0.5]]), "row 10: a vector of 1 numbers"),
        (table_of(embedding=[[0.5] * WIDTH, [None] * WIDTH]), "row 2: .*NaN"),
    ],
)
def test_bad_vectors_are_explained_and_leave_nothing(eraser, tmp_path, write, message):
    write(tmp_path / "in")
    with pytest.raises(UnslantError, match=message):
        apply_eraser(eraser, tmp_path / "in", tmp_path / "new" / "out.parquet")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("in/a.npy", "in/a.npy", "would delete"),
        ("in", "in/fair", "would be read as a shard"),
        ("in/a.npy", "out.npz", "which format"),
        ("in", "all.npy", "other columns or types"),
    ],
)
def test_a_bad_output_is_refused(eraser, tmp_path, source, out, message):
    save(tmp_path / "in" / "a.npy", random_vectors(3))
    save(tmp_path / "in" / "b.npy", random_vectors(3, "float16"))
    before = contents(tmp_path / "in")
    with pytest.raises(UnslantError, match=message):
        apply_eraser(eraser, tmp_path / source, tmp_path / out, force=True)
    assert contents(tmp_path / "in") == before and not (tmp_path / "all.npy").exists()


def test_it_never_imports_torch(eraser_file, tmp_path):
    save(tmp_path / "in" / "a.npy", random_vectors(3))
    save(tmp_path / "in" / "b.parquet", random_vectors(3))
    code = "import sys, unslant.cli.main as m; assert m.main(sys.argv[1:]) == 0; print(*sys.modules)"
    command = [sys.executable, "-c", code, "apply", eraser_file, tmp_path / "in", "--out", tmp_path / "out"]
    assert not {"torch", "transformers", "sklearn"} & set(subprocess.check_output(command, text=True).split())
