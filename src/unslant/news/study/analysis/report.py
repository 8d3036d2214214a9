"""An analysis in words, for the terminal and the page alike, and as one HTML file that needs nothing else."""

from base64 import b64encode
from statistics import fmean

from unslant.core.reports import render_page
from unslant.news.study.analysis.estimates import DATA, MEASURES, Analysis, Interval, p_value, words
from unslant.news.study.survey_design import QUESTIONS


def render_analysis(analysis: Analysis) -> str:
    from unslant.news.study.analysis.plots import heat_maps, means_plot

    measured = filter(analysis.correlations, QUESTIONS)
    return render_page(
        DATA / "analysis.html",
        analysis=analysis,
        words=words(),
        means={measure: b64encode(means_plot(analysis, measure)).decode() for measure in MEASURES},
        maps={each: b64encode(heat_maps(analysis, questions=[each])).decode() for each in measured},
        **{each.__name__: each for each in (figure, bounds, p_value, leads, about_leads, about_agreement)},
    )


def means_columns(analysis: Analysis) -> dict[str, list[str]]:
    systems = analysis.systems
    columns = {"System": [system.system for system in systems]}
    for measure in MEASURES:
        estimates = (system.estimate(measure) for system in systems)
        columns[words()[measure]] = [f"{figure(value)} {bounds(interval)}" for value, interval in estimates]
    return columns | {
        name: [str(getattr(own, name.lower())) for own in systems] for name in ("Blocks", "Raters")
    }


def figure(value: float | None) -> str:
    """A mean such as 2.135 is a tie, which rounds up as in the paper and not as its binary form would."""
    return "–" if value is None else f"{value + 1e-9:z.2f}"


def bounds(interval: Interval | None) -> str:
    return "" if interval is None else f"[{figure(interval[0])}, {figure(interval[1])}]"


def leads(analysis: Analysis) -> list[str]:
    """Word the differences whose interval is above 0, widest first."""
    clear = [pair for pair in analysis.differences if pair.is_clear]
    return [
        words()["lead"].format(pair=pair, difference=figure(pair.difference), bounds=bounds(pair.interval))
        for pair in sorted(clear, key=lambda pair: -pair.difference)
    ]


def about_leads(analysis: Analysis) -> list[str]:
    if not any(pair.interval for pair in analysis.differences):
        return []
    return [words()["differences" if leads(analysis) else "no_difference"]]


def about_agreement(analysis: Analysis) -> list[str]:
    lines = []
    for question in QUESTIONS:
        if found := analysis.correlations(question):
            summary = {"mean": fmean(found), "least": min(found), "most": max(found), "pairs": len(found)}
            lines.append(words()["agreement"].format(question=question, **summary))
        else:
            lines.append(words()["no_agreement"].format(question=question))
    return lines
