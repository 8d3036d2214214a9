"""Run one of Sent-Debias's experiments on your own model and corpus."""

from argparse import ArgumentParser

from unslant.cli import experiment_baselines, experiment_templates
from unslant.cli.subcommands import add_commands


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(parser, "experiment", {"templates": experiment_templates, "baselines": experiment_baselines})
