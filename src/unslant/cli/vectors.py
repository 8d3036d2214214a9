"""`embed` and `apply`: the commands that write vectors."""

from argparse import ArgumentParser, Namespace

from unslant.cli import encoder_options, options, shard_options
from unslant.cli.commands import Command
from unslant.cli.status import Status

_PASSED_ON = ("eraser", "column", "vector_column", "role", "dtype", "shard_format", "pooling", "force")


def add_embed(parser: ArgumentParser) -> None:
    group = options.add_model(parser, pooling_default="the eraser's, or else the model's own", required=True)
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a text a line; CSV, TSV, JSON Lines, xlsx or Parquet; a folder of them; or -",
    )
    shard_options.add_out(parser, "a .npy file; or .parquet, .jsonl, .csv or .tsv, with the other columns")
    parser.add_argument("--eraser", metavar="FILE", help="apply it to each vector")
    shard_options.add_same_model(parser)
    parser.add_argument("--column", metavar="NAME", help="the column or field that holds the text")
    parser.add_argument("--vector-column", default="embedding", metavar="NAME", help="(default: embedding)")
    parser.add_argument("--role", choices=("query", "document"), help="encode them as a search does")
    encoder_options.add_prefixes(group)
    parser.add_argument(
        "--dtype", choices=("float32", "float16"), default="float32", help="(default: float32)"
    )
    parser.add_argument(
        "--shard-format", choices=("parquet", "npy"), default="parquet", help="in a folder (default: parquet)"
    )
    encoder_options.add_backend(group, with_int8=True)
    encoder_options.add_endpoint(parser)
    shard_options.add_ray(parser)


def run_embed(arguments: Namespace, status: Status) -> None:
    """Turn texts into vectors, debiased if you give an eraser."""
    from unslant import embed_file

    written = embed_file(
        arguments.model,
        arguments.file,
        arguments.out,
        ray=shard_options.take_ray(arguments),
        same_model=arguments.same_model,
        progress=status,
        **{name: getattr(arguments, name) for name in _PASSED_ON},
        **encoder_options.take_running(arguments),
        **encoder_options.take_prefixes(arguments),
    )
    status.stop()
    print(shard_options.summary(written))


def add_apply(parser: ArgumentParser) -> None:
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
        ray=shard_options.take_ray(arguments),
        progress=status,
    )
    status.stop()
    print(shard_options.summary(written))


COMMANDS = {"embed": Command(add_embed, run_embed), "apply": Command(add_apply, run_apply)}
