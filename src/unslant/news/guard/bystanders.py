"""People with no part in a frame keep their place: whose knife it was, who stood by.

This also stops an accusation in wording that the frames do not know.
"""

from collections.abc import Iterator

from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import GRAVE
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault

_REACH = 30  # words


def bystander_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    for phrase in rewrite.people:
        is_judged_elsewhere = phrase in rewrite.players or phrase.preposition == "secondo"
        is_own_mention = phrase is phrase.aliases[0] and origins[phrase.head] is not None
        is_official = phrase.word.is_a("official") and not phrase.preposition
        if is_judged_elsewhere or is_official or not is_own_mention or phrase.goes_by("her"):
            continue
        olds = (each for alias in phrase.aliases for each in source.mentions_of(alias))
        is_in_place = any(_is_placed_alike(source, each, rewrite, phrase) for each in olds)
        if not (is_in_place or _is_town(source, phrase) or _is_from_card(rewrite, phrase, origins)):
            yield Fault("wrong_person", "role", rewrite.written(phrase))


def _is_town(source: Reading, phrase: Phrase) -> bool:
    """Only its preposition in the source gives it away."""
    return any(each.sort == "thing" and each.name & phrase.name for each in source.phrases)


def _is_from_card(rewrite: Reading, phrase: Phrase, origins: Origins) -> bool:
    owned = phrase.owned.sort if phrase.owned else None
    if origins[phrase.head] in ("card.accused_by", "card.town") or owned == "him":
        return True  # l'ex compagno della madre
    is_charged = any(origins[at] == "card.status" for at in _company(rewrite, phrase))
    return phrase.goes_by("him") and (is_charged or owned == "her")  # la moglie di Ottavio Terzi


def _is_placed_alike(source: Reading, old: Phrase, rewrite: Reading, new: Phrase) -> bool:
    follows_same_words = all(
        source.text.key(old.start - i) == rewrite.text.key(new.start - i) for i in (0, 1)
    )
    if new.preposition and follows_same_words:
        return True
    before, first = source.text.senses_in(_company(source, old)), old.aliases[0]
    if new.owned:
        is_kin = new.owned.is_person and first.owned is not None and first.owned.is_person  # judged as such
        return is_kin or not new.owned.word.senses.isdisjoint(
            first.owned.word.senses if first.owned else before
        )
    words = [rewrite.text.word(at) for at in _company(rewrite, new)]
    is_familiar = not words or not before or any(each.senses & before for each in words)
    if new.preposition == first.preposition:
        was_agent = old in source.players and any(each.is_a(*GRAVE) for each in words)
        return is_familiar or (new.preposition is not None and not was_agent)
    has_new_grave_word = any(each.is_a(*GRAVE) and not each.senses & before for each in words)
    may_change = None in (first.preposition, new.preposition) or old in source.players
    return is_familiar and may_change and not has_new_grave_word


def _company(reading: Reading, phrase: Phrase) -> list[int]:
    """The words of content in its clause; where there are none, in its statement."""
    text, aliases = reading.text, phrase.aliases
    own = {at for alias in aliases for at in range(alias.start, alias.end)}
    clause = range(text.clause(aliases[0].head).start, text.clause(aliases[-1].end - 1).stop)
    for span in (clause, text.statement(phrase.head)):
        nearby = range(max(span.start, phrase.head - _REACH), min(span.stop, phrase.head + _REACH))
        if found := [at for at in nearby if at not in own and text.word(at).is_content]:
            return found
    return []
