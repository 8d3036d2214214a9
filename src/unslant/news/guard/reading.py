"""All that the guard makes of one text: its frames, what denies, doubts or attributes them, and its legal steps."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, get_args

from unslant.italian.tokens import Span
from unslant.news.case import Case
from unslant.news.guard.arguments import find_frames
from unslant.news.guard.frames import Frame
from unslant.news.guard.phrases import Phrase, join_aliases, noun_phrases
from unslant.news.guard.words import Passage
from unslant.news.patterns import is_in

Stance = Literal[
    "negation",
    "doubt",
    "attribution",
    "charge",  # accusato di, arrestato per, ha confessato
    "aim",  # ha tentato di, ha minacciato di
]
STANCES: tuple[Stance, ...] = get_args(Stance)
_REACH = 40  # words
_NO_ANCHORS = ("negation", "doubt", "adverb", "modal", "be", "grammar")
_FRONTED_CHARGE = "(,|;|:|.)? (@di|per) (_? @act|aver*)"  # del delitto è accusato; per averla uccisa
_ECHO = "mai|nessun*|niente|nulla|neppure|nemmeno|neanche"


@dataclass(frozen=True)
class Mark:
    stance: Stance
    at: int
    scope: range
    anchor: int | None  # the word that it is most about


class Marks:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        found = (self._mark(stance, at) for stance in STANCES for at in passage.where(stance))
        self.all = [mark for mark in found if mark]
        self.covered: dict[Stance, set[int]] = {stance: set() for stance in STANCES}
        for stance, scope in {(mark.stance, mark.scope) for mark in self.all}:
            self.covered[stance].update(scope)

    def of(self, stance: Stance) -> list[Mark]:
        return [mark for mark in self.all if mark.stance == stance]

    def over(self, at: int) -> set[Stance]:
        found = {stance for stance in STANCES if at in self.covered[stance]}
        return found | {"attribution"} if at in self.passage.quoted else found

    def _mark(self, stance: Stance, at: int) -> Mark | None:
        if stance in ("charge", "aim"):
            return Mark(stance, at, self._complement(at), None)
        if stance == "attribution":
            return Mark(stance, at, self._reported(at), None) if self._reports(at) else None
        if stance == "negation" and self._is_echo(at):
            return None
        text = self.passage
        if text.word(at).is_a("guess") and text.word(at + 1).is_content and not text.word(at + 1).form:
            return Mark(stance, at, range(at + 1, at + 2), at + 1)
        scope = text.statement(at) if text.key(at) == "?" else self._rest(at)
        if (anchor := self._anchor(scope)) is None:  # "..., forse."
            return Mark(stance, at, text.statement(at), self._anchor(text.statement(at)))
        if stance == "doubt" and text.word(at).is_a("be", "have", "modal"):  # it covers its subject too
            scope = range(text.clause(at).start, scope.stop)
        return Mark(stance, at, scope, anchor)

    def _reports(self, at: int) -> bool:
        """Not "una conferma", "raccontare la storia" or "concluse le indagini"."""
        text = self.passage
        if not text.word(at).form:
            return text.word(at).is_a("link")
        lead = text.words[text.clause(at).start : at]
        is_aside = at > 1 and all(each.is_a("mark", "have", "clitic") or each.base == "come" for each in lead)
        has_claim = text.key(text.clause(at).stop) in ("che", ":", '"') or text.key(at + 1) == "di"
        return is_aside or has_claim or (text.clause(at).stop == at + 1 and text.word(at).form == "finite")

    def _is_echo(self, at: int) -> bool:
        """The "mai" of "non aveva mai denunciato" denies nothing more."""
        text = self.passage
        earlier = text.words[text.clause(at).start : at]
        return is_in(text.key(at), _ECHO) and any(each.is_a("negation") for each in earlier)

    def _rest(self, at: int) -> range:
        """To the end of the clause, and on after "Pare che", "Forse, ieri," or "picchiata e"."""
        text = self.passage
        stop, last = text.clause(at).stop, min(text.statement(at).stop, at + _REACH)
        is_relative = any(each.is_a("person") for each in text.words[at:stop])
        is_open = text.key(stop) in ("che", "se") and not is_relative
        while stop < last and (is_open or self._anchor(range(at + 1, stop)) is None or self._goes_on(stop)):
            stop, is_open = text.clause(stop).stop, False
        return range(at + 1, stop)

    def _goes_on(self, at: int) -> bool:
        """A second verb that leans on the first one's auxiliary."""
        text = self.passage
        following = text.word(at + 2 if text.key(at + 1) == "poi" else at + 1)
        return text.key(at) in ("e", "ed", "o") and following.form in ("participle", "infinitive")

    def _reported(self, at: int) -> range:
        """The statement, and over the colon of "lo dice il pm: ..." or "...: lo dice il pm"."""
        text = self.passage
        start, stop = text.statement(at).start, text.statement(at).stop
        if text.key(stop - 1) == ":":
            stop = text.statement(stop).stop
        if text.key(start - 1) == ":" and text.line.at("lo|è quanto|così", start):
            start = text.statement(start - 1).start
        return range(start, stop)

    def _complement(self, at: int) -> range:
        """What one is charged with, or tries to do: up to the next verb that stands on its own."""
        text = self.passage
        last = min(text.statement(at).stop, at + _REACH)
        stop = text.clause(at).stop
        if text.key(stop) == "," and text.line.at("di|per", text.clause(stop).stop + 1):
            stop = text.clause(text.clause(stop).stop).stop  # accusato, dal pm, di ...
        if text.key(stop) == "che" and stop == at + 1:
            return range(at + 1, text.clause(stop).stop)
        while stop < last and self._goes_on(stop) and any(each.form for each in text.words[at + 1 : stop]):
            stop = text.clause(stop).stop
        rest = enumerate(text.words[at + 1 : stop], at + 1)
        verbs = (i for i, each in rest if each.form == "finite" or is_in(each.base, "@auxiliary"))
        start = text.clause(at).start
        if text.key(start) in ("e", "ed") and text.line.has("sono|hanno", start, at):  # two subjects
            start = text.clause(start - 1).start
        fronted = text.line.at(_FRONTED_CHARGE, start, at)
        return range(fronted.start if fronted else at + 1, next(verbs, stop))

    def _anchor(self, scope: range) -> int | None:
        """Its verb; but the very next word in "non lontano" or "forse un malore"."""
        words = self.passage.words
        telling = [at for at in scope[:_REACH] if words[at].is_content or words[at].form]
        telling = [at for at in telling if not words[at].is_a(*_NO_ANCHORS)]
        if telling and telling[0] == scope.start and not words[telling[0]].is_a("name", "person"):
            return telling[0]
        return next((at for at in telling if words[at].form), telling[0] if telling else None)


