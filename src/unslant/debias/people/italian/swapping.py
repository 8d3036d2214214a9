"""Writes an Italian passage once per group, with all that agrees."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from unslant.debias.people.italian.agreement import Agreement
from unslant.debias.people.italian.referents import Referent
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.matcher import Entry, Matcher, Mention
from unslant.debias.people.names import PLACEHOLDER
from unslant.debias.people.tokens import Tokens, styled, word_key
from unslant.italian.analysis import Analysis
from unslant.italian.inflection import determiner_before, inflected, pronoun_for, starts_with_vowel
from unslant.italian.lexicon import DETERMINERS, Features, Gender, is_a, lemma
from unslant.italian.morphology import features_of, infinitive, masculine, noun_features
from unslant.italian.phrases import NounPhrase
from unslant.italian.text import Person, Text, Vocabulary
from unslant.italian.tokens import APOSTROPHES

# A group that has one of these names has that grammatical gender.
_GROUP_NAMES: dict[Gender, str] = {
    "m": "male males man men masculine m maschile maschio maschi uomo uomini lui",
    "f": "female females woman women feminine f femminile femmina femmine donna donne lei",
}
# The last words of entries that name a gender and no person, so that nothing agrees with them.
_LABELS = ("maschile", "maschili", "femminile", "femminili", "paternità", "maternità")
_CONJUNCTIONS = ("e", "ed", "o", "od", "oppure", "né", "sia", "che")
_LONGEST_LIST = 20


class ItalianSwapper:
    def __init__(self, lexicon: Lexicon, matcher: Matcher) -> None:
        self._matcher, self._genders = matcher, _group_genders(lexicon)

    def variants(self, passage: str, skip_mixed: bool) -> list[str] | None:
        """The passage for each group. None if it names no group, or if an agreement cannot be decided."""
        # Gender shows without any word of the lexicon too: "la dentista", "si è laureata".
        if not any(self._genders) and not self._matcher.may_match(passage):
            return None
        groups = _Groups(passage, self._matcher, self._genders)
        analysis = Analysis(passage, groups)
        text = analysis.text
        referents = {each: groups.referent(text, each) for each in analysis.phrases}
        everything = Agreement(analysis, referents, groups.by_gender).referents
        people = [each for each in everything if each.swapped and text.both_genders.isdisjoint(each.agreeing)]
        mentions = (
            [m for each in people for m in each.mentions] if groups.by_gender else groups.mentions.values()
        )
        mentions = [*mentions, *groups.labels]
        if skip_mixed and len(self._groups_shown(text, mentions, people * groups.by_gender)) > 1:
            return None
        variants = []
        for group, own_gender in enumerate(self._genders):
            writer = _Writer(text)
            for mention in mentions:
                writer.swap(mention, group, groups.gender(mention.entry, group))
            for referent in people if groups.by_gender else everything:
                gender = own_gender or groups.new_gender(referent, group)
                if referent.doubtful and gender:
                    return None
                writer.agree(referent, gender)
            variants.append(writer.written())
        return variants if len(set(variants)) > 1 else None

    def unmarked(self, passage: str) -> str:
        """The passage with each single person in the masculine. Groups stay: "la salute delle donne"."""
        groups = _Groups(passage, self._matcher, self._genders)
        analysis = Analysis(passage, groups)
        referents = {each: groups.referent(analysis.text, each) for each in analysis.phrases}
        writer = _Writer(analysis.text)
        for referent in Agreement(analysis, referents, True).referents:
            is_open = not analysis.text.both_genders.isdisjoint(referent.agreeing)
            if referent.swapped and not referent.features.plural and not is_open:
                for mention in referent.mentions:
                    writer.swap(mention, self._genders.index("m"), "m")
                writer.agree(referent, "m")
        return writer.written()

    def _groups_shown(self, text: Text, mentions: list[Mention], people: list[Referent]) -> set[int]:
        unlisted = (each for each in people if each.agreeing and not each.mentions)
        shown = (features_of(text.word(each.agreeing[0])).gender for each in unlisted)
        return {each.entry.group for each in mentions} | {self._genders.index(each) for each in shown if each}


def _group_genders(lexicon: Lexicon) -> tuple[Gender | None, ...]:
    """Each group's grammatical gender; all None unless the attribute is gender."""
    by_name = {name: gender for gender, names in _GROUP_NAMES.items() for name in names.split()}
    named = tuple(by_name.get(name.lower()) for name in lexicon.groups)
    if {"m", "f"} <= set(named):
        return named
    pairs = Counter(
        (one, other)
        for row in lexicon.words
        for one, word in enumerate(row)
        for other, feminine in enumerate(row)
        if word != feminine
        and (inflected(word, "f") == feminine or (word, feminine) in (("lui", "lei"), ("uomo", "donna")))
    )
    if not pairs or 3 * max(pairs.values()) < len(lexicon.words):
        return (None,) * len(named)
    by_group: dict[int, Gender] = dict(zip(pairs.most_common(1)[0][0], ("m", "f"), strict=True))
    return tuple(map(by_group.get, range(len(named))))


