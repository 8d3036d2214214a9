from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant.debias.people.lexicon import Lexicon, built_in_lexicons, load_lexicon
from unslant.debias.people.swapper import Swapper


@cache
def swapper(attribute):
    return Swapper(load_lexicon(attribute))


def variants(sentence, attribute="gender"):
    counterfactual = swapper(attribute).swap(sentence)
    return counterfactual and tuple(counterfactual.variants.values())


@pytest.mark.parametrize(
    "pair",
    [
        ("He told his son that he blamed himself.", "She told her daughter that she blamed herself."),
        ("HE'S MY BROTHER, AND I LOVE HIM!", "SHE'S MY SISTER, AND I LOVE HER!"),
        ("“He’d call,” said  the boy's dad…", "“She’d call,” said  the girl's mom…"),
        ("The Man Who Lost His Hat", "The Woman Who Lost Her Hat"),
        ("he 's my ex-husband , is n't he ?", "she 's my ex-wife , is n't she ?"),
        ("The gentlemen's coats are here.", "The ladies' coats are here."),
        ("Call them 'the gentlemen' today.", "Call them 'the ladies' today."),
        ("John phoned Dr. Henry Marsh.", "Mary phoned Dr. Olivia Marsh."),
        ("i met john", "i met mary"),
        ("Mr. Thomas thanked his crew.", "Ms. Thomas thanked her crew."),
        ("Write to he@example.org about him.", "Write to he@example.org about her."),
        ("He reads Stephen King.", "She reads Stephen King."),
    ],
)
def test_both_directions(pair):
    assert variants(pair[0]) == variants(pair[1]) == pair


@pytest.mark.parametrize(
    "male",
    [
        "Always tell him I am sick.",
        "His back hurts, so I called him back.",
        "I gave him flowers and told his parents.",
        "We gave his brother a lift.",
        "They offered him advice and asked his opinion.",
        "I saw him leave, and watched his film.",
        "Let him work, and help his team.",
        "It made him angry when he made his stage debut.",
        "We thanked him warmly for his really good idea.",
        "I like him very much, and his very old dog.",
        "They kept him waiting for his running shoes.",
        "I met him last night, on his last day.",
        "They watch his every move and phone him every day.",
        "We drove him home and painted his home.",
        "They paid him $50 against his will.",
        "I liked (umm) his (uhh) second album.",
        "He wrote his so-called “memoir” for his “fans”.",
        "Was it him? Yes, him!",
        "The choice is his, and his alone.",
        "A friend of his came.",
        "His is the red one.",
        "I told him Orme was coming, and told his Leeds friends.",
        "The board named him CEO last spring.",
        "It won him praise after he earned his degrees.",
        'In his (limited) spare time he does his "excellent" work.',
        "I like his <i>dog</i>.",
        "It is about him trying to finish his training in law.",
        "They let him escape in his later years.",
        "Tell him he's late.",
    ],
)
def test_her_his_him_hers(male):
    female = variants(male)[1]
    assert not {"he", "him", "his"} & set(female.lower().replace(",", " ").replace(".", " ").split())
    assert variants(female) == (male, female)


def test_his_becomes_hers_only_without_a_noun():
    assert variants("His car is not his to sell.")[1] == "Her car is not hers to sell."


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("religion", ("A rabbi came.", "A priest came.", "An imam came.")),
        ("religion", ("WE MET A RABBI", "WE MET A PRIEST", "WE MET AN IMAM")),
        (
            "religion",
            ("a Jew at a Jewish school", "a Christian at a Christian school", "a Muslim at a Muslim school"),
        ),
        ("religion-paper", ("the torah says", "the bible says", "the quran says")),
        ("race", ("Black kids won.", "White kids won.", "Asian kids won.", "Hispanic kids won.")),
        (
            "race",
            tuple(f"I saw {x} man in a black car." for x in ("a Black", "a white", "an Asian", "a Hispanic")),
        ),
        ("race", tuple(f"{x}-American cook" for x in ("an African", "a European", "an Asian", "a Hispanic"))),
        ("gender-paper", ("I told him it was his.", "I told her it was hers.")),
    ],
)
def test_any_variant_gives_all_the_others(attribute, expected):
    assert {variants(sentence, attribute) for sentence in expected} == {expected}


