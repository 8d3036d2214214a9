"""Blows, weapons and feelings that act in his place, and passives in which she is the dative."""

from collections.abc import Iterator

from unslant.news.italian.patterns import Hit, is_in
from unslant.news.italian.verbs import Verb
from unslant.news.rewriters.rules.clauses import tail
from unslant.news.rewriters.rules.draft import Draft, Piece
from unslant.news.rewriters.rules.moving import can_change_subject
from unslant.news.rewriters.rules.passives import active
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.relevance import is_her, is_reported, speaks_only_of_her
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject

_SINGULAR = {
    **{"hanno": "ha", "avevano": "aveva", "avrebbero": "avrebbe", "abbiano": "abbia", "avessero": "avesse"},
    **{"uccisero": "uccise", "uccidono": "uccide", "colpirono": "colpì"},
}
_COSTS = {
    "è": "ha",
    "sono": "ha",
    "era": "aveva",
    "erano": "aveva",
    "sarebbe": "avrebbe",
    "sarebbero": "avrebbe",
}
_CAUSE = "<thing: @blow_phrase|@article (coltello|lama|pistola|fucile)>|@article @excuse_phrase"
_ACTS = f"""({_CAUSE}) (<clitic: l'|la>? (<have: @have> <adverb: @adverb>? <verb: uccis[ao]|ammazzat[ao]|colpit[ao]|ferit[ao]
    |raggiunt[ao]|freddat[ao]|trafitt[ao]>|<simple: uccide|uccise|uccisero|uccidono|colpì|colpirono>)
    |<dative: le>? <be: @auxiliary> (costat[aeoi] la vita|stat[aeoi] (fatal[ei]|letal[ei])))"""
_DATIVE = """<dative: le>? <auxiliary: @auxiliary> <been: stat[aeoi]>? <verb: @dealt>
    <object: la (vita|gola|testa)|il cranio|@blow_phrase>"""


