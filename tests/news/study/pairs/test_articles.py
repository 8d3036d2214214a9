import docx
import pytest

from tests.news.study.pairs.support import GARAGE, KITCHEN, PAIRS, TRIAL, never, pairs_of, sentences, texts
from unslant import Case, UnslantError, UnslantWarning

WEATHER = "Domani pioverà su tutta la valle."


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (file := tmp_path / "articoli" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return tmp_path / "articoli"

    return write


def test_each_subfolder_is_a_case_with_its_card(folder, tmp_path):
    articles = folder(
        {
            "Ferri/eco.TXT": f"{KITCHEN[0]} {WEATHER} Che orrore.",
            "Ferri/2022/gazzetta.md": f"# {KITCHEN[1]}\n\n{TRIAL[0]} {TRIAL[1]} {KITCHEN[0]}",
            "Ferri/case.toml": 'victim = "Ilde Ferri"',
            "Ferri/~$eco.docx": "a lock file",
            "Ferri/.DS_Store": "",
            "Neri/sito.html": f"<html><body><article><p>{GARAGE[0]}</p></article></body></html>",
            "Neri/sito_files/banner.html": "<p>Il cliente ha ucciso la noia con noi.</p>",
            "Neri/caso.json": '{"town": "Rivalta"}',
        }
    )
    document = docx.Document()
    document.add_paragraph(GARAGE[1])
    document.save(articles / "Neri" / "bozza.docx")
    (articles / "Neri" / "loop").symlink_to(articles)
    result = pairs_of(articles, articles / "study")
    assert (texts(result), len(sentences(result))) == (PAIRS, 6)
    cards = {pair.case_id: pair.case for pair in result.pairs}
    assert cards == {"Ferri": Case(victim="Ilde Ferri"), "Neri": Case(town="Rivalta")}
    assert result.left_out == {"off_topic": 1, "repeated_sentences": 1, "too_short_or_long": 1}
    # The first run's folder, which lies among the cases, is not taken for one.
    assert WEATHER in sentences(pairs_of(articles, tmp_path / "all", all_sentences=True))


def test_each_loose_article_is_a_case_of_its_own(folder, out):
    articles = folder({"a.txt": " ".join(KITCHEN), "a.toml": 'town = "Lido"', "b.txt": " ".join(GARAGE)})
    with pytest.warns(UnslantWarning, match="2 article.s. lie in no subfolder"):
        result = pairs_of(articles, out)
    assert {(pair.case_id, pair.case.town) for pair in result.pairs} == {("a.txt", "Lido"), ("b.txt", None)}


def test_loose_articles_beside_a_card_are_one_case(folder, out):
    articles = folder({"a.txt": KITCHEN[0], "b.txt": KITCHEN[1], "case.toml": 'town = "Lido"'})
    [pair] = pairs_of(articles, out, test_share=0).pairs
    assert (pair.case_id, pair.case.town) == ("articoli", "Lido")


def test_files_that_were_not_read_are_told_of(folder, out):
    articles = folder({"Ferri/a.txt": " ".join(KITCHEN), "Ferri/b.pdf": "", "Neri/c.pdf": ""})
    with pytest.warns(UnslantWarning, match="2 file.s. were not read, such as Ferri.b.pdf"):
        assert texts(pairs_of(articles, out, test_share=0)) == {KITCHEN}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"Ferri/a.pdf": ""}, "articoli holds no .txt"),
        ({"Ferri/a.txt": ""}, "a.txt is empty"),
        ({"Ferri/a.txt": WEATHER}, "names violence or a death.*`all_sentences=True`"),
        ({"Ferri/a.txt": KITCHEN[0], "Ferri/ilde.toml": 'victm = "Ilde"'}, "ilde.toml: unknown key 'victm'"),
        ({"Ferri/a.txt": KITCHEN[0], "Ferri/case.toml": "", "Ferri/caso.json": ""}, "Ferri has two cards"),
    ],
)
def test_a_bad_folder_is_named(folder, out, files, message):
    with pytest.raises(UnslantError, match=message):
        pairs_of(folder(files), out, scorer=never)
