import subprocess
import sys

import pytest

from unslant.core.errors import UnslantError, UnslantWarning
from unslant.debias.people.corpus import Corpus, swap_corpus, warn_of_language
from unslant.debias.people.lexicon import Lexicon, load_lexicon

ENGLISH = ["The bus was late, and we had to walk to the station in the rain."] * 5
ITALIAN = ["Il treno è arrivato in ritardo e non c'era più posto per le valigie della squadra."] * 5
SPANISH = ["El tren llegó tarde y no había sitio para las maletas de los jugadores."] * 5


@pytest.mark.parametrize(
    ("language", "code"),
    [("it", "it"), ("it-IT", "it"), ("Italian", "it"), ("italiano", "it"), ("en_GB", "en"), ("fr", "fr")],
)
def test_language_codes(language, code):
    assert Lexicon("a", ("a", "b"), (), language=language).language_code == code


@pytest.mark.parametrize(
    ("attribute", "texts", "message"),
    [
        ("gender", ITALIAN, 'cv.txt seems to be in Italian.*`attribute="gender-it"` '),
        ("gender-it", ENGLISH, 'cv.txt seems to be in English.*`attribute="gender"` '),
        ("gender-it", SPANISH, 'Spanish.*language = "es"'),
    ],
)
def test_another_language_is_named_once_with_the_remedy(attribute, texts, message):
    with pytest.warns(UnslantWarning, match=message) as caught:
        warn_of_language(load_lexicon(attribute), texts, "cv.txt")
    assert len(caught) == 1


@pytest.mark.parametrize(
    "texts", [[], [""], ENGLISH, ITALIAN[:1], ITALIAN * 3 + ENGLISH, ["SQL Java Excel Python"] * 50]
)
def test_a_fitting_short_mixed_or_doubtful_sample_is_silent(texts):
    warn_of_language(load_lexicon("gender"), texts, "cv.txt")


def test_a_corpus_in_another_language_is_refused_if_any_of_it_would_be_swapped(tmp_path):
    (file := tmp_path / "a.txt").write_text("\n".join(ITALIAN), encoding="utf-8")
    with pytest.warns(UnslantWarning, match=r"^no sentence can be swapped: .*a\.txt seems to be in Italian"):
        assert not list(swap_corpus(file))
    file.write_text("\n".join([*ITALIAN, "John ride."]), encoding="utf-8")
    with pytest.raises(UnslantError, match=r"a\.txt seems to be in Italian"):
        list(swap_corpus(file))


def test_the_sample_covers_the_whole_corpus(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(ITALIAN * 200 + ENGLISH * 200), encoding="utf-8")
    corpus = Corpus(tmp_path)
    assert len(list(corpus.sentences(corpus.files[0]))) == 2_000
    corpus.check_language(load_lexicon("gender"))
    corpus.check_language(load_lexicon("gender-it"))


def test_english_loads_no_italian_dictionary():
    script = "import sys, unslant; list(unslant.swap_corpus()); sys.exit('simplemma' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
