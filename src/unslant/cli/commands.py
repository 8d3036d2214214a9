"""How a family's file declares its commands: `COMMANDS = {name: Command(...) or Group(...)}`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from typing import NamedTuple

from unslant.cli.status import Status


class Command(NamedTuple):
    """A command. The docstring of `run` is its help, and what `run` returns is the exit status."""

    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace, Status], int | None]


class Group(NamedTuple):
    """A command that has subcommands. `kind` is what its help calls one of them."""

    help: str
    kind: str
    commands: Mapping[str, Command]


def add_commands(parser: ArgumentParser, kind: str, commands: Mapping[str, Command | Group]) -> None:
    subparsers = parser.add_subparsers(title=f"{kind}s", metavar=kind.upper(), required=True)
    for name, command in commands.items():
        summary = command.help if isinstance(command, Group) else command.run.__doc__
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if isinstance(command, Group):
            add_commands(subparser, command.kind, command.commands)
        else:
            command.add_arguments(subparser)
            subparser.set_defaults(command=command.run)
