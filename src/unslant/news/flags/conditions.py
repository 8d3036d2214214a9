"""The tests that a rule can name under `when`: what a pattern of words cannot see, such as who is a minor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from unslant.italian.tokens import keys
from unslant.news.case import Case, kinships, listed
from unslant.news.modality import gives_other_cause, is_denied
from unslant.news.participants import agent_of, has_no_subject, shows_perpetrator, subject_of, women_in
from unslant.news.patterns import Hit, is_in
from unslant.news.relevance import mentions_person
from unslant.news.scene import Scene


def mentions_minor(scene: Scene) -> bool:
    first_names = (keys(name)[0] for name in listed(scene.case.minors))
    return scene.line.has("@flags.minor") or any(name in scene.line.keys for name in first_names)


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
    if not scene.line.before("(@flags.minor) (,|di nome|si chiama|si chiamava)?", name.start):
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
    return not is_a_parent and line.at("@flags.described_as", end) is not None


Condition = Callable[[Scene, Hit], bool]


def _unquoted(scene: Scene, hit: Hit) -> bool:
    return hit.start not in scene.quoted


def _a_killing(scene: Scene, hit: Hit) -> bool:
    is_other = gives_other_cause(scene) or scene.line.has("@generic|@fiction")
    return not is_other and not is_denied(scene, hit.end - 1)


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
    helpers = "stat[ae]|@have|aver*|essere|esser|ven[ing]*|vien*|verr*|fu|furono|@found"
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
    """Of those whom the sentence names, or else of everyone on the card."""
    return any(each.status != "convicted" for each in _meant(scene))


def _cleared(scene: Scene, hit: Hit) -> bool:
    """And the sentence does not say so, nor put the charge in the past."""
    is_his = scene.people.with_role("perpetrator", "culprit", "man") or has_no_subject(scene)
    is_past = scene.line.has("@flags.clears_him") or scene.line.before("era (stato)?|fu|venne", hit.start)
    return bool(is_his) and not is_past and any(each.status == "cleared" for each in _meant(scene))


def _meant(scene: Scene) -> Sequence[Case]:
    return [each for each in scene.case.each if mentions_person(scene, each)] or scene.case.each


def _has_card(scene: Scene, hit: Hit) -> bool:
    return replace(scene.case, outcome=None) != Case()  # a text gives the outcome even without a card


def _as_fact(scene: Scene, hit: Hit) -> bool:
    line = scene.line
    has_source = any(
        not line.before("@article|@a|@in", each.start) or line.key(each.start) != "secondo"
        for each in line.find("@flags.alleged", 0, hit.end)
    )
    return (
        not has_source and not line.has("@flags.source_follows", hit.end) and not is_denied(scene, hit.start)
    )


def _by_a_person(scene: Scene, hit: Hit) -> bool:
    """Not "la notizia ha colpito la madre"."""
    line = scene.line
    if "verb" in hit.parts:
        return _person_agent(scene, hit)
    is_literal = line.has("@flags.only_of_violence", hit.start, hit.end) or line.has("@weapon|@blow")
    has_doer = bool(scene.people.with_role("perpetrator", "culprit", "man"))
    return (is_literal and shows_perpetrator(scene)) or (has_doer and not gives_other_cause(scene))


def _affirmed(scene: Scene, hit: Hit) -> bool:
    return not scene.line.has("@negation", scene.clause_start(hit.start), hit.start)


def _of_a_person(scene: Scene, hit: Hit) -> bool:
    """Not "cucina francese", nor "l'avvocato Russo"."""
    line = scene.line
    is_surname = hit.start > 0 and line.tokens[hit.start].text.istitle() and not line.text.istitle()
    is_mention = any(each.start <= hit.start <= each.end for each in scene.people.mentions)
    leads = "@article|@preposition|,|è|era|origin[ei]|nazionalità|cittadin[oaie]|etnia|@aged|anni"
    is_described = hit.start == 0 or is_mention or is_in(line.key(hit.start - 1), leads)
    return hit.end - hit.start > 1 or (
        is_described and not (is_surname and not scene.is_pause(hit.start - 1))
    )


def _of_the_victim(scene: Scene, hit: Hit) -> bool:
    """Other women die too, of nobody's doing."""
    subject = subject_of(scene, hit.parts["verb"][0]) if "verb" in hit.parts else None
    return not (subject and subject.mention and subject.mention.role == "other") or scene.line.has(
        "@violence"
    )


def _mentions_her(scene: Scene, hit: Hit) -> bool:
    return scene.people.may_include_her


CONDITIONS: dict[str, Condition] = {
    "unquoted": _unquoted,
    "a-killing": _a_killing,
    "perpetrator-hidden": _perpetrator_hidden,
    "of-a-woman": _of_a_woman,
    "no-agent": _no_agent,
    "person-agent": _person_agent,
    "no-auxiliary": _no_auxiliary,
    "not-convicted": _not_convicted,
    "cleared": _cleared,
    "has-card": _has_card,
    "as-fact": _as_fact,
    "by-a-person": _by_a_person,
    "of-a-person": _of_a_person,
    "affirmed": _affirmed,
    "of-the-victim": _of_the_victim,
    "mentions-her": _mentions_her,
    "a-minor": is_minors_name,
    "near-a-minor": lambda scene, _: mentions_minor(scene),
}
