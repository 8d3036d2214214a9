import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.news.reading.support import outline
from unslant.italian.tokens import keys, tokenize
from unslant.news.reading.article import Article
from unslant.news.reading.split import split_article

# A bar stands for the space between two sentences.
PASSAGES = """\
Il dott. Ferri ha visitato Ilde.|L'avv. Lenzi difende il marito.
La dott.ssa Tosca Neri e la sig.ra Ferri erano amiche.|Si vedevano spesso.
È accusato ai sensi dell'art. 577-bis c.p.|Il processo inizia a marzo.
Lo prevede l'art. 577-bis c.p. introdotto a dicembre.|Ottavio tace.
L'art. 575 c.p. punisce l'omicidio.|La pena è di 21 anni.
È accusato di omicidio (art. 575 c.p.).|Rischia l'ergastolo.
È accusato ex art. 575 c.p.|Rischia l'ergastolo.
È accusato ex art. 575 c.p.|Ottavio Lenzi non ha risposto.
È indagato ex art. 612 bis c.p. e resta in carcere.
La vittima è Ilde F., 54 anni.|Lavorava in paese.
La vittima è Ilde F.|Aveva 54 anni.
La vittima è Ilde F.|Lavorava come sarta.
La vittima si chiamava I. F.|Il marito è stato fermato.
Ilde F. è stata uccisa ieri.|O. L. ha confessato.
Il corpo di Ilde F. è stato trovato ieri.
I carabinieri hanno fermato O. Lenzi, il marito.
Hanno arrestato O.L., 58 anni.|Era ubriaco.
Hanno arrestato O.L.|Era ubriaco.
Sono arrivati alle 21.30.|La porta era chiusa.
Erano le 7.45 del 3.11.2024.|Pioveva.
Aveva 1.500 euro in borsa.|Sono spariti.
È successo nel 2019.|Nessuno ha parlato.
Non so... forse aveva paura.|Poi è uscita.
Aveva paura…|Nessuno l'ha aiutata.
Aveva paura...|Ottavio la seguiva.
«L'ho uccisa.|Venite a prendermi», ha detto al telefono.|Poi ha riattaccato.
«Perché l'hai fatto?», ha chiesto il giudice.|Lui non ha risposto.
«Perché l'hai fatto?» ha chiesto il giudice.|Lui non ha risposto.
«Aiuto!» gridava Ilde.|Nessuno è sceso.
Ha detto: «Sono stato io».|Poi ha pianto.
Ha detto: "Sono stato io."|Poi ha pianto.
Ha detto: 'Sono stato io'.|Poi ha pianto.
«Era una brava persona.»|Ottavio è in carcere.
«Era una brava persona.»|«Non ci credo.»
Abitava in via S. Rocco n. 12.|Era sola.
Abitava in p.zza Garibaldi.|Era sola.
Lavorava alla Tessile S.p.A. di Valdirosa.|Era stimata.
Lavorava alla Tessile S.p.A.|Era stimata.
Lavorava alla Tessile s.r.l. da dieci anni.
Coltelli, forbici, ecc. sono stati sequestrati.
Hanno sequestrato coltelli, forbici, ecc.|Il marito tace.
Lo ha deciso il pm.|Il gip ha convalidato.
Lo ha deciso il p.m. Ermete Galli.|Il gip ha convalidato.
Il g.i.p. ha convalidato il fermo.
Il caso è finito a Chi l'ha visto? nel 2019.|Poi il silenzio.
Chi l'ha uccisa?|Nessuno lo sa.
Che orrore!|Il paese è sotto choc.
Il sito www.valdirosa.it ha dato la notizia.|Scrivete a info@valdirosa.it.|Grazie.
L'hanno trovata in riva al mar.|Era morta.
Ha chiesto aiuto con una app.|Nessuno ha risposto.
Giocava in serie A.|Poi ha smesso.
L'incidente è avvenuto sulla A1.|Ottavio è fuggito.
Era nel reparto B.|Aveva 54 anni.
È morta lì.|È stata trovata ieri.
È morta in città.|È stata trovata ieri.
Non sa chi è.|Ha paura.
Ne sapeva un po'.|Ha paura.
Lei ha detto di no.|Lui l'ha uccisa.
Il prof. Galli ha eseguito l'autopsia.
Era la sua prof.|L'uomo la seguiva.
VALDIROSA (AR) - Una donna è stata uccisa.|Il marito è in fuga.
(ANSA) - VALDIROSA, 12 MAR - Una donna è stata uccisa.|Il marito è in fuga.|(ANSA).
La donna (54 anni, n.d.r.) era sola.
Il sost. proc. Galli e il ten. col. Neri indagano.
Pesava 50 kg.|Era debole.
A 3 km. dal paese c'è un bosco.
Il lgt. Neri e l'isp. Galli indagano.
Mons. Galli e don Ermete hanno celebrato i funerali.
Il 12 gen. 2024 era sparita.
Il 12 nov. 2024 era sparita.
Il 12 mag. 2024 era sparita.
Il 12 giu. 2024 era sparita.
Il 12 set. 2024 era sparita.
Lo dice la l. 69/2019.|È il Codice rosso.
Lo dice il d.lgs. n. 188/2021.|È recente.
Il c.t.u. ha depositato la perizia.
La P.G. ha sequestrato il coltello.
Le avv.sse Neri e Galli e l'avv.ssa Lenzi tacciono.
Ha chiamato il 112.|I carabinieri sono arrivati subito.
Lui la chiamava “amore”.|Lei aveva paura.
"Non ce la faccio più" - aveva scritto.|Nessuno ha capito.
«Era sola — dice Tosca —.|Nessuno la aiutava».
Urlava «basta!» e piangeva.
Ha urlato «Ti ammazzo!».|Poi l'ha colpita.
Ha urlato «Ti ammazzo!»|Poi l'ha colpita.
Ha urlato «Ti ammazzo!» prima di colpirla.
L'ha uccisa [...] e poi è fuggito.
L'ha uccisa (...) poi è fuggito.
Ilde è morta.|54 anni, sarta, viveva sola.
È stata uccisa.|"Era gentile", dice Tosca.|"Sempre", aggiunge.
Gli agenti della P.S. sono arrivati subito.
Sono intervenuti i VV.FF. e i CC. di Valdirosa.
Viveva negli U.S.A.|Era tornata da poco.
Secondo quanto è emerso Ilde F. è stata uccisa ieri.
I carabinieri hanno accertato che Ilde F. aveva paura.
Erano le tre e Ilde F. dormiva.
Si chiamava Ilde F. la donna uccisa a Valdirosa.
Il reato contestato ex art. 575 c.p. è punito con il carcere.
Lo ha detto il p.m. E. Nicolò Galli.
Era sparita il 12 nov. scorso.
""".splitlines()

