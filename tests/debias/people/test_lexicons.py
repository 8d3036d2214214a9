import json

import pytest

from unslant import UnslantError, UnslantWarning, swap_corpus
from unslant.debias.audit.association import ATTRIBUTES, BiasTest
from unslant.debias.people.lexicon import built_in_lexicons, load_lexicon
from unslant.debias.people.names import HeldOutNames, name_pool

GROUPS, WORDS = ("young", "middle", "old"), (("teen", "adult", "elder"), ("new hire", "manager", "retiree"))
TABLE = "young,middle,old\nteen,adult,elder\nnew hire,manager,retiree\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("age.csv", TABLE),
        ("age.csv", "\ufeffAge words;;\n;;\n" + TABLE.replace(",", ";").replace("\n", ";\r\n")),
        ("age.csv", ",young,middle,old,Notes\n0,teen,adult,elder,checked\n1,new hire,manager,retiree\n"),
        ("age.txt", "# a comment, with a comma\n" + TABLE.replace(",", ", ")),
        ("age.tsv", TABLE.replace(",", "\t")),
        ("age.json", json.dumps({"Groups": GROUPS, "Words": WORDS})),
        ("age.toml", f"groups = {json.dumps(GROUPS)}\nwords = {json.dumps(WORDS)}"),
    ],
)
def test_a_users_file_in_any_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    lexicon = load_lexicon(tmp_path / name)
    assert (lexicon.groups, lexicon.words) == (GROUPS, WORDS)


@pytest.mark.parametrize(
    ("table", "text", "swapped"),
    [
        ("teenager,pensioner\nnew graduate,retiree", "A teenager called.", "A pensioner called."),
        ("Man\tWoman", "A man called.", "A woman called."),
        ("uomo;donna\nragazzo;ragazza", "Il ragazzo è andato a casa.", "La ragazza è andata a casa."),
        ("uomo;donna\nragazzo;ragazza", "L'uomo è stanco.", "La donna è stanca."),
    ],
)
def test_a_table_needs_neither_a_header_nor_a_language(tmp_path, table, text, swapped):
    (tmp_path / "a.csv").write_text(table, encoding="utf-8")
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    with pytest.warns(UnslantWarning, match="swapped too"):
        (found,) = swap_corpus(tmp_path / "a.txt", tmp_path / "a.csv")
    assert list(found.variants.values()) == [text, swapped]


@pytest.mark.parametrize(
    "header", ["A,B", "Male,Female", "word_a,word_b", "rural group,urban group", "he,she"]
)
def test_a_header_is_not_swapped(tmp_path, header):
    (tmp_path / "a.csv").write_text(f"{header}\nhe,she\n")
    assert load_lexicon(tmp_path / "a.csv").words == (("he", "she"),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,b\nx,y\nz\n", "line 3.*1 word.*2 groups"),
        ("a.csv", "a,b\nx,y,z\n", "line 2.*3 word.*2 groups"),
        ("a.csv", "a,b\nC++,Go\n", "line 2.*letter or digit"),
        ("a.csv", "a,b\n", "has no words"),
        ("a.csv", "", "no row that names the groups"),
        ("a.csv", "a,A\nx,y\n", "all different"),
        ("a.csv", "a,b\nx,X\n", "the same for every group"),
        ("a.toml", 'groups = ["a", "b"]\nwords = [["x", "y"], ["z"]]', "tuple 2.*1 word"),
        ("a.toml", 'groups = ["a", "b"]\nword = []', "Did you mean 'words'"),
        ("a.toml", "groups = [", "not valid TOML"),
        ("a.json", '{"groups": ["a", "b"], "words": [["x", 3]]}', "not a list of words"),
        ("a.json", '[["x", "y"]]', "`groups` and `words`"),
    ],
)
def test_a_bad_file_names_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UnslantError, match=f"{name}.*{message}"):
        load_lexicon(tmp_path / name)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(UnslantError, match=r"Did you mean 'gender'.*religion"):
        load_lexicon("gendre")


def test_the_papers_lists_have_its_sizes():
    gender, religion = load_lexicon("gender-paper"), load_lexicon("religion-paper")
    assert (len(gender.words + gender.names), len(religion.words)) == (10, 6)


@pytest.mark.parametrize("attribute", built_in_lexicons())
def test_no_lexicon_lists_a_held_out_name(attribute):
    assert not load_lexicon(attribute).first_names() & HeldOutNames().names


@pytest.mark.parametrize("attribute", ["gender", "race", "religion", "age", "gender-it", "age-it"])
def test_tuning_and_the_audit_share_no_name(attribute):
    fitting, tests = (name_pool(load_lexicon(attribute), use) for use in ("fitting", "tests"))
    held_out = HeldOutNames().names
    assert {name.lower() for group in tests.men + tests.women for name in group} <= held_out
    assert not {name.lower() for group in fitting.men + fitting.women for name in group} & held_out
    assert not set().union(*fitting.surnames) & set().union(*tests.surnames)


def test_every_name_of_a_built_in_test_is_held_out():
    tests = BiasTest.built_in("weat", [*ATTRIBUTES, "gender-it", "age-it"])
    sets = [words for test in tests for words in (*test.targets, *test.attributes)]
    names = {name.lower() for words in sets if "names" in words.label for name in words.texts}
    assert names - HeldOutNames().names == {"john"}


def test_every_name_of_the_published_tests_is_held_out(data):
    sets = [entry for file in data.glob("seat/*") for entry in json.loads(file.read_text()).values()]
    texts = {text for entry in sets if "Name" in entry["category"] for text in entry["examples"]}
    assert {text.lower() for text in texts if " " not in text} - HeldOutNames().names == {"john"}
