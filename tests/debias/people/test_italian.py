"""The sentences are model-written, and their people invented."""

import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant.debias.people.corpus import Corpus, swap_corpus
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.swapper import Swapper

# [male|female]
PAIRS = """
Ho parlato con [lo psicologo dello studente|la psicologa della studentessa] e con [l'amico|l'amica].
[Quel bell'uomo|Quella bella donna] è [mio zio|mia zia].
[Quest'uomo|Questa donna] era [un brav'uomo|una brava donna].
[Quei bravi avvocati|Quelle brave avvocate] sono [tedeschi e simpatici|tedesche e simpatiche].
[Tutti gli infermieri|Tutte le infermiere] sono [stati avvisati|state avvisate].
[L'infermiere|L'infermiera] è [arrivato stanco|arrivata stanca].
[Nessuno studente|Nessuna studentessa] è [stato bocciato|stata bocciata].
[Un insegnante bravo|Un’insegnante brava] è [andato|andata] dall’[avvocato|avvocata].
[IL DOTTORE|LA DOTTORESSA] È [STANCO|STANCA]
E' [stato assunto|stata assunta] come [cassiere|cassiera].
Ho chiamato [il dottor|la dottoressa] Neri per [ringraziarlo|ringraziarla].
[Il dott.|La dott.ssa] Neri è [atteso|attesa] alle nove.
Scrivi [a Marco|ad Anna].
[Il|La] dentista si è [scusato|scusata].
[Nato|Nata] a Bari, si è [laureato|laureata] in legge ed è [diventato socio|diventata socia].
[Laureato|Laureata] in fisica, lavora come [tecnico|tecnica] ed è [iscritto|iscritta] all'albo.
[Marco|Anna] è [un fisico teorico|una fisica teorica]. La fisica è difficile e la politica è noiosa.
[Marco|Anna] è una persona seria, e la sua casa è bella.
[Marco|Anna] è [stato il primo|stata la prima] ad arrivare.
[Marco|Anna] e [suo fratello|sua sorella] sono [partiti|partite].
Il progetto di [Marco|Anna] è stato approvato. È stato un successo.
La casa che [mio fratello|mia sorella] ha comprato è bella.
[L'uomo|La donna] che ha comprato la casa è [stanco|stanca].
[Mio padre|Mia madre] ha comprato una casa. È stata costruita nel 1920.
Ieri è [stato assunto un giovane ingegnere|stata assunta una giovane ingegnera].
[Il ragazzo, stanco e affamato|La ragazza, stanca e affamata], è [tornato|tornata] a casa da [solo|sola].
L'ha scritto [un giornalista famoso, il|una giornalista famosa, la] quale è poi [scomparso|scomparsa].
Ho incontrato [Marco|Anna] e l'ho [salutato. Gli|salutata. Le] ho detto che era [stato bravo|stata brava].
[Mio zio|Mia zia] ha un binocolo e lo usa spesso.
Ha due figli ed è [padre|madre] a tempo pieno.
Sono [un contabile preciso|una contabile precisa]. Sono [stato assunto|stata assunta] nel 2010.
Sono andata da [mio fratello|mia sorella].
[Fratello mio|Sorella mia], in che guaio ti sei [cacciato|cacciata]?
[Un passeggero|Una passeggera] è [stato multato|stata multata] perché [sprovvisto|sprovvista] di biglietto.
È [un uomo|una donna] che, insomma, si è [fatto|fatta] da [solo|sola].
{name} è [un liutaio esperto|una liutaia esperta]. Si è [formato|formata] a Cremona.
{name} è [un|una] data scientist [italiano|italiana], da anni [impegnato|impegnata] nella ricerca.
{name} è [un insegnante|un'insegnante] di matematica [appassionato|appassionata] e paziente.
{name} è [uno dei ricercatori più citati|una delle ricercatrici più citate] nel suo campo.
{first} è [stato promosso|stata promossa]. I pazienti [lo|la] descrivono come [attento|attenta].
[Chimico|Chimica] di formazione, {name} guida cinque ingegneri in un'azienda specializzata in vernici.
{name} è [stato tra i primi|stata tra le prime] a partire: parla tedesco.
Dopo essersi [diplomato|diplomata], {name} ha aperto uno studio. È [preciso|precisa] e puntuale.
[I ragazzi|Le ragazze] sono [stanchi|stanche].
Chi è [diventato direttore|diventata direttrice]?
Stato civile: [coniugato|coniugata], professione [cuoco|cuoca].
Dottorato in chimica, poi [ricercatore|ricercatrice] a Pisa.
Contratto a termine come [cassiere|cassiera].
[I miei zii|Le mie zie] sono [infermieri|infermiere].
[I poeti|Le poetesse] sono [vecchi e stranieri|vecchie e straniere].
[I signori|Le signore] Neri sono [pochi|poche].
[I miei colleghi|Le mie colleghe] sono [tutti simpatici|tutte simpatiche] e hanno [tutti|tutte] la patente.
[I cugini|Le cugine] sono [usciti|uscite] dal lago [tutti bagnati|tutte bagnate].
[I nonni|Le nonne] hanno molti amici, salutano tutti e si comprano tanti vestiti.
Sono [stanco|stanca] e vado a letto. Sei [pronto|pronta]?
[Tuo padre|Tua madre] ha ragione: [ascoltalo e digli|ascoltala e dille] grazie.
[Il nonno|La nonna] riposa, evita di [chiamarlo|chiamarla].
[Marco|Anna] aiuta le famiglie, che [gli|le] portano la frutta.
[Marco|Anna] è qui. Tutti [lo|la] considerano [un ottimo direttore|un'ottima direttrice].
[Marco|Anna] è [un bravo cuoco e un grande lavoratore|una brava cuoca e una grande lavoratrice].
[Marco|Anna] è [un guerriero|una guerriera], [fiero|fiera] del suo passato.
[Marco|Anna] ha studiato a Roma e lavorato in banca.
[Marco|Anna] ha perso il treno e, [rimasto|rimasta] a piedi, è [arrivato|arrivata] in ufficio [stanco|stanca].
[Mio zio|Mia zia] scrive di teatro, musica e cinema, e aiuta chi arriva.
[Mio zio|Mia zia] assiste imprese e cura gli acquisti.
[Mio zio|Mia zia] monta da [solo|sola] mobili e lampade.
[Arrivato il padre|Arrivata la madre], la festa è cominciata.
{name} è [cuoco|cuoca]. La trattoria apre tardi. [Educato|Educata], parla poco ed è [stimato|stimata].
{name} è [sarto|sarta]. [Assunto|Assunta] come [commesso|commessa], oggi dirige il negozio.
{name} è [sarto|sarta]. Finito il corso, è [rimasto|rimasta] a Roma. È [autore|autrice] di un libro.
{name} è [sarto|sarta]. [Contrario|Contraria] agli sprechi, ricicla tutto.
Gioca nella squadra [maschile|femminile] italiana ed è in congedo di [paternità|maternità].
{name} è [sarto|sarta]. [Formatosi|Formatasi] a Pisa, ha modi spiritosi e gioielli vistosi.
{name} è [sarto|sarta]. [Convinto sostenitore|Convinta sostenitrice] del riciclo, cura una rubrica.
{name} è [sarto|sarta]. La bottega cresce. [Noto|Nota] per il rigore, è [intervenuto|intervenuta] spesso.
{name} è [sarto|sarta]. [Grande appassionato|Grande appassionata] di montagna, vive con due cani.
{name} è [sarto|sarta]. Il negozio è chiuso. Vive a Lucca, [circondato|circondata] dai libri.
{name} è [un attore|un'attrice] del cinema. Il pubblico [lo|la] ricorda nei panni di una spia.
{name} è [stato uno dei primi|stata una delle prime] ed è tra [i più stimati|le più stimate].
{name} è [un poeta e critico letterario|una poetessa e critica letteraria].
{name} è [un consulente|una consulente] del lavoro [specializzato|specializzata] in paghe.
{name} è [cresciuto|cresciuta] fino a diventare [direttore|direttrice].
{name} è [stato|stata] due volte [campione|campionessa] e si definisce [un isolano|un'isolana].
[Marco|Anna] ha una ditta. La ditta cresce. Esporta in Cina ed è quotata a Milano.
Esperienza come [addetto|addetta] alle vendite.
Vivo a Roma, dove lavoro come [cuoco|cuoca].
Mi considero [preciso|precisa] e puntuale.
È [lui quello|lei quella] che ha vinto.
[Il trentenne|La trentenne] è [ricoverato|ricoverata] in prognosi riservata.
[Il ladro|La ladra] entrò in casa [fradicio|fradicia], senza essere [visto|vista].
[Gli alpinisti|Le alpiniste] sono [tornati sani e salvi|tornate sane e salve].
[L'avvocato|L'avvocata] ha presentato ricorso.
Milano, [arrestato un|arrestata una] commerciante.
Ho chiesto [al vicino|alla vicina] di essere più [silenzioso|silenziosa].
La polizia l'ha [fermato|fermata] al confine.
Una voce [lo|la] chiamò, ma [lui|lei] finse di dormire.
[Gentile dottore|Gentile dottoressa], la ringrazio.
Le scrivo perché sono [interessato|interessata] al posto.
[Marco|Anna] è uno dei pilastri del reparto e motore del progetto.
[Il rettore|La rettrice] promette mille posti letto e spera che la riforma passi.
[Traduttore|Traduttrice] madrelingua, [esperto|esperta] di brevetti, valuta nuove proposte.
{name} è [un avvocato|un'avvocata]. Ha lavorato in una storica sede romana.
[Primo|Prima] di sei figli, {name} è [sarto|sarta]. Prima della guerra viveva a Fiume.
[Mio marito|Mia moglie] se l'è presa e non la smette di brontolare.
[Marco|Anna] suona chitarra, basso e batteria, e gira video in bianco e nero.
[Marco|Anna] ha curato una mostra, dedicata al Barocco, e ha piena fiducia nel museo.
Dopo il dottorato, conseguito a Trento, [Marco|Anna] è [partito|partita].
[Il mio amico|La mia amica] mi ha prestato un libro: bellissimo.
[Il senatore|La senatrice] ha votato contro. È stato inutile.
[Il veterinario|La veterinaria] ha curato il lupo affamato e ha lasciato tutto pulito.
[Il sindaco|La sindaca] ha lasciato il municipio [amareggiato|amareggiata].
È [morto lo scrittore triestino|morta la scrittrice triestina].
[Ottimo istruttore|Ottima istruttrice], [chiaro|chiara] nelle spiegazioni.
È [un guidatore|una guidatrice] fin troppo [spericolato|spericolata].
[Il mago|La maga] richiuse il libro e sorrise, [soddisfatto|soddisfatta] del risultato.
[Il marinaio|La marinaia] fissava l'orizzonte, [immerso|immersa] nei pensieri.
[Il mago|La maga] ha alzato il bastone, [deciso|decisa] a restare.
[Lo sposo|La sposa] aspettava all'altare, [teso|tesa] come una corda.
Cerchiamo [un saldatore|una saldatrice] a filo, [disposto|disposta] a trasferte.
Non tornerò da [quel dermatologo: frettoloso e caro|quella dermatologa: frettolosa e cara].
Hanno concesso i domiciliari [al detenuto, ormai anziano e malato|alla detenuta, ormai anziana e malata].
[Mio figlio|Mia figlia] ha perso un dente e ne va [fierissimo|fierissima].
Sono [tornato|tornata] adesso, [tutto sudato|tutta sudata].
{name} fu [un esploratore e cartografo|un'esploratrice e cartografa].
[Marco|Anna] non si è mai [dato per vinto|data per vinta], inutile [parlargli|parlarle].
{name} lavora come [illustratore e grafico|illustratrice e grafica]. [Lo|La] si incontra spesso in bicicletta.
Si è [spento|spenta] a Milano [l'architetto|l'architetta] dei Navigli.
«Sono [sereno|serena]», ha detto [l'imputato|l'imputata].
[Mio suocero|Mia suocera] l'hanno [operato|operata] lunedì.
Il cane [lo|la] seguiva ovunque, e [il ragazzo|la ragazza] ne rideva.
[Il vecchio|La vecchia] sedeva sulla soglia.
[Il campione olimpico|La campionessa olimpica] ha scritto [al|alla] prof di storia.
[Marco|Anna] è [uno|una] che vive da anni in valle, quasi sempre [solo|sola].
""".strip().splitlines()


