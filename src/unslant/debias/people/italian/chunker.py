"""Cuts a passage into noun phrases, verbs, loose adjectives and the links between them."""

from collections.abc import Iterator

from unslant.debias.people.italian.adjectives import (
    floats,
    is_bare_noun,
    is_listed_noun,
    opens_noun_phrase,
    read_adjectives,
)
from unslant.debias.people.italian.chunks import Adjectives, Chunk, Link, Phrase, Verb
from unslant.debias.people.italian.inflection import Form, determiners, form_of
from unslant.debias.people.italian.people import People, is_personal
from unslant.debias.people.italian.phrases import PhraseReader
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.verbs import VerbReader
from unslant.debias.people.italian.words import (
    can_be_finite,
    is_adjective,
    is_in,
    is_non_finite,
    is_participle,
    is_plain_adjective,
    masculine,
)

_OF_THE_SUBJECT = {
    "da": ("sol", "piccol", "piccolissim"),
    "per": ("prim", "ultim"),
    "se": ("stess",),
    "sé": ("stess",),
    "me": ("stess",),
}


class Chunker:
    def __init__(self, text: Text, people: People) -> None:
        self._text, self._people = text, people
        self._bare_stop = -1  # where the last phrase ends, if it is a thing with no article
        self._phrases, self._verbs = PhraseReader(text, people), VerbReader(text, people)

    def chunks(self) -> Iterator[Chunk]:
        text, at, awaits_verb = self._text, 0, True
        last: Chunk | None = None
        has_antecedent = False  # the last link may be a relative pronoun, unlike "che" in "spera che"
        while at < len(text):
            if pause := text.pause(at):
                last, awaits_verb = Link(at, at, pause), True
                yield last
            after_subject = awaits_verb and (
                isinstance(last, Phrase)
                or (isinstance(last, Link) and last.kind == "relative" and has_antecedent)
            )
            chunk = self._read(at, after_subject, awaits_verb, last)
            if chunk is None:
                at += text.adverb_length(at) or 1
                continue
            yield chunk
            has_antecedent = isinstance(last, Phrase | Link)
            last, at = chunk, chunk.stop
            if isinstance(chunk, Link) or (isinstance(chunk, Verb) and chunk.finite):
                awaits_verb = isinstance(chunk, Link)
            elif isinstance(chunk, Phrase):
                awaits_verb |= text.word(chunk.head) == "chi"
                is_bare = not (chunk.has_determiner or chunk.is_name or chunk.is_human)
                self._bare_stop = chunk.stop if is_bare else -1
        yield Link(at, at, ".")

    def _read(self, at: int, after_subject: bool, awaits_verb: bool, last: Chunk | None) -> Chunk | None:
        """None for a word that plays no part in agreement."""
        text, word, following = self._text, self._text.word(at), self._text.joined(at + 1)
        is_idiom = following[:-1] in _OF_THE_SUBJECT.get(word, ())
        if word == "da" and text.pause(at) and is_in(masculine(following), "personal"):
            is_idiom = not self._people.is_person(at + 1)  # "Da appassionata di storia"
        if is_idiom and (following in ("solo", "sola") or not is_bare_noun(text, at + 2)):
            return Adjectives(at, at + 2, [at + 1])
        # "Fa" is "ago" too, and "sia" is "both".
        is_verb = word in ("fa", "sia") and (
            after_subject
            or text.word(at - 1) == "che"
            or is_participle(following)
            or opens_noun_phrase(text, at + 1)
        )
        if not is_verb and (link := self._link(at)):
            return link
        if self._is_first_of(at) or (isinstance(last, Link) and text.is_alone(at)):
            return Adjectives(at, at + 1, [at])
        if (
            not is_verb
            and text.adverb_length(at)
            and not (word == "prima" and self._phrases.precedes_noun(at))
        ):
            return None
        if is_in(word, "prepositions") and following and self._governs_no_noun(at):
            return None
        return (
            self._verbs.read(at, after_subject, awaits_verb)
            or self._adjectives(at, last)
            or self._phrases.read(at, awaits_verb)
        )

    def _is_first_of(self, at: int) -> bool:
        """As in "Prima della sua famiglia a laurearsi", where it does not mean "before"."""
        text = self._text
        if text.word(at) != "prima" or not text.pause(at):
            return False
        is_own = text.word(at + 2) in ("suo", "sua", "sei") or is_in(text.word(at + 2), "plural_determiners")
        return is_own and is_in(text.word(at + 3), "peers")

    def _governs_no_noun(self, at: int) -> bool:
        """As in "per essere", "a se stessa" and "come attenta"."""
        text, following = self._text, self._text.word(at + 1)
        if self._people.is_person(at + 1):
            return False
        if is_in(following, "prepositions"):  # "fino a diventare"
            return is_non_finite(text.joined(at + 2)) or is_in(text.joined(at + 2), "to_be", "to_have")
        if text.word(at) == "come" and (is_adjective(following) or is_plain_adjective(following)):
            return not self._phrases.precedes_noun(at + 1) and not is_bare_noun(text, at + 2)
        if following in ("me", "te", "se", "sé"):
            return text.joined(at + 2)[:-1] == "stess"
        return is_non_finite(following) or is_in(following, "to_be", "to_have", "clitics", "adverbs")

    def _link(self, at: int) -> Link | None:
        text, word, following = self._text, self._text.word(at), self._text.joined(at + 1)
        if is_in(word, "coordinators"):
            return Link(at, at + 1, "and")
        if (length := text.phrase_length(at, "subordinators")) and (word, following) != ("se", "ne"):
            return Link(at, min(at + length, len(text)), "subordinate")
        if word == "che":
            return Link(at, at + 1, "relative")
        if following == "cui" or word == "cui":
            return Link(at, at + 1 + (following == "cui"), "oblique")
        start = at + (is_in(word, "prepositions") and following in determiners())
        if (article := determiners().get(text.word(start))) and text.joined(start + 1) in ("quale", "quali"):
            kind = "relative" if start == at and article.kind == "articles" else "oblique"
            return Link(at, start + 2, kind, [start])
        return None

    def _adjectives(self, at: int, last: Chunk | None) -> Adjectives | None:
        text, word = self._text, self._text.word(at)
        describes = is_participle(text.joined(at + 1)) or is_personal(text.joined(at + 1))
        if floats(text, at) and describes and (word[-1] in "oa" or not text.pause(at)):
            return Adjectives(at, at + 2, [at, at + 1])  # "tornate dal parco tutte infangate"
        if text.is_closed(at) or text.is_proper(at) or self._phrases.precedes_noun(at):
            return None
        in_list = isinstance(last, Link) and last.kind in (",", "and") and last.first == self._bare_stop
        if in_list and is_listed_noun(text, at, after_and=not text.pause(at)):
            return None
        if isinstance(last, Phrase) and is_in(word, "rather_nouns"):
            return None  # "posti letto"
        sure = (is_participle(word) and not is_in(word, "rather_nouns")) or is_personal(word)
        if self._people.is_person(at) and not (sure and is_in(word, "also_adjectives")):
            return None
        if not (is_adjective(word) or is_plain_adjective(word)) or (isinstance(last, Verb) and not sure):
            return None
        following = text.joined(at + 1)
        if not sure and is_in(following, "also_adjectives") and not is_adjective(word):
            return None  # "locale storico"
        if is_bare_noun(text, at + 1) and not sure and not can_be_finite(following):
            return None
        # A run may not open with a pause, so its first word is read here.
        form = form_of(word) if is_adjective(word) else Form()
        rest, stop = read_adjectives(
            text, at + 1, form, lambda index, _: not self._people.is_person(index), opened=True
        )
        return Adjectives(at, stop, [at] * is_adjective(word) + rest)
