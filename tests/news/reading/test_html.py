import socket

import pytest

from tests.news.reading.support import outline, read
from unslant import UnslantError, UnslantWarning
from unslant.core.files.html import MAX_TAGS
from unslant.news.reading.article import read_article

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
    "comments by their heading": f"<article>{H1}{TOP}{REST}<section><h2>3 commenti</h2><p>Che pena.</p>"
    "</section></article>",
    "comments in the article": f"<article>{H1}{TOP}{REST}<div id=commenti><p>Che pena, poverina.</p></div>"
    "<div class=commento><p>La conoscevo bene.</p></div><div class=commento><p>Anche io.</p></div></article>",
    "a link that is a sentence": f"<article>{H1}{TOP}<h4>Leggi anche</h4><p>"
    f"<a href=/b>Torna la sagra.</a></p>{REST}</article>",
    "teasers without headings": f"<div>{H1}{TOP}{REST}</div><div>"
    + "<div class=card><a href=/b>Uccisa a Borgolungo, un fermo</a><p>Ha confessato lui.</p></div>" * 2
    + "</div>",
    "the next article": f"<main><article>{H1}{TOP}{REST}</article><article><h1>Frana</h1>{TOP}</article>"
    "</main>",
    "a column beside the article": f"<article>{H1}{TOP}{REST}</article><div class=meteo>"
    "<p>Domani torna il sole.</p></div>",
    "a bar above the headline": f"<div><p>Segui la diretta del consiglio.</p></div>"
    f"<div>{H1}{TOP}{REST}</div>",
    "the site's name as the only h1": f"<h1>La Voce</h1><article><h2>{HEADLINE}</h2>{TOP}{REST}</article>",
    "English comments": f"<article>{H1}{TOP}{REST}<div id=comments><h2>Comments</h2><p>Che pena.</article>",
    "the headline repeated": f"<article>{H1}<h2>{HEADLINE}</h2>{TOP}{REST}</article>",
    "WordPress": f"""<div id=page class=site><main id=main>"
    "<article class="post hentry author-neri comments-open">
        <header class=entry-header>{H1}</header><div class=entry-content>{TOP}{REST}
        <div class="sharedaddy sd-sharing-enabled"><h3>Condividi:</h3></div>
        <div id=jp-relatedposts><h3>Correlati</h3></div></div>
        <footer class=entry-footer>Pubblicato in <a href=/c>Cronaca e giudiziaria</a>.</footer></article>
        <div id=comments><ol class=comment-list><li class=comment><article class=comment-body>
        <p>Che pena, poverina.</p></article></li></ol></div></main></div>""",
    "unmarked column": f"{H1}<div class='entry-content'>{TOP}{REST}</div><div><p>Domani sole.</p></div>",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_article_is_read_and_nothing_is_fetched(save, monkeypatch, layout):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    assert outline(read_article(save("a.html", AROUND.format(layout, headline=HEADLINE)))) == EXPECTED


CLEARED = "Il marito è stato assolto."
SECTIONS = """\
<section id=il-commento-del-legale><p>{}</p></section>
<section id=commento><p>{}</p></section>
<section id=i-commenti-dei-vicini><p>{}</p></section>
<section class=commenti><h2>Le reazioni</h2><p>{}</p></section>
<div class=commento-legale><p>{}</p></div>
<div class=expert-comment><p>{}</p></div>
<div id=autore-del-delitto><p>{}</p></div>
<div id=minacce-sui-social><p>{}</p></div>
<div class=social-embed><p>{}</p></div>
<section id=pubblicita-ingannevole><h2>Pubblicità ingannevole</h2><p>{}</p></section>
<section id=fatti-correlati><h2>Fatti correlati</h2><p>{}</p></section>
<div class=author-note><p>{}</p></div>
<p>Leggi anche: <a href=/b>La sagra</a>. {}</p>
<p id=commento>{}</p>
<p><span class=commento>{}</span></p>
<aside class=scheda><p>{}</p></aside>
<footer><p>{}</p></footer>
<div class=read-more style='display:none'><p>{}</p></div>
<div hidden><p>{}</p></div>
<details><summary>Il processo</summary><p>{}</p></details>
<figure><table><tr><td>{}</td></tr></table></figure>
<article><h2><a href=#ore-12>Ore 12</a></h2><p>{}</p></article>
<section><h2><a href=/tag/processo>Il processo</a></h2><p>{}</p></section>
<section><h3>Leggi anche</h3><ul><li><a href=/b>La sagra</a></li></ul><p>{}</p></section>
<p>Leggi anche: <a href=/b>La sagra</a><br>{}</p>
<p><a href=/b>{}</a></p>
<embed src=a.mp4><p>{}</p>
<h2>{}</h2>
<ul><li>{}</li></ul>
{}
""".splitlines()


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("around", ["<article>{}</article>", "<main>{}</main>", "<div class=c>{}</div>"])
def test_no_section_of_the_body_is_dropped(save, around, section):
    page = AROUND.format(around.format(H1 + TOP + REST + section.format(CLEARED)), headline=HEADLINE)
    sentences = read(save, "a.html", page)
    assert sentences[: len(EXPECTED)] == EXPECTED
    assert sentences[-1].removeprefix("# ") == CLEARED


