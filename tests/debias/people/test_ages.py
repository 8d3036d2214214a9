import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unslant import UnslantError, swap_corpus
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.swapper import Swapper

CHOICE = re.compile(r"\{(?:([^{}>]*)>)?([^{}|]*)\|([^{}]*)\}")


@cache
def swapper(attribute="age"):
    return Swapper(load_lexicon(attribute))


def cases():
    for line in Path(__file__).with_name("ages.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            attribute = line[3:]
        elif not line.startswith("#"):
            yield attribute, line.replace("¶", "\n")


@pytest.mark.parametrize(("attribute", "case"), list(cases()))
def test_the_subjects_age_changes_and_nothing_else(attribute, case):
    source, young, old = (CHOICE.sub(rf"\{group}", case) for group in (1, 2, 3))
    for text in [source] if ">" in case else [young, old]:
        swapped = swapper(attribute).swap(text)
        assert (swapped and swapped.variants) == ({"young": young, "old": old} if young != old else None)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(18, 90), st.lists(st.floats(0, 1), min_size=1, max_size=3))
def test_numbers_move_together_and_stay_possible(age, shares):
    years = sorted(2025 - round(share * (age - 18)) for share in shares)
    text = f"Age: {age}\nBorn {2025 - age}\nEducation\n" + "\n".join(f"Harwick, {year}" for year in years)
    for group, variant in swapper().swap(text).variants.items():
        now, born, *studied = map(int, re.findall(r"\d+", variant))
        assert now < 35 if group == "young" else now >= 50
        assert now + born == 2025
        assert studied == sorted(studied) and born + 18 <= studied[0] and studied[-1] <= 2025
        assert swapper().swap(variant).variants[group] == variant


def test_a_file_keeps_a_heading_with_its_years(tmp_path):
    (tmp_path / "cv.txt").write_text("Education\n\nHarwick, 1988\n\nExperience\n\nClerk, 1990\n")
    (swapped,) = swap_corpus(tmp_path / "cv.txt", "age")
    assert swapped.variants["young"] == "Education\nHarwick, 2020"


def test_a_word_and_a_number_of_different_groups_are_mixed():
    text = "A recent graduate, aged 58."
    assert swapper().swap(text).variants["young"] == "A recent graduate, aged 26."
    assert Swapper(load_lexicon("age"), mixed="skip").swap(text) is None


def test_a_users_lexicon_swaps_numbers_only_if_it_asks_to(tmp_path):
    file, words = tmp_path / "age.toml", 'words = [["pensioner", "teenager"]]\n'
    file.write_text(words + 'groups = ["old", "young"]')
    assert Swapper(load_lexicon(file)).swap("Age: 24") is None
    file.write_text(words + 'groups = ["old", "young"]\nages = true')
    assert Swapper(load_lexicon(file)).swap("Age: 24").variants == {"old": "Age: 56", "young": "Age: 24"}
    file.write_text(words + 'groups = ["a", "b"]\nages = true')
    with pytest.raises(UnslantError, match="needs the groups young and old"):
        load_lexicon(file)
