"""A quotation must come through word for word, and none may be made up."""

from collections.abc import Iterator

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.verdict import Fault

_LOOSE = frozenset({".", ",", ";", ":"})  # a writer may put these on either side of a quotation mark


def quotation_faults(source: Passage, rewrite: Passage) -> Iterator[Fault]:
    whole = f"^ {_spelled(rewrite, 0, len(rewrite))} $"
    originals = []
    for start, end in source.quotations:
        if not (words := _spelled(source, start, end)).strip('" '):
            continue
        originals.append(words)
        # Without its mark, it runs on into the next sentence: anything added on that side would be inside it.
        opens = "^ " if start == 0 and source.line.key(start) != '"' else ""
        closes = " $" if not _spelled(source, end, len(source)) and not words.endswith('"') else ""
        if f" {opens}{words}{closes} " not in f" {whole} ":
            yield Fault("quotation", "altered", source.written(start, end))
            return
    for start, end in rewrite.quotations:
        words = _spelled(rewrite, start, end).strip('" ')
        is_known = any(
            words in original or (original.count('"') < 2 and original.strip('" ') in words)
            for original in originals
        )
        if words and not is_known:
            yield Fault("quotation", "added", rewrite.written(start, end))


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
