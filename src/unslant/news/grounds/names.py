"""Which of the card's names a suggestion may add.

Never that of a minor (DPR 448/1988, art. 13) or of a survivor of sexual violence (Criminal Code,
art. 734-bis). A card need not tell either, so a name is added only as the text already prints it.
"""

from collections.abc import Iterator, Sequence

from unslant.news.case import Case
from unslant.news.flags.minors import is_minors_name, mentions_minor
from unslant.news.italian.patterns import Hit, is_in
from unslant.news.italian.tokens import keys
from unslant.news.scenes.scene import Names, Scene

_YOUNG = """minoril[ei]|minori|minorenn[ei]|maggiorenne|maggiore età|ragazz*|giovanissim[oa]|fidanzatin*
    |adolescen*|student*|alunn*|liceal[ei]|liceo|scuola|classe|nat[oa] nel 20*|ipm|comunità"""
_OF_AGE = "(,|\\() (di)? (1[89]|[23456789][0123456789]) (anni|,|\\))"
_SEXUAL = "@abused|sessual[ei]|stupr*|abus*|molesti*|violentat*"
# Relationships that only an adult has, and those that only an adult woman has.
_HE_IS_ADULT = "marito|moglie|coniuge|padre|madre|patrigno|matrigna|nonn[oa]|suocer[oa]|genero|nuora"
_SHE_IS_ADULT = "marito|moglie|coniuge|figli[oa]|figliastr[oa]|genero|nuora"


def printable_names(scenes: Sequence[Scene], case: Case) -> Names:
    has_youth = any(mentions_minor(scene) or scene.line.has(_YOUNG) for scene in scenes)
    is_sexual = any(scene.line.has(_SEXUAL) for scene in scenes) or any(
        is_in(key, _SEXUAL) for person in case.each for key in keys(person.charge or "")
    )
    is_wife_or_mother = is_in(case.relationship_noun or "", _SHE_IS_ADULT)
    people = {name: at == 0 and is_wife_or_mother for at, name in enumerate(case.victims)}
    people |= {
        person.perpetrator: is_in(person.relationship_noun or "", _HE_IS_ADULT)
        for person in case.each
        if person.perpetrator
    }
    printed, secret = [], set()
    for name, is_adult in people.items():
        places = list(_places(scenes, name, [other for other in people if other != name]))
        is_adult = is_adult or any(scene.line.at(_OF_AGE, hit.end) for scene, hit in places)
        is_minor = case.is_minor(name) or any(is_minors_name(scene, hit) for scene, hit in places)
        may_live = name in case.victims and case.outcome != "killed"
        if is_minor or (has_youth and not is_adult) or (may_live and is_sexual):
            secret.add(name)
        elif places and not may_live:  # she may have survived more than the text tells
            words = max((set(scene.line.keys[hit.start : hit.end]) for scene, hit in places), key=len)
            # A desk calls him by his surname alone, but not her.
            if name not in case.victims or keys(name)[0] in words:
                printed.append((name, " ".join(word for word in name.split() if set(keys(word)) <= words)))
    is_a_girl = (has_youth and not is_wife_or_mother and not case.victims) or not secret.isdisjoint(
        case.victims
    )
    return Names(tuple(each for each in printed if each[1]), frozenset(secret), not is_a_girl)


def _places(scenes: Sequence[Scene], name: str, others: Sequence[str]) -> Iterator[tuple[Scene, Hit]]:
    """Where the text has this name, or a part of it that is nobody else's."""
    for scene in scenes:
        for start, end in scene.people.names.items():
            words = set(scene.line.keys[start:end])
            if words <= set(keys(name)) and not any(words <= set(keys(other)) for other in others):
                yield scene, Hit(start, end, {})
