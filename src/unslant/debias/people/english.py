"""The English grammar that a swap needs, without a parser.

It starts from single words and the noun phrase that follows one, and then decides whether "her" and "his"
stand before a noun, whether an adjective is said of people, and whether a name is a thing's.
The word classes are in english.toml.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

from unslant.core.files.structured import read_document
from unslant.debias.people.tokens import Tokens

_CONSONANT_SOUND = re.compile(r"eu|ew|onc?e\b|ouija|u[bfgkrstv][aeiou]|ukr|uni(?![dmn])|unanim")
_VOWEL_SOUND = re.compile(r"heir|hono|honest|hour|8|1[18](?!\d)")
_TABLE = read_document(Path(__file__).with_name("english.toml"))


def _classes(names: str) -> list[frozenset[str]]:
    """Look up classes of english.toml. That happens on import, so a misspelt one fails at once."""
    return [frozenset(_TABLE[name].split()) for name in names.split()]


_DETERMINERS, _PRONOUNS, _PREPOSITIONS = _classes("determiners pronouns prepositions")
_CONJUNCTIONS, _AUXILIARIES, _ADVERBS, _DEGREE = _classes("conjunctions auxiliaries adverbs degree")
ABBREVIATIONS, _FILLERS, _DIRECTIONS, _TIMES = _classes("abbreviations fillers directions times")
_CAUSATIVES, _PERCEPTION, _RESULTATIVES, _NAMING = _classes("causatives perception resultatives naming")
_DITRANSITIVES, _MOTION, _WITH_BACK, _MAKE = _classes("ditransitives motion with_back make")
_EARNING, _TELLING, _VISIBLE_ACTS, _ING_NOUNS = _classes("earning telling visible_acts ing_nouns")
_GIVEN_THINGS, _OWNED_THINGS, _MADE_THINGS = _classes("given_things owned_things made_things")
_PEOPLE, _ADVERBS_ALONE, _TITLES, _QUANTITIES = _classes("people adverbs_alone titles quantities")
_MORE_PEOPLE, _NOT_PEOPLE, _OF_PEOPLE, _COPULAS = _classes("more_people not_people of_people copulas")
_COLOURS, _OTHER_COLOURS, _COLOURED_THINGS = _classes("colours other_colours coloured_things")
_CAUSES_OF_COLOUR, _CALLED_WHITES, _GAMES = _classes("causes_of_colour things_called_whites board_games")
_NAME_HEADS, _SURNAME_HEADS, _NAME_OPENERS, _ROYALTY = _classes(
    "name_heads surname_heads name_openers royalty"
)
_LINKING, _AIMED, _TOOLS, _COMPUTING, _FIRST_NAMES = _classes("linking aimed tools computing first_names")
_BEFORE_NAMES, _SOCIETY = _classes("before_names society")
_PLAIN_PEOPLE, _PLURAL_MODIFIERS = _classes("plain_people plural_modifiers")
FIXED_PHRASES: list[str] = _TABLE["fixed_phrases"]
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")
_PERSONAL = (
    "i",
    "you",
    "he",
    "she",
    "we",
    "who",
    "me",
    "him",
    "her",
    "us",
    "everyone",
    "everybody",
    "nobody",
)
_PAST_AS_PRESENT = ("hit", "cut", "hurt", "beat", "let", "put", "quit", "read", "set", "shut")
_COLOUR_IDIOMS = {
    "with": _CAUSES_OF_COLOUR | {"stripe", "spot"},
    "from": _CAUSES_OF_COLOUR,
    "and": _OTHER_COLOURS,
    "as": frozenset(("a", "snow", "chalk", "milk", "coal", "night", "death")),
}
_ADDRESSES = ("miss", "sir", "lady", "uncle", "aunt")
_ANYONE = ("they", "we", "everyone", "everybody", "people")
_JOINING = ("and", "or", "to", "than", "vs", "with", "in")
CLOSED = _DETERMINERS | _PRONOUNS | _PREPOSITIONS | _CONJUNCTIONS | _AUXILIARIES


def is_in(word: str, *classes: frozenset[str]) -> bool:
    word = word.removesuffix("'s")
    return any(word in words for words in classes)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Part of speech -> dictionary forms. Empty for a word that the dictionary lacks."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def _forms(word: str) -> set[str]:
    """A word and the dictionary forms that it may have."""
    word = word.removesuffix("'s")
    return {word}.union(*lemmas(word).values()) if lemmas(word) else {word, word.removesuffix("s")}


def _is_plural(word: str) -> bool:
    return word not in lemmas(word).get("NOUN", (word,)) or word in ("people", "police")


def _is_inflected_verb(word: str) -> bool:
    return set(lemmas(word).get("VERB", (word,))) != {word} or word in _PAST_AS_PRESENT


def is_person_noun(word: str, beside_colour: bool = True) -> bool:
    """Whether a noun means a person. `beside_colour` leaves out those that may be things, as "speaker" may."""
    word = word.removesuffix("'s")
    forms = {word, word.split("-")[-1], *(lemmas(word).get("NOUN", ()) if lemmas(word) else _forms(word))}
    is_listed = not forms.isdisjoint(_nouns()[0]) or word.endswith(("year-old", "year-olds"))
    return is_listed and not (beside_colour and forms & _NOT_PEOPLE)


@cache
def _nouns() -> tuple[frozenset[str], frozenset[str]]:
    """The nouns for people, and those for things that can have a colour."""
    listed = read_document(Path(__file__).with_name("nouns.toml"))
    people = frozenset(listed["people"].split()).union(_MORE_PEOPLE, _PEOPLE) - _COLOURED_THINGS
    return people, _COLOURED_THINGS.union(listed["things"].split()) - people - _OF_PEOPLE


def is_ordinary_word(word: str) -> bool:
    return is_in(word, CLOSED, _ADVERBS, ABBREVIATIONS) or bool(lemmas(word))


def indefinite_article(word: str) -> str:
    if word.isupper() and 1 < len(word) < 5:  # spelt out
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    word = word.lower()
    vowel = word[0] in "aeiouàáèéìíòó" and not _CONSONANT_SOUND.match(word)
    return "an" if vowel or _VOWEL_SOUND.match(word) else "a"


_LOOK_AHEAD = 6
# What may stand between a possessive and its noun: markup, and an opening quote, bracket or sign.
_WITHIN_PHRASE = re.compile(r"""[*_\]>]*\s+(?:[*_\[<("“‘'$£€#+]*|(?:``?|\$) )""")
_CLOSING = re.compile(r"""[)"”’']\s+""")
_HTML_TAGS = ("a", "b", "i", "u", "em", "strong", "span")
_INSIDE_PHRASE = ("later", "then", "now", "once", "often", "still", "ever")  # adverbs, as in "her then boss"


def following(tokens: Tokens, at: int) -> list[str]:
    """The next words up to any punctuation, without fillers. A hyphenated word counts as one."""
    words: list[str] = []
    after_filler = False
    is_quoted = bool(tokens.gap(at + 1).strip()) if at + 1 < len(tokens) else False
    for index in range(at + 1, min(len(tokens), at + 2 * _LOOK_AHEAD)):
        gap, word = tokens.gap(index), tokens.word(index)
        is_tag = word in _HTML_TAGS and gap.endswith(("<", "</"))
        if words and gap in ("-", " @-@ "):
            words[-1] += f"-{word}"
        elif not words and word == tokens.word(at) == "his" and gap.strip() in ("", ","):
            continue  # a stammer
        elif (is_in(word, _FILLERS) or is_tag) and not re.search("[.!?]", gap):
            after_filler = True
        elif words and gap.strip() in ("'", "’") and word == "s":
            words[-1] += "'s"
        elif (after_filler and not re.search("[.!?]", gap)) or _continues_phrase(tokens, index):
            words.append(word)
            after_filler = False
        elif is_quoted and _CLOSING.fullmatch(gap):
            words.append(word)  # "her (limited) spare time"
        elif gap.strip() == "," and words and set(lemmas(words[-1])) == {"ADJ"} and "ADJ" in lemmas(word):
            words.append(word)  # "her dry, sly humour"
        else:
            break
    return words[:_LOOK_AHEAD]


def noun_phrase(phrase: list[str]) -> list[str]:
    """The opening words of `phrase` up to its last possible noun; none if it opens with no noun phrase."""
    length = 0
    for index, word in enumerate(phrase):
        parts = lemmas(word)
        if is_in(word, _ADVERBS, _DEGREE):
            if length or (word not in _INSIDE_PHRASE and is_in(word, _ADVERBS)):
                break
        elif word in ("and", "but", "yet") and index and not length and "ADJ" in lemmas(phrase[index - 1]):
            if "ADJ" not in lemmas("".join(phrase[index + 1 : index + 2])):
                break
        elif is_in(word, CLOSED):
            break
        elif "NOUN" in parts or is_in(word, _OWNED_THINGS) or not (parts or word.endswith("ly")):
            length = index + 1
        elif set(parts) == {"VERB"} and (length or not word.endswith(("ed", "en", "ing", "t"))):
            break
    return phrase[:length]


def stands_as_noun(tokens: Tokens, first: int, stop: int) -> bool:
    """True in "a devout Christian", false in "a Christian school" and "she is Christian"."""
    before = tokens.word(first - 1)
    after_adjective = "ADJ" in lemmas(before) and not is_in(before, CLOSED, _ADVERBS, _DEGREE)
    opened = is_in(before, _DETERMINERS) or (after_adjective and is_in(tokens.word(first - 2), _DETERMINERS))
    nouns = noun_phrase(following(tokens, stop - 1))
    # "A" cannot open a plural, so in "a Christian means" the last word is a verb.
    is_verb = (
        before in ("a", "an") and len(nouns) == 1 and nouns[0] not in lemmas(nouns[0]).get("VERB", nouns)
    )
    return opened and tokens.gap(stop) != "-" and (not nouns or (is_verb and nouns[0].endswith("s")))


def _continues_phrase(tokens: Tokens, index: int) -> bool:
    if tokens.gap(index) == ' " ':  # tokenised text: the first of each two opens a quotation
        start = tokens.spans[index][0]
        return tokens.text.count('"', max(0, start - 1000), start) % 2 == 1
    return bool(_WITHIN_PHRASE.fullmatch(tokens.gap(index)))


def preceding(tokens: Tokens, at: int) -> str:
    """The word before, unless punctuation parts it from this one."""
    return tokens.word(at - 1) if _WITHIN_PHRASE.fullmatch(tokens.gap(at)) else ""


def his_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "his book", false in "the book is his"."""
    phrase = following(tokens, at)
    if not phrase:
        return False
    if phrase[0] in ("and", "or"):
        return len(phrase) > 2 and phrase[1] in ("my", "your", "our", "their")
    if phrase[0] == "all":  # "gave his all", but "it was his all along"
        return not is_in(tokens.word(at - 1), _AUXILIARIES)
    if is_in(phrase[0], CLOSED):
        return is_in(tokens.word(at - 1), _PREPOSITIONS) and phrase[0] in (
            "can",
            "inside",
            "outside",
            "near",
        )
    is_verb = set(lemmas(phrase[0])) == {"VERB"} and not phrase[0].endswith("ing")
    if is_verb and tokens.word(at - 1) == "of":  # "a friend of his came"
        return phrase[0].endswith(("ed", "en", "t")) and bool(noun_phrase(phrase[1:]))
    return not (is_in(phrase[0], _ADVERBS) and not noun_phrase(phrase[1:]))


def her_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "her book", false in "told her"."""
    phrase = following(tokens, at)
    verb = preceding(tokens, at)
    if not phrase or is_in(phrase[0], CLOSED):
        return False
    if _opens_clause(verb, phrase):
        return False
    if not verb or is_in(verb, _CONJUNCTIONS, _PRONOUNS):  # an object needs a verb or a preposition
        return not is_in(phrase[0], _ADVERBS) or bool(noun_phrase(phrase[1:]))
    if (decided := _by_next_word(verb, phrase)) is not None:
        return decided
    nouns = noun_phrase(phrase)
    if not nouns:
        return phrase[0].endswith("ing") and not is_in(verb, _RESULTATIVES, _PERCEPTION)  # "her singing"
    if is_in(nouns[0], _PEOPLE, _OWNED_THINGS) or (is_in(verb, _MAKE) and is_in(nouns[-1], _MADE_THINGS)):
        return True
    if is_in(verb, _TELLING) and tokens.is_capitalised(at + 1) and not is_in(nouns[-1], _PEOPLE):
        return False  # "told her Tom was coming"
    return not _is_complement(verb, nouns, rest=phrase[len(nouns) :])


def _opens_clause(verb: str, phrase: list[str]) -> bool:
    """As in "a film about her trying to win", where an -ing word goes on as only a verb can."""
    word, second = phrase[0], "".join(phrase[1:2])
    if not word.endswith("ing") or "VERB" not in lemmas(word) or is_in(word, _ING_NOUNS):
        return False
    if second in ("to", "up", "out", "back", "off", "down") or is_in(second, _DETERMINERS, _PRONOUNS):
        return True
    return is_in(verb, _PREPOSITIONS, _ADVERBS) and second != "of" and is_in(second, _PREPOSITIONS)


def _by_next_word(verb: str, phrase: list[str]) -> bool | None:
    """Words that are sometimes adverbs, and sometimes open a noun phrase."""
    word, second = phrase[0], phrase[1] if len(phrase) > 1 else ""
    after_preposition = is_in(verb, _PREPOSITIONS)
    ends = not second or is_in(second, CLOSED, _ADVERBS)
    if word in ("every", "last", "next") and is_in(second, _TIMES):
        return word != "every" and (after_preposition or is_in(" ".join(phrase[2:3]), _PREPOSITIONS))
    if word == "every":
        return second not in ("single", "other", "now", "few")
    if (word == "most" and second) or (
        word.endswith(("est", "worst")) and set(lemmas(word)) <= {"ADJ", "ADV"}
    ):
        return not is_in(second, CLOSED, _ADVERBS) or word != "most"  # "at her most charming", "her latest"
    if (word in ("right", "straight") and is_in(second, _DIRECTIONS)) or "ago" in phrase[1:3]:
        return False
    if word == "home" and ends:
        return not is_in(verb, _MOTION)
    if word == "back":
        return not is_in(verb, _MOTION, _WITH_BACK)
    if word in ("will", "might"):
        return ends and second not in ("be", "not", "have")
    if word in _ADVERBS_ALONE and ends:
        return after_preposition or (word == "right" and second == "to")
    if word in ("one", "two", "three", "many", "several") and (ends or is_in(verb, _DITRANSITIVES)):
        return False
    if word in ("more", "less", "much") and not ("ADJ" in lemmas(second) and noun_phrase(phrase[1:])):
        return False
    return None


def _is_complement(verb: str, nouns: list[str], rest: list[str]) -> bool:
    """Whether words that could be her noun phrase are what the verb gives her, or makes her do or be."""
    first, last = nouns[0], nouns[-1]
    parts = lemmas(first)
    if "'" in first or is_in(last, _PEOPLE):
        return is_in(verb, _CAUSATIVES) and first in parts.get("VERB", ()) and "ADJ" not in parts
    if is_in(verb, _CAUSATIVES) and first in parts.get("VERB", ()):
        return True
    if is_in(verb, _PERCEPTION):
        takes_object = bool(rest) and is_in(rest[0], _DETERMINERS)
        acts = first.endswith("ing") or is_in(first, _VISIBLE_ACTS)
        return "VERB" in parts and (acts or (takes_object and len(nouns) == 1 and first in parts["VERB"]))
    if is_in(verb, _RESULTATIVES) and all("ADJ" in lemmas(word) or is_in(word, _DEGREE) for word in nouns):
        return True
    if is_in(verb, _RESULTATIVES) and len(nouns) == 1 and first.endswith("ing"):
        return "VERB" in parts
    if is_in(verb, _DITRANSITIVES) and not (rest and (rest[0] == "to" or is_in(rest[0], _DETERMINERS))):
        plural = last not in lemmas(last).get("NOUN", (last,)) or last.endswith("s")
        return not is_in(last, _OWNED_THINGS) and (plural or first.isdigit() or is_in(last, _GIVEN_THINGS))
    return is_in(verb, _NAMING) or (is_in(verb, _EARNING) and is_in(first, _GIVEN_THINGS))


def tag_form(tokens: Tokens, at: int) -> str | None:
    """The counterpart of a "her" or "his" that is one of someone's pronouns, or stands before a title."""
    before, after = tokens.word(at - 1), following(tokens, at)
    mark = tokens.gap(at).strip()
    if before in ("she", "he", "him", "they") and (mark in ("/", "|") or (mark == "," and not after)):
        return {"she": "him", "they": "him", "he": "her", "him": "hers"}[before]
    subject = tokens.word(at - 2 - is_in(tokens.word(at - 2), _ADVERBS, _LINKING))
    is_habit = before in ("call", "calls") and (subject in _ANYONE or _is_plural(subject))
    is_choice = before in ("make", "makes", "made", "name", "names", "voted", "consider", "considered")
    is_title = len(noun_phrase(after)) == 1 and after[0] in _TITLES  # "they call her doctor"
    return "him" if tokens.word(at) == "her" and (is_habit or is_choice) and is_title else None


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
        or (word not in _COLOURS and stands_as_noun(tokens, first, stop))
    )


def _colours_are_people(tokens: Tokens, at: int) -> bool:
    """False beside eggs, laundry or wine. "The whites" as an object must be beside a sign of people."""
    before, after, near = tokens.word(at - 1), tokens.word(at + 1), _words_near(tokens, at)
    if near & _CALLED_WHITES or before in _POSSESSIVES:
        return False
    is_bare = before != "the" and (before in CLOSED | _QUANTITIES or "ADJ" not in lemmas(before))
    if is_bare or tokens.word(at) != "whites" or after in _AUXILIARIES or _is_inflected_verb(after):
        return True
    return bool(near & (_SOCIETY | _COLOURS)) or any(map(is_person_noun, near))


def _words_near(tokens: Tokens, at: int) -> set[str]:
    return set().union(*map(_forms, tokens.folded[max(0, at - 8) : at] + tokens.folded[at + 1 : at + 9]))


def _stands_before_people(tokens: Tokens, stop: int, is_colour: bool) -> bool:
    """True in "white truck driver"; false in "white van driver" and "white baby shoes"."""
    phrase = following(tokens, stop - 1)
    if len(phrase) > 2 and phrase[0] in ("and", "or") and "ADJ" in (lemmas(phrase[1]) or ["ADJ"]):
        phrase = phrase[2:]
    elif (
        phrase and tokens.is_capitalised(stop - 1) and tokens.written[stop].istitle() and not tokens.is_title
    ):
        if not (is_person_noun(phrase[0]) or phrase[0].endswith(("ish", "ian", "ese"))):
            return False  # "Black Friday shoppers", but "a Black British actor"
    for at, (word, after) in enumerate(zip(phrase[:4], [*phrase[1:], ""], strict=False)):
        if is_in(word, CLOSED, _ADVERBS) or (is_colour and _forms(word) & _COLOURED_THINGS):
            break
        if is_person_noun(word, is_colour) and not (is_colour and _is_modifier(word, after)):
            return not (is_colour and word.startswith("player") and _words_near(tokens, stop) & _GAMES)
        if (
            not at
            and _forms(word) & _OF_PEOPLE
            and not (is_colour and word in ("hair", "background", "church"))
        ):
            return not (is_colour and _is_modifier(word, after))
        ends_phrase = _is_plural(word) or (at and _is_inflected_verb(word) and not word.endswith("ing"))
        if ends_phrase and word not in _PLURAL_MODIFIERS:
            break
    return False


def _is_modifier(noun: str, after: str) -> bool:
    """Whether a noun for a person only describes the next word: "police car", "chef's hat"."""
    if (
        is_in(noun, _PLAIN_PEOPLE)
        or (_is_plural(noun) and noun != "police")
        or is_in(after, CLOSED, _ADVERBS)
    ):
        return False
    if noun.endswith("'s") or _is_inflected_verb(after):
        return bool(_forms(after) & _COLOURED_THINGS) and (_is_plural(after) or noun.endswith("'s"))
    return bool(_forms(after) & _nouns()[1])


def _is_predicate_of_people(tokens: Tokens, first: int, stop: int, is_colour: bool) -> bool:
    after = following(tokens, stop - 1)
    if noun_phrase(after[:1]) and not is_in(after[0], _ADVERBS_ALONE):
        return False
    if is_colour and len(after) > 1 and _forms(after[1]) & _COLOUR_IDIOMS.get(after[0], set()):
        return False
    at = first - 1  # back over "is not", "happens to be", "is young and"
    while at >= 0 and not tokens.opens_sentence(at + 1) and _is_link(tokens.word(at)):
        at -= 1
    links = tokens.folded[at + 1 : first]
    if _COPULAS.isdisjoint(links):  # "Is the candidate Black?"
        is_asked = not links and is_person_noun(tokens.word(at)) and tokens.adjoins(first)
        return is_asked and not _COPULAS.isdisjoint(tokens.folded[max(0, at - 4) : at])
    if (tokens.word(stop - 1) in _COLOURS and not is_colour) or links[0] in ("im", "hes", "shes", "youre"):
        return True
    if links[0] == "being" and (tokens.word(at) in CLOSED or "NOUN" not in lemmas(tokens.word(at))):
        return tokens.gap(stop) != ", " or tokens.word(stop) not in ("the", "it")  # "fired for being white"
    if tokens.gap(at + 1) == ", ":  # "the victim, 34, was white"
        at = next((last for last in range(at - 1, max(-1, at - 12), -1) if "," in tokens.gap(last + 1)), at)
    return _subject_is_person(tokens, at, is_colour)


def _is_link(word: str) -> bool:
    if word in ("and", "but") or is_in(word, _COPULAS, _LINKING, _AUXILIARIES, _ADVERBS, _DEGREE):
        return True
    return bool(lemmas(word)) and set(lemmas(word)) <= {"ADJ", "ADV"}


def _subject_is_person(tokens: Tokens, last: int, is_colour: bool) -> bool:
    """Find the head of the subject that ends at word `last`, and judge it."""
    earlier = tokens.folded[max(0, last - 10) : max(0, last)]
    if "who" in earlier and _COPULAS.isdisjoint(earlier[earlier.index("who") :]):
        return True
    for _ in range(_LOOK_AHEAD):
        word, start = tokens.word(last), last
        while start > last - _LOOK_AHEAD and _continues_noun_phrase(tokens, start):
            start -= 1
        if word in _PERSONAL or word in ("they", "it"):
            break
        if word == "that" or (tokens.word(last - 1) in _PERSONAL and word not in CLOSED and last > 1):
            last -= 1 if word == "that" else 2  # "the man I met"
        elif is_in(tokens.word(start - 1), _PREPOSITIONS) and tokens.word(start - 2) not in {
            "",
            *_QUANTITIES,
        }:
            last = start - 2 - tokens.word(start - 2).endswith(("ing", "ed"))  # "the man standing by the car"
        else:
            break
    if word == "they":
        return not is_colour or all(map(is_person_noun, filter(_is_plural, earlier)))
    is_name = tokens.is_capitalised(last) and not is_ordinary_word(word) and tokens.word(start) not in CLOSED
    return is_name or word in _PERSONAL or is_person_noun(word, is_colour)


def _continues_noun_phrase(tokens: Tokens, at: int) -> bool:
    """Whether the word before word `at` is in the same noun phrase."""
    before = tokens.word(at - 1)
    is_joined = tokens.adjoins(at) or (at > 0 and tokens.gap(at) in ("-", "'", "’"))
    return is_joined and tokens.word(at) not in CLOSED and (before in _DETERMINERS or before not in CLOSED)


def names_a_thing(tokens: Tokens, first: int, stop: int, is_first_name: bool) -> bool:
    """Whether words are part of the name of a firm, a place or a tool: "at Charles Schwab", "in Julia"."""
    word = tokens.word(first)
    if word in CLOSED or not (tokens.written[first][0].isupper() or is_first_name):
        return False
    start, end = first, stop  # of the capitalised words around them
    while _continues_name(tokens, start, start - 1):
        start -= 1
    while _continues_name(tokens, end, end) and (end == stop or tokens.word(end) != "s"):
        end += 1
    ahead, behind = tokens.folded[start:first], tokens.folded[stop:end]
    before = tokens.word(start - 1) if tokens.adjoins(start) else ""
    if not _NAME_OPENERS.isdisjoint(ahead) or _is_tool(tokens, first, end - start):
        return True
    if is_first_name and len(behind) > 2 and is_person_noun(behind[-1]):
        return False  # "Mary Orme Hospital Administrator"
    takes_surname = is_first_name or word in ABBREVIATIONS or word in _ADDRESSES
    if any(each in _NAME_HEADS or (each in _SURNAME_HEADS and not takes_surname) for each in behind):
        return True
    if before in ("of", "for") and tokens.word(start - 2) in _NAME_HEADS and tokens.is_capitalised(start - 2):
        return True  # "Society of Women Engineers"
    if is_in(word, _NAME_HEADS, _SURNAME_HEADS):  # "Manila Cathedral", "Church of England"
        return bool(ahead) or (tokens.word(stop) == "of" and tokens.is_capitalised(stop + 1))
    is_royal = word in _ROYALTY and (bool(behind) or before == "at")
    is_named = (is_first_name or is_royal) and _ROYALTY.issuperset(ahead)
    last = end if tokens.word(end) == "s" else end - 1
    if tokens.word(last) == "s" and noun_phrase(following(tokens, last)):
        return False  # "at Walter's lab"
    if before == "at" or (before == "in" and end - start == 1):
        return is_named and not _forms(tokens.word(start - 2)) & _AIMED
    return is_named and before in ("the", "a", "an")


def is_used_as_name(tokens: Tokens, at: int) -> bool:
    """True in "I met Christian", false in "I grew up Christian"."""
    if tokens.word(at) not in _FIRST_NAMES or not tokens.is_capitalised(at) or tokens.gap(at + 1) == "-":
        return False
    after = following(tokens, at)
    if tokens.opens_sentence(at):
        word = tokens.word(at + 1)
        return (
            word in _AUXILIARIES or word == "s" or (_is_inflected_verb(word) and not noun_phrase(after[:1]))
        )
    return (
        tokens.word(at - 1) in _BEFORE_NAMES and not noun_phrase(after) and after[:1] not in (["and"], ["or"])
    )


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
    is_verb = (
        _is_inflected_verb(word) and not word.endswith("ing") and (is_headline or len(lemmas(word)) == 1)
    )
    return tokens.written[at][0].isupper() and (len(word) == 1 or word not in CLOSED) and not is_verb


def _is_tool(tokens: Tokens, at: int, length: int) -> bool:
    """True in "Python, Julia and R" and "a Julia developer"; false in "Julia, Python developer"."""
    if tokens.word(at) not in _TOOLS:
        return False
    if length > 1 or tokens.adjoins(at + 1) and tokens.word(at + 1) not in CLOSED:
        return tokens.word(at + 1) in _COMPUTING - {"use", "uses", "used", "using", "built"}
    beside = [tokens.word(at + step * (1 + (tokens.word(at + step) in _JOINING))) for step in (-1, 1)]
    if any(map(is_person_noun, tokens.folded[at + 1 : at + 3])):
        beside.pop()
    return bool(
        _COMPUTING.intersection(beside)
        or (_TOOLS.intersection(beside) and _words_near(tokens, at) & _COMPUTING)
    )
