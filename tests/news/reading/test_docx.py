import io

import pytest

from tests.news.reading.support import outline, paragraph, run, word_file, zipped
from unslant import UnslantError
from unslant.core.files import docx
from unslant.news.reading.article import read_article

BOX = f"<w:txbxContent>{paragraph('Era sola.')}</w:txbxContent>"
EMPTY = "<w:sdt><w:sdtPr><w:showingPlcHdr{}/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"
FIELD = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'
BEGIN, SEPARATE, END = map(FIELD.format, ("begin", "separate", "end"))


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def test_a_file_from_words_own_template(save):
    from docx import Document

    document = Document()
    document.sections[0].header.paragraphs[0].text = "La Voce di Valdirosa"
    document.add_heading("Sarta uccisa.", 0)
    document.add_paragraph("Ilde è morta ieri. Era sola.")
    document.add_paragraph("")
    document.add_paragraph("Aveva paura.", style="Intense Quote")
    document.add_table(1, 1).cell(0, 0).text = "Nessuno parla."
    document.save(buffer := io.BytesIO())
    article = read_article(save("a.docx", buffer.getvalue()))
    assert article.text == "Sarta uccisa.\n\nIlde è morta ieri. Era sola.\n\nAveva paura.\n\nNessuno parla."
    assert outline(article) == [
        "# Sarta uccisa.",
        "Ilde è morta ieri.",
        "Era sola.",
        "{Aveva paura.}",
        "Nessuno parla.",
    ]


