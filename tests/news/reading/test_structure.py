"""Whatever the format, the body is read whole and in order, and its subheads are headlines."""

import random
import re
import textwrap
import warnings
from pathlib import Path

import pytest

from tests.news.reading.support import outline, paragraph, read, run, word_file
from unslant import UnslantWarning
from unslant.news.reading.article import read_article

FILES = Path(__file__).parent / "files"


@pytest.mark.parametrize("name", ["subhead.docx", "subhead-libreoffice.html", "subhead-gdocs-style.html"])
def test_one_document_as_three_programs_save_it(name):
    assert outline(read_article(FILES / name)) == [
        "# Sarta uccisa a Valdirosa",
        "Anna Bellandi, 54 anni, è stata uccisa martedì sera a Valdirosa.",
        "Faceva la sarta in paese.",
        "# Il precedente di dieci anni fa",
        "La donna era stata strangolata in un parcheggio.",
    ]


ABOVE, BELOW = "Ilde Ferri è stata uccisa ieri sera.", "La donna era stata strangolata."
AROUND = {
    "html": lambda middle: f"<h1>Uccisa</h1><p>{ABOVE}</p>{middle}",
    "docx": lambda middle: word_file(paragraph("Uccisa"), paragraph(ABOVE), middle),
    "md": lambda middle: f"Uccisa\n\n{ABOVE}\n\n{middle}",
    "txt": lambda middle: f"Uccisa\n\n{ABOVE}\n\n{middle}",
}
SUBHEADS = [
    ("html", f"<h1>Il precedente.</h1><p>{BELOW}"),
    ("html", f"<h2 id=commenti><a href=#a>Il precedente.</a></h2><p>{BELOW}"),
    ("html", f"<h3><button>Il precedente.</button></h3><p>{BELOW}"),
    ("html", f"<div role=heading>Il precedente.</div><p>{BELOW}"),
    ("html", f"<p class=intertitolo>Il precedente.</p><p>{BELOW}"),
    ("html", f"<p><strong>Il precedente</strong>.</p><p>{BELOW}"),
    ("html", f"<p style='font-size:150%'>Il precedente.</p><p>{BELOW}"),
    ("html", f"<p><b>Il precedente.</b><br>{BELOW}"),
    ("html", f"<p><b>Il precedente.</b> {BELOW}"),
    ("html", f"<p><b>Il precedente</b> – {BELOW}"),
    ("html", f"<p><b>Il precedente - </b>{BELOW}"),
    ("html", f"<p><b>Il precedente:</b> {BELOW}"),
    ("docx", paragraph("Il precedente.", style="Sezione") + paragraph(BELOW)),
    ("docx", paragraph(run("Il precedente.", "<w:b/>")) + paragraph(BELOW)),
    ("docx", paragraph(run("Il precedente.", '<w:sz w:val="32"/>')) + paragraph(BELOW)),
    ("docx", paragraph(run("Il precedente. ", "<w:b/>"), BELOW)),
    ("md", f"**Il precedente.**\n\n{BELOW}"),
    ("md", f"**Il precedente.** {BELOW}"),
    ("md", f"**Il precedente**\n{BELOW}"),
    ("md", f"<h2>Il precedente.</h2>\n\n{BELOW}"),
    ("txt", f"**Il precedente.**\n\n{BELOW}"),
    ("txt", f"Il precedente?\n\n{BELOW}"),
    ("txt", f"IL PRECEDENTE.\n{BELOW}"),
    ("txt", f"IL PRECEDENTE - {BELOW}"),
    ("txt", f"IL PRECEDENTE\n{BELOW}"),
]


@pytest.mark.parametrize(("form", "middle"), SUBHEADS)
def test_a_subhead_is_a_headline_however_it_is_set(save, form, middle):
    *top, subhead, below = read(save, f"a.{form}", AROUND[form](middle))
    assert (top, subhead.lower().rstrip(".:?"), below) == (["# Uccisa", ABOVE], "# il precedente", BELOW)


@pytest.mark.parametrize(
    "body",
    [
        f"<p><b>{ABOVE}</b><p>{BELOW}",
        f"<p><b>VALDIROSA</b> - {ABOVE}",
        f"<p>LA SPEZIA - {ABOVE}",
        f"<p>{ABOVE}<p><b>Tosca Neri</b> Galli tace.",
        f"<p>{ABOVE}<p><b>Il dott.</b> Galli tace.",
        f"<p>{ABOVE}<p><b>Galli:</b> «Era sola».",
        f"<p>{ABOVE}<p><b>Era sola.</b> Tace.",
        f"<p>{ABOVE}<p>«Chi è stato?»<p>{BELOW}",
        f"<b><p>{ABOVE}</p><p>Era sola.</p><p>{BELOW}</p></b>",
        f"<b style='font-weight:normal'><p>{ABOVE}</p><p>Era sola.</p></b><p>{BELOW}</p>",
    ],
)
def test_other_bold_text_is_body(save, body):
    assert [each for each in read(save, "a.html", f"<h1>Uccisa</h1>{body}") if each[0] == "#"] == ["# Uccisa"]


