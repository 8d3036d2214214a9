import json
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import WIDTH, BagOfWords, write_lines
from unslant import Eraser, UnslantError, UnslantWarning, load_classifier, load_encoder, train_classifier
from unslant.cli.main import main
from unslant.core.progress import silent
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce.classifiers import networks
from unslant.reproduce.classifiers.examples import Examples
from unslant.reproduce.classifiers.heads import Training, TrainingJob
from unslant.reproduce.classifiers.networks import fine_tune

pytestmark = pytest.mark.filterwarnings("ignore:the subspace")

FIXTURES = Path(__file__).parents[2] / "fixtures"
WORDS = {"good": "kept", "fine": "kept", "bad": "dropped", "late": "dropped"}
ROWS = [
    (f"{who} said the {thing} was {word}", label)
    for who, thing, (word, label) in product(
        ("he", "she"), ("work", "film", "food", "room", "book"), WORDS.items()
    )
]
EXAMPLES = Examples("rows", *zip(*ROWS, strict=True))
QUICK = {"learning_rate": 5e-3, "epochs": 6, "batch_size": 8}


def table(file, rows):
    header = "text\tlabel" if len(rows[0]) == 2 else "question\tsentence\tlabel"
    return write_lines(file, [header, *map("\t".join, rows)])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A corpus and a test that take no time to encode."""
    folder = tmp_path_factory.mktemp("small")
    sets = {
        "targ1": ["he", "man"],
        "targ2": ["she", "woman"],
        "attr1": ["work", "book"],
        "attr2": ["home", "food"],
    }
    seat = write_lines(
        folder / "work.json", [json.dumps({key: {"examples": own} for key, own in sets.items()})]
    )
    return {"corpus": write_lines(folder / "corpus.txt", [text for text, _ in ROWS]), "seat": seat}


@pytest.fixture(scope="module")
def tuned(tiny_bert, small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    rows = table(folder / "rows.tsv", ROWS)
    return train_classifier(tiny_bert, rows, folder / "out", pooling="pooler", **QUICK, **small)


def test_fine_tuning_learns_the_task_and_reports_both_sides(tuned):
    assert (tuned.before.accuracy, tuned.after.accuracy, tuned.train_rows, tuned.dev_rows) == (1, 1, 36, 4)
    saved = json.loads((tuned.folder / "results.json").read_text())
    assert (saved["metric"], saved["after"]["score"], saved["seat"][0]["test"]) == ("accuracy", 1, "work")
    assert saved["seat"][0]["before"]["gap"] != saved["seat"][0]["gap"]
    assert "Mean of absolutes" in (tuned.folder / "report.html").read_text()
    assert sorted(path.name for path in tuned.folder.parent.iterdir()) == ["out", "rows.tsv"]


def test_the_saved_encoder_is_debiased_or_does_not_load(tuned):
    from transformers import AutoModel

    texts, folder = ["She said so.", "He left."], tuned.folder / "encoder"
    expected = tuned.classifier.eraser.apply(tuned.classifier.encoder.encode(texts))
    np.testing.assert_allclose(load_encoder(folder).encode(texts), expected, atol=1e-5)
    with pytest.raises((OSError, ValueError)):
        AutoModel.from_pretrained(folder)


def test_the_subspace_is_that_of_the_tuned_encoder(tuned, tiny_bert):
    eraser, base = tuned.classifier.eraser, load_encoder(tiny_bert, "pooler")
    assert eraser.was_fitted_on(tuned.classifier.encoder.info)
    assert not eraser.was_fitted_on(base.info)
    Eraser.load(tuned.folder).check_model(load_encoder(tuned.folder / "encoder"))  # a warning would fail


def test_the_saved_classifier_predicts_the_same_from_anywhere(tuned, tmp_path):
    loaded, texts = (
        load_classifier(shutil.copytree(tuned.folder, tmp_path / "moved")),
        [text for text, _ in ROWS],
    )
    assert np.allclose(loaded.probabilities(texts), tuned.classifier.probabilities(texts), atol=1e-4)
    assert loaded.predict(["she said the film was bad"]) == ["dropped"]
    assert loaded.predict([]) == []
    with pytest.raises(UnslantError, match="takes single sentences"):
        loaded.predict([("one", "two")])


def test_the_classify_command(tuned, tmp_path, capsys):
    file = write_lines(tmp_path / "new.txt", ["he said the room was good", "", "she said the book was late"])
    assert main(["classify", str(tuned.folder), str(file), "--json"]) == 0
    assert [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()] == ["kept", "dropped"]


def test_the_train_command_on_a_glue_folder_of_pairs(tiny_bert, small, tmp_path, capsys):
    rows = [("how was it", text, label) for text, label in ROWS]
    table(tmp_path / "train.tsv", rows[8:])
    table(tmp_path / "dev.tsv", rows[:8])
    options = {**QUICK, **small, "out": tmp_path / "out", "metric": "matthews"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert main(["train", "classifier", str(tiny_bert), str(tmp_path), *flags, "--through-projection"]) == 0
    assert "on 8 held-out rows" in (printed := capsys.readouterr().out)
    assert "Matthews correlation" in printed
    assert load_classifier(tmp_path / "out").predict([row[:2] for row in rows[:4]]) == list(WORDS.values())


def test_training_through_the_projection_learns_behind_it(tiny_bert, tuned):
    encoder, eraser = load_encoder(tiny_bert, "pooler"), tuned.classifier.eraser
    texts, targets = [text for text, _ in ROWS], [int(label == "kept") for _, label in ROWS]
    logits = {}
    for through in (None, eraser):
        model, head = fine_tune(encoder, TrainingJob(EXAMPLES, Training(**QUICK)), through)
        logits[through] = head.logits(model, eraser, texts)
    assert logits[eraser].argmax(axis=1).tolist() == targets
    assert not np.allclose(logits[None], logits[eraser], atol=0.01)


def test_a_frozen_classifier_stops_reading_gender(small, tmp_path):
    """Its labels are gender itself, which the encoder holds in one direction."""
    encoder = BagOfWords(shifts={"she": 3 * np.eye(WIDTH)[0]}, aliases={"she": "he"})
    rows = table(tmp_path / "rows.tsv", [(text, text.split()[0]) for text, _ in ROWS])
    result = train_classifier(encoder, rows, tmp_path / "out", **small)
    assert result.classifier.training.mode == "frozen"
    assert (result.before.accuracy, result.before.flips) == (1, 1)
    assert max(result.after.flips, result.same_head.flips, result.after.accuracy) <= 0.5
    with pytest.raises(UnslantError, match="mode='frozen'"):
        train_classifier(encoder, rows, tmp_path / "other", mode="fine-tune", **small)


@pytest.fixture
def words(tmp_path):
    table = WordVectors.of_encoder(BagOfWords(), [*(text for text, _ in ROWS), "man woman home"])
    rows = [" ".join([word, *map(str, row)]) for word, row in zip(table.words, table.vectors, strict=True)]
    return write_lines(tmp_path / "words.txt", rows)


@pytest.mark.parametrize("mode", ["frozen", "lstm"])
@pytest.mark.parametrize("first", [(), ("the film",)], ids=["single", "pairs"])
def test_frozen_encoders_are_named_and_not_copied(words, small, tmp_path, mode, first):
    rows = [(*first, *row) for row in ROWS]
    out, texts = tmp_path / "out", [row[:-1] if first else row[0] for row in rows[:4]]
    train_classifier(
        words, table(tmp_path / "rows.tsv", rows), out, mode=mode, **small | QUICK | {"epochs": 2}
    )
    assert load_classifier(out).predict(texts) == list(WORDS.values())
    moved = words.rename(tmp_path / "moved.txt")
    assert load_classifier(out, moved).predict(texts) == list(WORDS.values())
    with pytest.raises(UnslantError, match=r"the weights of .* are others"):
        load_classifier(out, write_lines(words, moved.read_text().splitlines()[1:]))


@pytest.mark.filterwarnings("ignore::unslant.core.errors.UnslantWarning")
def test_the_lstm_on_elmo_reads_only_debiased_time_steps(data, small, tmp_path):
    rows = table(tmp_path / "rows.tsv", ROWS)
    found = train_classifier(data / "elmo", rows, tmp_path / "out", mode="lstm", epochs=1, **small).classifier
    seen = []
    found.head.lstm.register_forward_hook(lambda _, given, __: seen.append(given[0].data.numpy()))
    found.predict(["She said so."])
    (raw,) = found.encoder.encode_tokens(["She said so."])
    assert found.head.lstm.hidden_size == 512
    assert seen[0].shape == raw.shape == (4, 32)
    assert (
        np.abs(seen[0] @ found.eraser.directions.T).max()
        < 1e-4
        < np.abs(raw @ found.eraser.directions.T).min()
    )


def test_time_steps_that_do_not_fit_are_encoded_again(words):
    steps = networks.TimeSteps(load_encoder(words), room=1)
    lengths = [len(found) for _ in range(2) for found in steps.of(["he said", "the film was", "?"])]
    assert lengths == [2, 3, 1] * 2


def test_a_transformers_time_steps_need_mean_pooling(tiny_bert):
    encoder = load_encoder(tiny_bert, "mean")
    means = [steps.mean(axis=0) for steps in encoder.encode_tokens(["he said so", "no"])]
    assert np.allclose(means, encoder.encode(["he said so", "no"]), atol=1e-5)
    with pytest.raises(UnslantError, match="pooling='mean'"):
        load_encoder(tiny_bert, "cls").encode_tokens(["no"])


def test_interrupted_training_resumes_to_the_same_weights(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "SAVE_EVERY_SECONDS", 0)
    encoder, steps = load_encoder(tiny_bert), []
    job = TrainingJob(
        EXAMPLES, Training(epochs=2, batch_size=16, learning_rate=1e-3), None, tmp_path / "state"
    )

    def interrupt(stage, done=0, total=None):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), pytest.warns(UnslantWarning, match="to resume"):
        fine_tune(encoder, replace(job, progress=interrupt))
    resumed, _ = fine_tune(encoder, replace(job, progress=lambda _, done, total: steps.append(done)))
    assert steps == [4, 5]
    assert resumed.info.weights == fine_tune(encoder, replace(job, checkpoint=None))[0].info.weights


@given(st.lists(st.integers(1, 99), min_size=1, max_size=200), st.integers(1, 9))
def test_an_epoch_has_every_row_once(lengths, size):
    batches = networks.epoch_batches(lengths, size, 0, 0)
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    assert max(map(len, batches)) <= size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "frozn"}, "Did you mean 'frozen'"),
        ({"epochs": 0}, "`epochs=` is 0"),
        ({"learning_rate": float("nan")}, "`learning_rate=` is nan"),
        ({"metric": "f1"}, "unknown metric"),
        ({"method": "tune"}, "unknown method"),
        ({"max_rows": 1}, "`max_rows=` is 1"),
    ],
)
def test_bad_options_fail_before_a_model_loads(tmp_path, options, message):
    with pytest.raises(UnslantError, match=message):
        train_classifier("no/such-model", table(tmp_path / "rows.tsv", ROWS), tmp_path / "out", **options)


def test_a_classifier_of_version_1_opens():
    classifier = load_classifier(FIXTURES / "classifier-v1", BagOfWords())
    assert classifier.predict([text for text, _ in ROWS[:4]]) == list(WORDS.values())
    assert classifier.eraser.fit.lexicon == "gender"


def test_a_checkpoint_of_version_1_resumes(tmp_path):
    steps, checkpoint = [], shutil.copy(FIXTURES / "classifier-training-v1.safetensors", tmp_path)
    network = train_by_length(Path(checkpoint), lambda _, done, total: steps.append(done))
    assert steps == [2, 3]
    assert np.allclose(network.weight.tolist(), train_by_length(None, silent).weight.tolist(), atol=1e-6)


def train_by_length(checkpoint, progress):
    import torch

    class ByLength(torch.nn.Linear):
        def forward(self, texts):
            return super().forward(torch.tensor([[float(len(text))] for text in texts]))

    network = ByLength(1, 2)
    for weight in network.parameters():
        torch.nn.init.zeros_(weight)
    rows, training = Examples("rows", ["a", "bbb"], ("0", "1")), Training(epochs=4, learning_rate=0.1)
    networks.train(network, TrainingJob(rows, training, None, checkpoint, progress), [1, 1], "fixture")
    return network
