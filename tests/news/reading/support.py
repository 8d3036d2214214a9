"""Builders of Office files, and a short notation for what was read."""

import io
import zipfile

from unslant.news.reading.article import read_article
from unslant.news.reading.split import split_article

_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PART_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
# As an Italian Word writes them: translated ids, English names.
_STYLES = (
    '<w:style w:styleId="Titolo1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:styleId="Citazione"><w:name w:val="Quote"/></w:style>'
    '<w:style w:styleId="Apertura"><w:name w:val="Apertura"/><w:basedOn w:val="Titolo1"/></w:style>'
    '<w:style w:styleId="Barrato"><w:name w:val="Barrato"/><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Tagliato"><w:name w:val="Tagliato"/><w:basedOn w:val="Barrato"/></w:style>'
    '<w:style w:styleId="Nota"><w:name w:val="Nota"/><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Segnaposto"><w:name w:val="Placeholder Text"/></w:style>'
    '<w:style w:styleId="Sommario1"><w:name w:val="toc 1"/></w:style>'
    '<w:style w:styleId="Sezione"><w:name w:val="Sezione"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
)


def outline(article):
    """Its sentences, with `# ` before a headline and braces round what is quoted."""
    lines = []
    for sentence in split_article(article):
        assert article.text[sentence.start : sentence.end] == sentence.text
        text = sentence.text
        for start, end in reversed(sentence.quoted):
            text = f"{text[:start]}{{{text[start:end]}}}{text[end:]}"
        lines.append("# " * sentence.is_headline + text)
    return lines


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_file(*body):
    def relation(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{_RELATIONS}/{kind}" Target="{target}"/></Relationships>'
        )

    return zipped(
        {
            "[Content_Types].xml": (
                '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
                f'<Override PartName="/word/document.xml" ContentType="{_PART_TYPE}.document.main+xml"/>'
                f'<Override PartName="/word/styles.xml" ContentType="{_PART_TYPE}.styles+xml"/></Types>'
            ),
            "_rels/.rels": relation("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": relation("styles", "styles.xml"),
            "word/styles.xml": f"<w:styles {_NAMESPACES}>{_STYLES}</w:styles>",
            "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>",
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, style="Normale"):
    content = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def workbook(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Nascosto" else "visible"
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read(save, name, content):
    return outline(read_article(save(name, content)))
