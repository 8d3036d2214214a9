"""Nouns that stand for the killing, "l'omicidio" or "la tragedia", in a sentence or a title."""

from collections.abc import Iterator

from unslant.italian.inflection import Nominal, Verb, contract
from unslant.italian.lexicon import split_preposition
from unslant.italian.tokens import Span
from unslant.news.modality import is_reported
from unslant.news.participants import has_no_subject
from unslant.news.patterns import Hit, is_in
from unslant.news.people import Mention
from unslant.news.relevance import is_only_woman, speaks_only_of_her
from unslant.news.rewriters.rules.clauses import (
    appended,
    can_change_subject,
    description_end,
    is_neutral,
    would_describe_him,
)
from unslant.news.rewriters.rules.deaths import beside_its_owner, owner_of
from unslant.news.rewriters.rules.editing import Job, Piece, article_in, without_preposition
from unslant.news.scene import Scene

_HAPPENS = """(si)? <auxiliary: è|era|sarebbe> (stat[oa])? (@happened|svolt[oa])
    |<remote: avvenne|accadde|si consumò>|<present: avviene|accade|si consuma>"""
_HAS = {"è": "ha", "era": "aveva", "sarebbe": "avrebbe"}
_VERBS = {"strangolamento": Verb("strangolat"), "accoltellamento": Verb("accoltellat")}


def name_the_doer(job: Job, hit: Hit) -> Iterator[str]:
    scene, line = job.scene, job.line
    if not speaks_only_of_her(scene):
        return
    noun = next(line.find("@murder_suicide|@act|@attack|@event", hit.start, hit.end), None)
    if noun is None:
        yield from _it_happened(job, hit)
        return
    before, after = line.before("(@edit.epithet)+", noun.start), line.at("@edit.softener", noun.end)
    phrase = Hit((before or noun).start, (after or noun).end, {"noun": (noun.start, noun.end)})
    if opens_headline(scene, phrase.start):
        yield from name_in_headline(job, phrase)
    elif is_in(article_in(line, phrase.start - 1) or line.key(phrase.start - 1), "@edit.definite"):
        yield from _in_a_sentence(job, phrase)
    elif _is_announced(scene, phrase):
        yield from appended(job)


def _it_happened(job: Job, hit: Hit) -> Iterator[str]:
    """Anything may be meant by "È successo ieri", so it needs the town or the user's word."""
    scene = job.scene
    happens = job.line.at(f"(il fatto|l' episodio|tutto)? ({_HAPPENS})", hit.start)
    if happens and (scene.is_at_home or scene.is_confirmed):
        whole = (happens.start, happens.end)
        yield from list(_he_killed(job, whole, happens, Verb("uccis"), [job.naming.victim])) or appended(job)


def _is_announced(scene: Scene, phrase: Hit) -> bool:
    """As in "Un omicidio, avvenuto ieri" or "Si tratta di omicidio-suicidio", and not as a guess."""
    line, (start, _) = scene.line, scene.statement(phrase.start)
    if line.at("@murder_suicide", phrase.parts["noun"][0]):
        return bool(
            line.before("(è|(è|era) stato|si tratta di|si è trattato di) (un)? (caso di)?", phrase.start)
        )
    is_told = line.at(f"(@edit.epithet)? (,)? (@happened|{_HAPPENS}|@in|@a)", phrase.end)
    shakes_the_town = scene.is_at_home and line.at(
        "@have (sconvolto|scosso|colpito|insanguinato)", phrase.end
    )
    opens = line.fills("(è stat[oa]|si tratta di)? (un|una|un')", start, phrase.start)
    return bool(opens and (is_told or shakes_the_town))


