"""Passives and participles: turn the verb, or give it an agent."""

from collections.abc import Iterator

from unslant.news.italian.nouns import split_contraction
from unslant.news.italian.patterns import Hit, is_in
from unslant.news.italian.tokens import Span
from unslant.news.italian.verbs import COMPOUND, SIMPLE, Verb, with_clitic
from unslant.news.rewriters.rules.clauses import description_end, tail
from unslant.news.rewriters.rules.draft import Draft, Piece
from unslant.news.rewriters.rules.moving import can_change_subject, is_neutral
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.agents import Agent, agent_of
from unslant.news.scenes.relevance import are_all_victims, is_her, is_reported
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject, subject_of

_PASSIVE = """<auxiliary: @auxiliary> <early: (@adverb){0,2}> <been: stat[ae]>? <late: (@adverb){0,2}>
    <first: (@killed|@wounded)>? (e|ed)? <between: @adverb>? <verb: @killed|@wounded>"""
_COMPLEMENT = """a morte|viva|di botte|a sangue|mortalmente|gravemente
    |(a @stab|a (botte|colpi di @weapon)|in (casa|strada)|nel sonno|più volte) !(!(@in|@a|,|.|:|$|@day))"""
_PAST_OR_PRESENT = "è|sono|era|erano|fu|furono|sarebbe|sarebbero|venne|vennero|viene|vengono|veniva|venivano"
_IN_AN_EXCUSE = "(in preda @a|al culmine @di|@in|per|durante) (motivi @di)? (@article)? @excuse_phrase|per motivi passionali"


