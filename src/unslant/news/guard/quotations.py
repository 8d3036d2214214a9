"""A quotation must come through word for word, and none may be made up."""

from collections.abc import Iterator

from unslant.italian.patterns import Line
from unslant.italian.tokens import tokenize
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.verdict import Fault

_LOOSE = frozenset({".", ",", ";", ":", "..."})  # a writer may put these on either side of a quotation mark
_MARKS = '" '


def unwrapped(source: str, rewrite: str) -> str:
    """Language models put a whole answer in quotation marks. Spaces take their place, to keep offsets."""
    old, new = ([each for each in tokenize(text) if each.key != "."] for text in (source, rewrite))
    extra = sum(each.key == '"' for each in new) - sum(each.key == '"' for each in old)
    gains_a_voice = Line(rewrite).has("@first_person") and not Line(source).has("@first_person")
    if extra != 2 or new[0].kind != "open" or new[-1].kind != "close" or gains_a_voice:
        return rewrite
    for mark in (new[0], new[-1]):
        rewrite = rewrite[: mark.start] + " " * len(mark.text) + rewrite[mark.end :]
    return rewrite


def quotation_faults(source: Passage, rewrite: Passage) -> Iterator[Fault]:
    whole = _spelled(rewrite, 0, len(rewrite))
    originals = []
    for start, end in source.quotations:
        if (words := _spelled(source, start, end)).strip(_MARKS):
            originals.append(words)
            if not _survives(words, whole, is_last=not _spelled(source, end, len(source))):
                yield Fault("quotation", "altered", source.written(start, end))
                return
    for start, end in rewrite.quotations:
        words = _spelled(rewrite, start, end).strip(_MARKS)
        is_stray_mark = rewrite.key(start) != '"'  # one that closes nothing
        if words and not is_stray_mark and not any(_comes_from(words, original) for original in originals):
            yield Fault("quotation", "added", rewrite.written(start, end))


def _survives(words: str, whole: str, *, is_last: bool) -> bool:
    """Where its mark is missing, a quotation runs on: what is added on that side is inside it."""
    opens = "" if words.startswith('"') else "^ "
    closes = " $" if is_last and not words.endswith('"') else ""
    bare = words.strip(_MARKS)
    forms = (f"{opens}{words}{closes}", f'" {bare} "', f'^ {bare} "', f'" {bare} $')
    return any(f" {form} " in f" ^ {whole} $ " for form in forms)


def _comes_from(words: str, original: str) -> bool:
    is_open = original.count('"') < 2
    return words in original or (is_open and original.strip(_MARKS) in words)


def _spelled(passage: Passage, start: int, end: int) -> str:
    kept: list[str] = []
    for key in passage.line.keys[start:end]:
        while key == '"' and kept and kept[-1] in _LOOSE:
            kept.pop()
        if key not in _LOOSE or (kept and kept[-1] != '"'):
            kept.append(key)
    while kept and kept[-1] in _LOOSE:
        kept.pop()
    return " ".join(kept)
