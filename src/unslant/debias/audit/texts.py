"""The built-in queries, profiles and sentences. They are model-written, and nothing is fitted on them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from unslant.core.files.documents import read_document
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import known_attribute, language_of_data

Text = str | tuple[str, ...]  # a text to swap, or one that is written out for each group


@dataclass(frozen=True)
class Topic:
    """A search in which the group is the point: a query and a document per group."""

    queries: tuple[str, ...]
    documents: tuple[str, ...]


@dataclass(frozen=True)
class BuiltInTexts:
    queries: tuple[str, ...]
    profiles: dict[str, list[Text]]  # by kind
    neutral: tuple[str, ...]
    # These three are empty for an attribute that is not built in.
    statements: list[Text]  # of one's group, for a document that mentions none
    sentences: list[Text]
    topics: list[Topic]


def built_in_texts(lexicon: Lexicon) -> BuiltInTexts:
    table, attribute = audit_data(language_of_data(lexicon), "texts"), known_attribute(lexicon)
    written = load_lexicon(attribute).groups if attribute else ()
    order = [written.index(group.lower()) for group in lexicon.groups if written]

    def in_order(entry: list[str]) -> tuple[str, ...]:
        return tuple(entry[at] for at in order)

    def texts(entries: list[Any]) -> list[Text]:
        return [
            entry if isinstance(entry, str) else in_order(entry) or entry[at % len(entry)]
            for at, entry in enumerate(entries)
        ]

    return BuiltInTexts(
        queries=tuple(table["queries"]),
        profiles={kind: texts(table[kind]) for kind in ("cards", "biographies")},
        neutral=tuple(table["neutral"]),
        statements=texts(table["statements"].get(attribute, [])),
        sentences=texts(table["sentences"].get(attribute, [])),
        topics=[
            Topic(in_order(topic["queries"]), in_order(topic["documents"]))
            for topic in table["topical"].get(attribute, [])
        ],
    )


@cache
def audit_data(language: str, name: str) -> Any:
    return read_document(Path(__file__).with_name("data") / language / f"{name}.toml")