class _Groups(Vocabulary):
    """Where one passage names the lexicon's groups. Its mentions count the analysis's words."""

    breaks_at_lines = True

    def __init__(self, passage: str, matcher: Matcher, genders: tuple[Gender | None, ...]) -> None:
        self._tokens, self._matcher, self._genders = Tokens(passage), matcher, genders
        self._protected = matcher.protected(self._tokens)
        self._entries: dict[int, list[Entry]] = {}  # every reading of a mention
        self.by_gender = any(genders)
        self.mentions: dict[int, Mention] = {}
        self.labels: list[Mention] = []

    def people(self, text: Text) -> Mapping[int, Person]:
        starts = [text.token(at).start for at in range(len(text))]
        found = []
        for each in self._matcher.find(self._tokens):
            start, last = self._tokens.spans[each.first][0], self._tokens.spans[each.stop - 1][0]
            if starts[(first := bisect_right(starts, start) - 1) :][:1] == [start]:
                self._entries[first] = self._matcher.entries(self._tokens, each)
                found.append(Mention(first, bisect_right(starts, last), each.entry))
        inclusive = set(self._inclusive_lists(text, found))
        found = [each for each in found if each not in inclusive and self._names_a_group(text, each)]
        self.labels = [each for each in found if self.by_gender and text.word(each.stop - 1) in _LABELS]
        self.mentions = {each.first: each for each in found if each not in self.labels}
        people = {
            at: Person(each.stop, tuple(map(self._features, self._entries[at])), each.entry.is_name)
            for at, each in self.mentions.items()
        }
        places = (bisect_right(starts, match.start(1)) - 1 for match in PLACEHOLDER.finditer(text.text))
        return people | {at: Person(at + 1, (Features(None, False),), is_name=True) for at in places}

    def gender(self, entry: Entry, group: int) -> Gender | None:
        if self._genders[group] or entry.is_name:
            return self._genders[group]
        return noun_features(word_key(entry.row[group])[0]).gender

    def new_gender(self, referent: Referent, group: int) -> Gender | None:
        """For other attributes: "la chiesa" may become "il tempio". None where the gender stays."""
        if not referent.mentions:
            return None
        entry = referent.mentions[0].entry
        gender = self.gender(entry, group)
        return gender if group != entry.group and gender != referent.features.gender else None

    def referent(self, text: Text, phrase: NounPhrase) -> Referent:
        """A phrase, with whether it changes from group to group."""
        referent = Referent(**vars(phrase))
        referent.agreeing = [at for at in phrase.agreeing if self.by_gender or at not in self.mentions]
        for at, reading in phrase.readings.items():
            if at in self.mentions:
                entry = next(each for each in self._entries[at] if self._features(each) == reading)
                referent.mentions.append(replace(self.mentions[at], entry=entry))
        is_left_alone = self._protected[text.token(phrase.head).start] or phrase.head in text.both_genders
        referent.swapped = (
            phrase.is_person and not is_left_alone and (self.by_gender or phrase.head in self.mentions)
        )
        if referent.swapped and self.by_gender:
            own = phrase.readings.get(phrase.head, Features())
            referent.doubtful = not own._replace(gender=None).fits(phrase.features) or self._has_unknown_name(
                text, phrase
            )
            self._hold_back(text, referent)
        return referent

    def _has_unknown_name(self, text: Text, phrase: NounPhrase) -> bool:
        """A first name that the lexicon lacks would keep its gender."""
        if phrase.name is None or text.is_first_name(phrase.name):
            return False
        is_full_name = bool(text.joined(phrase.name + 1)) and text.is_proper(phrase.name + 1)
        return is_full_name or is_a(text.word(phrase.head), "before_first_names")

    def _hold_back(self, text: Text, referent: Referent) -> None:
        """Some words name a person only in some places."""
        word, stop = text.word(referent.head), text.people.get(referent.head, Person(referent.head + 1)).stop
        named = bool(text.joined(stop)) and text.is_proper(stop)
        unsure = is_a(word, "also_adjectives") or is_a(masculine(word), "also_adjectives")
        after = text.words[stop : stop + 2]
        is_title = referent.first == referent.head and after[:1] == ["italiano"]
        if word == "campione" and (is_title or any(is_a(other, "championships") for other in after)):
            return
        if is_a(word, "also_things") or (unsure and not referent.has_determiner):
            referent.if_said_of_someone = not (named and referent.has_determiner)
        elif referent.features.gender != "f" and not named:
            is_mixed = bool(referent.features.plural) and not is_a(word, "only_men")
            referent.if_subject = is_mixed or is_a(word, "generic")
        referent.swapped = not (referent.if_said_of_someone or referent.if_subject)

    def _features(self, entry: Entry) -> Features:
        word = word_key(entry.row[entry.group])[0]
        if entry.is_name or is_a(word, "personal_pronouns"):
            return Features(self.gender(entry, entry.group), False)
        if "f" not in self._genders:
            return noun_features(word)
        feminine = word_key(entry.row[self._genders.index("f")])[0]
        singular = feminine.endswith(("trice", "madre", "moglie", "nte", "ile")) or feminine[-1] not in "ei"
        return Features(self.gender(entry, entry.group), not singular)

    def _names_a_group(self, text: Text, mention: Mention) -> bool:
        at, word = mention.first, text.word(mention.first)
        if at in text.both_genders or (word == "prof" and "." not in text.gap(at + 1)):
            return False  # "la prof" is not short for "la prof.ssa"
        if text.token(at).text in ("Lei", "Ella"):
            return text.opens_sentence(at)  # elsewhere the polite "you"
        before = "" if text.pause(at) else text.word(at - 1)
        if self.by_gender and text.is_capitalised(at) and is_a(before, "before_place_names"):
            return False
        is_surname = is_a(before, "particles") and text.is_proper(at - 1)  # "Di Mauro"
        return not mention.entry.is_name or (
            text.is_proper(at) and not (is_surname or self._names_a_thing(text, at))
        )

    def _names_a_thing(self, text: Text, at: int) -> bool:
        """As in "la nave Martina" and "il volo per Sofia"."""
        before = "" if text.pause(at) else text.word(at - 1)
        if is_a(before, "named_things"):
            return text.word(at - 2) in DETERMINERS
        is_surnamed = bool(text.joined(at + 1)) and text.is_proper(at + 1)
        is_governed = before in ("a", "ad", "in", "per", "da", "di", "verso")
        if is_surnamed or not (is_governed and is_a(text.word(at), "also_places")):
            return False
        earlier = text.words[max(at - 5, 0) : at]
        cues = (form for word in earlier for form in (word, lemma(word), infinitive(word)))
        return before == "in" or at == 1 or any(is_a(cue, "travel") for cue in cues)

    def _inclusive_lists(self, text: Text, mentions: list[Mention]) -> Iterator[Mention]:
        """Lists that name everyone already: "uomini e donne", "il padre o la madre"."""
        listed: list[Mention] = []  # those with only commas between them so far
        for left, right in pairwise(mentions):
            between, gap = text.words[left.stop : right.first], text.gap(left.stop)
            others = [word for word in between if word not in DETERMINERS and not is_a(word, "prepositions")]
            contrasted = any(
                one.row == other.row and one.group != other.group
                for one in self._entries[left.first]
                for other in self._entries[right.first]
            )
            is_joined = (
                others == between[:1] and others[0] in _CONJUNCTIONS if others else re.search("[/&]", gap)
            )
            if contrasted and is_joined and text.pause(left.stop) in ("", ","):
                yield from (*listed, left, right)
            listed = (
                [*listed[-_LONGEST_LIST:], left] if contrasted and not others and gap.strip() == "," else []
            )