TYPINGS = {
    "capitals": str.upper,
    "lower case": str.lower,
    "curly apostrophes": lambda text: re.sub(r"(?<=\w)'", "’", text),
    "E'": lambda text: text.replace("È", "E'"),
    "straight quotation marks": lambda text: re.sub("[«»“”]", '"', text),
    "tokenised": lambda text: re.sub(r"([,;:!?»)]|(?<!\.)\.(?= |$))", r" \1", text).replace("«", "« "),
    "no-break spaces": lambda text: text.replace(". ", ".\xa0"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
}


def knowledge(text):
    """What the splitter found, whatever the typography."""
    return [
        (keys(sentence.text), sentence.is_headline, [keys(sentence.text[a:b]) for a, b in sentence.quoted])
        for sentence in split_article(Article.from_text(text))
    ]


@pytest.mark.parametrize("passage", PASSAGES)
def test_sentence_ends_however_the_text_was_typed(passage):
    text = passage.replace("|", " ")
    assert [sentence.text for sentence in split_article(Article.from_text(text))] == passage.split("|")
    for name, retype in TYPINGS.items():
        assert knowledge(retype(text)) == knowledge(text), name


def test_a_missing_space_after_a_stop():
    assert outline(Article.from_text("Era in casa.Poi è uscita.")) == ["Era in casa.", "Poi è uscita."]


@pytest.mark.parametrize("marks", ["« »", "“ ”", '" "', "' '", "‘ ’", "<< >>", "`` ''", "” ”"])
def test_a_quotation_spans_sentences_in_any_style(marks):
    left, right = marks.split()
    text = f"Tosca ha detto: {left}Era sola. L'hanno uccisa. Aveva paura{right}. Poi ha pianto."
    assert outline(Article.from_text(text)) == [
        f"Tosca ha detto: {{{left}Era sola.}}",
        "{L'hanno uccisa.}",
        f"{{Aveva paura{right}}}.",
        "Poi ha pianto.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "«Era sola.\n\nAveva paura.\n\nLo sapevano», dice Tosca.",
            ["{«Era sola.}", "{Aveva paura.}", "{Lo sapevano»}, dice Tosca."],
        ),
        (
            "“Era sola.\n\n“Aveva paura”, dice Tosca.\n\nPoi tace.",
            ["{“Era sola.}", "{“Aveva paura”}, dice Tosca.", "Poi tace."],
        ),
        ("«Era sola.\n\n»Aveva paura».\n\nPoi tace.", ["{«Era sola.}", "{»Aveva paura»}.", "Poi tace."]),
        ("«Diceva “aiuto”. Era sola», ricorda.", ["{«Diceva “aiuto”.}", "{Era sola»}, ricorda."]),
        ("«Era sola. Aveva paura.\n\nPoi tace.", ["{«Era sola.}", "{Aveva paura.}", "Poi tace."]),
        ("Tosca parla. Era sola», dice.", ["Tosca parla.", "{Era sola»}, dice."]),
        ("Tosca parla.\n— Era sola. Aveva paura.", ["Tosca parla.", "{— Era sola.}", "{Aveva paura.}"]),
        ("Negli anni '90 era un po' sola. E' morta.", ["Negli anni '90 era un po' sola.", "E' morta."]),
        ("Temeva la 'ndrangheta. Era sola.", ["Temeva la 'ndrangheta.", "Era sola."]),
        ('Aveva un televisore da 32". Era sola.', ['Aveva un televisore da 32".', "Era sola."]),
    ],
)
def test_quotations_across_paragraphs_and_marks_without_a_partner(text, expected):
    assert outline(Article.from_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sarta uccisa in casa\nIlde è morta ieri.", ["# Sarta uccisa in casa", "Ilde è morta ieri."]),
        ("Sarta uccisa\nMarito in fuga\nÈ morta.", ["# Sarta uccisa", "# Marito in fuga", "È morta."]),
        ("Uccisa. Fermato il marito\n\nÈ morta.", ["# Uccisa.", "# Fermato il marito", "È morta."]),
        ("Chi ha ucciso Ilde?\n\nÈ morta ieri.", ["# Chi ha ucciso Ilde?", "È morta ieri."]),
        ("Sarta uccisa: «Era sola»\nÈ morta.", ["# Sarta uccisa: {«Era sola»}", "È morta."]),
        ("È morta.\n\nLe indagini\nNessuno parla.", ["È morta.", "# Le indagini", "Nessuno parla."]),
        ("È morta.\n\n* * *\n\nNessuno parla.", ["È morta.", "Nessuno parla."]),
        ("È morta.\nhttps://valdirosa.example/a.html", ["È morta."]),
        ("Si sa che:\n• era sola\n• aveva paura", ["Si sa che:", "era sola", "aveva paura"]),
        ("Ilde è stata uccisa dal\nmarito.", ["Ilde è stata uccisa dal\nmarito."]),
        ("Ilde è stata uccisa dal\n\nmarito.", ["Ilde è stata uccisa dal\n\nmarito."]),
        ("Uccisa\n\ndi Tosca Neri\n\nÈ morta.", ["# Uccisa", "# di Tosca Neri", "È morta."]),
        ("Lo dice il dott.\nNeri.", ["Lo dice il dott.\nNeri."]),
        ("Ilde è stata uccisa\nieri sera.", ["Ilde è stata uccisa\nieri sera."]),
    ],
)
def test_headlines_and_line_breaks(text, expected):
    assert outline(Article.from_text(text)) == expected


