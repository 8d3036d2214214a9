"""The public data that the reproductions read."""

from argparse import ArgumentParser

from unslant.cli import data_fetch
from unslant.cli.subcommands import add_commands


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(parser, "action", {"fetch": data_fetch})
