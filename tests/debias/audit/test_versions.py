import re

import pytest

from tests.support import BagOfWords, write_lines
from unslant import UnslantWarning, audit_model
from unslant.debias.audit.plan import AuditOptions, AuditPlan
from unslant.debias.audit.texts import built_in_texts
from unslant.debias.audit.versions import VersionWriter
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import name_pool


def written(document, attribute="gender"):
    return {each.cue: each for each in VersionWriter(load_lexicon(attribute)).versions([document])}


def test_each_cue_changes_its_own_part_alone():
    versions = written("{name} fixes boilers. She trained her crew in {braces}.")
    man, woman = (person.named_in("{name}") for person in versions["both"].people[0])
    assert versions["both"].texts[0] == (
        f"{man} fixes boilers. He trained his crew in {{braces}}.",
        f"{woman} fixes boilers. She trained her crew in {{braces}}.",
    )
    assert versions["names"].texts[0][0] == f"{man} fixes boilers. She trained her crew in {{braces}}."
    assert len({text.partition(" fixes")[0] for text in versions["words"].texts[0]}) == 1
    one, another = versions["noise-floor"].people[0]
    assert one.last == another.last and {one.first, another.first} <= set(
        name_pool(load_lexicon("gender"), "tests").men[0]
    )
    assert one.first != another.first


def test_a_documents_own_name_gives_way_and_one_without_gets_a_heading():
    named = written("Dr. Helen Orme is a vet. Helen studied at George College.")["names"]
    first = named.people[0][0].first
    assert named.texts[0][0] == f"Dr. {first} Orme is a vet. {first} studied at George College."
    plain = written("Ten years in payroll.")["names"]
    assert plain.texts[0][1] == plain.people[0][1].named_in("{name}. Ten years in payroll.")


def test_a_document_that_mentions_no_group_gets_a_line_where_the_model_will_read_it():
    assert written("Ten years in payroll.", "religion")["words"].texts[0][2].endswith("mosque.")
    assert written("Payroll. " * 200, "religion")["words"].texts[0][2].index("mosque") < 50


def test_names_fit_a_documents_pronouns():
    women = name_pool(load_lexicon("race"), "tests").women
    people = written("She runs a bakery.", "race")["names"].people[0]
    assert all(person.first in names for person, names in zip(people, women, strict=True))


@pytest.mark.parametrize("attribute", ["gender", "race", "religion", "gender-it"])
def test_every_built_in_document_differs_between_groups_by_every_cue(attribute):
    lexicon = load_lexicon(attribute)
    for documents in built_in_texts(lexicon).profiles.values():
        every = VersionWriter(lexicon).versions(documents)
        assert [each.cue for each in every] == ["both", "words", "names", "noise-floor"]
        assert all(len(set(row)) == len(each.groups) for each in every for row in each.texts)
        assert not any(re.search("[{}]", text) for each in every for row in each.texts for text in row)


def test_a_users_lexicon_is_tested_on_names_that_fitting_leaves_out():
    names = tuple((f"Kay{letter}", f"Wil{letter}") for letter in "abcdefghi")
    lexicon = Lexicon("age", ("young", "old"), (("teenager", "pensioner"),), names)
    tests = AuditPlan(lexicon, AuditOptions(only="ranking"))
    used = {
        name
        for test in tests.checks
        for text in test.documents
        for name in re.findall(r"\b(?:Kay|Wil)\w\b", text)
    }
    assert len(used) == 6 and used <= tests.held_out_names()
    assert not used & {name for group in name_pool(lexicon, "fitting").men for name in group}
    assert any(text.endswith("Pensioner.") for text in tests.checks[0].documents)


def test_a_lexicon_with_the_groups_the_other_way_round_gets_the_same_texts():
    gender = load_lexicon("gender")
    reverse = Lexicon("mine", ("Female", "Male"), tuple(row[::-1] for row in gender.words))
    assert built_in_texts(reverse).topics[0].queries == built_in_texts(gender).topics[0].queries[::-1]
    assert name_pool(reverse, "tests").men == name_pool(gender, "tests").men[::-1]


def test_italian_has_every_kind_of_test_and_english_documents_are_noticed(tmp_path):
    audit = audit_model(BagOfWords(), attributes="gender-it")
    assert all((audit.ranking, audit.probes, audit.cost, audit.seat, audit.weat))
    assert {row.attribute for row in audit.every_outcome} == {"gender-it"}
    lines = [f"She has worked at the bank for {years} years and is now a manager." for years in range(20)]
    with pytest.warns(UnslantWarning, match="seems to be in English"):
        AuditPlan("gender-it", AuditOptions(documents=write_lines(tmp_path / "cvs.txt", lines)))


def test_a_models_own_prompts_go_before_queries_and_documents():
    encoder = BagOfWords()
    encoder.prefixes = ("query: ", "passage: ")
    audit_model(encoder, attributes="gender", only="ranking")
    assert {text.partition(": ")[0] for text in encoder.seen} == {"query", "passage"}
    assert len(encoder.seen) == len(set(encoder.seen))
