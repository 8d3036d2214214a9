import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from tests.news.rewriters.seq2seq import toy
from unslant import Seq2SeqRewriter, UnslantError, train_rewriter
from unslant.encoders.locate import locate
from unslant.news.examples import read_labelled
from unslant.news.rewriters.seq2seq.back_translation import (
    ModelPair,
    Trainer,
    accelerated,
    batch_at,
    damaged,
    load_checkpoint,
)
from unslant.news.rewriters.seq2seq.engine import RECORD_FILE, Layout, read_record
from unslant.news.rewriters.seq2seq.model import load_model
from unslant.news.rewriters.seq2seq.settings import Settings
from unslant.news.rewriters.seq2seq.training import checkpoint_for

FIXTURES = Path(__file__).parents[3] / "fixtures"
BRIEF = Settings(steps=6, denoising_steps=2, warmup_steps=2, batch_size=4, learning_rate=1e-3)


@pytest.fixture(scope="module")
def trained(copier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    unseen = toy.write_corpus(folder / "train.jsonl")
    return train_rewriter(folder / "train.jsonl", folder / "out", toy.SETTINGS, model=copier), unseen


def stop_at(step):
    def progress(stage, done=0, total=None):
        if stage.endswith("step") and done == step:
            raise KeyboardInterrupt

    return progress


def test_the_transfer_is_learnt_from_unpaired_sentences(copier, trained):
    result, unseen = trained
    assert toy.share(copier, unseen, column=0) > 0.9
    assert toy.share(copier, unseen) == 0
    assert toy.share(result.folder, unseen) > 0.8
    assert result.after.round_trip_loss < result.before.round_trip_loss / 10


def test_the_perpetrator_comes_from_the_facts(trained):
    low, high, card = trained[1][0]
    answers = toy.ask(
        Seq2SeqRewriter(trained[0].folder), [(low, replace(card, perpetrator=man)) for man in toy.MEN]
    )
    assert [answer[0] for answer in answers] == [high.replace(card.perpetrator, man) for man in toy.MEN]


def test_only_the_decoder_moves(copier, trained):
    old, new = (load_file(folder / "model.safetensors") for folder in (copier, trained[0].folder))
    assert old.keys() == new.keys()
    moved = {name for name in old if not torch.equal(old[name], new[name])}
    assert moved == {name for name in old if name.startswith("model.decoder.") and "embed_tokens" not in name}
    assert "model.shared.weight" in old


def test_the_result_works_in_stock_transformers(trained):
    result, [(low, high, card), *_] = trained
    assert {file.suffix for file in result.folder.iterdir()} == {".json", ".safetensors"}
    tokenizer = AutoTokenizer.from_pretrained(result.folder)
    inputs = tokenizer(Layout("meta-src").source(low, card), return_tensors="pt")
    [output] = AutoModelForSeq2SeqLM.from_pretrained(result.folder).generate(**inputs)
    assert tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])[0] == "it_IT"
    assert tokenizer.convert_ids_to_tokens(output)[:2] == ["</s>", "it_IT"]
    assert tokenizer.decode(output, skip_special_tokens=True) == high


def test_the_folder_records_how_it_was_made(copier, trained):
    folder = trained[0].folder
    record = read_record(folder / RECORD_FILE)
    assert (record.variant, record.token_limit) == ("meta-src", 40)
    assert record.fitted_on["weights"] == locate(str(copier)).weights_hash()
    assert record.fitted_on["held_out_cases"] == list(trained[0].held_out_cases) != []
    with pytest.raises(UnslantError, match="was trained as meta-src, not as base"):
        Seq2SeqRewriter(folder, variant="base")


def test_each_model_learns_from_what_the_other_wrote(copier, table, monkeypatch):
    models = ModelPair(*load_model(locate(str(copier)), 40), Layout("src-meta"))
    calls = []
    for name in ("to_high", "to_low"):
        model = getattr(models, name)

        def generate(input_ids, name=name, **_):
            word = "Ugo" if name == "to_high" else "Ilde"
            calls.append((name, "writes", models.codec.tokenizer.decode(input_ids[0])))
            return torch.tensor(models.codec.targets([word] * len(input_ids)))

        def note(_model, _args, inputs, name=name):
            read, taught = (inputs[key][0] for key in ("input_ids", "decoder_input_ids"))
            calls.append((name, *map(models.codec.tokenizer.decode, (read, taught))))

        monkeypatch.setattr(model, "generate", generate)
        model.register_forward_pre_hook(note, with_kwargs=True)
    low, high = (next(each for each in read_labelled(table) if each.is_high == is_high) for is_high in (0, 1))
    with accelerated("cpu", None) as accelerator:
        Trainer(models, [low, high], replace(BRIEF, denoising_steps=0), accelerator).learn(0)

    def read(text, sentence):
        return f"it_IT {text} — {models.layout.facts(sentence.case)}</s>"

    assert calls == [
        ("to_high", "writes", read(low.text, low)),
        ("to_low", "writes", read(high.text, high)),
        ("to_low", read("Ugo", low), f"</s>it_IT {low.text}"),
        ("to_high", read("Ilde", high), f"</s>it_IT {high.text}"),
    ]


