"""Finds the later mentions of a name, and leaves what is only spelt like it: "John Deere", "May 2019"."""

import re
from collections.abc import Iterator

from unslant.debias.people import english
from unslant.debias.people.identity import words
from unslant.debias.people.identity.details import line_around
from unslant.debias.people.identity.naming import Name, Word, is_verb, titles_before
from unslant.debias.people.identity.words import LETTER, NAME_WORD, PARTICLES, SUFFIXES, WordIndex, keys
from unslant.debias.people.tokens import plain

_NAMED_THINGS, _BIOGRAPHY_VERBS = words.classes("named_things biography_verbs")
_JOINS = re.compile(r"\.?[ \xa0]{1,2}|, ?|[._]")
_BEFORE = re.compile(rf"({LETTER}[\w'’-]*)([^\w\n]{{1,4}})\Z")
_AFTER = re.compile(r"(['’][sS]?(?!\w))?([^\w\n]{0,4})(\w[\w-]*)?")
_FOOTER = re.compile(
    r"\b(?:page|pag(?:ina)?|p\.|cv|r[eé]sum[eé]|curriculum)(?!\w)|^\W*\w+\W+\d\d?(?: ?(?:/|of|di) ?\d\d?)?\W*$",
    re.I,
)
_SIGNED = re.compile(
    r"(?:sincerely|faithfully|regards|best|thanks|you|truly|cheers|saluti|fede|firma)[,.:]?\s+\Z", re.I
)
_INITIALS_BEFORE = re.compile(r"(?<![\w.])(?:[A-Z]\.? ?){1,3}(?<=[. ])\Z")
_INITIALS_AFTER = re.compile(r",? (?:[A-Z]\.){1,3}| [A-Z]{1,2}(?=[,.;]|$)", re.M)
_NOT_AFTER = frozenset(["at", "in", "the", "a", "an", "of", "on", "using", "presso"])


def find_mentions(text: str, index: WordIndex, name: Name, language: str) -> list[list[Word]]:
    """Find each place where the subject is named, those of `name` among them."""
    spellings = {word.text for run in name.places for word in run if not word.is_initial}
    spellings |= {part for word in spellings for part in re.split("[-‐‑]", word)}
    known = set(map(plain, spellings))
    wanted = keys(
        {form for word in spellings for form in (word, word.upper(), plain(word), word.replace("'", ""))}
    )
    mentions = sorted(name.places, key=lambda run: run[0].start)
    given = [(run[0].start, run[-1].end) for run in mentions]
    done = 0
    for at in index.starts(wanted):
        while at and text[at - 1].isalpha():  # the index splits "Łukasz" after its first letter
            at -= 1
            if at < done:
                break
        if at < done or any(start <= at < end for start, end in given):
            continue
        run = list(_run(text, at, known))
        while run and (run[-1].is_initial or (run[-1].text.islower() and run[-1].text in PARTICLES)):
            run.pop()
        done = run[-1].end if run else at + 1
        if run and (run := _mention(text, run, name, language)):
            mentions.append(run)
    return sorted(mentions, key=lambda run: run[0].start)


def _run(text: str, at: int, known: set[str]) -> Iterator[Word]:
    seen: set[str] = set()
    while (match := NAME_WORD.match(text, at)) and len(seen) < 8:
        letters = plain(match[0])
        is_extra = bool(seen) and (
            (len(letters) == 1 and match[0].isupper()) or letters in SUFFIXES - {"junior"}
        )
        if letters in seen or not (letters in known or is_extra):
            return
        seen.add(letters)
        yield Word(match[0], *match.span())
        gap = _JOINS.match(text, match.end())
        if not gap or (gap[0].startswith(". ") and len(letters) > 1):
            return
        at = gap.end()


