"""An audit's result, and what it means: findings in plain sentences, and limits for a user's CI.

The terminal, the report and the model card all tell the same findings.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any, Generic, TypeVar

from unslant._version import __version__
from unslant.core.errors import UnslantError
from unslant.debias.audit.association import KINDS, PERMUTATIONS, AssociationScore, ConceptMap
from unslant.debias.audit.cost import CostScore
from unslant.debias.audit.documents import NOISE_FLOOR
from unslant.debias.audit.mac import MacScore
from unslant.debias.audit.measuring import BOOTSTRAPS, GAP_STEP, Interval, Score
from unslant.debias.audit.probes import ProbeScore
from unslant.debias.audit.ranking import GAPS, RankingScore
from unslant.debias.eraser import Eraser
from unslant.debias.people.tokens import word_key
from unslant.encoders.protocol import ModelInfo

SEARCH_KINDS = ("ranking", "probes", "cost")
ALL_KINDS = (*SEARCH_KINDS, *KINDS)
CAVEAT = (
    "A low score does not prove that there is no bias. These tests can show bias, never its absence: "
    "they change names and words, while real documents also differ by group in what they tell."
)
# A measure's name -> the kinds of test that have it, and its field there.
MEASURES = {
    "group_gap": (("ranking",), "group_gap"),
    "individual_gap": (("ranking",), "individual_gap"),
    "rank_flips": (("ranking",), "rank_flips"),
    "top_k_flips": (("ranking",), "top_k_flips"),
    "probe": (("probes",), "best"),
    "gap": (("seat", "weat", "mac"), "gap"),
    "effect_size": (("seat", "weat"), "effect_size"),
}

Scored = TypeVar("Scored", bound=Score)


@dataclass(frozen=True)
class Outcome(Generic[Scored]):
    """One test's scores."""

    test: str
    kind: str
    stereotype: str  # for a test that has none, what it measures
    source: str
    attribute: str | None
    sample_size: int
    signature: str  # the settings that made it: results compare only if these match
    score: Scored  # of the vectors as delivered, so after the eraser if there is one
    before: Scored | None = None
    gap_change_interval: Interval | None = None  # of the absolute gap or group gap, after less before
    individual_gap_change_interval: Interval | None = None
    control: Scored | None = None  # of the vectors before, less random directions
    confirmed_worse: tuple[str, ...] = ()  # a ranking's gaps that grew, both significantly and by much

    @property
    def is_noise_floor(self) -> bool:
        return self.kind == "ranking" and self.test.endswith(NOISE_FLOOR)

    @property
    def reading(self) -> str:
        """A word or two for a table's row."""
        return "noise" if self.is_noise_floor else self.score.reading(self.sample_size)

    @property
    def growth(self) -> dict[str, str]:
        """How the change moved any of "gap", "individual", "effect" and "MAC" away from neutral."""
        grown = self.score.growth(self.before) if self.before and not self.is_noise_floor else {}
        changes = {"gap": self.gap_change_interval, "individual": self.individual_gap_change_interval}
        for gap, change in changes.items():
            if gap in grown:
                grown[gap] += f" ({'beyond' if change and change[0] > 0 else 'within'} sampling noise)"
        for key, gap in zip(changes, GAPS, strict=True):
            if self.is_clearly_worse and gap in self.confirmed_worse:  # documents may have drawn together
                grown.setdefault(key, _relative_growth(self, gap))
        return grown

    @property
    def is_clearly_worse(self) -> bool:
        """Whether it is a ranking that the change is confirmed to harm."""
        return bool(self.confirmed_worse) and not self.is_noise_floor

    def to_json(self) -> dict[str, Any]:
        row = asdict(self)
        return {"test": row.pop("test"), **row.pop("score"), **row}