@pytest.mark.parametrize(
    "layout",
    [
        "<article>{}</article><section><p>{}</p></section>",
        "<main><article>{}</article><div class=nota><p>{}</p></div></main>",
        "<main><article>{}</article><article><p>{}</p></article></main>",
        "<div><article>{}</article></div><div class=paywall><p>{}</p></div>",
        "<div class=row><div class=col>{}</div></div><div class=row><div class=col><p>{}</p></div></div>",
        "<div itemprop=articleBody>{}</div><div><p>{}</p></div>",
    ],
)
def test_the_body_may_go_on_outside_the_articles_element(save, layout):
    page = AROUND.format(layout.format(H1 + TOP + REST, CLEARED), headline=HEADLINE)
    assert read(save, "a.html", page) == [*EXPECTED, CLEARED]


@pytest.mark.parametrize(
    ("css", "left_out"),
    [
        *[("", f"<{tag}>dal <b>vicino</b></{tag}>") for tag in ("del", "s", "strike")],
        ("", "<span style='COLOR:red; Text-Decoration: underline Line-Through'>dal vicino</span>"),
        ("", "<span style='text-decoration-line:line-through !important'>dal vicino</span>"),
        ("", "<span class=has-strikethrough>dal vicino</span>"),
        (
            "@import url(a.css);.c1{color:red}.c2{text-decoration:line-through}",
            "<span class='c1 c2'>dal vicino</span>",
        ),
        (
            "<!-- /* Stili */ span.Tolto\n{text-decoration:line-through;} -->",
            "<span class=Tolto>dal vicino</span>",
        ),
        ("a:nope, i {} p > em, #x {text-decoration:line-through}", "<em>dal vicino</em>"),
        ("@media screen {.c2 {text-decoration:line-through}}", "<span class=c2>dal vicino</span>"),
        (".T3 {display:none}", "<span class=T3>dal vicino</span>"),
        ("", '<w:Sdt ShowingPlcHdr="t" ID="7">Luogo</w:Sdt>'),
        ("", "<sup><a href=#ftnt1 id=ftnt_ref1>[1]</a></sup>"),
    ],
)
def test_struck_and_hidden_words_are_not_read(save, css, left_out):
    page = f"<style>{css}</style><p>È stata uccisa {left_out} in cucina {left_out}.</p><p>{left_out}</p>"
    assert read_article(save("a.html", page)).text == "È stata uccisa in cucina."


@pytest.mark.parametrize(
    "css",
    [
        ".c2:hover {text-decoration:line-through}",
        ".c2::after {text-decoration:line-through}",
        ".prezzo .c2 {text-decoration:line-through}",
        "/* .c2 {text-decoration:line-through} */",
        ".c2 {text-decoration:line-through} p.c2 {text-decoration:none}",
        ".c2 {display:none} @media (min-width: 600px) {.c2 {display:block}}",
        "@media print {.c2 {display:none}}",
        "@media print {.c2 {text-decoration:line-through}}",
        ".paywall p {display:none}",
        "body, .js-pending {display:none}",
    ],
)
def test_a_rule_that_may_not_apply_drops_nothing(save, css):
    page = f"<style>{css}</style><div class='paywall js-pending'><p class=c2>{CLEARED}</p></div>"
    assert read(save, "a.html", page) == [CLEARED]


