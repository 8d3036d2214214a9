"""Signs that a sentence tells of another death than the card's."""

from unslant.italian.nouns import known_names
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading


def is_elsewhere(source: Reading) -> bool:
    """An unnamed woman, in another year or another town."""
    text, case = source.text, source.case
    if case.victims and any(phrase.sort in ("her", "him") and phrase.name for phrase in source.people):
        return False
    years = {text.key(hit.end - 1) for hit in text.line.find("(nel|del|@month) (19*|20*)")}
    if case.year and case.year not in years and any(len(year) == len(case.year) for year in years):
        return True
    has_town = any(_is_town(source, phrase) for phrase in source.phrases)
    return bool(case.town) and has_town and text.people.home.isdisjoint(text.line.keys)


def is_another_case(source: Reading) -> bool:
    """Elsewhere, or of nobody's harm but a stranger's, or done by someone who is not on the card."""
    is_strangers = bool(source.harms) and all(_befalls_someone_else(source, each) for each in source.harms)
    doers = [doer for deed in source.deeds if deed.kills for doer in deed.sure_doers]
    is_anothers = any(each.sort == "person" and not each.goes_by("him") for each in doers)
    return is_elsewhere(source) or is_strangers or is_anothers


def has_other_victim(source: Reading, rewrite: Reading, deed: Frame) -> bool:
    people = [each for each in deed.targets if each.is_person]
    is_masculine = any(each.sort == "noun" and each.gender == "m" for each in deed.targets)  # il cane
    if (deed.word.is_a("kill") and is_masculine) or _befalls_someone_else(rewrite, deed):
        return True
    is_plural = deed.ending == "e" and not deed.targets
    if is_plural or any(rewrite.text.line.has("@women", each.start, each.end) for each in people):
        return len(source.case.victims) < 2
    strangers = [each for each in source.harms if _befalls_someone_else(source, each)]
    if not strangers:
        return False
    # The source tells of someone else's death: the rewrite must be seen to mean hers.
    targets = (target for each in source.harms if each not in strangers for target in each.targets)
    befalls_her = any(target.goes_by("her") for target in targets)
    if people:
        return not befalls_her and not any(each.sort == "her" and each.name for each in source.people)
    women = [each for each in rewrite.people if each.end <= deed.at and each.gender != "m"]
    return not (befalls_her and women and women[-1].goes_by("her"))


def has_other_doer(source: Reading, rewrite: Reading, deed: Frame) -> bool:
    """The source says that someone else did this."""
    same = [each for each in source.deeds if each.word.is_like(deed.word) or (each.kills and deed.kills)]
    doers = [doer for each in same if not _befalls_someone_else(source, each) for doer in each.sure_doers]
    people = (each for each in doers if each.sort in ("person", "her") or _is_lost_noun(rewrite, each))
    return any(not each.goes_by("him") for each in people)


def _is_lost_noun(rewrite: Reading, doer: Phrase) -> bool:
    """A "rapinatore", unlike an "oggetto pesante", cannot become the weapon."""
    is_weapon = any(each.preposition == "con" for each in rewrite.mentions_of(doer))
    return doer.sort == "noun" and doer.gender is not None and not is_weapon


def _is_town(source: Reading, phrase: Phrase) -> bool:
    text = source.text
    if not phrase.word.is_a("name") or phrase.gender:
        return False
    if phrase.preposition is None:
        return phrase.name <= known_names("places")
    return text.key(phrase.start) in ("a", "ad") and text.key(phrase.start - 1) != "ospedale"


def _befalls_someone_else(reading: Reading, frame: Frame) -> bool:
    """Someone who is neither the card's victim nor its perpetrator."""
    if not frame.targets:
        return frame.gender == "m"
    others = [each for each in frame.targets if each.is_person and not each.goes_by("her", "him")]
    return any(reading.case.victims or each.nouns or each.gender == "m" for each in others)
