"""Writes the subject of an English document as "they", and its gendered nouns as neutral ones."""

import re
from collections.abc import Iterator

from unslant.debias.people import english
from unslant.debias.people.english import ADVERBS, lemmas
from unslant.debias.people.identity.edits import Edit, cased
from unslant.debias.people.identity.words import (
    ORGANISATIONS,
    WordIndex,
    classes,
    either,
    is_role,
    is_verb,
    keys,
    line_around,
)
from unslant.debias.people.tokens import Tokens


def _table(name: str) -> dict[str, str]:
    rows = english.read_words("identity/neutral.toml")[name].items()
    return {word: neutral for neutral, gendered in rows for word in gendered.split()}


_PRONOUNS, _PLURAL_VERBS, _ROLES, _OWN = map(_table, ("pronouns", "verbs", "roles", "own"))
(_BIOGRAPHY_VERBS,) = classes("biography_verbs")
_REACH = 200  # characters
_PRONOUN = either(_PRONOUNS)
_GENDERED = re.compile(
    rf"(?P<pronoun>(?:s/|\(s\))he|{_PRONOUN}(?:(?: ?/ ?| or ){_PRONOUN}\b)?)(?![\w-])|[^\W\d_]++(?!\d)", re.I
)
_GENDERED_WORDS = keys([*_PRONOUNS, *_ROLES, *_OWN, "male", "female", "maternity", "paternity"])
_ENDS_CLAUSE = re.compile(r"[.!?;](?:\s+[A-Z]|\s*$)|;|\n\n")
_NEW_SUBJECTS = frozenset(
    ["who", "which", "that", "where", "he", "she", "it", "they", "when", "while", "because"]
)
_SAID_OF_SUBJECT = re.compile(
    r"(?:\b(?:am|is|are|was|as|being)|['’][ms]|^\W*|[.,]) ?(?:an? )?"
    r"(?:(?!(?:the|an?|to|of|for|with|by|in|our|one|each|every)\b)[\w-]+,? ){0,4}\Z",
    re.I,
)
_OWNED = re.compile(r"\b(?:my|his|her|their) (?:\w+ )?\Z", re.I)
_CHILDREN = re.compile(r" (?:of|to) (?:\d|one|two|three|four|five|twins)\b", re.I)
_NEXT_WORDS = re.compile(r"(?: [\w-]+){0,2}")


def english_edits(text: str, index: WordIndex) -> Iterator[Edit]:
    """Make pronouns and the subject's gendered nouns neutral. Every "he" and "she" counts as the subject."""
    done = 0
    for at in index.starts(_GENDERED_WORDS):
        at -= next(
            (len(each) for each in ("s/", "(s)") if text[max(0, at - 3) : at].lower().endswith(each)), 0
        )
        if at < done or text[max(0, at - 1) : at].isalnum() or not (match := _GENDERED.match(text, at)):
            continue
        done = match.end()
        low, high = line_around(text, at, _REACH)
        if not match["pronoun"]:
            yield from _noun(match, text[max(low, at - 80) : at], text[done:high])
        elif not match[0].isupper() or (text[low:high].isupper() and high - low > 20):  # not a ward's "HIS"
            yield from _pronoun(text, match)


def _pronoun(text: str, match: re.Match[str]) -> Iterator[Edit]:
    forms = [form for form in re.findall(r"\w+", match[0].lower()) if form in _PRONOUNS]
    low = max(0, match.start() - 60)
    tokens = Tokens(text[low : match.end() + 80])
    at = sum(low + start < match.end() for start, _ in tokens.spans) - 1
    if match[0].istitle() and tokens.word(at + 1) in ("majesty", "royal", "highness", "excellency"):
        return
    if "his" in forms:
        new = "their" if english.his_is_determiner(tokens, at) else "theirs"
    elif forms == ["her"]:
        new = "their" if english.her_is_determiner(tokens, at) else "them"
    else:
        new = next((_PRONOUNS[form] for form in forms if form != "her"), "their")
    yield Edit("pronoun", *match.span(), cased(new, match[0].lstrip("(")))
    if new == "they":
        yield from agreement(text, match.end())


def agreement(text: str, end: int) -> Iterator[Edit]:
    """Put in the plural the verbs of a subject that ends at `end`: "also teaches and writes"."""
    tokens = Tokens(_ENDS_CLAUSE.split(text[end : end + 2 * _REACH], maxsplit=1)[0])
    is_first, is_due = True, True
    for at, (word, (start, stop)) in enumerate(zip(tokens.folded, tokens.spans, strict=True)):
        is_due |= tokens.word(at - 1) in ("and", "but") or (at > 0 and tokens.gap(at) == ", ")
        if word in _NEW_SUBJECTS:
            return
        if not is_due or word in ADVERBS or (word.endswith("ly") and "VERB" not in lemmas(word)):
            continue
        if tokens.gap(at + 1) == "-" and is_first:  # "co-directs"
            continue
        is_short = at == 0 and word == "s" and tokens.gap(0) in ("'", "’")
        plural = _contraction(tokens) if is_short else _plural_verb(word, is_sure=is_first)
        if plural and (is_first or _is_second_verb(tokens, at)):
            yield Edit("agreement", end + start, end + stop, cased(plural, tokens.written[at]))
        is_first = is_due = False


