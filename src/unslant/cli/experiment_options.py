"""What the experiments' commands share."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from unslant import __version__
from unslant.cli import encoder_options, options
from unslant.cli.status import Status
from unslant.core.grids import Grid


def add_arguments(parser: ArgumentParser) -> None:
    options.add_any_model(parser)
    options.add_seat(parser)
    options.add_seed(parser)
    options.add_report(parser)
    options.add_swapping(parser)


def take_settings(arguments: Namespace, status: Status, *inputs: str | None) -> dict[str, Any]:
    """The model is loaded last, so that bad input fails first."""
    from unslant.encoders.load import ModelSource

    arguments.model = options.take_model(arguments)
    options.check_report(arguments, arguments.model, *arguments.corpus, *inputs)
    return {
        "model": ModelSource(
            arguments.model, arguments.pooling or "model", **encoder_options.take_running(arguments)
        ),
        "corpus": arguments.corpus or None,
        "attribute": options.one_attribute(arguments),
        "progress": status,
        **{name: getattr(arguments, name) for name in ("k", "seat", "mixed", "column", "seed")},
    }


def show(
    arguments: Namespace,
    status: Status,
    title: str,
    grids: Sequence[Grid],
    figures: dict[str, Any],
    images: Callable[[], Mapping[str, bytes]] = dict,
) -> None:
    from unslant.cli.terminal import print_grids
    from unslant.core.atomic import write_file
    from unslant.core.pages import render_grids

    named = {
        name: getattr(arguments, name, None)
        for name in ("model", "pooling", "method", "k", "protocol", "seed")
    }
    named |= {"attribute": options.one_attribute(arguments), "unslant": __version__}
    signature = "|".join(f"{name}:{value}" for name, value in named.items() if value is not None)
    if arguments.report is not None:
        page = render_grids(f"{title}: {arguments.model}", grids, signature, images=images())
        write_file(arguments.report, page, force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        print(json.dumps(figures | {"signature": signature}))
    else:
        print_grids(grids)
        print(f"Settings: {signature}")