def replace_the_cause(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """ "Uno sparo ha ucciso Anna" and "Un raptus è costato la vita ad Anna"."""
    if not speaks_only_of_her(scene) or is_reported(scene):
        return
    clause = next((each for each in scene.line.find(_ACTS) if each.start <= hit.start < each.end), None)
    edits = list(_with_him_as_subject(scene, draft, voice, clause)) if clause else []
    if not edits and "thing" in hit.parts and not voice.source:
        edits += dealt_by_him(scene, draft, voice, Hit(*hit.parts["thing"], {}))
    if edits or clause or "thing" in hit.parts or scene.line.at("@quarrel", hit.start):
        yield from edits or tail(scene, draft, voice)


def dealt_by_him(scene: Scene, draft: Draft, voice: Voice, blows: Hit) -> Iterator[str]:
    """ "le coltellate" -> "le coltellate inferte dal marito"."""
    line = scene.line
    noun = next(line.find("@blow", blows.start, blows.end), None)
    is_whole = scene.is_pause(blows.end) or scene.is_finite(blows.end) or line.at("@in|@time|l'", blows.end)
    if noun is None or not is_whole or line.at(", (che|@dealt|un[ao])", blows.end):
        return
    key = line.key(noun.start)
    ending = {
        "botte": "e",
        "percosse": "e",
        "fendente": "o",
        "proiettile": "o",
        "lesione": "a",
        "lesioni": "e",
    }.get(key, key[-1])
    is_shot = line.has("@firearm", blows.start, blows.end)
    stem = (
        "esplos"
        if is_in(key, "spar[oi]")
        else "sparat"
        if is_shot and not is_in(key, "ferit*|lesion*")
        else "infert"
    )
    yield from draft.insert(blows.end, f"{stem}{ending} {voice.agent}")


def name_the_dealer(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """ "Le è stata tolta la vita" and "i colpi inferti alla donna"."""
    line = scene.line
    if "dealt" not in hit.parts or not speaks_only_of_her(scene) or line.has("@earlier"):
        return
    at = hit.parts["dealt"][0]
    clause = next((each for each in line.find(_DATIVE) if each.start <= at < each.end), None)
    is_hers = any(mention.may_be_her for mention in scene.people.mentions) or (
        clause and "dative" in clause.parts
    )
    if not is_hers or (clause and "dative" in clause.parts and scene.thread.other_woman):
        return
    if is_reported(scene):
        yield from tail(scene, draft, voice, apart=True)
        return
    edits = list(_turned_dative(scene, draft, voice, clause)) if clause else []
    is_open = scene.is_pause(at + 1) or line.at("@in|@a|@su|con|contro|@auxiliary", at + 1)
    if not edits and is_open and not voice.source and not line.at("a (distanza|bruciapelo) _", at + 1):
        edits += draft.insert(at + 1, voice.agent)
    yield from edits or tail(scene, draft, voice)


def _turned_dative(scene: Scene, draft: Draft, voice: Voice, clause: Hit) -> Iterator[str]:
    line, parts = scene.line, clause.parts
    verb = Verb.of(line.key(parts["verb"][0]))
    verb = Verb("sparat") if verb.stem == "esplos" else verb
    auxiliary = line.key(parts["auxiliary"][0])
    does = active(auxiliary, verb, "o", is_compound="been" in parts, is_alleged=bool(voice.source))
    fronted = scene.people.ending(clause.start)
    start = fronted.start if fronted and fronted.preposition == "a" else clause.start
    if does is None or not can_change_subject(scene, start, clause.end):
        return
    he = voice.subject(opens=scene.statement(start)[0] == start)
    dative = "le" if "dative" in parts and start == clause.start else ""
    yield from draft.replace(start, clause.end, he, dative, does, parts["object"], (start, clause.start))


def _with_him_as_subject(scene: Scene, draft: Draft, voice: Voice, clause: Hit) -> Iterator[str]:
    line, parts = scene.line, clause.parts
    is_clitic = "clitic" in parts or "dative" in parts
    her = None if is_clitic else scene.people.starting(clause.end)
    if not is_clitic and (
        her is None or (her.preposition == "a") != ("be" in parts) and her.preposition != "per"
    ):
        return
    verbs = _verbs(scene, voice, clause, is_clitic=is_clitic)
    end = her.end if her else clause.end
    if verbs is None or not is_her(scene, Subject(her, clause.start, is_finite=True)):
        return
    if not can_change_subject(scene, clause.start, end) or (her and line.key(end) == ","):
        return
    object_pieces: list[Piece] = []
    if her:
        is_joined = (
            her.preposition is not None and her.article is not None and line.key(her.start + 1) != her.article
        )
        object_pieces = [her.article or "" if is_joined else "", (her.start + bool(her.preposition), her.end)]
    means: list[Piece] = ["con", parts["thing"]] if "thing" in parts else []
    if target := line.at("@a @body_part", end):
        object_pieces, end = [*object_pieces, (end, target.end)], target.end
    he = voice.subject(opens=scene.statement(clause.start)[0] == clause.start)
    yield from draft.replace(clause.start, end, he, *verbs, *object_pieces, *means)


def _verbs(scene: Scene, voice: Voice, clause: Hit, *, is_clitic: bool) -> list[Piece] | None:
    line, parts = scene.line, clause.parts
    if "simple" in parts:
        key = _SINGULAR.get(line.key(parts["simple"][0]), line.key(parts["simple"][0]))
        if not voice.source:
            return ["la" if is_clitic else "", key]
        helper, stem = "avrebbe", "colpit" if key == "colpì" else "uccis"
    elif "be" in parts:
        helper, stem = _COSTS.get(line.key(parts["be"][0]), ""), "uccis"
    else:
        helper = _SINGULAR.get(line.key(parts["have"][0]), line.key(parts["have"][0]))
        stem = line.key(parts["verb"][0])[:-1].replace("raggiunt", "colpit")
    if not helper:
        return None
    helper = "avrebbe" if voice.source else helper
    return [
        f"l'{helper}" if is_clitic else helper,
        parts.get("adverb", ""),
        stem + ("a" if is_clitic else "o"),
    ]
