"""An audit as one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path

from unslant.core.pages import render_page
from unslant.debias.audit.findings import findings, reading, worse_measures
from unslant.debias.audit.plots import plot
from unslant.debias.audit.result import Audit
from unslant.debias.audit.tables import p_value_cell, tables


def render_report(audit: Audit) -> str:
    return render_page(
        Path(__file__).with_name("data") / "report.html",
        audit=audit,
        findings=findings(audit),
        tables=tables(audit),
        plot=lambda table, measure: b64encode(plot(table, measure)).decode(),
        worse_measures=worse_measures,
        p_value_cell=p_value_cell,
        reading=reading,
    )