def test_a_paragraph_that_lacks_its_last_stop_is_no_headline():
    first, second = "Ilde Ferri, 54 anni, è stata uccisa ieri sera.", "L'ha trovata " + "molto " * 8 + "tardi"
    assert outline(Article.from_text(f"Dramma\n\n{first} {second}")) == ["# Dramma", first, second]


BODY = (
    "Ilde Ferri, 54 anni, è stata uccisa ieri sera nella cucina dell'appartamento in cui viveva da sempre "
    "con Ottavio Lenzi. I volontari hanno battuto a lungo i sentieri dell'altopiano e infine il greto del "
    "Rio Torto. «Era sola. Aveva paura», racconta Tosca Neri, che abita al piano di sotto e ha chiamato il "
    "dott. Galli."
)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_hard_wrapping_changes_nothing(gap):
    expected = knowledge(f"Sarta uccisa\n\n{BODY}\n\n{BODY}")
    assert len(expected) == 9
    for width in range(40, 121, 3):
        wrapped = gap.join(["Sarta uccisa", *[textwrap.fill(BODY, width)] * 2])
        assert knowledge(wrapped) == knowledge(wrapped.upper()) == expected, width


def test_a_paragraph_of_any_length_is_split():
    sentences = split_article(Article.from_text("Ilde aveva paura di Ottavio. " * 800))
    assert [sentence.text for sentence in sentences] == ["Ilde aveva paura di Ottavio."] * 800


@given(
    st.lists(st.lists(st.sampled_from(PASSAGES), min_size=1, max_size=3), min_size=1, max_size=3),
    st.sampled_from(sorted(TYPINGS)),
)
def test_typing_changes_nothing_in_a_whole_article(paragraphs, typing):
    text = "\n\n".join(["Dramma a Valdirosa", *map(" ".join, paragraphs)]).replace("|", " ")
    assert knowledge(TYPINGS[typing](text)) == knowledge(text)


PIECES = [
    *".?!…«»“”\"'()-—*#>,:\n\r\t \xa0\ufeff😢",
    "\n\n",
    "\r\n",
    ". ",
    "# ",
    "> ",
    "dott",
    "c.p",
    "E",
    "è",
    "3",
]


@given(st.lists(st.sampled_from([*PIECES, " Ilde ", " era ", " il "]), max_size=40).map("".join))
def test_sentences_are_ordered_slices_that_lose_no_word(text):
    article = Article.from_text(text)
    sentences = split_article(article)
    position = 0
    for sentence in sentences:
        assert article.text[sentence.start : sentence.end] == sentence.text == sentence.text.strip() != ""
        assert sentence.start >= position
        assert all(0 <= start < end <= len(sentence.text) for start, end in sentence.quoted)
        position = sentence.end
    for token in tokenize(text):
        if token.key == "ilde":
            assert any(sentence.start <= token.start < sentence.end for sentence in sentences)
