"""Proper names in a sentence, also where capitals do not tell: at its start, and in ALL CAPS."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from unslant.italian.nouns import kinships, known_names
from unslant.italian.patterns import Line, is_in
from unslant.italian.tokens import Span

PARTICLE = (
    "di|de|de'|d'|del|della|dello|dell'|dei|degli|delle|da|dal|dalla|dall'|la|lo|li|el|al|van|von|sant'"
)

_NEVER_A_NAME = """@preposition|@determiner|@conjunction|@auxiliary|@woman|@man|@culprit|@violence|@event
    |@excuse|@blow|@lifeless|@day|@month|@nationality|*iera|*ologa|*nista|*rista|*'|ex|choc|shock|pm|gip|gup
    |ris|dna|sms|procura|questura|tribunale|carabinieri|polizia|corte|assise|appello|cassazione
    |comune|chiesa|ospedale|prefettura|video|foto"""
# Words that the dictionary lacks, by list and by ending.
_ORDINARY = """@adverb|@time_noun|@place_noun|@body_part|domani|ovunque|accanto|almeno|finora|invano|ecco|enne
    |social|*tà|*mento|*zione|*issim[oaie]|*ndosi|*[aei]rsi|*[aei]rmi|*[aei]rgli|aver*
    |*[dgntvz][aei]rl[aeio]"""


def proper_names(line: Line, expected: Collection[str] = ()) -> Iterator[Span]:
    """Runs of tokens. `expected` holds the keys of names that may also be ordinary words."""
    words = [token.text for token in line.tokens if token.kind == "word" and token.text[0].isalpha()]
    has_case = any(word[0].islower() for word in words) and not line.text.islower()
    proper = [_is_proper(line, at, has_case, expected) for at in range(len(line))]
    for at in reversed(range(len(line) - 1)):  # De Valli, Ilde del Borgo
        if proper[at + 1] and is_in(line.key(at), PARTICLE):
            text, follows_name = line.tokens[at].text, at > 0 and proper[at - 1]
            is_capital = has_case and text[0].isupper() and not _opens_sentence(line, at)
            proper[at] = is_capital or (follows_name and {line.key(at), line.key(at + 1)} <= set(expected))
    for at in reversed(range(1, 0 if has_case else len(line))):
        proper[at] = proper[at] or (proper[at - 1] and _is_surname(line, at))
    start = None
    for at, is_proper in enumerate([*proper, False]):
        if is_proper and start is None:
            start = at
        elif not is_proper and start is not None:
            yield start, at
            start = None


@lru_cache(maxsize=50_000)
def lemma(key: str) -> str | None:
    """The dictionary form of an ordinary word; None for a name or an unknown word."""
    import simplemma

    found = simplemma.lemmatize(key, lang="it") if simplemma.is_known(key, lang="it") else None
    return found if found and found.islower() else None


def _is_proper(line: Line, at: int, has_case: bool, expected: Collection[str]) -> bool:
    token = line.tokens[at]
    key = token.key
    if token.kind != "word" or key[0].isdigit() or key in kinships() or is_in(key, _NEVER_A_NAME):
        return False
    if has_case and not token.text[0].isupper():
        return False
    if has_case and not _opens_sentence(line, at) and not (token.text.isupper() and len(key) > 1):
        return True
    if key in expected or is_in(key, "san|santa|santo"):
        return True
    if is_in(key, _ORDINARY) and not (has_case and line.at(", @numeral", at + 1)):  # but: Alba, 54 anni
        return False
    return any(key in known_names(kind) for kind in ("female", "male", "places")) or lemma(key) is None


def _is_surname(line: Line, at: int) -> bool:
    """ANNA VERDI must not pass for Anna, though "verdi" is a word."""
    key = line.key(at)
    is_other_word = is_in(key, f"{_NEVER_A_NAME}|{_ORDINARY}|@participle|@subordinator|@clitic|@negation")
    is_verb = (lemma(key) or "").endswith(("are", "ere", "ire"))
    ends_subject = line.at("@auxiliary|@killed|@found|@lifeless|,|.|$", at + 1) is not None
    return key.isalpha() and key not in kinships() and ends_subject and not (is_other_word or is_verb)


def _opens_sentence(line: Line, at: int) -> bool:
    return at == 0 or (not line.tokens[at - 1].is_word and line.key(at - 1) not in (",", "("))
