"""Whom a feminine participle, or a verb of dying, is about."""

from dataclasses import dataclass

from unslant.italian.nouns import kinships, known_names
from unslant.italian.patterns import is_in
from unslant.news.people import Mention, Role
from unslant.news.scenes.scene import Scene, remembered

_HELPER = "@auxiliary|@modal|essere|esser|venire|venir|stat[ae]|rimast[ae]"
_GROUP = f"""({_HELPER}|muore|morì|@adverb|non|@found|@lifeless
    |(@killed|@wounded|@abused|legata|tramortita) (e|ed|,))+"""
_FEMININE_THING = "(la|una|un'|l'|le|quest[ae]|quest'|quell[ae]|quell') !(@auxiliary|@time|altr[ao] @time) _"
_NAMES_A_THING = """@place_noun|viale|corso|quartiere|rione|borgo|zona|contrada|località|frazione
    |chiesa|locale|discoteca|sito|teatro|istituto|università|policlinico|clinica|supermercato|\\("""
_OPENS_AN_ADJUNCT = (
    "@preposition|@adverb|@conjunction|@time|@participle|qui|lì|là|ora|intorno|poco|pochi|(meno|più) di"
)
_ENDS_AN_ADJUNCT = """@place_noun|@time_noun|@day|@month|@numeral|enne|@nationality|@adverb|@conjunction
    |@lifeless|@participle"""
_IMPERSONAL = """(si)? (è|era|sono) (@adverb)? (@happened|emerso|*ibile|(stat[ao]|trascors[ao])? @determiner)
    |c'|ci|si (tratta|indaga)|lo @have @saying"""


@dataclass(frozen=True)
class Subject:
    """`mention` is None where the subject is understood, as in "È stata uccisa"."""

    mention: Mention | None
    verb_start: int  # where the auxiliaries begin
    verb: int
    is_finite: bool

    @property
    def start(self) -> int:
        """Of the subject and its verb together."""
        return min(self.mention.start, self.verb_start) if self.mention else self.verb_start


@remembered
def subject_of(scene: Scene, at: int) -> Subject | None:
    """None where it is a man, an animal or a thing, or cannot be told."""
    line = scene.line
    group = line.before(_GROUP, at)
    start = group.start if group else at
    is_finite = line.has("@auxiliary|@modal", start, at) or not is_in(
        line.key(at), "@participle|@lifeless|senza|priv[ae]"
    )
    if line.at("@have", start) and line.key(start - 1) in ("l'", "le"):  # L'hanno trovata morta
        return Subject(_preceding(scene, start, is_finite=False), start, at, is_finite=False)
    later = _following(scene, at)
    if later and not later.may_be_her:
        return Subject(later, start, at, is_finite)
    earlier = _preceding(scene, start, is_finite)
    if _has_thing_as_subject(scene, earlier, start) or not _is_attached(scene, earlier, start, is_finite):
        return None
    if earlier is None and later is None and _is_followed_by_thing(scene, at):
        return None
    is_own = earlier is not None and not earlier.preposition and earlier.start >= scene.clause_start(start)
    mention = later if later and not (is_own or (earlier and earlier.name)) else earlier
    return Subject(mention, start, at, is_finite)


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


@remembered
def women_in(scene: Scene) -> list[Mention]:
    """Everyone who may be a woman, with names that no list knows."""
    known = [mention for mention in scene.people.mentions if mention.gender != "m"]
    role: Role = "other" if scene.case.victims else "woman"
    unknown = [
        Mention(start, end, role, None, (start, end), None, None, None)
        for start, end in scene.people.places
        if _may_be_a_person(scene, start, end)
    ]
    return sorted([*known, *unknown], key=lambda mention: mention.start)


@remembered
def is_apposition(scene: Scene, mention: Mention) -> bool:
    """As "madre" is in "Anna, 54 anni, madre di due figli"."""
    is_relative = mention.noun in kinships() and mention.article not in (None, "una", "un'")
    if scene.line.fills("(@article)? (mamma|madre)", mention.start, mention.end):
        is_relative = is_relative and not scene.line.at("@killed|@dies|di @numeral", mention.end)
    if (
        mention.name
        or mention.preposition
        or is_relative
        or scene.line.key(mention.start - 1) not in (",", "e")
    ):
        return False
    heads = [each for each in women_in(scene) if each.end < mention.start and not each.preposition]
    heads = heads or [each for each in women_in(scene) if each.end < mention.start]
    is_pair = scene.line.key(mention.start - 1) == "e" and mention.article is not None
    return bool(heads) and not is_pair and not _has_verb(scene, heads[-1].end, mention.start)


