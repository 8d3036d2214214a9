"""Passives whose subject is the blow, or her life: "Le è stata tolta la vita"."""

from collections.abc import Iterator

from unslant.italian.patterns import Hit, is_in
from unslant.italian.verbs import Verb
from unslant.news.rewriters.rules.clauses import tail
from unslant.news.rewriters.rules.job import Job
from unslant.news.rewriters.rules.moving import can_change_subject
from unslant.news.rewriters.rules.turning import active
from unslant.news.scenes.relevance import other_women, speaks_only_of_her
from unslant.news.scenes.scene import Scene

_CLAUSE = """<dative: le>? <auxiliary: @auxiliary> <been: stat[aeoi]>? <verb: @dealt>
    <object: la (vita|gola|testa)|il cranio|@blow_phrase>"""
# A participle -> what it must be said of to mean violence.
_SUBJECTS = {"tolta": "vita", "tagliata|recisa|squarciata": "gola", "fracassat*|sfondat*": "testa|cranio"}


def name_the_dealer(job: Job, hit: Hit) -> Iterator[str]:
    """Also for "i colpi inferti alla donna"."""
    scene, line = job.scene, job.line
    if "dealt" not in hit.parts or not _is_done_to_her(scene, at := hit.parts["dealt"][0]):
        return
    edits: list[str] = []
    if job.can_go_inline:
        clause = next((each for each in line.find(_CLAUSE) if each.start <= at < each.end), None)
        edits += _turned(job, clause) if clause else []
        has_room = scene.is_pause(at + 1) or line.at("@in|@a|@su|con|contro|@auxiliary", at + 1)
        if not edits and has_room and not job.is_alleged:
            edits += job.draft.insert(at + 1, job.voice.agent)
    yield from edits or tail(job)


def _is_done_to_her(scene: Scene, at: int) -> bool:
    line, mentions = scene.line, scene.people.mentions
    noun = next((noun for verbs, noun in _SUBJECTS.items() if is_in(line.key(at), verbs)), "@blow")
    if not line.has(noun) or line.has("@earlier|gli @auxiliary|in aria|a vuoto") or other_women(scene):
        return False
    if any(each.preposition == "a" and not each.may_be_her for each in mentions):
        return False
    has_pronoun = line.has("le @auxiliary", 0, at)
    return (has_pronoun or scene.people.may_include_her) and speaks_only_of_her(scene)


def _turned(job: Job, clause: Hit) -> Iterator[str]:
    line, parts = job.line, clause.parts
    verb, auxiliary = Verb.of(line.key(parts["verb"][0])), line.key(parts["auxiliary"][0])
    does = active(auxiliary, verb, "o", is_compound="been" in parts, mood=job.mood)
    fronted = job.scene.people.ending(clause.start)  # Ad Anna è stata tolta la vita
    start = fronted.start if fronted and fronted.preposition == "a" else clause.start
    if does and can_change_subject(job.scene, start, clause.end):
        dative = "le" if "dative" in parts and start == clause.start else ""
        pieces = (job.he(start), dative, does, parts["object"], (start, clause.start))
        yield from job.draft.replace(start, clause.end, *pieces)
