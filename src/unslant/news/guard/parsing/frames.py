"""A frame is a verb, or a noun for the violence, with those who do it and those it is done to."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from unslant.italian.nouns import Gender
from unslant.news.guard.parsing.forms import VerbForm
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.vocabulary import Word

_OBJECTS = ("la", "lo", "le", "li", "l'", "gli")
_LEAD = ("be", "have", "modal", "adverb", "doubt", "clitic")
_REACH = 8  # words between a verb and its auxiliary


@dataclass(eq=False)
class Frame:
    at: int
    start: int  # of its auxiliaries and pronouns
    word: Word
    form: VerbForm | None = None  # of the whole group: "ha ucciso" is finite. None for a noun
    is_active: bool = False  # its subject is the doer
    is_violent: bool = False
    clitic: str | None = None
    ending: str = ""  # the vowel of a participle that agrees with someone
    subject: Phrase | None = None
    doers: list[Phrase] = field(default_factory=list)
    targets: list[Phrase] = field(default_factory=list)
    guessed: list[Phrase] = field(default_factory=list)  # only the likeliest of those mentioned

    @property
    def is_harm(self) -> bool:
        """Something befalls its target: a deed, or death."""
        return self.is_violent or self.word.is_a("death")

    @property
    def kills(self) -> bool:
        is_the_act = self.word.is_a("deal") and any(each.word.is_a("act", "death") for each in self.targets)
        is_it = self.word.is_a("be") or "fare" in self.word.senses  # è stato lui; lo ha fatto lui
        return self.is_violent and (is_the_act or is_it or self.word.is_a("kill", "act", "label", "death"))

    @property
    def wounds(self) -> bool:
        return self.is_violent and (
            self.word.is_a("wound", "blow") or any(each.word.is_a("blow") for each in self.targets)
        )

    @property
    def gender(self) -> Gender | None:
        """That of whoever its participle agrees with."""
        return None if not self.ending else "f" if self.ending in "ae" else "m"

    @property
    def sure_doers(self) -> list[Phrase]:
        return [each for each in self.doers if each not in self.guessed]

    @property
    def sure_targets(self) -> list[Phrase]:
        return [each for each in self.targets if each not in self.guessed]


def verb_frames(passage: Passage) -> Iterator[Frame]:
    """Each verb with its form and voice, but without its people."""
    previous = None
    for at, each in enumerate(passage.words):
        is_helper = each.is_a("modal", "be") and _helps(passage, at)
        if each.form and not is_helper and not each.is_a("grammar"):
            frame = _frame(passage, at)
            if previous and _shares_auxiliary(passage, previous, frame):
                frame.is_active, frame.clitic, frame.form = True, previous.clitic, previous.form
                frame.ending = frame.ending if frame.clitic else ""
            previous = frame
            yield frame


def _helps(passage: Passage, at: int) -> bool:
    following = next(i for i in range(at + 1, len(passage) + 1) if not passage.word(i).is_a("adverb"))
    return passage.word(following).form in ("infinitive", "participle") or passage.word(following).is_a(
        "be", "have"
    )


def _frame(passage: Passage, at: int) -> Frame:
    each, start = passage.word(at), _start(passage, at)
    lead = [word for word in passage.words[start:at] if word.is_a(*_LEAD)]
    helpers = [word for word in lead if word.is_a("be", "have", "modal")]
    pronouns = [word.clitic or word.base for word in (*lead, each) if word.clitic or word.is_a("clitic")]
    frame = Frame(at, start, each, each.form, clitic=next((p for p in pronouns if p in _OBJECTS), None))
    if helpers:
        frame.form = "infinitive" if helpers[0].base.endswith(("r", "re", "ndo")) else "finite"
    elif _is_remote_past(passage, frame):
        frame.form = "finite"
    is_participle = each.form == "participle" and (bool(helpers) or frame.form == "participle")
    has_be = any(word.is_a("be") for word in helpers)
    is_passive = is_participle and (has_be or not helpers)
    acts = each.is_a("intransitive", "suicide") or (has_be and any(p in ("si", "s'") for p in pronouns))
    frame.is_active = not each.is_a("death") and (acts or not is_passive)
    is_dative = frame.clitic in ("le", "gli") and not (is_participle and each.base.endswith("e"))
    if is_dative or (each.is_a("idiom", "deal") and frame.clitic in ("le", "gli")):
        frame.clitic = None
    elif is_participle and (is_passive or frame.clitic) and not each.is_a("idiom", "deal"):
        frame.ending = each.base[-1]
    elif frame.clitic in ("la", "lo"):
        frame.ending = frame.clitic[-1]
    is_about_deed = passage.has("act", "attack", "blow", "death", "weapon", "kill")
    deals = each.is_a("deal") or (each.base in ("fatto", "fare") and frame.clitic is not None)
    frame.is_violent = each.is_a("kill", "wound", "abuse") or (deals and is_about_deed)
    return frame


def _start(passage: Passage, at: int) -> int:
    start = _detached_auxiliary(passage, at)
    while at - start < 2 * _REACH and passage.word(start - 1).is_a(*_LEAD):
        before = passage.word(start - 1)
        if before.is_a("mark", "opens_clause") or (before.form and not before.is_a("modal", "be")):
            break
        start -= 1
    return start


def _detached_auxiliary(passage: Passage, at: int) -> int:
    """The "ha" of "l'ha più volte colpita" or "ha, secondo il pm, ucciso"; else the verb itself."""
    if passage.word(at).form == "participle":
        for back in range(at - 1, max(at - _REACH, passage.statement(at).start) - 1, -1):
            each = passage.word(back)
            if each.is_a("have"):
                agrees = passage.word(at).base.endswith("o") or passage.word(back - 1).is_a("clitic")
                return back if agrees and not passage.line.at("@article", back + 1) else at
            if each.form or each.is_a("be", "opens_clause"):
                break
    return at


def _is_remote_past(passage: Passage, frame: Frame) -> bool:
    """The word "uccise" is "he killed" unless several women are about."""
    if frame.form != "participle" or not frame.word.base.endswith(("se", "lte")):
        return False
    if frame.clitic:
        return True
    clause = passage.clause(frame.at)
    has_object = passage.word(frame.at + 1).is_a("name") or passage.line.at(
        "il|la|l'|un|una|sua", frame.at + 1
    )
    return bool(has_object) and not passage.line.has("@women", clause.start, frame.at)


def _shares_auxiliary(passage: Passage, first: Frame, second: Frame) -> bool:
    """L'ha picchiata e strangolata; ha ferito a morte."""
    if second.form != "participle" or not first.is_active or first.word.is_a("intransitive"):
        return False
    if not second.word.base:
        return second.word.is_a("kill")
    opener = passage.clause(second.at).start
    is_joined = passage.key(opener) in ("e", "ed") or (passage.key(opener) == "," and opener == first.at + 1)
    is_first_word = all(passage.word(at).is_a("adverb") for at in range(opener + 1, second.start))
    agrees = first.word.form == "participle" and first.word.base[-1:] == second.word.base[-1]
    return is_joined and is_first_word and agrees
