import csv

import pytest

from unslant.core.language import looks_italian, other_language
from unslant.news.corpus import read_gold

ITALIAN = """\
Ilde è stata uccisa ieri sera nella sua casa di Valdirosa.
E ' stata uccisa dall ' ex marito .
Femminicidio
Dramma a Valdirosa
Sarta strangolata
Orrore in villa
Choc a Valdirosa
Ilde Ferri
Ilde De Los Rios
Stalker killer, shock sul web
Baby sitter uccisa in un bed and breakfast
Tosca Whitfield strangolata a New York
Ermete El Hadiri confessa
Aveva scritto «I love you» prima di morire
Raptus, 54enne accoltellata
Uccisa Oksana Shevchuk, fermato l'ex
Jennifer Smith trovata morta
Morta Blessing Okafor
Addio a Mihaela Popescu
Caso Whitfield, svolta
Killer in fuga
Stalking, arrestato manager
Escort uccisa in hotel
Baby gang, raid al luna park
Dolores Fernandez, ergastolo al marito
Uccide la ex
Bimba uccisa
Spara alla moglie
Sharon, caccia al killer
Giallo a Liverpool
Fatima El Amrani strangolata
Ashley, fermato Cheikh Diaw
Revenge porn, due indagati
Maria de los Santos accoltellata
Lin Xiaoyu, si cerca il corpo
Uccisa nel weekend
Delitto Schneider, parla Klaus
Hostess sgozzata
Choc in Val Gardena
Omicidio al night club
Gelosia killer
Preso lo stalker
Badante uccisa
Natasha, l'ultimo sms
Raptus fatale
Tragedia a Saint-Vincent
Muore dopo il party
Strage in camper
Sequestrata dal partner
Amore malato
Lite, poi gli spari
Ex marine confessa
Samantha Brown, funerali domani
Massacrata di botte
Florentina Dumitrescu, un arresto""".splitlines()

FOREIGN = """\
She was killed at home by her husband.
Woman found dead
Police arrest Ottavio Lenzi in Valdirosa
A neighbour heard screams in a flat
Una mujer fue asesinada por su marido en Valdirosa.
La policía investiga el crimen
El agresor se entregó a los agentes.
Une femme a été tuée par son mari.
A mulher foi morta pelo marido.
Die Frau wurde von ihrem Mann getötet.
Femeia a fost ucisă de soț.
De vrouw is door haar man vermoord.
Kvinnan hittades död i sitt hem igår.
Она была убита мужем.
她在家中被杀害。
12.30 - 4""".splitlines()


@pytest.mark.parametrize("text", ITALIAN + FOREIGN)
def test_the_language_is_told_whatever_the_capitals(text):
    assert {looks_italian(form) for form in (text, text.upper(), text.lower())} == {text in ITALIAN}


def test_a_long_text_is_judged_by_all_of_it():
    italian, english = ITALIAN[0] + " ", FOREIGN[0] + " "
    assert looks_italian(english * 60 + italian * 600)
    assert not looks_italian(italian * 60 + english * 600)
    assert not looks_italian("")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("it", "Il treno è arrivato in ritardo e non c'era più posto per le valigie della squadra."),
        ("es", "El tren llegó tarde y no había sitio para las maletas de los jugadores."),
        ("fr", "Le train est arrivé en retard et il n'y avait plus de place pour les valises."),
        ("pt", "O comboio chegou tarde e não havia lugar para as malas dos jogadores."),
        ("de", "Der Zug kam zu spät, und es gab keinen Platz mehr für die Koffer der Mannschaft."),
        ("nl", "De trein kwam te laat en er was geen plaats meer voor de koffers van het team."),
    ],
)
def test_a_corpus_is_told_by_its_common_words(code, text):
    assert other_language([text] * 5, "en") == code
    assert other_language([text] * 5, code) is None


def test_on_the_reference_data(data):
    assert all(looks_italian(sentence.text) for sentence in read_gold(data))
    with (data / "stsb/stsb-en-test.csv").open(encoding="utf-8") as file:
        english = {sentence for row in csv.reader(file) for sentence in row[:2]}
    assert sum(map(looks_italian, english)) < 0.01 * len(english)
