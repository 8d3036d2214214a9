"""The legal step in place of the deed: all that a suspect, an instigator or a lesser charge allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from unslant.italian.nouns import NounPhrase, join
from unslant.news.case import Case, Status
from unslant.news.charges import deeds_charged
from unslant.news.scenes.relevance import is_only_woman
from unslant.news.scenes.scene import Scene


@dataclass(frozen=True)
class Step:
    """In each wording, `{is}` is è or sono, `{has}` ha or hanno, and `{o}` the ending that agrees."""

    clause: str
    in_headline: str
    preposition: str = "per"
    closing: str = ""


_STEPS: dict[Status, Step] = {
    "investigated": Step("{is} indagat{o}", "indagat{o}"),
    "accused": Step("{is} accusat{o}", "accusat{o}", "di"),
    "arrested": Step("{is} stat{o} arrestat{o}", "arrestat{o}"),
    "on_trial": Step("{is} a processo", "a processo"),
    "confessed": Step("{has} confessato", "", "di"),
    "sentenced": Step(
        "{is} stat{o} condannat{o}, con sentenza non definitiva,",
        "condannat{o}",
        closing="con sentenza non definitiva",
    ),
    "convicted": Step("{is} stat{o} condannat{o} in via definitiva", "condannat{o}"),
}
_ROLES = {"instigator": "mandant", "accomplice": "complic"}
_NEEDS_NO_GROUND = ("investigated", "arrested")

Accused = tuple[Case, NounPhrase]  # one person's card, and a way to name him


def steps_taken(scene: Scene, people: Sequence[Accused], *, is_headline: bool) -> str | None:
    """A clause on each of them, or None unless the card bears one for all."""
    groups = groupby(people, key=lambda each: (each[0].status, each[0].charge, each[0].role))
    clauses = [_clause(scene, list(group), is_headline=is_headline) for _, group in groups]
    return None if None in clauses else "; ".join(filter(None, clauses))


def _clause(scene: Scene, people: Sequence[Accused], *, is_headline: bool) -> str | None:
    case, is_plural = people[0][0], len(people) > 1
    they = " e ".join(str(he) for _, he in people)
    is_feminine = all(he.gender == "f" for _, he in people)
    ending = ("e" if is_feminine else "i") if is_plural else "a" if is_feminine else "o"
    forms = {"is": "sono" if is_plural else "è", "has": "hanno" if is_plural else "ha", "o": ending}
    role = _ROLES[case.role] + ("i" if is_plural else "e") if case.role in _ROLES else ""
    article = "" if is_plural else "la " if is_feminine else "il "
    if case.status == "dead":
        return f"secondo gli inquirenti {they} {forms['is']} {article}{role}" if role else None
    is_for_killing = "killing" in deeds_charged(case.charge or "")
    if is_for_killing and case.outcome == "survived":
        return None
    # Beside her death, a confession to a lesser charge would read as one to the killing.
    is_lesser = bool(case.charge) and not is_for_killing
    status = "accused" if case.status == "confessed" and is_lesser and not role else case.status
    step, ground = _STEPS[status], _ground(scene, case)
    # Beside a death, a bare step implies what it is for: only the user's word can vouch for that.
    if ground is None and case.status not in _NEEDS_NO_GROUND and not scene.is_confirmed:
        return None
    if status == "confessed":
        if role:
            return f"{they} {step.clause.format(**forms)} di essere {article}{role}"
        if is_headline and not is_plural:
            return f"{they} confessa"
        return join(they, step.clause.format(**forms), _for_it(scene, case, "", ground))
    if ground is None and case.status == "accused" and not role:
        ground = NounPhrase("fatto", "m")
    is_alleged = case.status not in ("sentenced", "convicted")
    as_what = f"come {f'presunt{ending} ' if is_alleged else ''}{role}" if role else ""
    if is_headline:
        for_it = f"{step.preposition} {case.charge}" if is_lesser else ""
        words = (step.in_headline.format(**forms), they, for_it, as_what, step.closing)
    else:
        words = (
            they,
            step.clause.format(**forms),
            _for_it(scene, case, step.preposition, ground),
            as_what,
            "",
        )
    return join(*words).rstrip(",")


def _ground(scene: Scene, case: Case) -> NounPhrase | None:
    """What the step is for: the card's charge, or else the act that is known."""
    is_killed = case.outcome == "killed"
    if case.charge and not (is_killed and "killing" in deeds_charged(case.charge)):
        return NounPhrase(case.charge, "m", "none")
    if case.status == "investigated" and not case.charge:
        return None
    if is_killed:
        return NounPhrase("delitto" if scene.line.has("omicidio") else "omicidio", "m")
    is_attacked = scene.line.has("@wounded|@killed") and not scene.line.has("@dies|@lifeless|uccis[ae]")
    return NounPhrase("aggressione", "f") if is_attacked and case.outcome != "unexplained" else None


def _for_it(scene: Scene, case: Case, preposition: str, ground: NounPhrase | None) -> str:
    if ground is None:
        return ""
    is_in_view = scene.people.may_include_her and is_only_woman(scene) and len(case.victims) < 2
    is_his_killing = ground.words == "omicidio" and ground.article != "none" and "killing" in case.deeds
    if is_his_killing and is_in_view and not scene.line.has("uccis[ae]"):
        lead = "con l'accusa di" if case.status == "arrested" else preposition or "di"
        return f"{lead} averla uccisa"
    return ground.after(preposition) if preposition else str(ground)
