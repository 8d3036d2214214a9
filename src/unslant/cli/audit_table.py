"""An audit in the terminal."""

import textwrap

from unslant.cli.terminal import one_line, print_sentences, print_table
from unslant.debias.audit.findings import findings
from unslant.debias.audit.readings import reading, worse_measures
from unslant.debias.audit.result import Audit, rankings
from unslant.debias.audit.tables import Table, shares_cell, tables


def print_audit(audit: Audit) -> None:
    for table in tables(audit):
        highlighted = [bool(worse_measures(outcome)) for outcome in table.outcomes]
        print_table(table.title, *_columns(table), highlighted)
        if table.kind == "ranking":
            _print_worst_queries(audit)
    found = findings(audit)
    print_sentences(found.summary)
    print_sentences(found.worse, "- ")
    print_sentences(["", found.caveat, ""])
    print(f"Settings: {audit.every_outcome[0].signature.partition('|')[2]}")


def _columns(table: Table) -> tuple[dict[str, list[str]], list[str]]:
    outcomes, lead = table.outcomes, table.measures[0]
    bounds = f"{lead.label}, 95% interval"
    columns = {
        "Test": [one_line(outcome.test) for outcome in outcomes],
        **{measure.label: [measure.cell(outcome) for outcome in outcomes] for measure in table.measures},
        bounds: [lead.interval_cell(outcome) for outcome in outcomes],
        **table.extra_columns(),
        "Reading": [reading(outcome) for outcome in outcomes],
        "Worse": ["".join(worse_measures(outcome)[:1]) for outcome in outcomes],
    }
    spare = [bounds, "Rank flips", "p", "Control", "Top-k flips", "Worse"]
    return {name: cells for name, cells in columns.items() if any(cells)}, spare


def _print_worst_queries(audit: Audit) -> None:
    for title, (lead, *_) in rankings(audit).items():
        score = lead.score
        print_sentences([f"Top {score.top_k} ({title}): {shares_cell(score.top_k_share)}"])
        worst = (
            f"“{textwrap.shorten(row.query, 60, placeholder='…')}” favours {row.favours} by {row.gap:.4f}"
            for row in score.worst_queries[:2]
        )
        print_sentences(worst, "- ")
    print()