def _contraction(tokens: Tokens) -> str:
    """Tell "she's worked" from "she's based"."""
    word = tokens.word(1 + (tokens.word(1) in ADVERBS))
    is_participle = word in ("been", "got", "had") or (
        set(lemmas(word)) == {"VERB"} and not word.endswith("ing")
    )
    return "ve" if is_participle and word not in ("based", "married", "licensed", "certified") else "re"


def _plural_verb(word: str, is_sure: bool) -> str | None:
    forms = lemmas(word).get("VERB", ())
    if is_sure and not forms and word not in english.CLOSED and re.search(r"\w\w[^isu]s$", word):
        forms = (word[:-1],)  # one that the dictionary lacks: "blogs"
    is_singular = forms and word.endswith("s") and word not in forms
    return _PLURAL_VERBS.get(word) or (forms[0] if is_singular else None)


def _is_second_verb(tokens: Tokens, at: int) -> bool:
    """True in "and holds a degree"; false in "crowns and bridges"."""
    word, following = tokens.word(at), tokens.word(at + 1)
    if not tokens.written[at].islower():
        return False
    if word in _PLURAL_VERBS or "NOUN" not in lemmas(word):
        return True
    if not tokens.adjoins(at + 1) or following in ("of", "and", "or"):
        return False
    is_joined = tokens.word(at - 1) in ("and", "but", "also")
    if word in _BIOGRAPHY_VERBS and not is_joined and following not in english.CLOSED:
        return True
    is_listed = english.is_plural(tokens.word(at - 1 - is_joined)) and tokens.gap(at - 1) != ", "
    return following in english.DETERMINERS - {"that"} or (is_joined and not is_listed)


def _noun(match: re.Match[str], before: str, after: str) -> Iterator[Edit]:
    if (new := _neutral_noun(match[0], before, after)) is None:
        return
    written = new.title() if match[0].istitle() else cased(new, match[0])
    yield Edit("gendered_word" if new else "gender", *match.span(), written)
    if (article := re.search(r"\b(an?) \Z", before, re.I)) and (following := (new or after).split()):
        fitting = cased(english.indefinite_article(following[0]), article[1])
        if fitting != article[1]:
            yield Edit("agreement", match.start() - len(article[0]), match.start() - 1, fitting)


def _neutral_noun(written: str, before: str, after: str) -> str | None:
    """Give the word that stands for this one: "" for none, and None if it stays."""
    word, next_words = written.lower(), _NEXT_WORDS.match(after)
    following = next_words[0].lower().split() if next_words else []
    is_possessive = after.startswith(("'", "’"))
    if word in ("maternity", "paternity"):
        return "parental" if following[:1] == ["leave"] else None
    if word in _ROLES:  # but not "Chairman's Award" or "Fisherman Foods"
        is_named = is_possessive or not (ORGANISATIONS - {"hotel", "restaurant"}).isdisjoint(following[:1])
        return None if written.istitle() and is_named else _ROLES[word]
    if word in ("male", "female"):  # "a female engineer", but not "female patients"
        roles = [each for each in following if is_role(each) and each not in ("patient", "client")]
        is_one = roles and not any(
            english.is_plural(each) or each in english.CLOSED
            for each in following[: following.index(roles[0]) + 1]
        )
        return "" if is_one and _SAID_OF_SUBJECT.search(before) else None
    if word not in _OWN:
        return None
    if _OWN[word] == "parent" and _CHILDREN.match(after):
        return "parent"
    if _OWNED.search(before) and written.islower():
        return _OWN[word] if _OWN[word] in ("spouse", "partner") else None
    next_word = "".join(following[:1])
    ends_phrase = (
        not next_word or next_word in english.CLOSED or is_verb(next_word, "en") or next_word.endswith("ing")
    )
    is_paired = (
        len(following) > 1
        and following[0] in ("and", "or")
        and following[1] in ("baby", "child", "man", "woman")
    )
    is_named = written.istitle() and _OWN[word] != "parent" and bool(re.search(r"\w $", before))
    is_free = ends_phrase and not (is_possessive or after.startswith(("-", "/")) or is_paired or is_named)
    return _OWN[word] if is_free and _SAID_OF_SUBJECT.search(before) else None
