"""Does more text, or more kinds of it, leave less bias? Each --corpus is a domain."""

from argparse import ArgumentParser, Namespace

from unslant.cli import experiment_options, options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    experiment_options.add_arguments(parser)
    options.add_projection(parser)
    options.add_protocol(parser)
    parser.add_argument(
        "--one-corpus-templates",
        type=int,
        default=13_750,
        metavar="N",
        help="at most so many of the largest domain, in five parts (default: 13750)",
    )
    parser.add_argument(
        "--fixed-templates",
        type=int,
        default=1_080,
        metavar="N",
        help="at most so many, shared among one to all of the domains (default: 1080)",
    )


def run(arguments: Namespace, status: Status) -> None:
    from unslant import ablate_templates
    from unslant.reproduce.experiments.ablation_views import ablation_grids, curve_plot, curves

    own = ("method", "protocol", "one_corpus_templates", "fixed_templates")
    result = ablate_templates(
        **experiment_options.take_settings(arguments, status),
        **{name: getattr(arguments, name) for name in own},
    )
    experiment_options.show(
        arguments,
        status,
        "The effect of templates",
        ablation_grids(result),
        result.to_json(),
        lambda: {"Effect size by templates": curve_plot(curves(result, ""))},
    )
