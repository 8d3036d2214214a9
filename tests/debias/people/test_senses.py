import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.debias.people.test_swapper import variants
from unslant import UnslantError, swap_corpus
from unslant.debias.people.english import word_classes
from unslant.debias.people.lexicon import load_lexicon

TABLE = Path(__file__).with_name("senses.txt").read_text(encoding="utf-8")
SECTIONS = {head: lines for head, *lines in (part.strip().splitlines() for part in TABLE.split("\n## ")[1:])}


@pytest.mark.parametrize("section", SECTIONS)
def test_a_word_is_swapped_only_where_it_names_a_group(section):
    attribute, group = section.split()
    column = load_lexicon(attribute).groups.index(group)
    sources, right = (
        [re.sub(r"\{(.*?)>(.*?)\}", side, line).replace("\\n", "\n") for line in SECTIONS[section]]
        for side in (r"\1", r"\2")
    )
    assert [found[column] if (found := variants(text, attribute)) else text for text in sources] == right


def test_black_has_a_capital_and_white_has_none_but_in_a_headline():
    assert variants("A Black nurse came.", "race")[1] == "A white nurse came."
    assert variants("A white nurse came.", "race")[0] == "A Black nurse came."
    assert variants("A black nurse came.", "race")[::2] == ("A black nurse came.", "An Asian nurse came.")
    assert variants("Town Hires First Black Nurse", "race")[1] == "Town Hires First White Nurse"


def test_the_papers_lexicons_swap_in_names_too():
    assert variants("Worked at John Deere.", "gender-paper")[1] == "Worked at Mary Deere."
    assert variants("At the Jewish Museum.", "religion-paper")[2] == "At the Muslim Museum."


def test_a_users_lexicon_can_ask_for_words_said_of_people(tmp_path):
    lexicon, texts = tmp_path / "age.toml", tmp_path / "a.txt"
    rule = 'groups = ["a", "b"]\nwords = [["young", "old"]]\n[[only]]\nwords = ["old"]\nof_people = '
    texts.write_text("An old car stopped.\nAn old welder came.\nThe wine is old.\nOur lodger is old.\n")
    lexicon.write_text(rule + "true")
    swapped = [each.variants["a"] for each in swap_corpus(texts, lexicon)]
    assert swapped == ["A young welder came.", "Our lodger is young."]
    lexicon.write_text(rule + '"yes"')
    with pytest.raises(UnslantError, match="`of_people` must be true or false"):
        list(swap_corpus(texts, lexicon))


def test_a_misspelt_word_class_fails():
    with pytest.raises(KeyError, match="determinners"):
        word_classes("determinners")


words = (
    "white Black whites Asian is being the a of who they that nurse 's , at in Julia John King and University"
)


@given(
    st.sampled_from(["gender", "race"]),
    st.lists(st.sampled_from([*words.split(), "she/her", "?", "-", "St.", "1"]), max_size=9).map(" ".join),
)
def test_any_run_of_telling_words_keeps_its_other_words(attribute, text):
    for variant in variants(text, attribute) or ():
        assert [variant.count(word) for word in ("nurse", "University", ",")] == [
            text.count(word) for word in ("nurse", "University", ",")
        ]
