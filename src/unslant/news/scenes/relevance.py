"""Is the sentence about this victim and this case? Every doubt counts as no."""

import re

from unslant.news.italian.nouns import kinships, known_names
from unslant.news.italian.patterns import is_in
from unslant.news.people import Mention
from unslant.news.scenes.agents import shows_perpetrator
from unslant.news.scenes.scene import Scene, remembered
from unslant.news.scenes.subjects import Subject, is_apposition, subject_of, women_in

_ONE_MORE = """(@killed|@wounded|@dies|@lifeless|@found) (anche|pure)|^ (anche|pure) @article
    |(anche|pure) (lei|@article (_)? (@woman|@women|@act))|altr[aeo] (@woman|@women|@act|@event|caso|episodio)
    |un precedente|analog[oa]|simil[ei]|stessa (sorte|fine)|(second|terz)[ao] (@woman|@act|caso)"""
_OTHERS_HURT = "(morto|morti|ucciso|uccisi|feriti|ferito) !(@article|@possessive)|@women"
_NOT_THE_SCENE = """(@investigators|tribunale|ospedale|mobile|questura|originaria|nata) (@di|a)
    |via|viale|piazza|corso|quartiere|zona|ospedale (@in|a)"""
_TOGETHER_WITH = "(insieme|assieme|come|con) _?|col"
_IN_FRONT_OF = "(davanti|di fronte|accanto) @a|occhi @di"
_ANY_WOMAN = "donna|vittima|ragazza|signora|giovane|giovanissima|anziana|lei|@aged|moglie|madre|mamma"
_SHE = "lei|@preposition lei|(la|della|alla|dalla|sulla) (donna|vittima|ragazza|giovane|@aged)"
_COUNTS = {"due": 2, "entrambe": 2, "tre": 3, "quattro": 4, "2": 2, "3": 3, "4": 4}


def names_victim(scene: Scene) -> bool:
    return bool(scene.people.with_role("victim"))


def named_victims(scene: Scene) -> set[int | None]:
    """By their place on the card."""
    return {scene.people.victim_index(each) for each in scene.people.with_role("victim")}


def mentions_him(scene: Scene) -> bool:
    """Or a man who may be him. To add him then would tell of two people, or say it twice."""
    line, people = scene.line, scene.people
    men = [each for each in people.with_role("perpetrator", "man") if not line.at("uomini @di", each.end - 1)]
    return bool(men) or shows_perpetrator(scene) or any(_is_his(scene, each) for each in people.mentions)


def victim_of(scene: Scene, verb: int, *, plural: bool) -> Subject | None:
    """The verb's subject, if the card covers it and nobody shares her fate in the sentence."""
    subject = subject_of(scene, verb)
    companions = scene.people.within(verb, scene.end)
    if subject is None or any(scene.line.before(_TOGETHER_WITH, each.start + 1) for each in companions):
        return None
    return subject if (_are_all_victims if plural else is_her)(scene, subject.mention) else None


def is_her(scene: Scene, mention: Mention | None) -> bool:
    """Whether a mention, or a subject left unsaid, is the card's victim."""
    thread = scene.thread
    if mention is None:
        is_in_story = not tells_other_case(scene) if thread.follows_her else is_this_case(scene)
        rivals = [each for each in other_women(scene) if not scene.line.before(_IN_FRONT_OF, each.start + 1)]
        return is_in_story and not thread.other_woman and not rivals
    if mention.role == "victim":
        return not _is_other_year(scene) and not _has_rival_victim(scene)
    return mention.may_be_her and is_this_case(scene) and _describes_her(scene, mention)


def _are_all_victims(scene: Scene, mention: Mention | None) -> bool:
    """Whether the card covers each of a plural subject."""
    count = len(scene.case.victims)
    has_company = any(not each.preposition for each in scene.people.with_role("other"))
    if count < 2 or has_company or other_women(scene) or not is_this_case(scene):
        return False
    if mention is None or mention.role == "victim":
        return not scene.thread.other_woman and (mention is None or len(named_victims(scene)) > 1)
    words = scene.line.keys[max(mention.start - 1, 0) : mention.end]
    stated = [_COUNTS.get(key) for key in words if is_in(key, "@quantity|entrambe")]
    is_these = bool(stated) or (mention.article == "le" and not mention.preposition)  # not women in general
    return mention.role == "women" and is_these and all(number == count for number in stated)


def speaks_only_of_her(scene: Scene) -> bool:
    """For nouns and blows, which do not show whose they are."""
    line = scene.line
    others_hurt = any(not line.before("@have (@adverb)?", hit.start) for hit in line.find(_OTHERS_HURT))
    is_against_another = any(
        each.preposition == "contro" and not each.may_be_her for each in scene.people.mentions
    )
    return is_this_case(scene) and not others_hurt and not is_against_another


