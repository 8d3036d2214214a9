"""The sentences and their labels are model-written, and their people invented."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unslant
from unslant import Case
from unslant.italian.analysis import Analysis
from unslant.italian.lexicon import is_a
from unslant.news.people import read_people

TAGS = """
La/DET porta/NOUN è/AUX stata/AUX chiusa/VERB dal/ADP custode/NOUN
Il/DET custode/NOUN porta/VERB due/NUM chiavi/NOUN nuove/ADJ
Il/DET pm/NOUN accusa/VERB il/DET vicino/NOUN
Secondo/ADP l'/DET accusa/NOUN non/ADV ha/AUX mentito/VERB
Anna/PROPN la/PRON saluta/VERB e/CCONJ parte/VERB subito/ADV
Dice/VERB che/SCONJ il/DET libro/NOUN che/PRON legge/VERB è/AUX bello/ADJ
Chiara/ADJ la/DET dinamica/NOUN
PERCHE'/SCONJ ANNA/PROPN E'/AUX SENZA/ADP LAVORO/NOUN
""".strip().splitlines()

# A sentence, and each verb with the heads of its subject and of its object.
CLAUSES = {
    "Il sindaco ha firmato il decreto.": [("firmato", "sindaco", "decreto")],
    "Ha firmato il decreto.": [("firmato", "", "decreto")],
    "Il decreto è stato firmato dal sindaco.": [("firmato", "decreto", "")],
    "Ieri è arrivata mia sorella.": [("arrivata", "sorella", "")],
    "La settimana scorsa è partita.": [("partita", "", "")],
    "Il medico, Ugo Neri, ha visitato la bambina.": [("visitato", "medico", "bambina")],
    "Il fratello della vicina ha chiamato i soccorsi.": [("chiamato", "fratello", "soccorsi")],
    "Il libro che Anna ha scritto vende bene.": [("scritto", "anna", "libro"), ("vende", "libro", "")],
    "«Torneremo», ha detto il sindaco.": [("torneremo", "", ""), ("detto", "sindaco", "")],
    "Ferita una donna": [("ferita", "donna", "")],
    "Marco, Ugo e Anna sono partiti.": [("partiti", "marco ugo anna", "")],
    "Secondo il medico, il padre e lo zio hanno mentito.": [("mentito", "padre zio", "")],
    "Sarta ferita in casa, Ugo Neri e Ivo Terzi fuggono": [
        ("ferita", "sarta", ""),
        ("fuggono", "ugo ivo", ""),
    ],
}


def clauses(analysis):
    def heads(phrase):
        members = [phrase, *analysis.conjuncts.get(phrase, ())] if phrase else []
        return " ".join(analysis.text.word(each.head) for each in members)

    return [(analysis.text.word(c.verb), heads(c.subject), heads(c.object)) for c in analysis.clauses]


@pytest.mark.parametrize("row", TAGS)
def test_tags(row):
    words, tags = zip(*(each.split("/") for each in row.split()), strict=True)
    assert tuple(word.tag for word in Analysis(" ".join(words)).words) == tags


@pytest.mark.parametrize("sentence", CLAUSES)
def test_subjects_and_objects(sentence):
    assert clauses(Analysis(sentence)) == CLAUSES[sentence]


@pytest.mark.parametrize("source", ["gli inquirenti", "i vicini", "i testimoni", "la Procura"])
def test_a_name_after_a_source_is_the_subject(source):
    people = read_people(f"Secondo {source} Ottavio Terzi ha mentito.", Case(perpetrator="Ottavio Terzi"))
    assert clauses(people.analysis) == [("mentito", "ottavio", "")]


WORDS = sorted(
    {word for sentence in CLAUSES for word in sentence.split()} | {"l'", "il/la", "che", "si", "E'"}
)


@given(st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_any_text_is_analysed(text):
    analysis = Analysis(text)
    assert len(analysis.words) == len(analysis.text)
    edges = [edge for each in analysis.chunks for edge in (each.first, each.stop)]
    assert edges == sorted(edges)
    assert all(each.first <= each.head < each.stop for each in analysis.phrases)
    for clause in analysis.clauses:
        assert analysis.words[clause.verb].verb_form
        assert {clause.subject, clause.object} <= {None, *analysis.phrases}


@pytest.mark.parametrize(
    ("file", "name", "module"),
    [
        ("italian/data/grammar.toml", "modals", "italian.lexicon"),
        ("news/guard/data/classes.toml", "rescue", "news.guard.words"),
    ],
)
def test_a_misspelt_word_class_fails_on_load(tmp_path, file, name, module):
    skipped = shutil.ignore_patterns("debias", "reproduce", "scorer", "study", "editor")
    copy = shutil.copytree(Path(unslant.__file__).parent, tmp_path / "unslant", ignore=skipped) / file
    copy.write_text(copy.read_text("utf-8").replace(f"\n{name} =", "\nmisspelt ="), "utf-8")
    command = [sys.executable, "-c", f"import unslant.{module}"]
    error = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    assert f"not both declared and defined: {sorted(['misspelt', name])}" in error


def test_asking_for_a_misspelt_word_class_fails():
    with pytest.raises(KeyError):
        is_a("deve", "modal")
