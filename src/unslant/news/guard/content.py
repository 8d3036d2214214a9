"""How much of the source a rewrite still says."""

from collections.abc import Iterator

from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL, Senses
from unslant.news.guard.verdict import Fault

MIN_KEPT = 0.7
_ESSENTIAL = ("kill", "act", "death", "suicide", "abuse", "legal", "aim", "number", "date", "weapon", "name")
_NOT_COUNTED = ("veil", "adverb", "preposition", "doubt", "negation", "attribution", "modal", "number_bound")


def content_kept(source: Reading, rewrite: Reading) -> float:
    counted = _things_said(source)
    return 1 - len(_lost(source, rewrite, counted)) / len(counted) if counted else 1.0


def content_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    text, counted = source.text, _things_said(source)
    lost = _lost(source, rewrite, counted)
    if len(lost) > (1 - MIN_KEPT) * len(counted):
        yield Fault("content", "lost", " ".join(map(text.written, lost)))
        return
    for at in lost:
        if text.word(at).is_a(*_ESSENTIAL):
            yield Fault("content", "essential", text.written(at))
    for doer in (doer for deed in source.deeds for doer in deed.sure_doers if doer.sort in ("him", "person")):
        if not any(each.is_same(doer) or each.sort == "man" for each in rewrite.people) and not _is_implied(
            rewrite
        ):
            yield Fault("content", "essential", source.written(doer))


def _is_implied(rewrite: Reading) -> bool:
    """ "Uccide la moglie" still tells who did."""
    return any(
        deed.is_active and target.word.is_a("kin") for deed in rewrite.deeds for target in deed.targets
    )


def _things_said(source: Reading) -> list[int]:
    """One word for each thing, and one for each name."""
    text = source.text
    first: dict[Senses, int] = {}
    for at, each in enumerate(text.words):
        is_surname = at in text.named and at not in text.people.names
        is_counted = each.is_content and not each.is_a(*_NOT_COUNTED)
        if (is_counted and not is_surname) or each.is_a("date"):
            first.setdefault(each.senses, at)
    return list(first.values())


def _lost(source: Reading, rewrite: Reading, counted: list[int]) -> list[int]:
    text, said = source.text, rewrite.text.senses | set(rewrite.text.line.keys)
    # A person survives under any name, and one without a name even as a pronoun.
    renamed = {
        at
        for phrase in source.people
        if phrase.sort != "person" and (not phrase.name or rewrite.mentions_of(phrase))
        for at in range(phrase.start, phrase.end)
        if at in text.named or (at == phrase.head and not phrase.word.is_a("number", "nationality"))
    }

    def survives(at: int) -> bool:
        each = text.word(at)
        name = text.line.keys[at : text.people.names.get(at, at)]
        is_age = text.key(at) == "anni" and not said.isdisjoint(text.word(at - 1).senses)
        is_just_killing = (
            each.base in ("femminicidio", "uxoricidio", "matricidio", "crimine") and KILL in said
        )
        return at in renamed or is_age or is_just_killing or not said.isdisjoint((*each.senses, *name))

    return [at for at in counted if not survives(at)]
