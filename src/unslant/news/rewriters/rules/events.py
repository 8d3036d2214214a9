"""Nouns that stand for the killing: l'omicidio, la tragedia."""

from collections.abc import Iterator

from unslant.news.italian.nouns import contract, split_contraction
from unslant.news.italian.patterns import Hit, is_in
from unslant.news.italian.tokens import keys
from unslant.news.rewriters.rules.clauses import description_end, tail
from unslant.news.rewriters.rules.deaths import beside_its_owner, owner_of
from unslant.news.rewriters.rules.draft import Draft, Piece
from unslant.news.rewriters.rules.moving import can_change_subject, is_neutral
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.relevance import is_reported, speaks_only_of_her
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.story import has_no_subject

_HAPPENS = """(si)? <auxiliary: è|era|sarebbe> (stat[oa])? (@happened|svolt[oa])|<past: avvenne|accadde|si consumò>
    |<present: avviene|accade|si consuma>"""
_HAS = {"è": "ha", "era": "aveva", "sarebbe": "avrebbe"}
_EPITHET = "brutale|efferato|atroce|terribile|orribile|tragic[oa]|feroce|barbaro|orrendo|nuov[oa]|grave"
_EXCUSE = "familiare|in famiglia|passionale|(della|di) @excuse"
_DEFINITE = "il|l'|lo|la|quest[oa]|quest'|quel|quell'"


