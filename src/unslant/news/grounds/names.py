"""Which of the card's names a suggestion may add.

Never that of a minor (DPR 448/1988, art. 13) or of a survivor of sexual violence (Criminal Code,
art. 734-bis). A card need not tell either, so a name is added only as the text already prints it.
"""

from collections.abc import Iterator, Sequence

from unslant.italian.patterns import Hit, Line, is_in
from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.flags.minors import is_minors_name, mentions_minor
from unslant.news.grounds.outcome import tells_her_death
from unslant.news.scenes.scene import Names, Scene

_JUVENILE = """minoril[ei]|(dei|per i) (minori|minorenni)|(epoca|allora|era|ancora) minorenne
    |compir* (18|diciotto)|ipm|beccaria|nisida|casal del marmo|ferrante aporti"""
_YOUNG = """(18|diciotto) anni|minoril[ei]|minori|minorenn[ei]|maggiorenne|maggiore età|ragazz*
    |giovanissim[oa]|fidanzatin*|adolescen*|student*|alunn*|liceal[ei]|liceo|scuola|classe|nat[oa] nel 20*
    |ipm|comunità"""
_OF_AGE = "(1[89]|[23456789][0123456789])"
_SEXUAL = "@abused|sessual[ei]|stupr*|abus*|molesti*|violentat*"
# Relationships that only an adult has, and those that only an adult woman has.
_HE_IS_ADULT = "marito|moglie|coniuge|padre|madre|patrigno|matrigna|nonn[oa]|suocer[oa]|genero|nuora"
_SHE_IS_ADULT = "marito|moglie|coniuge|figli[oa]|figliastr[oa]|genero|nuora"


def printable_names(scenes: Sequence[Scene], case: Case) -> Names:
    """Where the text speaks of anyone young, a name also needs a sign that its bearer is of age."""
    has_youth = any(mentions_minor(scene) or scene.line.has(_YOUNG) for scene in scenes)
    was_a_boy = any(scene.line.has(_JUVENILE) for scene in scenes)
    may_live = case.outcome == "survived" or (case.outcome is None and not tells_her_death(scenes))
    texts = (*(scene.line for scene in scenes), *(Line(person.charge or "") for person in case.each))
    is_survivor = may_live and any(text.has(_SEXUAL) for text in texts)
    people = _by_relationship_adult(case)
    printed, secret = {}, set()
    may_be_a_girl = has_youth and not case.victims and not is_in(case.relationship_noun or "", _SHE_IS_ADULT)
    for name, is_adult in people.items():
        is_hers = name in case.victims
        places = list(_places(scenes, name, [other for other in people if other != name]))
        may_be_minor = has_youth and not is_adult and not any(_is_of_age(*place) for place in places)
        is_minor = case.is_minor(name) or any(is_minors_name(*place) for place in places)
        may_be_a_girl = may_be_a_girl or (is_hers and (is_minor or may_be_minor))
        is_unseen = not places and (may_be_minor or (is_hers and may_live))
        if is_minor or is_unseen or (is_survivor if is_hers else was_a_boy):
            secret.add(name)
        elif not may_be_minor and not may_live:  # she may have survived more than the text tells
            printed[name] = _as_printed(name, places, is_hers=is_hers)
    if not secret.isdisjoint(case.victims):  # the name of her father or her partner would give her away
        printed = {name: words for name, words in printed.items() if name in case.victims}
    return Names(tuple(each for each in printed.items() if each[1]), frozenset(secret), not may_be_a_girl)


def _by_relationship_adult(case: Case) -> dict[str, bool]:
    """Each name on the card, and whether the relationship shows an adult."""
    is_wife_or_mother = is_in(case.relationship_noun or "", _SHE_IS_ADULT)
    return {name: at == 0 and is_wife_or_mother for at, name in enumerate(case.victims)} | {
        person.perpetrator: is_in(person.relationship_noun or "", _HE_IS_ADULT)
        for person in case.each
        if person.perpetrator
    }


def _is_of_age(scene: Scene, name: Hit) -> bool:
    line = scene.line
    follows = line.at(f"(,|\\(|aveva|ha) (di)? {_OF_AGE} (anni|,|\\))", name.end)
    return bool(follows or line.before(f"di {_OF_AGE} anni ,", name.start))


def _as_printed(name: str, places: Sequence[tuple[Scene, Hit]], *, is_hers: bool) -> str:
    """Whole, or her first name, or his surname. "Paolo Ferrante" may be another than Gian Paolo."""
    words = max((scene.line.keys[hit.start : hit.end] for scene, hit in places), key=len, default=())
    short = name.split()[0 if is_hers else -1]
    return name if set(keys(name)) == set(words) else short if keys(short) == words else ""


def _places(scenes: Sequence[Scene], name: str, others: Sequence[str]) -> Iterator[tuple[Scene, Hit]]:
    """Where the text has this name, or a part of it that is nobody else's."""
    for scene in scenes:
        for start, end in scene.people.names.items():
            words = set(scene.line.keys[start:end])
            if words <= set(keys(name)) and not any(words <= set(keys(other)) for other in others):
                yield scene, Hit(start, end, {})
