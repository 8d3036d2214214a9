"""Reads a verb with what clings to it: "non gliel'ha detto", "si è appena laureata"."""

from unslant.debias.people.italian.adjectives import (
    floats,
    has_bare_object,
    is_bare_noun,
    opens_noun_phrase,
    read_adjectives,
)
from unslant.debias.people.italian.chunks import Verb
from unslant.debias.people.italian.enclitics import imperative, joined_pronoun
from unslant.debias.people.italian.inflection import Form, determiners, noun_form, starts_with_vowel
from unslant.debias.people.italian.people import People, is_personal
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import (
    can_be_finite,
    infinitive,
    is_adjective,
    is_in,
    is_listed,
    is_non_finite,
    is_participle,
    is_plain_adjective,
    is_surely_finite,
    lemma,
    masculine,
    without_clitic,
)

_OBJECTS = ("lo", "la", "li", "le", "gli")


class VerbReader:
    def __init__(self, text: Text, people: People) -> None:
        self._text, self._people = text, people

    def read(self, first: int, after_subject: bool, awaits_verb: bool) -> Verb | None:
        text, at = self._text, first
        while at < first + 3 and text.joined(at + 1) and self._is_clitic(at, after_subject or at > first):
            at += 1
        word = text.word(at)
        if not self._is_verb(at, at > first or after_subject, awaits_verb):
            return None
        clitics = text.words[first:at]
        has_no_subject = is_non_finite(word) or word in ("aver", "esser") or imperative(word)
        verb = Verb(first, at + 1, at, at, finite=not has_no_subject)
        verb.person = self._person(word) if verb.finite or is_in(word, "to_be") else 3
        if verb.finite and text.pause(first) and at > first and word.endswith("i") and verb.person == 3:
            verb.person = 2  # ", lo trovi in ufficio"
        own = {1: "mi", 2: "ti", 3: "si"}[verb.person]
        verb.reflexive = own in clitics or without_clitic(word)[1] in ("si", "mi")
        verb.objects = [index for index in range(first, at) if is_in(text.word(index), "object_clitics")]
        if verb.objects and text.word(verb.objects[-1] + 1) == "si":
            verb.reflexive = False  # "lo si incontra"
        if joined_pronoun(word) in _OBJECTS:
            verb.objects.append(at)
        following = text.past_adverbs(at + 1)
        if is_in(without_clitic(word)[0], "to_have"):
            if text.joined(following) and floats(text, following) and not verb.objects:
                verb.predicates, verb.stop = [following], following + 1  # "hanno tutte votato"
                following += 1
            if text.joined(at + 1) == "subito" and not is_participle(text.joined(following)):
                following = at + 1
            if is_participle(participle := text.joined(following)) or participle.endswith(
                ("ato", "uto", "ito")
            ):
                verb.participle, verb.main, verb.stop = following, following, following + 1
        else:
            verb.copular = is_in(word, "to_be") or is_in(infinitive(word), "copulas")
            verb.copular |= word in ("va", "vanno") and is_participle(text.joined(following))  # "va tenuto"
        self._read_predicates(verb)
        if verb.copular and verb.objects and text.word(verb.objects[0] - 1) in ("me", "te", "se", "ce", "ve"):
            verb.predicates = []  # "se l'è cavata" agrees with the pronoun
        return verb

    def _is_clitic(self, at: int, expected: bool) -> bool:
        text, word, following = self._text, self._text.word(at), self._text.word(at + 1)
        if is_in(word, "clitics") or word == "li" or (word == "se" and following in ("ne", "n", "la", "lo")):
            return True
        if not is_in(word, "object_clitics") or self._people.is_person(at + 1):
            return False
        if is_in(following, "clitics", "to_have", "to_be") or is_surely_finite(following):
            return following not in ("essere", "avere") and (word, following) != ("l'", "era")
        if not can_be_finite(following) or text.is_proper(at + 1) or text.is_closed(at + 1):
            return False
        cannot_be_article = not determiners()[word].form.fits(noun_form(following)) or (
            word in ("lo", "gli") and following[0] not in "sz" and not starts_with_vowel(following)
        )
        if cannot_be_article or text.word(at - 1) == "non":
            return True
        is_subject = lemma(following) == following and is_surely_finite(
            text.joined(text.past_adverbs(at + 2))
        )
        return expected and following[-1] in "aeò" and not is_subject  # "che la riforma passerà"

    def _is_verb(self, at: int, expected: bool, awaits_verb: bool) -> bool:
        text, word = self._text, self._text.word(at)
        if is_in(word, "to_be", "to_have"):
            is_count = is_in(text.joined(at + 1), "times") or is_in(text.word(at - 1), "prepositions")
            return not (word == "sei" and is_count)
        if imperative(word) and (text.pause(at) or not text.is_proper(at)):
            return True
        if text.is_closed(at) or text.is_proper(at):
            return False
        if at in self._people.mentions and not (expected and opens_noun_phrase(text, at + 1)):
            return False
        if text.pause(at) and self._opens_apposition(at):
            return False
        if awaits_verb and (self._is_remote_past(at, expected) or has_bare_object(text, at)):
            return True
        if is_non_finite(word) or is_surely_finite(word):
            return not self._people.is_person(at) or expected
        if awaits_verb and self._has_object(at):
            return True
        has_complement = not expected and text.is_closed(at + 1)  # "libera di partire"
        describes = is_personal(word) or (
            has_complement and is_in(masculine(word), "other") and word != "vive"
        )
        if not (can_be_finite(word) and awaits_verb) or (describes and not opens_noun_phrase(text, at + 1)):
            return False
        if not expected and self._is_rather_adjective(at):
            return False
        # "Lavoro in banca" and "coordina il reparto", but not "Lavoro e famiglia".
        following = text.joined(at + 1)
        return expected or bool(following and not is_in(following, "coordinators", "to_be", "to_have"))

    def _has_object(self, at: int) -> bool:
        """The dictionary lacks some verbs, but few other words stand bare before an article."""
        text, word = self._text, self._text.word(at)
        article = determiners().get(text.joined(at + 1))
        is_other = (
            is_adjective(word) or is_plain_adjective(word) or lemma(word) == word or is_in(word, "times")
        )
        return bool(article and article.kind == "articles") and word[-1] in "aeòì" and not is_other

    def _is_remote_past(self, at: int, expected: bool) -> bool:
        """`chiuse` and `scese` are participles too, but a plural would have gone with its noun."""
        text, word = self._text, self._text.word(at)
        has_agent = text.joined(at + 1).startswith("da") and is_personal(word)
        return expected and word.endswith("se") and is_participle(word) and not has_agent

    def _is_rather_adjective(self, at: int) -> bool:
        """As in ", teso come una corda" and "Ottimo istruttore"."""
        text, word, base = self._text, self._text.word(at), masculine(self._text.word(at))
        if is_in(base, "rather_verbs") or opens_noun_phrase(text, at + 1) or text.word(at + 1) == "che":
            return False
        if self._people.is_person(at + 1):
            return is_in(base, "before_nouns")
        has_adverb = text.joined(at + 1) == "di" and bool(lemma(word[:-1] + "amente"))  # "pratico di"
        is_known = is_listed(base) or is_in(base, "irregular_participles") or has_adverb
        return is_known and text.pause(at) != "." and word[-1] in "oa" and not is_bare_noun(text, at + 1)

    def _opens_apposition(self, at: int) -> bool:
        """As in "Noto per il rigore, ..." and "Pilota provetto, ...", whose first words are verbs too."""
        text, word = self._text, self._text.word(at)
        is_listed_one = is_listed(masculine(word)) and not is_in(
            masculine(word), "impersonal", "rather_verbs"
        )
        if not (is_listed_one and word[-1] in "oa") and not (
            text.pause(at) == "." and self._people.is_person(at)
        ):
            return False
        next_pause = next(filter(None, map(text.pause, range(at + 1, at + 16))), "")
        return next_pause == "," and not opens_noun_phrase(text, at + 1) and text.word(at + 1) != "che"

    @staticmethod
    def _person(word: str) -> int:
        if is_in(word, "second_person"):
            return 2
        if infinitive(word) == word[:-1] + "are" and word[-1] in "oò":
            return 1 if word[-1] == "o" else 3  # "considero" is no plural, and "lavorò" no future
        in_plural = word.endswith(("ano", "ono", "anno", "ero", "mo"))
        is_first = is_in(word, "first_person") or (word.endswith(("o", "rò", "ai", "ei")) and not in_plural)
        return 1 if is_first else 3

    def _read_predicates(self, verb: Verb) -> None:
        text = self._text

        def accepts(at: int, linked: bool) -> bool:
            word = text.word(at)
            if self._people.is_person(at) and not (is_participle(word) or is_personal(word)):
                return bool(verb.objects) and is_in(word, "adverbs_or_adjectives")
            following = text.joined(at + 1)
            if (
                following
                and self._people.is_person(at + 1)
                and not (is_participle(word) or text.adverb_length(at + 1))
            ):
                return False  # "è ottima cuoca"
            if verb.copular:
                return not (is_in(masculine(word), "before_nouns") and is_bare_noun(text, at + 1))
            # After other verbs most such words are objects or adverbs: "parla italiano", "lavora sodo".
            return not opens_noun_phrase(text, at + 1) and (
                is_in(masculine(word), "states", "postures")
                or ((verb.reflexive or bool(verb.objects)) and not is_bare_noun(text, at + 1))
            )

        found, verb.stop = read_adjectives(text, verb.stop, Form(), accepts)
        verb.predicates += found
        if verb.copular and (participles := [at for at in verb.predicates if is_participle(text.word(at))]):
            verb.main = participles[-1]