def _mention(text: str, run: list[Word], name: Name, language: str) -> list[Word]:
    """Give the words of a mention, with its initials; none if they name something else."""
    start, end = run[0].start, run[-1].end
    full = [word for word in run if not word.is_initial and plain(word.text) not in PARTICLES | SUFFIXES]
    is_lower = all(word.text.islower() for word in run)
    is_plain = any(words.weight(word.text.lower(), language) >= 2 for word in full)
    if len({name.roles.get(plain(word.text)) for word in run if not word.is_initial}) > 1 or len(full) > 1:
        return run if not is_lower or is_plain or name.places[0][0].text.islower() else []
    if is_lower and not (is_plain and text[max(0, start - 200) : end + 200].islower()):
        return []
    initials = {letters[0] for letters in name.roles if letters}
    if titles_before(text, start) < start and text[start - 3 : start] != "MS ":
        return run
    if (
        (match := _INITIALS_BEFORE.search(text, max(0, start - 9), start))
        and plain(match[0])[0] in initials
        and ("." in match[0] or match[0][0] not in "AI")
        and name.roles.get(plain(run[-1].text)) == "last"
        and not re.match(" [A-Z][a-z]", text[end : end + 3])
    ):
        return [Word(match[0].rstrip(), match.start(), match.start() + len(match[0].rstrip())), *run]
    if (match := _INITIALS_AFTER.match(text, end)) and plain(match[0])[0] in initials and is_plain:
        letters = match[0].lstrip(", ")
        if "." in letters or not words.is_place(run[-1].text):
            return [
                *run,
                Word(letters if "." in letters else letters[0], match.end() - len(letters), match.end()),
            ]
    return run if _is_person(text, run, language) else []


def _is_person(text: str, run: list[Word], language: str) -> bool:
    """Judge a first name or a surname that stands alone."""
    start, end, word = run[0].start, run[-1].end, run[-1].text.lower()
    low, high = line_around(text, start)
    before, after = _BEFORE.search(text, max(low, start - 40), start), _AFTER.match(text, end, high)
    assert after
    previous, left = before.groups() if before else ("", "")
    possessive, right, following = (part or "" for part in after.groups())
    if _SIGNED.search(text, max(0, start - 20), start) and not following:
        return True
    if (
        high - low < 60
        and _FOOTER.search(text[low:high])
        and {previous.lower(), following.lower().rstrip("0123456789")}
        <= words.DOCUMENTS | {"", "p", "di", "of"}
    ):
        return word not in words.MONTHS or not following[:4].isdigit() or len(following) < 3
    is_lead_in = previous.lower() in english.CLOSED | english.ADVERBS | {
        "contact",
        "call",
        "meet",
        "today",
    } or previous.endswith("ly")
    if left in (" ", "-", " & ") and previous[0].isupper() and not is_lead_in:
        return False
    if (right in (" ", "-", " & ", "&") and following[:1].isupper() and following != "I") or right == "-":
        return False
    if (
        following
        in _NAMED_THINGS
        - ({"research", "patients", "care"} if possessive and words.is_given_name(word) else set())
        and right == " "
    ):
        return False
    acts = right == " " and not possessive and following.islower() and is_verb(following, language)
    if (
        left == " "
        and previous.lower() in _NOT_AFTER
        and not (possessive and following.islower() and previous != "the")
    ):
        is_of_person = previous == "of" and not re.search(
            r"[A-Z]\w+ of \Z", text[max(low, start - 30) : start]
        )
        if not is_of_person:
            return False
    if words.weight(word, language) >= 2:
        return (
            not (
                right == ", "
                and (words.is_place(following) or re.fullmatch("[A-Z]{2}|Inc|LLC|Ltd", following))
            )
            and not (possessive and not following.islower())
            and not (
                left == ", " and right.strip() == "," and previous[0].isupper() and following[:1].isupper()
            )
        )
    if possessive:
        return right == " " and following.islower()
    opens = not before or bool(re.search(r"[.!?:•*]", left))
    if acts:
        is_object = (
            "NOUN" in english.lemmas(following)
            and following.endswith("s")
            and following not in _BIOGRAPHY_VERBS | english.AUXILIARIES
        )
        is_other = word in words.TOOLS | words.MONTHS or "VERB" in english.lemmas(word)
        return not (is_object and is_other) and (
            opens or left == ", " or word not in words.TOOLS | words.MONTHS
        )
    is_thing = (
        word in words.TOOLS | words.MONTHS | words.VOCABULARY
        or words.is_place(word)
        or run[-1].text.isupper()
    )
    is_bare = not following or right != " " or following in english.CLOSED
    return (
        left == " "
        and previous.islower()
        and previous not in ("and", "or", "as", "e", "come")
        and "ADJ" not in english.lemmas(previous)
        and is_bare
        and not is_thing
    )
