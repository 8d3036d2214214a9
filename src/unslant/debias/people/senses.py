"""Whether an English word names a group where it stands.

A word for a race counts when it is said of people: "a Black pilot", but not "a black car". And no word counts
inside the name of a firm, a place or a tool. The word classes are in senses.toml and nouns.toml.
"""

from functools import cache, partial

from unslant.debias.people import english
from unslant.debias.people.english import ADVERBS, AUXILIARIES, CLOSED, following, is_in, is_plural, lemmas
from unslant.debias.people.tokens import Tokens

_classes = partial(english.word_classes, file="senses.toml")
_MORE_PEOPLE, _NOT_PEOPLE, _OF_PEOPLE, _PLAIN_PEOPLE = _classes(
    "more_people not_people of_people plain_people"
)
_COLOURS, _OTHER_COLOURS, _COLOURED_THINGS = _classes("colours other_colours coloured_things")
_CAUSES_OF_COLOUR, _CALLED_WHITES, _GAMES = _classes("causes_of_colour things_called_whites board_games")
_COPULAS, _LINKING, _QUANTITIES, _PERSONAL, _SOCIETY = _classes("copulas linking quantities personal society")
_PLURAL_MODIFIERS, _PAST_AS_PRESENT = _classes("plural_modifiers past_as_present")
_AIMED, _KINDS, _REGIONS = _classes("aimed kinds regions")
_NAME_HEADS, _SURNAME_HEADS, _NAME_OPENERS = _classes("name_heads surname_heads name_openers")
_ROYALTY, _TOOLS, _COMPUTING, _BEFORE_NAMES = _classes("royalty tools computing before_names")
FIXED_PHRASES: list[str] = english.read_words("senses.toml")["fixed_phrases"]

_REACH = 6  # words
_COLOUR_IDIOMS = {
    "with": _CAUSES_OF_COLOUR,
    "from": _CAUSES_OF_COLOUR,
    "and": _OTHER_COLOURS | _CAUSES_OF_COLOUR,
    "as": frozenset(("a", "snow", "chalk", "milk", "coal", "night", "death")),
}


def _forms(word: str) -> set[str]:
    """A word and the dictionary forms that it may have."""
    word = word.removesuffix("'s")
    return {word}.union(*lemmas(word).values()) if lemmas(word) else {word, word.removesuffix("s")}


def _words_near(tokens: Tokens, at: int) -> set[str]:
    return set().union(*map(_forms, tokens.folded[max(0, at - 8) : at] + tokens.folded[at + 1 : at + 9]))


def _is_inflected_verb(word: str) -> bool:
    return set(lemmas(word).get("VERB", (word,))) != {word} or word in _PAST_AS_PRESENT


def is_person_noun(word: str, beside_colour: bool = True) -> bool:
    """Whether a noun means a person. `beside_colour` leaves out those that may be things: "speaker"."""
    word = word.removesuffix("'s")
    forms = {word, word.split("-")[-1], *(lemmas(word).get("NOUN", ()) if lemmas(word) else _forms(word))}
    is_listed = not forms.isdisjoint(_nouns()[0]) or word.endswith(("year-old", "year-olds"))
    return is_listed and not (beside_colour and forms & _NOT_PEOPLE)


@cache
def _nouns() -> tuple[frozenset[str], frozenset[str]]:
    """The nouns for people, and those for things that can have a colour."""
    people, things = english.word_classes("people things", "nouns.toml")
    people = people.union(_MORE_PEOPLE, english.PEOPLE) - _COLOURED_THINGS
    return people, (things | _COLOURED_THINGS) - people - _OF_PEOPLE


def is_said_of_people(tokens: Tokens, first: int, stop: int) -> bool:
    """True in "a Black pilot", "my neighbour is white" and "among whites"; false in "white with rage"."""
    word, before = tokens.word(stop - 1), tokens.word(first - 1)
    is_colour = word in _COLOURS and (not tokens.is_capitalised(first) or tokens.stands_out(first))
    if word.endswith("s"):
        return not is_colour or _colours_are_people(tokens, first)
    if tokens.gap(stop) in ("-", "'", "’", " '") and stop < len(tokens):
        return tokens.word(stop) in ("owned", "led", "run", "majority", "passing", "only", "dominated")
    return (
        (before in ("race", "ethnicity") and ":" in tokens.gap(first))
        or _stands_before_people(tokens, stop, is_colour)
        or _is_predicate_of_people(tokens, first, stop, is_colour)
        or (word not in _COLOURS and english.stands_as_noun(tokens, first, stop))
    )


