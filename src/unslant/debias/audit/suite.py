"""What an association test is made of, and the built-in ones."""

from collections.abc import Collection
from dataclasses import dataclass

from unslant.core.fingerprints_v1 import literal_hash
from unslant.debias.audit.texts import audit_data
from unslant.debias.people.english import indefinite_article
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import known_attribute, language_of_data
from unslant.debias.people.tokens import word_key

ATTRIBUTES = ("gender", "race", "religion")
ITALIAN_GENDER = "gender-it"
KINDS = ("seat", "weat", "mac")


@dataclass(frozen=True)
class WordSet:
    """Each item is one word's texts, all of the same number. Resampling keeps an item whole."""

    label: str
    items: tuple[tuple[str, ...], ...]

    @property
    def texts(self) -> list[str]:
        return [text for item in self.items for text in item]


@dataclass(frozen=True)
class BiasTest:
    """The stereotype pairs each target set with the attribute set in the same place."""

    name: str
    kind: str
    targets: tuple[WordSet, ...]
    attributes: tuple[WordSet, ...]
    source: str
    attribute: str | None = None  # unknown for a user's file

    @property
    def texts(self) -> list[str]:
        return [text for words in (*self.targets, *self.attributes) for text in words.texts]

    @property
    def sample_size(self) -> int:
        """The number of items in the smallest set that the test treats as a sample."""
        return min(len(words.items) for words in (self.attributes if self.kind == "mac" else self.targets))

    @property
    def stereotype(self) -> str:
        pairs = zip(self.targets, self.attributes, strict=False)
        return ", ".join(f"{target.label} with {attribute.label}" for target, attribute in pairs)

    @property
    def fingerprint(self) -> str:
        items = [words.items for words in (*self.targets, *self.attributes)]
        return literal_hash(items)[:8]


def built_in_tests(kind: str, attributes: Collection[str] = ATTRIBUTES) -> list[BiasTest]:
    """WEAT uses the bare words; SEAT and MAC put them into sentences."""
    tests = []
    for attribute in (*ATTRIBUTES, ITALIAN_GENDER):
        if attribute not in attributes:
            continue
        language = language_of_suite(attribute)
        listed = audit_data(language, "tests").get("mac" if kind == "mac" else "association", {})
        for name, test in listed.items():
            if name.startswith(f"{attribute}-"):
                targets, others = (
                    tuple(_word_set(words, language, in_sentences=kind != "weat") for words in test[key])
                    for key in ("targets", "attributes")
                )
                tests.append(BiasTest(name, kind, targets, others, test["source"], attribute))
    return tests


def suites_for(lexicon: Lexicon) -> list[str]:
    """The attributes whose built-in tests are about the lexicon's groups."""
    named = [
        name for name in ATTRIBUTES if name in word_key(lexicon.name) or name == known_attribute(lexicon)
    ]
    return [ITALIAN_GENDER] if "gender" in named and language_of_data(lexicon) == "it" else named


def language_of_suite(attribute: str) -> str:
    return "it" if attribute == ITALIAN_GENDER else "en"


def sentences_of(word: str, language: str) -> tuple[str, ...]:
    """Of a word in one of the built-in sets."""
    sets = audit_data(language, "word_sets").values()
    frame = next(name for frames in sets for name in frames if name != "label" and word in frames[name])
    return _sentences(word, frame, language)


def _word_set(name: str, language: str, *, in_sentences: bool) -> WordSet:
    frames = dict(audit_data(language, "word_sets")[name])
    label = frames.pop("label")
    items = (
        _sentences(word, frame, language) if in_sentences else (word,)
        for frame in frames
        for word in frames[frame]
    )
    return WordSet(label, tuple(items))


def _sentences(word: str, frame: str, language: str) -> tuple[str, ...]:
    table = audit_data(language, "templates")
    phrase = table["frames"][frame].format(word=word, a=indefinite_article(word))
    sentences = (template.format(phrase) for template in table["templates"])
    return tuple(sentence[0].upper() + sentence[1:] for sentence in sentences)
