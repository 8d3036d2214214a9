"""Decides what each adjective, participle and predicate noun is said of."""

from unslant.debias.people.italian.adjectives import opens_noun_phrase
from unslant.debias.people.italian.antecedents import any_in, choose, fitting, suit_a_person
from unslant.debias.people.italian.chunks import Adjectives, Chunk, Link, Phrase, Verb
from unslant.debias.people.italian.clauses import Clauses
from unslant.debias.people.italian.clitics import link_clitics
from unslant.debias.people.italian.inflection import Form, form_of
from unslant.debias.people.italian.objects import action_of
from unslant.debias.people.italian.owners import Owners
from unslant.debias.people.italian.people import is_personal
from unslant.debias.people.italian.predicates import Predicates
from unslant.debias.people.italian.strays import gather_strays, identify_speaker
from unslant.debias.people.italian.subjects import Subjects
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, is_participle, masculine


class Agreement:
    """Fills in each phrase's `agreeing`. `phrases` are all of them, written or not."""

    def __init__(self, text: Text, chunks: list[Chunk], by_gender: bool) -> None:
        self._text, self._by_gender, self._clauses = text, by_gender, Clauses(text)
        self._subjects = Subjects(text, self._clauses)
        self._predicates = Predicates(text, self._clauses, self._subjects.speaker, self._subjects.listener)
        self._waiting: list[list[int]] = []  # runs of words that came before their subject
        self._verb: Verb | None = None  # the sentence's last, finite or not
        self._said_of: Phrase | None = None  # its subject, or its object pronoun's antecedent
        for last, chunk, following in zip([None, *chunks], chunks, [*chunks[1:], None], strict=False):
            if isinstance(chunk, Link):
                self._on_link(chunk, last)
            elif isinstance(chunk, Verb):
                self._on_verb(chunk, following)
            elif isinstance(chunk, Adjectives):
                self._on_adjectives(chunk, last, following)
            else:
                if by_gender:
                    self._predicates.add(chunk, last, self._verb, self._said_of)
                self._clauses.add_phrase(chunk, last)
        self.phrases = [*(chunk for chunk in chunks if isinstance(chunk, Phrase)), *self._clauses.unwritten]
        self._predicates.finish(self.phrases)
        if by_gender:
            dropped = [p for p in self._clauses.unwritten if not self._subjects.is_in_conversation(p)]
            gather_strays(text, chunks, [p for p in dropped if not p.is_written])
            identify_speaker(text, self.phrases, self._subjects.speaker)

    def _give(self, words: list[int], phrase: Phrase | None) -> None:
        if phrase is None:
            return
        phrase.agreeing += words
        phrase.form = phrase.form.completed(form_of(self._text.word(words[0])))
        if self._by_gender and not phrase.is_written and not phrase.form.plural:
            phrase.swapped |= any_in(self._text, words, "personal")

    def _on_link(self, link: Link, last: Chunk | None) -> None:
        clauses = self._clauses
        if link.words:
            self._give(link.words, choose(self._text, link.words, clauses.recent))
        if link.kind in (".", ";"):
            subject = next(iter(clauses.current.nominals), None) if clauses.awaits_main_clause else None
            self._settle(subject)
            if subject and (subject.swapped or subject.has_determiner):
                clauses.subjects.appendleft(subject)
            self._said_of = self._verb = None
        clauses.add_link(link, last)

    def _settle(self, subject: Phrase | None) -> None:
        text, known = self._text, self._clauses.subjects
        for words in self._waiting:
            found = choose(text, words, [subject]) or choose(text, words, known)
            if found is None:
                known.appendleft(found := self._clauses.invent(Form()))
            self._give(words, found)
        self._waiting = []

    def _on_verb(self, verb: Verb, following: Chunk | None) -> None:
        clauses, words = self._clauses, verb.predicates
        if verb.finite:
            clause = clauses.add_verb(verb)
            clause.subject = self._subjects.find(clause, verb, following, next(iter(self._waiting), []))
            clause.subject.is_subject |= not clause.antecedents
            if clause.kind == "main":
                self._settle(clause.subject)
                if self._by_gender:
                    self._predicates.add_appositions(clause.appositions, clause.subject)
            if not clause.antecedents and not self._subjects.is_in_conversation(clause.subject):
                clauses.subjects.appendleft(clause.subject)
        clause = clauses.current
        subject = clause.subject or next(iter(clause.nominals), None)
        if not verb.finite and self._text.word(verb.first - 1) == "di":
            asked = [p for p in clauses.chain[:1] if p.swapped and p.stop == verb.first - 1]
            subject = next(
                (p for p in asked if p.preposition in ("a", "ad", "al")), subject
            )  # "chiede a lei di"
        direct_object = link_clitics(self._text, verb, subject, clauses, following)
        self._said_of, self._verb = direct_object or subject, verb
        if (
            self._on_own_pronoun(verb)
            or not words
            or (not verb.finite and self._subjects.is_impersonal(verb))
        ):
            return
        if verb.objects and not verb.copular:
            self._give(words, choose(self._text, words, [direct_object]))
        elif subject is None or (
            clause.dropped and clause.kind == "subordinate" and clauses.awaits_main_clause
        ):
            self._waiting.append(words)
        else:
            others = [] if verb.finite else [phrase for phrase in clauses.recent if phrase.swapped]
            self._give(words, next(iter(fitting(self._text, words, [subject, *others])), None))

    def _on_own_pronoun(self, verb: Verb) -> bool:
        """Whether the verb shows the speaker's gender: "mi ha chiamata", "mi hanno lasciato solo"."""
        text, subjects = self._text, self._subjects
        person = {"mi": subjects.speaker, "ti": subjects.listener}.get(text.word(verb.first))
        if not (person and verb.participle) or verb.objects:
            return False
        is_left = action_of(text, verb) in ("lasciare", "trovare", "vedere", "rendere") and bool(
            verb.predicates
        )
        if is_left or text.word(verb.main).endswith("a"):
            person.agreeing += [verb.main, *verb.predicates * is_left]
        return is_left

    def _on_adjectives(self, run: Adjectives, last: Chunk | None, following: Chunk | None) -> None:
        text, clauses, words = self._text, self._clauses, run.words
        final = text.word(run.stop - 1)
        if not words or self._shares_avere(run, last, following):
            return
        is_exclaimed = is_in(text.joined(run.stop), "personal_pronouns")
        if is_exclaimed and isinstance(following, Phrase) and following.form.fits(form_of(final)):
            self._give(words, following)  # "povero lui"
            return
        is_when = text.word(run.stop) == "ogni" or is_in(text.word(run.stop + 1), "times")
        is_when &= masculine(final) not in ("escluso", "incluso", "compreso")
        has_noun = opens_noun_phrase(text, run.stop) and not (is_when and self._verb)
        is_headline = (
            not self._verb and isinstance(following, Phrase) and following.swapped
        )  # "Ferito un operaio"
        if is_participle(final) and has_noun and (is_headline or not is_personal(final)):
            if isinstance(following, Phrase) and following.form.fits(form_of(final)):
                following.is_absolute = text.can_be_subject(following)  # "finita la scuola"
                following.agreeing += words[-1:] * following.is_absolute
            return
        chosen = Owners(text, clauses, run, last, self._verb).find(self._said_of)
        if chosen:
            self._give(words, chosen)
        elif not (self._said_of or clauses.current.nominals) and (
            len(words) > 1 or not any_in(text, words, "impersonal")
        ):
            self._waiting.append(words)

    def _shares_avere(self, run: Adjectives, last: Chunk | None, following: Chunk | None) -> bool:
        """As in "ha studiato a Roma e lavorato in banca", where the second participle does not agree."""
        text, word = self._text, self._text.word(run.first)
        if not (self._verb and self._verb.participle and isinstance(last, Link) and is_participle(word)):
            return False
        has_object = isinstance(following, Phrase) and text.can_be_subject(following)
        goes_on = has_object or (last.kind == "and" and not suit_a_person(text, [run.first]))
        return goes_on and word.endswith("o")
