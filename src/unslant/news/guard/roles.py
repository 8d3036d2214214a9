"""People keep their parts: who found her, who was arrested, whose knife it was.

This also stops an accusation in wording that the frames do not know.
"""

from collections.abc import Iterator

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault

_TELLING = ("found", "rescue", "legal")  # parts that nobody may be given on a guess
_GRAVE = ("kill", "wound", "abuse", "act", "attack", "blow", "death", "weapon", "legal", "label")


def role_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    for frame in rewrite.frames:
        if not frame.is_harm and not frame.word.is_a("light"):
            for phrase in _miscast(source, frame, origins):
                yield Fault("wrong_person", "role", rewrite.written(phrase))
    for phrase in rewrite.people:
        is_judged = (
            phrase in rewrite.players or phrase.preposition == "secondo" or origins[phrase.head] is None
        )
        if not is_judged and not phrase.goes_by("her") and not _keeps_place(source, rewrite, phrase, origins):
            yield Fault("wrong_person", "role", rewrite.written(phrase))
        if _merges_two(source, phrase):
            yield Fault("wrong_person", "role", rewrite.written(phrase))
    if not source.case.may_add_perpetrator:
        for at, origin in enumerate(origins):
            if origin in ("card.perpetrator", "card.relationship"):
                yield Fault("status", "unknown", rewrite.text.written(at))


def _miscast(source: Reading, frame: Frame, origins: Origins) -> Iterator[Phrase]:
    alike = [each for each in source.frames if each.word.is_like(frame.word)]
    for is_doer, phrases in ((True, frame.sure_doers), (False, frame.sure_targets)):
        for phrase in phrases:
            if phrase.sort == "thing" or origins[phrase.head] in (None, "card.accused_by"):
                continue
            if alike:
                fits = any(_had_part(source, old, phrase, is_doer=is_doer) for old in alike)
            elif origins[frame.at] == "card.status":  # il marito è stato condannato
                fits = not phrase.is_person or phrase.goes_by("him")
            else:
                fits = not phrase.is_person or phrase.goes_by("her") or _stood_near(source, frame, phrase)
            if not fits:
                yield phrase


def _had_part(source: Reading, old: Frame, phrase: Phrase, *, is_doer: bool) -> bool:
    same, opposite = (old.doers, old.targets) if is_doer else (old.targets, old.doers)
    owners = [each.owner for each in same if each.owner and each.word.base in ("corpo", "cadavere")]
    if any(alias.is_same(each) for each in (*same, *owners) for alias in phrase.aliases):
        return True
    holders = [each for each in same if each.is_person and each not in old.guessed]
    if not phrase.is_person:
        return not holders or not old.word.is_a(*_TELLING)
    if any(phrase.is_same(each) for each in opposite if each not in old.guessed):
        # A subject after its verb looks like an object: "piange il paese".
        return not holders and not old.word.is_a(*_TELLING) and not all((old.doers, old.targets))
    if holders:
        return any(_may_stand_for(source, phrase, each, old) for each in holders)
    if is_doer and not old.is_active:  # an agent from nowhere
        return False
    if (
        None not in (old.gender, phrase.gender)
        and old.gender != phrase.gender
        and not (is_doer and old.clitic)
    ):
        return False
    if phrase.is_vague or phrase.goes_by("her"):
        return True
    is_known = bool(source.mentions_of(phrase)) or (
        phrase.goes_by("him") and source.case.status == "convicted"
    )
    return is_known and not old.word.is_a(*_TELLING)


def _may_stand_for(source: Reading, new: Phrase, old: Phrase, frame: Frame) -> bool:
    """ "Lui" for the brother, or the convicted husband for "l'uomo"."""
    if None not in (new.gender, old.gender) and new.gender != old.gender:
        return False
    if source.mentions_of(new):
        return False
    if new.goes_by("him"):
        is_free = all(alias.is_vague for alias in old.aliases) and not frame.word.is_a("found", "rescue")
        return is_free and old.sort != "her" and source.case.status == "convicted"
    return (
        all(alias.is_vague for alias in new.aliases)
        and (new.sort == "her") == (old.gender != "m" and not old.goes_by("him", "label"))
        and new.gender is not None
        and not _is_group(old)
    )


