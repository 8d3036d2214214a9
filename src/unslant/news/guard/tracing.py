"""Where each word of a rewrite came from."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

from unslant.news.case import Case
from unslant.news.guard.passage import Passage
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Addition, Fault, Kind, Origin
from unslant.news.guard.vocabulary import DEATH, KILL, Word, entailed, word
from unslant.news.italian.nouns import kinships

Origins = list[Origin | None]

_KINDS: dict[str, Kind] = {
    "name": "name",
    "number": "number",
    "date": "number",
    "kin": "relationship",
    "nationality": "nationality",
    "opinion": "opinion",
    "legal": "legal",
    "weapon": "weapon",
    "motive": "motive",
    "negation": "negation",
    "doubt": "hedge",
    "attribution": "hedge",
}
_LABELS = "assassino assassina omicida killer colpevole autore autrice responsabile aggressore"


def trace(source: Reading, rewrite: Reading) -> Origins:
    """An origin for every token."""
    said, card = _said(source), _card_senses(source.text.case)
    keys = set(source.text.line.keys)

    def origin(key: str, each: Word) -> Origin | None:
        if not each.is_content:
            return "grammar"
        if not said.isdisjoint(each.senses) or (key in keys and not each.is_a("kill", "death")):
            return "sentence"
        if each.is_a("doubt") and each.is_a("modal"):
            return "grammar"  # the check on hedges judges these
        return next((name for name, senses in card if not senses.isdisjoint(each.senses)), None)

    return list(map(origin, rewrite.text.line.keys, rewrite.text.words))


def untraced(rewrite: Passage, origins: Origins) -> Iterator[Fault]:
    """A fault for each run of words from nowhere, split where their kind changes."""
    kinds = [None if origin else _kind(each) for origin, each in zip(origins, rewrite.words, strict=True)]
    for kind, run in groupby(range(len(kinds)), kinds.__getitem__):
        if kind:
            places = list(run)
            is_killing = kind == "unsupported" and KILL in rewrite.word(places[0]).senses
            end = places[-1] + 1
            while rewrite.word(end).is_a("filler"):
                end += 1
            yield Fault(kind, "killing" if is_killing else "added", rewrite.written(places[0], end))


def additions(source: Passage, rewrite: Passage, origins: Origins) -> tuple[Addition, ...]:
    """Runs of words that the source lacks. An article or a preposition goes with the word it leads to."""
    is_new = _new_words(source, rewrite)
    origins = list(origins)
    for at in reversed(range(len(rewrite) - 1)):
        leads = rewrite.word(at).is_a("determiner", "preposition", "according") and origins[at] == "grammar"
        if leads and is_new[at + 1]:
            origins[at] = origins[at + 1]
    added = []
    for (new, origin), run in groupby(range(len(rewrite)), lambda at: (is_new[at], origins[at])):
        if new:
            places = list(run)
            start, end = rewrite.line.span(places[0], places[-1] + 1)
            added.append(Addition(rewrite.line.text[start:end], start, end, origin))
    return tuple(added)


def _new_words(source: Passage, rewrite: Passage) -> list[bool]:
    """Each word of the source accounts for one of the rewrite: first for one that kept a neighbour."""
    left, pairs = Counter(source.line.keys), set(pairwise(source.line.keys))
    keys = rewrite.line.keys
    is_new = [token.is_word for token in rewrite.line.tokens]

    def neighbours_kept(at: int) -> int:
        return ((rewrite.line.key(at - 1), keys[at]) in pairs) + (
            (keys[at], rewrite.line.key(at + 1)) in pairs
        )

    for at in sorted(range(len(keys)), key=neighbours_kept, reverse=True):
        if left[keys[at]]:
            left[keys[at]] -= 1
            is_new[at] = False
    return is_new


def _kind(each: Word) -> Kind:
    return next((kind for name, kind in _KINDS.items() if name in each.classes), "unsupported")


def _said(source: Reading) -> set[str]:
    """The source's senses, and what its people and its grammar entail."""
    text = source.text
    said = set(text.senses)
    nouns = {noun for phrase in source.people for noun in phrase.nouns}
    genders = {phrase.gender for phrase in source.people} | {
        frame.target_gender
        for frame in source.frames
        if frame.is_violent or frame.word.is_a("death", "found")
    }
    if ("f" in genders or any(phrase.sort == "her" for phrase in source.people)) and not nouns & {"bambina"}:
        said |= {"donna", "femminicidio"} if KILL in said else {"donna"}
    if "m" in genders:
        said.add("uomo")
    for noun, kinship in kinships().items():  # a marito has a moglie, and a moglie a marito
        if kinship.she_is and noun in nouns:
            said.add(kinship.she_is)
        if kinship.group == "partner" and kinship.gender == "m" and kinship.she_is in nouns:
            said.add(noun)
    if KILL in said:
        said.update(_LABELS.split())
    if any(text.where("number")):
        said.add("anno")  # the check on numbers judges it
    if said.isdisjoint({"prima", "durante"}):
        said.add("dopo")
    if "mentre" in text.line.keys:
        said.add("durante")
    if DEATH in said and "per" in text.line.keys:
        said.update(("causa", "causare", "provocare"))
    return said


@lru_cache(maxsize=256)
def _card_senses(case: Case) -> list[tuple[Origin, set[str]]]:
    def senses(*values: str | None) -> set[str]:
        passage = Passage(" , ".join(filter(None, values)), (), Case())
        return entailed([*passage.words, *(word(key) for key in passage.line.keys)])

    is_charged = case.status in ("accused", "confessed")
    legal = {
        "unknown": "",
        "accused": "accusa accusato presunto",
        "confessed": "confessione confessato presunto" + (" accusa accusato" if case.accused_by else ""),
        "convicted": f"condannato condanna {_LABELS}",
    }[case.status]
    killing = f"uccidere femminicidio {_LABELS}" if case.may_add_perpetrator else None
    him = ("uomo" if case.gender == "m" else "donna") if case.perpetrator or case.relationship else None
    table: dict[Origin, set[str]] = {
        "card.victim": senses(
            case.victim, "donna vittima" if case.victim else None, "donne" if case.victims[1:] else None
        ),
        "card.relationship": senses(case.relationship, case.she_is),
        "card.perpetrator": senses(case.perpetrator, him),
        "card.accused_by": senses(case.accused_by if is_charged else None),
        "card.status": senses(legal if case.may_add_perpetrator else None, killing),
        "card.weapon": senses(case.weapon),
        "card.town": senses(case.town, case.area),
        "card.place": senses(case.place),
        "card.year": senses(case.year),
    }
    # A weapon or a name entails a victim, but only the status entails a killing.
    return [
        (origin, found if origin == "card.status" else found - {KILL, DEATH})
        for origin, found in table.items()
    ]
