"""Whether the card speaks of the same death as the source, and how firmly it lets a rewrite accuse."""

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, word
from unslant.news.guard.stances import speaker
from unslant.news.guard.verdict import Fault
from unslant.news.italian.nouns import known_names
from unslant.news.italian.tokens import keys

_UNEXPLAINED = """giallo|mistero|misterios*|inspiegabil*|da (chiarire|accertare|capire|stabilire)
    |caus[ae] (_){0,5} (ignot[ae]|sconosciut[ae]|incert[ae]|chiar[ae]|not[ae])|ignot[ae] (la|le) caus[ae]"""
_ALIVE = "ricoverat[ae]|sopravvi*|salv[ae]|salvat[ae]|in coma|fuori pericolo|prognosi|(gravi|gravissime) condizioni|fin di vita"
_BELIEVES = "abbia|avesse|sia|fosse"


def objection(source: Reading, rewrite: Reading, deed: Frame, text: str) -> Fault | None:
    """Why the card does not support this deed of the rewrite; None if it does."""
    case = source.case
    if not case.may_add_perpetrator:
        return Fault("status", "unknown", text)
    if _doubts_a_killing(source) or (deed.kills and _survives(source)):
        return Fault("unsupported", "killing", rewrite.text.written(deed.at))
    if _has_other_victim(source, rewrite, deed) or is_elsewhere(source):
        return Fault("wrong_person", "other_case", text)
    if _has_other_doer(source, deed):
        return Fault("wrong_person", "doer", text)
    if source.deeds and "negation" not in rewrite.marks.over(deed.at):
        if all("negation" in source.marks.over(each.at) and each.form for each in source.deeds):
            return Fault(
                "negation", "lost", source.text.written(source.deeds[0].start, source.deeds[0].at + 1)
            )
    if case.status != "convicted" and not _is_reported(rewrite, deed):
        return Fault("status", "as_fact", text)
    return None


def is_elsewhere(source: Reading) -> bool:
    """An unnamed woman, in another year or another town."""
    text, case = source.text, source.case
    if any(phrase.sort in ("her", "him") and phrase.name for phrase in source.people) and case.victims:
        return False
    years = {text.key(hit.end - 1) for hit in text.line.find("(nel|del|@month) (19[0123456789]*|20*)")}
    if case.year and any(len(year) == 4 for year in years) and case.year not in years:
        return True
    places = [each for each in source.phrases if each.word.is_a("name") and not each.nouns]
    towns = [each for each in places if each.preposition == "a" and not each.is_person]
    towns += [each for each in places if each.name <= known_names("places") and not each.preposition]
    return bool(case.town and towns) and text.people.home.isdisjoint(text.line.keys)


def _doubts_a_killing(source: Reading) -> bool:
    text = source.text
    if not (text.gives_other_cause or text.line.has(_UNEXPLAINED)):
        return False
    killings = list(text.where("kill", "act"))
    if text.has("suicide") and any(
        each.word.is_a("suicide") and each.gender == "m" for each in source.frames
    ):
        return False  # it is he who killed himself
    denied = source.marks.covered["doubt"] | source.marks.covered["negation"]
    return denied.issuperset(killings) if killings else KILL not in text.senses


def _survives(source: Reading) -> bool:
    return DEATH not in source.text.senses and source.text.line.has(_ALIVE)


def _is_reported(rewrite: Reading, deed: Frame) -> bool:
    """Not as a fact, and with the card's source."""
    text, marks = rewrite.text, rewrite.marks
    if any(deed.at in mark.scope for mark in marks.of("charge")):
        return True
    accusers = {
        sense
        for key in keys(rewrite.case.accused_by or "")
        if word(key).is_content
        for sense in word(key).senses
    }
    accusers |= {"accusare", "confessare"}
    is_sourced = any(
        deed.at in mark.scope and accusers & speaker(rewrite, mark) for mark in marks.of("attribution")
    )
    is_doubted = any(mark.at < deed.at and deed.at in mark.scope for mark in marks.of("doubt"))
    is_hedged = is_doubted or text.line.has(_BELIEVES, deed.start, deed.at)
    return is_sourced and (is_hedged or _is_hedged_cleft(rewrite, deed))


def _is_hedged_cleft(rewrite: Reading, deed: Frame) -> bool:
    """A ucciderla sarebbe stato il marito."""
    return deed.form == "infinitive" and any("doubt" in rewrite.marks.over(doer.head) for doer in deed.doers)


def _has_other_victim(source: Reading, rewrite: Reading, deed: Frame) -> bool:
    people = [each for each in deed.targets if each.is_person]
    if any(_is_someone_else(source, each) for each in people):
        return True
    if not deed.targets and (deed.gender == "m" or (deed.ending == "e" and len(source.case.victims) < 2)):
        return True
    if any(rewrite.text.line.has("@women", each.start, each.end) for each in people):
        return len(source.case.victims) < 2
    strangers = [each for each in source.harms if _befalls_someone_else(source, each)]
    if not strangers:
        return False
    # The source tells of someone else's death: the rewrite must be seen to mean hers.
    names_her = any(each.sort == "her" and each.name for each in source.people)
    befalls_her = any(
        target.goes_by("her") or each.gender == "f"
        for each in source.harms
        if each not in strangers
        for target in each.targets
    )
    return not ((people and (names_her or befalls_her)) or (befalls_her and _follows_her(rewrite, deed)))


def _befalls_someone_else(source: Reading, frame: Frame) -> bool:
    if any(each.goes_by("him") for each in frame.targets):
        return False
    is_man = frame.gender == "m" and not frame.targets
    return is_man or any(_is_someone_else(source, each) for each in frame.targets)


def _follows_her(rewrite: Reading, deed: Frame) -> bool:
    women = [each for each in rewrite.people if each.end <= deed.at and each.gender != "m"]
    return bool(women) and women[-1].goes_by("her")


def _is_someone_else(source: Reading, target: Phrase) -> bool:
    if not target.is_person or target.goes_by("her"):
        return False
    return bool(source.case.victims or target.nouns or target.gender == "m")


def _has_other_doer(source: Reading, deed: Frame) -> bool:
    """The source says that someone else did this."""
    same = [each for each in source.deeds if each.word.is_like(deed.word) or (each.kills and deed.kills)]
    doers = [doer for each in same if not _befalls_someone_else(source, each) for doer in each.sure_doers]
    return any(doer.sort in ("person", "her") and not doer.goes_by("him") for doer in doers)
