"""Whether a clause can take a new subject without changing what its other words refer to."""

from unslant.italian.patterns import is_in
from unslant.news.scenes.scene import Scene

_NEUTRAL = """@time|@month|@numeral|@blow_phrase|@weapon|@place_noun|@body_part|@article|@demonstrative
    |@preposition !(@numeral anni|soli|appena)|(@blow|@time|@body_part) e
    |, !(!(@preposition|@time|intorno|poco))
    |(prima|poco|intorno|circa|verso|pochi|davanti|vicino|fuori|all' interno|nei pressi|pien[oa]|più volte)
    |crudeltà|ferocia|violenza|coppia|frazione|quartiere|periferia|centro storico|(primo|secondo|terzo) piano
    |metri|passi|mani|strangolamento|soffocamento|ripetutamente|a morte|\\(|\\)"""
_OPENS_A_CLAUSE = "(@saying|probabile|possibile|certo|chiaro|vero|risulta) che|dove|in cui|quando|e|ed|ma"


def can_change_subject(scene: Scene, start: int, end: int) -> bool:
    """The subject and its verb lie from `start` to `end`."""
    if scene.thread.subject_goes_on:
        return False
    return _is_neutral_lead(scene, start) and is_neutral(scene, end, scene.end)


def is_neutral(scene: Scene, start: int, end: int) -> bool:
    """Times, places and means: words that say the same whoever the subject is."""
    line = scene.line
    neutral = {at for hit in line.find(_NEUTRAL, start, end) for at in range(hit.start, hit.end)}
    is_plain = all(at in neutral or scene.people.is_name(at) for at in range(start, end))
    return is_plain and not scene.people.within(start, end) and scene.quoted.isdisjoint(range(start, end))


def _is_neutral_lead(scene: Scene, end: int) -> bool:
    line, people, (start, _) = scene.line, scene.people, scene.statement(end)
    if start == end:
        return not any(mention.may_be_her for mention in people.within(0, start))
    if not all(is_in(mention.noun or "", "@bystander") for mention in people.within(start, end)):
        return False
    if line.fills("(secondo|stando) (_){1,5} ,?|(poi|quindi|infine|così|invece) ,?", start, end):
        return True
    if opener := line.before(_OPENS_A_CLAUSE, end):
        return opener.start == start or line.key(end - 1) not in ("e", "ed")
    is_dateline = people.names.get(start) == end - 1
    is_adjunct = line.at("@preposition|@time|intorno|poco", start) is not None
    return (is_dateline or is_adjunct) and is_neutral(scene, start, end - (line.key(end - 1) == ","))
