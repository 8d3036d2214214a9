"""The steps of the proceedings that a text reports: whom each befalls, on what charge and in what role."""

from dataclasses import dataclass, field
from typing import Literal

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase

Stage = Literal[
    "investigated", "accused", "held", "arrested", "on_trial", "confessed", "sentenced", "cleared"
]

_STAGES: dict[Stage, str] = {
    "investigated": "indagat[oaie]|sotto (inchiesta|indagine)",
    "accused": "accus*|incrimin*",
    "held": "fermat[oaie]|ferm[oi]",
    "arrested": "arrest[oi]|arrestat[oaie]|arrestar*|arresta|arrestano|arrestò|manette|ammanett*",
    "on_trial": "imputat[oaie]|processat[oaie]|(a|sotto) processo|a giudizio !@di|alla sbarra",
    "confessed": "confess*|ammess[oa]|ammett*",
    "sentenced": "condann*|sentenza|ergastolo",
    "cleared": "assol[tv]*|assoluzione|proscio*|scagion*|archivia*",
}
_ASKS = """chied*|chiest[oaie]|chiese|richiest[oaie]|sollecit*|invoc*|rischi*|propost[oaie]|propone
    |vuole|vogliono|verso|attes[oa]|attende|ordin[ei]|mandato (di|d')"""


@dataclass(eq=False)
class Step:
    stage: Stage
    at: int
    people: list[Phrase]
    is_asked: bool  # only requested, risked or awaited
    charge: list[int] = field(default_factory=list)  # the words that quote the card's
    role: list[int] = field(default_factory=list)  # come presunto mandante


def find_steps(text: Passage, phrases: list[Phrase], frames: list[Frame]) -> list[Step]:
    hits = sorted((hit.start, stage) for stage, words in _STAGES.items() for hit in text.line.find(words))
    steps = [
        Step(stage, at, _people(text, at, phrases, frames), text.line.has(_ASKS, _lead(text, at), at))
        for at, stage in hits
        if not text.word(at).is_a("name", "cited_charge")
    ]
    for at in text.where("cited_charge", "cited_role"):
        earlier = [each for each in steps if each.at < at and each.at in text.statement(at)]
        if step := next(
            (each for each in reversed(earlier) if each.people), earlier[-1] if earlier else None
        ):
            (step.role if text.word(at).is_a("cited_role") else step.charge).append(at)
    return steps


def _lead(text: Passage, at: int) -> int:
    """The start of its clause, or of the one before in "ha chiesto che sia condannato"."""
    start = text.clause(at).start
    return text.clause(start - 1).start if text.key(start) == "che" and text.word(start - 1).form else start


def _people(text: Passage, at: int, phrases: list[Phrase], frames: list[Frame]) -> list[Phrase]:
    if frame := next((each for each in frames if each.at == at and each.form), None):
        found = frame.doers if frame.word.is_a("admit") else frame.targets
        return [each for each in found if each.may_be_person]
    phrase = next((each for each in phrases if each.start <= at < each.end), None)
    if phrase and phrase.is_person:  # l'indagato
        return [phrase]
    owner = phrase.owner if phrase else None  # l'arresto del marito
    is_theirs = owner and owner.is_person and not owner.goes_by("her") and not owner.word.is_a("official")
    return [owner] if owner and is_theirs and not text.key(at).startswith("accus") else []
