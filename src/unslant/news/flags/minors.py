"""Which names and sentences are about someone under 18."""

from datetime import date

from unslant.italian.nouns import kinships
from unslant.italian.patterns import Hit
from unslant.italian.tokens import keys
from unslant.news.case import listed
from unslant.news.scenes.scene import Scene

_UNDER_18 = """[123456789]|1[01234567]|un|due|tre|quattro|cinque|sei|sette|otto|nove|dieci|undici|dodici
    |tredici|quattordici|quindici|sedici|diciassette"""
_MINOR = f"""@child|(({_UNDER_18}) (e|,))? (({_UNDER_18}) ann[oi]|@numeral mesi) !(fa|prima|dopo|di|@in|per)
    |[123456789]enne|1[01234567]enne|*dicenne|decenne|diciassettenne
    |(fa|frequenta) (la _ (elementare|media)|l' asilo|le (elementari|medie))"""
_DESCRIBED_AS = f"""(,|\\()? (che|che ha|@article)? (di)? (appena|soli|circa)? ({_MINOR})
    |(,|\\() ({_UNDER_18}) (,|\\))"""


def mentions_minor(scene: Scene) -> bool:
    first_names = (keys(name)[0] for name in listed(scene.case.minors))
    return scene.line.has(_MINOR) or any(name in scene.line.keys for name in first_names)


def is_minors_name(scene: Scene, name: Hit) -> bool:
    """One that the card lists under `minors`, or that stands beside a child's age."""
    line = scene.line
    if _is_listed(scene, name):
        return True
    if set(line.keys[name.start : name.end]) <= scene.people.home or line.before(
        "@in|a|ad|via|piazza", name.start
    ):
        return False
    return _follows_age(scene, name) or _precedes_age(scene, name)


def _is_listed(scene: Scene, name: Hit) -> bool:
    """A surname alone may be a parent's."""
    words, case = set(scene.line.keys[name.start : name.end]), scene.case
    is_adults = any(words <= set(keys(adult or "")) for adult in (*case.victims, case.perpetrator))
    return any(
        each[0] in words or (words <= set(each) and not is_adults) for each in map(keys, listed(case.minors))
    )


def _follows_age(scene: Scene, name: Hit) -> bool:
    if not scene.line.before(f"({_MINOR}) (,|di nome|si chiama|si chiamava)?", name.start):
        return False
    is_of_a_person = any(
        each.noun and each.start < name.start <= each.end + 1 for each in scene.people.mentions
    )
    return is_of_a_person or not scene.line.before("(ann[oi]|mesi) ,", name.start)  # Dopo 5 anni, Anna


def _precedes_age(scene: Scene, name: Hit) -> bool:
    line, end = scene.line, name.end
    while line.key(end) in ("e", "ed", ",") and end + 1 in scene.people.names:  # Ilde e Tosca, di 8 e 5 anni
        end = scene.people.names[end + 1]
    if end > name.end and not line.has("# (e|,) #", end, end + 6):
        end = name.end
    if born := line.at(",? (nat[ao] nel|classe) <year: 20*>", end):
        year = line.key(born.parts["year"][0])
        return year.isdigit() and date.today().year - int(year) < 18
    is_a_parent = line.key(name.start - 1) == "di" and line.key(name.start - 2) in kinships()
    return not is_a_parent and line.at(_DESCRIBED_AS, end) is not None
