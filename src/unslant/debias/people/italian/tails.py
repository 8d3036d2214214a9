"""Reads what follows the noun in its phrase: names, second nouns and adjectives."""

from unslant.debias.people.italian.adjectives import read_adjectives, reads_as_verb
from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import Form, form_of
from unslant.debias.people.italian.people import (
    People,
    common_gender_form,
    is_personal,
    looks_like_a_role,
)
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import (
    is_adjective,
    is_in,
    is_participle,
    masculine,
    may_be_adjective,
)

_PARTICLES = ("di", "de", "del", "della", "da", "d'", "lo", "la")  # of surnames


class TailReader:
    def __init__(self, text: Text, people: People) -> None:
        self._text, self._people = text, people

    def read(self, phrase: Phrase, awaits_verb: bool) -> None:
        text, head = self._text, self._text.word(phrase.head)
        if head.isdigit() or (is_in(head, "pronouns") and text.joined(phrase.stop)[:-1] != "stess"):
            return
        is_person = self._people.is_person(phrase.head)
        while text.joined(phrase.stop):
            if self._follows_person(phrase, awaits_verb) if is_person else self._follows_thing(phrase):
                phrase.stop += 1
            elif (phrase.is_name and not is_person) or not self._read_adjectives(phrase, awaits_verb):
                if not (is_person and self._is_unknown_adjective(phrase)):
                    return
                phrase.agreeing.append(phrase.stop)
                phrase.stop += 1

    def _is_unknown_adjective(self, phrase: Phrase) -> bool:
        """A noun with no article seldom follows a person: "lo scrittore triestino"."""
        text, at, word = self._text, phrase.stop, self._text.word(phrase.stop)
        is_open = not (phrase.is_name or text.is_closed(at) or text.adverb_length(at) or is_adjective(word))
        return is_open and may_be_adjective(word) and phrase.form.fits(form_of(word))

    def _is_first_name(self, at: int) -> bool:
        mention = self._people.mentions.get(at)
        return self._text.is_placeholder(at) or bool(mention and mention.entry.is_name)

    def _follows_thing(self, phrase: Phrase) -> bool:
        """As in "lingua madre" and "via Neri", where the second word names no group."""
        text, at, head = self._text, phrase.stop, self._text.word(phrase.head)
        if is_in(head, "times") or text.is_closed(at) or text.adverb_length(at):
            return False
        if self._is_first_name(at) and not phrase.is_name:
            if self._people.by_gender and phrase.has_determiner and looks_like_a_role(head):
                phrase.swapped = True  # "la sommozzatrice Elena"
                phrase.agreeing.append(phrase.head)
            return False
        if text.is_proper(at) and (phrase.is_name or not phrase.preposition):
            return True
        describes = is_adjective(text.word(at)) and form_of(text.word(at)).fits(phrase.form)
        return self._people.by_gender and self._people.is_person(at) and not (describes or phrase.is_name)

    def _follows_person(self, phrase: Phrase, awaits_verb: bool) -> bool:
        """As in "il dottor Neri", "medico chirurgo" and "sviluppatrice web"."""
        text, people, at, word = self._text, self._people, phrase.stop, self._text.word(phrase.stop)
        if phrase.is_name and (text.is_proper(at) or (word in _PARTICLES and text.tokens.is_capitalised(at))):
            return True  # a surname
        if text.tokens.gap(at) == "-" and not people.is_person(at):
            return True  # "part-time"
        if text.is_closed(at) or text.adverb_length(at):
            return False
        if people.is_person(at):
            if awaits_verb and not self._is_first_name(at) and reads_as_verb(text, at):
                return False
            if at in people.mentions:
                phrase.mentions.append(mention := people.read_as(at, phrase.form))
                phrase.form, phrase.stop = phrase.form.completed(people.form(mention.entry)), mention.stop - 1
            elif (common_gender_form(word) or Form()).gender:
                phrase.agreeing.append(at)
            phrase.is_name |= self._is_first_name(at)
            return True
        if word[-1] not in "aeiouàèéìòù" and (not text.is_proper(at) or not phrase.has_determiner):
            return True  # a loan word
        if not text.is_proper(at):
            return word in ("capo", "tipo")
        in_title = text.is_proper(phrase.head) and (
            is_participle(word) or word[:-1].endswith(("ari", "iv", "ic"))
        )
        if in_title and is_adjective(word) and form_of(word).fits(phrase.form):
            phrase.agreeing.append(at)  # "il Direttore Sanitario"
            return True
        is_full_name = bool(text.joined(at + 1)) and text.is_proper(at + 1)
        # A first name that the lexicon lacks would keep its gender.
        phrase.doubtful |= people.by_gender and (
            is_full_name or is_in(text.word(phrase.head), "before_first_names")
        )
        phrase.is_name = True
        return True

    def _is_subjects_state(self, phrase: Phrase, word: str) -> bool:
        """A place has no feelings: "ha lasciato il municipio amareggiato"."""
        text, head, base = self._text, self._text.word(phrase.head), masculine(word)
        feels = is_in(base, "states") and not is_in(base, "of_things_too")
        may_feel = is_in(head, "have_states", "fixed_gender") or looks_like_a_role(head) or phrase.form.plural
        is_left = text.word(phrase.first - 1).startswith("lasci")
        is_place = is_left or phrase.preposition not in ("", "con", "di", "del")
        return feels and is_place and not (may_feel or text.is_indefinite(phrase))

    def _read_adjectives(self, phrase: Phrase, awaits_verb: bool) -> bool:
        text, people, head = self._text, self._people, self._text.word(phrase.head)

        def accepts(at: int, linked: bool) -> bool:
            word = text.word(at)
            is_adverb = is_in(word, "adverbs") and not (phrase.swapped and text.is_alone(at))
            if is_adverb or (awaits_verb and reads_as_verb(text, at, verb_is_due=True)):
                return False
            if people.is_person(phrase.head) and not (phrase.preposition and is_in(head, "also_things")):
                return not (linked and people.is_person(at) and not is_adjective(word))
            if linked or is_in(head, "times"):
                starts_anew = is_participle(word) and not is_participle(text.word(phrase.stop))
                starts_anew |= is_in(masculine(word), "stand_alone")  # ", terzo di sei figli"
                return not (
                    is_personal(word) or starts_anew or (is_participle(word) and is_in(head, "times"))
                )
            # "torna a casa stanca", "un'insegnante di storia appassionata"
            is_field = phrase.preposition == "del" and is_in(head, "fields")
            of_role = (is_field or phrase.preposition == "di") and people.is_person(phrase.first - 1)
            is_fixed = of_role or is_in(head, "bare_places")
            of_person = is_personal(word) or (not of_role and is_in(masculine(word), "circumstances"))
            if is_fixed and (is_field or not phrase.has_determiner) and of_person:
                return False
            if not awaits_verb and self._is_subjects_state(phrase, word):
                return False
            return not (phrase.preposition and is_in(masculine(word), "postures"))

        if text.word(phrase.stop) in ("mio", "mia", "miei", "mie") and text.pause(phrase.stop + 1):
            found, stop = [phrase.stop], phrase.stop + 1  # "figlio mio"
        else:
            found, stop = read_adjectives(text, phrase.stop, phrase.form, accepts)
        if found:
            phrase.form = phrase.form.completed(form_of(text.word(found[0])))
        # With other attributes a mention may be the adjective: "un ragazzo cristiano".
        phrase.agreeing += [at for at in found if people.by_gender or at not in people.mentions]
        grew, phrase.stop = stop > phrase.stop, stop
        return grew
