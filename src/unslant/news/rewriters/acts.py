"""Whether a sentence tells of an act to which any engine may add the card's perpetrator."""

from collections.abc import Iterable

from unslant.italian.patterns import Hit
from unslant.news.scenes.relevance import (
    is_only_woman,
    mentions_him,
    names_victim,
    speaks_only_of_her,
    victim_of,
)
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.telling import is_told_as_true

_WITH_A_VERB = ("agentless-passive", "bare-participle", "passive-with-agent", "found-dead", "she-dies")
_WITH_A_NOUN = ("act-noun", "tragedy", "thing-subject", "found-dead", "she-dies")


def tells_the_act(scene: Scene, hits: Iterable[tuple[str, Hit]]) -> bool:
    """`hits` are the sentence's flags, each under its rule's name."""
    if mentions_him(scene):  # he may be any man, or any woman's husband, unless she is named as his victim
        is_only_man = not scene.people.with_role("man") and (names_victim(scene) or scene.is_confirmed)
        hits = [(rule, hit) for rule, hit in hits if is_only_man and rule == "passive-with-agent"]
    return any(is_told_as_true(scene, hit.start) and _is_hers(scene, rule, hit) for rule, hit in hits)


def _is_hers(scene: Scene, rule: str, hit: Hit) -> bool:
    line = scene.line
    if "verb" not in hit.parts:
        is_anchored = names_victim(scene) or scene.is_at_home
        is_a_killing = line.has("@act|@killed|@lifeless|@death|@body")
        is_alone = speaks_only_of_her(scene) and is_only_woman(scene)
        return rule in _WITH_A_NOUN and is_alone and (scene.is_confirmed or (is_anchored and is_a_killing))
    at = hit.parts["verb"][0]
    # A wound may be an earlier one, and a death without a cause a natural one.
    is_a_killing = line.has("@killed|@act") or (line.has("@dies|@lifeless") and line.has("@blow|@weapon"))
    subject = victim_of(scene, at, plural=line.key(at).endswith("e"))
    return rule in _WITH_A_VERB and subject is not None and (is_a_killing or scene.is_confirmed)
