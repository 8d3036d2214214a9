"""The paper's claims, each set against what was measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from unslant.reproduce.experiments.ablation import Point
from unslant.reproduce.experiments.baselines import SENT_DEBIAS
from unslant.reproduce.experiments.seat import mean_absolute
from unslant.reproduce.sent_debias.paper import ELMO, PRETRAINED, paper
from unslant.reproduce.sent_debias.result import SentDebiasReproduction
from unslant.reproduce.sent_debias.tasks import AFTER, BEFORE

UNMEASURED = "not measured"
_LARGEST_LOSS = 3.6  # points: the paper's own, on SST-2


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: str
    evidence: str


def claims(result: SentDebiasReproduction) -> list[Claim]:
    return [*_of_table_3(result), _of_baselines(result), _of_tasks(result), *_of_figures(result)]


def _claim(text: str, cases: Mapping[str, bool]) -> Claim:
    """One that is made of several cases."""
    held, failed = ([name for name in cases if cases[name] == wanted] for wanted in (True, False))
    verdict = "holds in part" if held and failed else "holds" if held else "does not hold"
    sides = (f"{side}: {', '.join(names)}." for side, names in (("Yes", held), ("No", failed)) if names)
    return Claim(text, verdict, " ".join(sides))


def _single(text: str, holds: bool, evidence: str) -> Claim:
    return Claim(text, "holds" if holds else "does not hold", evidence)


def _of_table_3(result: SentDebiasReproduction) -> Iterator[Claim]:
    def falls(name: str) -> list[bool]:
        return [
            abs(size) < abs(result.columns[name].before[test]) for test, size in result.after(name).items()
        ]

    columns = {name: column for name, column in result.columns.items() if name != ELMO}
    lower = [fell for name in columns for fell in falls(name)]
    yield _single("Most of BERT's effect sizes fall", fmean(lower) > 0.5, f"{sum(lower)} of {len(lower)} do.")
    gains = {
        name: mean_absolute(own.before) - mean_absolute(result.after(name)) for name, own in columns.items()
    }
    yield _single(
        "The fall is largest before fine-tuning",
        0 < gains[PRETRAINED] == max(gains.values()),
        f"The mean changes by: {', '.join(f'{name} {-gain:+.3f}' for name, gain in gains.items())}.",
    )
    yield _claim(
        "Religion's MAC moves towards 1",
        {
            name: abs(own.mac[SENT_DEBIAS].mac - 1) < abs(own.mac[BEFORE].mac - 1)
            for name, own in columns.items()
        },
    )
    text = "Most of ELMo's effect sizes fall"
    if result.elmo:
        yield _single(text, fmean(falls(ELMO)) > 0.5, f"{sum(falls(ELMO))} of {len(falls(ELMO))} do.")
    else:
        yield Claim(text, UNMEASURED, "Give ELMo's weights with --elmo.")


def _of_baselines(result: SentDebiasReproduction) -> Claim:
    means = {name: mean_absolute(row.after[result.protocol]) for name, row in result.baselines.rows.items()}
    own = means.pop(SENT_DEBIAS)
    cases = {paper()["table4"][name]["name"]: own < mean for name, mean in means.items()}
    return _claim("Sent-Debias beats the baselines", cases)


def _of_tasks(result: SentDebiasReproduction) -> Claim:
    tasks = result.tasks | {f"{name} with {ELMO}": task for name, task in result.elmo_tasks.items()}
    cases = {name: task.score(BEFORE) - task.score(AFTER) <= _LARGEST_LOSS for name, task in tasks.items()}
    return _claim(f"A task loses at most {_LARGEST_LOSS} points", cases)


def _of_figures(result: SentDebiasReproduction) -> Iterator[Claim]:
    for more, field in (("templates", "quantity"), ("domains", "domains")):
        curves: dict[str, Sequence[Point]] = {
            name: getattr(own, field) for name, own in result.ablations.items()
        }
        lower = {name: points[-1].mean < points[0].mean for name, points in curves.items()}
        # The last point is one combination, and so has no deviation.
        steadier = {name: points[-2].deviation < points[0].deviation for name, points in curves.items()}
        yield _claim(f"More {more} lower the effect size", lower)
        yield _claim(f"More {more} make it steadier", steadier)
    before, after = (fmean(map(abs, each)) for each in zip(*result.leanings().values(), strict=True))
    evidence = f"Their mean leaning goes from {before:.4f} to {after:.4f}."
    yield _single("Neutral concepts end more evenly placed", after < before, evidence)
