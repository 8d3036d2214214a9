"""Arguments of the commands that ask a language model. The caller adds --model, --device and --seed."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from typing import TYPE_CHECKING, Any

from unslant import UnslantError
from unslant.cli.encoder_options import add_requests, needs_endpoint, options_given
from unslant.cli.status import Status

if TYPE_CHECKING:
    from unslant.news.rewriters.llm.engine import LlmRewriter
    from unslant.news.rewriters.llm.model import LanguageModel

_OF_SERVERS = ("api_key_env", "concurrency", "timeout", "retries")
_OF_SAMPLING = ("candidates", "temperature", "max_tokens")
FLAGS = ("endpoint", "api", *_OF_SERVERS, *_OF_SAMPLING, "cache", "no_cache", "prompt", "examples")


def add_arguments(parser: ArgumentParser) -> None:
    group = add_model_arguments(parser, "the engine llm")
    group.add_argument(
        "--prompt",
        metavar="NAME|FILE",
        help="guarded (default); the paper's naive-zero or naive-few; a file from `unslant study prompt`; "
        "or a text file with [[TEST_SAMPLE]]",
    )
    group.add_argument("--examples", metavar="PAIRS", help="the table from which naive-few draws ten pairs")
    group.add_argument(
        "--candidates", type=int, metavar="N", help="wordings to ask for (default: 4 if guarded, else 1)"
    )


def add_model_arguments(parser: ArgumentParser, title: str) -> _ActionsContainer:
    group = parser.add_argument_group(title)
    group.add_argument(
        "--endpoint",
        metavar="URL",
        help="an OpenAI-compatible server, such as http://localhost:11434/v1; it receives the sentences. "
        "Without one, --model runs on this machine",
    )
    group.add_argument(
        "--api", choices=("chat", "completions"), help="completions suits base models (default: chat)"
    )
    group.add_argument("--temperature", type=float, metavar="T", help="0 to 2 (default: 0.7)")
    group.add_argument(
        "--max-tokens", type=int, metavar="N", help="of a reply (default: 2048; 256 with the paper's prompts)"
    )
    add_requests(group, "replies", "~/.cache/unslant/llm")
    return group


def build(arguments: Namespace, status: Status) -> "LlmRewriter":
    from unslant.news.rewriters.llm.engine import LlmRewriter
    from unslant.news.rewriters.llm.prompts import GUARDED, load_prompt

    name = GUARDED if arguments.prompt is None else arguments.prompt
    prompt = load_prompt(name, arguments.examples, arguments.seed or 0)
    return LlmRewriter(take_model(arguments, status), prompt, **sampling(arguments))


def take_model(arguments: Namespace, status: Status) -> "LanguageModel":
    from unslant.news.rewriters.llm.model import default_folder, open_model

    if not arguments.model:
        raise UnslantError(
            "--model is missing. Give a model's name at --endpoint, or, to run one on this machine, "
            "a name on the Hugging Face Hub or a folder."
        )
    of_server = options_given(arguments, _OF_SERVERS)
    if of_server and arguments.endpoint is None:
        raise needs_endpoint(next(iter(of_server)))
    return open_model(
        arguments.model,
        **options_given(arguments, ("endpoint", "api", "device")),
        **of_server,
        cache=None if arguments.no_cache else arguments.cache or default_folder(),
        progress=status,
    )


def sampling(arguments: Namespace) -> dict[str, Any]:
    return options_given(arguments, (*_OF_SAMPLING, "seed"))
