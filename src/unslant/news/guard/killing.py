"""That she was killed needs a ground of its own: the card's outcome, or the source's words."""

from collections.abc import Iterator

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, entailed
from unslant.news.guard.verdict import Fault

_UNEXPLAINED = """giallo|mistero|misterios*|inspiegabil*|da (chiarire|accertare|capire|stabilire)
    |caus[ae] (_){0,5} (ignot[ae]|sconosciut[ae]|incert[ae]|chiar[ae]|not[ae])|ignot[ae] (la|le) caus[ae]"""
_ALIVE = """ricoverat[ae]|sopravvi*|salv[ae]|salvat[ae]|in coma|fuori pericolo|prognosi|fin di vita
    |(gravi|gravissime) condizioni|è viva|dimessa|(casa|struttura|comunità) (rifugio|protetta)"""


def killing_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """The source's own word for a killing may always be reworded."""
    if not _killings(source) and not is_grounded(source):
        for at in _killings(rewrite)[:1]:
            yield Fault("unsupported", "killing", rewrite.text.written(at))


def is_grounded(source: Reading) -> bool:
    """Whether a rewrite may add that she was killed."""
    outcome = source.case.outcome
    if outcome in ("survived", "unexplained") or doubts_a_killing(source) or _survives(source):
        return False
    return outcome == "killed" or bool(_killings(source)) or _dies_by_violence(source)


def is_killing(reading: Reading, deed: Frame) -> bool:
    """In so many words. An attempt is none, and "il delitto" or "è stato lui" is whatever was done."""
    objects = [each.head for each in deed.targets if deed.word.is_a("deal")]
    is_death = deed.is_violent and any(reading.text.word(at).is_a("death") for at in (deed.at, *objects))
    return is_death or any(_is_told(reading, at) for at in (deed.at, *objects))


def doubts_a_killing(source: Reading) -> bool:
    text = source.text
    if not (text.gives_other_cause or text.line.has(_UNEXPLAINED)):
        return False
    if _is_his_suicide(source):
        return False
    killings = list(text.where("kill", "act"))
    unsure = source.marks.covered["doubt"] | source.marks.covered["negation"]
    return unsure.issuperset(killings) if killings else KILL not in text.senses


def _is_his_suicide(source: Reading) -> bool:
    suicides = [each for each in source.frames if each.word.is_a("suicide")]
    is_his = any(
        each.gender == "m" or any(one.goes_by("him", "man") for one in each.doers) for each in suicides
    )
    return is_his or source.text.line.has("@act (-)? suicidio")


def _killings(reading: Reading) -> list[int]:
    deeds = (each.at for each in reading.deeds if is_killing(reading, each))
    return sorted({*deeds, *(at for at in range(len(reading.text)) if _is_told(reading, at))})


def _is_told(reading: Reading, at: int) -> bool:
    each = reading.text.word(at)
    if each.is_a("any_crime", "cited_charge", "veil", "name") or KILL not in entailed([each]):
        return False
    return at not in reading.marks.covered["aim"] and reading.text.key(at + 1) != "tentato"


def _dies_by_violence(source: Reading) -> bool:
    deaths = [each for each in source.frames if each.word.is_a("death")]
    is_only_his = bool(deaths) and all(
        each.ending == "o"
        if not each.targets
        else all(one.is_person and one.gender == "m" for one in each.targets)
        for each in deaths
    )
    denied = source.marks.covered["negation"] | source.marks.covered["aim"]
    dies = any(
        DEATH in entailed([each]) and at not in denied and not each.is_a("any_crime")
        for at, each in enumerate(source.text.words)
    )
    is_only_his &= not any(each.ending == "i" for each in deaths)  # marito e moglie trovati morti
    is_violent = KILL in source.text.senses or (
        bool(deaths) and source.text.is_violent and _is_his_suicide(source)
    )
    return dies and not is_only_his and is_violent


def _survives(source: Reading) -> bool:
    return DEATH not in source.text.senses and source.text.line.has(_ALIVE)
