"""The subject of each verb, where Italian puts it first, last, before a comma, or nowhere."""

from bisect import bisect_left
from collections.abc import Iterable

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase

_REACH = 14  # phrases; keeps the work linear
_JOINING = ("e", "ed", "ma", "però", ",", ";")


class Layout:
    """Finds the phrases around a place."""

    def __init__(self, passage: Passage, phrases: list[Phrase]) -> None:
        self.passage, self.phrases = passage, phrases
        self._starts = [phrase.start for phrase in phrases]

    def before(self, at: int, floor: int = 0) -> list[Phrase]:
        """Nearest first."""
        index = bisect_left(self._starts, at)
        return [each for each in self.phrases[max(0, index - _REACH) : index][::-1] if each.start >= floor]

    def after(self, at: int, stop: int) -> list[Phrase]:
        index = bisect_left(self._starts, at + 1)
        return [each for each in self.phrases[index : index + _REACH] if each.start < stop]

    def following(self, at: int) -> Phrase | None:
        """The first phrase without a preposition between a verb and the next verb or clause."""
        for phrase in self.after(at, self.passage.clause(at).stop):
            between = self.passage.words[at + 1 : phrase.start]
            if any(each.is_a("be", "have") or (each.form and not each.is_a("death")) for each in between):
                break
            if is_bare(phrase) and not self.passage.word(phrase.end).is_a("have"):
                return phrase
        return None


def is_bare(phrase: Phrase) -> bool:
    """It could be a subject or an object."""
    return not phrase.preposition and (phrase.is_person or not phrase.word.is_a("time", "number"))


