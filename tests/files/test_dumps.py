"""Vectors as databases dump them."""

import csv
import datetime
import gzip
import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.support import load, random_vectors, save
from unslant import UnslantError, UnslantWarning, apply_eraser

VECTORS = random_vectors(5)
LONG_LIST = re.compile(r"(?<=[\[{])[-+.,\de\s]{100,}(?=[\]}])")


def filled(template, separator=","):
    """Each @ becomes the next vector's numbers."""
    rows = iter(VECTORS)
    return re.sub("@", lambda _: separator.join(map(str, next(rows))), template)


def numbers_in(text):
    return [list(map(float, found.replace(",", " ").split())) for found in LONG_LIST.findall(text)]


@pytest.mark.parametrize(
    ("name", "text", "encoding", "present"),
    [
        ("a.jsonl", filled('{"price":1.10, "at": [45.0, 9.0],"v":[@]}\n' * 3, ", "), "utf-8", "111"),
        (
            "a.jsonl",
            filled('{"v":null}\n{"v":"[@]","t":"è [1, 2]"}\r\n\n{}\n{"v":"[@]"}'),
            "utf-8-sig",
            "0101",
        ),
        ("a.ndjson", filled('{"_id":"a","_source":{"dense":{"vector":[@]}}}\n' * 2), "utf-8", "11"),
        ("a.jsonl", filled("[@]\n[@]\n"), "utf-8", "11"),
        ("a.json", filled('[\n {"v": [\n@\n]},\n {"v": [\n@\n]}\n]\n', ",\n"), "utf-8", "11"),
        ("a.csv", filled('id,note,v\n007,"",\n2,"two\nlines, [1 2","[@]"\n3,,"[@]"\n'), "utf-8", "011"),
        ("a.csv", filled('a,"{@}"\nb,"{@}"\nc,"{}"\n'), "utf-8", "110"),
        ("a.csv", filled("Città;\r\n\r\nID;Vector\r\nè;[@]\r\n;\r\nù;[@]\r\n", ", "), "cp1252", "11"),
        ("a.csv", filled(',v\n0,"[ @]"\n1,"[ @]"\n', "\n  "), "utf-8", "11"),
        ("a.csv", filled('v\n"[@]"\n\n""\n"[@]"\n\n'), "utf-8", "1001"),
        ("a.csv", filled("id,v\n1,[@]\n"), "utf-16", "1"),
        ("a.tsv", filled('1\t\\N\t"Go\n2\t[@]\t5" tall\n3\t[@]\t\\N\n(3 rows)\n'), "utf-8", "011"),
    ],
    ids=range(12),
)
def test_only_the_vectors_change(eraser, tmp_path, name, text, encoding, present):
    (source := tmp_path / name).write_bytes(text.encode(encoding))
    written = apply_eraser(eraser, source, tmp_path / f"out{source.suffix}")
    found = written.path.read_bytes().decode(encoding)
    wanted = eraser(VECTORS[: present.count("1")])
    assert written.rows == len(present) and LONG_LIST.sub("", found) == LONG_LIST.sub("", text)
    np.testing.assert_allclose(numbers_in(found), wanted, atol=1e-6)

    table = pq.read_table(apply_eraser(eraser, source, tmp_path / "out.parquet").path)
    (lists,) = (column.to_pylist() for column in table.columns if pa.types.is_list(column.type))
    assert "".join(str(int(row is not None)) for row in lists) == present
    np.testing.assert_allclose(list(filter(None, lists)), wanted, atol=1e-6)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
def test_a_parquet_column_of_text_stays_text(eraser, tmp_path, kind):
    cells = [None, filled("[@]", ", "), "[]"]
    pq.write_table(
        pa.table({"note": ["a", "[1, 2]", "c"], "v": pa.array(cells, kind)}), tmp_path / "a.parquet"
    )
    table = pq.read_table(apply_eraser(eraser, tmp_path / "a.parquet", tmp_path / "b.parquet").path)
    missing, text, empty = table["v"].to_pylist()
    assert (missing, empty, table["v"].type) == (None, "[]", kind)
    np.testing.assert_allclose(json.loads(text), eraser(VECTORS[0]), atol=1e-6)


def test_other_columns_pass_from_format_to_format(eraser, tmp_path):
    columns = {"id": [1, 2], "on": [datetime.date(2024, 1, 2), None], "size": [np.nan, 0.5]}
    pq.write_table(pa.table(columns | {"v": [list(VECTORS[0]), None]}), source := tmp_path / "a.parquet")
    lines = apply_eraser(eraser, source, tmp_path / "a.jsonl").path.read_text().splitlines()
    first, second = map(json.loads, lines)
    np.testing.assert_allclose(first.pop("v"), eraser(VECTORS[0]), atol=1e-6)
    assert first == {"id": 1, "on": "2024-01-02", "size": None} and second["v"] is None
    with apply_eraser(eraser, source, tmp_path / "a.csv").path.open(newline="") as file:
        header, _, last = csv.reader(file)
    assert (header, last) == (["id", "on", "size", "v"], ["2", "", "0.5", ""])

    text = filled('{"n": 1, "t": "see [1, 2]", "m": {"at": [4.5, 9]}, "v": [@]}\n')
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    table = pq.read_table(apply_eraser(eraser, tmp_path / "b.jsonl.gz", tmp_path / "b.parquet").path)
    assert table.drop_columns("v").to_pylist() == [{"n": 1, "t": "see [1, 2]", "m": '{"at": [4.5, 9]}'}]


