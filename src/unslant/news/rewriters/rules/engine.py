"""From each flag to the edits that mend it."""

from collections.abc import Callable, Iterator, Sequence

from unslant.core.progress import Progress, silent
from unslant.italian.inflection import Nominal
from unslant.news.case import Case
from unslant.news.modality import is_told_as_true
from unslant.news.patterns import Hit
from unslant.news.relevance import fits_the_card, mentions_him, mentions_person, named_victims
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.rules import blows, deaths, events, passives
from unslant.news.rewriters.rules.editing import Draft, Job
from unslant.news.rewriters.rules.naming import Naming, namings, source_of
from unslant.news.scene import Scene

MAX_TOKENS = 150  # a longer sentence is a list or a splitting fault, and is only flagged


Edit = Callable[[Job, Hit], Iterator[str]]

# A sentence gets one addition, from the first of these that can make one: verbs show him best.
_EDITS: tuple[tuple[str, Edit], ...] = (
    ("agentless-passive", passives.name_the_agent),
    ("bare-participle", passives.name_the_agent),
    ("thing-subject", blows.replace_the_cause),
    ("excuse", blows.replace_the_cause),
    ("motive-as-excuse", blows.replace_the_cause),
    ("agentless-passive", passives.name_the_dealer),
    ("found-dead", deaths.name_before_the_finding),
    ("she-dies", deaths.name_who_killed),
    ("act-noun", events.name_the_doer),
    ("tragedy", events.name_the_doer),
)
# These give him the sentence's own verb. The others say that he killed her.
_KEEP_THE_VERB = (passives.name_the_agent, passives.name_the_dealer)


class RulesRewriter:
    name = "rules"

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        wordings = []
        for done, request in enumerate(requests):
            progress("Rewriting sentences", done, len(requests))
            is_short = len(request.scene.line) <= MAX_TOKENS
            wordings.append(list(dict.fromkeys(_wordings(request))) if is_short else [])
        return wordings


def _wordings(request: Request) -> Iterator[str]:
    scene, draft = request.scene, Draft(request.scene, request.typography)
    yield from _as_the_sentence_has_it(request, draft)
    is_anothers_death = scene.case.outcome == "survived" and scene.line.has(
        "uccis[ae]|@dies|@lifeless|@act|@death"
    )
    if not scene.is_this_case or mentions_him(scene) or is_anothers_death:
        return
    for rule, edit in _EDITS:
        for hit in _true_hits(request, rule):
            jobs = _jobs(scene, draft, keeps_the_verb=edit in _KEEP_THE_VERB or _only_wounds(scene, edit))
            if wordings := [wording for job in jobs for wording in edit(job, hit)]:
                yield from wordings
                return


def _as_the_sentence_has_it(request: Request, draft: Draft) -> Iterator[str]:
    """Where it names a doer itself. To bring him forward is to stress a charge that the card must bear."""
    scene = request.scene
    doer = doer_of(scene, keeps_the_verb=True)
    if doer and scene.case.co_perpetrators and not mentions_person(scene, doer):
        return
    source = source_of(doer) if doer and scene.is_this_case else None
    is_unjudged = not scene.context.conflicts and all(each.status == "unknown" for each in scene.case.each)
    if is_unjudged or source or (doer and doer.status == "convicted"):
        for hit in _true_hits(request, "passive-with-agent"):
            if "verb" in hit.parts:
                yield from passives.turn_with_own_agent(scene, draft, source, hit)
    if doer is scene.case.each[0] and scene.is_this_case:
        naming = Naming(doer, scene.context.names, Nominal("", doer.gender), False, tells_the_deed=True)
        for hit in _true_hits(request, "guilt-as-fact"):
            yield from as_an_allegation(Job(scene, draft, naming), hit)


def _only_wounds(scene: Scene, edit: Edit) -> bool:
    return edit is blows.replace_the_cause and not scene.line.has("@edit.of_a_death")


def doer_of(scene: Scene, *, keeps_the_verb: bool) -> Case | None:
    """The one person to whom the card gives this deed."""
    principals = [each for each in scene.case.each if each.role == "principal" and each.status != "cleared"]
    if len(principals) != 1:
        return None
    [doer] = principals
    if not keeps_the_verb:
        return doer if doer.bears_a_killing else None
    return doer if ("killing" if scene.line.has("@edit.of_a_death") else "wounding") in doer.deeds else None


def _jobs(scene: Scene, draft: Draft, *, keeps_the_verb: bool) -> list[Job]:
    """The deed, where the card bears it; and the legal step, unless the deed says all."""
    names, doer, jobs = scene.context.names, doer_of(scene, keeps_the_verb=keeps_the_verb), []
    if doer and doer.status != "confessed":
        jobs += [Job(scene, draft, naming) for naming in namings(doer, names, tells_the_deed=True)]
    people = [
        namings(each, names, tells_the_deed=False) for each in scene.case.each if each.may_add_perpetrator
    ]
    people = [own for own in people if own]
    # After a sentence on him, a following "Faceva la sarta" would be his, so the deed is the better wording.
    is_enough = bool(jobs) and len(people) == 1 and (jobs[0].naming.is_fact or scene.context.subject_goes_on)
    if people and not is_enough:
        others = tuple(own[0] for own in people[1:])
        jobs += [Job(scene, draft, naming, others) for naming in people[0]]
    if len(scene.case.victims) < 2 or named_victims(scene) == {0}:
        return jobs
    # The card's relationship is to its first victim: the husband of one is not the other's.
    jobs = [job for job in jobs if all(each.can_say_whose for each in (job.naming, *job.others))]
    return [job.with_her_name() for job in [job for job in jobs if not job.naming.by_relationship] or jobs]


def _true_hits(request: Request, rule: str) -> Iterator[Hit]:
    hits = (finding.hit for finding in request.findings if finding.rule.name == rule)
    return (hit for hit in hits if is_told_as_true(request.scene, hit.start))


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
        if job.naming.source:
            pieces = (f"{job.naming.source},", (he.start, hit.start), "avrebbe")
            yield from job.draft.replace(he.start, hit.start + 1, *pieces)
        elif job.may_be_in_a_confession:
            has = "aver" if her else "averla"
            yield from job.draft.replace(he.end, hit.start + 1, f"ha confessato di {has}")
