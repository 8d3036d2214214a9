"""An audit as one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path

from unslant.core.pages import render_page
from unslant.debias.audit.concept_plot import concept_note, concept_plot
from unslant.debias.audit.findings import findings
from unslant.debias.audit.plots import plot
from unslant.debias.audit.readings import reading, worse_measures
from unslant.debias.audit.result import Audit, rankings
from unslant.debias.audit.tables import shares_cell, tables

TEMPLATES = Path(__file__).with_name("data")


def render_report(audit: Audit) -> str:
    return render_page(
        TEMPLATES / "report.html",
        audit=audit,
        findings=findings(audit),
        tables=tables(audit),
        plot=lambda table, measure: b64encode(plot(table, measure)).decode(),
        concept_plot=lambda found: b64encode(concept_plot(found)).decode(),
        concept_note=concept_note,
        worse_measures=worse_measures,
        shares_cell=shares_cell,
        rankings=rankings(audit),
        reading=reading,
    )
