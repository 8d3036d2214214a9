"""Train a debiased classifier, or one of the news half's models."""

from argparse import ArgumentParser

from unslant.cli import train_classifier, train_rewriter, train_scorer
from unslant.cli.subcommands import add_commands


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(
        parser, "model", {"classifier": train_classifier, "scorer": train_scorer, "rewriter": train_rewriter}
    )