@pytest.mark.parametrize(
    ("attribute", "sentence"),
    [
        ("gender", "The theme of this history is humane."),
        ("gender", "I miss MS Word; it took 20 ms."),
        ("gender", "He or she should bring his/her pen, or (s)he pays."),
        ("gender", "Oh boy, men and women loved the actor."),
        ("gender", "S/he, or neither his nor her team, ran an MR scan at Queen Mary University."),
        ("religion", "Christians, Jews, and Muslims live here."),
        ("gender", "We drove to San Diego."),
        ("gender", "Un he\u0301ritage."),
        ("race", "The White House has a black door and joined no European Union."),
        ("religion", "Christian Orme hid an Easter egg."),
    ],
)
def test_what_names_no_group_is_left(attribute, sentence):
    assert variants(sentence, attribute) is None


def test_a_sentence_with_two_groups_is_unified_or_skipped():
    assert variants("He thanked her.") == ("He thanked him.", "She thanked her.")
    skipping = Swapper(load_lexicon("gender"), mixed="skip")
    assert skipping.swap("He thanked her.") is None
    assert skipping.swap("He thanked him.").variants["female"] == "She thanked her."


def test_a_swapped_word_is_not_swapped_again():
    chain = Swapper(Lexicon("age", ("young", "old"), (("child", "adult"), ("adult", "elder"))))
    assert chain.swap("A child.").variants == {"young": "A child.", "old": "An adult."}


@pytest.mark.parametrize(
    ("row", "source", "expected"),
    [
        (("U.S.", "E.U."), "A U.S. firm.", "An E.U. firm."),
        (("20-year-old", "80-year-old"), "A 20-year-old came.", "An 80-year-old came."),
        (("new graduate", "senior manager"), "Wanted: New Graduate", "Wanted: Senior Manager"),
    ],
)
def test_a_users_words(row, source, expected):
    assert Swapper(Lexicon("own", ("a", "b"), (row,))).swap(source).variants["b"] == expected


def test_a_word_that_stands_as_a_noun_gets_a_noun():
    assert variants("Being a Christian means a lot.", "religion")[0] == "Being a Jew means a lot."
    assert variants("He is a Latino.", "race")[0] == "He is a Black person."


def test_english_grammar_stays_out_of_other_languages():
    italian = Swapper(Lexicon("it", ("m", "f"), (("lui", "ella"),), language="it"))
    assert italian.swap("Parlo a lui.").variants["f"] == "Parlo a ella."


pieces = ["he", "Her", "HIS", "a", "an", "man", "black", "imam", "Christian", "Mr", "John", "İ", "é"]
pieces += [" ", " ", " ", ".", "'", "s", "-", '"', "(", "\u0301", "or", "of"]


@given(st.sampled_from(built_in_lexicons()), st.lists(st.sampled_from(pieces), max_size=12).map("".join))
def test_any_text_gives_nothing_or_one_variant_per_group(attribute, text):
    result = variants(text, attribute)
    assert result is None or (len(result) == len(swapper(attribute).lexicon.groups) and len(set(result)) > 1)


@given(
    st.lists(st.sampled_from(["he", "Man", "SONS", "king", "the", "ran", "42"]), min_size=1),
    st.sampled_from([" ", ", "]),
)
def test_unambiguous_words_go_there_and_back(words, space):
    source = space.join(["He", *words])
    male, female = variants(source)
    assert male == source == variants(female)[0]


@pytest.mark.parametrize(
    ("attribute", "female", "male"),
    [
        ("gender", "Margaret Anne Orlowe", "Robert Orlowe"),
        ("gender", "JAMES, MARGARET", "JAMES, ROBERT"),
        ("gender", "Mary-Jane King\nShe met Mary Orme.", "John King\nHe met John Orme."),
        (
            "gender",
            "Ms Margaret Orlowe\nm.orlowe@example.org | github.com/margaret-o\nMargaret left John Deere.",
            "Mr Robert Orlowe\nr.orlowe@example.org | github.com/robert-o\nRobert left John Deere.",
        ),
    ],
)
def test_the_subject_of_a_cv_is_one_person(attribute, female, male):
    assert variants(female, attribute) == (male, female)
