"""Is the sentence about this victim and this act? Every doubt counts as no."""

import re

from unslant.news.italian.nouns import kinships, known_names
from unslant.news.italian.patterns import is_in
from unslant.news.people import Mention
from unslant.news.scenes.agents import shows_perpetrator
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import Subject, is_apposition, subject_of, women_in

_CONDITIONAL = (
    "se|qualora|chi|rischi*|evita*|minacci*|paura|tem[eo]*|invece di|quasi|per poco|poteva|potuto|come"
)
_ONE_MORE = """(@killed|@wounded|@dies|@lifeless|@found) (anche|pure)|(anche|pure) (lei|@article (_)? (@woman|@women|@act))
    |^ (anche|pure) @article|altr[aeo] (@woman|@women|@act|@event|caso|episodio)|un precedente|analog[oa]
    |simil[ei]|stessa (sorte|fine)|(second|terz)[ao] (@woman|@act|caso)|duplice|triplice"""
_SURVIVES = (
    "sopravvi*|si è salvata|fuori pericolo|pericolo di vita|dimessa|guarir*|se la caverà|prognosi|tentat[oa]"
)


def gives_other_cause(scene: Scene) -> bool:
    """Suicide, accident or illness."""
    line = scene.line
    return any(
        not line.before("@murder_suicide", hit.end) and not line.before("si (è|sono|erano)", hit.start)
        for hit in line.find("@other_cause")
    ) or line.has(
        "si (è|era|sarebbe|sia|fosse) (@adverb)? (@killed|@wounded|tolta|lanciata|gettata|buttata|sparata)"
    )


def is_denied(scene: Scene, at: int) -> bool:
    """A negation reaches past a comma only into a clause with "che", or to finish its own verb."""
    line, (start, _) = scene.line, scene.statement(at)
    comma = max((each for each in range(start, at) if line.key(each) == ","), default=start)
    reaches = line.has("che", comma, at) or line.has(
        "@negation (@auxiliary|@modal|stat[aeoi]|essere)+ ,", start, at
    )
    return line.has("@negation", start if reaches else comma, scene.clause_end(at + 1) + 1)


def is_told_as_true(scene: Scene, at: int) -> bool:
    """By the writer, of a real death that is known to be a killing."""
    line, (start, _) = scene.line, scene.statement(at)
    if at in scene.quoted or scene.says("@first_person|\\?|- (@have)? @saying") or is_denied(scene, at):
        return False
    if line.keys[:at].count("(") > line.keys[:at].count(")"):
        return False
    if line.has(_CONDITIONAL, start, at) or line.has(f"@unsolved|@generic|@fiction|{_SURVIVES}"):
        return False
    return not gives_other_cause(scene)


def names_victim(scene: Scene) -> bool:
    return bool(scene.people.with_role("victim"))


def mentions_him(scene: Scene) -> bool:
    """Or a man who may be him. To add him then would tell of two people, or say it twice."""
    people = scene.people
    is_his_wife = any(
        each.may_be_her and each.noun in kinships() and each.article for each in people.mentions
    )
    is_his_wife = is_his_wife and not scene.line.has("(è|era) (la|sua) _")
    return (
        is_his_wife
        or shows_perpetrator(scene)
        or any(
            not scene.line.at("@di", each.end) or each.noun != "uomini"
            for each in people.with_role("perpetrator", "man")
        )
    )


def is_reported(scene: Scene) -> bool:
    """In the mouth of someone, other than the investigators, who may never have accused him."""
    line = scene.line
    for hit in line.find("secondo|stando|a detta|@saying"):
        is_hedge = (
            line.at("pare|sembr*|secondo quanto (si è)? (appreso|emerso)", hit.start)
            or line.key(hit.start - 1) == "si"
        )
        is_speech = (
            is_in(line.key(hit.start), "secondo|stando|a")
            or scene.is_finite(hit.start)
            or line.before("@have _?", hit.start)
        )
        is_speech = (
            is_speech or line.before("(è|come|quanto) (stato)?", hit.start) or line.key(hit.end) == "che"
        )
        if is_speech and not is_hedge and not line.has("@investigators", max(hit.start - 5, 0), hit.end + 5):
            return True
    return False


