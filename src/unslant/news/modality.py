"""How a sentence tells of a death: as true, denied, doubted, or in someone else's words."""

from unslant.news.patterns import Hit, is_in
from unslant.news.people import Mention
from unslant.news.scene import Scene, cached

_UNREAL = """se|qualora|chi|come|rischi*|evita*|minacci*|paura|tem[eo]*|invece di|quasi|per poco|poteva|potuto
    |(eventualità|possibilità|voc[ei]|tesi|idea|notizia) che"""
_FIGURATIVE = """social|web|critiche|verbalmente|moralmente|orgoglio|anima|sentimenti|comunque
    |@killed (due volte|una seconda volta|dentro|di nuovo|ancora|un' altra volta)"""
_SURVIVES = """sopravvi*|si è salvata|fuori pericolo|pericolo di vita|dimessa|guarir*|se la caverà|prognosi
    |tentat[oa]|sfiorat[ao]"""
_BY_THEIR_OWN_HAND = """si (è|era|sarebbe|sia|fosse) (@adverb)?
    (@violent_deed|@wounded|tolt[ao]|lanciat[ao]|gettat[ao]|buttat[ao]|sparata)"""
_NOT_THE_WRITERS_CLAIM = "@first_person|\\?|- (@have)? @saying"
_ATTRIBUTES = """secondo|stando|a (detta|parere|giudizio|dire)|versione|^ per @article !@time _
    |in base @a|@da @article? prim[aeio] (ricostruzion[ei]|accertament[oi]|esam[ei]|rilievi)
    |(^|,) (parla)? @article? (difesa|autopsia|procura|perizia|@bystander) :"""
_NEGATION_IN_MID_AIR = "@negation (@auxiliary|@modal|stat[aeoi]|essere)+ ,|né|nemmeno|neppure|neanche"
_ONLY_HEDGES = "pare|sembr*|secondo quanto (si è)? (appreso|emerso)"
_THE_ACCUSERS = "(secondo|stando) (!prim[aeio] _){0,4} @investigators"


@cached
def gives_other_cause(scene: Scene) -> bool:
    """Suicide, accident or illness."""
    line = scene.line
    return line.has(_BY_THEIR_OWN_HAND) or any(
        not line.before("@murder_suicide", hit.end) and not line.before("si (è|sono|erano)", hit.start)
        for hit in line.find("@other_cause")
    )


def is_denied(scene: Scene, at: int) -> bool:
    """A negation reaches past a comma only into a clause with "che", or to finish its own verb."""
    line, (start, _) = scene.line, scene.statement(at)
    comma = max((each for each in range(start, at) if line.key(each) == ","), default=start)
    is_interrupted = line.has(_NEGATION_IN_MID_AIR, start, at)
    reaches = is_interrupted or line.has("che", comma, at)
    return line.has("@negation", start if reaches else comma, scene.clause_end(at + 1) + 1)


def is_unreal(scene: Scene, at: int) -> bool:
    """Supposed, feared or threatened."""
    return scene.line.has(_UNREAL, scene.statement(at)[0], at)


def is_told_as_true(scene: Scene, at: int) -> bool:
    """By the writer, of a real death that is known to be a killing."""
    line = scene.line
    is_aside = line.keys[:at].count("(") > line.keys[:at].count(")")
    if is_aside or at in scene.quoted or scene.says(_NOT_THE_WRITERS_CLAIM) or is_denied(scene, at):
        return False
    if is_unreal(scene, at) or line.has(f"@unsolved|@generic|@fiction|{_SURVIVES}|{_FIGURATIVE}"):
        return False
    return not gives_other_cause(scene)


def is_reported(scene: Scene) -> bool:
    """In the mouth of someone who may never have accused him."""
    line = scene.line
    if scene.context.is_hearsay or any(_is_speaker(scene, each) for each in scene.people.with_role("other")):
        return True
    return any(_is_speech(scene, hit) for hit in line.find(f"{_ATTRIBUTES}|@saying|<verb: _> che"))


def _is_speaker(scene: Scene, mention: Mention) -> bool:
    """As in "La sorella: …" and "…, accusa la sorella"."""
    line = scene.line
    is_labelled = line.key(mention.end) == ":" and scene.clause_start(mention.start) == mention.start
    closes_an_aside = scene.is_pause(mention.end) and line.before(
        ", (così|(ne|lo)? (@auxiliary)? _)", mention.start
    )
    return not mention.preposition and bool(is_labelled or closes_an_aside)


def _is_speech(scene: Scene, hit: Hit) -> bool:
    line = scene.line
    if line.at(f"{_ONLY_HEDGES}|{_THE_ACCUSERS}", hit.start) or line.key(hit.start - 1) == "si":
        return False
    if "verb" in hit.parts:  # sapeva che, ha scoperto che
        is_verb = scene.is_finite(hit.start) or line.before(
            "@have|fa|fanno|far*|fatto|lascia*|a|per", hit.start
        )
        return bool(is_verb) and not is_in(line.key(hit.start), "@auxiliary|risulta")
    if not is_in(line.key(hit.start), "@saying") or line.key(hit.end) == "che":
        return True
    return scene.is_finite(hit.start) or bool(line.before("@have _?|(è|come|quanto) (stato)?", hit.start))