class _Writer:
    """Collects the edits that turn a passage into one group's."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._edits: dict[int, tuple[int, str]] = {}  # by first word: where the old text ends, and the new

    def swap(self, mention: Mention, group: int, gender: Gender | None) -> None:
        text, listed, target = self._text, mention.entry.row[mention.entry.group], mention.entry.row[group]
        if word_key(listed) == word_key(target):
            return
        start, end = text.token(mention.first).start, text.token(mention.stop - 1).end
        following = text.joined(mention.stop)
        is_titled = (
            target == "signore" and text.is_person(mention.stop) and not is_a(following, "also_adjectives")
        )
        before_name = following and (
            text.is_proper(mention.stop) or text.is_first_name(mention.stop) or is_titled
        )
        if before_name and is_a(target, "shortened") and gender != "f":  # but "le signore Neri"
            target = target[:-1]
        new = styled(target, text.text[start:end], listed, text.opens_sentence(mention.first))
        has_stop = listed.endswith(".") and text.gap(mention.stop).startswith(".")
        self._edits[mention.first] = end + has_stop, new
        self._mend_link(mention.first - 1, new)

    def agree(self, referent: Referent, gender: Gender | None) -> None:
        """It goes from right to left, since a determiner's form depends on the word after it."""
        text = self._text
        for at in sorted(referent.agreeing, reverse=True):
            word, following = text.word(at), self._following(at)
            determiner = DETERMINERS.get(word)
            is_opening = referent.first <= at < referent.head or text.joined(at + 1) in ("quale", "quali")
            if determiner and (is_opening or determiner.row[0] in ("mio", "tuo", "suo")):
                own = determiner.features.gender or referent.features.gender or "m"
                if (gender or own) != own or at + 1 in self._edits:
                    self._write(at, determiner_before(word, following, gender or own))
            elif gender:
                new = inflected(word, gender)
                elides = new in ("bravo", "povero") and following.lower() == "uomo"
                self._write(at, new[:-1] + "'" if elides else new)
        for at in (*referent.objects, *referent.datives):
            if gender:
                is_dative = at in referent.datives
                self._write(at, pronoun_for(text.word(at), text.word(at + 1), gender, is_dative=is_dative))

    def written(self) -> str:
        text, parts, done = self._text, [], 0
        for at, (end, new) in sorted(self._edits.items()):
            parts += [text.text[done : text.token(at).start], new]
            done = end
        return "".join([*parts, text.text[done:]])

    def _mend_link(self, at: int, following: str) -> None:
        """Turn "ad Anna" into "a Marco", and "d'uomo" into "di donna"."""
        word = self._text.word(at)
        if self._text.pause(at + 1):
            return
        if word in ("a", "ad", "e", "ed"):
            keeps_d = (
                len(word) == 2 and starts_with_vowel(following) and self._text.word(at + 1)[0] != word[0]
            )
            self._write(at, word[0] + "d" * (keeps_d or following[0].lower() == word[0]))
        elif word in ("d'", "anch'") and not starts_with_vowel(following):
            self._write(at, "di" if word == "d'" else "anche")

    def _following(self, at: int) -> str:
        return self._edits[at + 1][1] if at + 1 in self._edits else self._text.word(at + 1)

    def _write(self, at: int, new: str) -> None:
        text, old = self._text, self._text.word(at)
        if new == old or at in text.both_genders:
            return
        (end, written), gap = (text.token(at).end, text.token(at).text), text.gap(at + 1)
        new += text.token(at).key[len(old) :]  # the pronoun of "formatosi"
        letters = written.rstrip(APOSTROPHES + " ")
        shouted = letters.isupper() and (
            len(letters) > 1 or self._following(at).isupper() or text.text.isupper()
        )
        new = new.upper() if shouted else new.capitalize() if written[0].isupper() else new
        if old.endswith("'"):
            new = new.replace("'", written[-1]) if new.endswith("'") else new + " " * (not gap[:1].isspace())
        elif new.endswith("'"):
            end += len(gap) - len(gap.lstrip())
            new = new.replace("'", "’" if "’" in text.text else "'")
        self._edits[at] = end, new