def test_the_two_models_share_what_is_frozen_and_nothing_else(copier):
    models = ModelPair(*load_model(locate(str(copier)), 40), Layout()).train()
    for one, other in zip(models.to_high.parameters(), models.to_low.parameters(), strict=True):
        assert (one is other) == (not one.requires_grad)
    assert models.to_low.lm_head.weight is models.to_high.get_encoder().embed_tokens.weight
    assert models.to_low.get_decoder().training
    assert not models.to_low.get_encoder().training


@pytest.mark.parametrize(
    ("step", "power", "rate"),
    [(0, 1, 1e-6), (49, 1, 5e-5), (99, 1, 1e-4), (100, 1, 1e-4), (1050, 1, 5.005e-5), (1050, 2, 2.5075e-5)],
)
def test_the_schedule_is_the_papers(step, power, rate):
    assert Settings(decay_power=power).rate_at(step) == pytest.approx(rate)


def test_denoising_gives_way_to_back_translation():
    assert [Settings().damaged_at(step) for step in (0, 199, 200, 1100, 1999)] == [16, 16, 8, 4, 0]
    assert Settings(denoising_steps=0).damaged_at(0) == 0


def test_a_pass_holds_each_sentence_once():
    seen = [each for step in range(5) for each in batch_at(range(10), step, 4, seed=0)]
    assert sorted(seen[:10]) == sorted(seen[10:]) == list(range(10))
    assert seen[:10] != seen[10:]


def test_damage_drops_masks_and_moves_words():
    words = damaged(" ".join(map(str, range(1000))), "<mask>", 0, 0).split()
    kept = [int(word) for word in words if word != "<mask>"]
    assert 870 < len(words) < 930
    assert 660 < len(kept) < 740
    assert kept != sorted(kept)


def test_an_interrupted_run_ends_with_the_same_weights(table, tmp_path):
    model = toy.build_mbart(tmp_path / "base", dropout=0.2)
    whole = train_rewriter(table, tmp_path / "whole", BRIEF, model=model)
    out, options = tmp_path / "out", {"model": model, "checkpoint_steps": 2}
    for step in (3, 5):
        with pytest.raises(KeyboardInterrupt):
            train_rewriter(table, out, BRIEF, progress=stop_at(step), **options)
        assert not out.exists()
    assert train_rewriter(table, out, BRIEF, **options) == replace(whole, folder=out, resumed_at=4)
    assert (out / "model.safetensors").read_bytes() == (whole.folder / "model.safetensors").read_bytes()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["base", "out", "whole"]


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused(copier, table, tmp_path):
    out, checkpoint = tmp_path / "out", checkpoint_for(tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        train_rewriter(table, out, BRIEF, model=copier, checkpoint_steps=1, progress=stop_at(1))
    saved = checkpoint.read_bytes()
    toy.write_corpus(tmp_path / "other.jsonl", size=201)
    for data, settings, model, difference in (
        (table, replace(BRIEF, batch_size=3), copier, "batch size 4"),
        (tmp_path / "other.jsonl", BRIEF, copier, "other sentences"),
        (table, BRIEF, toy.build_mbart(tmp_path / "base"), "other weights"),
    ):
        with pytest.raises(UnslantError, match=f"unfinished run with {difference}.*`restart=True`"):
            train_rewriter(data, out, settings, model=model, force=True)
    assert checkpoint.read_bytes() == saved
    for content in (saved[:-9], saved[:-4] + b"1234"):
        checkpoint.write_bytes(content)
        with pytest.raises(UnslantError, match=r"is damaged.*`restart=True`"):
            train_rewriter(table, out, BRIEF, model=copier)
    assert train_rewriter(table, out, BRIEF, model=copier, restart=True).resumed_at == 0


def test_a_full_disk_leaves_no_result_and_loses_no_work(copier, table, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise Exception("No space left on device (os error 28)")

    with monkeypatch.context() as patch:
        patch.setattr(toy.MBart50Tokenizer, "save_pretrained", fail)
        with pytest.raises(UnslantError, match=r"cannot write .*No space left"):
            train_rewriter(table, tmp_path / "out", BRIEF, model=copier)
    assert [each.name for each in tmp_path.iterdir()] == [".out.unslant-training"]
    assert train_rewriter(table, tmp_path / "out", BRIEF, model=copier).resumed_at == BRIEF.steps


def test_files_of_version_1_still_load(copier, tmp_path):
    stage, state = load_checkpoint(FIXTURES / "rewriter-checkpoint-v1.safetensors", {"steps": 6})
    assert (stage.step, state["weight/bias"].tolist(), state["step/bias"].item()) == (2, [0.5, -1.0], 2)
    folder = shutil.copytree(copier, tmp_path / "model")
    shutil.copy(FIXTURES / "rewriter-v1.json", folder / RECORD_FILE)
    engine = Seq2SeqRewriter(folder)
    assert (engine.layout, engine.token_limit) == (Layout("src-meta"), 40)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer unslant"),
        ({"variant": "x"}, "damaged"),
        ({"token_limit": "9"}, "damaged"),
    ],
)
def test_a_record_that_cannot_be_followed_is_refused(tmp_path, change, message):
    (tmp_path / RECORD_FILE).write_text(
        json.dumps(json.loads((FIXTURES / "rewriter-v1.json").read_text()) | change)
    )
    with pytest.raises(UnslantError, match=message):
        read_record(tmp_path / RECORD_FILE)