def name_the_doer(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    line = scene.line
    noun = next(line.find("@murder_suicide|@act|@attack|@event", hit.start, hit.end), None)
    if not speaks_only_of_her(scene):
        return
    if noun is None:
        yield from _it_happened(scene, draft, voice, hit)
        return
    trailing = line.at(_EXCUSE, noun.end)
    lead = line.before(f"({_EPITHET})+", noun.start)
    phrase = Hit(
        lead.start if lead else noun.start,
        trailing.end if trailing else noun.end,
        {"noun": (noun.start, noun.end)},
    )
    if scene.statement(phrase.start)[0] == phrase.start or _follows_dateline(scene, phrase.start):
        yield from _headline(scene, draft, voice, phrase)
    elif _is_definite(scene, phrase.start - 1):
        yield from _in_a_sentence(scene, draft, voice, phrase)
    elif _is_announced(scene, phrase):
        yield from tail(scene, draft, voice, apart=is_reported(scene))


def _is_announced(scene: Scene, phrase: Hit) -> bool:
    """ "Un omicidio atroce, avvenuto ieri" or "Si tratta di omicidio-suicidio", and not as a guess."""
    line, (start, _) = scene.line, scene.statement(phrase.start)
    if line.at("@murder_suicide", phrase.parts["noun"][0]):
        return (
            line.before("(è|(è|era) stato|si tratta di|si è trattato di) (un)? (caso di)?", phrase.start)
            is not None
        )
    is_told = line.at(f"({_EPITHET})? (,)? (@happened|{_HAPPENS}|@in|@a)", phrase.end)
    return bool(is_told and line.fills("(è stat[oa]|si tratta di)? (un|una|un')", start, phrase.start))


def _it_happened(scene: Scene, draft: Draft, voice: Voice, hit: Hit) -> Iterator[str]:
    """ "È successo ieri a Valdirosa" can tell of anything, so it needs the town, and the killing just before."""
    line = scene.line
    happens = line.at(f"(il fatto|l' episodio|tutto)? ({_HAPPENS})", hit.start)
    if happens and scene.is_at_home and not scene.thread.after_other_news and not is_reported(scene):
        if can_change_subject(scene, happens.start, happens.end) and not line.at("@di|tutto", happens.end):
            he = voice.subject(opens=scene.statement(hit.start)[0] == hit.start)
            yield from draft.replace(
                happens.start, happens.end, he, _killed(scene, voice, happens), voice.victim
            )
        else:
            yield from tail(scene, draft, voice)


def _killed(scene: Scene, voice: Voice, happens: Hit) -> str:
    """In the tense in which it happened."""
    if voice.source:
        return "avrebbe ucciso"
    if "auxiliary" in happens.parts:
        return f"{_HAS[scene.line.key(happens.parts['auxiliary'][0])]} ucciso"
    return "uccise" if "past" in happens.parts else "uccide"


def _follows_dateline(scene: Scene, at: int) -> bool:
    return scene.line.key(at - 1) == "," and scene.people.names.get(0) == at - 1


def _is_definite(scene: Scene, at: int) -> bool:
    key = scene.line.key(at)
    return is_in((split_contraction(key) or ("", key))[1], _DEFINITE)


def _unambiguous(scene: Scene, voice: Voice) -> Voice:
    """Beside anyone else, "il marito" could be hers or his."""
    has_others = any(not mention.may_be_her for mention in scene.people.mentions) or any(
        end - start > 1 and not is_in(scene.line.key(start - 1), "@preposition|via|piazza|viale")
        for start, end in scene.people.places
    )
    return voice.hers() if has_others else voice


def _headline(scene: Scene, draft: Draft, voice: Voice, phrase: Hit) -> Iterator[str]:
    """ "Dramma a Valdirosa" and "Omicidio Bellandi, oggi l'autopsia"."""
    line, case, people = scene.line, scene.case, scene.people
    her = people.starting(phrase.end)
    if her and her.role == "victim" and her.preposition in (None, "di"):
        if scene.is_pause(her.end) and not voice.source and not line.has("@killed"):
            name: Piece = (her.start + bool(her.preposition), her.end)
            is_whole = len(keys(voice.victim)) <= her.end - her.start or voice.victim == "la vittima"
            yield from draft.replace(
                phrase.start, her.end, name if is_whole else voice.victim, f"uccisa {voice.agent}"
            )
        else:
            yield from tail(scene, draft, voice)
        return
    if not (scene.is_pause(phrase.end) or line.at("@in|@a|@time|@su", phrase.end)) and not _is_in_town(
        scene, phrase.end
    ):
        return
    if line.has("@killed|@dies|@lifeless|@wounded") and people.mentions:
        return  # the clause about her is the better place
    town_end = people.names.get(phrase.end + 1) if is_in(line.key(phrase.end), "a|ad") else None
    is_alone = is_neutral(scene, phrase.end, scene.end) and not line.at(
        "@murder_suicide", phrase.parts["noun"][0]
    )
    if is_alone and not voice.source and not _is_in_town(scene, phrase.end):
        kills = f"{voice.he} uccide {voice.victim}"
        if voice.by_relationship and case.she_is:
            someone, article = (
                "donna" if case.gender == "f" else "uomo",
                "l'" if case.she_is[0] in "aeiou" else "la ",
            )
            kills = f"{someone} uccide {article}{case.she_is}"
        if town_end == scene.end and phrase.start == 0:
            yield from draft.replace(0, scene.end, (phrase.end + 1, scene.end), ",", kills)
        else:
            yield from draft.replace(phrase.start, phrase.end, kills)
    else:
        yield from tail(scene, draft, voice, apart=is_reported(scene))


def _is_in_town(scene: Scene, at: int) -> bool:
    return (
        scene.line.key(at) == "di"
        and scene.people.is_name(at + 1)
        and scene.line.key(at + 1) in scene.people.home
    )


def _in_a_sentence(scene: Scene, draft: Draft, voice: Voice, phrase: Hit) -> Iterator[str]:
    line = scene.line
    if has_no_subject(scene) and not line.before(_HAPPENS + " _", phrase.start):
        return  # "Dopo il delitto è fuggito" is about him already
    her = owner_of(scene, phrase.end)
    reported = is_reported(scene)
    happens = line.at(_HAPPENS, (description_end(scene, her) if her else phrase.end))
    happens = happens or line.before(_HAPPENS, phrase.start - 1)
    is_act = bool(line.at("@act !(-|suicidio)", phrase.parts["noun"][0]))
    if line.key(phrase.end - 1) == "femminicidio" and not (
        her or happens or line.at(",? @happened", phrase.end)
    ):
        return  # it also names the phenomenon
    edits: list[str] = []
    if happens and not reported and not line.at("@murder_suicide|@attack", phrase.parts["noun"][0]):
        edits += _he_killed(scene, draft, voice, phrase, happens)
    if her and not edits and line.key(phrase.end - 1) == "uccisione":
        if not voice.source and not reported and _is_whole(scene, her.end) and line.key(her.end) != ",":
            edits += draft.insert(her.end, f"per mano {voice.he.after('di')}")
    elif her and not edits:
        edits += beside_its_owner(scene, draft, voice, Hit(phrase.start, phrase.end, {}))
    elif not edits and not reported:
        edits += (_committed if is_act else _as_a_murder)(scene, draft, _unambiguous(scene, voice), phrase)
    is_its_subject = (
        happens
        or line.at(f"(,)? (@happened)|{_HAPPENS}|risale", phrase.end)
        or _is_in_town(scene, phrase.end)
    )
    if not edits and not her and (is_its_subject or line.at("@murder_suicide", phrase.parts["noun"][0])):
        edits += tail(scene, draft, voice, apart=reported)
    yield from edits


def _he_killed(scene: Scene, draft: Draft, voice: Voice, phrase: Hit, happens: Hit) -> Iterator[str]:
    """ "L'omicidio di Anna è avvenuto ieri" -> "Il marito ha ucciso Anna ieri"."""
    line, her = scene.line, owner_of(scene, phrase.end)
    article = phrase.start - 1
    start, end = min(article, happens.start), max(happens.end, her.end if her else phrase.end)
    if (
        is_in(line.key(article), "@preposition")
        or line.at("@di|per|@da", end)
        or line.has(_EPITHET, phrase.start, phrase.end)
    ):
        return
    if not can_change_subject(scene, start, end) or (her and description_end(scene, her) > her.end):
        return
    verb = _killed(scene, voice, happens)
    victim: list[Piece] = [voice.victim]
    if her:
        victim = [(split_contraction(line.key(her.start)) or ("", ""))[1], (her.start + 1, her.end)]
    yield from draft.replace(
        start, end, voice.subject(opens=scene.statement(start)[0] == start), verb, *victim
    )


def _committed(scene: Scene, draft: Draft, voice: Voice, phrase: Hit) -> Iterator[str]:
    """ "il delitto" -> "il delitto commesso dal marito"."""
    line, end = scene.line, phrase.end
    ending = "a" if line.key(phrase.parts["noun"][0]) == "uccisione" else "o"
    if voice.source:
        if _is_whole(scene, end):
            clause = f"che {voice.source} sarebbe stat{ending} commess{ending} {voice.agent}"
            yield from draft.insert(end, ",", clause, "" if scene.is_pause(end) else ",")
    elif happened := line.at("(,)? <verb: avvenut[oa]|accadut[oa]|consumat*|commess[oa]> !(@di|per)", end):
        yield from draft.replace(*happened.parts["verb"], f"commess{ending} {voice.agent}")
    elif _is_whole(scene, end):
        yield from draft.insert(end, f"commess{ending} {voice.agent}")


def _as_a_murder(scene: Scene, draft: Draft, voice: Voice, phrase: Hit) -> Iterator[str]:
    """ "dopo la tragedia" -> "dopo l'omicidio commesso dal marito". Only where nothing agrees with it."""
    line, article = scene.line, phrase.start - 1
    preposition = (split_contraction(line.key(article)) or ("", ""))[0]
    is_governed = preposition or is_in(line.key(article - 1), "@preposition")
    is_event = line.fills(f"(tragedia|dramma) ({_EXCUSE})?", phrase.start, phrase.end)
    if is_event and is_governed and _is_whole(scene, phrase.end) and not voice.source:
        if not line.at(", @happened", phrase.end):
            the = contract(preposition, "l'") if preposition else "l'"
            yield from draft.replace(article, phrase.end, f"{the}omicidio commesso {voice.agent}")


def _is_whole(scene: Scene, end: int) -> bool:
    """Whether the noun phrase ends here, so that what follows cannot seem to be about him."""
    line = scene.line
    if line.key(end) == ",":
        return not line.at("che|@article|il quale|@found|@happened", end + 1) or bool(
            line.at("@article _ @auxiliary", end + 1)
        )
    return (
        (scene.is_pause(end) and line.key(end) != "(")
        or scene.is_finite(end)
        or bool(line.at("@in|@a|si|(e|ed) (@article|@preposition)", end))
        and line.key(end) not in ("e", "ed")
    )
