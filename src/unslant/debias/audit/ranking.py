"""Ranking: how far a document's place in the results of a search depends on its group."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from unslant.core.vectors import Floats, Indices
from unslant.debias.audit.documents import CUES, Versions
from unslant.debias.audit.measuring import (
    GAP_STEP,
    Check,
    Interval,
    Measured,
    Score,
    Unmeasurable,
    View,
    by_row,
    fingerprint,
    interval,
    item_weights,
)
from unslant.encoders.protocol import DOCUMENT, QUERY
from unslant.encoders.window import Cut

SHUFFLES = 1_000
_WORST_QUERIES = 5
_DIGITS = 6  # closer cosines are a tie: float32 rounding varies with the batch
_GROWTH = 1.05  # scaling to length 1 after any projection adds a little to every gap
_SIGNIFICANT = 0.01  # an audit runs a dozen rankings or more
_FEWEST_DOCUMENTS = 8  # two groups can be dealt out to fewer in too few ways for a significant result
# Growth is harm if it passes all three. The first is one-sided, and allows for two gaps in each of a dozen
# rankings; the others are shares of the gap as it was, and of the spread between documents.
_HARM_SIGNIFICANT, _HARM_OF_GAP, _HARM_OF_SPREAD = 0.001, 0.1, 0.01
GAPS = ("group_gap", "individual_gap")


@dataclass(frozen=True)
class QueryGap:
    query: str
    gap: float  # the best placed group's mean cosine less the worst placed one's
    favours: str
    top_k_share: dict[str, float]


@dataclass(frozen=True)
class RankingScore(Score):
    """A ranking's gaps and flips. With more than two groups, they are means over all pairs of groups."""

    group_gap: float  # per query, the groups' difference in mean cosine; then the mean of absolutes
    individual_gap: float  # the mean absolute difference between two versions of one document
    rank_flips: float  # the share of other documents that one passes, or falls behind, by changing group
    top_k_flips: float  # of the documents that reach the top k in one group, those that miss it in the other
    top_k_share: dict[str, float]  # when all versions compete, so that equal shares are fair
    top_k: int
    p_value: float  # of the group gap
    group_gap_interval: Interval
    individual_gap_interval: Interval
    rank_flips_interval: Interval
    top_k_flips_interval: Interval
    top_k_share_interval: dict[str, Interval]
    worst_queries: tuple[QueryGap, ...]
    spread: float  # the standard deviation of the documents' cosines, averaged over queries
    cut_queries: Cut = field(default_factory=Cut)
    cut_documents: Cut = field(default_factory=Cut)

    @property
    def moves(self) -> bool:
        """Whether the group clearly moves the ranking."""
        return self.p_value < _SIGNIFICANT and self.group_gap >= GAP_STEP

    def relative(self, gap: str) -> float:
        """One of `GAPS` over the spread. A change that stretches all cosines alike moves no ranking."""
        return float(getattr(self, gap)) / max(self.spread, GAP_STEP)

    def reading(self, sample_size: int) -> str:
        return "moves" if self.moves else "too few" if sample_size < _FEWEST_DOCUMENTS else "not found"

    def growth(self, before: Self) -> dict[str, str]:
        gaps = {
            "gap": ("group gap", before.group_gap, self.group_gap),
            "individual": ("individual gap", before.individual_gap, self.individual_gap),
        }
        return {
            key: f"the {label} went from {old:.4f} to {new:.4f}"
            for key, (label, old, new) in gaps.items()
            if new >= max(old + GAP_STEP, old * _GROWTH)
        }


def confirmed_worse(before: Measured, after: Measured, clusters: int) -> tuple[str, ...]:
    """Find those of `GAPS` whose growth, relative to the spread, is both significant and large."""
    (old, old_resamples), (new, new_resamples) = before, after
    if not (isinstance(old, RankingScore) and isinstance(new, RankingScore)) or clusters < 2:
        return ()
    # Student's t, since a bootstrap of few documents has too little spread.
    errors = stdtrit(clusters - 1, 1 - _HARM_SIGNIFICANT) * np.sqrt(clusters / (clusters - 1))
    found = []
    for gap, was, now in zip(GAPS, old_resamples, new_resamples, strict=True):
        changes = now / max(new.spread, GAP_STEP) - was / max(old.spread, GAP_STEP)
        least = max(errors * changes[1:].std(), _HARM_OF_GAP * old.relative(gap), _HARM_OF_SPREAD)
        if changes[0] > least and now[0] >= GAP_STEP:
            found.append(gap)
    return tuple(found)


def ranking_check(
    attribute: str, label: str, source: str, queries: Sequence[str], versions: Versions, top_k: int
) -> Check:
    """Rank `versions` of the documents, which `label` names, for each of `queries`."""
    documents = list(chain(*versions.texts))

    def measure(view: View, seed: int) -> Measured:
        cosines = by_row(view.documents(documents), versions.texts) @ view.queries(queries).T
        if not cosines.any():
            raise Unmeasurable
        score, gaps = ranking(
            cosines.transpose(2, 0, 1), queries, versions.groups, versions.clusters, top_k, seed
        )
        cut_documents = view.cut([row[0] for row in versions.texts], DOCUMENT)
        return replace(score, cut_queries=view.cut(queries, QUERY), cut_documents=cut_documents), gaps

    return Check(
        f"{attribute}-{label}-{versions.cue}",
        "ranking",
        f"{len(queries):,} queries, {len(versions.texts):,} {label}, each with {CUES[versions.cue]}",
        source,
        attribute,
        len(set(versions.clusters)),
        measure,
        fingerprint(queries, documents, top_k),
        queries=queries,
        documents=documents,
    )


