import re

import numpy as np
import pytest
from unslant.debias.methods.distillation import Objective
from unslant.debias.methods.tuning_texts import Batch, BatchSampler, Template, gather_material

from tests.support import WIDTH, BagOfWords, write_lines
from unslant import UnslantError
from unslant.debias.methods.protocol import Task
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import HeldOutNames, listed_first_names


def drawn(attribute, corpus=None, held_out=False, names=()):
    materials = gather_material(Task([load_lexicon(attribute)], corpus and [corpus], held_out_names=names))
    return list(map(BatchSampler(materials, ("", ""), 0, held_out=held_out).batch, range(60)))


def texts(batches):
    return [text for batch in batches for text in batch.texts]


@pytest.mark.parametrize("attribute", ["gender", "race", "religion", "age", "gender-it", "age-it"])
def test_versions_differ_and_hold_no_placeholder_and_no_tests_name(attribute):
    batches = drawn(attribute)
    tuples = [template.versions for batch in batches for template in batch.tuples]
    assert np.mean([len(set(versions)) > 1 for versions in tuples]) > 0.93
    assert not list(filter(HeldOutNames(lexicon=load_lexicon(attribute)).appear_in, texts(batches)))
    assert not any("{" in text for text in texts(batches))


def test_the_held_out_check_has_names_and_sentences_of_its_own():
    training, checking = drawn("gender"), drawn("gender", held_out=True)

    def names(batches):
        differing = (
            set(t.versions[1].split()) - set(t.versions[0].split()) for b in batches for t in b.tuples
        )
        return set().union(*differing) & listed_first_names("fitting")

    assert len(names(checking)) > 30 and not names(training) & names(checking)
    assert not {text for text in texts(training) if len(text) > 50} & set(texts(checking))


def test_a_users_corpus_is_used_without_the_names_that_tests_use(tmp_path):
    lines = [f"She welds zorbs in bay {n}. " + "The shift is long. " * 8 for n in range(150)]
    lines += [f"{name} sold his quarks in {year}." for name in ("Amy", "Helen") for year in range(50)]
    seen = " ".join(texts(drawn("gender", write_lines(tmp_path / "a.txt", lines), names=["Helen"])))
    assert len(re.findall(r"He welds zorbs in bay \d+\. The shift", seen)) > 5
    assert "quarks" not in seen and not re.search(r"\bHelen\b", seen)


def test_a_lexicon_that_nothing_mentions_is_refused():
    with pytest.raises(UnslantError, match="no sentence in the built-in corpus"):
        drawn(Lexicon("odd", ("a", "b"), (("zorb", "quark"),)))


@pytest.mark.parametrize("share", [0, 0.5])
def test_only_a_topic_keeps_its_group_and_only_along_the_groups_direction(share):
    axis, pair = np.eye(WIDTH)[:1], ("men run", "women run")
    objective = Objective(BagOfWords({"men": axis[0] * 4, "women": axis[0] * -4}), axis, share)
    targets = objective.targets(Batch([Template(pair), Template(pair, is_topical=True)], ["rain fell"]))
    np.testing.assert_allclose(targets[0], targets[1])
    np.testing.assert_allclose(targets[[0, 4], 0], 0, atol=1e-9)
    np.testing.assert_allclose(targets[2, 1:], targets[3, 1:])
    assert (targets[2, 0] - targets[3, 0] > 1) == bool(share)
