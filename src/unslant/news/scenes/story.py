"""An article's sentences as scenes, each knowing whom the text around it speaks of."""

from collections.abc import Sequence

from unslant.news.case import Case
from unslant.news.scenes.relevance import names_victim, other_women, tells_other_case
from unslant.news.scenes.scene import Scene, Thread
from unslant.news.scenes.subjects import women_in
from unslant.news.sentence import Sentence

_IMPERSONAL = """(si)? (è|era|sono) (@adverb)? (@happened|emerso|*ibile|(stat[ao]|trascors[ao])? @determiner)
    |c'|ci|si (tratta|indaga)|lo @have @saying"""


def follow_story(sentences: Sequence[Sentence], case: Case) -> list[Scene]:
    scenes = [Scene(sentence, case) for sentence in sentences]
    other_case = other_woman = other_news = is_introduced = False
    for scene, following in zip(scenes, [*scenes[1:], None], strict=False):
        goes_on = following is not None and not scene.sentence.is_headline and has_no_subject(following)
        scene.thread = Thread(other_case, other_woman, is_introduced, other_news, goes_on)
        is_introduced = is_introduced or (names_victim(scene) and not scene.sentence.is_headline)
        other_news = not scene.line.has("@killed|@dies|@act|@violent_deed|@kills") or scene.line.has(
            "@legal_step"
        )
        if scene.line.has("@violence|@dies|@death|@body|@event") and tells_other_case(scene):
            other_case = True
        elif names_victim(scene):
            other_case = False
        if women_in(scene):
            other_woman = any(not mention.preposition for mention in other_women(scene))
    return scenes


def has_no_subject(scene: Scene) -> bool:
    """Whether its first verb comes before anything that could be its subject: "Poi ha chiamato il 112"."""
    line = scene.line
    for at in range(len(line)):
        if at in scene.quoted or line.at(_IMPERSONAL, at):
            return False
        if scene.is_finite(at):
            return not line.key(at).endswith(("no", "ro"))
        is_noun = line.at("(@determiner|@possessive) !(@auxiliary|@time)", at) or at in scene.people.names
        is_governed = line.before("@preposition (@determiner|@possessive)? (via|piazza)?", at)
        if is_noun and not is_governed:
            return False
    return False
