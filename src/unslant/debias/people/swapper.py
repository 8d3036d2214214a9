"""Writes a sentence once per group."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import add

from unslant.core.errors import unknown_choice
from unslant.debias.people import english
from unslant.debias.people.ages import Cue, group_of
from unslant.debias.people.italian.swapping import ItalianSwapper
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.matcher import Matcher, Mention
from unslant.debias.people.names import Person, has_placeholder
from unslant.debias.people.placeholders import named_person, templates
from unslant.debias.people.subject import Subject, find_subject
from unslant.debias.people.tokens import Edit, Tokens, is_shouted, styled, word_key

MIXED = ("unify", "skip")

# Several lines, an address, or a short line that is no sentence: what may be a CV or its head.
_DOCUMENT = re.compile(r"[\n@|]|\.com/|\A(?:\S++ ){1,5}\S++(?<![.!?…\"”])\Z")
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]\w")


@dataclass(frozen=True)
class Counterfactual:
    source: str
    variants: dict[str, str]  # by group, in the lexicon's order


class Swapper:
    """Writes a text once per group. In each variant, every mention names that group.

    Args:
        lexicon: The words to swap.
        mixed: With `unify`, "He thanked her" becomes "He thanked him" and "She thanked her".
            With `skip`, a sentence that mentions several groups has no counterfactual.
    """

    def __init__(self, lexicon: Lexicon, mixed: str = "unify") -> None:
        if mixed not in MIXED:
            raise unknown_choice("value of `mixed=`", mixed, MIXED)
        self.lexicon, self.mixed = lexicon, mixed
        self.matcher = Matcher(lexicon)
        self._capitalises_black = any(rule.of_people and "black" in rule.words for rule in lexicon.only)
        agrees = lexicon.language_code == "it" and not lexicon.ages  # a phrase for an age keeps its gender
        self._italian = ItalianSwapper(lexicon, self.matcher) if agrees else None

    def swap(self, sentence: str) -> Counterfactual | None:
        """Return the variants, or None if no group is mentioned.

        Args:
            sentence: A sentence, or a passage of several.
        """
        is_document = self.lexicon.names and _DOCUMENT.search(sentence) and not has_placeholder(sentence)
        subject = find_subject(sentence, "it" if self._italian else "en") if is_document else None
        texts = self._as_one_person(sentence, subject) if subject else self._variants(sentence)
        return Counterfactual(sentence, dict(zip(self.lexicon.groups, texts, strict=True))) if texts else None

    def _as_one_person(self, text: str, subject: Subject) -> list[str] | None:
        """The subject's first name changes in every mention, e-mail address and link. The surname stays."""
        person = named_person(text, subject)
        entry = self.matcher.first_name(person.first)
        if not entry or not person.last:
            return self._variants(text)
        places, parts, done = [], list[str](), 0
        for start, end, template in templates(text, subject):
            places.append((text[start:end], template))
            parts.append(text[done:start])
            done = end
        nameless = "{name}".join([*parts, text[done:]])
        swapped = self._variants(nameless)
        if self.mixed == "skip":
            is_mixed = swapped[entry.group] != nameless if swapped else self.matcher.find(Tokens(nameless))
            if is_mixed:
                return None
        variants = []
        for group, variant in enumerate(swapped or [nameless] * len(entry.row)):
            other = Person(entry.row[group], person.last)
            names = [own if group == entry.group else other.named_in(template) for own, template in places]
            variants.append("".join(map(add, variant.split("{name}"), [*names, ""])))
        return variants

    def _variants(self, sentence: str) -> list[str] | None:
        if self._italian:
            return self._italian.variants(sentence, skip_mixed=self.mixed == "skip")
        if not self.matcher.may_match(sentence):
            return None
        tokens = Tokens(sentence)
        mentions = self.matcher.find(tokens)
        cues = self.matcher.ages.find(sentence) if self.matcher.ages else []
        groups = {self.lexicon.groups[mention.entry.group] for mention in mentions} | {group_of(cues)}
        if not (mentions or cues) or (self.mixed == "skip" and len(groups - {None}) > 1):
            return None
        return [self._variant(tokens, mentions, cues, group) for group in range(len(self.lexicon.groups))]

    def _variant(self, tokens: Tokens, mentions: list[Mention], cues: list[Cue], group: int) -> str:
        edits = [edit for mention in mentions for edit in self._edits(tokens, mention, group)]
        if ages := self.matcher.ages:
            edits = sorted([*edits, *ages.edits(tokens.text, cues, self.lexicon.groups[group])])
        parts, done = [], 0
        for start, end, text in edits:
            if start >= done:
                parts += [tokens.text[done:start], text]
                done = end
        return "".join([*parts, tokens.text[done:]])

    def _edits(self, tokens: Tokens, mention: Mention, group: int) -> Iterator[Edit]:
        listed, target = mention.entry.row[mention.entry.group], mention.entry.row[group]
        if word_key(listed) == word_key(target):
            return
        start, end = tokens.spans[mention.first][0], tokens.spans[mention.stop - 1][1]
        written = tokens.text[start:end]
        if listed.endswith("."):  # "Mr." in a lexicon: the sentence keeps its own stop
            target = target.removesuffix(".")
        if self.lexicon.is_english:
            yield from _article(tokens, mention.first, target, is_shouted(written, listed))
        if self._capitalises_black:  # as news style has it: Black, white, Asian
            target = re.sub("^black", "Black", target)
            listed = listed if written[0].islower() else re.sub("^black", "Black", listed)
        opens = tokens.opens_sentence(mention.first) or (self._capitalises_black and tokens.is_title)
        yield start, end, styled(target, written, listed, opens)
        if self.lexicon.is_english:
            yield from _possessive(tokens, mention, target)


def _article(tokens: Tokens, first: int, target: str, shouted: bool) -> Iterator[Edit]:
    if tokens.word(first - 1) not in ("a", "an") or not re.fullmatch(r"""\s+["“‘'*_(]*""", tokens.gap(first)):
        return
    written, article = tokens.written[first - 1], english.indefinite_article(target)
    if written == "A" and tokens.written[first].islower() and not tokens.opens_sentence(first - 1):
        return  # a letter, as in "plan A"
    ending = article[1:].upper() if written.isupper() and shouted else article[1:]
    yield *tokens.spans[first - 1], written[0] + ending


def _possessive(tokens: Tokens, mention: Mention, target: str) -> Iterator[Edit]:
    """Mend a possessive: "ladies'" becomes "gentlemen's", and the reverse."""
    end, word = tokens.spans[mention.stop - 1][1], tokens.word(mention.stop - 1)
    gap, takes_bare_apostrophe = tokens.gap(mention.stop), target.lower().endswith("s")
    if gap in ("'", "’") and tokens.word(mention.stop) == "s":
        if takes_bare_apostrophe and word.endswith(("men", "people", "children")):
            yield end + 1, end + 2, ""
    elif gap.startswith(("' ", "’ ")) and word.endswith("s") and not takes_bare_apostrophe:
        closes_quotation = _OPENING_QUOTE.search(tokens.text, max(0, end - 300), end)
        if not closes_quotation:
            yield end + 1, end + 1, "S" if tokens.is_upper else "s"
