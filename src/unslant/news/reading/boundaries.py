"""Where Italian sentences end.

Only the tokens' keys are consulted, never their capitals, so that a text splits alike however it was typed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unslant.italian.tokens import Token
from unslant.news.reading.plain import STOPS
from unslant.news.reading.words import words

_MAX_DOTTED_PARTS = 4
_LOOK_AHEAD = 6
_NAMING = (["è"], ["era"], ["si", "chiama"], ["si", "chiamava"])  # "Si chiamava Ilde F. la donna uccisa"


@dataclass
class _Progress:
    """What is known of the sentence so far."""

    first: int = 0
    word_count: int = 0
    has_verb: bool = False  # outside its quotations
    clause: Literal["waiting", "subordinate", "complete"] = "waiting"  # the last, for its main verb
    opened: list[int] = field(default_factory=list)  # the quotation marks and brackets that are open


def sentence_starts(text: str, tokens: Sequence[Token]) -> Iterator[int]:
    """The index of the first token of every sentence after the first."""
    progress = _Progress()
    last_word = max((at for at, token in enumerate(tokens) if token.is_word), default=0)
    at = 0
    while at < last_word:
        token = tokens[at]
        if token.key not in STOPS:
            _note(progress, tokens, at)
            at += 1
            continue
        after, opener = at + 1, None
        while after < last_word and (tokens[after].key in STOPS or _is_trailing(tokens[after])):
            if progress.opened and (tokens[after].kind == "close" or tokens[after].key == ")"):
                opener = progress.opened.pop()
            after += 1
        if progress.word_count and _ends(text, tokens, at, after, opener, progress):
            yield after
            progress = _Progress(after, opened=progress.opened)
        at = after


def _note(progress: _Progress, tokens: Sequence[Token], at: int) -> None:
    token = tokens[at]
    if token.kind == "open" or token.key == "(":
        progress.opened.append(at)
    elif token.kind == "close" or token.key == ")":
        del progress.opened[-1:]
    else:
        progress.word_count += token.is_word
        is_initial = len(token.key) == 1 and tokens[at + 1].key == "."  # E. and O. are no conjunctions
        if not is_initial and not (progress.opened and progress.opened[-1] > progress.first):
            _note_clause(progress, token.key)


def _note_clause(progress: _Progress, key: str) -> None:
    lists = words()
    if key in lists.subordinators:
        progress.clause = "subordinate"
    elif key in lists.conjunctions or key in (",", ";", ":"):
        progress.clause = "waiting"
    elif _is_finite(key):
        progress.has_verb = True
        progress.clause = "complete" if progress.clause == "waiting" else progress.clause
    elif lists.participle.fullmatch(key):
        progress.has_verb = True


def _is_finite(key: str) -> bool:
    return key in words().auxiliaries or bool(words().finite.fullmatch(key))


def _is_trailing(token: Token) -> bool:
    return token.kind == "close" or token.key == ")" or (token.kind == "mark" and token.key > "\u2100")


def _ends(
    text: str, tokens: Sequence[Token], at: int, after: int, opener: int | None, so_far: _Progress
) -> bool:
    """Whether the stops and closing marks from `at` up to `after` end the sentence."""
    ahead = [token.key for token in tokens[after : after + _LOOK_AHEAD]]
    stops = [token.key for token in tokens[at:after] if token.key in STOPS]
    if ahead[0] in (",", ";", ":") or (ahead[0] == "-" and _reports_speech(ahead[1:])):
        return False
    if stops == ["."] and tokens[at].end == tokens[after].start and tokens[after].is_word:
        return _is_missing_space(tokens, at)
    if tokens[after - 1].key == "." and after - 1 > at and tokens[after - 2].key != ".":
        return True  # a stop of its own, after the quotation or the bracket
    if opener is not None:
        return _ends_after_closing(tokens, opener, stops, ahead, so_far)
    if stops == ["."]:
        return _ends_at_stop(tokens, at, ahead, so_far)
    if after > at + 1 and tokens[after - 1].kind == "close" and _reports_speech(ahead):
        return False  # the quotation opened in an earlier paragraph
    if stops[-1] in (".", "..."):
        is_omission = "]" in text[tokens[after - 1].end : tokens[after].start]
        is_pause = tokens[at - 1].key in words().unfinished or _carries_on(ahead[0])
        # Within someone's words an ellipsis is a hesitation more often than an end.
        return not (is_omission or is_pause or (so_far.opened and ahead[0] not in words().openers))
    if any(
        [token.key for token in tokens[max(at - len(title), 0) : at]] == title for title in words().titles
    ):
        return _opens_clause(ahead, so_far)
    return bool(so_far.opened) or not words().speech.fullmatch(ahead[0])


def _ends_after_closing(
    tokens: Sequence[Token], opener: int, stops: list[str], ahead: list[str], so_far: _Progress
) -> bool:
    if ahead[0] in ("e", "ed", "o", "che") and stops != ["."]:
        return False
    if opener <= so_far.first or tokens[opener - 1].key == "-":
        is_subject = opener == so_far.first and stops != ["."] and _is_predicate(ahead)
        return tokens[opener].key == "(" or not (_reports_speech(ahead) or is_subject)
    if tokens[opener].key == "(":
        return stops == ["."] and _opens_clause(ahead, so_far)
    return tokens[opener - 1].key == ":" or stops == ["."] or _opens_clause(ahead, so_far)


def _ends_at_stop(tokens: Sequence[Token], at: int, ahead: list[str], so_far: _Progress) -> bool:
    before = tokens[at - 1]
    if before.kind == "number":
        return so_far.word_count > 1 or len(before.key) > 2  # not the number of an item in a list
    lists, word = words(), _dotted_word(tokens, at)
    opening = [token.key for token in tokens[so_far.first : so_far.first + 2]]
    if word in lists.leading:
        return False
    if word in lists.final:
        return not _carries_on(ahead[0]) and (so_far.has_verb or ahead[0] in lists.openers)
    if word in lists.closing:
        if so_far.clause == "complete" and ahead[0].isalpha() and ahead[0] not in lists.openers:
            return not (_carries_on(ahead[0]) or lists.participle.fullmatch(ahead[0]))
        if so_far.has_verb:
            return ahead[0] in lists.openers or ahead[0] == '"'
        return ahead[0] in lists.openers and opening[0] not in lists.prepositions
    if word in lists.like_initials or (len(before.key) == 1 and "a" <= before.key <= "z"):
        is_naming = so_far.word_count < 6 and any(opening[: len(start)] == start for start in _NAMING)
        if is_naming and ahead[0] in lists.articles and not any(map(_is_finite, ahead)):
            return False
        if so_far.clause == "complete" and _starts_with_verb(ahead):
            return True
        may_be_pronoun = ahead[0] in lists.clitics and ahead[0] != "gli"
        is_subject = len(ahead) > 1 and ahead[1] in lists.subjects
        return _opens_clause(ahead, so_far) and (is_subject or not may_be_pronoun)
    return True


def _dotted_word(tokens: Sequence[Token], at: int) -> str:
    """`c.p` for the last stop of `c.p.` or `c. p.`, if that is a known abbreviation; else the last word."""
    lists, found = words(), tokens[at - 1].key
    word, first = found, at - 1
    for _ in range(_MAX_DOTTED_PARTS):
        if first < 2 or tokens[first - 1].key != "." or not tokens[first - 2].is_word:
            break
        first -= 2
        word = f"{tokens[first].key}.{word}"
        if word in lists.leading or word in lists.closing or word in lists.like_initials:
            found = word
    # A person's initials may spell one: "Ilde C. P." or "D. M.".
    is_cited = any(token.kind == "number" for token in tokens[max(first - 3, 0) : at + 2])
    return tokens[at - 1].key if len(found) == 3 and found[1] == "." and not is_cited else found


def _is_missing_space(tokens: Sequence[Token], at: int) -> bool:
    """`in casa.Poi`, but not `sig.ra` or an address."""
    before, following, beyond = tokens[at - 1], tokens[at + 1], tokens[at + 2 : at + 3]
    if before.kind == "close" or before.key == ")":
        return True
    is_word = len(before.key) > 3 and before.key not in words().leading
    is_opener = following.key in words().openers or following.key == "è"
    return is_word and is_opener and bool(beyond) and (beyond[0].is_word or beyond[0].key == ",")


def _carries_on(key: str) -> bool:
    lists = words()
    return key in lists.conjunctions or key in lists.prepositions or key in lists.afterthoughts


def _opens_clause(ahead: list[str], so_far: _Progress) -> bool:
    return so_far.has_verb and ahead[0] in words().openers


def _starts_with_verb(ahead: list[str]) -> bool:
    """`aveva`, `non si è`; but not `Nicolò`, which only ends like one."""
    key = next((key for key in ahead if key != "non" and key not in words().clitics), "")
    return _is_finite(key) and not key.endswith(("ò", "ì"))


def _is_predicate(ahead: list[str]) -> bool:
    """`«Perché?» è la domanda di tutti`."""
    return ahead[0] in ("è", "era", "sono", "erano") and len(ahead) > 1 and ahead[1] in words().articles


def _reports_speech(ahead: list[str]) -> bool:
    """`ha chiesto`, `le avrebbe urlato`, `grida`."""
    lists = words()
    for key in ahead:
        if key not in lists.clitics and key not in lists.auxiliaries and key not in ("poi", "ancora", "-"):
            return bool(lists.speech.fullmatch(key))
    return False
