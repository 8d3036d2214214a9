"""What a text says of the proceedings against one person, where that is less than his card says."""

from collections.abc import Iterator, Sequence

from unslant.news.case import DEEDS, Case, Status, deeds_charged
from unslant.news.evidence.outcome import tells_a_killing
from unslant.news.patterns import Hit
from unslant.news.relevance import mentions_person
from unslant.news.scene import Scene

_CLEARED = """assolt[oaie]|assolve|assolse|assolsero|assolvono|prosciolt[oaie]|proscioglie|scagion*
    |archiviat[oaie]|archivia|archiviò|non (aver|avere|ha) commesso il fatto
    |fatto non (sussiste|costituisce)|non luogo a procedere|non (imputabile|punibile|doversi procedere)
    |prescritt[oi]|riconosciuto (_){0,2} (estraneo|innocente)|sospetti (_){0,4} caduti|accusa (è)? crollata
    |(ottenuto|accolt[ao]) (_){0,3} revisione|cancellat[oa] (la condanna|l' ergastolo)|errore giudiziario
    |ingiusta detenzione|(è|era) (stato|risultato) (_){0,2} (innocente|estraneo|non colpevole)
    |dichiarato non colpevole|(uscito|esce|fuori) dall' (inchiesta|indagine)
    |(cad[eo]*|cadut[ae]) (l'|le|ogni|tutte le) accus[ae]|accus[ae] (_){0,5} cadut[ae]
    |annullat[ao] (_){0,5} senza rinvio|revocat[ao] la condanna|non (è stato|fu) lui
    |vero (colpevole|assassino|autore|responsabile)"""
_A_CLEARING = "assoluzione|proscioglimento|archiviazione|prescrizione"
_ONLY_ASKED = """(chie[ds]*|richiest*|istanza|punta*|spera*|invoca*|oppo[ns]*|contro|respint*|rigett*
    |rischi*) (_){0,4}|(annull*|ribalt*|impugn*|niente|nessuna) (l'|la sentenza di)?"""
_CONVICTS = "condann*|ergastolo|scont*"
_OVERTURNED = "(primo|secondo) grado|in appello|inizialmente|in un primo (momento|tempo)"

_FINAL = """definitiv[oaie]|definitivamente|irrevocabile|in giudicato|sconta|scontando|scontato|(cassazione
    |suprema corte) (_){0,3} (confermat[oa]|conferma|respint[oa]|respinge|rigettat[oa]|chius[oa]|chiude)"""
_NOT_FINAL = """non (_){0,3} (definitiv[oaie]|irrevocabile|in giudicato)|(attesa|prima|fino|finché|quando
    |se|serve|occorre|manca|senza|diventerà|diventi|diverrà|sarà) (_){0,4} (definitiv[oaie]|irrevocabile)"""
_UNDER_APPEAL = """(primo|secondo) grado
    |(in|d'|farà|faranno|annuncia*|presentat[oa]|presenter*) appello !(@a|@di)|^ appello|ricors[oi]
    |ricorrer*|impugn[ae]r*|motivazioni|cassazione|gup|abbreviato|provvisionale
    |(ieri|oggi) (_){0,6} condannat[oa]|condannat[oa] (ieri|oggi)"""
_ANNULLED = """(cassazione|corte) (_){0,2} (cancellat[oa]|azzerat[oa]|annullat[oa]) tutto
    |(condanna|sentenza) (_){0,2} revocata|annull* (_){0,4} (condanna|sentenza|ergastolo|rinvio)
    |(condanna|sentenza) (_){0,3} annullata|appello bis|da rifare"""
_PENDING = """(è|resta|rimane|risulta) (ora|ancora|tuttora)? (accusat[oa]|imputat[oa]|(a|sotto) processo
    |alla sbarra)|presunt[oa] @culprit|rinvi* a giudizio|attesa di (giudizio|processo)|custodia cautelare
    |stato di (fermo|arresto)|(chiede|chiesto) (l' ergastolo|la condanna|@numeral anni|il processo)
    |requisitoria|(prossima|prima) udienza (_){0,2} *rà|(sentenza|verdetto) (è)? (attes[oa]|previst[oa])
    |processo (_){0,2} (*rà|in corso)|interrogatorio di garanzia|convalida|camera di consiglio
    |mandato di (cattura|arresto)|(arrestat[oa]|fermat[oa]) (ieri|oggi|stamattina|stanotte)
    |(dovrà|deve) rispondere"""
_INVESTIGATED = """indagat[oa]|sotto (inchiesta|indagine)|(avviso|informazione) di garanzia|atto dovuto
    |registro degli indagati|sospettat[oa]|archiviazione"""