def _is_group(phrase: Phrase) -> bool:
    return bool(phrase.nouns) and phrase.word.base.endswith("i") and phrase.word.base != "lui"


def _stood_near(source: Reading, frame: Frame, phrase: Phrase) -> bool:
    """For a verb that the source has as a noun: l'arresto del marito -> il marito è stato arrestato."""
    text = source.text
    around = text.clause if frame.word.is_a(*_TELLING) else text.statement
    places = text.places_of(frame.word.senses)
    mentions = [alias for each in source.mentions_of(phrase) for alias in each.aliases]
    return any(not places or not places.isdisjoint(around(each.head)) for each in mentions)


def _merges_two(source: Reading, phrase: Phrase) -> bool:
    """The source tells of two people, and the rewrite makes them one."""
    first = phrase.aliases[0]
    if phrase is first or phrase.is_vague or first.is_vague or phrase.sort == first.sort != "person":
        return False
    ones, others = source.mentions_of(first), source.mentions_of(phrase)
    is_stranger = phrase.sort == "him" and ones and not any(each.goes_by("him") for each in ones)
    return (
        bool(ones and (others or is_stranger))
        and set(ones).isdisjoint(others)
        and bool(first.nouns) == bool(phrase.nouns)
    ) or bool(is_stranger and first.sort == "person" and first.name)


def _keeps_place(source: Reading, rewrite: Reading, phrase: Phrase, origins: Origins) -> bool:
    """For someone who has no part in a frame."""
    if origins[phrase.head] in ("card.accused_by", "card.town") or phrase is not phrase.aliases[0]:
        return True
    if phrase.owned and phrase.owned.sort == "him":
        return True  # l'ex compagno della madre
    if phrase.sort == "him" and phrase.owned and phrase.owned.sort == "her":
        return True  # la moglie di Ottavio Terzi
    company = _company(rewrite, phrase)
    if phrase.goes_by("him") and any(origins[at] == "card.status" for at in company):
        return True  # il marito è accusato
    olds = [each for alias in phrase.aliases for each in source.mentions_of(alias)]
    return any(_is_placed_alike(source, each, rewrite, phrase) for each in olds)


def _is_placed_alike(source: Reading, old: Phrase, rewrite: Reading, new: Phrase) -> bool:
    before = source.text.senses_in(_company(source, old))
    words = [rewrite.text.word(at) for at in _company(rewrite, new)]
    if new.owned:
        was_owned = old.aliases[0].owned
        if was_owned and was_owned.is_person and new.owned.is_person:
            return True  # the check on relationships judges it
        return not new.owned.word.senses.isdisjoint(was_owned.word.senses if was_owned else before)
    is_familiar = not words or not before or any(each.senses & before for each in words)
    was = old.aliases[0].preposition
    if new.preposition == was:
        return (
            is_familiar
            or (bool(was) and not any(each.is_a(*_GRAVE) for each in words))
            or (bool(was) and old not in source.players)
        )
    has_new_grave_word = any(each.is_a(*_GRAVE) and not each.senses & before for each in words)
    return (
        is_familiar and not has_new_grave_word and (None in (was, new.preposition) or old in source.players)
    )


def _company(reading: Reading, phrase: Phrase) -> list[int]:
    """The words of content in its clause; where there are none, in its statement."""
    text, aliases = reading.text, phrase.aliases
    own = {at for alias in aliases for at in range(alias.start, alias.end)}
    clause = range(text.clause(aliases[0].head).start, text.clause(aliases[-1].end - 1).stop)
    for span in (clause, text.statement(phrase.head)):
        nearby = range(max(span.start, phrase.head - 30), min(span.stop, phrase.head + 30))
        if found := [at for at in nearby if at not in own and text.word(at).is_content]:
            return found
    return []