def name_the_agent(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """For "è stata uccisa in cucina" and "Sarta strangolata in casa"."""
    if "verb" not in hit.parts:
        return
    at = hit.parts["verb"][0]
    subject, agent = subject_of(scene, at), agent_of(scene, at)
    is_plural = scene.line.key(at).endswith("e")
    if subject is None or not (are_all_victims if is_plural else is_her)(scene, subject):
        return
    if not _is_this_act(scene, subject, at) or (agent and agent.kind not in ("blow", "excuse", "time")):
        return
    voice = voice.hers() if is_plural else voice
    if is_reported(scene) or (voice.source and scene.line.has("secondo|stando")):
        yield from tail(scene, draft, voice, apart=True, plural=is_plural)
        return
    if scene.line.has("rimast[ae]", subject.verb_start, at) or (
        agent and agent.kind == "time"
    ):  # no room for him
        yield from tail(scene, draft, voice, plural=is_plural)
        return
    opens = scene.statement(at)[0] == _clause_opening(subject)
    rest = _rest(scene, at, agent)
    edits = list(
        _turned(scene, draft, subject, at, [voice.subject(opens=opens)], rest, is_alleged=bool(voice.source))
    )
    if not (edits and (voice.source or subject.mention is None and rest[0] > at + 1)):
        edits += _with_agent(scene, draft, voice, subject, at, rest)
    yield from edits or tail(scene, draft, voice, plural=is_plural)


def turn_with_own_agent(scene: Scene, draft: Draft, voice: Voice | None, hit: Hit) -> Iterator[str]:
    """For "è stata uccisa dal marito", which needs no card. With `voice`, its source is added."""
    line, at = scene.line, hit.parts["verb"][0]
    subject, agent = subject_of(scene, at), agent_of(scene, at)
    doer = scene.people.starting(agent.start) if agent else None
    if subject is None or agent is None or not is_neutral(scene, at + 1, agent.start):
        return
    end = _agent_end(scene, agent)
    article = (split_contraction(line.key(agent.start)) or ("", ""))[1]
    is_several = article in ("i", "gli", "le") or line.at("da (@quantity|ignoti)", agent.start)
    is_described = line.key(end) == "," or not (
        scene.is_pause(end) or line.at("@in|@a|con|@time|@su|per|durante|davanti", end)
    )
    if is_several or is_described or end == agent.start + 1 or line.has("@lifeless|,", at + 1, agent.start):
        return
    is_cards_victim = subject.mention is None or subject.mention.may_be_her
    if (
        scene.case.may_add_perpetrator
        and is_cards_victim
        and not (doer and doer.role in ("perpetrator", "man"))
    ):
        return  # the sentence and the card disagree
    doer_pieces: list[Piece] = [article, (agent.start + 1, end)]
    source = voice.source if voice and not line.has("secondo|stando") else None
    if source and scene.statement(at)[0] == _clause_opening(subject):
        doer_pieces.insert(0, f"{source},")
    elif source:
        return
    yield from _turned(
        scene, draft, subject, at, doer_pieces, (end, [(at + 1, agent.start)]), is_alleged=bool(source)
    )


def active(auxiliary: str, verb: Verb, ending: str, *, is_compound: bool, is_alleged: bool) -> str | None:
    """The active verb in the passive's tense and mood; in the conditional for what is only alleged."""
    if is_alleged:
        return f"avrebbe {verb.participle(ending)}" if is_in(auxiliary, _PAST_OR_PRESENT) else None
    if is_compound:
        return f"{COMPOUND[auxiliary]} {verb.participle(ending)}" if auxiliary in COMPOUND else None
    return verb.singular(SIMPLE[auxiliary]) if auxiliary in SIMPLE else None


def _is_this_act(scene: Scene, subject: Subject, at: int) -> bool:
    """A wound or a beating may be an earlier one, or, where a woman killed, her own."""
    line = scene.line
    if is_in(line.key(at), "@killed") or line.at("a morte|mortalmente|viva", at + 1):
        return True
    if line.has("@earlier") or line.at("_ (e|ed|,) (@adverb)? @killed", at) or line.has("@killed"):
        return False
    is_named = subject.mention is not None and subject.mention.role == "victim"
    has_means = line.has("@blow !(,|.|$|e|ed)|@weapon|@body_part|@dies|@lifeless|più volte|ripetutamente")
    if is_in(line.key(at), "colpit[ae]|raggiunt[ae]") and line.has(
        "molto|particolarmente|rimast[ae]|profondamente"
    ):
        return False
    if line.has("era|erano|veniva|venivano", subject.verb_start, at) and not has_means:
        return False
    if is_in(line.key(at), "annegat[ae]|affogat[ae]|bruciat[ae]") and not line.has(
        "stat[ae]|fu|venne", subject.verb_start, at
    ):
        return False
    return is_named or (scene.case.gender == "m" and not scene.thread.other_woman)


def _clause_opening(subject: Subject) -> int:
    mention = subject.mention
    return mention.start if mention and mention.start < subject.verb_start else subject.verb_start


def _rest(scene: Scene, at: int, agent: Agent | None) -> tuple[int, list[Piece]]:
    """Where the untouched rest begins, and what stands for the words before it: no excuse, "con" for "da"."""
    line = scene.line
    if agent and agent.kind == "blow":
        article = (split_contraction(line.key(agent.start)) or ("", ""))[1]
        return agent.start + 1, [(at + 1, agent.start), "con", article]
    if agent:
        return agent.end, [(at + 1, agent.start)]
    excuse = next(line.find(_IN_AN_EXCUSE, at + 1, scene.clause_end(at + 1)), None)
    if excuse and (scene.is_pause(excuse.end) or line.at("@in|@a|con|@time", excuse.end)):
        if not scene.is_pause(excuse.start - 1) and not is_in(
            line.key(excuse.start - 1), "@adverb|@conjunction"
        ):
            return excuse.end, [(at + 1, excuse.start)]
    return at + 1, []


def _turned(
    scene: Scene,
    draft: Draft,
    subject: Subject,
    at: int,
    doer: list[Piece],
    rest: tuple[int, list[Piece]],
    *,
    is_alleged: bool,
) -> Iterator[str]:
    line, (rest_start, before_rest) = scene.line, rest
    passive = line.fills(_PASSIVE, subject.verb_start, at + 1)
    her = _object(scene, subject, at)
    if passive is None or her is None:
        return
    is_clitic = her[0] == her[1]
    verbs = _active_verbs(scene, passive, is_clitic=is_clitic, is_alleged=is_alleged)
    start = min(her[0], subject.verb_start)
    if her[0] > at:  # È stata uccisa Anna
        rest_start = her[1]
    coordinated = next(
        line.find("(e|ed) (@adverb)? (è|sono|era|sarebbe) (@adverb)? (mort[ae]|decedut[ae])", rest_start),
        None,
    )
    if verbs is None or not _is_safe(scene, start, at, rest_start, coordinated):
        return
    is_followed = bool(
        any(isinstance(piece, str) or piece[0] < piece[1] for piece in before_rest)
    ) or not scene.is_pause(rest_start)
    comma = "," if is_followed and line.has(",", *her) else ""
    pieces: list[Piece] = [*doer, *verbs, her, comma, *before_rest]
    if coordinated is None:
        yield from draft.replace(start, rest_start, *pieces)
    else:  # the second verb would otherwise become his
        she = "e loro" if line.key(at).endswith("e") else "e lei" if is_clitic else "e la donna"
        yield from draft.replace(start, coordinated.start + 1, *pieces, (rest_start, coordinated.start), she)


def _is_safe(scene: Scene, start: int, at: int, rest_start: int, coordinated: Hit | None) -> bool:
    if coordinated is None:
        return can_change_subject(scene, start, rest_start)
    return is_neutral(scene, rest_start, coordinated.start) and scene.statement(at)[0] == start


def _object(scene: Scene, subject: Subject, at: int) -> Span | None:
    """The tokens that become the object; an empty span where a clitic stands for her."""
    mention, verb = subject.mention, subject.verb_start
    if mention is None:
        return verb, verb
    if mention.preposition or is_in(mention.article or "", "un*") or mention.noun == "lei":
        return None
    if mention.noun and not mention.article:
        return None
    if mention.start == at + 1:
        return mention.start, mention.end
    end = description_end(scene, mention)
    return (mention.start, end) if end + (end > mention.end) == verb else None


def _active_verbs(scene: Scene, passive: Hit, *, is_clitic: bool, is_alleged: bool) -> list[Piece] | None:
    line, parts = scene.line, passive.parts
    auxiliary, last = line.key(passive.start), line.key(passive.end - 1)
    ending = last[-1] if is_clitic else "o"
    participles = [line.key(parts[name][0]) for name in ("first", "verb") if name in parts]
    forms = [
        active(auxiliary, Verb.of(each), ending, is_compound="been" in parts, is_alleged=is_alleged)
        for each in participles
    ]
    if forms[0] is None or forms[-1] is None:
        return None
    first = with_clitic(forms[0], plural=ending == "e") if is_clitic else forms[0]
    adverbs: list[Piece] = [parts[name] for name in ("early", "late") if name in parts]
    if " " not in forms[0]:  # a simple tense repeats its clitic, and takes its adverbs after it
        second = with_clitic(forms[-1], plural=ending == "e") if is_clitic else forms[-1]
        is_plain = not adverbs and "between" not in parts
        return ([first, f"e {second}"] if is_plain else None) if len(forms) > 1 else [first, *adverbs]
    helper, participle = first.rsplit(" ", 1)
    joined: list[Piece] = ["e", parts.get("between", ""), forms[-1].split()[-1]] if len(forms) > 1 else []
    return [helper, *adverbs, participle, *joined]


def _with_agent(
    scene: Scene, draft: Draft, voice: Voice, subject: Subject, at: int, rest: tuple[int, list[Piece]]
) -> Iterator[str]:
    line, (rest_start, before_rest) = scene.line, rest
    complement = line.at(_COMPLEMENT, at + 1)
    after = complement.end if complement else at + 1
    kept = [piece if isinstance(piece, str) else (max(piece[0], after), piece[1]) for piece in before_rest]
    rest_start = max(rest_start, after)
    follower = scene.people.starting(rest_start)
    if line.at("@di", rest_start) and not line.at(
        "di (notte|giorno|sera|mattina|nuovo|fronte|prima)", rest_start
    ):
        return  # "dal marito di…" would run on
    if follower and not follower.preposition or rest_start in scene.people.names:
        yield from _after_late_subject(scene, draft, voice, subject, at)
    elif line.at("(e|ed) (@determiner|@possessive)|che|con cui", rest_start) and not kept:
        return
    elif not voice.source:
        yield from draft.replace(after, rest_start, voice.agent, *kept)
    elif passive := line.fills(_PASSIVE, subject.verb_start, at + 1):
        start = scene.statement(at)[0]
        is_main = not line.has("@subordinator|@conjunction", start, subject.verb_start)
        if is_main and is_in(line.key(passive.start), _PAST_OR_PRESENT):
            would_be = "sarebbero state" if line.key(at).endswith("e") else "sarebbe stata"
            verbs = passive.parts["been"][1] if "been" in passive.parts else passive.start + 1
            early = passive.parts.get("early", "") if "been" in passive.parts else ""
            lead: list[Piece] = [f"{voice.source},", (start, passive.start), would_be, early, (verbs, after)]
            yield from draft.replace(start, rest_start, *lead, voice.agent, *kept)


def _after_late_subject(scene: Scene, draft: Draft, voice: Voice, subject: Subject, at: int) -> Iterator[str]:
    """In "Uccisa una donna in casa", an agent before her would read as her description."""
    her = subject.mention
    if her and her.start == at + 1 and not voice.source and not subject.is_finite and not her.preposition:
        is_whole = scene.is_pause(her.end) or scene.line.at("@in|@a|con|@time", her.end)
        if is_whole and scene.line.key(her.end) != "," and scene.statement(at)[0] == at:
            yield from draft.replace(at, her.end, (her.start, her.end), (at, at + 1), voice.agent)


def _agent_end(scene: Scene, agent: Agent) -> int:
    """With its owner and its name: "dal marito di Ilde", "dall'ex, Marco Terzi"."""
    owner = scene.people.starting(agent.end)
    return owner.end if owner and owner.preposition == "di" else agent.end
