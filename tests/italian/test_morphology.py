import pytest

from unslant.italian.inflection import Nominal, Verb, with_clitic


@pytest.mark.parametrize(
    ("noun", "forms"),
    [
        (Nominal("marito", "m"), ["il marito", "dal marito", "del marito"]),
        (Nominal("ex", "m"), ["l'ex", "dall'ex", "dell'ex"]),
        (Nominal("zio", "m"), ["lo zio", "dallo zio", "dello zio"]),
        (
            Nominal("spasimante", "m", "indefinite"),
            ["uno spasimante", "da uno spasimante", "di uno spasimante"],
        ),
        (Nominal("zia", "f"), ["la zia", "dalla zia", "della zia"]),
        (Nominal("amica", "f", "indefinite"), ["un'amica", "da un'amica", "di un'amica"]),
        (Nominal("amico", "m", "indefinite"), ["un amico", "da un amico", "di un amico"]),
        (Nominal("Ottavio Terzi", "m", "none"), ["Ottavio Terzi", "da Ottavio Terzi", "di Ottavio Terzi"]),
    ],
)
def test_articles_and_their_contractions(noun, forms):
    assert [str(noun), noun.after("da"), noun.after("di")] == forms


@pytest.mark.parametrize(
    ("participle", "forms"),
    [
        ("uccisa", "uccide uccideva uccise ucciderà ucciderebbe uccida uccidesse"),
        ("soffocata", "soffoca soffocava soffocò soffocherà soffocherebbe soffochi soffocasse"),
        ("picchiate", "picchia picchiava picchiò picchierà picchierebbe picchi picchiasse"),
        ("bruciata", "brucia bruciava bruciò brucerà brucerebbe bruci bruciasse"),
        ("colpita", "colpisce colpiva colpì colpirà colpirebbe colpisca colpisse"),
        ("tolta", "toglie toglieva tolse toglierà toglierebbe tolga togliesse"),
    ],
)
def test_simple_tenses(participle, forms):
    tenses = ("present", "imperfect", "remote", "future", "conditional", "subjunctive", "past-subjunctive")
    assert [Verb.of(participle).singular(tense) for tense in tenses] == forms.split()


def test_only_the_singular_clitic_elides_and_only_before_avere():
    assert with_clitic("ha uccisa", plural=False) == "l'ha uccisa"
    assert with_clitic("ha uccise", plural=True) == "le ha uccise"
    assert with_clitic("avvelenò", plural=False) == "la avvelenò"