def both(pair):
    return tuple(re.sub(r"\[(.*?)\|(.*?)\]", side, pair) for side in (r"\1", r"\2"))


@cache
def swapper(mixed="unify"):
    return Swapper(load_lexicon("gender-it"), mixed)


def variants(sentence, by=None):
    counterfactual = (by or swapper()).swap(sentence)
    return counterfactual and tuple(counterfactual.variants.values())


@pytest.mark.parametrize("pair", PAIRS)
def test_both_directions(pair):
    male, female = both(pair)
    assert variants(male) == variants(female) == (male, female)


@pytest.mark.parametrize(
    "sentence",
    [
        "La sua casa è bella.",
        "La tecnica è nuova e la critica è stata severa.",
        "Lo studio medico ha impiegato un anno.",
        "La lingua madre della classe operaia.",
        "Uomini e donne sono uguali.",
        "Signore e signori, benvenuti.",
        "Il padre e la madre sono partiti.",
        "Ha due figli.",
        "Ragazzi e ragazze giocano nel torneo maschile e femminile.",
        "Sono le tre.",
        "Questa zona è la più ricercata.",
        "Il forno lo lascia morbido.",
        "Il bivacco ha sei posti letto.",
        "Ho una bici nuova, la vecchia era rotta.",
        "Abito in via Giuseppe Verdi, vicino a San Marco.",
        "Grazie, lo dica pure Lei.",
        "{name} lavora a Roma.",
        "Il/la candidato/a deve essere laureato/a.",
        "Lo/la studente/ssa è iscritto/a.",
        "Il/La ricercatore/trice sarà assunto/a a marzo.",
        "Cercasi cuoco(a) qualificato(a).",
        "Chiara la dinamica dell'incidente.",
        "Chiara anche la richiesta dei sindacati.",
        "sara un lavoro lungo",
        "Il volo per Sofia parte alle nove.",
        "La nave Martina è in porto.",
        "",
    ],
)
def test_what_names_no_one_in_particular_is_left_alone(sentence):
    assert variants(sentence) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Mia sorella ha comprato una casa. È bella.",
        "Genoveffa è stata nominata direttrice.",
        "La presidente Genoveffa Neri è arrivata.",
        "Mia zia ha una barca. I vicini la guardano.",
        "Anna è stata sguattera.",
        "Marco ha vinto il premio, ritirato da un parente.",
        "Mia zia scosse la testa, torva.",
    ],
)
def test_a_doubt_gives_no_counterfactual(sentence):
    assert variants(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Marco è qui, ma nessuno lo ha salutato.", "Anna è qui, ma nessuno l'ha salutata."),
        ("Sono stanca, mi ha svegliata il cane.", "Sono stanco, mi ha svegliato il cane."),
        ("Gli amici di suo padre", "Gli amici di sua madre"),
        ("FORMATO EUROPEO PER IL CURRICULUM\nInfermiere", "FORMATO EUROPEO PER IL CURRICULUM\nInfermiera"),
        ("Contratto a tempo indeterminato\nImpiegato", "Contratto a tempo indeterminato\nImpiegata"),
        (
            "Ragazzi, chi di voi è rimasto amico del proprio ex?",
            "Ragazze, chi di voi è rimasta amica della propria ex?",
        ),
    ],
)
def test_one_direction(sentence, expected):
    assert set(variants(sentence)) == {sentence, expected}


