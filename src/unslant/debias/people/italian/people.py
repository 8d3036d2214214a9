"""Which words stand for people, and the grammatical gender of a lexicon's words."""

import re
from collections import Counter
from dataclasses import replace

from unslant.debias.people.italian.inflection import FEMININE, MASCULINE, Form, inflected, noun_form
from unslant.debias.people.italian.lists import inclusive_lists
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, masculine
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.matcher import Entry, Matcher, Mention
from unslant.debias.people.tokens import word_key

_ROLE = re.compile(
    r".{2,}(?:tore|trice|ai[oa]|ier[eao]|olog[oa]|graf[oa]|ari[oa]|nom[oa]|aiol[oa]|ofil[oa]|ntrop[oa])"
)
_AGE = re.compile(r"(?:\d+|\w*dic|dici\w+|(?:vent|trent|\w{3,}ant)\w*)enne")  # "trentenne"


def group_genders(lexicon: Lexicon) -> tuple[str | None, ...]:
    """Each group's grammatical gender; all None unless the attribute is gender."""
    named = tuple(
        MASCULINE if is_in(name, "masculine_groups") else FEMININE if is_in(name, "feminine_groups") else None
        for name in map(str.lower, lexicon.groups)
    )
    if {MASCULINE, FEMININE} <= set(named):
        return named
    pairs = Counter(
        (one, other)
        for row in lexicon.words
        for one, word in enumerate(row)
        for other, feminine in enumerate(row)
        if word != feminine
        and (inflected(word, FEMININE) == feminine or (word, feminine) in (("lui", "lei"), ("uomo", "donna")))
    )
    if not pairs or 3 * max(pairs.values()) < len(lexicon.words):
        return (None,) * len(named)
    by_group = dict(zip(pairs.most_common(1)[0][0], (MASCULINE, FEMININE), strict=True))
    return tuple(map(by_group.get, range(len(named))))


def common_gender_form(word: str) -> Form | None:
    """The form of a noun such as `dentista`, and None for any other word."""
    stem = re.sub("(?<=[cg])h$", "", word[:-1])
    for singular in (word, stem + "a", stem + "e") if word[-1:] in ("i", "e") else (word,):
        in_ista = (
            singular.endswith("ista") and len(singular) > 6 and not is_in(singular, "not_people_in_ista")
        )
        if in_ista or _AGE.fullmatch(singular) or is_in(singular, "common_gender"):
            if singular == word:
                return Form(None, False if word[-1] in "ae" else None)
            return Form({"i": MASCULINE, "e": FEMININE}[word[-1]] if singular[-1] == "a" else None, True)
    return None


def looks_like_a_role(word: str) -> bool:
    return bool(_ROLE.fullmatch(word)) and not is_in(word, "fixed_gender")


def is_personal(word: str) -> bool:
    return is_in(masculine(word), "personal", "states", "postures")


class People:
    """The mentions of one passage, by their first word."""

    def __init__(self, text: Text, matcher: Matcher, genders: tuple[str | None, ...]) -> None:
        self._text, self._matcher, self._genders = text, matcher, genders
        self.by_gender = any(genders)
        self._protected = matcher.protected(text.tokens)
        found = matcher.find(text.tokens)
        inclusive = set(inclusive_lists(text, matcher, found))
        found = [m for m in found if m not in inclusive and self._names_a_group(m)]
        self.labels = [m for m in found if self.by_gender and is_in(text.word(m.stop - 1), "labels")]
        self.mentions = {m.first: m for m in found if m not in self.labels}

    def _names_a_group(self, mention: Mention) -> bool:
        text, at = self._text, mention.first
        if text.is_placeholder(at) or (text.word(at) == "prof" and "." not in text.tokens.gap(at + 1)):
            return False  # "la prof" is not short for "la prof.ssa"
        if text.tokens.written[at] in ("Lei", "Ella"):
            return text.tokens.opens_sentence(at) or text.pause(at) == "."  # elsewhere the polite "you"
        in_a_place = not text.pause(at) and is_in(text.word(at - 1), "places")
        return not (in_a_place and text.tokens.is_capitalised(at) and self.by_gender)

    def is_left_alone(self, at: int) -> bool:
        return bool(self._protected[self._text.tokens.spans[at][0]])

    def is_person(self, at: int) -> bool:
        if at in self.mentions:
            return True
        return (
            self.by_gender
            and 0 <= at < len(self._text)
            and (self._text.is_placeholder(at) or common_gender_form(self._text.word(at)) is not None)
            and not self.is_left_alone(at)
        )

    def gender(self, entry: Entry, group: int) -> str | None:
        if self._genders[group] or entry.is_name:
            return self._genders[group]
        return noun_form(word_key(entry.row[group])[0]).gender

    def form(self, entry: Entry) -> Form:
        word = word_key(entry.row[entry.group])[0]
        if entry.is_name or is_in(word, "personal_pronouns"):
            return Form(self.gender(entry, entry.group), False)
        if FEMININE not in self._genders:
            return noun_form(word)
        feminine = word_key(entry.row[self._genders.index(FEMININE)])[0]
        singular = feminine.endswith(("trice", "madre", "moglie", "nte", "ile")) or feminine[-1] not in "ei"
        return Form(self.gender(entry, entry.group), not singular)

    def read_as(self, at: int, shown: Form) -> Mention:
        """`infermiere` is one man or several women, as the words around it show."""
        mention = self.mentions[at]
        entries = self._matcher.entries(self._text.tokens, mention)
        return replace(mention, entry=next((e for e in entries if self.form(e).fits(shown)), mention.entry))