@settings(max_examples=30)
@given(st.lists(st.text('ab ,;"[]{}1.\n\\é', max_size=8), min_size=1, max_size=5))
def test_any_text_beside_the_vectors_stays(eraser, tmp_path_factory, notes):
    folder = tmp_path_factory.mktemp("notes")
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("note", "v"), *zip(notes, VECTORS.tolist(), strict=False)])
    with apply_eraser(eraser, folder / "a.csv", folder / "b.csv").path.open(
        newline="", encoding="utf-8"
    ) as file:
        rows = list(csv.DictReader(file))
    assert [row["note"] for row in rows] == notes
    np.testing.assert_allclose(
        [json.loads(row["v"]) for row in rows], eraser(VECTORS[: len(notes)]), atol=1e-6
    )


@pytest.mark.parametrize(
    ("suffix", "header", "row"), [(".csv", "id,v\n", '1,"[@]"'), (".jsonl", "", '{"v":[@]}')]
)
def test_shards_keep_their_format_or_are_joined(eraser, tmp_path, suffix, header, row):
    (source := tmp_path / "in").mkdir()
    for name, text in (("a", filled(header + row)), ("b", header), ("c", filled(f"{header}{row}\n"))):
        (source / f"{name}{suffix}").write_text(text)
    with pytest.warns(UnslantWarning, match="no rows"):
        folder, whole = (apply_eraser(eraser, source, tmp_path / out).path for out in ("out", f"all{suffix}"))
    first = (folder / f"a{suffix}").read_text()
    assert whole.read_text() == f"{first}\n{first.removeprefix(header)}\n"


def test_a_table_of_ids_beside_arrays_is_no_shard(eraser, tmp_path):
    save(tmp_path / "in" / "vectors.npy", VECTORS)
    (tmp_path / "in" / "ids.csv").write_text("id\n1\n")
    with pytest.warns(UnslantWarning, match="left out ids.csv"):
        assert len(load(apply_eraser(eraser, tmp_path / "in", tmp_path / "all.npy").path)) == 5


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"v":[@]}\n{"v":[1,2]}\n', "line 2: a vector of 2 numbers"),
        ("a.jsonl", '{"v":[@]}\n{"v":[NaN,@]}\n', "line 2: .*no whole list"),
        ("a.jsonl", '{"v":[@]}\n{"v":[@', "line 2.*not valid JSON"),
        ("a.jsonl", '{"v":[@]}\n' + "{}\n" * 300 + '{"w":[@]}', "vectors in v, w"),
        ("a.jsonl", '{"a":[@],"b":{"c":[@]}}\n', r"a, b\.c. Name one"),
        ("a.csv", 'id,v\n1,"[@]"\n2,"[0.1 0.2 ... 0.9]"\n', "line 3: .*no whole list"),
        ("a.csv", 'id,v\n1,"[0.1 0.2 ... 0.9]"\n2,"[@]"\n', "line 2: .*no whole list"),
        ("a.csv", 'id,v\n1,"[@]"\n2,"[1-@]"\n', "line 3: .*no whole list"),
        ("a.csv", 'id,v\n1,"[@]"\n2,x,"[@]"\n', "line 3: 3 cells"),
        ("a.csv", "id,text\n1,Hello.\n", "no column of vectors, only: id, text"),
    ],
)
def test_a_bad_dump_is_explained(eraser, tmp_path, name, text, message):
    (tmp_path / name).write_text(filled(text))
    with pytest.raises(UnslantError, match=message):
        apply_eraser(eraser, tmp_path / name, tmp_path / f"out-{name}")
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.jsonl", "", '{{"id": {}, "v": [{}]}}\n'), ("a.csv", "id,v\n", '{},"[{}]"\n')],
)
def test_a_dump_of_several_batches(eraser, tmp_path, name, header, row):
    vectors = random_vectors(8300)
    rows = (row.format(at, ",".join(map(str, vector))) for at, vector in enumerate(vectors.tolist()))
    (source := tmp_path / name).write_text(text := header + "".join(rows))
    apply_eraser(eraser, source, out := tmp_path / "out" / name)
    assert LONG_LIST.sub("", out.read_text()) == LONG_LIST.sub("", text)
    assert np.abs(numbers_in(out.read_text()) - eraser(vectors)).max() < 1e-6
    apply_eraser(eraser, source, out := tmp_path / "out.parquet")
    assert np.abs(load(out, "v") - eraser(vectors)).max() < 1e-6
