"""Files of vectors and texts."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.support import WIDTH


def random_vectors(rows, dtype="float32", seed=0):
    return np.random.default_rng(seed).normal(size=(rows, WIDTH)).astype(dtype)


def as_lists(vectors):
    return pa.FixedSizeListArray.from_arrays(pa.array(vectors.reshape(-1)), vectors.shape[1])


def save(file, vectors, first_id=0):
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".npy":
        np.save(file, vectors)
    else:
        pq.write_table(
            pa.table({"id": np.arange(len(vectors)) + first_id, "embedding": as_lists(vectors)}), file
        )
    return file


def load(file, column="embedding"):
    return np.load(file) if file.suffix == ".npy" else np.stack(pq.read_table(file)[column].to_numpy())


def texts_of(shard, count):
    return [f"She wrote line {line} of shard {shard}." for line in range(count)]


def write_text_shards(folder, counts):
    folder.mkdir()
    for shard, count in enumerate(counts):
        rows = (f"{shard}-{line},{text}\n" for line, text in enumerate(texts_of(shard, count)))
        (folder / f"part-{shard}.csv").write_text("id,text\n" + "".join(rows))
    return folder


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
