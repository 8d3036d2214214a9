"""What reports are made of: tables of results, figures, signatures, and pages where text stays text."""

import io
import json
import warnings
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from unslant.core.errors import unknown_choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOTHING = "-"

_UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Type", "Format")),
    "png": {},
    "pdf": {"CreationDate": None},
}
IMAGE_FORMATS = tuple(_UNDATED)

TEMPLATES = Path(__file__).with_name("data")


@dataclass(frozen=True)
class ReportTable:
    """A table of results as text, for the terminal and for a page alike."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # each starts with its name
    notes: Sequence[str] = ()
    words: Sequence[str] = ()  # the headings of columns that hold prose


def figure(value: float | None, form: str = ".3f") -> str:
    return NOTHING if value is None else format(value, form)


def signature_of(**settings: object) -> str:
    """Name all that figures depend on in one line, as sacrebleu does. What is None is left out."""
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value is not None)


@contextmanager
def drawing(width: float, height: float, form: str = "svg") -> Iterator[tuple["Figure", io.BytesIO]]:
    """Give a figure, and a buffer that holds its image, the same on every run, once the block has ended."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if form not in IMAGE_FORMATS:
        raise unknown_choice("image format", form, IMAGE_FORMATS)
    style = {"text.parse_math": False, "svg.hashsalt": "unslant", "font.size": 9}
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables spell the name out
        figure, image = Figure(figsize=(width, height), layout="constrained"), io.BytesIO()
        yield figure, image
        figure.savefig(image, format=form, dpi=150, metadata=_UNDATED[form])


def shortened(label: str, longest: int) -> str:
    label = "".join(filter(str.isprintable, label))  # a control character would spoil the SVG
    half = longest // 2
    return label if len(label) <= longest else f"{label[:half]}…{label[-half:]}"


def render_page(template: Path, *shared: Path, **values: Any) -> str:
    """Fill a template, which may use those beside it, those in the `shared` folders, and page.html."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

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
    tables: Sequence[ReportTable]
    signature: str
    figures: Mapping[str, Any]  # the same results, for JSON
    lead: Sequence[str] = ()
    images: Sequence[Image] = ()

    def page(self) -> str:
        encoded = [b64encode(image.png).decode() for image in self.images]
        return render_page(TEMPLATES / "tables.html", **vars(self), encoded=encoded)

    def write(self, folder: Path) -> None:
        (folder / "report.html").write_text(self.page(), encoding="utf-8")
        (folder / "results.json").write_text(json.dumps(self.figures, indent=1), encoding="utf-8")
