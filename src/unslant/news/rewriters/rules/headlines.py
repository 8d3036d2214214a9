"""Statements that open with a bare noun: "Dramma a Valdirosa", "Omicidio Bellandi, oggi l'autopsia"."""

from collections.abc import Iterator

from unslant.italian.nouns import NounPhrase
from unslant.italian.patterns import Hit, is_in
from unslant.news.people import Mention
from unslant.news.rewriters.rules.clauses import tail
from unslant.news.rewriters.rules.job import Job
from unslant.news.rewriters.rules.moving import is_neutral
from unslant.news.scenes.scene import Scene

_SAYS_MORE = "@murder_suicide|@attack|strangolamento|accoltellamento|duplice|ennesim[oa]|nuov[oa]"


def opens_headline(scene: Scene, at: int) -> bool:
    follows_town = scene.line.key(at - 1) == "," and scene.people.names.get(0) == at - 1
    return follows_town or scene.opens_statement(at)


def is_of_town(scene: Scene, at: int) -> bool:
    """As after "il delitto" in "il delitto di Valdirosa"."""
    return scene.line.key(at) == "di" and scene.line.key(at + 1) in scene.people.home


def name_in_headline(job: Job, phrase: Hit) -> Iterator[str]:
    scene, line = job.scene, job.line
    her = scene.people.starting(phrase.end)
    if her and her.role == "victim" and her.preposition in (None, "di"):
        yield from list(_she_is_killed(job, phrase, her)) or tail(job)
        return
    is_whole = scene.is_pause(phrase.end) or line.at("@in|@a|@time|@su", phrase.end)
    has_better_place = line.has("@killed|@dies|@lifeless|@wounded") and scene.people.mentions
    if has_better_place or not (is_whole or is_of_town(scene, phrase.end)):
        return
    is_only_a_label = is_whole and not line.has(_SAYS_MORE, phrase.start, phrase.end)
    if job.is_alleged or not is_only_a_label or not is_neutral(scene, phrase.end, scene.end):
        yield from tail(job)
    elif (
        phrase.start == 0
        and is_in(line.key(phrase.end), "a|ad")
        and scene.people.names.get(phrase.end + 1) == scene.end
    ):
        yield from job.draft.replace(0, scene.end, (phrase.end + 1, scene.end), ",", _he_kills(job))
    else:
        yield from job.draft.replace(phrase.start, phrase.end, _he_kills(job))


def _she_is_killed(job: Job, phrase: Hit, her: Mention) -> Iterator[str]:
    if (
        job.scene.is_pause(her.end)
        and len(job.scene.case.victims) == 1
        and not job.is_alleged
        and not job.line.has(f"@killed|{_SAYS_MORE}")
    ):
        name = job.voice.names.of(job.scene.case.victim) or (her.start + bool(her.preposition), her.end)
        yield from job.draft.replace(phrase.start, her.end, name, f"uccisa {job.voice.agent}")


def _he_kills(job: Job) -> str:
    voice, case = job.voice, job.voice.case
    she = NounPhrase(case.she_is or "", "f")
    is_hers_alone = str(she) != str(voice.he)  # "l'amante" is either
    if voice.by_relationship and case.she_is and is_hers_alone and case.perpetrator not in voice.names.secret:
        return f"{'donna' if case.gender == 'f' else 'uomo'} uccide {she}"
    return f"{voice.he} uccide {voice.victim}"