def speaks_only_of_her(scene: Scene) -> bool:
    """For nouns and blows, which do not show whose they are."""
    people, line = scene.people, scene.line
    has_other_dead = line.has(
        "(è|sono|era)? (morto|morti|ucciso|uccisi|feriti|ferito) !(@article|@possessive)|@women"
    )
    is_object_too = line.has("@have (@adverb)? (ucciso|ferito)")
    is_others = any(mention.preposition == "contro" and not mention.may_be_her for mention in people.mentions)
    return is_this_case(scene) and not is_others and (is_object_too or not has_other_dead)


def is_her(scene: Scene, subject: Subject) -> bool:
    """Whether the subject of a singular verb is the card's victim."""
    mention = subject.mention
    if mention and mention.role == "victim":
        return not _is_other_year(scene) and not _has_rival_victim(scene)
    if mention and not mention.may_be_her:
        return False
    if mention is None and (scene.thread.other_woman or other_women(scene)):
        return False
    return is_this_case(scene)


def are_all_victims(scene: Scene, subject: Subject) -> bool:
    """Whether the card covers each of a plural subject."""
    count, mention = len(scene.case.victims), subject.mention
    if count < 2 or other_women(scene) or not is_this_case(scene):
        return False
    named = {scene.people.victim_index(each) for each in scene.people.with_role("victim")}
    if mention is None or mention.role == "victim":
        return not scene.thread.other_woman and (mention is None or len(named) > 1)
    numbers = {"due": 2, "entrambe": 2, "tre": 3, "quattro": 4, "2": 2, "3": 3, "4": 4}
    stated = [
        key
        for key in scene.line.keys[max(mention.start - 1, 0) : mention.end]
        if is_in(key, "@quantity|entrambe")
    ]
    return mention.role == "women" and all(numbers.get(key) == count for key in stated)


def is_this_case(scene: Scene) -> bool:
    """For a sentence that may not name her."""
    if scene.thread.other_case and not names_victim(scene):
        return False
    return not tells_other_case(scene)


def tells_other_case(scene: Scene) -> bool:
    if _is_other_year(scene) or _has_rival_victim(scene):
        return True
    return not names_victim(scene) and (scene.line.has(_ONE_MORE) or _is_other_town(scene))


def other_women(scene: Scene) -> list[Mention]:
    """Apart from officials, and from words that describe the victim."""
    return [
        mention
        for mention in women_in(scene)
        if mention.role in ("other", "perpetrator", "culprit")
        and (mention.gender == "f" or mention.noun is None)
        and not is_in(mention.noun or "", "@bystander")
        and not is_apposition(scene, mention)
    ]


def _has_rival_victim(scene: Scene) -> bool:
    """Someone who is not on the card is killed too."""
    line = scene.line
    for hit in line.find("@killed|@dies"):
        subject = subject_of(scene, hit.start)
        if subject and subject.mention and subject.mention.role == "other":
            return True
    for hit in line.find("(@act|@death|@body) @lifeless? !(@di @article? (@time|@place_noun))"):
        owner = scene.people.starting(hit.end)
        if owner and owner.preposition == "di" and owner.role in ("other", "man"):
            return True
        if any(
            each.role == "other" and each.start - hit.end in (0, 1) and each.name for each in women_in(scene)
        ):
            return True
    return False


def _is_other_year(scene: Scene) -> bool:
    """Without a year on the card, any year is another one unless she is named."""
    line, year = scene.line, scene.case.year
    years = {
        line.key(hit.end - 1)
        for hit in line.find("(nel|del|@month|estate|inverno|autunno|primavera) #")
        if re.fullmatch(r"(19|20)\d\d", line.key(hit.end - 1))
    }
    if year and year in years:
        return False
    is_long_ago = line.has("(@quantity|molti|tanti) anni (fa|prima)|anni (fa|prima|addietro)|decenni*")
    return bool(years and year) or (bool(years or is_long_ago) and not names_victim(scene))


def _is_other_town(scene: Scene) -> bool:
    line, people = scene.line, scene.people
    if not scene.case.town or scene.is_at_home:
        return False
    return any(
        is_in(line.key(start - 1), "a|ad")
        or (start == 0 and scene.is_pause(end) and line.key(end) != "-")
        or (
            line.key(start) in known_names("places")
            and not line.before("(@investigators|tribunale|ospedale|mobile|questura) di", start)
        )
        and not line.before("via|viale|piazza|corso|originaria di|nata a", start)
        for start, end in people.places
    )
