"""Finds the lexicon's words in a sentence, leaving out those that do not name a group there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from unslant.debias.people import english, senses
from unslant.debias.people.ages import Ages
from unslant.debias.people.lexicon import Lexicon, OnlyRule
from unslant.debias.people.tokens import WORD, Tokens, fold, word_key

Key = tuple[str, ...]

_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|\bwww\.|@\w|\w\.(?:com|org|net|gov|edu)\b)\S*")
_INSIDE_ENTRY = re.compile(r"\s+|\s?(?:-|@-@)\s?|['’]|\. ?")
_LONGEST_LIST = 20
_JOINER = re.compile("and|or|nor|&|/")
_ANY_JOINER = re.compile(r"[-.(]? ?(?:and|or|and/or|nor|[&/|(\\])")  # also "Mr./Mrs.", "he (or she)"
_PRONOUN_CASES = (("his", "her"), ("him", "her"), ("his", "hers"))


@dataclass(frozen=True)
class Entry:
    row: tuple[str, ...]
    group: int
    is_name: bool


@dataclass(frozen=True)
class Mention:
    first: int  # word indices
    stop: int
    entry: Entry


class Matcher:
    """Finds the mentions of a lexicon's groups."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._english = lexicon.is_english
        self.ages = Ages("en" if lexicon.is_english else "it") if lexicon.ages else None
        self._reads_senses = lexicon.is_english and not lexicon.literal
        self._entries: dict[Key, list[Entry]] = {}
        targets_only = set(map(word_key, lexicon.targets_only))
        words = [*lexicon.words, *(_other_pronoun_cases(lexicon) if self._english else ())]
        for rows, is_name in ((words, False), (lexicon.names, True)):
            for row in rows:
                for group, key in enumerate(map(word_key, row)):
                    if key not in targets_only:
                        self._entries.setdefault(key, []).append(Entry(row, group, is_name))
        self._openers = {key[0] for key in self._entries}
        self._longest = max(map(len, self._entries), default=0)
        self._nouns = set(map(fold, lexicon.nouns))
        self._surnames = set(map(word_key, lexicon.also_surnames))
        self._rules = {word_key(word): _Context(rule) for rule in lexicon.only for word in rule.words}
        fixed = [phrase for phrase in senses.FIXED_PHRASES if self._reads_senses and self.may_match(phrase)]
        self._keep: dict[str, list[re.Pattern[str]]] = {}  # by a word that the text must have
        for phrase in (*lexicon.keep, *fixed):
            longest = max(word_key(phrase), key=len, default="")
            self._keep.setdefault(longest, []).append(_phrase_pattern(phrase))

    def may_match(self, text: str) -> bool:
        """A quick test, true of every text in which `find` or `ages` finds something."""
        has_word = not self._openers.isdisjoint(WORD.findall(fold(text)))
        return has_word or bool(self.ages and self.ages.may_match(text))

    def entries(self, tokens: Tokens, mention: Mention) -> list[Entry]:
        """Every reading of a mention's words."""
        return self._entries[tuple(tokens.folded[mention.first : mention.stop])]

    def first_name(self, name: str) -> Entry | None:
        """The entry of a first name. A double one that is not listed goes by its first half."""
        keys = (word_key(name), word_key(name)[:1])
        return next((entry for key in keys for entry in self._entries.get(key, ()) if entry.is_name), None)

    def protected(self, tokens: Tokens) -> bytearray:
        """Marks each character of an address, or of a phrase that the lexicon keeps."""
        protected = bytearray(len(tokens.text))
        present = self._keep.keys() & {"", *tokens.folded}
        for pattern in (_ADDRESS, *(pattern for word in present for pattern in self._keep[word])):
            for match in pattern.finditer(tokens.text):
                protected[match.start() : match.end()] = b"\1" * len(match[0])
        return protected

    def find(self, tokens: Tokens) -> list[Mention]:
        protected = self.protected(tokens)
        mentions = list(self._candidates(tokens))
        inclusive = set(_inclusive_lists(tokens, mentions, _ANY_JOINER if self._reads_senses else _JOINER))
        return [
            mention
            for mention in mentions
            if mention not in inclusive
            and not protected[tokens.spans[mention.first][0]]
            and self._names_a_group(tokens, mention)
        ]

    def _candidates(self, tokens: Tokens) -> Iterator[Mention]:
        taken = 0
        for first, word in enumerate(tokens.folded):
            if first < taken or word not in self._openers:
                continue
            for stop in range(min(first + self._longest, len(tokens)), first, -1):
                entries = self._entries.get(tuple(tokens.folded[first:stop]))
                if entries and all(_INSIDE_ENTRY.fullmatch(tokens.gap(at)) for at in range(first + 1, stop)):
                    yield Mention(first, stop, self._choose(entries, tokens, first, stop))
                    taken = stop
                    break

    def _choose(self, entries: list[Entry], tokens: Tokens, first: int, stop: int) -> Entry:
        word = tokens.word(first)
        if len(entries) == 1 or not self._english:
            return entries[0]
        if word in ("her", "his") and self._reads_senses and (form := english.set_form(tokens, first)):
            wanted = {form}
        elif word == "her":
            wanted = {"his" if english.her_is_determiner(tokens, first) else "him"}
        elif word == "his":
            wanted = {"her" if english.his_is_determiner(tokens, first) else "hers"}
        else:
            wanted = self._nouns if english.stands_as_noun(tokens, first, stop) else set()
        return next((entry for entry in entries if wanted.intersection(map(fold, entry.row))), entries[0])

    def _names_a_group(self, tokens: Tokens, mention: Mention) -> bool:
        key = tuple(tokens.folded[mention.first : mention.stop])
        if (context := self._rules.get(key)) and not context.allows(tokens, mention):
            return False
        if mention.entry.is_name and tokens.written[mention.first].islower() and not tokens.is_lower:
            return False
        first, is_name = mention.first, mention.entry.is_name
        if self.ages and not is_name and not self.ages.is_own_word(tokens, first, mention.stop):
            return False
        if key == ("he",) and tokens.word(first - 1) == "s" and tokens.gap(first) in ("/", ")"):
            return False  # "s/he", "(s)he"
        if self._reads_senses and senses.is_in_a_name(tokens, first, mention.stop, is_name):
            return False
        return not ((is_name or key in self._surnames) and self._is_surname(tokens, mention))

    def _is_surname(self, tokens: Tokens, mention: Mention) -> bool:
        at, before = mention.first, tokens.word(mention.first - 1)
        if not (self._english and tokens.is_capitalised(at) and tokens.is_capitalised(at - 1)):
            return False
        if before in ("mr", "mrs", "ms", "miss", "dr", "prof"):
            return not (tokens.adjoins(mention.stop) and tokens.is_capitalised(mention.stop))
        if not tokens.adjoins(at):
            return False
        if entries := self._entries.get((before,)):
            return entries[0].is_name
        return not english.is_ordinary_word(before)


