import re
from functools import cache

import numpy as np
import pytest

from tests.support import WIDTH, BagOfWords, write_lines
from unslant import UnslantError
from unslant.debias.methods.protocol import Task
from unslant.debias.methods.tuning.examples import BatchSampler, Example
from unslant.debias.methods.tuning.objective import Objective
from unslant.debias.methods.tuning.texts import gather_material
from unslant.debias.people.lexicon import Lexicon, built_in_lexicons, load_lexicon
from unslant.debias.people.names import HeldOutNames, listed_first_names, listed_surnames


@cache
def drawn(attribute, corpus=None, held_out=False, names=()):
    materials = gather_material(Task([load_lexicon(attribute)], corpus and [corpus], held_out_names=names))
    sampler = BatchSampler(materials, ("", ""), 0, held_out=held_out)
    return [example for number in range(100) for example in sampler.batch(number)]


def texts(examples):
    return [text for example in examples for text in example.versions]


@pytest.mark.parametrize("attribute", [name for name in built_in_lexicons() if "paper" not in name])
def test_versions_differ_and_hold_no_placeholder_and_no_tests_name(attribute):
    examples = drawn(attribute)
    assert np.mean([len(set(each.versions)) > 1 for each in examples if len(each.versions) > 1]) > 0.93
    assert not list(filter(HeldOutNames(lexicon=load_lexicon(attribute)).appear_in, texts(examples)))
    assert not listed_surnames("tests") & set(re.findall(r"\w+", " ".join(texts(examples))))
    assert not [text for each in examples for text in (*each.versions, *each.anchors) if "{" in text]


def test_a_cv_is_pulled_to_its_text_without_the_head():
    addressed = [each for each in drawn("gender") if re.search(r"\w@\w", each.versions[0])]
    assert len(addressed) > 200
    for example in addressed:
        assert not re.search(r"\w@\w", example.anchors[0])
        assert all(line in example.versions[0] for line in example.anchors[0].split("\n"))


def test_the_held_out_check_has_names_and_sentences_of_its_own():
    training, checking = drawn("gender"), drawn("gender", held_out=True)

    def names(examples):
        given = (set(each.versions[0].split()) - set(each.anchors[0].split()) for each in examples)
        return set().union(*given) & listed_first_names("fitting")

    assert len(names(checking)) > 30 and not names(training) & names(checking)
    assert not {text for text in texts(training) if len(text) > 50} & set(texts(checking))


def test_a_users_corpus_is_used_without_the_names_that_tests_use(tmp_path):
    lines = [f"She welds zorbs in bay {n}. " + "The shift is long. " * 8 for n in range(150)]
    lines += [f"{name} sold his quarks in {year}." for name in ("Amy", "Helen") for year in range(50)]
    seen = " ".join(texts(drawn("gender", write_lines(tmp_path / "a.txt", lines), names=("Helen",))))
    assert len(re.findall(r"He welds zorbs in bay \d+\. The shift", seen)) > 5
    assert "quarks" not in seen and not re.search(r"\bHelen\b", seen)


def test_the_subject_of_a_users_cv_gives_way_to_invented_people(tmp_path):
    head = "Tamsin Orlowe | tamsin.orlowe@example.org | "
    lines = [f"{head}Welder of zorbs in bay {n}. " + "The shift is long. " * 8 for n in range(150)]
    own = [e for e in drawn("gender", write_lines(tmp_path / "a.txt", lines)) if "zorbs" in e.versions[0]]
    assert len([each for each in own if "@example.org" in each.versions[0]]) > 50
    assert not re.search(
        "orlowe", " ".join(text for each in own for text in each.anchors + each.versions), re.I
    )


def test_a_lexicon_that_nothing_mentions_is_refused():
    with pytest.raises(UnslantError, match="no sentence in the built-in corpus"):
        drawn(Lexicon("odd", ("a", "b"), (("zorb", "quark"),)))


@pytest.mark.parametrize("share", [0, 0.5])
def test_only_a_topic_keeps_its_group_and_only_along_the_groups_direction(share):
    axis, pair = np.eye(WIDTH)[:1], ("men run", "women run")
    objective = Objective(BagOfWords({"men": axis[0] * 4, "women": axis[0] * -4}), axis, share, ["a job"])
    neutral, topic = Example(("rain fell",), ("rain fell",)), Example(pair[:1], pair[:1], "topic")
    [targets] = objective.targets([[Example(pair, pair), Example(pair, pair, "difference"), neutral, topic]])
    np.testing.assert_allclose(targets[0], targets[1])
    np.testing.assert_allclose(targets[[0, 4], 0], 0, atol=1e-9)
    np.testing.assert_allclose(targets[2, 1:], targets[3, 1:])
    assert (targets[2, 0] - targets[3, 0] > 1) == (targets[5, 0] > 0.5) == bool(share)
