import json

import pytest

from tests.news.support import CARD, card
from unslant import Case, UnslantError, UnslantWarning
from unslant.news.case import load_case


def test_toml_and_json_give_the_same_card(tmp_path):
    toml, as_json = tmp_path / "caso.toml", tmp_path / "caso.json"
    toml.write_text(
        "[caso]\n" + "".join(f'{key.title()} = "{value}"\n' for key, value in CARD.items()), "utf-8-sig"
    )
    as_json.write_text(json.dumps(CARD), "utf-16")
    assert load_case(toml) == load_case(as_json) == load_case(CARD) == card()


def test_no_card_allows_nothing():
    assert load_case(None).status == "unknown"
    assert not Case(relationship="marito").may_add_perpetrator
    assert not Case(status="convicted", perpetrator="sconosciuto").may_add_perpetrator


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"status": "guilty"}, "unknown status 'guilty'.*unknown, accused, confessed, convicted"),
        ({"status": True}, "status must be text.*unknown, accused, confessed, convicted"),
        ({"victm": "Anna"}, "unknown key 'victm'. Did you mean 'victim'"),
        ({"relationship": 3}, "relationship must be text"),
        ({"year": "ieri"}, "year is 'ieri'"),
        ({"town": "x" * 201}, "town is longer than the limit"),
        ({"victim": "Ilde Bruni", "perpetrator": "ILDE BRUNI"}, "the same name"),
    ],
)
def test_a_broken_card_names_the_file_the_key_and_what_is_allowed(tmp_path, keys, message):
    file = tmp_path / "caso.json"
    file.write_text(json.dumps(keys))
    with pytest.raises(UnslantError, match=f"caso.json: .*{message}"):
        load_case(file)


@pytest.mark.parametrize(
    ("keys", "he", "she_is"),
    [
        ({"relationship": "Il suo ex-marito"}, "l'ex marito", "ex moglie"),
        ({"relationship": "NUORA"}, "la nuora", "suocera"),
        ({"relationship": "vicino di casa"}, "il vicino di casa", None),
        ({"relationship": "cliente"}, "un cliente", None),
        ({"relationship": "partner", "perpetrator_gender": "female"}, "la partner", "partner"),
        ({"relationship": "nipote", "perpetrator": "Giulia Neri"}, "la nipote", None),
    ],
)
def test_how_the_card_names_the_perpetrator(keys, he, she_is):
    assert (str(Case(**keys).by_relationship), Case(**keys).she_is) == (he, she_is)


@pytest.mark.parametrize(
    ("relationship", "doubt"), [("husband", "look Italian"), ("moglie", "fit the name Marco")]
)
def test_a_relationship_that_would_misname_him_gets_a_warning(relationship, doubt):
    with pytest.warns(UnslantWarning, match=doubt):
        load_case(CARD | {"relationship": relationship})


def test_values_are_tidied():
    assert (
        load_case(CARD | {"relationship": " marito. ", "status": "Convicted", "victim": "ANNA BELLANDI\0"})
        == card()
    )


def test_several_victims_as_text_or_as_a_list():
    assert Case(victim="Anna Bellandi e Ilde Bellandi").victims == ("Anna Bellandi", "Ilde Bellandi")
    assert load_case({"victim": ["Anna Bellandi", "Ilde Bellandi"]}).victims == (
        "Anna Bellandi",
        "Ilde Bellandi",
    )
