"""Goes through a passage, and decides whom each adjective, participle and pronoun is said of."""

from itertools import takewhile

from unslant.debias.people.italian.adjectives import Described
from unslant.debias.people.italian.predicates import Predicates, gather_leftovers
from unslant.debias.people.italian.pronouns import link_clitics
from unslant.debias.people.italian.referents import Memory, Referent, any_in, choose, fitting, suit_a_person
from unslant.debias.people.italian.subjects import Subjects
from unslant.italian.analysis import Analysis
from unslant.italian.chunking import Adjectives, Chunk, Link, VerbGroup
from unslant.italian.clauses import Clause
from unslant.italian.lexicon import Features, is_a
from unslant.italian.morphology import features_of, infinitive, is_participle, is_personal, masculine
from unslant.italian.phrases import NounPhrase, can_be_subject, is_determined, opens_noun_phrase
from unslant.italian.text import Text


class Agreement:
    """Fills in the referents of the analysis's phrases. `referents` are all of them, written or not."""

    def __init__(self, analysis: Analysis, referents: dict[NounPhrase, Referent], by_gender: bool) -> None:
        self._analysis, self._referents, self._by_gender = analysis, referents, by_gender
        text, memory = self._text, self._memory = analysis.text, Memory()
        self._subjects, self._predicates = Subjects(text, memory), Predicates(text, memory)
        clauses = (each for each in analysis.clauses if each.form != "participle")
        self._complements = {referents[each] for clause in clauses for each in clause.following}
        self._leading: list[list[int]] = []  # runs of words that came before their subject
        self._outer: list[Referent] = []  # those who wait for the main verb, during a subordinate clause
        self._antecedents: list[Referent] = []  # of the clause
        self._subject: Referent | None = None  # of the clause, once its verb has come
        self._verb: VerbGroup | None = None  # the sentence's last, finite or not
        self._said_of: Referent | None = None  # its subject, or its object pronoun's antecedent
        self._is_main = self._awaits_main_verb = True
        chunks = [referents[each] if isinstance(each, NounPhrase) else each for each in analysis.chunks]
        for last, chunk, following in zip([None, *chunks], chunks, [*chunks[1:], None], strict=False):
            if isinstance(chunk, Link):
                self._on_link(chunk)
            elif isinstance(chunk, VerbGroup):
                self._on_verb(chunk, following)
            elif isinstance(chunk, Adjectives):
                self._on_adjectives(chunk, last, following)
            else:
                self._on_phrase(chunk, last)
        self.referents = [*referents.values(), *memory.unwritten]
        self._predicates.finish(self.referents)
        if by_gender:
            dropped = [p for p in memory.unwritten if not (p.is_written or memory.is_in_conversation(p))]
            gather_leftovers(text, chunks, dropped)
            _identify_speaker(text, self.referents, memory.speaker)

    def _give(self, words: list[int], phrase: Referent | None) -> None:
        if phrase is None:
            return
        phrase.agreeing += words
        phrase.features = phrase.features.completed(features_of(self._text.word(words[0])))
        if self._by_gender and not phrase.is_written and not phrase.features.plural:
            phrase.swapped |= any_in(self._text, words, "personal")

    def _on_link(self, link: Link) -> None:
        memory = self._memory
        if link.words:
            self._give(link.words, choose(self._text, link.words, memory.recent))
        if link.kind in (".", ";"):
            topic = memory.topic if self._awaits_main_verb else None
            self._settle(topic)
            if topic and (topic.swapped or topic.has_determiner):
                memory.subjects.appendleft(topic)
            self._said_of = self._verb = self._subject = None
            memory.chain, memory.waiting, self._outer, self._antecedents = [], [], [], []
            self._is_main = self._awaits_main_verb = True
        elif link.kind not in (",", "and"):
            self._outer += memory.waiting * self._is_main
            memory.waiting, self._subject, self._is_main, self._antecedents = [], None, False, []
        elif link.kind == "," and self._subject and self._awaits_main_verb:
            memory.waiting, self._outer, self._antecedents = self._outer, [], []
            self._subject, self._is_main = None, True

    def _on_phrase(self, phrase: Referent, last: Chunk | None) -> None:
        text, memory = self._text, self._memory
        if self._by_gender:
            self._predicates.add(phrase, last, self._verb, self._said_of)
        hangs = isinstance(last, Referent)
        memory.chain = [phrase, *memory.chain[:3]] if phrase.preposition and hangs else [phrase]
        memory.recent.appendleft(phrase)
        is_aside = text.pause(phrase.first) == text.pause(phrase.stop) == "," and not phrase.is_human
        is_bare = phrase.is_thing and not (phrase.has_determiner or phrase.is_name)
        is_label = is_a(text.word(phrase.head), "role_nouns")  # "professione cuoca"
        is_counted = text.word(phrase.first - 1) == "volte"  # "due volte campione"
        is_loose = is_bare and (is_aside or is_label or (hangs and not is_counted))
        is_taken = phrase in self._complements or phrase.is_absolute
        if can_be_subject(text, phrase) and not (is_taken or is_loose):
            memory.waiting.append(phrase)

    def _settle(self, subject: Referent | None) -> None:
        text, known = self._text, self._memory.subjects
        for words in self._leading:
            found = choose(text, words, [subject])
            if found is None and not any_in(text, words[:1], "participle_nouns"):
                found = choose(text, words, known)
            if found is None:
                known.appendleft(found := self._memory.invent(Features()))
            self._give(words, found)
        self._leading = []

    def _on_verb(self, verb: VerbGroup, following: Chunk | None) -> None:
        text, memory, words = self._text, self._memory, verb.predicates
        clause = self._analysis.clause(text.index(verb.inflected)) if verb.finite else None
        is_guess = clause is not None and not self._on_clause(clause, verb, following)
        subject = self._subject or memory.topic
        if not verb.finite and text.word(verb.first - 1) == "di":  # "chiede a lei di"
            asked = [p for p in memory.chain[:1] if p.swapped and p.stop == verb.first - 1]
            subject = next((p for p in asked if p.preposition == "a"), subject)
        direct_object = link_clitics(text, verb, subject, memory, following)
        self._said_of, self._verb = direct_object or subject, verb
        is_impersonal = not verb.finite and self._subjects.is_impersonal(verb)
        if self._on_own_pronoun(verb) or not words or is_impersonal:
            return
        if verb.objects and not verb.copular:
            self._give(words, choose(text, words, [direct_object]))
        elif subject is None or (is_guess and not self._is_main and self._awaits_main_verb):
            self._leading.append(words)
        else:
            others = [] if verb.finite else [phrase for phrase in memory.recent if phrase.swapped]
            self._give(words, next(iter(fitting(text, words, [subject, *others])), None))

    def _on_clause(self, clause: Clause, verb: VerbGroup, following: Chunk | None) -> bool:
        """Find a finite verb's subject, and say whether the sentence itself gives it."""
        memory, goes_on = self._memory, clause.opener.kind == "and" and self._subject is not None
        if self._subject and not goes_on:  # the clause before is over
            memory.waiting = [*self._outer, *memory.waiting]
            self._is_main, self._outer, self._antecedents = True, [], []
        self._antecedents = [self._referents[each] for each in clause.antecedents] or self._antecedents
        is_third = verb.person == 3 or self._is_plural_sono(verb, clause)
        apposed = takewhile(lambda each: self._is_apposed(each, verb), memory.waiting)
        appositions = list(apposed) if self._is_main and self._awaits_main_verb and is_third else []
        given = self._given(clause, verb, following) if is_third else self._subjects.in_conversation(verb)
        if given in appositions and not given.swapped:
            given = None  # "Fisica di formazione, è passata"
        leading = next(iter(self._leading), [])
        subject = given or self._subjects.guess(verb, following, leading, appositions, self._is_main)
        subject.is_subject |= not self._antecedents
        if self._is_main:
            self._settle(subject)
            self._awaits_main_verb = False
            if self._by_gender:
                self._predicates.add_appositions(appositions, subject)
        if not self._antecedents and not memory.is_in_conversation(subject):
            memory.subjects.appendleft(subject)
        self._subject, memory.waiting, memory.chain = subject, [], []
        return given is not None

    def _given(self, clause: Clause, verb: VerbGroup, following: Chunk | None) -> Referent | None:
        text, words = self._text, verb.predicates
        if clause.subject and clause.subject not in clause.antecedents:
            members = [self._referents[each] for each in self._analysis.conjuncts.get(clause.subject, ())]
            subject = self._referents[clause.subject]
            return self._joint([subject, *members]) if members else subject
        if self._antecedents:
            return (choose(text, words, self._antecedents) if words else None) or self._antecedents[0]
        if isinstance(following, Referent) and self._subjects.agrees_with_predicate(verb, following):
            return following
        return Referent(head=verb.first) if self._subjects.is_impersonal(verb) else None

    def _joint(self, members: list[Referent]) -> Referent:
        """Two subjects take the feminine only as long as both are women."""
        others = {member.features.gender for member in members if not member.swapped}
        joint = self._memory.invent(Features(None, True))
        joint.head = members[0].head
        joint.swapped = any(member.swapped for member in members) and "m" not in others
        if others and "f" not in others:
            joint.features = Features("f", True)  # a masculine may be due to the unknown member, and stays
        return joint

    def _is_plural_sono(self, verb: VerbGroup, clause: Clause) -> bool:
        own = self._text.words[verb.first : verb.stop]
        if "sono" not in own or (own[0] == "mi" and not verb.predicates):
            return False
        if verb.predicates:
            return bool(features_of(self._text.word(verb.predicates[0])).plural)
        return any(each and each.features.plural for each in (clause.subject, *clause.following[:1]))

    def _is_apposed(self, phrase: Referent, verb: VerbGroup) -> bool:
        """As in "Oratore efficace, si è battuto"."""
        text = self._text
        is_bare = not is_determined(text, phrase)
        has_comma = "," in map(text.pause, range(phrase.stop, min(verb.first + 1, phrase.stop + 40)))
        return is_bare and has_comma and not phrase.features.plural

    def _on_own_pronoun(self, verb: VerbGroup) -> bool:
        """Whether the verb shows the speaker's gender: "mi ha chiamata", "mi hanno lasciato solo"."""
        text, memory = self._text, self._memory
        person = {"mi": memory.speaker, "ti": memory.listener}.get(text.word(verb.first))
        if not (person and verb.participle) or verb.objects:
            return False
        is_left = infinitive(text.word(verb.main)) in ("lasciare", "trovare", "vedere", "rendere") and bool(
            verb.predicates
        )
        if is_left or text.word(verb.main).endswith("a"):
            person.agreeing += [verb.main, *verb.predicates * is_left]
        return is_left

    def _on_adjectives(self, run: Adjectives, last: Chunk | None, following: Chunk | None) -> None:
        text, memory, words = self._text, self._memory, run.words
        final = text.word(run.stop - 1)
        if not words or self._shares_avere(run, last, following):
            return
        is_exclaimed = is_a(text.joined(run.stop), "personal_pronouns")
        if is_exclaimed and isinstance(following, Referent) and following.features.fits(features_of(final)):
            self._give(words, following)  # "povero lui"
            return
        is_when = text.word(run.stop) == "ogni" or is_a(text.word(run.stop + 1), "times")
        is_when &= masculine(final) not in ("escluso", "incluso", "compreso")
        has_noun = opens_noun_phrase(text, run.stop) and not (is_when and self._verb)
        is_headline = (
            not self._verb and isinstance(following, Referent) and following.swapped
        )  # "Ferito un operaio"
        if is_participle(final) and has_noun and (is_headline or not is_personal(final)):
            if isinstance(following, Referent) and following.features.fits(features_of(final)):
                following.is_absolute = can_be_subject(text, following)  # "finita la scuola"
                following.agreeing += words[-1:] * following.is_absolute
            return
        chosen = Described(text, memory, run, last, self._verb, bool(self._antecedents)).find(self._said_of)
        if chosen:
            self._give(words, chosen)
        elif not (self._said_of or memory.waiting) and (
            len(words) > 1 or not any_in(text, words, "impersonal")
        ):
            self._leading.append(words)

    def _shares_avere(self, run: Adjectives, last: Chunk | None, following: Chunk | None) -> bool:
        """As in "ha studiato a Roma e lavorato in banca", where the second participle does not agree."""
        text, word = self._text, self._text.word(run.first)
        if not (self._verb and self._verb.participle and isinstance(last, Link) and is_participle(word)):
            return False
        has_object = isinstance(following, Referent) and can_be_subject(text, following)
        goes_on = has_object or (last.kind == "and" and not suit_a_person(text, [run.first]))
        return goes_on and word.endswith("o")


def _identify_speaker(text: Text, phrases: list[Referent], speaker: Referent) -> None:
    """A quotation's speaker is the person outside it: "«Sono serena», ha detto l'imputata"."""
    if not speaker.agreeing or speaker.agreeing[0] not in text.quoted:
        return
    for phrase in phrases:
        is_one = (phrase.swapped or phrase.if_subject) and phrase.is_written and not phrase.preposition
        if is_one and phrase.features.fits(speaker.features) and phrase.head not in text.quoted:
            phrase.swapped = speaker.swapped = True
            return
