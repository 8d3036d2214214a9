"""Whether a person's card lets a rewrite accuse him of a deed, and how firmly."""

import re

from unslant.italian.patterns import Line, is_in
from unslant.italian.tokens import keys
from unslant.news.case import Case, Status
from unslant.news.charges import DEEDS, Deed, deeds_charged
from unslant.news.guard.killing import doubts_a_killing, is_grounded, is_killing
from unslant.news.guard.other_cases import has_other_doer, has_other_victim, is_elsewhere
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.marks import Mark
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, ROLE_WORDS, word
from unslant.news.guard.stances import speaker
from unslant.news.guard.verdict import Fault

_SOURCES: dict[Status, str] = {  # beside the card's `accused_by`
    "accused": "accusare",
    "arrested": "accusare",
    "on_trial": "accusare",
    "confessed": "accusare confessare",
    "sentenced": "accusare condannare sentenza",
    "dead": "inquirenti",
}
_BELIEVES = "abbia|avesse|sia|fosse"


def objection(source: Reading, rewrite: Reading, deed: Frame, card: Case, text: str) -> Fault | None:
    """Why one perpetrator's card does not support this deed of the rewrite; None if it does."""
    if not card.may_add_perpetrator:
        return Fault("status", "unknown", text)
    if fault := case_objection(source, rewrite, deed, text):
        return fault
    is_only_feared = not deed.is_active and "aim" in rewrite.marks.over(deed.at) and deed.form == "infinitive"
    if is_only_feared or has_other_doer(source, rewrite, deed):
        return Fault("wrong_person", "doer", text)
    if fault := _deed_fault(source, rewrite, deed, card, text):
        return fault
    if card.status != "convicted" and not _is_reported(rewrite, deed, card):
        return Fault("status", "as_fact", text)
    return None


def case_objection(source: Reading, rewrite: Reading, deed: Frame, text: str) -> Fault | None:
    """Why this deed is not the one that the card tells of, whoever did it."""
    if doubts_a_killing(source) or (is_killing(rewrite, deed) and not is_grounded(source)):
        return Fault("unsupported", "killing", rewrite.text.written(deed.at))
    if has_other_victim(source, rewrite, deed) or is_elsewhere(source):
        return Fault("wrong_person", "other_case", text)
    return None


def says_role(text: Passage, at: int, card: Case) -> bool:
    return text.key(at) in ROLE_WORDS.get(card.role, "").split()


def deeds_held_to(card: Case) -> frozenset[Deed]:
    """What he is held to answer for, whether by his own hand or in his role."""
    if not card.charge:
        return DEEDS
    jointly = r"^concorso\s+(?:\w+\s+)??(?:in|nel|nell')\s*|\s+in concorso\b"
    return deeds_charged(card.charge if card.role == "principal" else re.sub(jointly, "", card.charge))


def _deed_fault(source: Reading, rewrite: Reading, deed: Frame, card: Case, text: str) -> Fault | None:
    """He may be tied to the event by a step or by his role, where he may not be said to have done it."""
    is_role = deed.word.is_a("role")
    if is_role and not says_role(rewrite.text, deed.at, card):
        return Fault("wrong_person", "role", text)
    is_event = not deed.form and not deed.word.is_a("label") and deed.at in rewrite.marks.covered["charge"]
    if not (is_role or is_event) and card.role != "principal":
        return Fault("status", "role", text)
    if not (is_role or is_event) and card.status == "investigated":
        return Fault("status", "investigated", text)
    kind = _kind(source, rewrite, deed, card)
    if card.outcome == "unexplained" or (kind == "killing" and not is_grounded(source)):
        return Fault("unsupported", "killing", rewrite.text.written(deed.at))
    held = deeds_held_to(card) if is_role or is_event else card.deeds
    if kind not in held:
        return Fault("legal", "charge", rewrite.text.written(deed.at))
    return None


def _kind(source: Reading, rewrite: Reading, deed: Frame, card: Case) -> Deed | None:
    """None for what no charge is known to cover, such as a threat."""
    charge = Line(card.charge or "")
    if is_killing(rewrite, deed):
        return "killing"
    if deed.word.is_a("sexual"):
        return "abuse"
    if deed.word.is_a("abuse"):
        return None if card.charge else "abuse"
    if deed.word.is_a("kill", "act") and not deed.word.is_a("any_crime"):  # an attempt
        return "wounding" if charge.has("tentat*") else "killing" if card.charge else "wounding"
    if deed.kills and not deed.word.is_a("attacker"):
        is_dead = card.outcome == "killed" or (not card.outcome and DEATH in source.text.senses)
        return "killing" if is_dead or is_grounded(source) else "wounding"
    is_fatal = is_grounded(source) and KILL in source.text.senses  # who dealt the blows she died of
    return "killing" if is_fatal and not charge.has("preterintenzionale") else "wounding"


def _is_reported(rewrite: Reading, deed: Frame, card: Case) -> bool:
    """As the ground of a step, or in the mouth of the card's source."""
    text, marks = rewrite.text, rewrite.marks
    if deed.at in marks.covered["charge"]:
        return card.status != "dead"
    if card.status not in _SOURCES:
        return False
    accusers = map(word, (*keys(card.accused_by or ""), *_SOURCES[card.status].split()))
    senses = {sense for each in accusers if each.is_content for sense in each.senses}
    voices = (mark for mark in marks.of("attribution") if deed.at in mark.scope)
    sources = [mark for mark in voices if senses & speaker(rewrite, mark)]
    is_doubted = any(mark.at < deed.at and deed.at in mark.scope for mark in marks.of("doubt"))
    is_hedged = is_doubted or text.line.has(_BELIEVES, deed.start, deed.at) or _is_hedged_cleft(rewrite, deed)
    return any(is_hedged or _is_their_claim(rewrite, deed, mark) for mark in sources)


def _is_their_claim(rewrite: Reading, deed: Frame, mark: Mark) -> bool:
    """Without a conditional, the source must lead straight to it: "per la Procura l'ha uccisa il marito"."""
    text = rewrite.text
    if deed.form not in ("finite", "infinitive") and not deed.word.is_a("role"):
        return False
    between = range(mark.at + 1, deed.start)
    has_other_claim = any(each.at in between and each.form == "finite" for each in rewrite.frames)
    is_joined = any(is_in(text.key(at), "@conjunction|mentre") for at in between)
    return mark.at < deed.at and not has_other_claim and not (is_joined and len(deed.doers) < 2)


def _is_hedged_cleft(rewrite: Reading, deed: Frame) -> bool:
    """A ucciderla sarebbe stato il marito."""
    return deed.form == "infinitive" and any("doubt" in rewrite.marks.over(doer.head) for doer in deed.doers)
