"""The README.md of an exported model."""

import html
import re
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from unslant.debias.audit.findings import CAVEAT, findings
from unslant.debias.audit.result import Audit
from unslant.debias.export import Export
from unslant.debias.methods import PROJECTIONS
from unslant.debias.tuning.settings import DESCRIPTION

_INHERITED = ("language", "license", "license_name", "license_link")


def render_card(export: Export, audit: Audit | None) -> str:
    base, eraser = export.encoder.folder, export.eraser
    metadata = _inherited_metadata(base.path / "README.md") | {
        "library_name": "sentence-transformers",
        "pipeline_tag": "sentence-similarity",
        "tags": ["sentence-transformers", "feature-extraction", "unslant"],
    }
    if base.revision:  # only a name on the Hub is valid here
        metadata["base_model"] = base.name
    environment = Environment(
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: html.escape(str(value), quote=False),
    )
    template = environment.from_string(Path(__file__).with_name("model_card.md").read_text(encoding="utf-8"))
    body = template.render(
        record=export.fitted_on,
        export=export,
        is_tuned=eraser is None,
        method=PROJECTIONS[eraser.fit.method].description if eraser else DESCRIPTION,
        findings=findings(audit) if audit else None,
        caveat=CAVEAT,
    )
    return f"---\n{yaml.safe_dump(metadata, allow_unicode=True)}---\n\n{body}"


def _inherited_metadata(card: Path) -> dict[str, Any]:
    text = card.read_text(encoding="utf-8-sig", errors="replace") if card.is_file() else ""
    block = re.match(r"\s*---\n(.*?)\n---", text, re.DOTALL)
    try:
        metadata = yaml.safe_load(block[1]) if block else None
    except (yaml.YAMLError, ValueError):  # a broken card gives nothing to inherit
        return {}
    return {key: metadata[key] for key in _INHERITED if key in metadata} if isinstance(metadata, dict) else {}
