"""Whether a clause can take a new subject without changing what its other words refer to."""

from unslant.news.italian.patterns import is_in
from unslant.news.scenes.scene import PARTICIPLE, Scene

_LEANS_ON_SUBJECT = f"""@possessive|*[ae]ndo|*[ae]ndo(la|le|si)|mentre|appena|insieme|assieme|come|lei|sola|viva|incinta
    |ancora|nud[ao]|(a|ad) (soli|appena)? @numeral anni|età|{PARTICIPLE}|@negation|anche|@subordinator|@conjunction !@time|;|:"""
_HARMLESS = "@blow|@time|@place_noun|@weapon|corpo contundente|tra @time e @time|tra il # e il #|@blow e @blow|@body_part e @a"
_OPENS_A_CLAUSE = (
    "(@saying|probabile|possibile|certo|chiaro|vero|risulta|teme|temono|sa) che|dove|in cui|quando|e|ed|ma"
)


def can_change_subject(scene: Scene, start: int, end: int) -> bool:
    """The subject and its verb lie from `start` to `end`."""
    return (
        not scene.thread.subject_goes_on
        and _is_neutral_lead(scene, start)
        and is_neutral(scene, end, scene.end)
    )


def is_neutral(scene: Scene, start: int, end: int) -> bool:
    """Times, places and means: words that say the same whoever the subject is."""
    line = scene.line
    harmless = {at for hit in line.find(_HARMLESS, start, end) for at in range(hit.start, hit.end)}
    for at in range(start, end):
        if at in harmless or scene.people.is_name(at):
            continue
        if (
            line.at(_LEANS_ON_SUBJECT, at)
            or scene.is_finite(at)
            or scene.is_infinitive(at)
            or at in scene.quoted
        ):
            return False
        if line.key(at) == "," and not line.at("@preposition|@time|@adverb|intorno|poco|nei pressi", at + 1):
            return False
    return not any(not mention.preposition for mention in scene.people.within(start, end))


def _is_neutral_lead(scene: Scene, end: int) -> bool:
    line, (start, _) = scene.line, scene.statement(end)
    if start == end:
        return not any(mention.may_be_her for mention in scene.people.within(0, start))
    if any(
        mention.role != "other" or not is_in(mention.noun or "", "@bystander")
        for mention in scene.people.within(start, end)
    ):
        return False
    if opener := line.before(_OPENS_A_CLAUSE, end):
        return opener.start == start or line.key(end - 1) not in ("e", "ed")
    is_dateline = start in scene.people.names and scene.people.names[start] == end - 1
    opens_well = is_dateline or line.at("@preposition|@time|@adverb|intorno|poco", start)
    return bool(opens_well) and is_neutral(scene, start, end - (line.key(end - 1) == ","))