Stage = Literal[
    "investigated", "accused", "held", "arrested", "on_trial", "confessed", "sentenced", "cleared"
]

_STAGES: dict[Stage, str] = {
    "investigated": "indagat[oaie]|sotto (inchiesta|indagine)",
    "accused": "accus*|incrimin*",
    "held": "fermat[oaie]|ferm[oi]",
    "arrested": "arrest[oi]|arrestat[oaie]|arrestar*|arresta|arrestano|arrestò|manette|ammanett*",
    "on_trial": "imputat[oaie]|processat[oaie]|(a|sotto) processo|a giudizio !@di|alla sbarra",
    "confessed": "confess*|ammess[oa]|ammett*",
    "sentenced": """condann*|sentenza|ergastolo|(ann[oi]|mesi) di (carcere|reclusione|galera|prigione)
        |(ritenut*|giudicat*|riconosciut*|dichiarat*) colpevol[ei]""",
    "cleared": "assol[tv]*|assoluzione|proscio*|scagion*|archivia*",
}
ASKS = """chied*|chiest[oaie]|chiese|richiest[oaie]|sollecit*|invoc*|rischi*|propost[oaie]|propone
    |(vuole|vogliono|verso) @article
    |decid*|valut*|pronunci*|evit*|sfugg*|attes[oa]|attende|(ordine|mandato) (di|d')"""
_ASKED = "chiest[oaie]|richiest[oaie]|sollecitat[oaie]|invocat[oaie]"


@dataclass(eq=False)
class Step:
    stage: Stage
    at: int
    people: list[Phrase]
    is_asked: bool  # only requested, risked or awaited
    ground: list[int]  # the first word of what it is for, or of the court
    charge: list[int] = field(default_factory=list)  # the words that quote the card's
    role: list[int] = field(default_factory=list)  # come presunto mandante


