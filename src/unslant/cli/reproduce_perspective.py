"""The pairs and tables of Minnema et al. (2023), with unslant's rules and guard beside its systems."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import evaluation_options, news_options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    news_options.add_corpus(parser)
    evaluation_options.add_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one object")
    output.add_argument("--out", metavar="DIR", help="also write a report, the figures and all outputs")
    output.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")


def run(arguments: Namespace, status: Status) -> None:
    from unslant.cli.tables import print_grids, print_sentences
    from unslant.core.atomic import check_target
    from unslant.reproduce.perspective.grids import LEAD, perspective_grids
    from unslant.reproduce.perspective.run import reproduce_perspective

    data = news_options.take_corpus(arguments)
    if arguments.out is not None:
        check_target(arguments.out, folder=True, force=arguments.force, inputs=[data])
    result = reproduce_perspective(data, **evaluation_options.take_models(arguments, status), progress=status)
    if arguments.out is not None:
        from unslant.reproduce.perspective.report import save_perspective

        save_perspective(result, arguments.out, force=arguments.force)
        status.note(f"Wrote {arguments.out}")
    status.stop()
    if arguments.json:
        print(json.dumps(result.to_json()))
    else:
        print_sentences([*LEAD, ""])
        print_grids(perspective_grids(result))
        print(f"Settings: {result.evaluation.signature}")
