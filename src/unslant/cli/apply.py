"""Debias vectors that you have stored."""

from argparse import ArgumentParser, Namespace

from unslant.cli import shard_options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "eraser", metavar="ERASER", help="an eraser's file, or a folder from `unslant debias`"
    )
    parser.add_argument(
        "vectors", metavar="VECTORS", help="a .npy, Parquet, JSON Lines or CSV file, or a folder of them"
    )
    shard_options.add_out(parser, "a .npy, .parquet, .jsonl, .csv or .tsv file")
    parser.add_argument("--column", metavar="NAME", help="the column of vectors, if there are several")
    parser.add_argument("--dtype", choices=("float32", "float16"), help="of the result (default: as it was)")
    parser.add_argument("--no-normalize", action="store_true", help="do not scale the result to length 1")
    shard_options.add_same_model(parser)
    shard_options.add_ray(parser)


def run(arguments: Namespace, status: Status) -> None:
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
        ray=shard_options.take_ray(arguments),
        progress=status,
    )
    status.stop()
    print(shard_options.summary(written))