class _Context:
    """An `OnlyRule`, ready to apply."""

    def __init__(self, rule: OnlyRule) -> None:
        self._before_any_name = "*" in rule.before
        self._before, self._after = _by_length(rule.before), _by_length(rule.after)
        self._except_as, self._of_people = rule.except_as, rule.of_people

    def allows(self, tokens: Tokens, mention: Mention) -> bool:
        first, stop = mention.first, mention.stop
        if tokens.written[first] in self._except_as:
            return False
        if self._of_people and senses.is_said_of_people(tokens, first, stop):
            return True
        if not self._before and not self._after:
            return not self._of_people
        gap = tokens.gap(stop).removeprefix(".").strip()
        if self._before_any_name and (gap == "{" or (not gap and tokens.is_capitalised(stop))):
            return True  # a name, or its placeholder
        if tokens.adjoins(stop) and any(
            tuple(tokens.folded[stop : stop + n]) in keys for n, keys in self._before
        ):
            return True
        return (
            tokens.adjoins(first)
            and tokens.gap(stop) != "-"
            and any(tuple(tokens.folded[max(0, first - n) : first]) in keys for n, keys in self._after)
        )


def _by_length(phrases: tuple[str, ...]) -> list[tuple[int, set[Key]]]:
    keys = set(map(word_key, phrases))
    return [(length, keys - {()}) for length in {len(key) for key in keys}]


def _other_pronoun_cases(lexicon: Lexicon) -> list[tuple[str, ...]]:
    """A lexicon that pairs any of his, him, her and hers needs all three pairs to swap them correctly."""
    rows = {tuple(map(fold, row)) for row in lexicon.words}
    for order in (1, -1):
        cases = [case[::order] for case in _PRONOUN_CASES]
        if rows.intersection(cases):
            return [case for case in cases if case not in rows]
    return []


def _inclusive_lists(tokens: Tokens, mentions: list[Mention], joiner: re.Pattern[str]) -> Iterator[Mention]:
    """Phrases such as "he or she" and "Christians, Jews and Muslims" name everyone already."""
    listed: list[Mention] = []  # those with only commas between them so far
    for left, right in pairwise(mentions):
        between = tokens.text[tokens.spans[left.stop - 1][1] : tokens.spans[right.first][0]].lower()
        shared = set(map(fold, left.entry.row)) & set(map(fold, right.entry.row))
        contrasted = bool(shared) and left.entry.group != right.entry.group
        if contrasted and joiner.fullmatch(between.strip(", ")):
            yield from (*listed, left, right)
        listed = [*listed[-_LONGEST_LIST:], left] if contrasted and between.strip() == "," else []


def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """`*` stands for a capitalised word, and makes the rest of its phrase match case."""
    closed = "|".join(sorted(word.title() for word in english.CLOSED))
    name = rf"(?=[A-Z][a-z])(?!(?:{closed})\b)\w+"
    words = r"\s+".join(name if word == "*" else re.escape(word) for word in phrase.split())
    words = re.sub(r"^(Ms|Mr)\b(?=\\s)", r"\1\\.?", words).replace("'", "['’]")
    return re.compile(rf"\b{words}(?!\w)", 0 if "*" in phrase else re.IGNORECASE)