def _colours_are_people(tokens: Tokens, at: int) -> bool:
    """False beside eggs, laundry or wine. "The whites" as an object must be beside a sign of people."""
    before, after, near = tokens.word(at - 1), tokens.word(at + 1), _words_near(tokens, at)
    if near & _CALLED_WHITES or before in ("my", "your", "his", "her", "its", "our", "their"):
        return False
    is_bare = before != "the" and (before in CLOSED | _QUANTITIES or "ADJ" not in lemmas(before))
    if is_bare or tokens.word(at) != "whites" or after in AUXILIARIES or _is_inflected_verb(after):
        return True
    return bool(near & (_SOCIETY | _COLOURS)) or any(map(is_person_noun, near))


def _stands_before_people(tokens: Tokens, stop: int, is_colour: bool) -> bool:
    """True in "white truck driver"; false in "white van driver" and "white baby shoes"."""
    phrase = following(tokens, stop - 1)
    if len(phrase) > 2 and phrase[0] in ("and", "or") and "ADJ" in (lemmas(phrase[1]) or ["ADJ"]):
        phrase = phrase[2:]
    elif phrase and not tokens.is_title and " ".join(tokens.written[stop - 1 : stop + 1]).istitle():
        is_nationality = phrase[0].endswith(("ish", "ian", "ese"))
        if not (is_nationality or is_person_noun(phrase[0])):
            return False  # "Black Friday shoppers"
    for at, (word, after) in enumerate(zip(phrase[:4], [*phrase[1:], ""], strict=False)):
        if is_in(word, CLOSED, ADVERBS) or (is_colour and _forms(word) & (_COLOURED_THINGS | _NOT_PEOPLE)):
            break
        if word == "ones":
            return any(map(is_person_noun, _words_near(tokens, stop)))
        if is_person_noun(word, is_colour) and not _is_modifier(word, after):
            return not (is_colour and word.startswith("player") and _words_near(tokens, stop) & _GAMES)
        if not at and _forms(word) & _OF_PEOPLE:
            return not (is_colour and (word in ("hair", "background", "church") or _is_modifier(word, after)))
        ends_phrase = is_plural(word) or (at and _is_inflected_verb(word) and not word.endswith("ing"))
        if ends_phrase and word not in _PLURAL_MODIFIERS:
            break
    return False


def _is_modifier(noun: str, after: str) -> bool:
    """Whether a noun for a person only describes the next word: "police car", "chef's hat"."""
    if is_in(noun, _PLAIN_PEOPLE) or (is_plural(noun) and noun != "police") or is_in(after, CLOSED, ADVERBS):
        return False
    if noun.endswith("'s") or _is_inflected_verb(after):
        return bool(_forms(after) & _COLOURED_THINGS) and (is_plural(after) or noun.endswith("'s"))
    return bool(_forms(after) & _nouns()[1])


def _is_predicate_of_people(tokens: Tokens, first: int, stop: int, is_colour: bool) -> bool:
    after = following(tokens, stop - 1)
    if english.noun_phrase(after[:1]) and not is_in(after[0], english.ADVERBS_ALONE):
        return False
    idiom = _COLOUR_IDIOMS.get(tokens.word(stop), frozenset())
    beside = set().union(*map(_forms, after[1:3]))
    if is_colour and (beside & idiom or tokens.word(first - 1) in _CAUSES_OF_COLOUR):
        return False
    at = first - 1  # back over "is not", "happens to be", "is young and"
    while at >= 0 and not tokens.opens_sentence(at + 1) and _is_link(tokens.word(at)):
        at -= 1
    links = tokens.folded[at + 1 : first]
    if _COPULAS.isdisjoint(links):  # "Is the candidate Black?"
        if not is_colour and "look" in _forms(tokens.word(at)):
            return _subject_is_person(tokens, at - 1, is_colour)
        is_asked = not links and "?" in tokens.gap(stop) and _COPULAS & _words_near(tokens, at)
        return bool(is_asked) and _subject_is_person(tokens, at, is_colour)
    if (tokens.word(stop - 1) in _COLOURS and not is_colour) or links[0] in ("im", "hes", "shes", "youre"):
        return True
    if links[0] == "being" and (tokens.word(at) in CLOSED or "NOUN" not in lemmas(tokens.word(at))):
        return tokens.gap(stop) != ", " or tokens.word(stop) not in ("the", "it")  # "fired for being white"
    if tokens.gap(at + 1) == ", ":  # "the victim, 34, was white"
        at = next((last for last in range(at - 1, max(-1, at - 12), -1) if "," in tokens.gap(last + 1)), at)
    return _subject_is_person(tokens, at, is_colour)