EXPORTS = {
    "Google Docs": """<html><head><style>.c3{font-weight:400}.c4{font-weight:700}</style></head>
        <body class="c1 doc-content"><p class="c5 title"><span>Sarta uccisa.</span></p>
        <p><span class=c3>Era sola</span><sup><a href="#cmnt1" id=cmnt_ref1>[a]</a></sup><span>.</span></p>
        <p><span class=c4>Il precedente.</span></p><ul><li><span class=c3>Un altro caso</span></li></ul>
        <div><p><a href="#cmnt_ref1" id=cmnt1>[a]</a><span>Verificare.</span></p><p>Fatto.</p></div>""",
    "Word": """<html><head><meta name=Generator content="Microsoft Word 15">
        <title>Un vecchio pezzo</title></head>
        <body><div class=WordSection1><p class=MsoTitle>Sarta uccisa.<o:p></o:p></p>
        <p class=MsoNormal><a style='mso-comment-reference:D_1'>Era sola</a><span class=MsoCommentReference>
        <![if !supportAnnotations]><a class=msocomanchor href="#_msocom_1">[D1]</a><![endif]></span>.</p>
        <h1>Il precedente.</h1><p class=MsoListParagraphCxSpFirst><![if !supportLists]>
        <span style='mso-list:Ignore'>·&nbsp;</span><![endif]>Un altro caso</p></div>
        <div style='mso-element:comment-list'><p class=MsoCommentText>Verificare.</p></div>""",
    "LibreOffice": """<html><head><meta name="generator" content="LibreOffice 7.4.7.2 (Linux)"/></head>
        <body><div title="header"><p>La Voce.</p></div><p><font size="6">Sarta uccisa.</font></p>
        <p>Era so<span id="Frame1" style="float: left"><p><b>Il precedente.</b></p></span>la.</p>
        <ul><li><p>Un altro caso</p></ul><div title="footer"><p>Bozza.</p></div>""",
}


@pytest.mark.parametrize("page", EXPORTS.values(), ids=EXPORTS)
def test_a_word_processors_page_reads_as_its_document(save, page):
    assert read(save, "a.html", page) == ["# Sarta uccisa.", "Era sola.", "# Il precedente.", "Un altro caso"]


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
        ("<title>Cronaca</title><article><h1>Uccisa</h1><p>Tace.</article>", ["# Uccisa", "Tace."]),
        ("<p>Era sola.<h1>Il precedente</h1><p>Tace.", ["Era sola.", "# Il precedente", "Tace."]),
        ("<h1>Uccisa</h1><p>Tace.<h2>Il caso</h2><p>Uccisa", ["# Uccisa", "Tace.", "# Il caso", "# Uccisa"]),
        ("<pre>Era sola.\n\nIl precedente\n\nTace.</pre>", ["Era sola.", "# Il precedente", "Tace."]),
        ("<p>Era sola, <s>ieri</s>, dice. <s>Piange</s>.</p><s><p>Tace.</p></s>", ["Era sola, dice."]),
        ("<p>Era sola.</p><aside>È assolto.</aside><p>Tace.", ["Era sola.", "È assolto.", "Tace."]),
        ("<p>«Guarda anche tu», disse.", ["{«Guarda anche tu»}, disse."]),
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
        ("<p>Ilde\0", "a NUL byte"),
        ("<b></b>" * (MAX_TAGS + 1), "limit of 200,000 HTML elements"),
        ("<div>" * 5000 + "Ilde", "nested too deeply"),
        ("<p>" + "a" * 1_000_001, "limit of 1,000,000 characters"),
    ],
    ids=["script", "title", "comment", "binary", "wide", "deep", "long"],
)
def test_a_bad_page(save, content, message):
    with pytest.raises(UnslantError, match=rf"a\.html.*{message}"):
        read_article(save("a.html", content))
