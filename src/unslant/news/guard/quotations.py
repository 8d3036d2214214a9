"""A quotation must come through word for word, and none may be made up."""

from collections.abc import Iterator

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.verdict import Fault

_LOOSE = frozenset({".", ",", ";", ":", "..."})  # a writer may put these on either side of a quotation mark
_MARKS = '" '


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
    is_closed_now = f' " {words.strip(_MARKS)} " ' in f" {whole} "
    return is_closed_now or f" {opens}{words}{closes} " in f" ^ {whole} $ "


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
