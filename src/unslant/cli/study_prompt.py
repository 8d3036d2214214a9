"""Make a few-shot prompt with a language model: edit its definition, then pick its best examples."""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from unslant import UnslantError
from unslant.cli import llm_options, options
from unslant.cli.status import Status
from unslant.cli.terminal import one_line
from unslant.news.languages import LANGUAGES, Language

if TYPE_CHECKING:
    from unslant.news.rewriters.llm.iterative import Offer, PromptMaker


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS", help="a table of low and high sentences")
    parser.add_argument("--out", required=True, metavar="FILE.json", help="the new prompt")
    parser.add_argument("--force", action="store_true", help="replace it if it exists")
    parser.add_argument("--definition", metavar="FILE", help="your own definition, instead of the model's")
    parser.add_argument("--count", type=int, default=5, metavar="N", help="examples to pick (default: 5)")
    parser.add_argument("--candidates", type=int, metavar="N", help="to pick each from (default: 5)")
    parser.add_argument(
        "--language", "--lang", choices=LANGUAGES, default="it", help="of the guard's words (default: it)"
    )
    options.add_seed(parser)
    group = llm_options.add_model_arguments(parser, "the language model")
    group.add_argument(
        "--model", metavar="NAME", help="at --endpoint; or on the Hugging Face Hub, or a folder"
    )
    options.add_device(group)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.core.atomic import check_target
    from unslant.core.files.documents import whole_text
    from unslant.core.files.lines import read_lines
    from unslant.news.examples import Pair, read_pairs
    from unslant.news.rewriters.llm.iterative import PromptMaker

    file, inputs = arguments.definition, list(filter(None, (arguments.pairs, arguments.definition)))
    if "-" in inputs:
        raise UnslantError("standard input carries your answers. Give PAIRS and --definition as files.")
    if not arguments.out.lower().endswith(".json"):
        raise UnslantError(f"--out is {arguments.out}. End it in .json, by which --prompt knows the format.")
    check_target(arguments.out, folder=False, force=arguments.force, inputs=inputs)
    pairs, own = read_pairs(arguments.pairs), whole_text(read_lines(file), file).strip() if file else None
    model, sampling = llm_options.take_model(arguments, status), llm_options.sampling(arguments)
    maker = PromptMaker(model, pairs, count=arguments.count, name=arguments.pairs, **sampling)

    explanation = None if own else maker.explain(status)
    definition = own or _settle(explanation or "", status)
    examples: list[Pair] = []
    for sentence in maker.sentences:
        status.note(f"\nExample {len(examples) + 1} of {maker.count}: {one_line(sentence)}")
        if wording := _pick(maker, definition, sentence, arguments.language, status):
            examples.append(Pair(sentence, wording))
        if len(examples) == maker.count:
            break
    if not examples:
        raise UnslantError(f"every sentence of {arguments.pairs} was skipped, so nothing was saved.")
    maker.finish(definition, examples, explanation).save(arguments.out, force=arguments.force)
    status.stop()
    print(f"Wrote {arguments.out}, with {len(examples)} of {maker.count} examples. Use it with --prompt.")


def _settle(definition: str, status: Status) -> str:
    while True:
        status.note(f"\nThe definition of the task:\n\n  {one_line(definition)}\n")
        answer = _ask("Enter keeps it, e opens your editor, or type a new one", status)
        if not answer:
            return definition
        if answer.lower() == "e":
            definition = _edited(definition, status) or definition
        elif " " in answer:  # and not a mistyped command
            definition = answer


def _edited(text: str, status: Status) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "definition.txt"
        file.write_text(f"{text}\n", encoding="utf-8")
        try:
            if os.name == "nt":  # shlex would drop a path's backslashes, and `code` is a batch file
                subprocess.run(f'{editor} "{file}"', shell=True, check=True)
            else:
                subprocess.run([*shlex.split(editor), str(file)], check=True)
            return file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except (OSError, ValueError, subprocess.CalledProcessError):
            status.note(f"The editor {editor!r} failed. Type the definition here, or set EDITOR.")
            return text


def _pick(maker: "PromptMaker", definition: str, sentence: str, language: Language, status: Status) -> str:
    """The chosen wording, or nothing if the sentence is skipped."""
    from unslant.news.rewriters.llm.iterative import judged

    offers: dict[str, Offer] = {}
    answer, turn = "m", 0
    while answer.lower() != "s":
        if answer.lower() == "m":
            for offer in maker.offers(definition, sentence, turn, language, status):
                if offer not in offers.values():
                    offers[str(len(offers) + 1)] = offer
                    status.note(f"  {len(offers)}. {_shown(offer)}")
            turn += 1
        elif " " in answer or answer in offers:
            chosen = offers.get(answer) or judged(sentence, answer, language)
            if not chosen.problems:
                return chosen.text
            status.note(f"     {_shown(chosen)}")
            if _ask("The model will learn to do the same. Keep it? (y/N)", status).lower() in ("y", "yes"):
                return chosen.text
        answer = _ask("The number of the best, m for more, s to skip, or type your own", status)
    return ""


def _shown(offer: "Offer") -> str:
    objections = (f"       guard: «{one_line(each.text)}» {each.message}" for each in offer.problems[:3])
    return "\n".join([one_line(offer.text), *objections])


def _ask(question: str, status: Status) -> str:
    status("")  # or the progress would be drawn over the answer
    status.note(f"{question}:")
    if not (line := sys.stdin.readline()):
        raise UnslantError("the input ended before the last answer, so nothing was saved. Run it again.")
    return line.strip()