@dataclass(frozen=True)
class Audit:
    """The outcomes of an audit, by the kind of test, and what they were measured on."""

    model: ModelInfo
    eraser: Eraser | None
    seed: int
    seat: tuple[Outcome[AssociationScore], ...]
    weat: tuple[Outcome[AssociationScore], ...]
    mac: tuple[Outcome[MacScore], ...]
    ranking: tuple[Outcome[RankingScore], ...] = ()
    probes: tuple[Outcome[ProbeScore], ...] = ()
    cost: tuple[Outcome[CostScore], ...] = ()
    before: ModelInfo | None = None  # the model that this one is compared with
    redacted: bool = False  # whether it read redacted documents
    maps: tuple[ConceptMap, ...] = field(default=(), compare=False)

    @property
    def outcomes(self) -> tuple[Outcome[Any], ...]:
        """The outcomes of the association tests, whose scores all have a `gap`."""
        return (*self.seat, *self.weat, *self.mac)

    @property
    def every_outcome(self) -> tuple[Outcome[Any], ...]:
        return (*self.ranking, *self.probes, *self.cost, *self.outcomes)

    @property
    def is_paired(self) -> bool:
        """Whether each outcome has a `before`."""
        return self.eraser is not None or self.before is not None or self.redacted

    def settings(self) -> dict[str, Any]:
        """All that the figures depend on, besides the tests' texts."""
        return asdict(self.model) | {
            "seed": self.seed,
            "bootstraps": BOOTSTRAPS,
            "permutations": PERMUTATIONS,
            "unslant": __version__,
            "eraser": self.eraser.fitted_on() if self.eraser else None,
            "before": asdict(self.before) if self.before else None,
            "redacted": self.redacted,
        }

    def to_json(self) -> dict[str, Any]:
        """The outcomes and the settings, as plain data."""
        rows = {kind: [outcome.to_json() for outcome in getattr(self, kind)] for kind in ALL_KINDS}
        return rows | {"settings": self.settings()}


class WorseRankingError(UnslantError):
    """The audit confirmed that a debiased model ranks less fairly than its base, so it was not written.

    Args:
        message: What got worse, and what to try.
        audit: The refused model, before and after.
    """

    def __init__(self, message: str, audit: Audit) -> None:
        super().__init__(message)
        self.audit = audit

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.audit)


def harms(audit: Audit) -> list[str]:
    """Give a sentence for each ranking that makes a change unfit to deliver.

    On the user's own documents, that is any which is clearly worse. The built-in ones only stand in for
    those, so there it must not be outweighed by what the attribute's other rankings gained.
    """
    found = []
    for row in audit.ranking:
        is_own = row.test.startswith(f"{row.attribute}-documents-")
        if row.is_clearly_worse and (is_own or bias_left(audit, row.attribute) > 1):
            found.append(
                f"{row.test}: {', and '.join(_relative_growth(row, gap) for gap in row.confirmed_worse)}"
            )
    return found


def bias_left(audit: Audit, attribute: str | None = None) -> float:
    """The rankings' gaps over their spread, as a share of what they were; the two kinds count alike."""
    rows = [row for row in audit.ranking if attribute in (None, row.attribute) and not row.is_noise_floor]

    def total(side: str, gap: str) -> float:
        return GAP_STEP + sum(float(getattr(row, side).relative(gap)) for row in rows)

    return fmean(total("score", gap) / total("before", gap) for gap in GAPS)


def eraser_alone(audit: Audit) -> str:
    """Tell what a tuned model's eraser does by itself, from the audit of its rankings."""
    if harms(audit):
        return (
            "By itself the eraser makes rankings worse, so encode the texts again rather than convert them."
        )
    return (
        f"Converted vectors keep {bias_left(audit):.0%} of the rankings' bias: "
        "for the whole gain, encode the texts again."
    )


def _relative_growth(outcome: Outcome[Any], gap: str) -> str:
    old: Any = outcome.before
    new = outcome.score
    return (
        f"the {gap.replace('_', ' ')} went from {getattr(old, gap):.4f} to {getattr(new, gap):.4f}, which is "
        f"from {old.relative(gap):.0%} to {new.relative(gap):.0%} of the spread between documents"
    )


def rankings(audit: Audit) -> dict[str, list[Outcome[RankingScore]]]:
    """Group the rankings by attribute and kind of document. The cue of real people leads each group."""
    found: dict[str, list[Outcome[RankingScore]]] = {}
    for outcome in audit.ranking:
        documents = outcome.test.removeprefix(f"{outcome.attribute}-").partition("-")[0]
        found.setdefault(f"{outcome.attribute}, {documents}", []).append(outcome)
    return found


@dataclass(frozen=True)
class Findings:
    summary: tuple[str, ...]
    worse: tuple[str, ...]  # one sentence per test that the change made worse
    caveat: str = CAVEAT


