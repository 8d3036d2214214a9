"""HTML from a template, in which users' text stays text."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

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


def render_grids(
    title: str,
    grids: Sequence[Grid],
    signature: str,
    *,
    lead: Sequence[str] = (),
    images: Mapping[str, bytes] | None = None,
    image_notes: Mapping[str, str] | None = None,
) -> str:
    """A page of tables, and of PNG `images` by their captions."""
    encoded = {caption: b64encode(image).decode() for caption, image in (images or {}).items()}
    return render_page(
        TEMPLATES / "grids.html",
        title=title,
        grids=grids,
        signature=signature,
        lead=lead,
        images=encoded,
        image_notes=image_notes or {},
    )
