"""The models behind the automatic metrics."""

from argparse import ArgumentParser, Namespace
from typing import Any

from unslant import UnslantError
from unslant.cli import news_options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    news_options.add_scorer(parser)
    group = parser.add_argument_group("metrics of content")
    group.add_argument(
        "--embedder",
        metavar="MODEL",
        help="for the cosine, or none (default: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2)",
    )
    group.add_argument("--comet", metavar="VENV", help="a Python environment that holds unbabel-comet")
    group.add_argument(
        "--comet-model", metavar="MODEL", help="a name, a folder or a .ckpt (default: Unbabel/wmt20-comet-da)"
    )


def take_models(arguments: Namespace, status: Status) -> dict[str, Any]:
    from unslant.news.study.evaluation import DEFAULT_EMBEDDER
    from unslant.news.study.metrics import Comet

    if arguments.comet_model and not arguments.comet:
        raise UnslantError("--comet-model needs --comet, the Python environment that holds unbabel-comet.")
    return {
        "scorer": news_options.scorer_loader(arguments, status),
        "embedder": None if arguments.embedder == "none" else arguments.embedder or DEFAULT_EMBEDDER,
        "comet": Comet.find(arguments.comet, arguments.comet_model) if arguments.comet else None,
        "device": arguments.device,
    }