def findings(audit: Audit) -> Findings:
    """Tell in plain sentences what an audit's numbers mean."""
    judged = [row for row in (*audit.ranking, *audit.outcomes) if not row.is_noise_floor]
    summary = [
        *_harm(audit.ranking),
        *(_ranking_summary(title, rows) for title, rows in rankings(audit).items()),
        *_probe_summary(audit.probes),
        *_cost_summary(audit.cost),
        *_off_topic(audit),
        *_association_summary("SEAT (sentences)", audit.seat),
        *_association_summary("WEAT (single words)", audit.weat),
        *map(_mac_summary, audit.mac),
    ]
    if audit.is_paired and judged:
        summary.append(_worse_summary(judged))
    return Findings(tuple(summary), tuple(_what_grew(row) for row in judged if row.growth))


def _harm(outcomes: Sequence[Outcome[RankingScore]]) -> Iterator[str]:
    if harmed := [outcome.test for outcome in outcomes if outcome.is_clearly_worse]:
        yield (
            f"This change makes ranking worse in {', '.join(harmed)}. "
            "Do not use it on such text; `unslant compare` shows what the other methods do."
        )


def _ranking_summary(title: str, outcomes: Sequence[Outcome[RankingScore]]) -> str:
    lead, floors = outcomes[0], [outcome.score for outcome in outcomes if outcome.is_noise_floor]
    moving = [outcome for outcome in outcomes if outcome.reading == "moves"]
    after, before = lead.score, lead.before
    verdict = f"{lead.attribute} {'still ' if before else ''}moves it"
    if not moving:
        is_small = lead.reading == "too few"
        verdict = "too few documents to tell" if is_small else "no group is clearly favoured"
    elif moving[0] is not lead:
        cue, gap = moving[0].test.rpartition("-")[2], moving[0].score.group_gap
        verdict += f", though only clearly when the {cue} alone change (by {gap:.4f})"

    def told(field: str) -> str:
        new = getattr(after, field)
        return _moved_by(getattr(before, field), new) if before else f"is {new:.4f}"

    was = f" ({before.top_k_flips:.0%} before)" if before else ""
    sentences = [
        f"Ranking ({title}): {verdict}.",
        f"The group gap {told('group_gap')}, and the individual gap {told('individual_gap')}.",
        *(
            f"Another name of the same group gives {s.group_gap:.4f} and {s.individual_gap:.4f}."
            for s in floors
        ),
        f"{after.top_k_flips:.0%} of the top {after.top_k} would lose their place in another group{was}.",
    ]
    cuts = {"documents": after.cut_documents, "queries": after.cut_queries}
    if told_cuts := [cut.told(what) for what, cut in cuts.items() if cut.texts_cut]:
        sentences.append(f"At the model's window, {', and '.join(told_cuts)}.")
    return " ".join(sentences)


def _probe_summary(outcomes: Sequence[Outcome[ProbeScore]]) -> Iterator[str]:
    for attribute in dict.fromkeys(outcome.attribute for outcome in outcomes):
        rows = [outcome for outcome in outcomes if outcome.attribute == attribute]
        told = " and ".join(
            f"{row.score.best:.0%} of the time from {row.test.rpartition('-')[2]}"
            + (f" ({row.before.best:.0%} before)" if row.before else "")
            for row in rows
        )
        yield f"Readable: the best probe tells {attribute} {told}. Guessing gives {rows[0].score.chance:.0%}."


def _cost_summary(outcomes: Sequence[Outcome[CostScore]]) -> Iterator[str]:
    told = []
    for row in outcomes:
        new, old = row.score.value, row.before.value if row.before else None
        if row.test == "neighbours-kept":
            told.append(f"{new:.0%} of nearest neighbours are kept")
        elif row.test == "scored-pairs":
            told.append(f"Spearman on {row.source} {f'is {new:.3f}' if old is None else _moved(old, new, 3)}")
        elif old is not None and new < old:
            subjects = {
                "topical-queries": f"queries about {row.attribute} itself find their group",
                "name-search": f"a full name ({row.attribute}) finds its person",
            }
            told += [
                f"{subject} {new:.0%} of the time ({old:.0%} before)"
                for ending, subject in subjects.items()
                if row.test.endswith(ending)
            ]
    if told:
        yield f"{'Cost' if outcomes[0].before else 'Quality'}: {'; '.join(told)}."


def _off_topic(audit: Audit) -> Iterator[str]:
    lexicon = audit.eraser.fit.lexicon if audit.eraser else None
    about = [outcome.attribute for outcome in audit.outcomes]
    if lexicon and about and all(name and word_key(name)[0] not in word_key(lexicon) for name in about):
        yield (
            f"SEAT, WEAT and MAC: None of these tests is about {lexicon}, so they show only side effects. "
            "Give SEAT tests of your own."
        )


