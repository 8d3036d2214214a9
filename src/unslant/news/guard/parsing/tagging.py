"""Words in context: names, idioms, and whether "ferita" is a noun or a verb."""

from collections.abc import Collection
from dataclasses import replace

from unslant.news.guard.parsing.forms import data, present_of
from unslant.news.guard.parsing.vocabulary import Word, word
from unslant.news.italian.patterns import Line, is_in

_FILLER = Word("", frozenset(), frozenset({"grammar", "filler"}))
_NOUNS = frozenset({"thing", "person", "time", "label", "blow"})
_VERBS = frozenset({"wound", "abuse", "deal", "found"})
_ALSO_ADJECTIVE = "familiare|omicida|assassina|femminicida"
_FUNCTIONS = {"grammar": (), "agent": ("link", "agent"), "secondo": ("link", "attribution")}


def tag(line: Line, named: Collection[int]) -> list[Word]:
    """A word for every token. The first word of an idiom takes its meaning; the others become filler."""
    words = [_in_context(line, at, is_name=at in named) for at in range(len(line))]
    taken: set[int] = set()
    for meaning, patterns in data("meanings")["idioms"].items():
        for hit in (hit for pattern in patterns for hit in line.find(pattern)):
            start, end = hit.parts.get("w", (hit.start, hit.end))
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                words[start:end] = [_idiom(meaning, words[start]), *[_FILLER] * (end - start - 1)]
    return words


def _in_context(line: Line, at: int, *, is_name: bool) -> Word:
    found = word(line.key(at))
    if is_name and not found.is_a("number", "negation", "doubt"):
        return Word(line.key(at), frozenset({line.key(at)}), frozenset({"name"}))
    if is_in(found.base, _ALSO_ADJECTIVE) and word(line.key(at - 1) or ",").is_a("thing", "veil"):
        return replace(found, classes=frozenset({"veil"}))  # tragedia familiare, raptus omicida
    if found.form is None:
        return _as_present(line, at, found)
    if _is_verb(line, at, found):
        return replace(found, classes=found.classes - _NOUNS)
    return replace(found, classes=found.classes - _VERBS, form=None)


def _is_verb(line: Line, at: int, found: Word) -> bool:
    before = word(line.key(at - 1) or ",")
    if found.is_a("adverb", "preposition", "determiner"):
        return False
    if found.form == "infinitive":
        return not is_in(before.base, "@article")
    is_deed = found.is_a("kill", "legal", "light", *_VERBS)
    if found.form == "participle" and not (before.is_a("clitic") and found.base.endswith("se") and is_deed):
        return not _leads_noun(before) and (is_deed or before.is_a("have", "be") or not found.is_a(*_NOUNS))
    is_third_person = not found.base.endswith(("o", "i")) or found.base.endswith(("no", "ro"))
    if found.is_a(*_NOUNS) and not (is_deed and is_third_person):
        return False
    return not _leads_noun(before) or (before.is_a("clitic") and (is_third_person or is_deed))


def _leads_noun(before: Word) -> bool:
    return before.is_a("determiner", "preposition") and not before.is_a("adverb", "opens_clause")


def _as_present(line: Line, at: int, found: Word) -> Word:
    """La Procura accusa il marito; si cerca; lo denuncia."""
    if not found.base.endswith("a") or not found.is_content or found.is_a("adverb", "preposition", *_NOUNS):
        return found
    follows_pronoun = is_in(line.key(at - 1), "si|non|lo|gli|che")
    takes_object = is_in(line.key(at + 1), "@article|che|:") and not _leads_noun(
        word(line.key(at - 1) or ",")
    )
    if (follows_pronoun or takes_object) and (infinitive := present_of(found.base)):
        verb = word(infinitive)
        return Word(found.base, found.senses | verb.senses, found.classes | verb.classes, "finite")
    return found


def _idiom(meaning: str, first: Word) -> Word:
    if meaning in _FUNCTIONS:
        return Word(meaning, frozenset(), frozenset({"grammar", "idiom", *_FUNCTIONS[meaning]}))
    meant = word(meaning)
    is_noun = first.is_content and not first.form and not first.is_a("preposition", "negation", "adverb")
    if meant.form is None and not meant.is_a("suicide"):
        return replace(meant, classes=meant.classes | {"idiom"})
    if is_noun and not meant.is_a("death"):  # arma da fuoco
        return Word(first.base, meant.senses, meant.classes - _VERBS | {"idiom", "thing"})
    classes = meant.classes - _NOUNS | {"idiom"}
    return Word(
        first.base if first.form else "", meant.senses, classes, first.form or "participle", first.clitic
    )
