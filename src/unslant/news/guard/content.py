"""How much of the source a rewrite still says."""

from collections.abc import Iterator

from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault
from unslant.news.guard.vocabulary import DEATH, KILL

MIN_KEPT = 0.7


def content_kept(source: Reading, rewrite: Reading) -> float:
    counted, lost = _content(source, rewrite)
    return 1 - len(lost) / counted if counted else 1.0


def content_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    counted, lost = _content(source, rewrite)
    text = source.text
    if len(lost) > (1 - MIN_KEPT) * counted:
        yield Fault("content", "lost", " ".join(map(text.written, lost)))
        return
    for at in lost:
        if not text.word(at).senses.isdisjoint({KILL, DEATH, "suicidio"}) or text.word(at).is_a("kill"):
            yield Fault("content", "essential", text.written(at))
    for frame in source.deeds:
        for doer in frame.doers if not frame.is_guess else ():
            is_someone = doer.sort in ("him", "person")
            if is_someone and not any(
                phrase.is_same(doer) or phrase.sort == "man" for phrase in rewrite.people
            ):
                yield Fault("content", "essential", source.written(doer))


def _content(source: Reading, rewrite: Reading) -> tuple[int, list[int]]:
    """How many things the source says, and where it says those that were lost."""
    text, said = source.text, rewrite.text.senses | set(rewrite.text.line.keys)
    # A person survives under any name, even as a pronoun.
    renamed = {
        phrase.head
        for phrase in source.people
        if not phrase.name
        and phrase.sort != "person"
        and not text.word(phrase.head).is_a("number", "nationality")
    }
    first: dict[frozenset[str], int] = {}
    for at, each in enumerate(text.words):
        is_surname = at in text.named and at - 1 in text.named
        if (
            each.is_content and not is_surname and not each.is_a("veil", "adverb", "preposition")
        ) or each.is_a("date"):
            first.setdefault(each.senses, at)

    def survives(at: int) -> bool:
        name = text.line.keys[at : text.people.names.get(at, at)]
        is_age = text.line.key(at) == "anni" and not said.isdisjoint(text.word(at - 1).senses)
        return at in renamed or is_age or not said.isdisjoint((*text.word(at).senses, *name))

    return len(first), [at for at in first.values() if not survives(at)]