class Subjects:
    """Call `assign` on the verbs in order: each looks at those before it."""

    def __init__(self, layout: Layout, clefts: list[Phrase], taken: Iterable[Phrase]) -> None:
        self.layout, self.passage = layout, layout.passage
        self.clefts = clefts  # è stato *il marito*
        self.taken = {*taken, *clefts}  # already a part of something
        self.done: list[Frame] = []

    def assign(self, frame: Frame) -> None:
        find = {"participle": self._of_participle, "infinitive": self._of_infinitive}
        frame.subject = find.get(frame.form or "", self._of_finite)(frame)
        if frame.subject and frame.form == "finite" and frame.subject is not self.antecedent(frame):
            self.taken.update(frame.subject.aliases)
        self.done.append(frame)

    def antecedent(self, frame: Frame) -> Phrase | None:
        """What the "che" that opens the verb's clause leans on."""
        text = self.passage
        opener = text.clause(frame.at).start
        if (
            text.key(opener) == ","
            and text.key(text.clause(text.clause(opener - 1).start - 1).start) == "che"
        ):
            opener = text.clause(text.clause(opener - 1).start - 1).start  # che, secondo il pm, avrebbe
            if any(each.form for each in text.words[opener : frame.start]):
                return None
        if text.key(opener) not in ("che", "quale"):
            return None
        earlier = self.layout.before(opener, text.statement(frame.at).start)
        if not earlier or any(each.is_content for each in text.words[earlier[0].end : opener]):
            return None
        chain = _chain(earlier[0])
        people = [each for each in chain if each.is_person and self._suits(frame, each)]
        if not people and frame.is_harm:  # Ilde, 54 anni, che ...
            people = [each for each in earlier if each.is_person and self._suits(frame, each)][:1]
        wants_her = frame.is_harm and not frame.is_active
        return next((each for each in people if (each.sort == "her") == wants_her), (people or chain)[-1])

    def _of_finite(self, frame: Frame) -> Phrase | None:
        near, following = self._in_clause(frame), self.layout.following(frame.at)
        may_follow = not frame.is_active or frame.clitic or frame.word.is_a("intransitive", "attribution")
        if not may_follow or not following or not self._suits(frame, following):
            following = None
        is_fronted_object = near and frame.clitic and following and following.is_person and near.sort == "her"
        if near and not is_fronted_object and (near.is_person or not following or not following.is_person):
            return near
        if following and following.sort != "thing" and not (frame.is_active and self._is_relative(frame)):
            return following
        if frame.word.is_a("deal") and not frame.is_active and following:
            return following
        return self.antecedent(frame) or self._dangling(frame) or following or self._understood(frame)

    def _is_relative(self, frame: Frame) -> bool:
        return self.antecedent(frame) is not None and not frame.word.is_a("intransitive")

    def _of_infinitive(self, frame: Frame) -> Phrase | None:
        text = self.passage
        statement = text.statement(frame.at)
        if text.key(frame.start - 1) in ("a", "ad") and (cleft := self._cleft(frame)):
            return cleft
        governors = [each for each in self.done[-3:] if each.at in statement]
        if not governors:
            return self._in_clause(frame) or self._dangling(frame) or self._coming(frame)
        governor = governors[-1]
        accuses = governor.is_active and governor.word.is_a("charge") and not governor.word.is_a("admit")
        if accuses and governor.at in text.clause(frame.at):
            return next(iter(governor.targets), None)  # accusa il marito di averla uccisa
        if (
            governor.subject
            and self._suits(frame, governor.subject)
            and not self._is_victim(frame, governor.subject)
        ):
            frame.guessed += [governor.subject] if governor.subject in governor.guessed else []
            return governor.subject
        return self._guess(frame) if governor.subject or governor.doers else None

    def _of_participle(self, frame: Frame) -> Phrase | None:
        text = self.passage
        earlier = self.layout.before(frame.start, text.statement(frame.at).start)
        touching = earlier[0] if earlier and earlier[0].end == frame.start else None
        if frame.word.is_a("deal") or "sparare" in frame.word.senses:
            if blow := next((each for each in earlier[:4] if each.word.is_a("blow", "act", "attack")), None):
                return blow
        if touching and touching.is_person and self._suits(frame, touching):
            return touching
        following = self.layout.following(frame.at)
        has_article = following and text.word(following.start).is_a("determiner")
        is_after = following and (following.is_person or has_article) and self._suits(frame, following)
        near = self._in_clause(frame)
        if is_after and not (near and near.is_person):
            return following
        if self.done and all(
            each.is_a("adverb", "grammar", "mark") for each in text.words[self.done[-1].at + 1 : frame.start]
        ):
            last = self.done[-1]  # trovata morta; picchiata e uccisa
            shared = last.targets[0] if last.targets else None if last.is_active else last.subject
            if (frame.gender is None or last.gender in (None, frame.gender)) and (
                shared is None or self._suits(frame, shared)
            ):
                frame.guessed += [shared] if shared and shared in last.guessed else []
                return shared
        if near and self._suits(frame, near):
            return near
        return self._described(frame, earlier)

    def _described(self, frame: Frame, earlier: list[Phrase]) -> Phrase | None:
        """Whom a participle after a comma describes."""
        people = [each for each in earlier if each.is_person and self._suits(frame, each)]
        if frame.is_harm or frame.word.is_a("found"):
            people = [each for each in people if each.sort == "her" or is_bare(each)]
        if people and people[0] is not earlier[0] and not frame.is_harm:
            frame.guessed.append(people[0])
        return people[0] if people else None

    def _cleft(self, frame: Frame) -> Phrase | None:
        statement = self.passage.statement(frame.at)
        is_governed = self.done and self.done[-1].at in self.passage.clause(frame.at)
        return None if is_governed else next((each for each in self.clefts if each.start in statement), None)

    def _in_clause(self, frame: Frame) -> Phrase | None:
        floor = max(self.passage.clause(frame.at).start, self._last_finite(frame))
        free = [each for each in self.layout.before(frame.start, floor) if self._is_free(each)]
        return next((each for each in free if each.is_person), free[-1] if free else None)

    def _last_finite(self, frame: Frame) -> int:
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
        """The subject of the last main verb, where it can be this one's too."""
        text = self.passage
        main = [each for each in self.done[-6:] if each.form == "finite" and not self._is_subordinate(each)]
        subject = main[-1].subject if main else None
        if main and subject is None and main[-1].is_active and main[-1].at in text.statement(frame.at):
            return None
        if (
            subject is None
            or not subject.is_person
            or not self._suits(frame, subject)
            or self._is_victim(frame, subject)
        ):
            return self._guess(frame)
        is_sure = main[-1].at in text.statement(frame.at) and not self._is_subordinate(frame)
        if not is_sure or subject in main[-1].guessed:
            frame.guessed.append(subject)
        return subject

    def _is_subordinate(self, frame: Frame) -> bool:
        opener = self.passage.clause(frame.at).start
        if self.passage.key(opener) in ("e", "ed") and (
            earlier := [each for each in self.done[-3:] if each.at < opener]
        ):
            return (
                self.passage.key(self.passage.clause(earlier[-1].at).start) in ("che", "quale")
                and not self.passage.key(opener - 1) == ","
            )
        return self.passage.word(opener).is_a("opens_clause") and self.passage.key(opener) not in _JOINING

    def _coming(self, frame: Frame) -> Phrase | None:
        """Dopo averla uccisa, *il marito* è fuggito."""
        stop = self.passage.statement(frame.at).stop
        own = self.layout.following(frame.at) if frame.is_active and not frame.clitic else None
        later = [each for each in self.layout.after(frame.at, stop) if is_bare(each) and each.is_person]
        later = [
            each for each in later if each.aliases[0] is each and each is not own and self._suits(frame, each)
        ]
        return next((each for each in later if not self._is_victim(frame, each)), None)

    def _guess(self, frame: Frame) -> Phrase | None:
        """The nearest who could be meant. With no rival for the part, and no preposition, it is no guess."""
        earlier = [each for each in self.layout.before(frame.start) if each.preposition != "secondo"]
        able = [each for each in earlier if self._suits(frame, each) and not self._is_victim(frame, each)]
        people = [
            each for each in able if each.is_person or (each.sort == "noun" and each.preposition == "da")
        ]
        if frame.is_harm and not frame.is_active:
            people = [each for each in people if each.sort == "her" or is_bare(each)]
        if people and (people[0].aliases[0].preposition or len({each.aliases[0] for each in people}) > 1):
            frame.guessed.append(people[0])
        return people[0] if people else None

    def _suits(self, frame: Frame, phrase: Phrase) -> bool:
        """Whether it has the gender that the participle asks of its subject."""
        return (
            frame.clitic is not None or None in (frame.gender, phrase.gender) or frame.gender == phrase.gender
        )

    def _is_victim(self, frame: Frame, phrase: Phrase) -> bool:
        """Then she is not the unspoken doer of this."""
        if not frame.is_active or not (frame.is_violent or frame.clitic in ("la", "l'")):
            return False
        return phrase.goes_by("her") or any(phrase in each.targets for each in self.done[-6:] if each.is_harm)


def _chain(phrase: Phrase) -> list[Phrase]:
    """From the end of "il fratello di Ilde" back to its start."""
    chain = [phrase]
    while chain[-1].owned and len(chain) < 4:
        chain.append(chain[-1].owned)
    return chain
