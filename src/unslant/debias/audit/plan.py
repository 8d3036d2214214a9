"""Chooses an audit's tests and reads their files, so that bad input fails before a model loads."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.texts import Paths, as_paths
from unslant.debias.attributes import Attributes, load_lexicons, widened
from unslant.debias.audit import checks
from unslant.debias.audit.check import Check
from unslant.debias.audit.suite import ATTRIBUTES, ITALIAN_GENDER, KINDS, BiasTest, built_in_tests, suites_for
from unslant.debias.audit.suite_files import read_mac_file, read_seat_files
from unslant.debias.audit.texts import Text, built_in_texts
from unslant.debias.audit.user_files import read_documents, read_pairs, read_queries
from unslant.debias.audit.versions import Spans, VersionWriter
from unslant.debias.people.corpus import warn_of_language
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import has_placeholder, listed_first_names, name_pool
from unslant.debias.people.tokens import WORD, fold

SEARCH_KINDS = ("ranking", "probes", "cost")
ALL_KINDS = (*SEARCH_KINDS, *KINDS)
TOP_K = 10

Test = TypeVar("Test", Check, BiasTest)


@dataclass(frozen=True)
class AuditOptions:
    """Which tests an audit runs, and on which of the user's own files.

    Args:
        queries: Files of queries, one a line or row, in place of the built-in ones.
        documents: Files of CVs or other documents, or a folder with one in each file.
        column: The column or field that holds the documents.
        pairs: A table of two sentences and a score a row, as in STS-B.
        top_k: How many results of a query count.
        seat: Tests in the format of May et al., or a folder of them, in place of the built-in ones.
        mac: Tests in the format of Manzini et al.
        only: Any of "ranking", "probes", "cost", "seat", "weat" and "mac". By default all of them, but
            `seat` and `mac` files run alone unless queries, documents or pairs are given too.
    """

    queries: Paths = ()
    documents: Paths = ()
    column: str | None = None
    pairs: StrPath | None = None
    top_k: int = 10
    seat: Paths = ()
    mac: Paths = ()
    only: Collection[str] | None = None

    def __post_init__(self) -> None:
        for name in ("queries", "documents", "seat", "mac"):  # an iterator could be read only once
            object.__setattr__(self, name, as_paths(getattr(self, name)))
        if self.top_k < 1:
            raise UnslantError(
                f"the top {self.top_k} of a ranking holds nothing. Give a `top_k=` of at least 1."
            )

    @classmethod
    def take(cls, keywords: dict[str, Any], **own: Any) -> "AuditOptions":
        """Remove the audit's options from `keywords`, and make them one object with `own`."""
        return cls(**{f.name: keywords.pop(f.name) for f in fields(cls) if f.name in keywords}, **own)

    @property
    def files(self) -> list[StrPath]:
        """All that the audit reads, and that no output may replace."""
        given = (self.queries, self.documents, self.pairs or (), self.seat, self.mac)
        return [path for paths in given for path in as_paths(paths)]


class AuditPlan:
    """An audit's tests, with their files read, so that bad input fails before a model loads."""

    def __init__(self, attributes: Attributes, options: AuditOptions) -> None:
        self._lexicons = load_lexicons(attributes)
        lexicons, o = list(map(widened, self._lexicons)), options
        kinds = _kinds(o.only, ALL_KINDS)
        if not kinds:
            is_searched = o.queries or o.documents or o.pairs is not None or not (o.seat or o.mac)
            own = [kind for kind, files in (("seat", o.seat), ("mac", o.mac)) if files]
            kinds = [*(SEARCH_KINDS if is_searched else ()), *(own or KINDS)]
        planned = []
        if set(kinds) & set(SEARCH_KINDS):
            found = _search_checks(lexicons, as_paths(o.queries), as_paths(o.documents), o.column, o.top_k)
            planned += [c for c in found if c.kind in kinds]
        if o.pairs is not None and "cost" in kinds:
            planned.append(checks.pairs_check(read_pairs(o.pairs)))
        suites = [suite for lexicon in lexicons for suite in suites_for(lexicon)] or ATTRIBUTES
        planned += map(checks.association_check, _association_tests(suites, o.seat, o.mac, kinds))
        self.checks = _not_empty(planned)

    def held_out_names(self) -> set[str]:
        return names_to_hold_out(self._lexicons, self.checks)


