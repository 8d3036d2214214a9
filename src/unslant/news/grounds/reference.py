"""Which sentences the text itself shows to be about the card's case. Of any other, the user is asked."""

from collections.abc import Sequence

from unslant.italian.tokens import keys
from unslant.news.grounds.outcome import Harm, harms
from unslant.news.scenes.relevance import names_victim, other_women
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import has_no_subject

# To give her name to another woman, or to a character, a text has to speak of names or of a story.
_OF_NAMES = """!(nel|a|in|il|del) _ nom[ei]|(il|del) nome|cognom[ei]|omonim*|pseudonimo
    |chiam[ae]* (come|anche|così)|battezz*"""
_OF_A_STORY = "@fiction|recit*|attric[ei]|copione|regista|palco|teatr*|racconto|canzone|podcast|videogioco"
_HER_AGE_OR_HOME = """(@woman)? ,? (aveva @numeral anni|(viveva|abitava) (@a|@in) _|faceva (la|l') @woman)
    (e (viveva|abitava) (@a|@in) _|e faceva (la|l') @woman)? ."""
_LONG_AGO = "@earlier|anni (dopo|più tardi)|allora|all' epoca|(nel|del|il) (19*|20*)|prima volta|di nuovo"


def shown_sentences(scenes: Sequence[Scene]) -> set[int]:
    """By index: those in which she, by name, suffers something that can only be this case's act."""
    if len(scenes) < 2:
        return set(range(len(scenes)))
    if not _is_her_name_sure(scenes):
        return set()
    shown: set[int] = set()
    is_told = has_turned = False
    for at, scene in enumerate(scenes):
        own = [each for each in harms(scene) if not _is_label(scene, each)]
        is_hers = bool(own) and (all(each.is_hers_by_name for each in own) or _goes_on_with_her(scenes, at))
        # Once her death is told, the same name after another woman's may be that woman's.
        if is_hers and not has_turned and _is_the_only_such_act(scenes, at, own):
            shown.add(at)
        is_told = is_told or any(each.is_hers_by_name and each.is_death for each in own)
        has_turned = has_turned or (is_told and bool(other_women(scene)))
    return shown


def _is_her_name_sure(scenes: Sequence[Scene]) -> bool:
    """Nobody else in the text could go by it; and "Anna" alone is she only where nothing points elsewhere."""
    if any(scene.line.has(f"{_OF_NAMES}|{_OF_A_STORY}") for scene in scenes):
        return False
    names = [set(keys(name)) for name in scenes[0].case.victims]
    hers, others = [], []
    for scene in scenes:
        for start, end in scene.people.names.items():
            words = set(scene.line.keys[start:end])
            mention = next((each for each in scene.people.mentions if each.name == (start, end)), None)
            if mention and mention.role == "victim" and not scene.line.before("(una|un'|altra) _?", start):
                hers.append(words)
            elif not (mention and mention.role == "perpetrator") and not words <= scene.people.home:
                others.append(words)
    if any(words <= other for words in hers for other in others):
        return False
    return not others or any(name <= words and len(name) > 1 for name in names for words in hers)


def _is_label(scene: Scene, harm: Harm) -> bool:
    """The "Omicidio" of "Omicidio a Valdirosa: Anna Bellandi uccisa in casa"."""
    return harm.at == 0 and harm.victim is None and bool(scene.line.at("@act", 0))


def _goes_on_with_her(scenes: Sequence[Scene], at: int) -> bool:
    """As after "Anna Bellandi aveva 54 anni", which offers no other subject."""
    scene, last = scenes[at], scenes[at - 1]
    her = last.people.starting(0)
    is_all_about_her = (
        her and her.role == "victim" and last.line.fills(_HER_AGE_OR_HOME, her.end, len(last.line))
    )
    is_unsaid = has_no_subject(scene) and all(each.victim is None for each in harms(scene))
    return at > 0 and bool(is_all_about_her) and is_unsaid and not scene.sentence.is_headline


def _is_the_only_such_act(scenes: Sequence[Scene], at: int, own: Sequence[Harm]) -> bool:
    """She dies once, but may have been attacked many times: a wound must be the news that opens the text."""
    if any(each.is_death for each in own):
        return True
    is_lead = not any(names_victim(each) or not each.sentence.is_headline for each in scenes[:at])
    is_news = scenes[at].sentence.is_headline or scenes[at].line.has("(è|sono) (@adverb)? stat[ae]")
    return is_lead and is_news and not any(scene.line.has(_LONG_AGO) for scene in scenes)
