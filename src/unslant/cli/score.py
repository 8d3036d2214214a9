"""Predict how readers of each Italian sentence share out blame, cause and focus."""

import json
import sys
from argparse import ArgumentParser, Namespace

from unslant.cli import news_options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a sentence a line; CSV, TSV, JSON Lines or xlsx; an article; or -"
    )
    news_options.add_column(parser)
    news_options.add_scorer(parser)
    parser.add_argument(
        "--json", action="store_true", help="print a line of JSON per sentence, with every score"
    )


def run(arguments: Namespace, status: Status) -> None:
    from unslant.cli.terminal import one_line
    from unslant.news.perception.dimensions import MAIN_DIMENSIONS
    from unslant.news.scoring import score_file

    scorer = news_options.scorer_loader(arguments, status)
    shown: list[str] = []
    for row in score_file(arguments.file, scorer, column=arguments.column, progress=status):
        if sys.stdout.isatty():
            status.stop()
        if arguments.json:
            line = {
                "text": row.text,
                "scores": row.scores,
                "is_italian": row.is_italian,
                "fields": row.fields,
            }
            print(json.dumps(line, default=str))
            continue
        if not shown:
            shown = [name for name in MAIN_DIMENSIONS if name in row.scores] or list(row.scores)
            print(*shown, "text", sep="  ")
        cells = ((f"{row.scores[name]:+.2f}" if row.is_italian else "?").rjust(len(name)) for name in shown)
        print(*cells, one_line(row.text), sep="  ")
