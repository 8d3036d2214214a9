"""Finds what a run of adjectives is said of, when it stands apart from its noun."""

from unslant.debias.people.italian.referents import Memory, Referent, any_in, choose, fitting, suit_a_person
from unslant.italian.chunking import Adjectives, Chunk, Link, VerbGroup
from unslant.italian.lexicon import is_a
from unslant.italian.morphology import is_non_finite, is_participle
from unslant.italian.phrases import is_indefinite
from unslant.italian.text import Text


class Described:
    """Finds it for one run. `verb` is the sentence's last so far, and `is_relative` tells of its clause."""

    def __init__(
        self,
        text: Text,
        memory: Memory,
        run: Adjectives,
        last: Chunk | None,
        verb: VerbGroup | None,
        is_relative: bool,
    ) -> None:
        self._is_relative = is_relative
        self._text, self._memory, self._run, self._last, self._verb = text, memory, run, last, verb
        self._words, self._is_idiom = run.words, text.word(run.first) in ("da", "per", "se", "sé", "me")

    def find(self, said_of: Referent | None) -> Referent | None:
        """Marks the person as doubtful where a thing is as likely."""
        text, words, last = self._text, self._words, self._last
        subject = said_of or self._memory.topic
        if self._goes_on_list():
            return self._memory.chain[0]
        if subject is None and (self._is_idiom or not isinstance(last, Referent)):
            return self._before_subject()
        thing = self._thing_before_comma()
        if thing and self._keeps(thing):
            return thing
        candidates = self._candidates(subject)
        chosen = choose(text, words, candidates)
        if not chosen or not isinstance(last, Link) or any_in(text, words, "of_things"):
            return chosen
        if chosen.is_thing and (chosen.preposition or (chosen is thing and self._is_scene())):
            for phrase in fitting(text, words, candidates):
                phrase.doubtful |= phrase.swapped
        elif chosen.swapped and thing:
            chosen.doubtful |= self._may_describe(thing)
        return chosen

    def _goes_on_list(self) -> bool:
        """As in "suona chitarra, basso e batteria" and "in bianco e nero", where they are nouns."""
        text, last, first = self._text, self._last, self._text.word(self._words[0])
        item = next(iter(self._memory.chain), None)
        if not (item and isinstance(last, Link) and item.stop == last.first and self._verb):
            return False
        is_bare = not (item.has_determiner or item.is_name or item.is_human or self._is_idiom)
        is_item = not item.preposition or last.kind == "and" or self._is_no_noun(item)
        describes = is_participle(first) and not is_a(first, "rather_nouns")
        return (
            is_bare and is_item and not (describes or self._verb.copular or suit_a_person(text, self._words))
        )

    def _is_scene(self) -> bool:
        """A tale says how its subject was at the time. A report, in the perfect, says more of the object."""
        return bool(self._verb and self._verb.participle is None)

    def _before_subject(self) -> Referent | None:
        """As in "Secondo l'esperta, sentita ieri," and "Dopo il dottorato, conseguito a Trento,"."""
        text, words, last = self._text, self._words, self._last
        if not isinstance(last, Link) or last.kind not in (",", ";"):
            return None
        if last.kind == ";":  # "mi ha prestato un libro: bellissimo"
            things = (p for p in self._memory.recent if p.stop == last.first and p.has_determiner)
            is_personal = any_in(text, words, "personal", "states", "postures", "often_personal")
            return choose(
                text, words, (p for p in things if (p.swapped if is_personal else not p.preposition))
            )
        before = [p for p in self._memory.chain[:1] if p.stop == last.first and p.has_determiner]
        is_reflexive = text.token(words[0]).key != text.word(words[0])
        of_thing = is_participle(text.word(words[0])) and not (
            is_reflexive or any_in(text, words, "personal", "states", "postures", "often_personal")
        )
        return choose(text, words, (p for p in before if p.swapped or (of_thing and not self._is_no_noun(p))))

    def _candidates(self, subject: Referent | None) -> list[Referent]:
        """The likeliest first."""
        text, memory, words, verb = self._text, self._memory, self._words, self._verb
        of_things = any_in(text, words, "of_things")
        nearer = [p for p in memory.chain if p.swapped or of_things or not (p.is_name or self._is_no_noun(p))]
        if nearer and nearer[0].if_said_of_someone and nearer[0].first == nearer[0].head:
            nearer[:0] = [p for p in list(memory.recent)[1:2] if p.swapped]  # "il detenuto, anziano e malato"
        after_link = isinstance(self._last, Link)
        goes_on = bool(verb and verb.predicates) and is_participle(text.word(words[0]))
        is_personal = suit_a_person(text, words) or self._is_of_person()
        subject_first = self._is_idiom or (after_link and (goes_on or is_personal))
        found = fitting(text, words, [subject, *nearer] if subject_first else [*nearer, subject])
        if self._is_idiom and self._is_relative and verb and verb.participle:
            found[:0] = [p for p in memory.subjects if p.swapped]  # "che ha fatto da sola"
        if after_link and not of_things:
            # A person outranks an unwritten subject and bare complements: "un saldatore a filo, disposto".
            wins = is_personal or all(p.preposition and not p.has_determiner for p in found if p.is_thing)
            found.sort(key=lambda p: not (wins and p.swapped and p.preposition != "di"))
        return found

    def _thing_before_comma(self) -> Referent | None:
        last, things = self._last, (p for p in self._memory.chain[:1] if p.is_thing and p.has_determiner)
        if not isinstance(last, Link) or last.kind == "subordinate" or self._is_idiom:
            return None
        return next(iter(fitting(self._text, self._words, (p for p in things if p.stop == last.first))), None)

    def _keeps(self, thing: Referent) -> bool:
        """What follows a new thing describes it as a rule: "ha curato una mostra, dedicata al Barocco"."""
        text, words, verb = self._text, self._words, self._verb
        if not verb or verb.copular or self._is_of_person():
            return False
        is_alive = is_indefinite(text, thing) and is_a(text.word(thing.head), "have_states")
        if is_alive or any_in(text, words[:1], "of_works"):
            return True
        is_personal = any_in(text, words, "personal", "states", "postures", "circumstances")
        return is_indefinite(text, thing) and not (is_personal or thing.preposition)

    def _may_describe(self, thing: Referent) -> bool:
        """Whether the thing is as likely as the person: "ha vinto il premio, ritirato dal figlio"."""
        text, verb = self._text, self._verb
        if not verb or verb.copular or verb.reflexive or self._is_of_person():
            return False
        if any_in(text, self._words, "personal", "states", "postures"):
            return False
        is_subjects = self._is_scene() and any_in(text, self._words, "circumstances")
        return is_indefinite(text, thing) or not is_subjects

    def _is_of_person(self) -> bool:
        """Things have no aims, beliefs or faces: "deciso a restare", "sicura che", "rosso in viso"."""
        text, stop = self._text, self._run.stop
        following = text.joined(text.past_adverbs(stop + 1))
        is_verb = is_non_finite(following)
        takes_clause = text.joined(stop) == "che" or (
            text.joined(stop) in ("a", "ad", "di", "se") and is_verb
        )
        has_face = text.joined(stop) == "in" and following in ("viso", "volto", "faccia")
        return (takes_clause or has_face) and not any_in(text, self._words, "of_things")

    def _is_no_noun(self, phrase: Referent) -> bool:
        """A number, or the adverb of "camminava lento"."""
        head = self._text.word(phrase.head)
        return head.isdigit() or (phrase.first == phrase.head and is_a(head, "other"))
