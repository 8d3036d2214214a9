"""Passives and participles without an agent: turn the verb, or give it one."""

from collections.abc import Iterator

from unslant.italian.patterns import Hit, is_in
from unslant.news.rewriters.rules.blows import dealt_by_him
from unslant.news.rewriters.rules.clauses import tail, would_describe_him
from unslant.news.rewriters.rules.draft import Piece, is_empty
from unslant.news.rewriters.rules.job import Job, article_in
from unslant.news.rewriters.rules.moving import is_neutral
from unslant.news.rewriters.rules.turning import PASSIVE, PAST_OR_PRESENT, Rest, turn
from unslant.news.scenes.agents import Agent, agent_of, excuse_after
from unslant.news.scenes.relevance import victim_of
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject

# The agent goes after these, and before anything else.
_COMPLEMENT = """a morte|viva|di botte|a sangue|mortalmente|gravemente
    |(a @stab|a (botte|colpi di @weapon)|in (casa|strada)|nel sonno|più volte) !(!(@in|@a|,|.|:|$|@day))"""
_THROWN = "fiamme|balcone|finestra|scale|terrazzo|ponte|pozzo|fiume|canale|dirupo|vuoto"
_MEANS = "@blow !(,|.|$|e|ed)|@weapon|@body_part|@dies|@lifeless|più volte|ripetutamente"


def name_the_agent(job: Job, hit: Hit) -> Iterator[str]:
    """For "è stata uccisa in cucina" and "Sarta strangolata in casa"."""
    if "verb" not in hit.parts:
        return
    scene, line, at = job.scene, job.line, hit.parts["verb"][0]
    is_plural, agent = line.key(at).endswith("e"), agent_of(scene, at)
    subject = victim_of(scene, at, plural=is_plural)
    if subject is None or not _is_this_act(scene, subject) or (agent and agent.kind in ("person", "unknown")):
        return
    job = job.with_her_name() if is_plural else job
    edits = list(_inline(job, subject, agent)) if _has_room(job, subject, agent) else []
    if job.may_be_in_a_confession and agent is None and line.has("@killed", at, at + 1):
        edits += turn(scene, job.draft, subject, [str(job.voice.he)], Rest(at + 1), mood="confessed")
    yield from edits or tail(job, plural=is_plural)


def _is_this_act(scene: Scene, subject: Subject) -> bool:
    """A wound or a beating may be an earlier one, or, where a woman killed, her own."""
    line, at = scene.line, subject.verb
    if is_in(line.key(at), "@killed") or line.at("a morte|mortalmente|viva", at + 1):
        return True
    if line.has("@killed"):  # a killing is the better place for him
        return False
    is_earlier = line.has("era|erano|veniva|venivano", subject.verb_start, at) and not line.has("@dies")
    is_earlier = is_earlier or line.has("@earlier")
    is_passive = line.has("stat[ae]|fu|venne|viene", subject.verb_start, at)
    is_mishap = is_in(line.key(at), "annegat[ae]|affogat[ae]|bruciat[ae]") and not is_passive
    is_bodily = line.has(_MEANS) or is_in(line.key(at), "accoltellat[ae]|pugnalat[ae]|decapitat[ae]")
    is_bodily = (
        is_bodily
        or line.has(_THROWN)
        or (is_neutral(scene, at + 1, scene.end) and not line.has("rimast[ae]"))
    )
    is_named = subject.mention is not None and subject.mention.role == "victim"
    is_surely_her = is_named or scene.case.gender == "m"
    is_settled = scene.is_confirmed and (is_passive or is_bodily)
    return not is_mishap and (is_settled or (is_surely_her and is_bodily and not is_earlier))


def _has_room(job: Job, subject: Subject, agent: Agent | None) -> bool:
    line = job.line
    takes_agent = is_in(line.key(subject.verb), "@killed|@wounded") and not (agent and agent.kind == "time")
    return takes_agent and job.can_go_inline and not line.has("rimast[ae]", subject.verb_start, subject.verb)


def _inline(job: Job, subject: Subject, agent: Agent | None) -> Iterator[str]:
    if agent and job.line.key(subject.verb).startswith("raggiunt"):  # a shot reaches her, and he does not
        yield from dealt_by_him(job, (agent.start + 1, agent.end))
        return
    rest = _rest(job.scene, subject.verb, agent)
    turned = list(turn(job.scene, job.draft, subject, [job.he(subject.start)], rest, mood=job.mood))
    yield from turned
    if not (turned and job.is_alleged):
        yield from _with_agent(job, subject, rest)


def _rest(scene: Scene, at: int, agent: Agent | None) -> Rest:
    """Without its excuse, and with "con" for the "da" of a weapon."""
    if agent and agent.kind == "blow":
        return Rest(agent.start + 1, ((at + 1, agent.start), "con", article_in(scene.line, agent.start)))
    excuse = (agent.start, agent.end) if agent else excuse_after(scene, at + 1)
    return Rest(excuse[1], ((at + 1, excuse[0]),)) if excuse else Rest(at + 1)


def _with_agent(job: Job, subject: Subject, rest: Rest) -> Iterator[str]:
    line, people = job.line, job.scene.people
    complement = line.at(_COMPLEMENT, subject.verb + 1)
    at = complement.end if complement else subject.verb + 1
    kept = [piece if isinstance(piece, str) else (max(piece[0], at), piece[1]) for piece in rest.kept]
    end = max(rest.start, at)
    follower = people.starting(end)
    if (follower and not follower.preposition) or end in people.names:
        yield from _with_subject_first(job, subject)
    elif not all(map(is_empty, kept)) or not would_describe_him(job.scene, end):
        start, lead = _in_the_conditional(job, subject, at) if job.is_alleged else (at, [])
        if lead or not job.is_alleged:
            yield from job.draft.replace(start, end, *lead, job.voice.agent, *kept)


def _in_the_conditional(job: Job, subject: Subject, end: int) -> tuple[int, list[Piece]]:
    """The statement up to `end`, as "Secondo la Procura, Anna sarebbe stata uccisa"; or no pieces."""
    line, (start, _) = job.line, job.scene.statement(subject.verb)
    passive = line.fills(PASSIVE, subject.verb_start, subject.verb + 1)
    is_main = not line.has("@subordinator|@conjunction", start, subject.verb_start)
    if not passive or not is_main or not is_in(line.key(passive.start), PAST_OR_PRESENT):
        return start, []
    would_be = "sarebbero state" if line.key(subject.verb).endswith("e") else "sarebbe stata"
    been = passive.parts.get("been")
    verbs: list[Piece] = (
        [passive.parts.get("early", ""), (been[1], end)] if been else [(passive.start + 1, end)]
    )
    source = "" if job.cites_the_source else f"{job.voice.source},"
    return start, [source, (start, passive.start), would_be, *verbs]


def _with_subject_first(job: Job, subject: Subject) -> Iterator[str]:
    """In "Uccisa una donna in casa", an agent before her would read as her description."""
    scene, her, at = job.scene, subject.mention, subject.verb
    if her is None or her.start != at + 1 or job.is_alleged or not scene.opens_statement(at):
        return
    if (scene.is_pause(her.end) and job.line.key(her.end) != ",") or job.line.at("@in|@a|con|@time", her.end):
        yield from job.draft.replace(at, her.end, (her.start, her.end), (at, at + 1), job.voice.agent)
