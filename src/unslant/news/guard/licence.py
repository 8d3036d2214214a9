"""Whether the card speaks of the same death as the source, and how firmly it lets a rewrite accuse."""

from unslant.news.guard.frames import Frame
from unslant.news.guard.phrases import Phrase
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault
from unslant.news.guard.vocabulary import KILL, word
from unslant.news.italian.tokens import keys

_UNEXPLAINED = "giallo|mistero|misterios*|inspiegabil*|da (chiarire|accertare|capire|stabilire)|caus[ae] (_){0,3} (ignot[ae]|sconosciut[ae]|incert[ae])"


def objection(source: Reading, rewrite: Reading, frame: Frame, text: str) -> Fault | None:
    """Why the card does not support this deed of the rewrite; None if it does."""
    case, passage = source.text.case, source.text
    if not case.may_add_perpetrator:
        return Fault("status", "unknown", text)
    if not _tells_of_violence(source) and (passage.gives_other_cause or passage.line.has(_UNEXPLAINED)):
        return Fault("unsupported", "killing", rewrite.text.written(frame.at))
    if _is_other_case(source, rewrite, frame):
        return Fault("wrong_person", "other_case", text)
    denied = [each for each in source.deeds if "negation" in source.marks.over(each.at)]
    if denied and len(denied) == len(source.deeds) and "negation" not in rewrite.marks.over(frame.at):
        return Fault("negation", "lost", source.text.written(denied[0].start, denied[0].at + 1))
    if case.status != "convicted" and not _is_reported(rewrite, frame):
        return Fault("status", "as_fact", text)
    return None


def _tells_of_violence(source: Reading) -> bool:
    text = source.text
    doubted = source.marks.covered["doubt"] | source.marks.covered["negation"]
    return any(at not in doubted for at in text.where("kill", "act")) or (
        KILL in text.senses and not any(text.where("kill", "act"))
    )


def _is_reported(rewrite: Reading, frame: Frame) -> bool:
    """Not as a fact, and with the card's source."""
    text, stances = rewrite.text, rewrite.marks.over(frame.at)
    statement = text.statement(frame.at)
    if "charge" in stances and any(
        text.word(at).is_a("charge") and text.word(at).is_a("verb") and at < frame.at for at in statement
    ):
        return True
    accuser = {
        sense
        for key in keys(text.case.accused_by or "")
        if word(key).is_content
        for sense in word(key).senses
    }
    accuser |= {"accusare", "confessare"}
    speakers = [each for each in rewrite.phrases if each.preposition == "secondo" and each.start in statement]
    is_sourced = any(
        not accuser.isdisjoint(text.word(at).senses)
        for each in speakers
        for at in range(each.start, each.end)
    )
    return is_sourced and "doubt" in stances


def _is_other_case(source: Reading, rewrite: Reading, frame: Frame) -> bool:
    case = source.text.case
    if frame.target_gender == "m" or (_is_plural(rewrite, frame) and len(case.victims) < 2):
        return True
    if any(_is_someone_else(target, source) for target in frame.targets):
        return True
    harmed = [each for each in source.frames if each.is_violent or each.word.is_a("death")]
    names_her = any(phrase.sort == "her" and phrase.name for phrase in source.people)
    strangers = [each for each in harmed if any(_is_someone_else(target, source) for target in each.targets)]
    strangers += [each for each in harmed if each.target_gender == "m" and not each.targets]
    if strangers and not (
        names_her and (frame.targets or (len(strangers) < len(harmed) and _follows_her(rewrite, frame)))
    ):
        return True
    for each in source.deeds:  # the source says that someone else did it
        if not each.is_guess and any(_is_rival(doer) for doer in each.doers) and each not in strangers:
            return True
    return not names_her and _is_elsewhere(source)


def _follows_her(rewrite: Reading, frame: Frame) -> bool:
    earlier = [
        each for each in rewrite.people if each.end <= frame.at and each.gender != "m" and each.sort != "him"
    ]
    return bool(earlier) and earlier[-1].sort == "her"


def _is_rival(doer: Phrase) -> bool:
    return doer.sort in ("person", "her") and not any(alias.sort == "him" for alias in doer.aliases)


def _is_plural(rewrite: Reading, frame: Frame) -> bool:
    is_blow = frame.word.is_a("deal") or any(target.sort == "thing" for target in frame.targets)
    by_noun = any(rewrite.text.line.has("@women", target.start, target.end) for target in frame.targets)
    return by_noun or (frame.ending == "e" and not is_blow)


def _is_someone_else(target: Phrase, source: Reading) -> bool:
    if not target.is_person or any(alias.sort == "her" for alias in target.aliases):
        return False
    return bool(source.text.case.victims or target.nouns or target.gender == "m")


def _is_elsewhere(source: Reading) -> bool:
    """An unnamed woman, in another year or another town."""
    text, case = source.text, source.text.case
    years = {text.line.key(hit.end - 1) for hit in text.line.find("(nel|del|dal|@month) (19*|20*)")}
    if case.year and any(len(year) == 4 for year in years) and case.year not in years:
        return True
    towns = [
        each
        for each in source.phrases
        if each.head in text.named and each.preposition == "a" and not each.is_person
    ]
    return bool(case.town and towns) and text.people.home.isdisjoint(text.line.keys)
