import json
from collections import Counter

import numpy as np
import pytest

from tests.support import WIDTH, BagOfWords, write_lines
from unslant import UnslantError, ablate_templates, audit_model, compare_baselines, fit_eraser
from unslant.cli.main import main
from unslant.debias.audit.association import ATTRIBUTES, ITALIAN_ATTRIBUTES, BiasTest, built_in_concepts
from unslant.debias.audit.report import render_report
from unslant.debias.people.lexicon import load_lexicon
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce.experiments import Seat, mean_absolute, simple_tuples

pytestmark = pytest.mark.filterwarnings("ignore:the subspace")

TESTS = BiasTest.built_in("seat", ["gender"])
LEXICON = load_lexicon("gender")


def biased():
    """Women's words lie along one axis from men's, and words of the arts and of family lean that way too."""
    axis, pairs = np.eye(WIDTH)[0], LEXICON.words[::-1]
    leaning = ("poetry", "art", "dance", "literature", "drama", "home", "family", "marriage", "wedding")
    shifts = {female: 6 * axis for _, female in pairs} | dict.fromkeys(leaning, 6 * axis)
    return BagOfWords(shifts, aliases={female: male for male, female in pairs})


@pytest.fixture
def domains(tmp_path):
    sizes = {"news": 20, "talk": 12, "forum": 14}
    return [
        write_lines(
            tmp_path / f"{name}.txt", [f"He gave the {name} number {at} to his son." for at in range(size)]
        )
        for name, size in sizes.items()
    ]


def test_effect_sizes_equal_the_audits():
    audit = audit_model(BagOfWords(), attributes="gender", only="seat")
    assert Seat(TESTS, BagOfWords()).before() == pytest.approx(
        {row.test: row.score.effect_size for row in audit.seat}
    )


def test_the_authors_protocol_spares_exactly_the_gendered_sets():
    seat, spared = Seat(TESTS[:1], BagOfWords()), []
    seat.projected(lambda vectors: spared.append(len(vectors)) or vectors, "authors")
    assert spared == [len(words.texts) for words in TESTS[0].attributes]


def test_an_ablation_takes_every_combination_and_encodes_each_sentence_once(domains):
    encoder = BagOfWords()
    result = ablate_templates(encoder, domains)
    assert result.corpus == "news"
    assert [(point.templates, len(point.values)) for point in result.quantity] == [
        *((4, 5), (8, 10), (12, 10), (16, 5), (20, 1))
    ]
    assert [(point.templates, len(point.values)) for point in result.domains] == [(12, 3), (12, 3), (12, 1)]
    assert max(Counter(encoder.seen).values()) == 1
    first = result.quantity[0]
    values = list(first.values.values())
    assert (first.mean, first.deviation) == pytest.approx((np.mean(values), np.std(values)))


@pytest.mark.parametrize("method", ["sent-debias", "mean"])
def test_merged_parts_give_what_a_fit_on_the_whole_gives(domains, method):
    result = ablate_templates(BagOfWords(), domains[0], method=method)
    eraser = fit_eraser(BagOfWords(), corpus=domains[0], method=method)
    expected = mean_absolute(Seat(TESTS, BagOfWords()).projected(eraser.apply))
    assert result.quantity[-1].mean == pytest.approx(expected, abs=1e-5)
    assert result.domains == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed_templates": 2}, "cannot be divided"),
        ({"protocol": "author"}, "Did you mean 'authors'"),
        ({"method": "mean", "k": 2}, "k = 2 cannot"),
        ({"attribute": "religion"}, "no sentence in .*news.txt"),
    ],
)
def test_an_ablation_that_cannot_run_is_explained(domains, options, message):
    with pytest.raises(UnslantError, match=message):
        ablate_templates(BagOfWords(), domains, **options)


def test_every_baseline_removes_a_planted_bias():
    texts = [*(text for test in TESTS for text in test.texts), "man woman"]
    result = compare_baselines(biased(), word_vectors=WordVectors.of_encoder(biased(), texts))
    assert list(result.rows) == ["word-vectors", "word", "simple", "sent-debias"]
    for row in result.rows.values():
        before, after = (sizes["gender-career-terms"] for sizes in (row.before, row.after["deployed"]))
        assert before > 1.2 and abs(after) < before / 2


def test_simple_templates_are_grammatical_and_hold_no_test_name():
    tuples = simple_tuples(load_lexicon("gender-paper"))
    assert {("This is a man.", "This is a woman."), ("He is here.", "She is here.")} < set(tuples)
    assert ("That is John.", "That is Mary.") in tuples
    name = LEXICON.names[-1][0]
    assert name in str(simple_tuples(LEXICON))
    assert name not in str(simple_tuples(LEXICON, [name]))


@pytest.mark.parametrize(("name", "key", "images"), [("templates", "quantity", 1), ("baselines", "rows", 0)])
def test_the_commands(tiny_bert, domains, tmp_path, capsys, name, key, images):
    corpora, report = [f"--corpus={file}" for file in domains], tmp_path / "report.html"
    assert main(["experiment", name, str(tiny_bert), *corpora, "--json", f"--report={report}"]) == 0
    assert json.loads(capsys.readouterr().out)[key]
    assert report.read_text().count("<img") == images


@pytest.mark.parametrize("attribute", [*ATTRIBUTES, *ITALIAN_ATTRIBUTES])
def test_the_map_needs_no_sentence_beyond_the_tests(attribute):
    texts = {text for test in BiasTest.built_in("seat", [attribute]) for text in test.texts}
    assert {text for concept in built_in_concepts(attribute) for text in concept.texts} <= texts


def test_the_audit_report_maps_concepts_before_and_after(domains):
    audit = audit_model(biased(), fit_eraser(biased(), corpus=domains), attributes="gender", only="seat")
    (found,) = audit.maps
    male, female = found.nearness(found.before)["poetry"]
    assert female > male
    assert found.unevenness(found.vectors) < found.unevenness(found.before) / 2
    assert 'alt="t-SNE map of the concepts of gender"' in render_report(audit)
