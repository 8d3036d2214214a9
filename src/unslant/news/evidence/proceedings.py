"""What a text says of the proceedings against one person, where that is less than his card says."""

from collections.abc import Iterator, Sequence

from unslant.news.case import DEEDS, Case, Status, deeds_charged
from unslant.news.evidence.outcome import tells_a_killing
from unslant.news.patterns import Hit
from unslant.news.relevance import mentions_person
from unslant.news.scene import Scene

_MAX_COUNTS = 3  # of a charge


def weaker_status(scenes: Sequence[Scene], status: Status) -> tuple[Status, Scene] | None:
    """The weakest status that the text tells of, and the sentence that does."""
    told = _weaker_statuses(scenes, status)
    return next(((weaker, scene) for weaker, scene in told if scene and weaker != status), None)


def lesser_charge(scenes: Sequence[Scene], person: Case) -> tuple[str, Scene] | None:
    """A killing that was not meant is never the murder; a lesser crime may be one count among others."""
    if "killing" not in (deeds_charged(person.charge) if person.charge else DEEDS):
        return None
    charges = [scene for scene in scenes if scene.line.has("@legal.a_charge")]
    if any(map(tells_a_killing, scenes)):
        charges = [scene for scene in charges if not scene.line.has("@legal.earlier")]
    ruled_out = "(non|nessun*|tentato|tentativo|esclus*|cadut[ae]) (_){0,3}"
    is_for_killing = any(each.line.unless_after(ruled_out, "@legal.of_a_killing") for each in charges)
    stated = [scene for scene in scenes if not (is_for_killing and _is_only_a_plea(scene))]
    told = [(scene, hit) for scene in stated for hit in scene.line.find("@legal.unmeant")]
    told += [
        (scene, hit) for scene in charges if not is_for_killing for hit in scene.line.find("@legal.lesser")
    ]
    counts = dict.fromkeys(" ".join(scene.line.keys[hit.start : hit.end]) for scene, hit in told)
    charge = ", ".join(list(counts)[:_MAX_COUNTS])
    is_as_expected = (
        person.outcome == "survived" and not person.charge and "wounding" in deeds_charged(charge)
    )
    return (charge, told[0][0]) if told and not is_as_expected else None


def _is_only_a_plea(scene: Scene) -> bool:
    return scene.line.has("@legal.a_plea") and not scene.line.has(
        "accolt[oa]|accogl*|derubric*|riqualific*|@legal_step"
    )


def other_role(scenes: Sequence[Scene], person: Case, case: Case) -> Scene | None:
    """The sentence that tells of a second hand which the card lacks, or gives its principal another part."""
    if person.role != "principal":
        return None
    if len(case.each) == 1:
        return _first(
            [each for each in scenes if not each.line.has("@legal.ruled_out")], "@legal.by_anothers_hand"
        )
    if all(each.role == "principal" for each in case.each):
        return _first(scenes, "mandant[ei]|sicari*")
    alone = [scene for scene in scenes if sum(mentions_person(scene, each) for each in case.each) == 1]
    return _first([each for each in alone if mentions_person(each, person)], "come _? (mandante|complice)")


def tells_of_a_final_sentence(scenes: Sequence[Scene], saying: str = "_") -> bool:
    """An acquittal can be final too. `saying` is what the same clause must hold."""
    clauses = (
        (scene.line, _clause(scene, hit))
        for scene in scenes
        for hit in scene.line.find("@legal.final")
        if hit.start not in scene.quoted
    )
    return not _first(scenes, "@legal.not_final") and any(
        line.has("@legal.convicts" if line.has("@legal.cleared|@legal.a_clearing") else saying, *clause)
        and not line.has("@legal.cleared|@legal.a_clearing", *clause)
        for line, clause in clauses
    )


def _weaker_statuses(scenes: Sequence[Scene], status: Status) -> Iterator[tuple[Status, Scene | None]]:
    """The weakest first, each with the sentence that tells of it."""
    is_final = tells_of_a_final_sentence(scenes)
    is_sentenced = (
        is_final or _first(scenes, "condannat[oa]|condanna|ergastolo", unless_asked=True) is not None
    )
    is_convicted = status == "convicted" and tells_of_a_final_sentence(scenes, "@legal.convicts")
    may_be_overturned = is_convicted and not _first(scenes, "revisione")
    yield "cleared", next((each for each in scenes if _clears(each, may_be_overturned)), None)
    if status == "investigated":
        return
    is_dead = _first(scenes, "@legal.he_is_dead", unless_asked=True)
    if not is_sentenced and not is_dead and not _first(scenes, "@legal.charged", unless_asked=True):
        yield "investigated", _first(scenes, "@legal.investigated")
    yield "investigated", _first(scenes, "(chiede|chiesto|richiesta) (l'|di) archiviazione")
    if not is_sentenced:
        yield "dead", is_dead
    if status == "confessed":
        has_confessed = _first(scenes, "confess*|ammesso|ammette") is not None
        denial = None if has_confessed else _first(scenes, "@legal.denies")
        yield "accused", _first(scenes, "@legal.retracts") or denial
    if status not in ("sentenced", "convicted") or is_final:
        return
    pending = _first(scenes, "@legal.pending")
    yield "accused", _first(scenes, "@legal.annulled") or (None if is_sentenced else pending)
    if status == "convicted":
        appeal = _first(scenes, "@legal.not_final") or _first(scenes, "@legal.under_appeal") or pending
        is_judged = is_sentenced or _first(scenes, "sentenza|pena|reclusione|(primo|secondo) grado")
        yield "sentenced" if is_judged else "accused", appeal


def _clears(scene: Scene, may_be_overturned: bool) -> bool:
    line = scene.line
    told = line.unless_after("(non|mai|essere|venire|se) (_){0,2}", "@legal.cleared")
    is_granted = line.has("accolt[oa]|accoglie|dispost[oa]|ottenut[oa]")
    unasked = line.unless_after("@legal.only_asked", "@legal.a_clearing")
    told += line.find("@legal.a_clearing") if is_granted else unasked
    told = [hit for hit in told if not _is_of_another_matter(scene, hit)]
    return any(
        not (may_be_overturned and line.has("@legal.overturned", *_clause(scene, hit))) for hit in told
    )


def _is_of_another_matter(scene: Scene, clearing: Hit) -> bool:
    """Her old complaint was shelved, or he was acquitted of a lesser count."""
    line = scene.line
    is_complaint = line.before("(denunci[ae]|querel[ae]|espost[oi]) (_|,){0,6}", clearing.start)
    is_lesser = line.at("(@da|per) (l'|il)? ((accusa|reato) di)? (@legal.lesser)", clearing.end)
    return bool(is_complaint and line.at("archivi*", clearing.start)) or bool(
        is_lesser and not line.has("@act")
    )


def _clause(scene: Scene, hit: Hit) -> tuple[int, int]:
    return scene.clause_start(hit.start), scene.clause_end(hit.end)


def _first(scenes: Sequence[Scene], pattern: str, *, unless_asked: bool = False) -> Scene | None:
    """`unless_asked` passes over what is quoted, denied, feared or only requested."""
    for scene in scenes:
        for hit in scene.line.find(pattern):
            is_asked = hit.start in scene.quoted or scene.line.before(
                "@legal.only_asked|(non|né) (_){0,3}", hit.start
            )
            if not (unless_asked and is_asked):
                return scene
    return None
