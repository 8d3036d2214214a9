"""Whether "her" and "his" stand before a noun. The word lists are those of word_classes.toml."""

from unslant.debias.people.english.phrases import following, noun_phrase, preceding
from unslant.debias.people.english.words import is_in, lemmas
from unslant.debias.people.tokens import Tokens

_ADVERBS_ALONE = (
    "first",
    "next",
    "right",
    "well",
    "late",
    "early",
    "daily",
    "hard",
    "better",
    "close",
    "forward",
)


def his_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "his book", false in "the book is his"."""
    phrase = following(tokens, at)
    if not phrase:
        return False
    if phrase[0] in ("and", "or"):
        return len(phrase) > 2 and phrase[1] in ("my", "your", "our", "their")
    if phrase[0] == "all":  # "gave his all", but "it was his all along"
        return not is_in(tokens.word(at - 1), "auxiliaries")
    if is_in(phrase[0], "closed"):
        return is_in(tokens.word(at - 1), "prepositions") and phrase[0] in (
            "can",
            "inside",
            "outside",
            "near",
        )
    is_verb = set(lemmas(phrase[0])) == {"VERB"} and not phrase[0].endswith("ing")
    if is_verb and tokens.word(at - 1) == "of":  # "a friend of his came"
        return phrase[0].endswith(("ed", "en", "t")) and bool(noun_phrase(phrase[1:]))
    return not (is_in(phrase[0], "adverbs") and not noun_phrase(phrase[1:]))


def her_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "her book", false in "told her"."""
    phrase = following(tokens, at)
    verb = preceding(tokens, at)
    if not phrase or is_in(phrase[0], "closed"):
        return False
    if _opens_clause(verb, phrase):
        return False
    if not verb or is_in(verb, "conjunctions", "pronouns"):  # an object needs a verb or a preposition
        return not is_in(phrase[0], "adverbs") or bool(noun_phrase(phrase[1:]))
    if (decided := _by_next_word(verb, phrase)) is not None:
        return decided
    nouns = noun_phrase(phrase)
    if not nouns:
        return phrase[0].endswith("ing") and not is_in(verb, "resultatives", "perception")  # "her singing"
    if is_in(nouns[0], "people", "owned_things") or (is_in(verb, "make") and is_in(nouns[-1], "made_things")):
        return True
    if is_in(verb, "telling") and tokens.is_capitalised(at + 1) and not is_in(nouns[-1], "people"):
        return False  # "told her Tom was coming"
    return not _is_complement(verb, nouns, rest=phrase[len(nouns) :])


def _opens_clause(verb: str, phrase: list[str]) -> bool:
    """As in "a film about her trying to win", where an -ing word goes on as only a verb can."""
    word, second = phrase[0], "".join(phrase[1:2])
    if not word.endswith("ing") or "VERB" not in lemmas(word) or is_in(word, "ing_nouns"):
        return False
    if second in ("to", "up", "out", "back", "off", "down") or is_in(second, "determiners", "pronouns"):
        return True
    return is_in(verb, "prepositions", "adverbs") and second != "of" and is_in(second, "prepositions")


def _by_next_word(verb: str, phrase: list[str]) -> bool | None:
    """Words that are sometimes adverbs, and sometimes open a noun phrase."""
    word, second = phrase[0], phrase[1] if len(phrase) > 1 else ""
    after_preposition = is_in(verb, "prepositions")
    ends = not second or is_in(second, "closed", "adverbs")
    if word in ("every", "last", "next") and is_in(second, "times"):
        return word != "every" and (after_preposition or is_in(" ".join(phrase[2:3]), "prepositions"))
    if word == "every":
        return second not in ("single", "other", "now", "few")
    if (word == "most" and second) or (
        word.endswith(("est", "worst")) and set(lemmas(word)) <= {"ADJ", "ADV"}
    ):
        return (
            not is_in(second, "closed", "adverbs") or word != "most"
        )  # "at her most charming", "her latest"
    if (word in ("right", "straight") and is_in(second, "directions")) or "ago" in phrase[1:3]:
        return False
    if word == "home" and ends:
        return not is_in(verb, "motion")
    if word == "back":
        return not is_in(verb, "motion", "with_back")
    if word in ("will", "might"):
        return ends and second not in ("be", "not", "have")
    if word in _ADVERBS_ALONE and ends:
        return after_preposition or (word == "right" and second == "to")
    if word in ("one", "two", "three", "many", "several") and (ends or is_in(verb, "ditransitives")):
        return False
    if word in ("more", "less", "much") and not ("ADJ" in lemmas(second) and noun_phrase(phrase[1:])):
        return False
    return None


def _is_complement(verb: str, nouns: list[str], rest: list[str]) -> bool:
    """Whether words that could be her noun phrase are what the verb gives her, or makes her do or be."""
    first, last = nouns[0], nouns[-1]
    parts = lemmas(first)
    if "'" in first or is_in(last, "people"):
        return is_in(verb, "causatives") and first in parts.get("VERB", ()) and "ADJ" not in parts
    if is_in(verb, "causatives") and first in parts.get("VERB", ()):
        return True
    if is_in(verb, "perception"):
        takes_object = bool(rest) and is_in(rest[0], "determiners")
        acts = first.endswith("ing") or is_in(first, "visible_acts")
        return "VERB" in parts and (acts or (takes_object and len(nouns) == 1 and first in parts["VERB"]))
    if is_in(verb, "resultatives") and all("ADJ" in lemmas(word) or is_in(word, "degree") for word in nouns):
        return True
    if is_in(verb, "resultatives") and len(nouns) == 1 and first.endswith("ing"):
        return "VERB" in parts
    if is_in(verb, "ditransitives") and not (rest and (rest[0] == "to" or is_in(rest[0], "determiners"))):
        plural = last not in lemmas(last).get("NOUN", (last,)) or last.endswith("s")
        return not is_in(last, "owned_things") and (plural or first.isdigit() or is_in(last, "given_things"))
    return is_in(verb, "naming") or (is_in(verb, "earning") and is_in(first, "given_things"))
