"""`embed` and `apply`, and the options that all commands over shards share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from unslant.cli import encoder_options, options
from unslant.cli.commands import Command
from unslant.cli.status import Status
from unslant.core.errors import UnslantError, check_range

if TYPE_CHECKING:
    from unslant.core.shards import Written

_PASSED_ON = ("eraser", "column", "vector_column", "role", "dtype", "shard_format", "pooling", "force")


def add_embed(parser: ArgumentParser) -> None:
    group = options.add_model(parser, pooling_default="the eraser's, or else the model's own", required=True)
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a text a line; CSV, TSV, JSON Lines, xlsx or Parquet; a folder of them; or -",
    )
    add_out(parser, "a .npy file; or .parquet, .jsonl, .csv or .tsv, with the other columns")
    parser.add_argument("--eraser", metavar="FILE", help="apply it to each vector")
    add_same_model(parser)
    parser.add_argument("--column", metavar="NAME", help="the column or field that holds the text")
    parser.add_argument("--vector-column", default="embedding", metavar="NAME", help="(default: embedding)")
    parser.add_argument("--role", choices=("query", "document"), help="encode them as a search does")
    parser.add_argument(
        "--redact", action="store_true", help="encode each document as `unslant redact` writes it"
    )
    encoder_options.add_prefixes(group)
    parser.add_argument(
        "--dtype", choices=("float32", "float16"), default="float32", help="(default: float32)"
    )
    parser.add_argument(
        "--shard-format", choices=("parquet", "npy"), default="parquet", help="in a folder (default: parquet)"
    )
    encoder_options.add_backend(group, with_int8=True)
    encoder_options.add_endpoint(parser)
    add_ray(parser)


def run_embed(arguments: Namespace, status: Status) -> None:
    """Turn texts into vectors, debiased if you give an eraser."""
    from unslant import embed_file

    written = embed_file(
        arguments.model,
        arguments.file,
        arguments.out,
        ray=take_ray(arguments),
        same_model=arguments.same_model,
        redact=arguments.redact,
        progress=status,
        **{name: getattr(arguments, name) for name in _PASSED_ON},
        **encoder_options.take_running(arguments),
        **encoder_options.take_prefixes(arguments),
    )
    status.stop()
    print(summary(written))
    if arguments.redact and not _is_npy(arguments, written):
        print("The vectors are those of the column redacted_text. The other columns are not redacted.")


def _is_npy(arguments: Namespace, written: "Written") -> bool:
    path = Path(written.path)
    return bool(arguments.shard_format == "npy" if path.is_dir() else path.suffix.lower() == ".npy")


def add_apply(parser: ArgumentParser) -> None:
    parser.add_argument(
        "eraser", metavar="ERASER", help="an eraser's file, or a folder from `unslant debias`"
    )
    parser.add_argument(
        "vectors", metavar="VECTORS", help="a .npy, Parquet, JSON Lines or CSV file, or a folder of them"
    )
    add_out(parser, "a .npy, .parquet, .jsonl, .csv or .tsv file")
    parser.add_argument("--column", metavar="NAME", help="the column of vectors, if there are several")
    parser.add_argument("--dtype", choices=("float32", "float16"), help="of the result (default: as it was)")
    parser.add_argument("--no-normalize", action="store_true", help="do not scale the result to length 1")
    add_same_model(parser)
    add_ray(parser)


def run_apply(arguments: Namespace, status: Status) -> None:
    """Debias vectors that you have stored."""
    from unslant import apply_eraser

    written = apply_eraser(
        arguments.eraser,
        arguments.vectors,
        arguments.out,
        column=arguments.column,
        dtype=arguments.dtype,
        normalize=False if arguments.no_normalize else None,
        same_model=arguments.same_model,
        force=arguments.force,
        ray=take_ray(arguments),
        progress=status,
    )
    status.stop()
    print(summary(written))


COMMANDS = {"embed": Command(add_embed, run_embed), "apply": Command(add_apply, run_apply)}


def add_out(parser: ArgumentParser, what: str, *, required: bool = True) -> None:
    parser.add_argument(
        "--out", required=required, metavar="PATH", help=f"{what}; for a folder of shards, also a folder"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace that file, or the earlier results in that folder"
    )


def add_same_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--same-model", action="store_true", help="the vectors are the eraser's model's, under another name"
    )


def add_ray(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("several processes or machines")
    group.add_argument(
        "--ray", action="store_true", help="on Ray: the cluster at $RAY_ADDRESS, or else this machine"
    )
    group.add_argument(
        "--workers", type=int, metavar="N", help="each loads the model (default: one a core or GPU)"
    )


def take_ray(arguments: Namespace) -> bool | int:
    if arguments.workers is not None and not arguments.ray:
        raise UnslantError("--workers counts Ray's workers. Add --ray, or leave it out.")
    if arguments.workers is None:
        return bool(arguments.ray)
    check_range("--workers", arguments.workers, 1, 10_000)
    return int(arguments.workers)


def summary(written: "Written") -> str:
    shards = f" from {written.shards - written.skipped:,} shard(s)" if written.shards > 1 else ""
    skipped = f" {written.skipped:,} shard(s) were finished already." if written.skipped else ""
    return f"Wrote {written.rows:,} row(s){shards} to {written.path}.{skipped}"
