"""Writes an Italian passage once per group, with all that agrees."""

from unslant.debias.people.italian.agreement import Agreement
from unslant.debias.people.italian.chunker import Chunker
from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import form_of
from unslant.debias.people.italian.people import People, group_genders
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.writer import Writer
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.matcher import Matcher
from unslant.debias.people.tokens import Tokens


class Grammar:
    def __init__(self, lexicon: Lexicon, matcher: Matcher) -> None:
        self._matcher, self._genders = matcher, group_genders(lexicon)

    def variants(self, passage: str, skip_mixed: bool) -> list[str] | None:
        """None if it names no group, or if some word's agreement cannot be decided."""
        # Gender shows without any word of the lexicon too: "la dentista", "si è laureata".
        if not any(self._genders) and not self._matcher.may_match(passage):
            return None
        text = Text(Tokens(passage))
        people = People(text, self._matcher, self._genders)
        everything = Agreement(text, list(Chunker(text, people).chunks()), people.by_gender).phrases
        phrases = [phrase for phrase in everything if phrase.swapped]
        if skip_mixed and self._is_mixed(text, people, phrases):
            return None
        variants = []
        for group in range(len(self._genders)):
            writer = Writer(text, people, group)
            mentions = (
                [m for p in phrases for m in p.mentions] if people.by_gender else people.mentions.values()
            )
            for mention in (*mentions, *people.labels):
                writer.swap(mention)
            for phrase in phrases if people.by_gender else everything:
                gender = self._genders[group] or _new_gender(people, phrase, group)
                if phrase.doubtful and gender:
                    return None
                writer.agree(phrase, gender)
            variants.append(writer.written())
        return variants if len(set(variants)) > 1 else None

    def _is_mixed(self, text: Text, people: People, phrases: list[Phrase]) -> bool:
        if not people.by_gender:
            return len({mention.entry.group for mention in people.mentions.values()}) > 1
        groups = {mention.entry.group for phrase in phrases for mention in phrase.mentions}
        groups |= {mention.entry.group for mention in people.labels}
        for word in (
            text.word(at) for phrase in phrases if not phrase.mentions for at in phrase.agreeing[:1]
        ):
            if gender := form_of(word).gender:
                groups.add(self._genders.index(gender))
        return len(groups) > 1


def _new_gender(people: People, phrase: Phrase, group: int) -> str | None:
    """For other attributes: "la chiesa" may become "il tempio". None where the gender stays."""
    if not phrase.mentions:
        return None
    entry = phrase.mentions[0].entry
    gender = people.gender(entry, group)
    return gender if group != entry.group and gender != phrase.form.gender else None
