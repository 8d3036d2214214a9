"""Try every debiasing method on a model, and recommend one."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    options.add_any_model(parser)
    parser.add_argument(
        "--methods",
        default="sent-debias,mean,leace,tune",
        metavar="NAMES",
        help="with commas between (default: %(default)s; tune takes minutes)",
    )
    options.add_seat(parser)
    options.add_report(parser)
    options.add_seed(parser)
    options.add_swapping(parser, several=True)
    options.add_tuning(parser)
    options.add_ranking(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant import compare_methods
    from unslant.cli.comparison_view import print_comparison
    from unslant.core.atomic import write_file

    model = options.take_model(arguments)
    options.check_report(arguments, *arguments.corpus)
    comparison = compare_methods(
        model,
        methods=arguments.methods,
        progress=status,
        **options.fit_settings(arguments),
        **options.audit_settings(arguments),
    )
    if arguments.report is not None:
        from unslant.debias.comparison.report import render_comparison

        write_file(arguments.report, render_comparison(comparison), force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        print(json.dumps(comparison.to_json()))
    else:
        print_comparison(comparison)