_CHARGED = """arrest*|fermat[oa]|fermo|accusat[oa]|accus[ae]|imputat[oa]|process[oi]|giudizio|carcere|cella
    |manette|confess*|ammesso|condann*|ergastolo"""
_RETRACTS = "ritratta*|non (@have)? (mai)? confessato|nessuna confessione|ritirato la confessione"
_DENIES = (
    "nega|negato|si (è)? (sempre)? (dichiar*|proclam*|profess*|dice) innocente|respin* (ogni|le|l') accus[ae]"
)
_HE_IS_DEAD = """@murder_suicide|si (è|era) (poi|quindi)? (tolto la vita|suicidato|ucciso|impiccato)
    |morte del reo|si (uccide|suicida|toglie la vita|uccise|suicidò|tolse la vita)|morto suicida"""

_UNMEANT = """omicidio (colposo|preterintenzionale|stradale|del consenziente)
    |(istigazione|aiuto|induzione) al suicidio|morte (come|in) conseguenza di altro (reato|delitto)
    |eccesso colposo"""
_LESSER = """(tentato|tentativo di) (omicidio|femminicidio)|maltrattamenti|stalking|atti persecutori
    |lesioni|minacce|omissione di soccorso|favoreggiamento
    |(occultamento|soppressione|vilipendio|distruzione) di cadavere|abbandono di (persona)? incapace
    |violenza (sessuale|privata)|stupro|sequestro di persona|spaccio|calunnia|falsa testimonianza
    |false (dichiarazioni|informazioni)|(detenzione|porto) (abusiv[oa]|illegale)|omessa custodia"""
_A_CHARGE = (
    "@legal_step|accus[ae]|imputazione|reat[oi]|rispond*|contest*|process[oi]|giudizio|patteggi*|reclusione"
)
_BY_ANOTHERS_HAND = """mandant[ei]|sicari*|killer (a pagamento|professionista)
    |su (commissione|ordine|incarico)|commissionat[oa]|commissionò|assoldat[oai]|assoldò|ingaggiat[oai]
    |esecutor[ei] material[ei]|istigator[ei]|(fatt[ao]|fece|far|farla) (uccidere|ammazzare|assassinare)
    |ordin[aò]* (l'|il|di) (@act|uccider*)|complic[ei] !(@article)|in concorso|(per|di) concorso
    |(da|il) palo"""
_RULED_OUT = "(esclu*|nessun*|senza|niente) (_){0,4} (complic[ei]|mandant[ei]|sicari*)"
_A_PLEA = "difesa|difensor[ei]|tesi|chie[ds]*|esclu*|respint*"
_EARLIER = "@earlier|denunci*|querel*|(era|aveva) (_)? (stato|scontato|patteggiato)"
_MAX_COUNTS = 3  # of a charge


def weaker_status(scenes: Sequence[Scene], status: Status) -> tuple[Status, Scene] | None:
    """The weakest status that the text tells of, and the sentence that does."""
    told = _weaker_statuses(scenes, status)
    return next(((weaker, scene) for weaker, scene in told if scene and weaker != status), None)


def lesser_charge(scenes: Sequence[Scene], person: Case) -> tuple[str, Scene] | None:
    """A killing that was not meant is never the murder; a lesser crime may be one count among others."""
    if "killing" not in (deeds_charged(person.charge) if person.charge else DEEDS):
        return None
    charges = [scene for scene in scenes if scene.line.has(_A_CHARGE)]
    if any(map(tells_a_killing, scenes)):
        charges = [scene for scene in charges if not scene.line.has(_EARLIER)]
    is_for_killing = any(
        not scene.line.before("(non|nessun*|tentato|tentativo|esclus*|cadut[ae]) (_){0,3}", hit.start)
        for scene in charges
        for hit in scene.line.find("@act|ergastolo|uccis[ao]|uccid*")
    )
    stated = [scene for scene in scenes if not (is_for_killing and _is_only_a_plea(scene))]
    told = [(scene, hit) for scene in stated for hit in scene.line.find(_UNMEANT)]
    told += [(scene, hit) for scene in charges if not is_for_killing for hit in scene.line.find(_LESSER)]
    counts = dict.fromkeys(" ".join(scene.line.keys[hit.start : hit.end]) for scene, hit in told)
    charge = ", ".join(list(counts)[:_MAX_COUNTS])
    is_as_expected = (
        person.outcome == "survived" and not person.charge and "wounding" in deeds_charged(charge)
    )
    return (charge, told[0][0]) if told and not is_as_expected else None


