import csv

import pytest

from unslant.news.corpus import read_gold
from unslant.news.reading.language import looks_italian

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
Raptus, 54enne accoltellata""".splitlines()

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


def test_on_the_reference_data(data):
    assert all(looks_italian(sentence.text) for sentence in read_gold(data))
    with (data / "stsb/stsb-en-test.csv").open(encoding="utf-8") as file:
        english = {sentence for row in csv.reader(file) for sentence in row[:2]}
    assert sum(map(looks_italian, english)) < 0.01 * len(english)
