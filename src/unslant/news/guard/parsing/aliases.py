"""Phrases that name one person: "il marito, Ottavio Terzi", "l'assassino è il fratello"."""

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase

_JOINERS = frozenset({",", "(", ")", "-", "cioè", "ovvero", "nome"})
_LABEL_JOINERS = _JOINERS | {":", "?", "come", "ritenuto", "considerato"}
_REACH = 5  # phrases


def join_aliases(passage: Passage, phrases: list[Phrase]) -> None:
    for index, second in enumerate(phrases):
        if second.sort == "thing" or not index or not _is_linked(passage, phrases[index - 1], second):
            continue
        candidates = _candidates(passage, phrases[max(0, index - _REACH) : index])
        first = next((each for each in candidates if _may_be_one(passage, each, second)), None)
        if first:
            first.aliases += second.aliases
            second.aliases = first.aliases


def _candidates(passage: Passage, earlier: list[Phrase]) -> list[Phrase]:
    """In "il fratello di Ilde, 60 anni, Ermete": il fratello, then Ilde."""
    earlier = list(earlier)
    while len(earlier) > 1 and _is_detail(passage, earlier[-1], earlier[-2]):
        earlier.pop()
    chain = [earlier[-1]]
    while chain[0].owned and len(chain) < _REACH:
        chain.insert(0, chain[0].owned)
    return chain


def _is_detail(passage: Passage, phrase: Phrase, before: Phrase) -> bool:
    is_age = phrase.sort == "thing" and passage.word(phrase.start).is_a("number")
    return is_age and all(passage.key(at) in _JOINERS for at in range(before.end, phrase.start))


def _is_linked(passage: Passage, before: Phrase, second: Phrase) -> bool:
    if second.preposition:
        return second.preposition == "di" and bool(passage.line.before("si tratta*", second.start))
    between = [at for at in range(before.end, second.start) if not passage.word(at).is_a("adverb", "doubt")]
    if any(passage.word(at).is_a("be") for at in range(before.end, second.start)):
        is_copula = all(
            passage.word(at).is_a("be", "mark", "charge") or passage.key(at) == "che" for at in between
        )
        is_cleft = passage.line.has("stat[oa]", before.end, second.start) or passage.key(second.end) in (
            "a",
            "ad",
        )
        return is_copula and (not is_cleft or "label" in (before.sort, second.sort))
    has_label = (
        before.goes_by("label")
        or second.sort == "label"
        or bool(before.owned and before.owned.sort == "label")
    )
    if not all(passage.key(at) in (_LABEL_JOINERS if has_label else _JOINERS) for at in between):
        return False
    # After "trovata dal fratello," a new subject may begin; an apposition is followed by no verb.
    last = second.owner or second
    following = passage.word(last.end)
    opens_clause = following.form == "finite" or following.is_a("be", "have", "clitic", "negation", "modal")
    return not between or not opens_clause


def _may_be_one(passage: Passage, first: Phrase, second: Phrase) -> bool:
    if first.sort == "thing" or not (first.is_person or second.is_person):
        return False
    if first.preposition == "secondo":  # the subject comes next
        return first.end == second.head
    if "label" in (first.sort, second.sort):
        return True
    if None not in (first.gender, second.gender) and first.gender != second.gender:
        return False
    if second.name and any(alias.name for alias in first.aliases):
        return False
    if first.sort == "noun":  # il giardiniere, Ermete; but not "al culmine il marito"
        return bool(second.name) and (
            passage.word(first.start).is_a("determiner") or first.preposition == "da"
        )
    if first.goes_by("him") and second.sort == "her" and first.gender != "f":
        return False
    is_mixed = (first.sort == "her") != (second.sort == "her")
    return not is_mixed or bool(first.name) != bool(second.name) or not first.word.is_a("kin")
