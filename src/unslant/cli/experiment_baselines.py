"""Sent-Debias beside debiasing single words, and beside simple templates."""

from argparse import ArgumentParser, Namespace

from unslant.cli import experiment_options, options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    experiment_options.add_arguments(parser)
    options.add_word_vectors(parser)
    options.add_k(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant import compare_baselines
    from unslant.reproduce.experiments.baselines import baseline_grid

    settings = experiment_options.take_settings(arguments, status, arguments.word_vectors)
    result = compare_baselines(word_vectors=arguments.word_vectors, **settings)
    experiment_options.show(arguments, status, "Baselines", [baseline_grid(result)], result.to_json())
