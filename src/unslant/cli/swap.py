"""`swap`: the command that rewrites texts for other groups."""

import json
import sys
from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.commands import Command
from unslant.cli.status import Status


def add_swap(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="the same as --corpus")
    options.add_swapping(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON per sentence")


def run_swap(arguments: Namespace, status: Status) -> None:
    """Write each sentence that mentions a group once per group."""
    from unslant import swap_corpus

    for counterfactual in swap_corpus(
        arguments.files + arguments.corpus or None,
        options.one_attribute(arguments),
        column=arguments.column,
        mixed=arguments.mixed,
        progress=status,
    ):
        if sys.stdout.isatty():
            status.stop()
        if arguments.json:
            print(json.dumps({"source": counterfactual.source, "variants": counterfactual.variants}))
        else:
            width = max(map(len, counterfactual.variants)) + 1
            print(
                *(f"{group + ':':{width}} {text}" for group, text in counterfactual.variants.items()),
                sep="\n",
            )
            print()


COMMANDS = {"swap": Command(add_swap, run_swap)}
