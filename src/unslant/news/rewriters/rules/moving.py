"""Whether a clause can take a new subject without changing what its other words refer to."""

from unslant.news.italian.patterns import is_in
from unslant.news.scenes.scene import Scene

_LEANS_ON_SUBJECT = """@possessive|@participle|*[ae]ndo|*[ae]ndol[ae]|*[ae]ndosi|appena|insieme|assieme
    |lei|sola|viva|incinta|ancora|anche|nud[ao]|(a|ad) (soli|appena)? @numeral anni|età|@negation
    |@subordinator|@conjunction !@time|;|:|, !(@preposition|@time|@adverb|intorno|poco)"""
_HARMLESS = """@blow e @blow|@blow|tra @time e @time|@time|@place_noun|@weapon|tra il # e il #
    |@body_part e @a"""
_OPENS_A_CLAUSE = "(@saying|probabile|possibile|certo|chiaro|vero|risulta) che|dove|in cui|quando|e|ed|ma"


def can_change_subject(scene: Scene, start: int, end: int) -> bool:
    """The subject and its verb lie from `start` to `end`."""
    if scene.thread.subject_goes_on:
        return False
    return _is_neutral_lead(scene, start) and is_neutral(scene, end, scene.end)


def is_neutral(scene: Scene, start: int, end: int) -> bool:
    """Times, places and means: words that say the same whoever the subject is."""
    line = scene.line
    harmless = {at for hit in line.find(_HARMLESS, start, end) for at in range(hit.start, hit.end)}
    for at in set(range(start, end)) - harmless:
        is_verb = scene.is_finite(at) or scene.is_infinitive(at)
        if at in scene.quoted or (
            not scene.people.is_name(at) and (is_verb or line.at(_LEANS_ON_SUBJECT, at))
        ):
            return False
    return all(mention.preposition for mention in scene.people.within(start, end))


def _is_neutral_lead(scene: Scene, end: int) -> bool:
    line, people, (start, _) = scene.line, scene.people, scene.statement(end)
    if start == end:
        return not any(mention.may_be_her for mention in people.within(0, start))
    if not all(is_in(mention.noun or "", "@bystander") for mention in people.within(start, end)):
        return False
    if opener := line.before(_OPENS_A_CLAUSE, end):
        return opener.start == start or line.key(end - 1) not in ("e", "ed")
    is_dateline = people.names.get(start) == end - 1
    is_adjunct = line.at("@preposition|@time|@adverb|intorno|poco", start) is not None
    return (is_dateline or is_adjunct) and is_neutral(scene, start, end - (line.key(end - 1) == ","))
