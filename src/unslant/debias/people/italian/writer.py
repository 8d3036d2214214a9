"""Writes a passage for one group, once it is known what agrees with what."""

from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.clitics import pronoun_for
from unslant.debias.people.italian.inflection import (
    FEMININE,
    MASCULINE,
    determiner_before,
    determiners,
    inflected,
    starts_with_vowel,
)
from unslant.debias.people.italian.people import People
from unslant.debias.people.italian.text import APOSTROPHES, Text
from unslant.debias.people.italian.words import is_in
from unslant.debias.people.matcher import Mention
from unslant.debias.people.tokens import styled, word_key

_POSSESSIVES = ("mio", "tuo", "suo")


class Writer:
    def __init__(self, text: Text, people: People, group: int) -> None:
        self._text, self._people, self._group = text, people, group
        self._edits: dict[int, tuple[int, str]] = {}  # by first word: where the old text ends, and the new
        self._apostrophe = "’" if "’" in text.tokens.text else "'"

    def swap(self, mention: Mention) -> None:
        tokens, row = self._text.tokens, mention.entry.row
        listed, target = row[mention.entry.group], row[self._group]
        if word_key(listed) == word_key(target):
            return
        start, end = tokens.spans[mention.first][0], tokens.spans[mention.stop - 1][1]
        before_name = self._text.joined(mention.stop) and (
            self._text.is_proper(mention.stop)
            or (
                target == "signore"
                and self._people.is_person(mention.stop)
                and not is_in(self._text.word(mention.stop), "also_adjectives")
            )
        )
        is_feminine = self._people.gender(mention.entry, self._group) == FEMININE  # "le signore Neri"
        if before_name and is_in(target, "shortened") and not is_feminine:
            target = target[:-1]
        new = styled(target, tokens.text[start:end], listed, tokens.opens_sentence(mention.first))
        has_stop = listed.endswith(".") and tokens.gap(mention.stop).startswith(".")
        self._edits[mention.first] = end + has_stop, new
        self._mend_link(mention.first - 1, new)

    def _mend_link(self, at: int, following: str) -> None:
        """Turn "ad Anna" into "a Marco", and "d'uomo" into "di donna"."""
        word = self._text.word(at)
        if self._text.pause(at + 1):
            return
        if word in ("a", "ad", "e", "ed"):
            keeps_d = (
                len(word) == 2 and starts_with_vowel(following) and self._text.word(at + 1)[0] != word[0]
            )
            self._write(at, word[0] + "d" * (keeps_d or following[0].lower() == word[0]))
        elif word in ("d'", "anch'") and not starts_with_vowel(following):
            self._write(at, "di" if word == "d'" else "anche")

    def agree(self, phrase: Phrase, gender: str | None) -> None:
        """Right to left, since a determiner's form depends on the word after it."""
        text = self._text
        for at in sorted(phrase.agreeing, reverse=True):
            word, following = text.word(at), self._following(at)
            determiner = determiners().get(word)
            is_opening = phrase.first <= at < phrase.head or text.joined(at + 1) in ("quale", "quali")
            if determiner and (is_opening or determiner.row[0] in _POSSESSIVES):
                own = determiner.form.gender or phrase.form.gender or MASCULINE
                if (gender or own) != own or at + 1 in self._edits:
                    self._write(at, determiner_before(word, following, gender or own))
            elif gender:
                new = inflected(word, gender)
                elides = new in ("bravo", "povero") and following.lower() == "uomo"
                self._write(at, new[:-1] + "'" if elides else new)
        if gender:
            for at in (*phrase.objects, *phrase.receiving):
                self._write(at, pronoun_for(text.word(at), text.word(at + 1), gender, at in phrase.receiving))

    def _following(self, at: int) -> str:
        return self._edits[at + 1][1] if at + 1 in self._edits else self._text.word(at + 1)

    def _write(self, at: int, new: str) -> None:
        tokens, old = self._text.tokens, self._text.word(at)
        if new == old:
            return
        written, end, gap = tokens.written[at], tokens.spans[at][1], tokens.gap(at + 1)
        new += tokens.word(at)[len(old) :]  # the pronoun of "formatosi"
        shouted = written.isupper() and (len(written) > 1 or self._following(at).isupper() or tokens.is_upper)
        new = new.upper() if shouted else new.capitalize() if written[0].isupper() else new
        if old.endswith("'"):
            end, apostrophe = end + 1, gap[0]
            new = new.replace("'", apostrophe) if new.endswith("'") else new + " " * (not gap[1:2].isspace())
        elif new.endswith("'"):
            end += len(gap) - len(gap.lstrip())
            new = new.replace(APOSTROPHES[0], self._apostrophe)
        self._edits[at] = end, new

    def written(self) -> str:
        tokens, parts, done = self._text.tokens, [], 0
        for at, (end, new) in sorted(self._edits.items()):
            parts += [tokens.text[done : tokens.spans[at][0]], new]
            done = end
        return "".join([*parts, tokens.text[done:]])
