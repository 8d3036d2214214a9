"""From the passive to the active, in the same tense and mood."""

from collections.abc import Iterator
from dataclasses import dataclass

from unslant.italian.patterns import Hit, Line, is_in
from unslant.italian.tokens import Span
from unslant.italian.verbs import COMPOUND, SIMPLE, Verb, with_clitic
from unslant.news.rewriters.rules.clauses import description_end
from unslant.news.rewriters.rules.draft import Draft, Piece, is_empty
from unslant.news.rewriters.rules.job import Mood, article_in
from unslant.news.rewriters.rules.moving import can_change_subject, is_neutral
from unslant.news.scenes.agents import Agent, agent_of
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject, subject_of

PASSIVE = """<auxiliary: @auxiliary> <early: (@adverb){0,2}> <been: stat[ae]>? <late: (@adverb){0,2}>
    <first: (@killed|@wounded)>? (e|ed)? <between: @adverb>? <verb: @killed|@wounded>"""
PAST_OR_PRESENT = "è|sono|era|erano|fu|furono|sarebbe|sarebbero|venne|vennero|viene|vengono|veniva|venivano"
_AS_A_FACT = "è|sono|fu|furono|venne|vennero"
_AND_DIES = "(e|ed) (@adverb)? (è|sono|era|sarebbe) (@adverb)? (mort[ae]|decedut[ae])"
_AFTER_AN_AGENT = "@in|@a|@su|@time|con|per|durante|davanti|sotto|dopo|verso|intorno|poco"


@dataclass(frozen=True)
class Rest:
    """What follows a participle: `kept` stands for the words up to `start`, and the others stay."""

    start: int
    kept: tuple[Piece, ...] = ()


def turn(
    scene: Scene, draft: Draft, subject: Subject, doer: list[Piece], rest: Rest, *, mood: Mood
) -> Iterator[str]:
    line = scene.line
    passive, her = line.fills(PASSIVE, subject.verb_start, subject.verb + 1), _object(scene, subject)
    if passive is None or her is None:
        return
    is_clitic = is_empty(her)
    verbs = _active_verbs(line, passive, is_clitic=is_clitic, mood=mood)
    if verbs is None:
        return
    start, end = subject.start, max(rest.start, her[1])
    is_followed = not all(map(is_empty, rest.kept)) or not scene.is_pause(end)
    pieces = [*doer, *verbs, her, "," if is_followed and line.has(",", *her) else "", *rest.kept]
    dies = next(line.find(_AND_DIES, end), None)
    if dies is None:
        if can_change_subject(scene, start, end):
            yield from draft.replace(start, end, *pieces)
    elif mood != "confessed" and is_neutral(scene, end, dies.start) and scene.opens_statement(start):
        # Without a subject of its own, it would be he who dies.
        she = "e loro" if line.key(subject.verb).endswith("e") else "e lei" if is_clitic else "e la donna"
        yield from draft.replace(start, dies.start + 1, *pieces, (end, dies.start), she)


def turn_with_own_agent(scene: Scene, draft: Draft, source: str | None, hit: Hit) -> Iterator[str]:
    """For "è stata uccisa dal marito", which needs no card. A `source` makes it an allegation."""
    line, at = scene.line, hit.parts["verb"][0]
    subject, agent = subject_of(scene, at), agent_of(scene, at)
    end = _end_of_one_person(scene, agent) if agent else None
    if subject is None or agent is None or end is None or _contradicts_card(scene, subject, agent):
        return
    if not is_neutral(scene, at + 1, agent.start) or line.has(",", at + 1, agent.start):
        return
    source = None if line.has("secondo|stando") else source
    if source and not scene.opens_statement(subject.start):
        return
    doer: list[Piece] = [
        f"{source}," if source else "",
        article_in(line, agent.start),
        (agent.start + 1, end),
    ]
    if line.key(end - 1) != "," and line.has(",", agent.start, end):
        doer.append(",")
    yield from turn(
        scene, draft, subject, doer, Rest(end, ((at + 1, agent.start),)), mood="alleged" if source else "fact"
    )


