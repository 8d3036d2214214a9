"""A review, or the guard's verdict, in the terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from unslant.cli.terminal import one_line
from unslant.news.checking import CheckedRewrite
from unslant.news.guard.verdict import Addition
from unslant.news.report import Stretch, blame, changes, flagged, labels, origins, summary
from unslant.news.results import Review, ReviewedSentence

_STYLES = {"kept": "", "flagged": "yellow underline", "removed": "red strike", "added": "bold green"}
_BRACKETS = {"removed": "[-{}-]", "added": "{{+{}+}}"}  # as `git diff --word-diff`, where there is no colour
# Where a page says what to do, the terminal also says with which flag.
_WITH_FLAGS = {
    "it": {
        "unknown": ("una scheda", "una scheda (--case)"),
        "questions": ("conferma queste:", "aggiungi --confirm"),
    },
    "en": {"unknown": ("a card", "a card (--case)"), "questions": ("confirm these:", "add --confirm")},
}
_UNWRAPPED = 100_000  # a file or a pipe gets whole lines


def print_review(review: Review) -> None:
    console, words = _console(), dict(labels(review.language))
    for key, (plain, with_flag) in _WITH_FLAGS[review.language].items():
        words[key] = words[key].replace(plain, with_flag)
    for number, sentence in enumerate(review.sentences, start=1):
        _print_sentence(console, number, sentence, review.language)
    for conflict in review.conflicts:
        heading = Text(f"{words['conflict']}: ", "bold red") + Text(f"«{one_line(conflict.text)}»")
        console.print(heading, Text(conflict.message), sep="\n", end="\n\n")
    for line in summary(review, words):
        console.print(Text(line))
    console.print(Text(words["caveat"], "dim"))


def print_check(row: CheckedRewrite, language: str) -> None:
    console, verdict = _console(), row.verdict
    mark = Text("ok", "green") if verdict.ok else Text("NO", "bold red")
    marked = _marked(console, changes(row.source, row.rewrite))
    _hang(console, mark, Text.assemble((f"{row.place}: ", "dim"), marked))
    for problem in verdict.problems:
        reason = f"«{one_line(problem.text)}» {problem.message}"
        _hang(console, "", Text.assemble((f"{problem.kind}: ", "red"), reason))
    if verdict.ok and verdict.added:
        _hang(console, "", _origins(verdict.added, language))


def _print_sentence(console: Console, number: int, sentence: ReviewedSentence, language: str) -> None:
    words = labels(language)
    text = _marked(console, flagged(sentence))
    text.stylize("bold" if sentence.is_headline else "")
    _hang(console, Text(str(number), "bold"), text)
    if not sentence.is_italian:
        _hang(console, "", Text(words["foreign"], "dim"))
    elif score := blame(sentence.scores, language):
        _hang(console, "", Text(f"{words['blame']} {score}", "dim"))
    for flag in sentence.flags:
        reason = Text.assemble((f"«{one_line(flag.text)}» ", "yellow"), one_line(flag.message))
        _hang(
            console, Text("!", "yellow"), reason + Text(f" [{flag.rule}; {one_line(flag.guideline)}]", "dim")
        )
    if sentence.question:
        _hang(console, Text("?", "bold blue"), Text(one_line(sentence.question), "blue"))
    for suggestion in sentence.suggestions:
        _hang(console, Text("→", "green"), _marked(console, changes(sentence.text, suggestion.text)))
        score = blame(suggestion.scores, language)
        notes = [
            Text(f"{words['blame']} {score}" if score else "", "dim"),
            _origins(suggestion.added, language),
        ]
        _hang(console, "", Text(" · ", "dim").join(filter(None, notes)))
    console.print()


def _origins(added: Iterable[Addition], language: str) -> Text:
    return Text(
        " · ".join(f"«{one_line(text)}» {origin}" for text, origin in origins(list(added), language)), "dim"
    )


def _marked(console: Console, stretches: Iterable[Stretch]) -> Text:
    has_colour = console.color_system is not None and not console.no_color
    return Text.assemble(
        *(
            (("{}" if has_colour else _BRACKETS.get(kind, "{}")).format(one_line(text)), _STYLES[kind])
            for kind, text in stretches
        )
    )


def _hang(console: Console, mark: Text | str, text: Text) -> None:
    """Print `mark` in the margin, and `text` wrapped beside it."""
    margin = Text.assemble(" " * (3 - len(mark)), mark, " ")
    for number, line in enumerate(text.wrap(console, max(console.width - len(margin), 20))):
        line.rstrip()
        console.print((margin if number == 0 else Text(" " * len(margin))) + line, soft_wrap=True)


def _console() -> Console:
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=_UNWRAPPED)
