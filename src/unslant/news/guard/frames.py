"""Who does what to whom: for each verb, and for each noun that names the violence."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from unslant.news.guard.passage import Passage
from unslant.news.guard.phrases import Phrase, noun_phrases
from unslant.news.guard.vocabulary import Word
from unslant.news.italian.nouns import Gender

_PARTICIPLE = re.compile(r".+(?:[aiu]t|[ieo]s|ss|tt|[rlns]t|rs)[oaie]")
_OBJECTS = ("la", "lo", "le", "li", "l'", "gli")
_REACH = 12  # phrases; keeps the work linear


@dataclass(eq=False)
class Frame:
    at: int
    start: int  # of its auxiliaries and pronouns
    word: Word
    is_active: bool = False
    is_violent: bool = False
    doers: list[Phrase] = field(default_factory=list)
    targets: list[Phrase] = field(default_factory=list)
    is_guess: bool = False  # the doer is only the likeliest of those mentioned
    clitic: str | None = None
    ending: str = ""  # of a participle that agrees with the target

    @property
    def target_gender(self) -> Gender | None:
        return None if not self.ending else "f" if self.ending in "ae" else "m"


class Frames:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.phrases = noun_phrases(passage)
        self._starts = [phrase.start for phrase in self.phrases]
        self._objects: set[Phrase] = set()
        self._victims: set[Phrase] = set()
        inside = {at for phrase in self.phrases for at in range(phrase.start, phrase.end)}
        self._has_deed = any(passage.where("act", "attack", "blow", "death", "weapon", "kill"))
        self.all = [self._verb(at) for at in range(len(passage)) if at not in inside and self._is_verb(at)]
        self._verbs = {frame.at: frame for frame in self.all}
        for frame in self.all:
            self._fill(frame)
        self._share_agents()
        self.all += filter(None, map(self._noun, self.phrases))

    def before(self, at: int, floor: int = 0) -> list[Phrase]:
        """Nearest first."""
        index = bisect_left(self._starts, at)
        return [
            each for each in reversed(self.phrases[max(0, index - _REACH) : index]) if each.start >= floor
        ]

    def after(self, at: int, stop: int) -> list[Phrase]:
        index = bisect_left(self._starts, at + 1)
        return [each for each in self.phrases[index : index + _REACH] if each.start < stop]

    def _is_verb(self, at: int) -> bool:
        each = self.passage.word(at)
        if each.is_a("kill"):
            return True
        if self.passage.line.at("stat[oa]", at):  # "è stato il fratello" needs no verb to accuse
            return self._is_bare_cleft(at)
        if each.is_a("modal", "grammar", "adverb", "preposition"):
            return False
        return each.is_a("verb")

    def _is_bare_cleft(self, at: int) -> bool:
        line, clause = self.passage.line, self.passage.clause(at)
        others = any(
            self.passage.word(i).is_a("verb") and not self.passage.word(i).is_a("grammar") for i in clause
        )
        named = self._adjacent(at)
        return (
            not others
            and named is not None
            and named.sort != "thing"
            and line.key(named.end) not in ("a", "ad")
        )

    def _verb(self, at: int) -> Frame:
        passage, each = self.passage, self.passage.word(at)
        start = at
        while (
            at - start < 8
            and (
                passage.word(start - 1).is_a("be", "have", "modal", "adverb", "doubt")
                or self._is_clitic(start - 1)
            )
            and not passage.word(start - 1).is_a("mark", "opens_clause")
        ):
            start -= 1
        lead = passage.words[start:at]
        clitics = [w.clitic or w.base for w in (*lead, each) if w.clitic in _OBJECTS or w.base in _OBJECTS]
        frame = Frame(at, start, each, clitic=clitics[0] if clitics else None)
        has_be, has_have = (any(w.is_a(name) for w in lead) for name in ("be", "have"))
        is_participle = bool(_PARTICIPLE.fullmatch(each.base))
        if each.base == "uccise" and not has_be:  # also "he killed"
            following = self._adjacent(at)
            is_participle = has_have or not (
                clitics or (following and following.is_person and self._is_one(following))
            )
        is_reflexive = any(w.base in ("si", "s'") for w in lead)
        frame.is_active = not each.is_a("death") and (
            not is_participle or is_reflexive or (has_have and not has_be)
        )
        if (
            is_participle
            and (not frame.is_active or frame.clitic)
            and passage.word(at + 1).classes != {"grammar", "filler"}
        ):
            frame.ending = each.base[-1]
        elif frame.clitic in ("la", "lo"):
            frame.ending = frame.clitic[-1]
        if (frame.is_active and each.is_a("deal")) or (frame.clitic in ("le", "gli") and frame.ending == "o"):
            frame.ending = ""
        is_deed = (
            each.is_a("deal") or each.base in ("stato", "stata") or ("fare" in each.senses and frame.clitic)
        )
        frame.is_violent = each.is_a("kill", "harm") or bool(is_deed and (self._has_deed or each.is_a("be")))
        return frame

    def _is_clitic(self, at: int) -> bool:
        return self.passage.line.key(at) in (*_OBJECTS, "si", "s'", "ne", "ci", "c'")

    def _is_one(self, phrase: Phrase) -> bool:
        return not self.passage.line.has("@women|due|tre|le", phrase.start, phrase.head + 1)

    def _adjacent(self, at: int) -> Phrase | None:
        """The first phrase without a preposition between a verb and the end of its clause."""
        for phrase in self.after(at, self.passage.clause(at).stop):
            if any(self._is_full_verb(i) for i in range(at + 1, phrase.start)):
                break
            if self._is_bare(phrase):
                return phrase
        return None

    def _is_full_verb(self, at: int) -> bool:
        each = self.passage.word(at)
        return each.is_a("verb") and not each.is_a("grammar", "death", "adverb")

    def _is_bare(self, phrase: Phrase) -> bool:
        return (not phrase.preposition and not self.passage.word(phrase.head).is_a("time", "number")) or (
            not phrase.preposition and phrase.is_person
        )

    def _fill(self, frame: Frame) -> None:
        following = self._adjacent(frame.at)
        if frame.word.is_a("be"):
            frame.doers = self._with_partners(following)
            frame.ending = ""
        elif frame.is_active:
            takes_object = frame.clitic is None or (frame.clitic in ("le", "gli") and not frame.ending)
            if following and takes_object and not self._is_cleft_subject(frame, following):
                frame.targets = self._with_partners(following)
                self._objects.update(frame.targets)
                following = None
            frame.doers = self._with_partners(self._subject(frame, following))
            if frame.is_violent and not any(each.sort != "thing" for each in frame.targets):
                frame.targets = self._dative(frame)
        else:
            frame.targets = self._with_partners(self._undergoer(frame, following))
            frame.doers = self._agents(frame)
            frame.is_violent |= frame.word.is_a("death") and bool(frame.doers)
        if frame.is_violent or frame.word.is_a("death"):
            self._victims.update(alias for target in frame.targets for alias in target.aliases)

    def _is_cleft_subject(self, frame: Frame, phrase: Phrase) -> bool:
        """A sparare è stato il marito."""
        return any(self.passage.word(at).is_a("be") for at in range(frame.at + 1, phrase.start))

    def _dative(self, frame: Frame) -> list[Phrase]:
        after = self.after(frame.at, self.passage.clause(frame.at).stop)
        return [each for each in after if each.preposition in ("a", "contro") and each.is_person][:1]

    def _antecedent(self, frame: Frame) -> Phrase | None:
        """What "che", or an infinitive's "di" or "a", leans on."""
        passage = self.passage
        opener = passage.clause(frame.at).start
        is_relative = passage.line.key(opener) in ("che", "quale")
        is_infinitive = passage.line.key(frame.start - 1) in ("di", "a", "ad", "per")
        end = opener if is_relative else frame.start - 1 if is_infinitive else None
        if end is None or not (earlier := self.before(end - (passage.line.key(opener) == "quale"))):
            return None
        if any(passage.word(at).is_content for at in range(earlier[0].end, end)):
            return None
        chain = [earlier[0]]
        for phrase in earlier[1:]:
            if phrase.owner is chain[-1]:
                chain.append(phrase)
        wants_her = not frame.is_active and frame.target_gender == "f"
        fitting = [each for each in chain if each.sort != "thing" and (each.sort == "her") == wants_her]
        return fitting[-1] if fitting else chain[-1] if is_relative else None

    def _in_clause(self, frame: Frame) -> Phrase | None:
        earlier = self.before(frame.start, self.passage.clause(frame.at).start)
        bare = [each for each in earlier if self._is_bare(each) and each not in self._objects]
        return next((each for each in bare if each.sort != "thing"), bare[0] if bare else None)

    def _subject(self, frame: Frame, following: Phrase | None) -> Phrase | None:
        passage, near = self.passage, self._in_clause(frame)
        is_object = near and frame.clitic and following and following.is_person and self._is_victim(near)
        if near and not is_object:  # Ilde l'ha uccisa il marito
            return near
        if following and (following.sort != "thing" or not self._antecedent(frame)):
            return following
        if antecedent := self._antecedent(frame):
            return antecedent
        statement, earlier = passage.statement(frame.at), self.before(frame.start)
        able = [each for each in earlier if each.sort != "thing" and each.preposition != "secondo"]
        if frame.is_violent or frame.clitic:
            able = [each for each in able if not self._is_victim(each)]
        bare = [each for each in able if self._is_bare(each) and each not in self._objects]
        if subject := next((each for each in bare if each.is_person and each.start >= statement.start), None):
            return subject
        frame.is_guess = True
        is_fronted = frame.word.base.endswith(("re", "ndo")) or passage.word(frame.start).base in (
            "aver",
            "avere",
        )
        later = self.after(frame.at, statement.stop) if is_fronted else []
        later = [each for each in later if self._is_bare(each) and not self._is_victim(each)]
        guesses = [each for each in (*later, *bare, *able) if each.is_person and each not in frame.targets]
        nouns = [
            each for each in able if passage.word(each.start).is_a("determiner") or each.preposition == "da"
        ]
        return next(iter(guesses or nouns), None)

    def _is_victim(self, phrase: Phrase) -> bool:
        return phrase.sort == "her" or phrase in self._victims

    def _undergoer(self, frame: Frame, following: Phrase | None) -> Phrase | None:
        def agrees(phrase: Phrase) -> bool:
            return phrase.gender is None or frame.target_gender in (None, phrase.gender)

        near = self._in_clause(frame)
        touching = [each for each in self.before(frame.start)[:1] if each.end == frame.at and each.is_person]
        if touching and agrees(touching[0]) and not (near and near.owner is touching[0] and near.is_person):
            return touching[0]  # il corpo della donna uccisa
        if near and (near.sort != "noun" or not following or not following.is_person):
            return near
        if (
            following
            and following.sort != "thing"
            and (following.is_person or following.start < following.head)
        ):
            return following
        if antecedent := self._antecedent(frame):
            return antecedent
        earlier = self.before(frame.start, self.passage.statement(frame.at).start)
        people = [
            each for each in earlier if each.is_person and agrees(each) and each.preposition in (None, "di")
        ]
        return next((each for each in people if not each.preposition), people[0] if people else None)

    def _agents(self, frame: Frame) -> list[Phrase]:
        passage = self.passage
        # In "trovata strangolata dal fratello", he most likely found her.
        frame.is_guess = frame.is_violent and any(
            passage.word(frame.at - back).is_a("found") for back in (1, 2)
        )
        skipped = frame.at + 1 if frame.word.is_a("found") else frame.at
        statement = passage.statement(frame.at)
        stop = next(
            (at for at in range(skipped + 1, min(statement.stop, frame.at + 60)) if at in self._verbs),
            statement.stop,
        )
        allowed = ("agent",) if frame.word.is_a("death") else ("agent", "da")
        fronted = self.before(frame.start, passage.clause(frame.at).start)
        for phrase in (*self.after(frame.at, stop), *fronted):
            if phrase.preposition in allowed and phrase.sort != "thing":
                return self._with_partners(phrase)
        return []

    def _with_partners(self, phrase: Phrase | None) -> list[Phrase]:
        """Il marito e il fratello; dal marito insieme al fratello."""
        if phrase is None:
            return []
        line, group = self.passage.line, [phrase]
        for other in self.after(phrase.start, len(line))[:3]:
            joined = line.fills("(,)? (e|ed|o|insieme|assieme)", group[-1].end, other.start)
            is_subject = not other.preposition and self._opens_verb(other.end)
            if (
                joined
                and other.is_person
                and not is_subject
                and other.preposition in (phrase.preposition, None, "a", "con")
            ):
                group.append(other)
        for other in self.before(phrase.start)[:1]:
            is_free = other.is_person and not other.preposition and other not in self._objects | self._victims
            if (
                is_free
                and line.fills("e|ed|o", other.end, phrase.start)
                and line.has("*no|*ero", phrase.end, phrase.end + 3)
            ):
                group.append(other)
        return group

    def _opens_verb(self, at: int) -> bool:
        return self.passage.word(at).is_a("verb", "be", "have", "negation") or self._is_clitic(at)

    def _share_agents(self) -> None:
        """Picchiata e uccisa dal marito."""
        for first, second in reversed(list(zip(self.all, self.all[1:], strict=False))):
            joined = (
                self.passage.line.fills("(,|e|ed|poi){0,3}", first.at + 1, second.start)
                or first.at + 1 == second.start
            )
            if (
                joined
                and first.is_violent
                and second.is_violent
                and not (first.is_active or second.is_active or first.doers)
            ):
                first.doers, first.is_guess = second.doers, second.is_guess

    def _noun(self, phrase: Phrase) -> Frame | None:
        passage, each = self.passage, self.passage.word(phrase.head)
        frame = Frame(phrase.head, phrase.start, each, is_violent=True)
        owner = phrase.owner if phrase.owner and phrase.owner.sort != "thing" else None
        later = self.after(phrase.start, passage.clause(phrase.head).stop)
        if phrase.sort == "label" or any(
            passage.word(at).is_a("label") for at in range(phrase.head, phrase.end)
        ):
            frame.doers = [phrase]
            frame.targets = [owner] if owner and owner.is_person else []
        elif each.is_a("act", "attack", "death"):
            named = [
                other
                for other in later[:1]
                if other.start == phrase.end and other.name and not other.preposition
            ]
            frame.targets = self._with_partners(owner) or [other for other in named if other.is_person]
            frame.doers = [other for other in later if other.preposition == "agent"]
            frame.is_violent = not each.is_a("death") or bool(frame.doers)
        elif (
            (each.is_a("blow") or each.base == "vittima")
            and owner
            and owner.is_person
            and owner.sort != "her"
        ):
            frame.doers = [owner]
        else:
            return None
        return frame
