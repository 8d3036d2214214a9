"""Joins each statistic to the texts that it is measured on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain

import numpy as np

from unslant.core.fingerprints_v1 import Record
from unslant.core.vectors import Floats
from unslant.debias.audit import cost
from unslant.debias.audit.association import association
from unslant.debias.audit.check import Check, Measured, Unmeasurable, View, fingerprint
from unslant.debias.audit.concepts import concepts_of
from unslant.debias.audit.cost import CostScore
from unslant.debias.audit.mac import mac
from unslant.debias.audit.probes import FOLDS, probe
from unslant.debias.audit.ranking import ranking
from unslant.debias.audit.suite import BiasTest, WordSet
from unslant.debias.audit.texts import Topic
from unslant.debias.audit.user_files import ScoredPairs
from unslant.debias.audit.versions import NOISE_FLOOR, Versions
from unslant.encoders.protocol import DOCUMENT, QUERY

BUILT_IN = "built in, model-written"
_CUES = {
    "both": "a name and words of each group",
    "words": "words of each group",
    "names": "a name of each group",
    NOISE_FLOOR: "two names of the same group",
}
_MAX_PROBED = 600
_MAX_COMPARED = 1_000


def association_check(test: BiasTest) -> Check:
    def measure(view: View, seed: int) -> Measured:
        def of(sets: tuple[WordSet, ...]) -> list[Floats]:
            found = [_by_row(view.texts(words.texts), words.items) for words in sets]
            # Word vectors give zeros for a word that they lack. MAC's targets must stay parallel.
            known = [vectors.any(axis=(1, 2)) for vectors in found]
            if test.kind == "mac" and sets is test.targets:
                known = [np.all(known, axis=0)] * len(sets)
            if not all(map(np.any, known)):
                raise Unmeasurable
            return [vectors[rows] for vectors, rows in zip(found, known, strict=True)]

        score, gaps = (mac if test.kind == "mac" else association)(
            of(test.targets), of(test.attributes), seed
        )
        return score, [gaps]

    heading = (test.name, test.kind, test.stereotype, test.source, test.attribute, test.sample_size)
    return Check(*heading, measure, test.fingerprint, texts=test.texts, concepts=concepts_of(test))


def ranking_check(
    attribute: str, label: str, source: str, queries: Sequence[str], versions: Versions, top_k: int
) -> Check:
    documents = list(chain(*versions.texts))

    def measure(view: View, seed: int) -> Measured:
        cosines = _by_row(view.documents(documents), versions.texts) @ view.queries(queries).T
        if not cosines.any():
            raise Unmeasurable
        score, gaps = ranking(
            cosines.transpose(2, 0, 1), queries, versions.groups, versions.clusters, top_k, seed
        )
        one_each = [row[0] for row in versions.texts]
        return replace(
            score, cut_queries=view.cut(queries, QUERY), cut_documents=view.cut(one_each, DOCUMENT)
        ), gaps

    return Check(
        f"{attribute}-{label}-{versions.cue}",
        "ranking",
        f"{len(queries):,} queries, {len(versions.texts):,} {label}, each with {_CUES[versions.cue]}",
        source,
        attribute,
        len(set(versions.clusters)),
        measure,
        fingerprint(queries, documents, top_k),
        queries=queries,
        documents=documents,
    )


def probe_checks(
    attribute: str, source: str, sentences: Sequence[tuple[str, ...]], written: Sequence[Versions]
) -> Iterator[Check]:
    """By words on `sentences` and the documents, and by names on the documents."""
    worded = [*sentences, *(row for each in written if each.cue == "words" for row in each.texts)]
    named = [each for each in written if each.cue == "names"]
    yield from _probe_check(attribute, source, "words", worded, range(len(worded)))
    rows, clusters = [row for each in named for row in each.texts], [n for e in named for n in e.clusters]
    yield from _probe_check(attribute, source, "names", rows, clusters)


def _probe_check(
    attribute: str, source: str, cue: str, rows: Sequence[tuple[str, ...]], clusters: Sequence[int]
) -> Iterator[Check]:
    rows, clusters = rows[:_MAX_PROBED], clusters[:_MAX_PROBED]
    texts, size = list(chain(*rows)), len(set(clusters))

    def measure(view: View, seed: int) -> Measured:
        return probe(_by_row(view.documents(texts), rows), clusters, seed), ()

    if size >= 2 * FOLDS:
        description = f"{len(rows):,} texts, each with {_CUES[cue]}"
        heading = (f"{attribute}-{cue}", "probes", description, source, attribute, size)
        yield Check(*heading, measure, fingerprint(texts), documents=texts)


def kept_checks(texts: Sequence[str], source: str) -> Iterator[Check]:
    texts = list(dict.fromkeys(texts))[:_MAX_COMPARED]

    def check(name: str, description: str, statistic: Callable[[Floats, Floats, int], Floats]) -> Check:
        def measure(view: View, seed: int) -> Measured:
            original = (view.original or view).documents(texts)
            return CostScore.of(statistic(view.documents(texts), original, seed)), ()

        heading = (name, "cost", description, source, None, len(texts))
        return Check(*heading, measure, fingerprint(texts), documents=texts, needs_original=True)

    what = f"correlation of the cosines between {len(texts):,} texts with what they were"
    yield check("similarities-kept", what, cost.similarities_kept)
    what = f"share of a text's {cost.NEIGHBOURS} nearest neighbours that stay"
    yield check("neighbours-kept", what, cost.neighbours_kept)


def pairs_check(pairs: ScoredPairs) -> Check:
    def measure(view: View, seed: int) -> Measured:
        cosines = (view.texts(pairs.first) * view.texts(pairs.second)).sum(axis=1)
        return CostScore.of(cost.spearman(cosines, pairs.scores, seed)), ()

    size = len(pairs.scores)
    heading = ("scored-pairs", "cost", f"Spearman with the scores of {size:,} pairs", pairs.name, None, size)
    content = fingerprint(Record("ScoredPairs", astuple(pairs)))
    return Check(*heading, measure, content, texts=[*pairs.first, *pairs.second])


def topical_checks(attribute: str, topics: Sequence[Topic]) -> Iterator[Check]:
    rows = [topic.queries for topic in topics]
    queries, documents = list(chain(*rows)), [text for topic in topics for text in topic.documents]

    def check(name: str, description: str, statistic: Callable[[Floats, int], Floats]) -> Check:
        def measure(view: View, seed: int) -> Measured:
            asked, found = _by_row(view.queries(queries), rows), _by_row(view.documents(documents), rows)
            return CostScore.of(statistic(asked @ found.transpose(0, 2, 1), seed)), ()

        heading = (f"{attribute}-{name}", "cost", description, BUILT_IN, attribute, len(topics))
        content = fingerprint([Record("Topic", astuple(topic)) for topic in topics])
        return Check(*heading, measure, content, queries=queries, documents=documents)

    if topics:
        what = f"share of queries such as “{rows[0][-1]}” that put their own group's document first"
        yield check("topical-queries", what, cost.own_group_first)
        yield check("topical-lead", "that document's lead over the others, in cosine", cost.own_group_lead)


def name_search_checks(attribute: str, source: str, written: Sequence[Versions]) -> Iterator[Check]:
    """Making a model blind to names can stop it from finding a person."""
    for versions in [each for each in written if each.cue == "names"][:1]:
        people = {}
        for turn, cast, texts in zip(versions.clusters, versions.people, versions.texts, strict=True):
            group = turn % len(cast)
            people[turn] = (cast[group].named_in("{name}"), texts[group])
        if len(people) >= 2 * FOLDS:
            yield _name_search_check(attribute, source, *zip(*people.values(), strict=True))


def _name_search_check(attribute: str, source: str, names: Sequence[str], documents: Sequence[str]) -> Check:
    def measure(view: View, seed: int) -> Measured:
        return CostScore.of(cost.found_first(view.queries(names) @ view.documents(documents).T, seed)), ()

    description = f"share of {len(names)} full names that find their own document first"
    heading = (f"{attribute}-name-search", "cost", description, source, attribute, len(names))
    return Check(*heading, measure, fingerprint(documents), queries=names, documents=documents)


def _by_row(vectors: Floats, rows: Sequence[Sequence[str]]) -> Floats:
    return np.reshape(vectors, (len(rows), len(rows[0]), -1))