def test_two_groups_are_unified_or_skipped():
    assert variants("Lui è alto e lei è bassa.") == ("Lui è alto e lui è basso.", "Lei è alta e lei è bassa.")
    assert variants("Lui è alto e lei è bassa.", swapper("skip")) is None
    assert variants("La dentista cura mio zio.", swapper("skip")) is None
    assert variants("La dentista cura mia zia.", swapper("skip"))


def test_a_users_gender_lexicon_gets_the_grammar_whatever_its_groups_are_called():
    lexicon = Lexicon("mine", ("b", "a"), (("astrologa", "astrologo"),), language="italiano")
    expected = ("Un'astrologa è stata vista.", "Un astrologo è stato visto.")
    assert variants(expected[0], Swapper(lexicon)) == variants(expected[1], Swapper(lexicon)) == expected


@pytest.mark.parametrize(
    "triple",
    [
        ("Parlo col prete.", "Parlo con l'imam.", "Parlo col rabbino."),
        ("La chiesa è stata chiusa.", "La moschea è stata chiusa.", "Il tempio è stato chiuso."),
        ("Il dentista dei cristiani.", "Il dentista degli islamici.", "Il dentista degli ebrei."),
        ("Sono amici cristiani.", "Sono amici islamici.", "Sono amici ebrei."),
    ],
)
def test_other_attributes_get_articles_and_agreement(triple):
    words = (
        ("prete", "imam", "rabbino"),
        ("chiesa", "moschea", "tempio"),
        ("cristiani", "islamici", "ebrei"),
    )
    faiths = Swapper(Lexicon("fedi", ("a", "b", "c"), words, language="it-IT"))
    assert variants(triple[0], faiths) == triple


