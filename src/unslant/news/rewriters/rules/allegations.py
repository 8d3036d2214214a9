"""Guilt stated as a fact before a conviction: give it its source, and the conditional."""

from collections.abc import Iterator

from unslant.italian.patterns import Hit
from unslant.news.rewriters.rules.job import Job
from unslant.news.scenes.relevance import fits_the_card


def as_an_allegation(job: Job, hit: Hit) -> Iterator[str]:
    """Turns "Il marito ha ucciso Anna" into "Secondo la Procura, il marito avrebbe ucciso Anna"."""
    scene, line = job.scene, job.line
    he = scene.people.ending(hit.start - (line.key(hit.start - 1) == "l'"))
    if he is None or he.role != "perpetrator" or not scene.opens_statement(he.start):
        return
    is_only_verb = not any(scene.is_finite(at) for at in range(hit.end, scene.end))
    harms_only_her = all(each.may_be_her for each in scene.people.within(hit.end, scene.end))
    her = scene.people.starting(hit.end)
    has_her_as_object = her is not None or line.key(hit.start - 1) == "l'"
    is_plain = line.key(hit.start) in ("ha", "aveva") and is_only_verb and not line.has("@negation")
    if is_plain and harms_only_her and has_her_as_object and fits_the_card(scene):
        if job.voice.source:
            pieces = (f"{job.voice.source},", (he.start, hit.start), "avrebbe")
            yield from job.draft.replace(he.start, hit.start + 1, *pieces)
        elif job.may_be_in_a_confession:
            has = "aver" if her else "averla"
            yield from job.draft.replace(he.end, hit.start + 1, f"ha confessato di {has}")
