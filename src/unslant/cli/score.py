"""Predict how readers of each Italian sentence share out blame, cause and focus."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from unslant.cli import news_options, shard_options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a sentence a line; CSV, TSV, JSON Lines, xlsx or Parquet; an article; a folder of them; or -",
    )
    news_options.add_column(parser)
    news_options.add_scorer(parser)
    parser.add_argument(
        "--json", action="store_true", help="print a line of JSON per sentence, with every score"
    )
    shard_options.add_out(parser, "write those lines to a .jsonl file instead", required=False)
    shard_options.add_ray(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.cli.terminal import one_line
    from unslant.news.scorer.dimensions import MAIN_DIMENSIONS
    from unslant.news.scoring_shards import score_shards, write_scores

    scorer = news_options.take_scorer(arguments)
    settings: dict[str, Any] = {
        "column": arguments.column,
        "ray": shard_options.take_ray(arguments),
        "progress": status,
    }
    if arguments.out is not None:
        written = write_scores(arguments.file, arguments.out, scorer, force=arguments.force, **settings)
        status.stop()
        print(shard_options.summary(written))
        return
    shown: list[str] = []
    for row in score_shards(arguments.file, scorer, **settings):
        if sys.stdout.isatty():
            status.stop()
        if arguments.json:
            print(row.as_json())
            continue
        if not shown:
            shown = [name for name in MAIN_DIMENSIONS if name in row.scores] or list(row.scores)
            print(*shown, "text", sep="  ")
        cells = ((f"{row.scores[name]:+.2f}" if row.is_italian else "?").rjust(len(name)) for name in shown)
        print(*cells, one_line(row.text), sep="  ")