def _in_a_sentence(job: Job, phrase: Hit) -> Iterator[str]:
    scene, line, noun = job.scene, job.line, phrase.parts["noun"][0]
    her = owner_of(scene, phrase.end)
    follows = line.before(_HAPPENS, phrase.start - 1)
    happens = line.at(_HAPPENS, description_end(scene, her) if her else phrase.end) or follows
    is_told = bool(happens or line.at(",? @happened|risale", phrase.end)) or is_of_town(scene, phrase.end)
    if has_no_subject(scene) and not follows:
        return  # "Dopo il delitto è fuggito" is about him already
    if line.key(noun) == "femminicidio" and not (her or is_told):
        return  # it also names the phenomenon
    edits = list(_as_a_verb(job, phrase, happens)) if happens else []
    if not edits and her:
        edits += (
            _by_his_hand(job, her.end) if line.key(noun) == "uccisione" else beside_its_owner(job, phrase)
        )
    elif not edits and not is_reported(scene) and not line.has("@edit.one_of_a_series", phrase.start, noun):
        edits += (_committed if line.at("@act !(-|suicidio)", noun) else _as_a_murder)(
            _unambiguous(job), phrase
        )
    may_append = is_told or line.at("@murder_suicide", noun) or not job.naming.tells_the_deed
    if may_append and not edits and not her:
        edits += appended(job)
    yield from edits


def _as_a_verb(job: Job, phrase: Hit, happens: Hit) -> Iterator[str]:
    """Turns "L'omicidio di Anna è avvenuto ieri" into "Il marito ha ucciso Anna ieri"."""
    scene, line, article = job.scene, job.line, phrase.start - 1
    her, noun = owner_of(scene, phrase.end), phrase.parts["noun"][0]
    says_more = noun > phrase.start or line.at("@murder_suicide|@attack", noun)
    is_described = her and description_end(scene, her) > her.end
    if says_more or is_described or is_in(line.key(article), "@preposition"):
        return
    whole = (min(article, happens.start), max(happens.end, her.end if her else phrase.end))
    victim: list[Piece] = without_preposition(line, her) if her else [job.naming.victim]
    yield from _he_killed(job, whole, happens, _VERBS.get(line.key(noun), Verb("uccis")), victim)


def _he_killed(job: Job, whole: Span, happens: Hit, verb: Verb, victim: list[Piece]) -> Iterator[str]:
    scene, line = job.scene, job.line
    goes_on = line.at("@di !@time|@da|per|tutto", whole[1])
    if goes_on or not job.can_go_inline or not can_change_subject(scene, *whole):
        return
    if job.is_alleged or "auxiliary" in happens.parts:
        helper = "avrebbe" if job.is_alleged else _HAS[line.key(happens.parts["auxiliary"][0])]
        does = f"{helper} {verb.participle()}"
    else:
        does = verb.singular("remote" if "remote" in happens.parts else "present")
    yield from job.draft.replace(*whole, job.he(whole[0]), does, *victim)


def _unambiguous(job: Job) -> Job:
    """Beside anyone else, "il marito" could be theirs."""
    people = job.scene.people
    has_unknown_name = any(
        end - start > 1 and not is_in(job.line.key(start - 1), "@preposition|via|piazza|viale")
        for start, end in people.places
    )
    is_alone = is_only_woman(job.scene) and all(each.may_be_her for each in people.mentions)
    return job if is_alone and not has_unknown_name else job.with_her_name()


def _by_his_hand(job: Job, at: int) -> Iterator[str]:
    has_room = _is_whole(job.scene, at) and job.line.key(at) != ","
    if has_room and not job.is_alleged and not is_reported(job.scene):
        yield from job.draft.insert(at, f"per mano {job.naming.he.after('di')}")


def _committed(job: Job, phrase: Hit) -> Iterator[str]:
    """Turns "il delitto" into "il delitto commesso dal marito"."""
    scene, line, end = job.scene, job.line, phrase.end
    if line.has("commess[oa]|compiut[oa]", end + 2) or line.has("commettere|compiere"):
        return
    ending = "a" if line.key(phrase.parts["noun"][0]) == "uccisione" else "o"
    committed = f"commess{ending} {job.naming.agent}"
    happened = line.at("(,)? <verb: avvenut[oa]|accadut[oa]|consumat*|commess[oa]> !(@di|per)", end)
    if happened and not job.is_alleged:
        yield from job.draft.replace(*happened.parts["verb"], committed)
    elif _is_whole(scene, end) and job.naming.source:
        clause = f"che {job.naming.source} sarebbe stat{ending} {committed}"
        yield from job.draft.insert(end, ",", clause, "" if scene.is_pause(end) else ",")
    elif _is_whole(scene, end) and not job.is_alleged:
        yield from job.draft.insert(end, committed)


