"""Turning a sentence round must not hand one person's "sua", unspoken subject or description to another."""

from collections.abc import Iterator

from unslant.italian.nouns import Gender
from unslant.italian.patterns import is_in
from unslant.news.guard.identities import has_same_bearer
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.layout import is_bare
from unslant.news.guard.parsing.phrases import Phrase, agree
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import GRAVE
from unslant.news.guard.verdict import Fault

Referent = Phrase | Gender | None  # an unspoken subject is known by a participle's ending, if at all

_POSSESSIVE = "su[oae]|suoi|propri[oae]|propri"
_ADVERBIAL = "dopo|prima|mentre|quando|perché|poiché|siccome|finché|nonostante|benché|sebbene|senza"
_ONLY_HERS = frozenset({"dormire"})  # nobody kills in his sleep
_HOME = "casa|abitazione|appartamento|alloggio|villa|villetta|camera|letto|cucina"
_BELONGINGS = "@weapon|auto|macchina|automobile|vettura|furgone|negozio|ufficio|studio"


def reference_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    yield from _owner_faults(source, rewrite)
    yield from _subject_faults(source, rewrite)
    yield from _state_faults(source, rewrite)
    yield from _description_faults(source, rewrite)


def _owner_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    for phrase in rewrite.phrases:
        now = _owner(rewrite, phrase)
        if now is None or phrase.goes_by("her", "him", "label") or phrase.word.is_a("act", "death", "body"):
            continue
        olds = [each for each in source.phrases if each.word.is_like(phrase.word)]
        owners = [_owner(source, each) for each in olds]
        is_possessive = _has_possessive(rewrite, phrase)
        if is_possessive and _is_her_home(rewrite, phrase) and not any(_gender(was) == "m" for was in owners):
            continue
        if olds and all(was is not None and _differ(was, now) for was in owners):
            yield Fault(
                "wrong_person", "owner", rewrite.text.written(phrase.start, (phrase.owner or phrase).end)
            )
        elif is_possessive and not any(owners) and _is_new_claim(source, phrase, now):
            yield Fault("wrong_person", "owner", rewrite.written(phrase))


def _is_her_home(reading: Reading, phrase: Phrase) -> bool:
    """Straight after her, as in "ha ucciso Ilde nella sua casa"."""
    earlier = [each for each in reading.people if each.end <= phrase.start]
    is_own = reading.text.line.has("propri[oa]", phrase.start, phrase.head)
    return is_in(phrase.word.base, _HOME) and not is_own and bool(earlier) and earlier[-1].goes_by("her")


def _is_new_claim(source: Reading, phrase: Phrase, owner: Referent) -> bool:
    """She who dies "in casa" dies in her own; nothing says whose the knife was."""
    is_his = isinstance(owner, Phrase) and owner.goes_by("him", "man", "label")
    has_possessive = source.text.line.has(_POSSESSIVE)
    return not has_possessive and (
        is_in(phrase.word.base, _BELONGINGS) or (is_his and phrase.word.is_a("place", "kin"))
    )


def _has_possessive(reading: Reading, phrase: Phrase) -> bool:
    line = reading.text.line
    return line.has(_POSSESSIVE, phrase.start, phrase.head) or bool(line.at("casa su[ao]", phrase.head))


def _owner(reading: Reading, phrase: Phrase) -> Referent:
    """A reader gives "sua" to the subject."""
    if phrase.owner and phrase.owner.is_person:
        return phrase.owner
    if not _has_possessive(reading, phrase):
        return None
    text = reading.text
    verbs = [each for each in reading.frames if each.form and each.at in text.statement(phrase.head)]
    own = [each for each in verbs if each.at in text.clause(phrase.head)]
    finite = [each for each in verbs if each.form == "finite"]
    if not own and text.line.at("che", text.clause(phrase.head).start):
        return None
    for group in (own, finite, verbs):
        nearest = [each for each in group if each.at < phrase.head][-1:] or group[:1]
        if nearest and nearest[0].subject is not phrase and (subject := _subject(nearest[0])):
            return subject
    return None


def _subject(frame: Frame) -> Referent:
    subject = frame.subject
    if subject and subject.word.is_a("body"):
        return subject.owner
    if subject and subject not in frame.guessed:
        return subject if subject.is_person else None
    return frame.gender if not frame.is_active else None


def _differ(was: Referent, now: Referent) -> bool:
    if isinstance(was, Phrase) and isinstance(now, Phrase):
        if any(alias.is_same(was) for alias in now.aliases):
            return False
        is_vague = any(all(alias.is_vague for alias in each.aliases) for each in (was, now))
        return not is_vague or not agree(_gender(was), _gender(now))
    return not agree(_gender(was), _gender(now))


def _gender(referent: Referent) -> Gender | None:
    if not isinstance(referent, Phrase):
        return referent
    return "f" if referent.goes_by("her") else referent.gender or ("m" if referent.sort == "label" else None)


