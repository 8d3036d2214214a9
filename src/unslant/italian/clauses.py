"""Each verb with its voice, and with the subject and the object that are written beside it.

Italian often leaves a subject unwritten. Who is meant then depends on what a reader knows, so `subject` stays
None, and each user of the analysis guesses as boldly as it can afford to.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from unslant.italian.chunking import Chunk, Link
from unslant.italian.inflection import OBJECT_PRONOUNS
from unslant.italian.lexicon import Features, is_a
from unslant.italian.morphology import (
    VerbForm,
    features_of,
    is_adjective,
    is_personal,
    is_plural_verb,
    masculine,
    person_of,
)
from unslant.italian.phrases import NounPhrase, can_be_subject, is_determined
from unslant.italian.tagging import Tag, Word
from unslant.italian.text import Text

_REACH = 14  # phrases between a verb and its subject; keeps the work linear
_GAP = 8  # words between a verb and its auxiliary
_SUBORDINATE = ("subordinate", "relative", "oblique")


@dataclass(eq=False)
class Clause:
    """Positions are word indices."""

    verb: int  # the one that carries the meaning, or the copula
    first: int  # of its auxiliaries and pronouns
    form: VerbForm  # of the whole group: "ha visto" is finite
    opener: Link  # what it follows, asides apart: the "che" of "che, secondo lui, ha visto"
    is_passive: bool = False
    is_reflexive: bool = False
    is_copular: bool = False
    clitic: str = ""  # the pronoun that is its direct object
    person: int = 3
    features: Features = Features()  # what it shows of its subject
    subject: NounPhrase | None = None  # nsubj, or the noun that a participle describes
    object: NounPhrase | None = None  # obj
    antecedents: list[NounPhrase] = field(default_factory=list)  # for a relative clause, nearest first
    following: list[NounPhrase] = field(default_factory=list)  # up to the next verb or link


class ClauseReader:
    def __init__(self, text: Text, chunks: list[Chunk], words: list[Word]) -> None:
        self._text, self._words = text, words
        self._phrases = [chunk for chunk in chunks if isinstance(chunk, NounPhrase)]
        self._links = [Link(0, 0, "."), *(chunk for chunk in chunks if isinstance(chunk, Link))]
        self._starts = [phrase.first for phrase in self._phrases]
        self._link_stops = [link.stop for link in self._links]
        self._taken: set[NounPhrase] = set()  # those that have a part in a clause, or lean on one that has
        self.conjuncts: dict[NounPhrase, list[NounPhrase]] = {}  # "Marco e Anna", by the first
        self.clauses: list[Clause] = []

    def read(self) -> list[Clause]:
        clauses = list(self._verbs())
        for last, clause in pairwise(clauses):
            if self._shares_auxiliary(last, clause):
                clause.form, clause.is_passive, clause.clitic = last.form, False, last.clitic
                clause.features = last.features
        for clause, after in zip(clauses, [*clauses[1:], None], strict=False):
            self._find_following(clause, after)
            if clause.form == "finite":
                self._find_antecedents(clause)
            self._find_subject(clause)
            self._find_object(clause)
            self.clauses.append(clause)
        return clauses

    # Verbs

    def _verbs(self) -> Iterator[Clause]:
        for at, word in enumerate(self._words):
            if word.verb_form and not self._helps(at):
                yield self._clause(at, word.verb_form)

    def _helps(self, at: int) -> bool:
        word, after = self._words[at], self._text.past_adverbs(at + 1)
        leads = self._words[after].verb_form if self._text.joined(after) else None
        if word.lemma == "avere" and word.tag != Tag.AUX:
            return any(self._detached_auxiliary(later) == at for later in range(at + 2, at + _GAP))
        is_auxiliary = word.tag == Tag.AUX or is_a(word.lemma, "semi_auxiliaries")
        return is_auxiliary and leads in ("participle", "infinitive")

    def _detached_auxiliary(self, at: int) -> int | None:
        """The "ha" of "l'ha più volte chiamata" or "ha, secondo lui, mentito"."""
        text, words = self._text, self._words
        if at >= len(words) or words[at].verb_form != "participle":
            return None
        for back in range(at - 1, max(at - _GAP, -1), -1):
            if text.pause(back + 1) in (".", ";") or words[back].tag in (Tag.CCONJ, Tag.SCONJ):
                break
            if words[back].lemma == "avere":
                has_pronoun = bool(words[back].clitic) or text.word(back - 1) in OBJECT_PRONOUNS
                agrees = has_pronoun or text.word(at).endswith("o")
                has_object = words[back + 1].tag == Tag.DET and not is_a(text.word(back + 2), "times")
                return back if agrees and not has_object else None
            if words[back].verb_form:
                break
        return None

    def _clause(self, at: int, form: VerbForm) -> Clause:
        text, words = self._text, self._words
        first = at if (detached := self._detached_auxiliary(at)) is None else detached
        start = first
        while at - start < 2 * _GAP and not text.pause(start) and self._leads_verb(start - 1):
            start -= 1
            first = first if words[start].tag == Tag.ADV else start
        helpers = [word for word in words[first:at] if word.verb_form]
        pronouns = [
            word.clitic or word.key for word in words[first : at + 1] if word.clitic or word.tag == Tag.PRON
        ]
        inflected = helpers[0] if helpers else words[at]
        group_form = inflected.verb_form or form
        clause = Clause(at, first, group_form, self._opener(first, group_form))
        clause.is_reflexive = any(pronoun in ("si", "s'") for pronoun in pronouns)
        clause.is_copular = words[at].lemma == "essere" or (
            is_a(words[at].lemma, "copulas") and not is_a(words[at].lemma, "intransitives")
        )
        agrees = form == "participle" and not (helpers and helpers[-1].lemma == "avere")
        takes_none = is_a(words[at].lemma, "intransitives") or clause.is_copular
        clause.is_passive = agrees and not takes_none and not (clause.is_reflexive and helpers)
        pronoun = next((each for each in pronouns if each in OBJECT_PRONOUNS), "")
        is_dative = pronoun == "le" and not (
            form == "participle" and not agrees and text.word(at).endswith("e")
        )
        clause.clitic = "" if is_dative else pronoun
        if agrees:
            clause.features = features_of(text.word(at))
        elif clause.form == "finite" and inflected.key != "sono":
            clause.features = Features(None, is_plural_verb(inflected.key))
        is_plural_sono = (
            inflected.key == "sono" and not agrees and "mi" not in pronouns and text.word(first - 1) != "io"
        )
        if clause.form == "finite" and not (clause.features.plural or is_plural_sono):
            clause.person = person_of(inflected.key)
        return clause

    def _leads_verb(self, at: int) -> bool:
        word = self._words[at]
        if word.verb_form:
            return self._helps(at)
        is_clitic = word.tag == Tag.PRON and is_a(word.key, "clitics", "object_clitics")
        return word.tag == Tag.ADV or (is_clitic and self._phrase_around(at) is None)

    def _opener(self, first: int, form: VerbForm) -> Link:
        index = bisect_right(self._link_stops, first) - 1
        link = self._links[index]
        if any(word.verb_form == "finite" for word in self._words[max(link.stop, first - 60) : first]):
            resumes = form == "finite" and link.kind in _SUBORDINATE  # "il libro che ho letto è bello"
            return Link(first, first, ",") if resumes else link
        if link.kind == "," and index > 2 and self._links[index - 1].kind == ",":
            outer = self._links[index - 2]
            has_verb = any(word.verb_form == "finite" for word in self._words[outer.stop : first])
            if outer.kind in (*_SUBORDINATE, "and") and not has_verb:
                return outer
        return link

    def _shares_auxiliary(self, first: Clause, second: Clause) -> bool:
        """As in "l'ha vista e salutata"."""
        text = self._text
        has_avere = any(word.lemma == "avere" for word in self._words[first.first : first.verb])
        has_avere = has_avere or (
            first.first == first.verb and first.form != "participle" and not first.is_passive
        )
        if second.form != "participle" or not has_avere or self._words[first.verb].verb_form != "participle":
            return False
        opener = second.opener
        is_joined = text.word(opener.first) in ("e", "ed") or opener.stop == first.verb + 1
        is_first_word = all(word.tag == Tag.ADV for word in self._words[opener.stop : second.verb])
        is_run = second.verb > first.verb + 1 and text.word(second.verb - 1) in ("e", "ed")
        return ((is_joined and is_first_word) or is_run) and text.word(first.verb)[-1] == text.word(
            second.verb
        )[-1]

    # Noun phrases

    def _between(self, first: int, stop: int) -> list[NounPhrase]:
        index = bisect_left(self._starts, stop)
        return [phrase for phrase in self._phrases[max(0, index - _REACH) : index] if phrase.first >= first]

    def _phrase_around(self, at: int) -> NounPhrase | None:
        index = bisect_right(self._starts, at) - 1
        return self._phrases[index] if index >= 0 and at < self._phrases[index].stop else None

    def _link_after(self, at: int) -> Link:
        return self._links[min(bisect_right(self._link_stops, at), len(self._links) - 1)]

    def _sentence_start(self, at: int) -> int:
        """Or that of the part after a colon or a semicolon."""
        links = self._links[: bisect_right(self._link_stops, at)][-4 * _REACH :]
        return next((link.stop for link in reversed(links) if link.kind in (".", ";")), links[0].stop)

    def _find_following(self, clause: Clause, after: Clause | None) -> None:
        words, stop = self._words, self._link_after(clause.verb).first
        index = bisect_right(self._starts, clause.verb)
        later = self._phrases[index : index + _REACH]
        # A participle just after the verb is part of its predicate: "è stata trovata ferita una donna".
        verbs = (at for at in range(clause.verb + 1, later[-1].first if later else 0) if words[at].verb_form)
        others = (at for at in verbs if words[at].verb_form != "participle" or self._between(clause.verb, at))
        barrier = next(others, len(words))
        clause.following = [phrase for phrase in later if phrase.first < min(stop, barrier)]

    def _find_antecedents(self, clause: Clause) -> None:
        """The phrase before "che", and those that it hangs from: "il fratello della vicina che"."""
        opener = clause.opener
        if opener.kind != "relative" or self._words[opener.stop - 1].tag != Tag.PRON:
            return
        earlier, edge = self._between(self._sentence_start(opener.first), opener.first)[::-1], opener.first
        for phrase in earlier[:4]:
            between = self._words[phrase.stop : edge]
            if any(word.tag != Tag.ADV and word.verb_form != "participle" for word in between):
                break
            clause.antecedents.append(phrase)
            edge = phrase.first
            if not (phrase.preposition or self._is_apposition(phrase)):
                break

    def _find_subject(self, clause: Clause) -> None:
        if clause.form == "participle":
            clause.subject = self._described(clause)
        elif clause.form == "finite" and not self._is_second_participle(clause):
            before, after = self._subject_before(clause), self._subject_after(clause)
            if before and after and after.is_person and clause.clitic:
                clause.object, before = before, None  # "Anna l'ha vista il marito"
            elif before and after:
                is_far, verb = before.first < clause.opener.first, self._words[clause.verb].lemma
                is_outdone = after.is_person and (is_far or not before.is_person)
                before = None if is_outdone or (is_far and is_a(verb, "saying_verbs")) else before
            antecedents = [each for each in clause.antecedents if self._agrees(clause, each)]
            is_relative = bool(antecedents) and clause.person == 3
            is_of_person = clause.is_passive and any(each.is_person for each in antecedents)
            if is_relative and (is_of_person or not (after and after.is_person)):
                after = None
            clause.subject = before or after
            if clause.subject:
                self._taken.add(clause.subject)
            elif is_relative:
                clause.subject = next((each for each in antecedents if each.is_person), antecedents[0])

    def _is_second_participle(self, clause: Clause) -> bool:
        return clause.first == clause.verb and self._words[clause.verb].verb_form == "participle"

    def _described(self, clause: Clause) -> NounPhrase | None:
        """The noun of "una donna ferita", or of a headline's "Ferita una donna"."""
        own = self._phrase_around(clause.verb) or self._phrase_around(clause.first - 1)
        is_time = own is not None and is_a(self._text.word(own.head), "times")  # "una volta finita"
        if own and not (is_time or self._text.pause(clause.first)) and self._agrees(clause, own):
            return own
        after = self._first_bare(clause)
        is_own = after and (after.is_person or (after.has_determiner and after is clause.following[0]))
        if after and is_own and self._agrees(clause, after):
            self._taken.add(after)
            return after
        return None

    def _subject_before(self, clause: Clause) -> NounPhrase | None:
        opener, text = clause.opener, self._text
        finite = next((each for each in reversed(self.clauses[-_REACH:]) if each.form == "finite"), None)
        start = self._sentence_start(clause.first)
        last = finite.verb if finite and finite.verb >= start else start
        # Nothing before a conjunction is the subject, unless no verb has come yet: "Marco e Anna sono".
        links = self._links[: bisect_right(self._link_stops, clause.first)][-_REACH:]
        bounds = (link for link in links if link.first >= last)
        floor = max((link.stop for link in bounds if link.kind in _SUBORDINATE), default=start)
        if opener.kind == "and" and last > start and not self._awaits_verb(clause, opener):
            floor = max(floor, opener.stop)
        free = [each for each in self._between(floor, clause.first) if self._is_free(each)]
        if members := self._coordination(free, clause):
            self.conjuncts[members[0]] = members[1:]
            self._taken.update(members[1:])
            free = [each for each in free[free.index(members[0]) :] if each not in self._taken]
        if clause.person < 3 or text.word(clause.first).endswith("mo"):
            return next((each for each in free if text.word(each.head) in ("io", "tu", "noi", "voi")), None)
        own = [each for each in free if each.first >= opener.stop and not self._is_apposition(each)]
        far = [each for each in free if each.is_person or is_determined(text, each)]
        for candidates in (own, far):
            if fitting := [each for each in candidates if self._agrees(clause, each)]:
                full = [each for each in fitting if is_determined(text, each)]
                return next((each for each in full if each.is_person), (full or fitting)[0])
        is_beside = own and own[-1].has_determiner and not self._first_bare(clause)
        return own[-1] if is_beside else None

    def _awaits_verb(self, clause: Clause, opener: Link) -> bool:
        before = self._between(0, opener.first)[-3:]
        return bool(clause.features.plural) and any(map(self._is_free, before))

    def _coordination(self, free: list[NounPhrase], clause: Clause) -> list[NounPhrase]:
        """The members of the last "Marco, Ugo e Anna" among these, if the verb allows several."""
        text = self._text
        allowed = ("o",) if clause.features.plural is False else ("e", "ed", "o")
        joined = (n for n, each in enumerate(free) if text.word(each.first - 1) in allowed)
        last = max((n for n in joined if not text.pause(free[n].first)), default=0)
        first = max(last - 1, 0)
        # A verb parts a headline's first words from the list: "Sarta ferita in casa, Ugo e Ivo fuggono".
        while first and not any(
            word.verb_form for word in self._words[free[first - 1].head : free[first].first]
        ):
            first -= 1
        later = free[first + 1 : last + 1]
        rest = (each for each in later if each.has_determiner or not self._is_apposition(each))
        return [free[first], *rest] if last else []

    def _subject_after(self, clause: Clause) -> NounPhrase | None:
        """The phrase after the verb, where it can be neither its object nor its predicate."""
        text, words, after = self._text, self._words, self._first_bare(clause)
        verb = words[clause.verb]
        if after is None or clause.person < 3:
            return None
        if not (clause.features.fits(after.features) or (clause.features.plural and self._opens_list(after))):
            return None
        is_full = is_determined(text, after) or bool(after.features.plural)
        if clause.is_copular:
            has_adjective = any(word.tag == Tag.ADJ for word in words[max(clause.first - 1, 0) : after.first])
            is_existential = text.word(clause.first) in ("c'", "ci", "vi")
            return after if is_existential or (has_adjective and is_full) else None
        if is_a(masculine(verb.key), "naming_verbs") or (is_a(verb.lemma, "copulas") and not is_full):
            return after if after.is_name and not clause.clitic else None
        follows_mark = clause.opener.kind in (",", ";") or text.gap(clause.first).strip()
        is_aside = follows_mark or text.word(clause.first - 1) == "come"
        may_speak = after.is_person or after.is_name or text.pause(after.stop)
        is_saying = is_a(verb.lemma, "saying_verbs") and is_aside and may_speak
        takes_no_object = clause.is_passive or bool(clause.clitic) or is_a(verb.lemma, "intransitives")
        if clause.is_reflexive and not is_a(verb.lemma, "verbs_with_predicates"):  # "si vendono case"
            is_own = after.is_person or is_personal(verb.key) or clause.opener.kind == "and"
            takes_no_object = (
                takes_no_object or not is_own or (after.is_person and verb.verb_form == "participle")
            )
        is_noun = is_full or after.is_person or not (clause.is_passive or is_adjective(text.word(after.head)))
        return after if (takes_no_object and is_noun) or is_saying else None

    def _opens_list(self, phrase: NounPhrase) -> bool:
        """As in "sono partiti Marco e Anna"."""
        return self._text.joined(phrase.stop) in ("e", "ed") or self._text.pause(phrase.stop) == ","

    def _find_object(self, clause: Clause) -> None:
        after, verb = self._first_bare(clause), self._words[clause.verb].lemma
        takes_one = not (
            clause.is_passive or clause.is_copular or clause.clitic or is_a(verb, "intransitives")
        )
        if takes_one and after and after is not clause.subject:
            clause.object = after
        elif takes_one and clause.antecedents and clause.subject not in clause.antecedents:
            clause.object = next(
                (each for each in clause.antecedents if each.is_person), clause.antecedents[0]
            )
        if clause.form != "participle":
            self._taken.update(clause.following)

    def _first_bare(self, clause: Clause) -> NounPhrase | None:
        return next((each for each in clause.following if can_be_subject(self._text, each)), None)

    def _is_free(self, phrase: NounPhrase) -> bool:
        """Whether it may be the subject of a verb to come."""
        if phrase in self._taken or not can_be_subject(self._text, phrase):
            return False
        text, before = self._text, self._phrase_around(phrase.first - 1)
        is_town = text.pause(phrase.stop) and is_a(text.word(phrase.head), "towns")
        if phrase.first == 0 and phrase.is_name and (is_town or re.search(r"\s[-–—]", text.gap(phrase.stop))):
            return False  # a dateline
        if self._is_apposition(phrase):
            return before is None or (self._is_free_or_governed(before, phrase))
        listed = (
            self._phrase_around(phrase.first - 2) if text.word(phrase.first - 1) in ("e", "ed", "o") else None
        )
        is_bare = not (phrase.is_person or is_determined(text, phrase))
        if listed and listed.preposition and not phrase.has_determiner:
            return False  # "la casa di Anna e Marco"
        return not (is_bare and before and not text.pause(phrase.first))

    def _is_free_or_governed(self, before: NounPhrase, phrase: NounPhrase) -> bool:
        """After "Secondo il medico," a subject may come, though a comma follows it too."""
        is_same = before.is_person and (phrase.is_name != before.is_name or not phrase.has_determiner)
        return not is_same and before not in self._taken and (phrase.has_determiner or phrase.is_name)

    def _is_apposition(self, phrase: NounPhrase) -> bool:
        """Whether it stands between commas after another phrase: "il medico, Ugo Neri, ha"."""
        text = self._text
        if text.pause(phrase.first) != "," or self._phrase_around(phrase.first - 1) is None:
            return False
        end = self._link_after(phrase.first)
        return end.kind in (",", ".", ";") and not any(
            word.verb_form == "finite" for word in self._words[phrase.first : end.first]
        )

    def _agrees(self, clause: Clause, phrase: NounPhrase) -> bool:
        if phrase in self.conjuncts:
            return True
        is_sure = phrase.has_determiner or phrase.is_person
        return clause.features.fits(phrase.features if is_sure or clause.form == "participle" else Features())
