"""Reads a noun phrase up to its noun: "con la mia nuova collega"."""

from unslant.debias.people.italian.adjectives import is_bare_noun, is_usual_before_nouns
from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import FEMININE, Form, determiners, form_of, noun_form
from unslant.debias.people.italian.people import People, common_gender_form
from unslant.debias.people.italian.tails import TailReader
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import (
    can_be_finite,
    is_adjective,
    is_in,
    is_participle,
    is_plain_adjective,
    is_surely_finite,
    masculine,
    may_be_adjective,
)

_NOT_NOUNS = ("prepositions", "coordinators", "subordinators", "relatives", "clitics", "to_be", "to_have")
_PRONOUNS = ("loro", "questo", "questa", "quello", "quella", "altri", "altre")


class PhraseReader:
    def __init__(self, text: Text, people: People) -> None:
        self._text, self._people, self._tails = text, people, TailReader(text, people)

    def read(self, first: int, awaits_verb: bool) -> Phrase:
        phrase = Phrase(first)
        self._read_opening(phrase)
        self._read_head(phrase)
        self._tails.read(phrase, awaits_verb)
        return phrase

    def _read_opening(self, phrase: Phrase) -> None:
        text, at = self._text, phrase.first
        while is_in(text.word(at), "prepositions") and text.joined(at + 1):
            phrase.preposition, at = text.word(at), at + 1
        while length := self._opening_length(at, phrase):
            word = text.word(at)
            if determiner := determiners().get(word):
                phrase.preposition = (
                    determiner.row[0] if determiner.kind == "with_preposition" else phrase.preposition
                )
                phrase.has_determiner = True
            if is_in(word, "singular_determiners", "plural_determiners"):
                phrase.form = phrase.form.completed(Form(None, is_in(word, "plural_determiners")))
                phrase.has_determiner = True
            elif determiner or (is_adjective(word) and word != "molto" and not is_in(word, "prefixes")):
                phrase.form = phrase.form.completed(form_of(word))
                phrase.agreeing.append(at)
            at += length
        phrase.head, phrase.stop = at, at + 1

    def _opening_length(self, at: int, phrase: Phrase) -> int:
        """How many words to pass, if word `at` stands before the noun."""
        text, word, following = self._text, self._text.word(at), self._text.joined(at + 1)
        if not following or (word.isdigit() and len(word) == 4):
            return 0
        if is_in(following, "coordinators") and self.precedes_noun(at + 2):  # "una giovane e brava"
            is_noun = self._people.is_person(at) and not is_usual_before_nouns(word)
            return 2 if not is_noun and (is_adjective(word) or is_plain_adjective(word)) else 0
        if is_in(word, "prefixes"):
            return int(
                self._people.is_person(at + 1) or is_in(following, "prefixes") or is_bare_noun(text, at + 1)
            )
        if (
            word in determiners()
            or word.isdigit()
            or is_in(word, "singular_determiners", "plural_determiners")
            or word == "loro"
        ):
            after = determiners().get(following)
            if after and after.kind != "modifiers":
                is_all = word.startswith(("tutt", "entramb")) and after.form.fits(form_of(word))
                return int(after.kind == "articles" and is_all)
            if word in _PRONOUNS and (is_surely_finite(following) or following in ("no", "non", "invece")):
                return 0
            return int(not is_in(following, *_NOT_NOUNS) or following == "secondo")
        return int(
            (word in ("più", "meno", "allora", "molto") and phrase.has_determiner) or self.precedes_noun(at)
        )

    def precedes_noun(self, at: int) -> bool:
        """Whether word `at` is an adjective of the noun after it."""
        text, is_person = self._text, self._people.is_person
        word, following = text.word(at), text.joined(at + 1)
        if following == "vicino" and text.word(at - 1) in determiners() and is_usual_before_nouns(word):
            return True  # "il nuovo vicino"
        if not following or is_in(following, "personal_pronouns") or text.adverb_length(at + 1):
            return False
        if is_usual_before_nouns(word) and not (text.is_proper(at) and not text.is_proper(at + 1)):
            if is_person(at + 1):
                return True
            is_governed = any(is_in(text.word(at - n), "prepositions") for n in (1, 2))
            may_act = can_be_finite(following) and following[-1] in "ae" and not is_governed
            is_origin = following[-3:-1] in ("in", "an") and may_be_adjective(following)
            if is_person(at) and (may_act or is_origin):
                return False  # "la giovane cammina", "lo storico triestino"
            return is_bare_noun(text, at + 1) or is_usual_before_nouns(following)
        if is_person(at) or not is_person(at + 1) or text.is_proper(at) or text.is_closed(at):
            return False
        if is_in(masculine(word), "naming_verbs") and text.word(at - 1) not in determiners():
            return False  # "divenuto cittadino"
        may_describe = is_in(following, "also_adjectives", "also_things") or following in ("madre", "operaia")
        if may_describe and not is_in(masculine(word), "personal", "often_personal"):
            return False  # "il quadro politico", "la lingua madre"
        return is_adjective(word) or is_plain_adjective(word)

    def _read_head(self, phrase: Phrase) -> None:
        text, people, at, word = self._text, self._people, phrase.head, self._text.word(phrase.head)
        if not people.is_person(at):
            phrase.is_name = text.is_proper(at)
            own = form_of(word) if word in determiners() else Form() if phrase.is_name else noun_form(word)
            phrase.form = phrase.form.completed(own)
            if people.by_gender and self._is_adjective_for_person(phrase):
                phrase.form, phrase.agreeing = phrase.form.completed(form_of(word)), [*phrase.agreeing, at]
                self._hold_back(phrase, word)
            return
        own = common_gender_form(word) or Form(None, False)
        if at in people.mentions:
            mention = people.read_as(at, phrase.form.completed(self._form_shown_around(at)))
            own, phrase.stop = people.form(mention.entry), mention.stop
            phrase.mentions.append(mention)
        elif own.gender:
            phrase.agreeing.append(at)  # "dentisti", "dentiste"
        phrase.is_name = text.is_placeholder(at) or any(mention.entry.is_name for mention in phrase.mentions)
        phrase.doubtful = people.by_gender and not own._replace(gender=None).fits(phrase.form)
        phrase.form, phrase.swapped = phrase.form.completed(own), True
        if people.by_gender:
            self._hold_back(phrase, word)

    def _is_adjective_for_person(self, phrase: Phrase) -> bool:
        """As in "l'indagato". Later in a passage, "la vecchia" may stand for any noun before it."""
        text, word = self._text, self._text.word(phrase.head)
        before = text.word(phrase.head - 1)  # "la più ricercata" and "quella malata" may be things
        has_article = phrase.has_determiner and before in determiners() and not before.startswith("quel")
        if not (has_article and is_in(masculine(word), "as_people")) or phrase.is_name:
            return False
        following = text.joined(phrase.stop)
        is_last = not following or text.is_closed(phrase.stop) or bool(text.adverb_length(phrase.stop))
        is_last |= is_surely_finite(following) or is_participle(following)
        return is_last and (phrase.first == 0 or not is_usual_before_nouns(word))

    def _form_shown_around(self, at: int) -> Form:
        """For "infermiere": by an adjective after it, or a plural verb beside it."""
        before, after = self._text.word(at - 1), self._text.joined(at + 1)
        if is_adjective(after):
            return form_of(after)
        they_are = before == "sono" and self._people.is_person(at - 2) and not self._text.pause(at - 1)
        is_predicate = they_are or before in ("siamo", "siete", "erano", "state", "diventate")
        return Form(None, is_predicate or after in ("sono", "hanno") or None)

    def _hold_back(self, phrase: Phrase, word: str) -> None:
        """Some words name a person only in some places."""
        named = bool(self._text.joined(phrase.stop)) and self._text.is_proper(phrase.stop)
        unsure = is_in(word, "also_adjectives") or is_in(masculine(word), "also_adjectives")
        after = self._text.words[phrase.stop : phrase.stop + 2]
        is_title = phrase.first == phrase.head and after[:1] == ["italiano"]
        if word == "campione" and (is_title or any(is_in(other, "championships") for other in after)):
            return
        if is_in(word, "also_things") or (unsure and not phrase.has_determiner):
            phrase.if_said_of_someone = not (named and phrase.has_determiner)
        elif phrase.form.gender != FEMININE and not named:
            phrase.if_subject = (bool(phrase.form.plural) and not is_in(word, "only_men")) or is_in(
                word, "generic"
            )
        phrase.swapped = not (phrase.if_said_of_someone or phrase.if_subject)
