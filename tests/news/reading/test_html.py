import socket

import pytest

from tests.news.reading.support import outline
from unslant import UnslantError, UnslantWarning
from unslant.news.reading.article import read_article
from unslant.news.reading.html import MAX_TAGS

HEADLINE = "Valdirosa, sarta uccisa in casa"
SENTENCES = [
    "Ilde Ferri, 54 anni, è stata uccisa ieri sera nella cucina dell’appartamento in cui viveva da sempre.",
    "I carabinieri sono arrivati poco dopo le nove, chiamati dai vicini che avevano sentito gridare a lungo.",
    "Era sola.",
    "Il marito, Ottavio Lenzi, è stato fermato nella notte alla stazione e portato subito in caserma.",
    "La procura ha disposto l’autopsia, che sarà eseguita domani mattina all’ospedale dal medico legale.",
    "In paese tutti la conoscevano: da trent’anni cuciva gli abiti delle spose nella bottega sulla piazza.",
]
EXPECTED = [f"# {HEADLINE}", *SENTENCES]
H1 = f"<h1>{HEADLINE}</h1>"
TOP, REST = ("".join(f"<p>{text}</p>\n" for text in part) for part in (SENTENCES[:2], SENTENCES[2:]))
AROUND = """<!DOCTYPE html><html><head><title>{headline} | La Voce</title><script>var a = "Ciao.";</script>
<link rel="stylesheet" href="a.css"><style>p {{ color: red }}</style></head><body class="has-sidebar">
<div id="iubenda-cs-banner"><p>Noi e terze parti raccogliamo dati personali.</p><button>Accetta</button></div>
<header><h1 class="logo"><a href="/">La Voce</a></h1><a href="/c">Cronaca</a></header>
<ul><li><a href="/s">Sport</a></li><li><a href="/m">Meteo</a></li></ul>
{}
<aside><h3>I più letti</h3><p>Torna la sagra.</p></aside>
<div class="comments-area"><p>Che tristezza, la conoscevo bene.</p></div>
<footer><p>La Voce è una testata registrata.</p></footer></body></html>"""

