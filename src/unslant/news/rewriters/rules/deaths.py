"""She dies, or is found dead."""

from collections.abc import Iterator

from unslant.news.italian.patterns import Hit, is_in
from unslant.news.people import Mention
from unslant.news.rewriters.rules.blows import dealt_by_him
from unslant.news.rewriters.rules.clauses import apposition, tail
from unslant.news.rewriters.rules.draft import Draft
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.agents import agent_of
from unslant.news.scenes.relevance import are_all_victims, is_her, is_reported, speaks_only_of_her
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject, subject_of

_BECAUSE = "per|dopo|a causa @di|(in seguito|a seguito) (@a|@di)|sotto"
_VIOLENT_CAUSE = (
    "@blow|@weapon|@act|@attack|asfissia|soffocamento|dissanguamento|emorragi[ae]|ustioni|trauma|fratture"
)
_LATER = "ospedale|ricovero|ricoverata|dopo|ambulanza|soccors*|agonia|già|coma|intervento|trasporto|sul colpo|subito"


def name_who_killed(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """For "Anna è morta per le coltellate" and "la morte di Anna"."""
    if "verb" not in hit.parts:
        yield from beside_its_owner(scene, draft, voice, hit)
        return
    line, (at, end) = scene.line, hit.parts["verb"]
    subject = subject_of(scene, at)
    is_plural = is_in(line.key(at), "morte|decedute|spirate|morirono|muoiono|perdono") or line.has(
        "hanno", hit.start, at
    )
    if subject is None or not (are_all_victims if is_plural else is_her)(scene, subject):
        return
    if _dies_of_something_else(scene, end) or (
        subject.mention is None and is_in(line.key(at), "mor[iì]*|muor*|per*")
    ):
        return
    voice = voice.hers() if is_plural else voice
    if is_reported(scene):
        yield from tail(scene, draft, voice, apart=True, plural=is_plural)
        return
    edits: list[str] = []
    if not voice.source:
        if cause := next(line.find(f"({_BECAUSE}) <blows: @blow_phrase>", end, scene.clause_end(end)), None):
            edits += dealt_by_him(scene, draft, voice, Hit(*cause.parts["blows"], {}))
        elif _takes_his_hand(scene, end):
            edits += draft.insert(end, f"per mano {voice.he.after('di')}")
    yield from edits or tail(scene, draft, voice, plural=is_plural)


def name_before_the_finding(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """For "Anna è stata trovata morta ieri" and "Il corpo di Anna è stato trovato ieri"."""
    if "verb" not in hit.parts:
        yield from beside_its_owner(scene, draft, voice, hit)
        return
    line, at = scene.line, hit.parts["verb"][0]
    subject, is_plural = subject_of(scene, at), line.key(at).endswith("e")
    if subject is None or not (are_all_victims if is_plural else is_her)(scene, subject):
        return
    if is_in(line.key(hit.end - 1), "@killed|@wounded") and agent_of(scene, hit.end - 1):
        return  # "trovata strangolata dal fratello": he found her, or he strangled her
    edits: list[str] = []
    her, reported = subject.mention, is_reported(scene)
    is_main_verb = (
        subject.is_finite and her is not None and not her.preposition and her.end <= subject.verb_start
    )
    if her and is_main_verb and not is_plural and not reported and not line.has("@killed"):
        is_needless = line.fills("morta|senza vita|priva di vita", at + 1, hit.end) and line.at(
            "@in|@a|@time|@da", hit.end
        )
        edits += apposition(
            scene, draft, voice, her, (at + 1, hit.end) if is_needless and not voice.source else None
        )
    yield from edits or tail(
        scene, draft, voice.hers() if is_plural else voice, apart=reported, plural=is_plural
    )


def beside_its_owner(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """After her name in "la morte di Anna", "il corpo della donna" or "l'omicidio di Anna"."""
    her = owner_of(scene, hit.parts.get("noun", (hit.start, hit.end))[1])
    if (
        her is None
        or not is_her(scene, Subject(her, hit.start, is_finite=False))
        or not speaks_only_of_her(scene)
    ):
        return
    if scene.line.has("@killed") or scene.line.has("corpi|cadaveri"):
        return
    reported = is_reported(scene)
    edits = [] if reported else list(apposition(scene, draft, voice, her))
    yield from edits or tail(scene, draft, voice, apart=reported)


def owner_of(scene: Scene, noun_end: int) -> Mention | None:
    owner = scene.people.starting(noun_end)
    return owner if owner and owner.preposition == "di" and owner.may_be_her else None


def _dies_of_something_else(scene: Scene, end: int) -> bool:
    """ "È morta di freddo", "per un'infezione", "dalla paura": any cause that is not violence."""
    line, clause_end = scene.line, scene.clause_end(end)
    causes = line.find(
        "(per|@di|@da|a causa @di|(in|a) seguito @a) !((circa|almeno|oltre|poco|molto)? @time|poco|@article? @place_noun|mano)",
        end,
        clause_end,
    )
    return (
        any(
            (cause.start == end or not is_in(line.key(cause.start), "@di|@da"))
            and not line.has(_VIOLENT_CAUSE, cause.end, clause_end)
            for cause in causes
        )
        or line.key(end) == "dentro"
    )


def _takes_his_hand(scene: Scene, end: int) -> bool:
    """Not where she dies later than the attack, or of a cause that the sentence gives."""
    line = scene.line
    is_open = scene.is_pause(end) or line.at("@in|@a|@time|verso|intorno|tra", end)
    return bool(is_open) and not line.has(
        f"{_LATER}|@killed|@wounded|quand*|per|causa|carbonizzata|dissanguata"
    )
