"""The subject of each verb, where Italian puts it first, last, before a comma, or nowhere."""

from collections.abc import Iterable

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.layout import Layout, is_bare
from unslant.news.guard.parsing.phrases import Phrase, agree

_NEAR = 4  # words between a verb and a subject after it
_JOINING = ("e", "ed", "ma")


class Subjects:
    """Call `assign` on the verbs in order: each looks at those before it."""

    def __init__(self, layout: Layout, clefts: list[Phrase], taken: Iterable[Phrase]) -> None:
        self.layout, self.passage = layout, layout.passage
        self.clefts = clefts  # è stato *il marito*
        self.taken = {*taken, *clefts}  # already a part of something
        self.done: list[Frame] = []

    def assign(self, frame: Frame) -> None:
        if not frame.is_active and (frame.word.is_a("deal") or "sparare" in frame.word.senses):
            frame.subject = self._what_was_dealt(frame)
        find = {"participle": self._of_participle, "infinitive": self._of_infinitive}
        frame.subject = frame.subject or find.get(frame.form or "", self._of_finite)(frame)
        if frame.subject and frame.form == "finite" and frame.subject is not self.antecedent(frame):
            self.taken.update(frame.subject.aliases)
        self.done.append(frame)

    def antecedent(self, frame: Frame) -> Phrase | None:
        """What the "che" that opens the verb's clause leans on."""
        text = self.passage
        opener = text.clause(frame.at).start
        before_aside = text.clause(text.clause(opener - 1).start - 1).start  # che, secondo il pm, avrebbe
        if text.key(opener) == "," and not any(each.form for each in text.words[before_aside : frame.start]):
            opener = before_aside
        if text.key(opener) not in ("che", "quale"):
            return None
        earlier = self.layout.before(opener, text.statement(frame.at).start)
        if not earlier or any(
            each.is_content or each.is_a("be") for each in text.words[earlier[0].end : opener]
        ):
            return None
        chain = earlier[0].with_owned
        people = [each for each in chain if each.is_person and self._suits(frame, each)]
        if (
            not people
            and frame.is_harm
            and (text.word(earlier[0].start).is_a("number") or not frame.is_active)
        ):  # Ilde, 54 anni, che ...
            people = [each for each in earlier if each.is_person and self._suits(frame, each)][:1]
        wants_her = frame.is_harm and not frame.is_active
        return next((each for each in people if (each.sort == "her") == wants_her), (people or chain)[-1])

    def _what_was_dealt(self, frame: Frame) -> Phrase | None:
        """Il delitto, che secondo l'accusa sarebbe stato commesso; le sono state inferte dieci coltellate."""
        statement = self.passage.statement(frame.at)
        nearby = [
            *self.layout.before(frame.start, statement.start)[:5],
            *self.layout.after(frame.at, statement.stop)[:1],
        ]
        return next((each for each in nearby if each.word.is_a("blow", "act", "attack")), None)

    def _of_finite(self, frame: Frame) -> Phrase | None:
        if self.passage.key(self.passage.clause(frame.at).start) == "chi":
            return self._cleft(frame)  # chi l'ha uccisa è il padre
        near, following = self._in_clause(frame), self._after_verb(frame)
        if near and following and following.is_person:
            is_object = frame.clitic is not None and near.sort == "her"  # Ilde l'ha uccisa il marito
            near = None if is_object or not near.is_person else near
        if near:
            return near
        antecedent = self.antecedent(frame)
        has_object = antecedent and frame.is_active and not frame.word.is_a("intransitive")
        is_far = (
            following and following.start > frame.at + _NEAR and not frame.is_active and self._dangling(frame)
        )
        if following and following.sort != "thing" and not has_object and not is_far:
            return following
        return antecedent or self._far(frame, following)

    def _after_verb(self, frame: Frame) -> Phrase | None:
        """The phrase after the verb, where it cannot be an object."""
        opener, following = self.passage.clause(frame.at).start, self.layout.following(frame.at)
        is_saying = frame.word.is_a("attribution") or self.passage.line.has('"|come', opener - 1, opener + 1)
        needs_no_object = (
            frame.clitic or frame.word.is_a("intransitive") or (is_saying and not frame.is_violent)
        )
        may_follow = not frame.is_active or needs_no_object
        return following if may_follow and following and self._suits(frame, following) else None

    def _far(self, frame: Frame, following: Phrase | None) -> Phrase | None:
        subject = self._dangling(frame) or following or self._understood(frame)
        is_plural = frame.word.base.endswith(("no", "ero")) or self.passage.key(frame.start).endswith("no")
        may_follow = (
            is_plural and not frame.is_harm and self.layout.following(frame.at)
        )  # indagano i carabinieri
        is_impersonal = frame.word.form == "finite" and self.passage.key(frame.at - 1) == "si"  # si indaga
        if (
            subject
            and subject is not following
            and (may_follow or is_impersonal or self._is_subordinate(frame))
        ):
            frame.guessed.append(subject)
        return subject

    def _of_infinitive(self, frame: Frame) -> Phrase | None:
        text = self.passage
        statement = text.statement(frame.at)
        if text.key(frame.start - 1) in ("a", "ad") and (
            cleft := self._cleft(frame) or self._short_cleft(frame)
        ):
            return cleft
        governors = [each for each in self.done[-3:] if each.at in statement]
        if not governors:
            return self._in_clause(frame) or self._dangling(frame) or self._coming(frame)
        governor = governors[-1]
        accuses = governor.is_active and governor.word.is_a("charge") and not governor.word.is_a("admit")
        if accuses and governor.at in text.clause(frame.at):
            return next(iter(governor.targets), None)  # accusa il marito di averla uccisa
        if (subject := governor.subject) and self._could_be(frame, subject):
            is_harmed = frame.is_harm and not frame.is_active
            if not (is_harmed and subject.word.is_a("official")):
                if self._is_subordinate(governor) and text.line.has(",", governor.at, frame.at):
                    frame.guessed.append(subject)
                return _inherit(frame, governor, subject)
        return self._guess(frame) if governor.subject or governor.doers else None

    def _of_participle(self, frame: Frame) -> Phrase | None:
        text = self.passage
        earlier = self.layout.before(frame.start, text.statement(frame.at).start)
        touching = earlier[0] if earlier and earlier[0].end == frame.start else None
        if touching and touching.is_group and touching.preposition and frame.ending == "a" and earlier[1:]:
            touching = earlier[1]  # mamma di due figli uccisa
        if touching and (touching.is_person or touching.word.is_a("body")) and self._suits(frame, touching):
            return touching
        following = self.layout.following(frame.at)
        has_article = following and text.word(following.start).is_a("determiner")
        is_after = following and (following.is_person or has_article) and self._suits(frame, following)
        near = self._in_clause(frame)
        if is_after and not (near and near.is_person):
            return following
        if self._goes_on_from_last(frame):
            return _inherit(frame, self.done[-1], next(iter(self.done[-1].targets), None))
        if near and self._suits(frame, near):
            return near
        return self._described(frame, earlier)

    def _goes_on_from_last(self, frame: Frame) -> bool:
        """Trovata morta; picchiata e uccisa."""
        if not self.done:
            return False
        last = self.done[-1]
        between = self.passage.words[last.at + 1 : frame.start]
        is_adjacent = all(each.is_a("adverb", "grammar", "mark") for each in between)
        suits = all(self._suits(frame, each) for each in last.targets[:1])
        return is_adjacent and suits and agree(frame.gender, last.gender)

    def _described(self, frame: Frame, earlier: list[Phrase]) -> Phrase | None:
        """Whom a participle after a comma describes."""
        people = [each for each in earlier if each.is_person and self._suits(frame, each)]
        if frame.is_harm or frame.word.is_a("found"):
            people = [each for each in people if each.sort == "her" or self._heads_a_clause(each)]
        if people and not frame.is_harm and (people[0] is not earlier[0] or people[0].preposition):
            frame.guessed.append(people[0])
        return people[0] if people else None

    def _heads_a_clause(self, phrase: Phrase) -> bool:
        """Unlike the "madre" of "nata da padre italiano e madre straniera"."""
        stands_out = (
            phrase.name or phrase.head > phrase.start or self.passage.word(phrase.start - 1).is_a("mark")
        )
        return bool(stands_out) and is_bare(phrase.aliases[0])

    def _cleft(self, frame: Frame) -> Phrase | None:
        statement = self.passage.statement(frame.at)
        is_governed = self.done and self.done[-1].at in self.passage.clause(frame.at)
        return None if is_governed else next((each for each in self.clefts if each.start in statement), None)

    def _short_cleft(self, frame: Frame) -> Phrase | None:
        """Without its "è stato": a ucciderla il marito; a trovare Ilde un vicino."""
        clause = self.passage.clause(frame.at)
        if not self.passage.word(frame.start - 2).is_a("mark"):
            return None
        bare = [
            each
            for each in self.layout.after(frame.at, clause.stop)
            if is_bare(each) and each.aliases[0] is each
        ]
        has_object = frame.is_active and not (frame.clitic or frame.word.is_a("idiom", "intransitive"))
        return next((each for each in bare[has_object:] if each.is_person), None)

    def _in_clause(self, frame: Frame) -> Phrase | None:
        floor = max(self.passage.clause(frame.at).start, self._last_finite())
        free = [each for each in self.layout.before(frame.start, floor) if self._is_free(each)]
        return next((each for each in free if each.is_person), free[-1] if free else None)

    def _last_finite(self) -> int:
        return next((each.at for each in reversed(self.done[-4:]) if each.form == "finite"), 0)

    def _is_free(self, phrase: Phrase) -> bool:
        return is_bare(phrase) and phrase not in self.taken and not phrase.aliases[0].preposition

    def _dangling(self, frame: Frame) -> Phrase | None:
        """A subject that an aside parts from its verb."""
        text = self.passage
        earlier = self.layout.before(frame.start, text.statement(frame.at).start)
        free = [each for each in reversed(earlier) if self._is_free(each) and self._suits(frame, each)]
        free = [each for each in free if each.is_person or text.word(each.start).is_a("determiner")]
        free.sort(key=lambda each: (self._is_victim(frame, each), not each.is_person))
        return free[0] if free and not (frame.clitic and self._is_victim(frame, free[0])) else None

    def _understood(self, frame: Frame) -> Phrase | None:
        """The subject of the verb that this one goes on from, where it can be this one's too."""
        text = self.passage
        finite = [each for each in self.done[-6:] if each.form == "finite"]
        opener = text.clause(frame.at).start
        goes_straight_on = text.key(opener) in ("e", "ed") and text.key(opener - 1) != ","
        earlier = finite if goes_straight_on else [each for each in finite if not self._is_subordinate(each)]
        if not earlier:
            return self._guess(frame)
        last, subject = earlier[-1], earlier[-1].subject
        is_same_statement = last.at in text.statement(frame.at)
        if subject is None and last.is_active and is_same_statement:
            return None
        if subject is None or not subject.may_be_person or not self._could_be(frame, subject):
            return self._guess(frame)
        is_sure = is_same_statement and not self._is_subordinate(frame) and not self._is_subordinate(last)
        if not is_sure or subject in last.guessed:
            frame.guessed.append(subject)
        return subject

    def _is_subordinate(self, frame: Frame) -> bool:
        opener = self.passage.word(self.passage.clause(frame.at).start)
        return opener.is_a("opens_clause") and opener.base not in _JOINING

    def _coming(self, frame: Frame) -> Phrase | None:
        """Dopo averla uccisa, *il marito* è fuggito."""
        own = self.layout.following(frame.at) if frame.is_active and not frame.clitic else None
        later = self.layout.after(frame.at, self.passage.statement(frame.at).stop)
        people = (each for each in later if each.may_be_person and is_bare(each) and each.aliases[0] is each)
        subject = next((each for each in people if each is not own and self._could_be(frame, each)), None)
        if subject and frame.word.is_a("intransitive"):  # a partire da
            frame.guessed.append(subject)
        return subject

    def _guess(self, frame: Frame) -> Phrase | None:
        """The nearest who could be meant. With no rival for the part, and no preposition, it is no guess."""
        earlier = [each for each in self.layout.before(frame.start) if each.preposition != "secondo"]
        able = [each for each in earlier if self._could_be(frame, each) and each.sort != "thing"]
        people = [each for each in able if each.is_person or each.preposition == "da"]
        if frame.is_violent and frame.is_active:
            people = people or [each for each in able if each.may_be_person and is_bare(each)]
        if frame.is_harm and not frame.is_active:
            people = [each for each in people if each.sort == "her" or is_bare(each)]
            people = [each for each in people if not each.word.is_a("official")]
        if people and (people[0].aliases[0].preposition or len({each.aliases[0] for each in people}) > 1):
            frame.guessed.append(people[0])
        return people[0] if people else None

    def _could_be(self, frame: Frame, phrase: Phrase) -> bool:
        return self._suits(frame, phrase) and not self._is_victim(frame, phrase)

    def _suits(self, frame: Frame, phrase: Phrase) -> bool:
        """Whether it has the gender that the participle asks of its subject."""
        return frame.clitic is not None or frame.ending == "i" or agree(frame.gender, phrase.gender)

    def _is_victim(self, frame: Frame, phrase: Phrase) -> bool:
        """Then she is not the unspoken doer of this."""
        if not frame.is_active or not (frame.is_violent or frame.clitic in ("la", "l'")):
            return False
        was_harmed = any(phrase in each.targets for each in self.done[-6:] if each.is_harm)
        may_be_object = frame.clitic is not None and phrase.gender != "m" and not phrase.word.is_a("kin")
        return phrase.goes_by("her") or (was_harmed and may_be_object)


def _inherit(frame: Frame, earlier: Frame, subject: Phrase | None) -> Phrase | None:
    """What was a guess for the earlier verb stays one."""
    if subject and subject in earlier.guessed:
        frame.guessed.append(subject)
    return subject