LAYOUTS = {
    "article": f"<article>{H1}{TOP}{REST}</article>",
    "main": f"<main>{H1}{TOP}{REST}</main>",
    "bare": f"{H1}{TOP}{REST}",
    "divs": f"<div><div>{H1}</div><div>{TOP}{REST}</div></div>",
    "title alone": f"<article>{TOP}{REST}</article>",
    "headline outside": f"<header>{H1}</header><div itemprop='articleBody'>{TOP}{REST}</div>",
    "table and breaks": f"<table><tr><td>{H1}{'<br><br>'.join(SENTENCES)}</td></tr></table>",
    "form round it all": f"<form><div class='page with-banner'>{H1}{TOP}{REST}</div></form>",
    "body in two parts": f"<main>{H1}<div itemprop='articleBody'>{TOP}</div><div class='adv'>Compra.</div>"
    f"<div itemprop='articleBody'>{REST}</div></main>",
    "teasers": f"<article><h2><a href='/b'>Torna la sagra</a></h2><p>Tre giorni di festa.</p></article>"
    f"<article>{H1}{TOP}{REST}<article><a href='/c'><h3>Frana sulla statale</h3></a></article></article>",
    "clutter inside": f"""<article class="post tag-social category-cronaca"><header>{H1}
        <div class="byline">di Tosca Neri</div><time>12 marzo 2024</time></header>
        <div class="share-buttons">Condividi su</div>
        <figure><img src="a.jpg"><figcaption>La casa.</figcaption></figure>{TOP}
        <p><strong>LEGGI ANCHE:</strong> <a href="/b">Torna la sagra</a></p>
        <p style="display: none">Abbonati.</p><!-- Fine. -->{REST}
        <h3>Potrebbe interessarti</h3><ul><li><a href="/c">Frana sulla statale</a></li></ul>
        <p>© Riproduzione riservata</p></article>""",
    "links under a heading": f"<article>{H1}{TOP}{REST}<section><h2>Altre notizie</h2>"
    "<ul><li><a href='/c'>Frana sulla statale.</a></li></ul></section></article>",
    "paywall classes": f"<article>{H1}{TOP}<div class='subscriber-content'>{REST}</div></article>",
    "a doubtful class on the body": f"<article>{H1}<div class='story ads-enabled'>{TOP}{REST}</div></article>"
    f"<nav>{'<a href=/c>Cronaca locale</a>' * 100}</nav>",
    "a long banner": f"<div id='didomi-host'><p>{'Trattiamo i tuoi dati. ' * 90}</p></div>{H1}{TOP}{REST}",
    "unmarked banner": f"<div><p>Questo sito utilizza cookie tecnici.</p></div><div>{H1}{TOP}{REST}</div>",
    "unmarked column": f"{H1}<div class='entry-content'>{TOP}{REST}</div><div><p>Domani sole.</p></div>",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_article_is_read_and_nothing_is_fetched(save, monkeypatch, layout):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    assert outline(read_article(save("a.html", AROUND.format(layout, headline=HEADLINE)))) == EXPECTED


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "<p>L&rsquo;ha <b>ucci</b>sa\n <a href='/a'>ieri</a>. &Egrave; finita.",
            ["L’ha uccisa ieri.", "È finita."],
        ),
        ("<h1>Sarta<br>uccisa</h1><p>Era sola.", ["# Sarta uccisa", "Era sola."]),
        (
            "<h1>Uccisa</h1><h2>Fuga.</h2><p>Era sola.<h3>Le indagini</h3><p>Tace.",
            ["# Uccisa", "# Fuga.", "Era sola.", "# Le indagini", "Tace."],
        ),
        (
            "<h1>Uccisa</h1><p class=sommario>È in fuga.</p><article><p>Era sola.<p>Tace.",
            ["# Uccisa", "È in fuga.", "Era sola.", "Tace."],
        ),
        (
            "<blockquote><p>Era sola. Tace.</p></blockquote><p>Dice <q>basta</q>.",
            ["{Era sola.}", "{Tace.}", "Dice {“basta”}."],
        ),
        ("<p>Era sola.</p></body></html><p>Tace.</p>", ["Era sola.", "Tace."]),
        ("<p>Lo scrive <span class=author>Tosca</span>.", ["Lo scrive Tosca."]),
        (
            "<p><b>Lo scrive <a class=tags href=/t>Tosca</a></b> sul giornale di oggi.",
            ["Lo scrive Tosca sul giornale di oggi."],
        ),
        ("<p>Era sola.<br>&#1;<br>Tace.", ["Era sola.", "Tace."]),
        ("<p>Tace.<p>Era sola.<p>Tace.", ["Tace.", "Era sola.", "Tace."]),
        ("<p>È morta il <time>12 marzo</time>.", ["È morta il 12 marzo."]),
        ("<p>Era sola. © RIPRODUZIONE RISERVATA", ["Era sola."]),
    ],
)
def test_markup(save, source, expected):
    assert outline(read_article(save("a.html", source))) == expected


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        *[(None, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")],
        ("iso-8859-1", "cp1252"),
        ("iso-8859-1", "utf-8"),
        ("utf-8", "cp1252"),
        ("macintosh", "mac-roman"),
        ("no-such-charset", "cp1252"),
    ],
)
def test_encodings_declared_or_not(save, declared, encoding):
    meta = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}">' if declared else ""
    page = f"<html><head>{meta}</head><body><p>L’amica è già lì.</p></body></html>"
    assert read_article(save("a.html", page.encode(encoding))).text == "L’amica è già lì."


def test_a_headline_without_its_text_gets_a_warning(save):
    with pytest.warns(UnslantWarning, match="a headline but no text"):
        assert read_article(save("a.html", f"{H1}<div id=paywall></div>")).text == HEADLINE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html><body><div id=app></div><script>load()</script></body></html>", "holds no article"),
        ("<html><head><title>La Voce di Valdirosa</title></head><body><div id=app>", "holds no article"),
        ("<!-- nothing -->", "holds no article"),
        ("<p>Ilde\0", "NUL bytes"),
        ("<b></b>" * (MAX_TAGS + 1), "limit of 200,000 HTML elements"),
        ("<div>" * 5000 + "Ilde", "nested too deeply"),
        ("<p>" + "a" * 1_000_001, "limit of 1,000,000 characters"),
    ],
    ids=["script", "title", "comment", "binary", "wide", "deep", "long"],
)
def test_a_bad_page(save, content, message):
    with pytest.raises(UnslantError, match=rf"a\.html.*{message}"):
        read_article(save("a.html", content))
