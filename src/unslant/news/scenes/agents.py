"""What follows "da" after a participle, and whether a sentence already shows who did it."""

from dataclasses import dataclass
from typing import Literal

from unslant.italian.nouns import kinships
from unslant.italian.patterns import is_in
from unslant.italian.tokens import Span
from unslant.news.scenes.scene import Scene, remembered

AgentKind = Literal["person", "blow", "excuse", "time", "unknown"]

_MANNER = """da (dietro|vicino|lontano|letto|pranzo|cucina|caccia|fuoco|taglio|bagno|lavoro|notte|giardino)
    |@da (una|un)? (balcone|finestra|scale|terrazzo|ponte|_ piano)
    |da (una)? (breve)? distanza|da (pochi|un|due|tre) (passi|metr[oi])"""
_DISTANCE = """lontano|distante|passi|metri|chilometri|km|fuori|uscita|ritorno|rientro|partire|separata
    |*[ae]ndo|@a (@quantity|poch[ie]|un|una|qualche) @time_noun"""
_NOT_PEOPLE: dict[AgentKind, str] = {
    "blow": "@da @blow_phrase",
    "excuse": "@da (@article|@possessive){0,2} @excuse_phrase",
    "time": "@da (almeno|circa|oltre|più di|ormai)? (poco|molto|@time)",
}
_DOES_VIOLENCE = """(@have|aver|avere|averl[ae]|avendo|avendol[ae]) (@adverb|più volte)? @violent_deed
    |@kills|uccider*|ammazzarl[ae]|strangolarl[ae]|colpirl[ae]|(per mano|a opera|ad opera) @di
    |(@act|@attack) (_){0,4} da parte @di|(commess[oa]|compiut[oa]|@dealt) (@adverb)? @da"""
_IN_AN_EXCUSE = """(in preda @a|al culmine @di|@in|per|durante) (motivi @di)? (@article)? @excuse_phrase
    |per motivi passionali"""
_NOT_A_DOER = "@blow|@weapon|@excuse|@quarrel|fuoco|fiamme|esplosione|incendio|destino|amore"


@dataclass(frozen=True)
class Agent:
    kind: AgentKind
    start: int  # the preposition
    end: int


@remembered
def agent_of(scene: Scene, participle: int) -> Agent | None:
    """Of the clause's phrases with "da", the one most like a doer. Manner and distance do not count."""
    end = _reach(scene, participle + 1)
    starts = [hit.start for hit in scene.line.find("@da", participle + 1, end)]
    agents = [agent for start in starts if (agent := _agent_at(scene, start))]
    return min(agents, key=lambda agent: (agent.kind != "person", agent.kind != "unknown"), default=None)


def excuse_after(scene: Scene, at: int) -> Span | None:
    """A phrase of this clause such as "in un raptus di gelosia", if it can be lifted out whole."""
    line = scene.line
    hit = next(line.find(_IN_AN_EXCUSE, at, scene.clause_end(at)), None)
    if hit is None or is_in(line.key(hit.start - 1), "@adverb|@conjunction"):
        return None
    return (hit.start, hit.end) if scene.is_pause(hit.end) or line.at("@in|@a|con|@time", hit.end) else None


@remembered
def shows_perpetrator(scene: Scene) -> bool:
    """Someone does the violence, or is arrested or tried for it."""
    line = scene.line
    if scene.people.with_role("culprit") or _has_suspect(scene):
        return True
    for hit in line.find("@killed|@wounded"):
        agent = agent_of(scene, hit.start)
        is_finder = line.before("@found", hit.start)
        if agent and agent.kind == "person" and not is_finder:
            return True
    verbs = (hit.start for hit in line.find(_DOES_VIOLENCE))
    return any(not _is_done_by_thing(scene, at) and not _is_done_by_nobody(scene, at) for at in verbs)


def _has_suspect(scene: Scene) -> bool:
    line = scene.line
    return any(
        not line.at("arresto (cardiaco|cardio*)", hit.start)
        and not line.before("si @auxiliary fermat*", hit.end)
        for hit in line.find("@legal_step")
    )


def _is_done_by_nobody(scene: Scene, verb: int) -> bool:
    """As in "L'hanno uccisa"."""
    has_doers = any(not each.preposition and not each.may_be_her for each in scene.people.mentions)
    return scene.line.key(verb) == "hanno" and not has_doers and scene.line.key(verb - 1) in ("l'", "le")


def _is_done_by_thing(scene: Scene, verb: int) -> bool:
    line = scene.line
    if line.before("a|ad", verb):  # A ucciderla è stato uno sparo
        return bool(line.at("_ (@auxiliary stat[aeoi]|@auxiliary)? @blow_phrase", verb))
    start = scene.clause_start(verb - (line.key(verb - 1) == "che") - (line.key(verb - 2) == "che") * 2)
    has_doer = any(not mention.preposition for mention in scene.people.within(start, verb))
    return not has_doer and any(
        not line.before("@preposition (_){0,2}", hit.start) for hit in line.find(_NOT_A_DOER, start, verb)
    )


def _reach(scene: Scene, at: int) -> int:
    """To the end of the clause, and over asides: "uccisa ieri, in cucina, dal marito"."""
    line, end = scene.line, scene.clause_end(at)
    while line.key(end) in (",", "(", ")") and (
        line.at("@preposition|@adverb|@time|@killed|@wounded|,", end + 1) or line.key(end) == "("
    ):
        end = scene.clause_end(end + 1)
    other_verb = next(line.find("@found|soccors[ae]|portat[ae]|trasportat[ae]|vist[ae]", at, end), None)
    return other_verb.start if other_verb else end


def _agent_at(scene: Scene, start: int) -> Agent | None:
    line, people = scene.line, scene.people
    if line.at(_MANNER, start) or line.before(_DISTANCE, start):
        return None
    if mention := people.starting(start):
        return Agent("person", start, mention.end)
    if line.key(start) == "da" and start + 1 in people.names and line.key(start + 1) not in people.home:
        return Agent("person", start, people.names[start + 1])
    for kind, pattern in _NOT_PEOPLE.items():
        if hit := line.at(pattern, start):
            return Agent(kind, start, hit.end)
    is_relative = any(key in kinships() for key in line.keys[start + 1 : start + 3])
    return Agent("person" if is_relative else "unknown", start, start + 1)