SUBJECTS = [
    "Il marito",
    "La sorella",
    "Un vicino",
    "Ottavio Lenzi",
    "La procura",
    "Il commento della sindaca",
]
PREDICATES = [
    "è stato assolto",
    "ha parlato ai giornalisti",
    "aveva scritto sui social",
    "ha atteso l'appello",
]
TOPICS = ["Il commento del legale", "Le minacce sui social", "L'autore del delitto", "I commenti dei vicini"]
STRUCK = "dal cognato"
SECTION = [
    "{body}",
    "<section id={slug}>{body}</section>",
    "<div class=wp-block-group><div>{body}</div></div>",
    "<table><tr><td>{body}</td></tr></table>",
]
CLUTTER = [
    "",
    "<div class=adv><p>Compra oggi stesso.</p></div>",
    "<p>Leggi anche: <a href=/b>Torna la sagra</a></p>",
    "<div class=related><h3>Altro</h3><p>Frana sulla statale.</p></div>",
]
PAGE = [
    "{}",
    "<html><head><meta name=generator content=LibreOffice></head><body>{}</body></html>",
    *(
        f"<nav><a href=/>Cronaca</a></nav>{around}<div id=comments><p>Che pena, poverina.</p></div>"
        for around in ("{}", "<article>{}</article>", "<main>{}</main>", "<div><div>{}</div></div>")
    ),
]


def invented(rng):
    """Sections, each a heading and paragraphs of numbered sentences. A bar marks a place for struck words."""
    numbers = iter(range(2, 999))

    def sentence():
        clause = f"{rng.choice(SUBJECTS)} {rng.choice(PREDICATES)}"
        return f"{clause}{rng.choice(['', '', '|'])} per {next(numbers)} giorni."

    headings = ["Sarta uccisa a Valdirosa", *rng.sample(TOPICS, rng.randint(1, 4))]
    return [
        (heading, [[sentence() for _ in range(rng.randint(1, 4))] for _ in range(rng.randint(1, 4))])
        for heading in headings
    ]


def as_html(rng, sections):
    page, parts = rng.choice(PAGE), []
    for heading, paragraphs in sections:
        slug = heading.lower().replace(" ", "-").replace("'", "")
        head = rng.choice(["<h1>{}</h1>", "<h2>{}</h2>", "<p class=title>{}</p>", "<p><b>{}</b></p>"])
        struck = rng.choice([" <del>{}</del>", "<s> {}</s>", " <span class=c9>{}</span>"]).format(STRUCK)
        each = rng.choice(["<p>{}</p>", "<div>{}</div>", "{}<br><br>"])
        body = "".join(each.format(" ".join(own).replace("|", struck)) for own in paragraphs)
        parts.append(rng.choice(SECTION).format(slug=slug, body=head.format(heading) + body))
        parts.append(rng.choice(CLUTTER) if "<nav>" in page else "")
    return page.format("".join(parts)) + "<style>.c9{text-decoration:line-through}</style>"


def as_docx(rng, sections):
    parts = []
    for heading, paragraphs in sections:
        struck = rng.choice([run(f" {STRUCK}", "<w:strike/>"), f"<w:moveFrom>{run(STRUCK)}</w:moveFrom>"])
        body = rng.choice([paragraph(heading, style="Titolo1"), paragraph(run(heading, "<w:b/>"))])
        body += "".join(paragraph(struck.join(map(run, " ".join(own).split("|")))) for own in paragraphs)
        around = [
            "{}",
            "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
            "<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>",
            "<w:p><w:r><w:pict><w:txbxContent>{}</w:txbxContent></w:pict></w:r></w:p>",
        ]
        parts.append(rng.choice(around).format(body))
    return word_file(*parts)


def as_markdown(rng, sections):
    parts = []
    for heading, paragraphs in sections:
        parts.append(rng.choice(["# {}", "## {}", "**{}**", "{}\n---"]).format(heading))
        indent = rng.choice(["", "    ", "- "])
        parts += [indent + " ".join(own).replace("|", f" ~~{STRUCK}~~") for own in paragraphs]
    return "\n\n".join(parts)


def as_text(rng, sections):
    width, parts = rng.randint(45, 100), []
    for heading, paragraphs in sections:
        parts += [heading, *(wrapped(" ".join(own).replace("|", ""), width) for own in paragraphs)]
    return "\n\n".join(parts)


def wrapped(text, width):
    return re.sub("-(?!\n)", "", textwrap.fill(text.replace("giornalisti", "gior-nali-sti"), width))


WRITERS = {"html": as_html, "docx": as_docx, "md": as_markdown, "txt": as_text}


@pytest.mark.parametrize("form", WRITERS)
def test_the_order_and_all_of_the_body_survive(save, form):
    for seed in range(100):
        rng = random.Random(seed)
        sections, expected = invented(rng), []
        for heading, paragraphs in sections:
            expected += [f"# {heading}", *(each.replace("|", "") for own in paragraphs for each in own)]
        with warnings.catch_warnings(action="ignore", category=UnslantWarning):  # that the text was mended
            sentences = read(save, f"a.{form}", WRITERS[form](rng, sections))
        assert [" ".join(sentence.split()) for sentence in sentences] == expected, seed
