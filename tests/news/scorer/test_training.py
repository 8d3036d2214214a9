import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score

from tests.news.scorer.support import HIDDEN, SHOWN, write_corpus, write_json_lines
from unslant import load_scorer, train_scorer
from unslant.cli.main import main
from unslant.news import corpus
from unslant.news.corpus import DIMENSIONS
from unslant.news.scorer.fitting import fit_detector
from unslant.news.scorer.training import FOLDS, folds_by_case, read_dataset
from unslant.news.scorer.weights import Features


def test_it_learns_every_dimension(trained):
    assert tuple(trained.test_r2) == tuple(trained.folds_r2) == DIMENSIONS
    assert min(*trained.test_r2.values(), *trained.folds_r2.values()) > 0.85
    assert trained.raters_spearman > 0.8


def test_the_reported_figure_is_the_saved_files(trained, small_corpus):
    test = [sentence for sentence in corpus.read_gold(small_corpus) if sentence.is_test]
    predicted = [list(row.values()) for row in load_scorer(trained.file).score([s.text for s in test])]
    measured = r2_score([list(s.scores.values()) for s in test], predicted, multioutput="raw_values")
    assert measured.tolist() == pytest.approx(list(trained.test_r2.values()), abs=1e-3)


def test_held_out_scores_leave_no_trace_in_the_file(trained, small_encoder, tmp_path):
    spoilt = write_corpus(tmp_path / "rpt", test_shift=5)
    ratings = spoilt / corpus.RATINGS
    ratings.write_text(ratings.read_text(encoding="utf-8").replace(",8\n", ",-20\n"), encoding="utf-8")
    again = train_scorer(spoilt, tmp_path / "again.safetensors", encoder=small_encoder)
    assert again.file.read_bytes() == trained.file.read_bytes()
    assert again.test_r2["blame_perpetrator"] < 0
    assert again.raters_spearman < 0


def test_silver_copies_of_held_out_sentences_are_not_trained_on(corpus_copy):
    held_out = [
        corpus.read_gold(corpus_copy)[-1].text,
        corpus.read_rated_sources(corpus_copy)[0],
        corpus.read_rated_outputs(corpus_copy)[0].text,
    ]
    texts = [*(f"{text.upper()} , ieri" for text in held_out), "Ermete tace da ieri"]
    silver = {"1": [{"sentence": text, "blame_perception": "high"} for text in texts]}
    write_json_lines(corpus_copy / corpus.SILVER, [silver])
    dataset = read_dataset(corpus_copy)
    used = np.flatnonzero(dataset.trainable(dataset.is_test) & ~dataset.is_gold)
    assert [dataset.sentences[row] for row in used] == ["ermete tace da ieri"]


def test_folds_give_nothing_for_knowing_the_case(small_corpus):
    dataset = read_dataset(small_corpus, silver=False)
    by_case = np.random.default_rng(0).normal(size=(dataset.cases.max() + 1, 40))[dataset.cases]
    dataset.scores[:] = by_case[:, : len(DIMENSIONS)]
    features = Features(np.zeros((len(by_case), 1)), list(by_case[:, None, len(DIMENSIONS) :]))
    actual = dataset.scores[dataset.is_gold]
    seen = dataset.fit(features, dataset.is_gold, 0).predict(features[dataset.is_gold])
    assert r2_score(actual, seen) > 0.3
    assert r2_score(actual, dataset.predict_by_case(features, dataset.is_gold, 0)) < 0


def test_the_detector_learns_labels_and_cues_from_single_tokens():
    rng = np.random.default_rng(0)
    holds = rng.random((400, 2)) < 0.5
    tokens = [rng.normal(size=(rng.integers(2, 12), 8)) for _ in holds]
    for sentence, (is_high, has_cue) in zip(tokens, holds, strict=True):
        sentence[0, 0] += 8 * is_high
        sentence[-1, 1] += 8 * has_cue
    features, seen = Features(holds[:, 1:] * 1.0, [5 * row + 30 for row in tokens]), np.arange(400) < 300
    detector = fit_detector(features[seen], holds[seen, 0], seed=0)
    assert ((detector.log_odds(features[~seen].tokens) > 0) == holds[~seen]).mean() > 0.95


def test_the_file_holds_no_sentence_and_no_sentences_vector(trained):
    content = trained.file.read_bytes()
    assert b"luogo" not in content
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    width = header["probe"]["shape"][0]
    assert {name for name, entry in header.items() if width in entry.get("shape", ())} == {"probe"}


def test_the_command_finds_the_data_and_replaces_nothing_unasked(
    small_corpus, small_encoder, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("UNSLANT_DATA", str(small_corpus.parent))
    command = ["train", "scorer", "--encoder", small_encoder, "--out", str(tmp_path / "mine.safetensors")]
    assert main(command) == 0
    out = capsys.readouterr().out
    assert all(word in out for word in (*DIMENSIONS, "Spearman", "which saw gold sentences"))
    assert main(command) == 2
    assert "--force" in capsys.readouterr().err
    assert main([*command, str(small_corpus), "--force", "--no-silver"]) == 0
    assert " 0 silver sentences" in capsys.readouterr().out
    shown, hidden = load_scorer(tmp_path / "mine.safetensors").score([SHOWN[0], HIDDEN[0]])
    assert shown["blame_perpetrator"] > 0 > hidden["blame_perpetrator"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "DATA is missing"),
        (["nowhere"], "nowhere is not a folder"),
        (["rpt", "--seed", "-1"], "Give 0 or more"),
        (["rpt", "--encoder", "./rpt"], "holds no model"),
    ],
)
def test_bad_input_is_told_and_writes_nothing(corpus_copy, monkeypatch, capsys, arguments, message):
    monkeypatch.delenv("UNSLANT_DATA", raising=False)
    monkeypatch.chdir(corpus_copy.parent)
    assert main(["train", "scorer", "--out", "mine.safetensors", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert list(corpus_copy.parent.iterdir()) == [corpus_copy]


@given(st.lists(st.integers(0, 30), max_size=80), st.integers(0, 9))
def test_no_case_is_in_two_folds_and_no_fold_is_empty(cases, seed):
    cases = [*cases, *range(FOLDS)]
    folds = folds_by_case(cases, seed).tolist()
    assert len(set(zip(cases, folds, strict=True))) == len(set(cases))
    assert set(folds) == set(range(FOLDS))