def _as_a_murder(job: Job, phrase: Hit) -> Iterator[str]:
    """Turns "dopo la tragedia" into "dopo l'omicidio commesso dal marito", where nothing agrees with it."""
    line, article = job.line, phrase.start - 1
    preposition = split_preposition(line.key(article))[0]
    is_governed = preposition or is_in(line.key(article - 1), "@preposition")
    is_event = line.fills("(tragedia|dramma) (@edit.softener)?", phrase.start, phrase.end)
    if is_event and is_governed and _is_whole(job.scene, phrase.end) and not job.is_alleged:
        the = contract(preposition, "l'") if preposition else "l'"
        yield from job.draft.replace(article, phrase.end, f"{the}omicidio commesso {job.naming.agent}")


def _is_whole(scene: Scene, end: int) -> bool:
    """Whether the noun phrase ends here, so that what follows cannot seem to be about him."""
    line = scene.line
    if line.key(end) == ",":
        return not line.at("@found|@happened", end + 1) and not would_describe_him(scene, end)
    is_pause = scene.is_pause(end) and line.key(end) != "("
    return is_pause or scene.is_finite(end) or is_in(line.key(end), "@in|@a|si")


def opens_headline(scene: Scene, at: int) -> bool:
    follows_town = scene.line.key(at - 1) == "," and scene.people.names.get(0) == at - 1
    return follows_town or scene.opens_statement(at)


def is_of_town(scene: Scene, at: int) -> bool:
    """As after "il delitto" in "il delitto di Valdirosa"."""
    return scene.line.key(at) == "di" and scene.line.key(at + 1) in scene.people.home


def name_in_headline(job: Job, phrase: Hit) -> Iterator[str]:
    scene, line = job.scene, job.line
    her = scene.people.starting(phrase.end)
    if her and her.role == "victim" and her.preposition in (None, "di"):
        yield from list(_she_is_killed(job, phrase, her)) or appended(job)
        return
    is_whole = scene.is_pause(phrase.end) or line.at("@in|@a|@time|@su", phrase.end)
    has_better_place = line.has("@killed|@dies|@lifeless|@wounded") and scene.people.mentions
    if has_better_place or not (is_whole or is_of_town(scene, phrase.end)):
        return
    town = phrase.end + 1
    is_only_a_label = is_whole and not line.has("@edit.says_more", phrase.start, phrase.end)
    if job.is_alleged or not is_only_a_label or not is_neutral(scene, phrase.end, scene.end):
        yield from appended(job)
    elif phrase.start == 0 and line.at("a|ad", phrase.end) and scene.people.names.get(town) == scene.end:
        yield from job.draft.replace(0, scene.end, (town, scene.end), ",", _he_kills(job))
    else:
        yield from job.draft.replace(phrase.start, phrase.end, _he_kills(job))


def _she_is_killed(job: Job, phrase: Hit, her: Mention) -> Iterator[str]:
    is_alone = job.scene.is_pause(her.end) and len(job.scene.case.victims) == 1
    if is_alone and not job.is_alleged and not job.line.has("@killed|@edit.says_more"):
        name = job.naming.names.of(job.scene.case.victim) or (her.start + bool(her.preposition), her.end)
        yield from job.draft.replace(phrase.start, her.end, name, f"uccisa {job.naming.agent}")


def _he_kills(job: Job) -> str:
    naming, case = job.naming, job.naming.case
    she = Nominal(case.she_is or "", "f")
    is_hers_alone = str(she) != str(naming.he)  # "l'amante" is either
    is_secret = case.perpetrator in naming.names.secret
    if naming.by_relationship and case.she_is and is_hers_alone and not is_secret:
        return f"{'donna' if case.gender == 'f' else 'uomo'} uccide {she}"
    return f"{naming.he} uccide {naming.victim}"
