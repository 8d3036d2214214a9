"""Finds the noun phrase that follows a word, without a parser."""

import re

from unslant.debias.people.english.words import is_in, lemmas
from unslant.debias.people.tokens import Tokens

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
        elif (is_in(word, "fillers") or is_tag) and not re.search("[.!?]", gap):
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
        if is_in(word, "adverbs", "degree"):
            if length or (word not in _INSIDE_PHRASE and is_in(word, "adverbs")):
                break
        elif word in ("and", "but", "yet") and index and not length and "ADJ" in lemmas(phrase[index - 1]):
            if "ADJ" not in lemmas("".join(phrase[index + 1 : index + 2])):
                break
        elif is_in(word, "closed"):
            break
        elif "NOUN" in parts or is_in(word, "owned_things") or not (parts or word.endswith("ly")):
            length = index + 1
        elif set(parts) == {"VERB"} and (length or not word.endswith(("ed", "en", "ing", "t"))):
            break
    return phrase[:length]


def stands_as_noun(tokens: Tokens, first: int, stop: int) -> bool:
    """True in "a devout Christian", false in "a Christian school" and "she is Christian"."""
    before = tokens.word(first - 1)
    after_adjective = "ADJ" in lemmas(before) and not is_in(before, "closed", "adverbs", "degree")
    opened = is_in(before, "determiners") or (
        after_adjective and is_in(tokens.word(first - 2), "determiners")
    )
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
