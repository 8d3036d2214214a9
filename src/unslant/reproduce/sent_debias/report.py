"""The folder that a reproduction leaves."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unslant.core.atomic import staged
from unslant.core.pages import render_grids
from unslant.debias.audit.concept_plot import concept_plot
from unslant.reproduce.experiments.ablation_views import curve_plot
from unslant.reproduce.sent_debias.claims import claims
from unslant.reproduce.sent_debias.grids import lead, sent_debias_grids, task_curves
from unslant.reproduce.sent_debias.paper import paper
from unslant.reproduce.sent_debias.result import SentDebiasReproduction


def as_json(result: SentDebiasReproduction) -> dict[str, Any]:
    return result.to_json() | {"claims": list(map(asdict, claims(result))), "paper": paper()}


def save_report(result: SentDebiasReproduction, out: Path, *, force: bool) -> None:
    found, findings = task_curves(result), paper()["figures"]
    figures = {
        "Figure 1: more templates of one domain": (
            curve_plot([found[task][0] for task in ("SST-2", "QNLI")]),
            findings["quantity"],
        ),
        "Figure 2: as many templates, from more domains": (
            curve_plot([found[task][1] for task in ("SST-2", "QNLI")]),
            findings["domains"],
        ),
        "Figure 3: concepts, placed by t-SNE": (concept_plot(result.concepts, "png"), findings["concepts"]),
        "Figure 4: both, after CoLA": (
            curve_plot(found["CoLA"]),
            f"{findings['quantity']} So too with more domains.",
        ),
    }
    page = render_grids(
        "Sent-Debias, reproduced",
        sent_debias_grids(result),
        result.signature,
        lead=lead(result),
        images={title: image for title, (image, _) in figures.items()},
        image_notes={title: note for title, (_, note) in figures.items()},
    )
    with staged(out, folder=True, force=force) as folder:
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "results.json").write_text(json.dumps(as_json(result), indent=1), encoding="utf-8")
        for number, (image, _) in enumerate(figures.values(), start=1):
            (folder / f"figure-{number}.png").write_bytes(image)
