"""Arguments that the commands for news share."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from unslant import UnslantError
from unslant.cli import encoder_options, options
from unslant.cli.status import Status
from unslant.core.language import LANGUAGES

if TYPE_CHECKING:
    from unslant.news.case import Case
    from unslant.news.flags.rules import Rule
    from unslant.news.scorer.base import Scorer
    from unslant.news.scorer.load import ScorerSource


def add_case(parser: ArgumentParser) -> None:
    parser.add_argument("--case", metavar="CARD", help="what is known of the case, as TOML or JSON")
    parser.add_argument(
        "--language", "--lang", choices=LANGUAGES, default="it", help="of the explanations (default: it)"
    )


def add_rules(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rules", action="append", default=[], metavar="FILE", help="your own flag rules; may be repeated"
    )
    parser.add_argument(
        "--off", action="append", default=[], metavar="RULES", help="rules to switch off, with commas between"
    )


def add_column(parser: ArgumentParser) -> None:
    parser.add_argument("--column", metavar="NAME", help="the column of a table that holds the sentences")


def add_scorer(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scorer")
    group.add_argument(
        "--scorer",
        action="append",
        metavar="NAME|FILE",
        help="large (default) or small; a file from `unslant train scorer`; or a Hugging Face regression "
        "model, as NAME or DIMENSION=NAME, which may be repeated",
    )
    group.add_argument(
        "--encoder", metavar="MODEL", help="a folder that holds the scorer's encoder, to work offline"
    )
    options.add_device(group)
    encoder_options.add_backend(group, with_int8=True)


def take_case(arguments: Namespace) -> "Case":
    from unslant.news.case import load_case

    if arguments.case == "-" == arguments.file:
        raise UnslantError("FILE and --case cannot both be standard input. Put the card in a file.")
    return load_case(arguments.case)


def take_rules(arguments: Namespace) -> "tuple[Rule, ...]":
    from unslant.news.flags.rules import load_rules

    off = [name for names in arguments.off for name in names.replace(",", " ").split()]
    return load_rules(arguments.rules, off)


def scorer_loader(arguments: Namespace, status: Status) -> Callable[[], "Scorer"]:
    """Loading takes seconds, so it waits until the user's files have proved readable."""
    return lambda: take_scorer(arguments).load(status)


def take_scorer(arguments: Namespace) -> "ScorerSource":
    from unslant.news.scorer.load import ScorerSource

    return ScorerSource(arguments.scorer, arguments.encoder, arguments.device, arguments.backend)


def add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="?",
        metavar="DATA",
        help="a copy of gossminn/responsibility-perspective-transfer (default: rpt in $UNSLANT_DATA)",
    )


def take_corpus(arguments: Namespace) -> str:
    if folder := arguments.data or os.environ.get("UNSLANT_DATA"):
        return str(folder)
    raise UnslantError(
        "DATA is missing. Give the folder that holds a copy of gossminn/responsibility-perspective-transfer, "
        "which `unslant data fetch` downloads."
    )