def _subject_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """In "ha ucciso Ilde dopo che aveva chiamato", it is he who called."""
    for frame in rewrite.frames:
        if frame.is_harm or frame.word.senses & _ONLY_HERS or not (now := _controller(rewrite, frame)):
            continue
        olds = [each for each in source.frames if each.form and each.word.is_like(frame.word)]
        subjects = [
            _controller(source, each) or _subject(each) for each in olds if each.is_active == frame.is_active
        ]
        if subjects and all(was is not None and _differ(was, now) for was in subjects):
            yield Fault("wrong_person", "subject", rewrite.text.written(frame.start, frame.at + 1))


def _controller(reading: Reading, frame: Frame) -> Referent:
    """The main clause's subject, for a dependent verb that has none of its own."""
    text = reading.text
    clause = text.clause(frame.at)
    opener = text.key(clause.start - (text.key(clause.start) == "che"))
    is_gerund = frame.form == "infinitive" and "ndo" in (frame.word.base[-3:], text.key(frame.start)[-3:])
    has_own = frame.subject is not None and frame.subject.head in clause and not is_gerund
    if not frame.form or has_own or not (is_gerund or is_in(opener, _ADVERBIAL)):
        return None
    if frame.form == "finite" and frame.gender and not frame.clitic:  # dopo che era rientrata
        return frame.gender
    return _main_subject(reading, frame.at, range(frame.at, frame.at + 1) if is_gerund else clause)


def _main_subject(reading: Reading, at: int, own: range) -> Referent:
    verbs = (each for each in reading.frames if each.form in ("finite", "participle") and each.at not in own)
    mains = [each for each in verbs if each.at in reading.text.statement(at)]
    nearest = [each for each in mains if each.at < at][-1:] or mains[:1]
    return _subject(nearest[0]) if nearest else None


def _state_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """The same for a clause that has no frame: "mentre era al telefono", "che aveva un lavoro"."""
    olds = list(_states(source))
    for at, now in _states(rewrite):
        holders = [was for old, was in olds if source.text.word(old).is_like(rewrite.text.word(at))]
        if holders and all(_differ(was, now) for was in holders):
            yield Fault("wrong_person", "subject", rewrite.text.written(at))


def _states(reading: Reading) -> Iterator[tuple[int, Referent]]:
    """The first word of content in each, and whom it is said of."""
    text = reading.text
    for hit in text.line.find("era|è|aveva|ha|fosse|avesse|erano|sono"):
        clause = text.clause(hit.start)
        rest = range(hit.end, clause.stop)
        at = next((at for at in rest if text.word(at).is_content), None)
        has_frame = any(each.at in rest and (each.form or each.is_violent) for each in reading.frames)
        if at is not None and not has_frame and (holder := _holder(reading, hit.start, clause)):
            yield at, holder


def _holder(reading: Reading, verb: int, clause: range) -> Referent:
    text = reading.text
    bare = [each for each in reading.phrases if is_bare(each) and each.end <= verb]
    if own := [each for each in bare if each.start >= clause.start]:
        return own[0] if own[0].is_person else None
    if text.key(clause.start) == "che" and not is_in(text.key(clause.start - 1), _ADVERBIAL):
        ends = (clause.start, clause.start - (text.key(clause.start - 1) == ","))
        return next((each for each in reading.people if each.end in ends), None)
    if text.key(clause.start) == ",":  # Ilde, ferita dal marito, è fuori pericolo
        return next((each for each in bare if each.is_person and each.start in text.statement(verb)), None)
    is_dependent = is_in(text.key(clause.start), f"{_ADVERBIAL}|che|e|ed|ma")
    return _main_subject(reading, verb, clause) if is_dependent else None


def _description_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """Ilde, infermiera; il marito disoccupato."""
    olds = set(_descriptions(source))
    for at in _descriptions(rewrite):
        places = source.text.places_of(rewrite.text.word(at).senses)
        if places and places <= olds and not any(has_same_bearer(source, old, rewrite, at) for old in places):
            yield Fault("wrong_person", "role", rewrite.text.written(at))


def _descriptions(reading: Reading) -> Iterator[int]:
    """The words of a person's own phrase, and of an aside with no finite verb that follows it."""
    text = reading.text
    for person in reading.people:
        aside = text.line.at(", (_){1,5} (,|.|$)", person.end)
        words = text.words[person.end : aside.end] if aside else []
        has_verb = any(each.form == "finite" or each.is_a("be", "have", "opens_clause") for each in words)
        for at in range(person.head + 1, aside.end if aside and not has_verb else person.end):
            each = text.word(at)
            is_circumstance = each.is_a(
                "name", "kin", "idiom", "adverb", "thing", "place", "nationality", *GRAVE
            )
            is_circumstance |= is_in(each.base, "@child")
            if each.is_content and not is_circumstance and not text.line.before("alle|le|ore|nel|il", at):
                yield at
