"""Show where an Italian report hides the perpetrator, and suggest wordings that invent nothing."""

import json
from argparse import ArgumentParser, Namespace
from typing import Literal

from unslant import UnslantError
from unslant.cli import engine_options, news_options
from unslant.cli.status import Status

FLAGGED = 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="an article (.txt, .md, .docx, .html), a table of sentences, or -"
    )
    news_options.add_case(parser)
    parser.add_argument(
        "--confirm",
        action="append",
        default=[],
        metavar="N[,N]|all",
        help="answer yes to the questions of these sentences, counted from 1",
    )
    news_options.add_rules(parser)
    news_options.add_column(parser)
    news_options.add_scorer(parser)
    engine_options.add_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print a line of JSON per sentence")
    output.add_argument("--report", metavar="FILE.html", help="also write the review as a web page")
    output.add_argument("--force", action="store_true", help="replace the report if it exists")
    output.add_argument("--strict", action="store_true", help="exit with status 1 if anything is flagged")


def run(arguments: Namespace, status: Status) -> int:
    from unslant.cli.review_view import print_review
    from unslant.core.atomic import check_target, write_file
    from unslant.news.review import Reviewer

    case, confirm = news_options.take_case(arguments), _confirmed(arguments.confirm)
    if arguments.report is not None:
        inputs = filter(None, (arguments.file, arguments.case, *arguments.rules))
        check_target(arguments.report, folder=False, force=arguments.force, inputs=inputs)
    rules = news_options.take_rules(arguments)
    engine = engine_options.take_engine(arguments, status)
    reviewer = Reviewer(news_options.scorer_loader(arguments, status), engine, rules, arguments.language)
    review = reviewer.review_file(arguments.file, case, status, arguments.column, confirm=confirm)
    if arguments.report is not None:
        from unslant.news.report.page import render_review

        write_file(arguments.report, render_review(review), force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        for conflict in review.conflicts:
            status.note(f"«{conflict.text}» {conflict.message}")
        for sentence in review.sentences:
            print(json.dumps(sentence.as_dict()))
    else:
        print_review(review)
    return FLAGGED if arguments.strict and review.flag_count else 0


def _confirmed(values: list[str]) -> list[int] | Literal["all"]:
    words = ",".join(values).lower().replace(",", " ").split()
    if words == ["all"]:
        return "all"
    if (values and not words) or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise UnslantError(f"--confirm is {','.join(values)!r}. Give sentence numbers, such as 2,5, or all.")
    return [int(word) for word in words]