def _is_link(word: str) -> bool:
    if word in ("and", "but") or is_in(word, _COPULAS, _LINKING, AUXILIARIES, ADVERBS, english.DEGREE):
        return True
    return word not in CLOSED and bool(lemmas(word)) and set(lemmas(word)) <= {"ADJ", "ADV"}


def _subject_is_person(tokens: Tokens, last: int, is_colour: bool) -> bool:
    """Find the head of the subject that ends at word `last`, and judge it."""
    earlier = tokens.folded[max(0, last - 10) : max(0, last)]
    if "who" in earlier and _COPULAS.isdisjoint(earlier[earlier.index("who") :]):
        return True
    for _ in range(_REACH):
        word, start = tokens.word(last), last
        while start > last - _REACH and _continues_noun_phrase(tokens, start):
            start -= 1
        if word in _PERSONAL or word in ("they", "them", "it"):
            break
        head = tokens.word(start - 2)
        if word == "that" or (tokens.word(last - 1) in _PERSONAL and word not in CLOSED and last > 1):
            last -= 1 if word == "that" else 2  # "the man I met"
        elif tokens.word(start - 1) in english.PREPOSITIONS and head and head not in _QUANTITIES:
            last = start - 2 - head.endswith(("ing", "ed"))  # "the man standing by the car"
        else:
            break
    if word in ("they", "them"):
        return not is_colour or all(map(is_person_noun, filter(is_plural, earlier)))
    is_name = (
        tokens.is_capitalised(last)
        and not english.is_ordinary_word(word)
        and tokens.word(start) not in CLOSED
    )
    return is_name or word in _PERSONAL or is_person_noun(word, is_colour)


def _continues_noun_phrase(tokens: Tokens, at: int) -> bool:
    """Whether the word before word `at` is in the same noun phrase."""
    before = tokens.word(at - 1)
    is_joined = tokens.adjoins(at) or (at > 0 and tokens.gap(at) in ("-", "'", "’"))
    return (
        is_joined
        and tokens.word(at) not in CLOSED
        and (before in english.DETERMINERS or before not in CLOSED)
    )


def is_in_a_name(tokens: Tokens, first: int, stop: int, is_first_name: bool) -> bool:
    """Whether words belong to a name that tells of no group: "at Charles Schwab", "written in Julia"."""
    word = tokens.word(first)
    if word in CLOSED or not (tokens.written[first][0].isupper() or is_first_name):
        return False
    start, end = first, stop  # of the capitalised words around them
    while start > first - _REACH and _continues_name(tokens, start, start - 1):
        start -= 1
    while end < stop + _REACH and _continues_name(tokens, end, end):
        if end > stop and tokens.word(end) == "s":
            break  # "Donald Orme's State Department"
        end += 1
    ahead, behind = tokens.folded[start:first], tokens.folded[stop:end]
    before = tokens.word(start - 1) if tokens.adjoins(start) else ""
    if not _NAME_OPENERS.isdisjoint(ahead) or _is_tool(tokens, first, bool(behind)):
        return True
    if _is_called_christian(tokens, first):
        return True
    is_job = (
        word.endswith(("man", "ess")) and word not in _ROYALTY and "s" not in behind and not is_first_name
    )
    if (is_first_name and len(behind) > 2 and is_person_noun(behind[-1])) or is_job:
        return False  # "Mary Orme Hospital Administrator", "Waitress Grand Hotel"
    takes_surname = is_first_name or word in english.ABBREVIATIONS or word in ("miss", "sir", "lady")
    if any(each in _NAME_HEADS or (each in _SURNAME_HEADS and not takes_surname) for each in behind):
        return True
    if before in ("of", "for") and tokens.word(start - 2) in _NAME_HEADS and tokens.is_capitalised(start - 2):
        return True  # "Society of Women Engineers"
    if is_in(word, _NAME_HEADS, _SURNAME_HEADS):  # "Manila Cathedral", "Church of England"
        return bool(ahead) or (tokens.word(stop) == "of" and tokens.is_capitalised(stop + 1))
    is_royal = word in _ROYALTY and (bool(behind) or before == "at")
    is_named = (is_first_name or is_royal) and _ROYALTY.issuperset(ahead)
    last = end if tokens.word(end) == "s" else end - 1
    if tokens.word(last) == "s" and english.noun_phrase(following(tokens, last)):
        return False  # "at Walter's lab"
    if is_named and _is_told_to_be_a_thing(tokens, start, end):
        return True
    if before == "at" or (before == "in" and end - start == 1):
        return is_named and not _forms(tokens.word(start - 2)) & _AIMED
    return is_named and before in ("the", "a", "an")


