"""People keep their parts. This also stops an accusation in wording that the frames do not know."""

from collections.abc import Iterator

from unslant.news.guard.frames import Frame
from unslant.news.guard.phrases import Phrase
from unslant.news.guard.reading import Reading
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault
from unslant.news.guard.vocabulary import Word

_GRAVE = ("kill", "harm", "act", "attack", "blow", "death", "weapon", "legal", "label", "charge")


def role_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    for frame in rewrite.frames:
        if not frame.is_violent and not frame.word.is_a("death", "light"):
            yield from _changed_parts(source, rewrite, frame, origins)
    judged = {
        alias for frame in rewrite.deeds for each in (*frame.doers, *frame.targets) for alias in each.aliases
    }
    for phrase in rewrite.people:
        if (
            phrase.sort != "her"
            and phrase not in judged
            and not _keeps_company(source, rewrite, phrase, origins)
        ):
            yield Fault("wrong_person", "role", rewrite.written(phrase))
    for at, origin in enumerate(origins):
        if origin in ("card.perpetrator", "card.relationship") and not source.text.case.may_add_perpetrator:
            yield Fault("status", "unknown", rewrite.text.written(at))


def _changed_parts(source: Reading, rewrite: Reading, frame: Frame, origins: Origins) -> Iterator[Fault]:
    """Who found her, who was arrested, who called for help."""
    alike = [each for each in source.frames if not each.word.senses.isdisjoint(frame.word.senses)]
    if origins[frame.at] == "card.status" and frame.word.is_a("legal"):
        concerned = frame.doers if "confessare" in frame.word.senses else frame.targets
        for phrase in concerned:
            if phrase.is_person and not any(alias.sort == "him" for alias in phrase.aliases):
                yield Fault("wrong_person", "role", rewrite.written(phrase))
    if not alike:
        return
    for is_doer, now in ((True, frame.doers), (False, frame.targets)):
        for phrase in now:
            if (is_doer and frame.is_guess) or phrase.sort == "thing":
                continue
            if not any(_had_part(source, old, frame, phrase, is_doer=is_doer) for old in alike):
                yield Fault("wrong_person", "role", rewrite.written(phrase))


def _had_part(source: Reading, old: Frame, new: Frame, phrase: Phrase, *, is_doer: bool) -> bool:
    same, opposite = (old.doers, old.targets) if is_doer else (old.targets, old.doers)
    if any(alias.is_same(each) for each in same for alias in phrase.aliases):
        return True
    if any(phrase.is_same(each) for each in opposite):
        # "È arrivato il marito" has its subject where an object would be.
        return (
            not any(each.is_person for each in same)
            and not (new.doers and new.targets)
            and not old.word.is_a("found", "legal")
        )
    known = [each for each in source.phrases if phrase.is_same(each)]
    if not phrase.is_person:
        return not any(each.is_person for each in same) or not old.word.is_a("legal", "found")
    holders = [each for each in same if each.is_person and not (is_doer and old.is_guess)]
    if holders:
        is_vague = phrase.sort in ("her", "man") and not phrase.name and not known
        return is_vague and any(each.gender in (None, phrase.gender) for each in holders)
    if is_doer:
        return (old.is_active and not old.word.is_a("legal")) or (old.is_active and bool(old.is_guess))
    return phrase.sort == "her" or (
        (old.target_gender in (None, phrase.gender) or phrase.gender is None)
        and not (old.word.is_a("legal") and phrase.sort != "man" and not known)
    )


def _keeps_company(source: Reading, rewrite: Reading, phrase: Phrase, origins: Origins) -> bool:
    """Whether a person still stands by a word that stood by them, and by no grave word that did not."""
    olds = [each for each in source.phrases if any(alias.is_same(each) for alias in phrase.aliases)]
    company = _company(rewrite, phrase)
    if phrase.sort == "him" and (
        phrase.preposition == "di"
        and any(each.owner is phrase and each.sort == "her" for each in rewrite.phrases)
    ):
        return True  # la moglie di Ottavio Terzi
    if phrase.sort == "him" and any(origins[at] == "card.status" for at in company):
        return True  # il marito è stato condannato
    if origins[phrase.head] in ("card.accused_by", "card.town") or any(
        each.owner is phrase and each.sort == "him" for each in rewrite.phrases
    ):
        return True
    if not olds:
        is_subject = any(phrase in (*frame.doers, *frame.targets) for frame in rewrite.frames)
        return (phrase.sort == "man" and is_subject) or origins[phrase.head] is None
    if len(phrase.aliases) > 1 and phrase is not phrase.aliases[0]:
        first = phrase.aliases[0]
        rivals = [each for each in olds if each.is_person and not first.is_same(each)]
        is_two = (
            rivals
            and any(first.is_same(each) for each in source.people)
            and not any(first.is_same(each) and phrase.is_same(each) for each in source.people)
        )
        return not is_two
    before = [source.text.word(at) for each in olds for at in _company(source, each)]
    nearby = [source.text.word(at) for each in olds for at in source.text.statement(each.head)[:200]]
    words = [rewrite.text.word(at) for at in company]
    if any(each.is_a(*_GRAVE) and not _is_among(each, before) for each in words):
        return any(
            phrase in frame.targets + frame.doers and _is_among(frame.word, before)
            for frame in rewrite.frames
        ) and phrase.preposition in (None, "da")
    return any(_is_among(each, nearby) for each in words) or (
        not words and any(not _company(source, each) or len(each.aliases) > 1 for each in olds)
    )


def _is_among(word: Word, others: list[Word]) -> bool:
    return any(not word.senses.isdisjoint(other.senses) for other in others)


def _company(reading: Reading, phrase: Phrase) -> list[int]:
    """The nearest words of content on each side, within the statement."""
    text = reading.text
    statement, own = text.statement(phrase.head), phrase.aliases
    sides = (range(own[0].start - 1, statement.start - 1, -1), range(own[-1].end, statement.stop))
    clause = range(text.clause(own[0].head).start, text.clause(own[-1].end - 1).stop)
    nearest = [next((at for at in side[:30] if _tells(text.word(at))), None) for side in sides]
    found = [at for at in nearest if at is not None]
    return [at for at in found if at in clause] or found


def _tells(word: Word) -> bool:
    return word.is_content and not word.is_a("adverb", "preposition", "doubt", "modal")
