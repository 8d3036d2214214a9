"""Check that rewrites, ours or another tool's, say no more and no less than their source and the card."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from unslant.cli import news_options
from unslant.cli.status import Status

REFUSED = 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="rows of source, rewrite and, if you like, case: JSON Lines, CSV, xlsx, or -",
    )
    news_options.add_case(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON per row")
    parser.add_argument(
        "--strict", action="store_true", help="exit with status 1 if any rewrite has a problem"
    )


def run(arguments: Namespace, status: Status) -> int:
    from unslant.cli.review_view import print_check
    from unslant.news.checking import check_file
    from unslant.news.report.wording import labels

    case, checked, refused = news_options.take_case(arguments), 0, 0
    for row in check_file(arguments.file, case, language=arguments.language, progress=status):
        checked, refused = checked + 1, refused + (not row.verdict.ok)
        if sys.stdout.isatty():
            status.stop()
        if arguments.json:
            print(json.dumps({"ok": row.verdict.ok, **asdict(row.verdict)}))
        else:
            print_check(row, arguments.language)
    if not arguments.json:
        print(labels(arguments.language)["checked"].format(checked=checked, refused=refused))
    return REFUSED if arguments.strict and refused else 0