def _is_only_a_plea(scene: Scene) -> bool:
    return scene.line.has(_A_PLEA) and not scene.line.has(
        "accolt[oa]|accogl*|derubric*|riqualific*|@legal_step"
    )


def other_role(scenes: Sequence[Scene], person: Case, case: Case) -> Scene | None:
    """The sentence that tells of a second hand which the card lacks, or gives its principal another part."""
    if person.role != "principal":
        return None
    if len(case.each) == 1:
        return _first([each for each in scenes if not each.line.has(_RULED_OUT)], _BY_ANOTHERS_HAND)
    if all(each.role == "principal" for each in case.each):
        return _first(scenes, "mandant[ei]|sicari*")
    alone = [scene for scene in scenes if sum(mentions_person(scene, each) for each in case.each) == 1]
    return _first([each for each in alone if mentions_person(each, person)], "come _? (mandante|complice)")


def tells_of_a_final_sentence(scenes: Sequence[Scene], saying: str = "_") -> bool:
    """An acquittal can be final too. `saying` is what the same clause must hold."""
    clauses = (
        (scene.line, _clause(scene, hit))
        for scene in scenes
        for hit in scene.line.find(_FINAL)
        if hit.start not in scene.quoted
    )
    return not _first(scenes, _NOT_FINAL) and any(
        line.has(_CONVICTS if line.has(f"{_CLEARED}|{_A_CLEARING}") else saying, *clause)
        and not line.has(f"{_CLEARED}|{_A_CLEARING}", *clause)
        for line, clause in clauses
    )


def _weaker_statuses(scenes: Sequence[Scene], status: Status) -> Iterator[tuple[Status, Scene | None]]:
    """The weakest first, each with the sentence that tells of it."""
    is_final = tells_of_a_final_sentence(scenes)
    is_sentenced = (
        is_final or _first(scenes, "condannat[oa]|condanna|ergastolo", unless_asked=True) is not None
    )
    is_convicted = status == "convicted" and tells_of_a_final_sentence(scenes, _CONVICTS)
    may_be_overturned = is_convicted and not _first(scenes, "revisione")
    yield "cleared", next((each for each in scenes if _clears(each, may_be_overturned)), None)
    if status == "investigated":
        return
    is_dead = _first(scenes, _HE_IS_DEAD, unless_asked=True)
    if not is_sentenced and not is_dead and not _first(scenes, _CHARGED, unless_asked=True):
        yield "investigated", _first(scenes, _INVESTIGATED)
    yield "investigated", _first(scenes, "(chiede|chiesto|richiesta) (l'|di) archiviazione")
    if not is_sentenced:
        yield "dead", is_dead
    if status == "confessed":
        has_confessed = _first(scenes, "confess*|ammesso|ammette") is not None
        yield "accused", _first(scenes, _RETRACTS) or (None if has_confessed else _first(scenes, _DENIES))
    if status in ("sentenced", "convicted") and not is_final:
        yield "accused", _first(scenes, _ANNULLED) or (None if is_sentenced else _first(scenes, _PENDING))
    if status == "convicted" and not is_final:
        appeal = _first(scenes, _NOT_FINAL) or _first(scenes, _UNDER_APPEAL) or _first(scenes, _PENDING)
        is_judged = is_sentenced or _first(scenes, "sentenza|pena|reclusione|(primo|secondo) grado")
        yield "sentenced" if is_judged else "accused", appeal


def _clears(scene: Scene, may_be_overturned: bool) -> bool:
    line = scene.line
    told = [
        hit
        for hit in line.find(_CLEARED)
        if not line.before("(non|mai|essere|venire|se) (_){0,2}", hit.start)
    ]
    is_granted = line.has("accolt[oa]|accoglie|dispost[oa]|ottenut[oa]")
    told += [hit for hit in line.find(_A_CLEARING) if is_granted or not line.before(_ONLY_ASKED, hit.start)]
    told = [hit for hit in told if not _is_of_another_matter(scene, hit)]
    return any(not (may_be_overturned and line.has(_OVERTURNED, *_clause(scene, hit))) for hit in told)


def _is_of_another_matter(scene: Scene, clearing: Hit) -> bool:
    """Her old complaint was shelved, or he was acquitted of a lesser count."""
    line = scene.line
    is_complaint = line.before("(denunci[ae]|querel[ae]|espost[oi]) (_|,){0,6}", clearing.start)
    is_lesser = line.at(f"(@da|per) (l'|il)? ((accusa|reato) di)? ({_LESSER})", clearing.end)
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
                f"{_ONLY_ASKED}|(non|né) (_){{0,3}}", hit.start
            )
            if not (unless_asked and is_asked):
                return scene
    return None
