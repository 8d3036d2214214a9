"""HTML from a template, in which users' text stays text."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from unslant.core.grids import Grid

TEMPLATES = Path(__file__).with_name("data")


def render_page(template: Path, *shared: Path, **values: Any) -> str:
    """The template may extend or include those beside it, those in the `shared` folders, and page.html."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, *shared, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template.name).render(**values)


class Image(NamedTuple):
    caption: str
    png: bytes
    note: str = ""


@dataclass(frozen=True)
class Report:
    """Results as tables, for the terminal, a page and a folder alike."""

    title: str
    grids: Sequence[Grid]
    signature: str
    figures: Mapping[str, Any]  # the same results, for JSON
    lead: Sequence[str] = ()
    images: Sequence[Image] = ()

    def page(self) -> str:
        encoded = [b64encode(image.png).decode() for image in self.images]
        return render_page(TEMPLATES / "grids.html", **vars(self), encoded=encoded)

    def write(self, folder: Path) -> None:
        (folder / "report.html").write_text(self.page(), encoding="utf-8")
        (folder / "results.json").write_text(json.dumps(self.figures, indent=1), encoding="utf-8")