def find_steps(text: Passage, phrases: list[Phrase], frames: list[Frame]) -> list[Step]:
    hits = sorted((hit.start, stage) for stage, words in _STAGES.items() for hit in text.line.find(words))
    steps = [
        Step(stage, at, _people(text, at, phrases, frames), _is_asked(text, at), _ground(text, at))
        for at, stage in hits
        if not text.word(at).is_a("name", "cited_charge")
    ]
    for at in text.where("cited_charge", "cited_role"):
        earlier = [each for each in steps if each.at < at and each.at in text.statement(at)]
        if step := next(
            (each for each in reversed(earlier) if each.people), earlier[-1] if earlier else None
        ):
            (step.role if text.word(at).is_a("cited_role") else step.charge).append(at)
    return steps


def _is_asked(text: Passage, at: int) -> bool:
    """Also in "chiede che sia condannato", "chiesti il processo e l'arresto", "l'arresto è chiesto"."""
    clause = text.clause(at)
    start = clause.start
    is_listed = text.key(start) in ("e", "ed", "o") and not text.word(at).form
    if is_listed or (text.key(start) == "che" and text.word(start - 1).form):
        start = text.clause(start - 1).start
    is_subject = not text.word(at).form and text.line.has(_ASKED, at, clause.stop)
    return is_subject or text.line.has(ASKS, start, at)


def _ground(text: Passage, at: int) -> list[int]:
    others = (hit.start for words in _STAGES.values() for hit in text.line.find(words, at + 1))
    rest = range(at + 1, min(text.clause(at).stop, *others, len(text)))
    lead = next(
        (i for i in rest if is_in(text.key(i), "per|di|d'|dell'|in") or text.word(i).is_a("not_final")), None
    )
    if lead is None or text.key(at) in ("anni", "anno", "mesi"):
        return []
    words = (i for i in range(lead, rest.stop) if text.word(i).is_content)
    return [i for i in words if not text.word(i).is_a("person", "name", "number", "time", "veil")][:1]


def _people(text: Passage, at: int, phrases: list[Phrase], frames: list[Frame]) -> list[Phrase]:
    if frame := next((each for each in frames if each.at == at and each.form), None):
        found = frame.doers if frame.word.is_a("admit") else frame.targets
        return [each for each in found if each.may_be_person]
    phrase = next((each for each in phrases if each.start <= at < each.end), None)
    if phrase and phrase.is_person:  # l'indagato
        return [phrase]
    owner = phrase.owner if phrase else None  # l'arresto del marito
    is_theirs = owner and owner.is_person and not owner.goes_by("her") and not owner.word.is_a("official")
    return [owner] if owner and is_theirs and not text.key(at).startswith("accus") else []


class Reading:
    def __init__(self, text: str, quoted: tuple[Span, ...], case: Case, *, is_rewrite: bool = False) -> None:
        self.case = case
        self.text = Passage(text, quoted, case, cites_card=is_rewrite)
        self.phrases = noun_phrases(self.text)
        join_aliases(self.text, self.phrases)
        self.marks = Marks(self.text)
        self.frames = find_frames(self.text, self.phrases, self.marks)
        self.steps = find_steps(self.text, self.phrases, self.frames)
        self.people = [phrase for phrase in self.phrases if phrase.is_person]
        self.deeds = [frame for frame in self.frames if frame.is_violent]
        self.harms = [frame for frame in self.frames if frame.is_harm]

    @cached_property
    def players(self) -> set[Phrase]:
        """All who have a part in a frame that tells something, under each of their names."""
        frames = (frame for frame in self.frames if frame.is_harm or not frame.word.is_a("light"))
        return {
            alias for frame in frames for each in (*frame.doers, *frame.targets) for alias in each.aliases
        }

    def mentions_of(self, phrase: Phrase) -> list[Phrase]:
        """Those of a person in the other text."""
        return [each for each in self.phrases if each.sort != "thing" and phrase.is_same(each)]

    def has_verbatim(self, other: "Reading", frame: Frame, phrase: Phrase) -> bool:
        """Whether the other text's words from a phrase to its verb stand here too. Then they say the same."""
        start, end = min(phrase.start, frame.start), max(phrase.end, frame.at + 1)
        words, offset = other.text.line.keys[start:end], phrase.start - start
        starts = (each.start - offset for each in self.phrases if each.preposition == phrase.preposition)
        return any(self.text.line.keys[at : at + len(words)] == words for at in starts if at >= 0)

    def written(self, phrase: Phrase) -> str:
        return self.text.written(phrase.start, phrase.end)


read = lru_cache(maxsize=64)(Reading)  # a source is read once for all its candidates
