"""An analysis as one HTML file that needs nothing else."""

from base64 import b64encode

from unslant.core.reports import render_page
from unslant.news.study.analysis import estimates as wording
from unslant.news.study.analysis.estimates import Analysis
from unslant.news.study.analysis.plots import heat_maps, means_plot
from unslant.news.study.survey_design import QUESTIONS


def render_analysis(analysis: Analysis) -> str:
    return render_page(
        wording.DATA / "analysis.html",
        analysis=analysis,
        wording=wording,
        words=wording.words(),
        means={measure: b64encode(means_plot(analysis, measure)).decode() for measure in wording.MEASURES},
        maps={
            question: b64encode(heat_maps(analysis, questions=[question])).decode()
            for question in QUESTIONS
            if analysis.correlations(question)
        },
    )