def _may_be_a_person(scene: Scene, start: int, end: int) -> bool:
    line = scene.line
    words = set(line.keys[start:end])
    if line.key(start) in ("san", "santa", "santo", "santi", "sant'"):
        return False
    if words <= scene.people.home or words & known_names("places") or start in scene.quoted:
        return False
    if is_in(line.key(start - 1), f"@preposition|{_NAMES_A_THING}"):
        return line.key(start - 1) in ("di", "d'") and bool(
            line.before("(@act|@death|@body) @lifeless? @di", start)
        )
    is_dateline = start == 0 and scene.is_pause(end) and not line.at(", @numeral", end)
    return not is_dateline


def _following(scene: Scene, at: int) -> Mention | None:
    end = scene.clause_end(at + 1)
    return next(
        (
            mention
            for mention in women_in(scene)
            if at < mention.start < end
            and not mention.preposition
            and mention.noun != "lei"
            and not is_in(scene.line.key(mention.start - 1), "@preposition|e|ed")
        ),
        None,
    )


def _preceding(scene: Scene, start: int, is_finite: bool) -> Mention | None:
    women = [
        mention for mention in women_in(scene) if mention.end <= start and mention.start not in scene.quoted
    ]
    women = [mention for mention in women if not is_apposition(scene, mention) and not _is_dependant(mention)]
    if not women:
        return None
    is_relative = scene.line.key(start - 1) == "che" and start - women[-1].end <= 2
    if is_finite and not is_relative:
        return next((mention for mention in reversed(women) if not mention.preposition), women[-1])
    # In "la sorella di Anna, uccisa ieri" it may be either.
    owner = scene.people.ending(women[-1].start)
    is_described = women[-1].end == start and women[-1].name is None  # un'amica della donna uccisa
    return owner if owner in women and not owner.may_be_her and not is_described else women[-1]


def _is_dependant(mention: Mention) -> bool:
    """The children of "madre di due figli" cannot take a feminine singular."""
    return mention.preposition is not None and is_in(mention.noun or "", "*i|due|figlie|bambine|bimbe")


def _has_thing_as_subject(scene: Scene, woman: Mention | None, start: int) -> bool:
    line = scene.line
    is_coordinated = line.key(start - 1) in ("e", "ed")
    floor = scene.statement(start)[0]
    if woman and not woman.preposition:
        floor = max(floor, woman.end)
    for hit in line.find(_FEMININE_THING, floor, start):
        is_person = any(
            each.start <= hit.start < each.end for each in women_in(scene) + scene.people.mentions
        )
        if (
            is_person
            or is_in(line.key(hit.start - 1), "@preposition")
            or line.at("l' (@act|@event)", hit.start)
        ):
            continue
        describes_her = woman is not None and woman.end < hit.start and line.key(hit.start - 1) == ","
        belongs_to_her = (
            woman is not None and hit.start < woman.start and not line.has("@auxiliary", start, start + 2)
        )
        is_in_reach = is_coordinated or not _has_verb(scene, hit.end, start)
        if (
            is_in_reach
            and not describes_her
            and not belongs_to_her
            and not line.has("@subordinator", hit.end, start - 1)
        ):
            return True
    return False


def _is_attached(scene: Scene, woman: Mention | None, start: int, is_finite: bool) -> bool:
    """Whether the words just before the verb leave room for no other subject."""
    line, opening = scene.line, scene.clause_start(start)
    if opening == start or any(mention.end == start for mention in women_in(scene)):
        return True
    if not is_finite:
        return is_in(line.key(start - 1), f"{_ENDS_AN_ADJUNCT}|di|dopo|senza") or scene.people.is_name(
            start - 1
        )
    if woman and woman.start >= opening and not woman.preposition:
        return True
    if line.key(start - 1) in ("e", "ed"):
        return True
    has_man = any(not mention.preposition for mention in scene.people.within(opening, start))
    return bool(line.at(_OPENS_AN_ADJUNCT, opening)) and not has_man


def _is_followed_by_thing(scene: Scene, at: int) -> bool:
    line, end = scene.line, scene.clause_end(at + 1)
    return any(
        not is_in(line.key(hit.start - 1), "@preposition|e|ed") and not line.at("la vita", hit.start)
        for hit in line.find(_FEMININE_THING, at + 1, end)
    )


def _has_verb(scene: Scene, start: int, end: int) -> bool:
    return any(scene.is_finite(at) for at in range(start, end))
