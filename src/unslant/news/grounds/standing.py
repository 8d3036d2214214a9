"""Whether the card still stands, once all that the text says of him and of the inquiry is read.

There is no end to the ways of telling that a man was cleared, or was only the instigator. So nothing
here looks for them: a sentence on him or on the inquiry must be known to agree with the card, or the user
is asked.
"""

from collections.abc import Sequence

from unslant.news.case import Case
from unslant.news.grounds.outcome import harms
from unslant.news.grounds.proceedings import tells_of_a_final_sentence
from unslant.news.italian.patterns import is_in
from unslant.news.scenes.agents import shows_perpetrator
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import has_no_subject

_OF_THE_INQUIRY = """@legal_step|@culprit|@unsolved|@other_cause|giudic*|giudiz*|giur[ai]*|corte
    |tribunale|toghe|sentenz[ae]|verdett[oi]|process*|udienz[ae]|aula|gip|gup|pm|procur*|magistrat*
    |inchiest[ae]|indagin[ei]|fascicol[oi]|accus*|imputa*|addebit*|reat[oi]|pena|reclusione|prov[ae]
    |indizi*|dna|impront[ae]|periz*|perit[oi]|autopsia|esam[ei]|avvocat[oi]|difesa|difensor[ei]|legal[ei]
    |ricors[oi]|appello|cassazione|assise|inquirenti|investigator[ei]|colpa|responsabil[ei]|verità
    |in realtà|fals[oaie]|smenti*|bufala|errore|scambio|equivoco|grilletto|libertà|viva"""
_TURNS = """@negation|@unsolved|@other_cause|ma|però|invece|tuttavia|eppure|senza !vita|solo|soltanto
    |altr[oaie]|altrove|ver[oa]|liber*|innocen*|estrane*|estero|fuori|lontano|insieme|assieme|entrambi|due
    |allora|inizialmente|ingiust*|errore|fino"""
_AGREES = """arrest*|fermat[oa]|fermo|manette|carcere|cella|confess*|ammess[oa]|condann*|ergastolo
    |accusat[oa]|imputat[oa]|indagat[oa]|costituit[oa]|consegnat[oa]|sconta|@violent_deed|@kills|@killed
    |@wounded|autopsia|rilievi|definitiv[oa]|indaga|indagano|lavorav*|faceva (il|l'|lo)|vivev*|abitav*
    |sposat[oi]|litigav*|@numeral anni"""
_PLAIN_VERBS = f"""{_AGREES}|è|sono|era|erano|fu|venne|ha|hanno|aveva|avevano|avrebbe|sarebbe|stat[aeoi]
    |faceva|trova|resta|scontando|portat[oa]|condott[oa]|trasferit[oa]|rinchius[oa]|bloccat[oa]
    |rintracciat[oa]|catturat[oa]|interrogat[oa]|chiamat[oa]|dispost[oa]|eseguit[oa]|coordinat[ae]|coordina
    |aggravato|premeditato|@found|@dies|@happened|picchiava|minacciava|maltrattava|perseguitava
    |denunciat[oa]"""
_MAY_BE_A_FIRST_VERDICT = "corte|tribunale|assise|giudic[ei]|giuria|@day|scors[oa]|appena"
_FOR_SOMETHING_ELSE = """(@legal_step|accusa) (_){0,4} (per|di|come) !((@article|quel|quell'
    |questo)? @possessive? (@act|@death|@attack)|aver*|@numeral|arresto|fermo|@woman)"""


def unsettling_sentence(scenes: Sequence[Scene], case: Case) -> Scene | None:
    """One that is on him or on the inquiry, and is not known to agree with `case`."""
    may_be_appealed = case.status == "convicted" and not tells_of_a_final_sentence(scenes)
    unsettling: list[Scene] = []
    was_on_him = follows_a_verdict = False
    for scene in scenes:
        is_on_him = _is_on_a_doer(scene) or (was_on_him and _goes_on(scene))
        is_verdict = may_be_appealed and scene.line.has("condann*|ergastolo|reclusione")
        is_relevant = is_on_him or scene.line.has(_OF_THE_INQUIRY) or (follows_a_verdict and not harms(scene))
        if (is_relevant and not _agrees(scene)) or (is_verdict and scene.line.has(_MAY_BE_A_FIRST_VERDICT)):
            unsettling.append(scene)
        was_on_him, follows_a_verdict = is_on_him, follows_a_verdict or is_verdict
    return min(unsettling, key=_how_telling, default=None)


def _how_telling(scene: Scene) -> tuple[bool, ...]:
    """The lowest is the one to quote."""
    is_on_him = bool(scene.people.with_role("perpetrator"))
    return not is_on_him, not scene.line.has(_TURNS), not scene.line.has(_OF_THE_INQUIRY)


def _is_on_a_doer(scene: Scene) -> bool:
    people = scene.people
    is_a_man = any(is_in(each.noun or "", "uomo|lui|uomini|ragazzo") for each in people.with_role("man"))
    has_hand = scene.line.has("@weapon|@blow") and not harms(scene) and not people.may_include_her
    return bool(people.with_role("perpetrator")) or is_a_man or has_hand or shows_perpetrator(scene)


def _goes_on(scene: Scene) -> bool:
    is_of_her = scene.people.may_include_her or any(each.victim is None for each in harms(scene))
    return scene.line.has("(gli|lo) @auxiliary|^ (gli|lo) (*no|*va|*ò)|@possessive") or (
        has_no_subject(scene) and not is_of_her
    )


def _agrees(scene: Scene) -> bool:
    """It tells his deed, a step against him or his life before, of nobody else, and has no other verb."""
    line, people = scene.line, scene.people
    if scene.quoted or line.has(_TURNS) or line.has(_FOR_SOMETHING_ELSE) or not line.has(_AGREES):
        return False
    others = [each for each in people.with_role("other") if not is_in(each.noun or "", "@bystander")]
    others += [each for each in people.with_role("man", "culprit") if is_in(each.article or "", "un*|i|gli")]
    if others or line.has("(un|uno) (@aged|giovane|@nationality)"):
        return False
    has_him = people.with_role("perpetrator", "man", "culprit") or has_no_subject(scene)
    if shows_perpetrator(scene) and not has_him and not line.has("l'|lo", 0, 3):
        return False
    plain = {at for hit in line.find(_PLAIN_VERBS) for at in range(hit.start, hit.end)}
    return all(at in plain for at in range(len(line)) if _is_verb(scene, at))


def _is_verb(scene: Scene, at: int) -> bool:
    line = scene.line
    if is_in(line.key(at), "marito|cognato|fidanzato|delitto|sabato|@time_noun|@blow|@culprit|@place_noun"):
        return False
    is_participle = line.at("@participle|*[eio]s[oa]|*[lnrt]t[oa]", at) and line.before(
        "(@auxiliary|stat[aeoi]|,|e|ed) (@adverb){0,2}", at
    )
    return scene.is_finite(at) or bool(is_participle and not scene.people.is_name(at))
