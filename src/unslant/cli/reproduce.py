"""Run a paper's experiments again, and set our figures beside its own."""

from argparse import ArgumentParser

from unslant.cli import reproduce_perspective, reproduce_sent_debias
from unslant.cli.subcommands import add_commands


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(
        parser, "paper", {"sent-debias": reproduce_sent_debias, "perspective": reproduce_perspective}
    )
