"""Clauses that name him without touching what the sentence says, and whether one can take a new subject."""

from collections.abc import Iterator
from dataclasses import replace

from unslant.italian.tokens import Span
from unslant.news.modality import is_reported
from unslant.news.patterns import is_in
from unslant.news.people import Mention
from unslant.news.relevance import is_only_woman, named_victims
from unslant.news.rewriters.rules.editing import Job
from unslant.news.rewriters.rules.naming import steps_taken
from unslant.news.scene import Scene


def can_change_subject(scene: Scene, start: int, end: int) -> bool:
    """The subject and its verb lie from `start` to `end`."""
    if scene.context.subject_goes_on:
        return False
    return _is_neutral_lead(scene, start) and is_neutral(scene, end, scene.end)


def is_neutral(scene: Scene, start: int, end: int) -> bool:
    """Times, places and means: words that say the same whoever the subject is."""
    line = scene.line
    neutral = line.places("@edit.neutral", start, end)
    is_plain = all(at in neutral or scene.people.is_name(at) for at in range(start, end))
    return is_plain and not scene.people.within(start, end) and scene.quoted.isdisjoint(range(start, end))


def _is_neutral_lead(scene: Scene, end: int) -> bool:
    line, people, (start, _) = scene.line, scene.people, scene.statement(end)
    if start == end:
        return not any(mention.may_be_her for mention in people.within(0, start))
    if not all(is_in(mention.noun or "", "@bystander") for mention in people.within(start, end)):
        return False
    if line.fills("(secondo|stando) (_){1,5} ,?|(poi|quindi|infine|così|invece) ,?", start, end):
        return True
    if opener := line.before("@edit.opens_a_clause", end):
        return opener.start == start or line.key(end - 1) not in ("e", "ed")
    is_dateline = people.names.get(start) == end - 1
    is_adjunct = line.at("@preposition|@time|intorno|poco", start) is not None
    return (is_dateline or is_adjunct) and is_neutral(scene, start, end - (line.key(end - 1) == ","))


_SHORT = 18  # tokens; after more, a colon seems to explain only the last of them


def apposition(job: Job, her: Mention, needless: Span | None = None) -> Iterator[str]:
    """As in "Anna, uccisa dal marito, è stata trovata". `needless` is a later word that can then go."""
    scene, line, at = job.scene, job.line, description_end(job.scene, her)
    if line.key(at) == ",":  # not between her and her description
        has_room = scene.is_finite(at + 1) or is_in(line.key(at + 1), "@preposition|@adverb|@found")
    else:
        before_adjunct = her.name is not None and is_in(line.key(at), "@in|@a|@day|@adverb")
        has_room = (scene.is_pause(at) and line.key(at) != "(") or scene.is_finite(at) or before_adjunct
    if not has_room or is_reported(scene) or not job.may_say_killed:
        return
    killed = f"che {job.naming.source} sarebbe stata uccisa" if job.is_alleged else "uccisa"
    pieces = (",", f"{killed} {job.naming.agent}", "" if scene.is_pause(at) else ",")
    if needless and needless[0] > at:
        yield from job.draft.replace(at, needless[1], *pieces, (at, needless[0]))
    else:
        yield from job.draft.insert(at, *pieces)


def would_describe_him(scene: Scene, at: int) -> bool:
    """Whether, after his name, the words from here would give him her age, her name or her clause."""
    is_before_name = scene.line.key(at) == "," and (
        at + 1 in scene.people.names or scene.people.starting(at + 1)
    )
    return bool(is_before_name or scene.line.at("@edit.describes", at))


def description_end(scene: Scene, her: Mention) -> int:
    """Past "Anna, 54 anni" and "una donna, Anna Bellandi", short of the closing comma."""
    line, end = scene.line, her.end
    while line.key(end) == ",":
        named, aside = scene.people.starting(end + 1), line.at("@edit.description", end + 1)
        following = named.end if named and named.may_be_her else aside.end if aside else None
        if following is None or not scene.is_pause(following):
            break
        end = following
    return end


def appended(job: Job, *, plural: bool = False) -> Iterator[str]:
    """After a colon; or as a sentence of its own, which nobody but the writer answers for."""
    scene, line, end = job.scene, job.line, job.scene.end
    last = line.key(end - 1)
    ends_plainly = last[:1].isalnum() or (last in (")", '"') and not is_in(line.key(end - 2), ".|!|\\?"))
    if not ends_plainly or line.key(end) not in ("", "."):
        return
    is_title = scene.sentence.is_headline or end == len(line)
    if not job.may_say_killed:
        yield from _legal_step(job, is_title=is_title)
        return
    has_colon = scene.statement(end - 1)[0] > 0
    has_source = job.is_alleged and line.has("secondo|stando")
    is_apart = is_reported(scene) or has_source or has_colon or last == '"' or (end > _SHORT and not is_title)
    clause = _who_killed(job, is_sentence=is_apart and not is_title, plural=plural)
    yield from job.draft.insert(end, "." if is_apart else ":", clause)


def _legal_step(job: Job, *, is_title: bool) -> Iterator[str]:
    scene, end = job.scene, job.scene.end
    if any(each.key == "charge" for each in scene.context.conflicts):  # that charge is not the card's to give
        return
    job = job if is_only_woman(scene) else job.with_her_name()
    people = [(each.case, each.he) for each in (job.naming, *job.others)]
    if clause := steps_taken(scene, people, is_headline=is_title):
        is_apart = not is_title or is_reported(scene) or scene.line.key(end - 1) == '"'
        yield from job.draft.insert(end, "." if is_apart else ",", clause)


def _who_killed(job: Job, *, is_sentence: bool, plural: bool) -> str:
    naming, scene = job.naming, job.scene
    source = f"{naming.source} " if naming.source else ""
    if plural:
        return f"{source}le {naming.has} uccise {naming.he}"
    is_in_view = scene.people.may_include_her or scene.line.has("@edit.her_participle")
    is_plain = is_only_woman(scene)
    if not is_plain:  # "la donna" could be the other one
        naming = replace(naming, names=replace(naming.names, is_a_woman=False))
    # As the subject, "il marito" could be the other woman's.
    if not is_plain and naming.by_relationship and len(scene.case.victims) < 2:
        return f"{source}{naming.victim} {'sarebbe' if naming.source else 'è'} stata uccisa {naming.agent}"
    if not is_in_view or not is_plain or len(named_victims(scene)) > 1:
        return f"{source}{naming.he} {naming.has} ucciso {naming.victim}"
    if is_sentence:
        been = "stata" if naming.he.gender == "f" else "stato"
        return f"{source}a ucciderla {'sarebbe' if naming.source else 'è'} {been} {naming.he}"
    return f"{source}l'{naming.has} uccisa {naming.he}"
