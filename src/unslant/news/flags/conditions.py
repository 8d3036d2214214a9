"""The tests that a rule can name under `when`: what a pattern of words cannot see."""

from collections.abc import Callable

from unslant.news.case import Case, listed
from unslant.news.italian.nouns import kinships
from unslant.news.italian.patterns import Hit, is_in
from unslant.news.italian.tokens import keys
from unslant.news.scenes.agents import agent_of, shows_perpetrator
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import subject_of, women_in
from unslant.news.scenes.telling import gives_other_cause, is_denied

Condition = Callable[[Scene, Hit], bool]

_UNDER_18 = """[123456789]|1[01234567]|un|due|tre|quattro|cinque|sei|sette|otto|nove|dieci|undici|dodici
    |tredici|quattordici|quindici|sedici|diciassette"""
MINOR = f"""@child|({_UNDER_18}) ann[oi] !(fa|prima|dopo|di)|@numeral mesi !(fa|prima|dopo|di)|[123456789]enne
    |1[01234567]enne|*dicenne|decenne|diciassettenne"""
_ALLEGED = """secondo|stando|accus*|presunt*|sospett*|ipotesi|avrebbe|avrebbero|sarebbe|sarebbero|forse
    |@saying|confess*|ammesso|per @article @investigators|se|probabil*|indagat[oa]|imputat[oa]"""


def _unquoted(scene: Scene, hit: Hit) -> bool:
    return hit.start not in scene.quoted


def _a_killing(scene: Scene, hit: Hit) -> bool:
    return (
        not is_denied(scene, hit.end - 1)
        and not gives_other_cause(scene)
        and not scene.line.has("@generic|@fiction")
    )


def _perpetrator_hidden(scene: Scene, hit: Hit) -> bool:
    return not shows_perpetrator(scene)


def _of_a_woman(scene: Scene, hit: Hit) -> bool:
    """The part named `verb` has a woman as its subject; or a woman owns the part named `noun`."""
    if "noun" in hit.parts:
        end = hit.parts["noun"][1]
        owner = scene.people.starting(end)
        if owner or not scene.line.at("@di", end):
            return owner is None or owner.gender != "m"
        return any(mention.start == end + 1 for mention in women_in(scene))
    if "verb" not in hit.parts:
        return True
    subject = subject_of(scene, hit.parts["verb"][0])
    return subject is not None and (subject.mention is None or subject.mention.gender != "m")


def _agent_kind(scene: Scene, hit: Hit) -> str | None:
    agent = agent_of(scene, hit.parts.get("verb", (hit.end - 1,))[0])
    return agent.kind if agent else None


def _no_agent(scene: Scene, hit: Hit) -> bool:
    return _agent_kind(scene, hit) not in ("person", "unknown")


def _person_agent(scene: Scene, hit: Hit) -> bool:
    return _agent_kind(scene, hit) == "person"


def _no_auxiliary(scene: Scene, hit: Hit) -> bool:
    subject = subject_of(scene, hit.start)
    helpers = "stat[ae]|@have|aver*|essere|esser|venir*|vien*|ven[ng]*|fu|furono|@found"
    has_helper = subject is not None and scene.line.has(helpers, subject.verb_start, hit.start)
    return not has_helper and not _is_noun(scene, hit.start)


def _is_noun(scene: Scene, at: int) -> bool:
    """Ferita, coltellata and pugnalata are also things."""
    line = scene.line
    if not is_in(line.key(at), "@blow"):
        return line.before("@article|@demonstrative", at) is not None
    follows_her = any(mention.end == at for mention in women_in(scene))
    opens = scene.is_pause(at - 1) and line.key(at).endswith("a")
    return not (follows_her or opens or line.before("@adverb|(@killed|@wounded) (e|ed)", at))


def _not_convicted(scene: Scene, hit: Hit) -> bool:
    return scene.case.status != "convicted"


def _has_card(scene: Scene, hit: Hit) -> bool:
    return scene.case != Case()


def _as_fact(scene: Scene, hit: Hit) -> bool:
    return not scene.line.has(_ALLEGED) and not is_denied(scene, hit.start)


def _by_a_person(scene: Scene, hit: Hit) -> bool:
    if is_in(scene.line.key(hit.start), "@killed") and not _person_agent(scene, hit):
        return False
    return shows_perpetrator(scene)


def _of_a_person(scene: Scene, hit: Hit) -> bool:
    """Not "cucina francese"."""
    line = scene.line
    is_mention = any(each.start <= hit.start <= each.end for each in scene.people.mentions)
    leads = "@article|@preposition|,|è|era|origin[ei]|nazionalità|cittadin[oaie]|etnia|@aged|anni"
    return hit.start == 0 or is_mention or is_in(line.key(hit.start - 1), leads)


def _a_minor(scene: Scene, hit: Hit) -> bool:
    """The hit is a name that the card lists under `minors`, or that stands beside a child's age."""
    line, people = scene.line, scene.people
    words = set(line.keys[hit.start : hit.end])
    is_adult = any(words <= set(keys(name or "")) for name in (*scene.case.victims, scene.case.perpetrator))
    for minor in map(keys, listed(scene.case.minors)):
        if minor[0] in words or (words <= set(minor) and not is_adult):
            return True
    if words <= people.home or line.before("@in|a|ad|via|piazza|san|santa", hit.start):
        return False
    if line.before(f"({MINOR}) (,|di nome|si chiama|si chiamava)?", hit.start):
        aged = line.before("ann[oi] ,|mesi ,", hit.start)  # "Dopo 5 anni, Anna" gives no age
        noun = any(
            each.end >= hit.start - 1 and each.start < hit.start and each.noun for each in people.mentions
        )
        return not aged or noun
    is_relative = line.key(hit.start - 1) in kinships()
    is_owner = line.key(hit.start - 1) == "di" and not is_relative
    follows = line.at(f"(,|\\(|che ha)? (@article)? (di)? (appena|soli|circa)? ({MINOR})", hit.end)
    return follows is not None and not (is_owner and not line.at(", (di)? #", hit.end))


def _near_a_minor(scene: Scene, hit: Hit) -> bool:
    return scene.line.has(MINOR) or any(scene.line.has(keys(name)[0]) for name in listed(scene.case.minors))


CONDITIONS: dict[str, Condition] = {
    "unquoted": _unquoted,
    "a-killing": _a_killing,
    "perpetrator-hidden": _perpetrator_hidden,
    "of-a-woman": _of_a_woman,
    "no-agent": _no_agent,
    "person-agent": _person_agent,
    "no-auxiliary": _no_auxiliary,
    "not-convicted": _not_convicted,
    "has-card": _has_card,
    "as-fact": _as_fact,
    "by-a-person": _by_a_person,
    "of-a-person": _of_a_person,
    "a-minor": _a_minor,
    "near-a-minor": _near_a_minor,
}