def active(auxiliary: str, verb: Verb, ending: str, *, is_compound: bool, mood: Mood) -> str | None:
    """What is only alleged goes into the conditional, whatever its tense."""
    if mood == "alleged":
        return f"avrebbe {verb.participle(ending)}" if is_in(auxiliary, PAST_OR_PRESENT) else None
    if mood == "confessed":
        have = {"o": "aver", "a": "averla", "e": "averle"}[ending]
        return f"ha confessato di {have} {verb.participle(ending)}" if is_in(auxiliary, _AS_A_FACT) else None
    if is_compound:
        return f"{COMPOUND[auxiliary]} {verb.participle(ending)}" if auxiliary in COMPOUND else None
    return verb.singular(SIMPLE[auxiliary]) if auxiliary in SIMPLE else None


def _end_of_one_person(scene: Scene, agent: Agent) -> int | None:
    """With its owner, as in "dal marito di Ilde". None for several people, or one described at length."""
    line, owner = scene.line, scene.people.starting(agent.end)
    end = owner.end if owner and owner.preposition == "di" else agent.end
    if line.key(end) == "," and end + 1 in scene.people.names:  # dal marito, Marco Terzi, 56 anni,
        end = scene.people.names[end + 1]
        end = age.end if (age := line.at(", (di)? @numeral anni", end)) else end
        end += bool(line.at(f", ({_AFTER_AN_AGENT})", end))
    is_several = line.at("dai|dagli|dalle|da (@quantity|ignoti|sconosciuti)", agent.start)
    is_whole = line.key(end) != "," and (scene.is_pause(end) or line.at(_AFTER_AN_AGENT, end))
    return end if is_whole and not is_several and end > agent.start + 1 else None


def _contradicts_card(scene: Scene, subject: Subject, agent: Agent) -> bool:
    doer = scene.people.starting(agent.start)
    is_cards_victim = subject.mention is None or subject.mention.may_be_her
    may_be_him = doer is not None and doer.role in ("perpetrator", "man")
    return scene.case.may_add_perpetrator and is_cards_victim and not may_be_him


def _object(scene: Scene, subject: Subject) -> Span | None:
    """The tokens that become the object; an empty span where a clitic stands for her."""
    mention, verb = subject.mention, subject.verb_start
    if mention is None:
        return verb, verb
    is_definite = mention.noun is None or (mention.article and not is_in(mention.article, "un*"))
    if mention.preposition or not is_definite:  # "Il marito ha ucciso una donna": whose husband?
        return None
    if mention.start == subject.verb + 1:
        return mention.start, mention.end
    end = description_end(scene, mention)
    closing_comma = end > mention.end
    return (mention.start, end) if end + closing_comma == verb else None


def _active_verbs(line: Line, passive: Hit, *, is_clitic: bool, mood: Mood) -> list[Piece] | None:
    parts, auxiliary = passive.parts, line.key(passive.start)
    ending = line.key(passive.end - 1)[-1] if is_clitic else "o"
    verbs = [Verb.of(line.key(parts[name][0])) for name in ("first", "verb") if name in parts]
    forms = [active(auxiliary, each, ending, is_compound="been" in parts, mood=mood) for each in verbs]
    if not forms[0] or not forms[-1]:
        return None
    needs_clitic = is_clitic and mood != "confessed"
    first, last = (
        with_clitic(form, plural=ending == "e") if needs_clitic else form for form in (forms[0], forms[-1])
    )
    adverbs: list[Piece] = [parts[name] for name in ("early", "late") if name in parts]
    if " " in forms[0]:  # one auxiliary serves both participles
        helper, participle = first.rsplit(" ", 1)
        second: list[Piece] = ["e", parts.get("between", ""), last.split()[-1]] if len(forms) > 1 else []
        return [helper, *adverbs, participle, *second]
    if len(forms) == 1:
        return [first, *adverbs]
    return None if adverbs or "between" in parts else [first, "e", last]