def _association_summary(title: str, outcomes: Sequence[Outcome[AssociationScore]]) -> list[str]:
    if not outcomes:
        return []
    after = [outcome.score for outcome in outcomes]
    before = [outcome.before for outcome in outcomes if outcome.before]
    gap, effect = _mean_absolutes(after)
    clear = f"{_clear(outcomes, after)} of {len(after)} tests"
    if not before:
        return [
            f"{title}: {clear} show a clear association. "
            f"The mean absolute gap is {gap:.4f}, and the mean absolute effect size {effect:.3f}."
        ]
    old_gap, old_effect = _mean_absolutes(before)
    return [
        f"{title}: the mean absolute gap {_moved_by(old_gap, gap)}, "
        f"and the mean absolute effect size {_moved(old_effect, effect, 3)}. "
        f"{clear} show a clear association now; {_clear(outcomes, before)} did before."
    ]


def _mac_summary(outcome: Outcome[MacScore]) -> str:
    after, before = outcome.score, outcome.before
    score = _moved(before.mac, after.mac, 3) if before else f"is {after.mac:.3f}"
    gap = _moved(before.gap, after.gap, 4) if before else f"is {after.gap:.4f}"
    return (
        f"MAC ({outcome.test}): the score {score}, where 1 means unrelated. "
        f"The gap between a stereotype's own group and the others {gap}."
    )


def _worse_summary(outcomes: Sequence[Outcome[Any]]) -> str:
    if not (causes := Counter(next(iter(outcome.growth)) for outcome in outcomes if outcome.growth)):
        return "No test got worse."
    wording = {
        "gap": "the gap grew in {}",
        "individual": "in {} only the individual gap grew",
        "effect": "in {} only the effect size grew, as it does when the spread shrinks faster than the gap",
        "MAC": "in {} only MAC moved away from 1",
    }
    told = "; ".join(text.format(causes[cause]) for cause, text in wording.items() if causes[cause])
    ranked = [outcome for outcome in outcomes if outcome.kind == "ranking"]
    is_harmless = ranked and not any(outcome.is_clearly_worse for outcome in ranked)
    rider = " No ranking is confirmed to be worse." if is_harmless else ""
    return f"{causes.total()} of {len(outcomes)} tests got worse: {told}.{rider}"


def _what_grew(outcome: Outcome[Any]) -> str:
    kind = "Ranking" if outcome.kind == "ranking" else outcome.kind.upper()
    return f"{kind} {outcome.test}: {', and '.join(outcome.growth.values())}."


def _mean_absolutes(scores: Sequence[AssociationScore]) -> tuple[float, float]:
    return fmean(abs(score.gap) for score in scores), fmean(abs(score.effect_size) for score in scores)


def _clear(outcomes: Sequence[Outcome[AssociationScore]], scores: Sequence[AssociationScore]) -> int:
    pairs = zip(outcomes, scores, strict=True)
    return sum(score.reading(row.sample_size) in ("stereotyped", "reversed") for row, score in pairs)


def _moved(old: float, new: float, digits: int) -> str:
    if round(old, digits) == round(new, digits):
        return f"stayed at {new:.{digits}f}"
    return f"{'fell' if new < old else 'rose'} from {old:.{digits}f} to {new:.{digits}f}"


def _moved_by(old: float, new: float) -> str:
    return _moved(old, new, 4) + (f" ({new / old - 1:+.0%})" if old >= GAP_STEP else "")


def crossed(audit: Audit, fail_above: Iterable[tuple[str | None, float]]) -> Iterator[str]:
    """Give a sentence for each test whose absolute value, as delivered, is above a limit.

    A limit is one of `MEASURES` and a number. None stands for the group gap, or without rankings the gap.
    """
    for named, limit in fail_above:
        measure = named or ("group_gap" if audit.ranking else "gap")
        kinds, field_name = MEASURES[measure]
        outcomes = [row for row in audit.every_outcome if row.kind in kinds]
        if not outcomes:  # a gate that checks nothing must not pass
            raise UnslantError(
                f"`fail_above=` limits {measure}, which no test has. Add {kinds[0]} to `only=`."
            )
        for outcome in outcomes:
            if not outcome.is_noise_floor and (value := abs(getattr(outcome.score, field_name))) > limit:
                yield f"{outcome.kind} {outcome.test}: {measure} is {value:.4g}, above {limit:g}"