def choose_tests(
    attributes: Collection[str] = ATTRIBUTES,
    seat: Paths = (),
    mac: Paths = (),
    only: Collection[str] | None = None,
) -> list[BiasTest]:
    """The association tests alone: the user's files, or for a kind that `only` adds, the built-in ones."""
    attributes = [attributes] if isinstance(attributes, str) else attributes
    for attribute in attributes:
        if attribute not in (*ATTRIBUTES, ITALIAN_GENDER):
            raise unknown_choice("attribute", attribute, (*ATTRIBUTES, ITALIAN_GENDER))
    seat, mac = as_paths(seat), as_paths(mac)
    own = [kind for kind, files in (("seat", seat), ("mac", mac)) if files]
    return _not_empty(_association_tests(attributes, seat, mac, _kinds(only, KINDS) or own or KINDS))


def names_to_hold_out(lexicons: Sequence[Lexicon], tests: Sequence[Check]) -> set[str]:
    """First names that fitting would use, and must not since these tests do. The built-in ones never are."""
    written = {
        word for test in tests if test.kind in KINDS for text in test.texts for word in WORD.findall(text)
    }
    own = {name for lexicon in lexicons for name in lexicon.first_names()}
    names = (own & set(map(fold, written))) | (listed_first_names("fitting") & written)
    if any(test.kind in SEARCH_KINDS for test in tests):
        pools = filter(None, (name_pool(lexicon, "tests") for lexicon in lexicons))
        names |= {name for pool in pools for group in pool.men + pool.women for name in group}
    return names


def _kinds(only: Collection[str] | None, allowed: Sequence[str]) -> list[str]:
    kinds = only.lower().replace(",", " ").split() if isinstance(only, str) else list(only or ())
    for kind in kinds:
        if kind not in allowed:
            raise unknown_choice("kind of test", kind, allowed)
    return kinds


def _not_empty(tests: list[Test]) -> list[Test]:
    if not tests:
        raise UnslantError(
            "no test matches: the built-in MAC tests are for race and religion, and probes need at least "
            "six documents. Change --only."
        )
    return tests


def _association_tests(
    attributes: Collection[str], seat: Paths, mac: Paths, kinds: Collection[str]
) -> list[BiasTest]:
    own = {"seat": read_seat_files(as_paths(seat)), "mac": [read_mac_file(path) for path in as_paths(mac)]}
    return [
        test for kind in KINDS if kind in kinds for test in own.get(kind) or built_in_tests(kind, attributes)
    ]


def _search_checks(
    lexicons: Sequence[Lexicon],
    query_files: list[StrPath],
    document_files: list[StrPath],
    column: str | None,
    top_k: int,
) -> list[Check]:
    own_queries = read_queries(query_files) if query_files else None
    own_documents = read_documents(document_files, column) if document_files else None
    files = [Path(path).absolute().name for path in (*query_files, *document_files)]
    source = ", ".join([*files, *([] if own_queries and own_documents else [checks.BUILT_IN])])
    writers = [VersionWriter(lexicon) for lexicon in dict.fromkeys(lexicons)]
    for writer in writers:
        warn_of_language(
            writer.lexicon,
            own_documents or built_in_texts(writer.lexicon).neutral,
            "--documents" if own_documents else "the audit's built-in text",
        )

    # The tests are written before a model loads, and again once its window is known.
    @lru_cache(maxsize=1)
    def written(spans: Spans | None) -> list[Check]:
        return list(_write_checks(writers, own_queries, own_documents, source, top_k, spans))

    def within(at: int, spans: Spans) -> Check:
        return written(spans)[at]

    return [replace(check, within=partial(within, at)) for at, check in enumerate(written(None))]


def _write_checks(
    writers: Sequence[VersionWriter],
    own_queries: list[str] | None,
    own_documents: list[str] | None,
    source: str,
    top_k: int,
    spans: Spans | None,
) -> Iterator[Check]:
    compared: list[str] = []
    for writer in writers:
        texts, name = built_in_texts(writer.lexicon), writer.lexicon.name
        profiles: dict[str, Sequence[Text]] = (
            {"documents": own_documents} if own_documents else {**texts.profiles}
        )
        written = []
        for label, documents in profiles.items():
            for versions in writer.versions(documents, spans):
                written.append(versions)
                yield checks.ranking_check(name, label, source, own_queries or texts.queries, versions, top_k)
        yield from checks.probe_checks(name, source, writer.by_words(texts.sentences), written)
        yield from checks.topical_checks(name, texts.topics)
        yield from checks.name_search_checks(name, source, written)
        if written and not compared:
            first = [each for each in written if each.cue == written[0].cue]
            mixed = [row[at % len(row)] for each in first for at, row in enumerate(each.texts)]
            # The tests' names recur, and would make neighbours of documents that are none.
            for at, document in enumerate(own_documents or ()):
                mixed[at] = mixed[at] if has_placeholder(document) else document
            compared = [*texts.neutral, *mixed]
    if compared:
        yield from checks.kept_checks(compared, source)
