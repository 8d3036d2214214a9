"""Whether the card lets a rewrite accuse its perpetrator of a deed, and how firmly."""

from unslant.news.guard.other_cases import has_other_doer, has_other_victim, is_elsewhere
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, word
from unslant.news.guard.stances import speaker
from unslant.news.guard.verdict import Fault
from unslant.news.italian.tokens import keys

_UNEXPLAINED = """giallo|mistero|misterios*|inspiegabil*|da (chiarire|accertare|capire|stabilire)
    |caus[ae] (_){0,5} (ignot[ae]|sconosciut[ae]|incert[ae]|chiar[ae]|not[ae])|ignot[ae] (la|le) caus[ae]"""
_ALIVE = """ricoverat[ae]|sopravvi*|salv[ae]|salvat[ae]|in coma|fuori pericolo|prognosi|fin di vita
    |(gravi|gravissime) condizioni"""
_BELIEVES = "abbia|avesse|sia|fosse"


def objection(source: Reading, rewrite: Reading, deed: Frame, text: str) -> Fault | None:
    """Why the card does not support this deed of the rewrite; None if it does."""
    case = source.case
    if not case.may_add_perpetrator:
        return Fault("status", "unknown", text)
    if _doubts_a_killing(source) or (deed.kills and _survives(source)):
        return Fault("unsupported", "killing", rewrite.text.written(deed.at))
    if has_other_victim(source, rewrite, deed) or is_elsewhere(source):
        return Fault("wrong_person", "other_case", text)
    is_only_feared = not deed.is_active and "aim" in rewrite.marks.over(deed.at) and deed.form == "infinitive"
    if is_only_feared or has_other_doer(source, rewrite, deed):
        return Fault("wrong_person", "doer", text)
    if case.status != "convicted" and not _is_reported(rewrite, deed):
        return Fault("status", "as_fact", text)
    return None


def _doubts_a_killing(source: Reading) -> bool:
    text = source.text
    if not (text.gives_other_cause or text.line.has(_UNEXPLAINED)):
        return False
    suicides = [each for each in source.frames if each.word.is_a("suicide")]
    is_his_suicide = any(
        each.gender == "m" or any(one.goes_by("him") for one in each.doers) for each in suicides
    )
    if is_his_suicide or text.line.has("@act (-)? suicidio"):
        return False
    killings = list(text.where("kill", "act"))
    unsure = source.marks.covered["doubt"] | source.marks.covered["negation"]
    return unsure.issuperset(killings) if killings else KILL not in text.senses


def _survives(source: Reading) -> bool:
    return DEATH not in source.text.senses and source.text.line.has(_ALIVE)


def _is_reported(rewrite: Reading, deed: Frame) -> bool:
    """Not as a fact, and with the card's source."""
    text, marks = rewrite.text, rewrite.marks
    if deed.at in marks.covered["charge"]:
        return True
    accusers = map(word, (*keys(rewrite.case.accused_by or ""), "accusare", "confessare"))
    senses = {sense for each in accusers if each.is_content for sense in each.senses}
    voices = (mark for mark in marks.of("attribution") if deed.at in mark.scope)
    is_sourced = any(senses & speaker(rewrite, mark) for mark in voices)
    is_doubted = any(mark.at < deed.at and deed.at in mark.scope for mark in marks.of("doubt"))
    is_hedged = is_doubted or text.line.has(_BELIEVES, deed.start, deed.at) or _is_hedged_cleft(rewrite, deed)
    return is_sourced and is_hedged


def _is_hedged_cleft(rewrite: Reading, deed: Frame) -> bool:
    """A ucciderla sarebbe stato il marito."""
    return deed.form == "infinitive" and any("doubt" in rewrite.marks.over(doer.head) for doer in deed.doers)