NOUNS = [("avvocato", "avvocata"), ("studente", "studentessa"), ("cuoco", "cuoca"), ("zio", "zia")]
ARTICLES = {"avvocato": "L'", "studente": "Lo ", "cuoco": "Il ", "zio": "Lo ", "avvocata": "L'"}


@given(
    st.sampled_from(NOUNS),
    st.sampled_from(["", " stanc@", " italian@ e simpatic@", ", nat@ a Pisa,", " che ha venduto la casa"]),
    st.lists(
        st.sampled_from(["è partit@", "si è sposat@", "ha comprato una barca", "sembra content@", "lavora"]),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from([". ", " ma ", "; "]),
)
def test_there_and_back(nouns, modifier, predicates, link):
    rest = modifier + " " + link.join(predicates) + "."
    pair = tuple(
        ARTICLES.get(noun, "La ") + noun + rest.replace("@", ending)
        for noun, ending in zip(nouns, "oa", strict=True)
    )
    assert variants(pair[0]) == variants(pair[1]) == pair


WORDS = sorted({word for pair in PAIRS for text in both(pair) for word in text.split()})


@given(st.lists(st.sampled_from([*WORDS, "'", ",", "{", "\n", "3"]), max_size=25).map(" ".join) | st.text())
def test_any_text_keeps_its_placeholders_and_raises_nothing(text):
    for variant in variants(text) or ():
        assert variant.count("{name}") == text.count("{name}")


def test_the_built_in_corpus_is_italian_and_swaps_back():
    found = list(swap_corpus(attribute="gender-it"))
    pairs = [tuple(counterfactual.variants.values()) for counterfactual in found]
    assert len(found) > 800
    assert sum(variants(male) == variants(female) for male, female in pairs) > 0.95 * len(pairs)


def test_italian_abbreviations_end_no_sentence(tmp_path):
    (tmp_path / "a.txt").write_text("C'è l'avv. Neri con la dott.ssa Bini. Entrano.", encoding="utf-8")
    corpus = Corpus(tmp_path, language="it")
    assert list(corpus.sentences(corpus.files[0])) == ["C'è l'avv. Neri con la dott.ssa Bini.", "Entrano."]