@remembered
def is_only_woman(scene: Scene) -> bool:
    """Whether "ucciderla" or "il marito" could point to nobody but the victim."""
    line, women = scene.line, [each for each in women_in(scene) if not is_apposition(scene, each)]
    subjects = (subject_of(scene, hit.start) for hit in line.find("@killed|@wounded|@dies|@found"))
    sufferers = [subject.mention for subject in subjects if subject]
    sufferers += [scene.people.starting(hit.end) for hit in line.find("(@act|@death|@body) @lifeless?")]
    return not other_women(scene) and all(
        each.role == "victim" or each in sufferers or line.fills(_SHE, each.start, each.end)
        for each in women
        if each.role in ("victim", "woman", "women")
    )


def is_this_case(scene: Scene) -> bool:
    """For a sentence that may not name her."""
    return (names_victim(scene) or not scene.thread.other_case) and not tells_other_case(scene)


@remembered
def tells_other_case(scene: Scene) -> bool:
    if _is_other_year(scene) or _has_rival_victim(scene):
        return True
    has_more_victims = len(scene.case.victims) != 2 and scene.line.has("(duplice|doppio) @act")
    has_more_victims = has_more_victims or scene.line.has("triplice @act")
    return not names_victim(scene) and (
        has_more_victims or scene.line.has(_ONE_MORE) or _is_other_town(scene)
    )


@remembered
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


def _is_his(scene: Scene, mention: Mention) -> bool:
    """To call her "la moglie" is to speak of him. A headline's bare "Mamma uccisa" is not."""
    has_determiner = not scene.line.at("ex? " + (mention.noun or "_"), mention.start)
    is_predicate = is_in(scene.line.key(mention.start - 1), "è|era")
    is_killed = mention.start == 0 and scene.line.at("@article _ @auxiliary (stata)? @killed", 0)
    return (
        mention.may_be_her
        and mention.noun in kinships()
        and has_determiner
        and not (is_predicate or is_killed)
    )


def _describes_her(scene: Scene, mention: Mention) -> bool:
    """Whether "la donna", "una ragazza" or "la sarta" is the victim, and not just any woman."""
    line, thread, names = scene.line, scene.thread, scene.people.with_role("victim")
    if names:  # "la maestra che insegnava ad Anna" is someone else
        return any(each.start < mention.start or not each.preposition for each in names)
    is_violent = line.has("@killed|accoltellat[ae]|a morte|@act|@stab|@shot|@weapon")
    is_found_dead = line.has("@found @lifeless|@body")
    if thread.other_woman and not is_violent and mention.noun != "vittima":
        return False
    if not is_in(mention.noun or "", _ANY_WOMAN):
        is_known = mention.noun in thread.her_words if thread.her_words else is_violent or is_found_dead
        if not is_known:
            return False
    if is_in(mention.article or "", "un*"):
        is_later_one = thread.is_introduced or line.has(
            "@earlier|era stata|@time_noun (dopo|più tardi) @auxiliary"
        )
        return not is_later_one and (is_violent or is_found_dead or scene.is_at_home or line.has("@event"))
    return True


@remembered
def _has_rival_victim(scene: Scene) -> bool:
    """Someone who is not on the card is killed too."""
    line = scene.line
    for hit in line.find("@killed|@dies"):
        subject = subject_of(scene, hit.start)
        if subject and subject.mention and subject.mention.role == "other":
            return True
    strangers = [each for each in women_in(scene) if each.role == "other" and each.name]
    for hit in line.find("(@act|@death|@body) @lifeless?"):
        owner = scene.people.starting(hit.end)
        if owner and owner.preposition == "di" and owner.role in ("other", "man"):
            return True
        if any(each.start - hit.end in (0, 1) for each in strangers):
            return True
    return False


def _is_other_year(scene: Scene) -> bool:
    """Without a year on the card, any year is another one unless she is named."""
    line, year = scene.line, scene.case.year
    numbers = (line.key(hit.end - 1) for hit in line.find("(nel|del|@month|estate|inverno|autunno) #"))
    years = {number for number in numbers if re.fullmatch(r"(19|20)\d\d", number)}
    if year and years:
        return year not in years
    return (bool(years) or line.has("anni (fa|prima|addietro)|decenni*")) and not names_victim(scene)


def _is_other_town(scene: Scene) -> bool:
    if not scene.case.town or scene.is_at_home:
        return False
    return any(_sets_the_scene(scene, start, end) for start, end in scene.people.places)


def _sets_the_scene(scene: Scene, start: int, end: int) -> bool:
    line = scene.line
    if line.before(_NOT_THE_SCENE, start):
        return False
    if start == 0:  # "Pievefonda, donna uccisa"; but "ROMA -" is where the reporter sits
        return scene.is_pause(end) and line.key(end) != "-"
    return is_in(line.key(start - 1), "a|ad|@in") or line.key(start) in known_names("places")