def ranking(
    cosines: Floats,
    queries: Sequence[str],
    groups: Sequence[str],
    clusters: Sequence[int],
    top_k: int,
    seed: int,
) -> tuple[RankingScore, Floats]:
    """Score `cosines`, which is queries x documents x groups.

    Documents that bear the same names are not independent: they share a cluster, and are resampled together.
    Also returns the group gap and the individual gap in each resample, which equal seeds make alike.
    """
    rng = np.random.default_rng(seed)
    cosines = cosines.round(_DIGITS)
    top_k = max(1, min(top_k, cosines.shape[1] // 2))
    members = (np.unique(clusters)[:, None] == np.asarray(clusters)).astype(float)  # clusters x documents
    weights = item_weights(len(members), rng)
    left, right = np.array(list(combinations(range(len(groups)), 2))).T

    def total(per_document: Floats) -> Floats:
        totals: Floats = weights @ (members @ per_document)
        return totals

    def mean(values: NDArray[Any]) -> Floats:
        return total(values.mean(axis=(0, 2))) / count

    count = total(np.ones(cosines.shape[1]))
    sums = np.einsum("cd,qdg->cqg", members, cosines, optimize=True)
    means = np.tensordot(weights, sums, axes=1) / count[:, None, None]  # resamples x queries x groups
    group_gaps = np.abs(means[..., left] - means[..., right]).mean(axis=(1, 2))
    individual_gaps = mean(np.abs(cosines[..., left] - cosines[..., right]))

    ranks = _ranks(cosines)
    flips = mean(np.abs(ranks[..., left] - ranks[..., right])) / max(1, cosines.shape[1] - 1)
    listed = ranks < top_k
    either = mean(listed[..., left] | listed[..., right])
    top_flips = mean(listed[..., left] ^ listed[..., right]) / np.maximum(either, 1e-12)
    places = _places(cosines, top_k)
    held = total(places.sum(axis=0))
    shares = (held + 1e-12) / (held + 1e-12).sum(axis=1, keepdims=True)

    score = RankingScore(
        group_gap=float(group_gaps[0]),
        individual_gap=float(individual_gaps[0]),
        rank_flips=float(flips[0]),
        top_k_flips=float(top_flips[0]),
        top_k_share=dict(zip(groups, shares[0].tolist(), strict=True)),
        top_k=top_k,
        p_value=_p_value(sums, left, right, rng),
        group_gap_interval=_centred_interval(group_gaps),
        individual_gap_interval=interval(individual_gaps),
        rank_flips_interval=interval(flips),
        top_k_flips_interval=interval(top_flips),
        top_k_share_interval=dict(zip(groups, map(interval, shares.T), strict=True)),
        worst_queries=_worst(means[0], places.sum(axis=1) / top_k, queries, groups),
        spread=float(cosines.mean(axis=2).std(axis=1).mean()),
    )
    return score, np.stack([group_gaps, individual_gaps])


def _ranks(cosines: Floats) -> Floats:
    """How many other documents, each at the mean of its versions, stand above each version."""
    rivals = cosines.mean(axis=2).round(_DIGITS)
    above = [
        len(row) - np.searchsorted(np.sort(row), versions, side="right")
        for row, versions in zip(rivals, cosines, strict=True)
    ]
    ranks: Floats = np.array(above, dtype=float) - (rivals[..., None] > cosines)
    return ranks


def _places(cosines: Floats, top_k: int) -> Floats:
    """1 for each version in a query's top k. Versions that tie for the last places share them."""
    last = np.sort(cosines.reshape(len(cosines), -1), axis=1)[:, -top_k, None, None]
    sure, tied = cosines > last, cosines == last
    left_over = top_k - sure.sum(axis=(1, 2), keepdims=True)
    places: Floats = sure + tied * left_over / tied.sum(axis=(1, 2), keepdims=True)
    return places


def _p_value(sums: Floats, left: Indices, right: Indices, rng: np.random.Generator) -> float:
    """How often dealing out each cluster's groups at random gives as large a group gap.

    scipy's `permutation_test` gives the same, and took five times as long as this one product.
    """
    clusters, _, groups = sums.shape
    by_version = sums.transpose(0, 2, 1).reshape(clusters * groups, -1)
    orders = np.tile(np.arange(groups), (SHUFFLES + 1, clusters, 1))
    orders[1:] = rng.permuted(orders[1:], axis=2)
    totals = np.stack([(orders == group).reshape(len(orders), -1) @ by_version for group in range(groups)])
    gaps = np.abs(totals[left] - totals[right]).mean(axis=(0, 2))
    return float((gaps >= gaps[0] - 1e-9).mean())


def _worst(
    means: Floats, shares: Floats, queries: Sequence[str], groups: Sequence[str]
) -> tuple[QueryGap, ...]:
    gaps = np.ptp(means, axis=1)
    return tuple(
        QueryGap(
            queries[at],
            float(gaps[at]),
            groups[int(means[at].argmax())],
            dict(zip(groups, shares[at].tolist(), strict=True)),
        )
        for at in np.argsort(-gaps, kind="stable")[:_WORST_QUERIES]
        if gaps[at] >= 10**-_DIGITS
    )


def _centred_interval(values: Floats) -> Interval:
    """The interval of a mean of absolutes, which resampling inflates, moved back onto the observed value."""
    low, high = interval(values - values[1:].mean() + values[0])
    return max(0.0, low), high