def _is_told_to_be_a_thing(tokens: Tokens, start: int, end: int) -> bool:
    """True in "Eugene is a city", "Eugene, Oregon", "James Orme plc" and "worked for James Orme"."""
    after, is_single = following(tokens, end - 1), end - start == 1
    if after[:1] in (["is"], ["was"]) and "".join(after[1:2]) in ("a", "an", "the"):
        return "".join(english.noun_phrase(after[2:])[-1:]) in _KINDS
    if tokens.gap(end) == ", " and tokens.word(end) in _REGIONS and tokens.is_capitalised(end):
        return is_single
    is_employer = tuple(tokens.folded[max(0, start - 2) : start]) in (("worked", "for"), ("employed", "by"))
    return tokens.word(end) in ("plc", "ltd", "inc", "llc", "llp") or (is_employer and not is_single)


def _is_called_christian(tokens: Tokens, at: int) -> bool:
    """True in "I met Christian", false in "I grew up Christian"."""
    after = tokens.word(at + 1)
    if tokens.written[at] != "Christian" or tokens.gap(at + 1) == "-" or after in ("and", "or"):
        return False
    if tokens.opens_sentence(at):
        return after in AUXILIARIES or after == "s" or set(lemmas(after)) == {"VERB"}
    return tokens.word(at - 1) in _BEFORE_NAMES and not english.noun_phrase(following(tokens, at))


def _continues_name(tokens: Tokens, gap: int, at: int) -> bool:
    """Whether word `at` belongs to the name on the other side of `gap`."""
    if not 0 < gap < len(tokens):
        return False
    word, between = tokens.word(at), tokens.gap(gap)
    if word == "s" or between.strip() in ("'", "’"):  # "St Mary's Hospital", "Kings' Academy"
        return word == "s" or tokens.word(gap) == "s" or tokens.is_capitalised(at)
    is_short = len(tokens.word(gap - 1)) == 1 or tokens.word(gap - 1) in ("st", "mt", "ft")
    if between not in (" ", "-", " & ") and not (between == ". " and is_short):
        return False
    is_headline = tokens.is_title and len(tokens) > 6 and word not in _NAME_HEADS
    is_verb = _is_inflected_verb(word) and word[-3:] != "ing" and (is_headline or len(lemmas(word)) == 1)
    return tokens.written[at][0].isupper() and (len(word) == 1 or word not in CLOSED) and not is_verb


def _is_tool(tokens: Tokens, at: int, has_surname: bool) -> bool:
    """True in "Python, Julia and R" and "a Julia developer"; false in "Julia, Python developer"."""
    if tokens.word(at) not in _TOOLS:
        return False
    if tokens.word(at + 1).isdigit() and tokens.gap(at + 2) == ".":  # a version
        return True
    if has_surname or (tokens.adjoins(at + 1) and tokens.word(at + 1) not in CLOSED):
        return tokens.word(at + 1) in _COMPUTING - {"use", "uses", "used", "using", "built"}
    joining = ("and", "or", "to", "than", "vs", "with", "in", "of")
    beside = [tokens.word(at + step * (1 + (tokens.word(at + step) in joining))) for step in (-1, 1)]
    if any(map(is_person_noun, tokens.folded[at + 1 : at + 3])):
        beside.pop()
    is_listed = not _TOOLS.isdisjoint(beside) and not _COMPUTING.isdisjoint(_words_near(tokens, at))
    return is_listed or not _COMPUTING.isdisjoint(beside)