CASES = {
    "Italian style ids": (
        [paragraph("Uccisa.", style="Apertura"), paragraph("Era sola.", style="Citazione")],
        ["# Uccisa.", "{Era sola.}"],
    ),
    "a bold first line": (
        [paragraph(run("Sarta uccisa.", "<w:b/>")), paragraph(run("Era sola.", "<w:b/>"))],
        ["# Sarta uccisa.", "Era sola."],
    ),
    "a headline without a style": ([paragraph("Dramma"), paragraph("Era sola.")], ["# Dramma", "Era sola."]),
    "a word in two runs": ([paragraph("Era so", run("la", "<w:i/>"), ".")], ["Era sola."]),
    "a line break": ([paragraph("Dramma", "<w:r><w:br/></w:r>", "Era sola.")], ["# Dramma", "Era sola."]),
    "tracked changes": (
        [
            paragraph(
                "Ilde è ",
                "<w:del><w:r><w:delText>morta</w:delText></w:r></w:del>",
                f"<w:ins>{run('stata uccisa')}</w:ins>",
                f"<w:moveFrom>{run(' ieri')}</w:moveFrom>",
                " in casa",
                f"<w:moveTo>{run(' ieri')}</w:moveTo>",
                ".",
            )
        ],
        ["Ilde è stata uccisa in casa ieri."],
    ),
    "a deleted paragraph mark": (
        [f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Ilde era ')}</w:p>", paragraph("sola.")],
        ["Ilde era sola."],
    ),
    "links, fields and hidden text": (
        [
            paragraph(
                f"<w:hyperlink>{run('Ilde')}</w:hyperlink>",
                "<w:r><w:instrText>PAGE</w:instrText></w:r>",
                run(" da rivedere", "<w:vanish/>"),
                f"<w:sdt><w:sdtContent>{run(' era sola.')}</w:sdtContent></w:sdt>",
            )
        ],
        ["Ilde era sola."],
    ),
    "a text box and its fallback": (
        [
            paragraph(
                "Ilde è ",
                f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
                f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
                "morta.",
            )
        ],
        ["Era sola.", "Ilde è morta."],
    ),
    "a text box anchored at a paragraph's end": (
        [paragraph("Ilde è morta.", f"<w:r><w:pict>{BOX}</w:pict></w:r>")],
        ["Ilde è morta.", "Era sola."],
    ),
    "a paragraph mark that was moved away": (
        [f"<w:p><w:pPr><w:rPr><w:moveFrom/></w:rPr></w:pPr>{run('Era con ')}</w:p>", paragraph("Tosca.")],
        ["Era con Tosca."],
    ),
    "struck text": (
        [
            paragraph(
                "Era ",
                run("col vicino", "<w:strike/>"),
                run(" sola ", '<w:strike w:val="0"/>'),
                run("ieri", "<w:dstrike/>"),
                run(" sera", '<w:rStyle w:val="Tagliato"/>'),
                ".",
            ),
            paragraph("Ha confessato.", run("Tace.", '<w:strike w:val="false"/>'), style="Tagliato"),
            paragraph(run("Piange.", '<w:rStyle w:val="Barrato"/>'), style="Barrato"),
            paragraph("Da verificare.", style="Nota"),
        ],
        ["Era sola.", "Tace.", "Piange."],
    ),
    "strike-through that was taken off, or is only on the paragraph's mark": (
        [
            paragraph(run("Era sola.", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")),
            f"<w:p><w:pPr><w:rPr><w:strike/></w:rPr></w:pPr>{run('Tace.')}</w:p>",
        ],
        ["Era sola.", "Tace."],
    ),
    "placeholders": (
        [
            EMPTY.format("", paragraph("Titolo del pezzo")),
            paragraph("Era sola ", EMPTY.format("", run("luogo")), "."),
            paragraph(EMPTY.format(' w:val="0"', run("Tace."))),
            paragraph("Fare clic o toccare qui per immettere il testo."),
            paragraph(run("[Firma]", '<w:rStyle w:val="Segnaposto"/>')),
            paragraph(run("È stato assolto.", '<w:rStyle w:val="Segnaposto"/>')),
        ],
        ["Era sola.", "Tace.", "È stato assolto."],
    ),
    "a field within a field's code": (
        [paragraph("Era ", BEGIN, BEGIN, SEPARATE, run("F"), END, SEPARATE, run("sola"), END, ".")],
        ["Era sola."],
    ),
    "tables": (
        [
            table(
                row(paragraph(run("Anno", "<w:b/>")), paragraph("Esito")),
                row(paragraph("2020"), paragraph("Condanna"), properties="<w:del/>"),
                row(paragraph("2021"), table(row(paragraph("È assolto.")))),
            ),
            table(row(paragraph("Il precedente") + paragraph("Era sola."))),
        ],
        ["Anno", "Esito", "2021", "È assolto.", "# Il precedente", "Era sola."],
    ),
    "a table of contents": ([paragraph("Il caso 2", style="Sommario1"), paragraph("Tace.")], ["Tace."]),
    "a paragraph for each line of a PDF": (
        [paragraph("Ilde è stata uc-"), paragraph("cisa ieri sera dal"), paragraph("marito.")],
        ["Ilde è stata uccisa ieri sera dal marito."],
    ),
    "a quotation over two paragraphs": (
        [paragraph("«Era sola."), paragraph("Aveva paura», dice.")],
        ["{«Era sola.}", "{Aveva paura»}, dice."],
    ),
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_what_a_word_file_says(save, body, expected):
    assert outline(read_article(save("a.docx", word_file(*body)))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (word_file(paragraph(" ")), "is empty"),
        (word_file(paragraph("Era sola."))[:-40], "damaged or cut short"),
        (word_file("<w:p>"), "damaged or cut short"),
        (zipped({"word/a.xml": ""}), "damaged or cut short"),
        (word_file(paragraph("Era sola."), "<w:altChunk/>"), "in a file that it embeds"),
        (word_file(paragraph("a" * 600_000) * 2), "limit of 1,000,000 characters"),
    ],
    ids=["empty", "cut", "broken XML", "no document", "embedded", "long"],
)
def test_a_bad_word_file(save, content, message):
    with pytest.raises(UnslantError, match=rf"a\.docx.*{message}"):
        read_article(save("a.docx", content))


def test_a_file_that_unzips_to_too_much_is_not_parsed(save, monkeypatch):
    monkeypatch.setattr(docx, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(UnslantError, match="unzips to more than the limit of 1 MB"):
        read_article(save("a.docx", word_file("<" * 1_000_000)))
