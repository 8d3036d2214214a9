import shutil

import pytest
import torch
import transformers

from tests.news.rewriters.seq2seq import toy
from tests.news.support import card, requests
from unslant import Reviewer, Seq2SeqRewriter, UnslantError, UnslantWarning, train_rewriter
from unslant.cli.main import build_parser, main
from unslant.cli.news_options import take_engine
from unslant.core.progress import silent
from unslant.encoders.locate import ModelFolder, locate
from unslant.news.rewriters.seq2seq import engine as engine_module
from unslant.news.rewriters.seq2seq.engine import Layout
from unslant.news.rewriters.seq2seq.model import Beam, Codec, load_model
from unslant.news.rewriters.seq2seq.settings import Settings
from unslant.news.scene import Sentence

LOW = "Anna è stata colpita in cucina"


def ask(engine, *texts):
    return engine.rewrite(requests([Sentence.alone(text) for text in texts], card(), rules=()))


def test_beams_come_best_first_in_the_order_of_the_sentences(copier):
    texts = ["Ilde è stata ferita", LOW, "Ilde è stata ferita"]
    answers = ask(Seq2SeqRewriter(copier, beams=3), *texts)
    assert [answer[0] for answer in answers] == texts
    assert [len(set(answer)) for answer in answers] == [3, 3, 3]
    assert ask(Seq2SeqRewriter(copier)) == []


def test_wordings_are_spaced_as_the_writer_does(copier, monkeypatch):
    texts = ["Valdirosa, Anna è stata ferita.", "Valdirosa , Anna è stata ferita ."]
    monkeypatch.setattr(toy.MBart50Tokenizer, "decode", lambda *_, **__: texts[1])
    assert ask(Seq2SeqRewriter(copier, beams=1), *texts) == [[text] for text in texts]


def test_a_long_sentence_gets_no_wording_and_a_warning(copier):
    with pytest.warns(UnslantWarning, match="1 of 2 sentences.*past the limit of 12 tokens"):
        answers = ask(Seq2SeqRewriter(copier, beams=1, token_limit=12), f"{LOW} a {LOW}", LOW)
    assert answers == [[], [LOW]]


def test_a_rewrite_has_room_to_outgrow_its_source(copier):
    """The source just fits, and its copy opens with one token more."""
    assert ask(Seq2SeqRewriter(copier, beams=1, token_limit=9), LOW) == [[LOW]]


@pytest.mark.parametrize("beams", [1, 5])
def test_a_wording_that_is_cut_off_is_dropped(copier, tmp_path, beams):
    """The decoder has too few positions for the copy. mBART's own settings would force an end there."""
    assert transformers.GenerationConfig.from_pretrained(copier).forced_eos_token_id == 2
    folder = shutil.copytree(copier, tmp_path / "model")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    model.config.max_position_embeddings = 9
    for part in (model.get_encoder(), model.get_decoder()):
        part.embed_positions.weight.data = part.embed_positions.weight.data[: 9 + part.embed_positions.offset]
    model.save_pretrained(folder)
    with pytest.warns(UnslantWarning, match="without a whole wording"):
        assert ask(Seq2SeqRewriter(folder, beams=beams), LOW) == [[]]


def test_a_wording_with_an_unknown_token_is_dropped(copier, monkeypatch):
    model, codec = load_model(locate(str(copier)), 40)
    rows, _ = codec.padded(codec.targets(["Anna ß", "Ilde"]), model.device)
    monkeypatch.setattr(type(model), "generate", lambda *_, **__: rows)
    assert ask(Seq2SeqRewriter(copier, beams=2), LOW) == [["Ilde"]]


def test_the_reviewer_guards_the_beams(copier, shipped_scorer, monkeypatch):
    beams = ["Il marito ha ucciso Anna con un fucile.", "Il marito ha ucciso Anna."]
    monkeypatch.setattr(Codec, "write", lambda *_: [[Beam(text) for text in beams]])
    review = Reviewer(shipped_scorer, Seq2SeqRewriter(copier)).review_sentences(
        ["Anna è stata uccisa."], card()
    )
    assert [each.text for each in review.sentences[0].suggestions] == beams[1:]


def test_the_authors_model_is_asked_as_its_card_says(copier, monkeypatch):
    monkeypatch.setattr(engine_module, "locate", lambda name: ModelFolder(name, copier))
    engine = Seq2SeqRewriter()
    assert (engine.folder.name, engine.beams) == ("laihuiyuan/RPT", 5)
    assert engine.layout == Layout("meta-src", as_authors=True)


@pytest.mark.parametrize(
    ("kind", "source", "opening"),
    [
        (transformers.MBart50Tokenizer, ["it_IT", "▁Anna", "</s>"], ["</s>", "it_IT"]),
        (transformers.MBartTokenizer, ["▁Anna", "</s>", "it_IT"], ["it_IT"]),
    ],
)
def test_language_codes_stand_where_each_mbart_expects_them(copier, tmp_path, kind, source, opening):
    folder = shutil.copytree(copier, tmp_path / "model")
    vocabulary = toy.MBart50Tokenizer(vocab=toy.pieces()).get_vocab()
    kind(vocab=[(piece, -1.0) for piece in sorted(vocabulary, key=vocabulary.get)]).save_pretrained(folder)
    _, codec = load_model(locate(str(folder)), 40)
    tokens = codec.tokenizer.convert_ids_to_tokens
    assert tokens(codec.sources(["Anna"])[0]) == source
    assert tokens(codec.targets(["Anna"])[0]) == [*opening, "▁Anna", "</s>"]


def test_a_real_t5_follows_its_task_prefix():
    engine = Seq2SeqRewriter("google-t5/t5-small", beams=2, task_prefix="translate English to German:")
    assert ask(engine, "The house is small.")[0][0] == "Das Haus ist klein."


def test_a_t5_trains_too(table, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(locate("google-t5/t5-small").path)
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=8,
        d_kv=4,
        d_ff=8,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    base = transformers.T5ForConditionalGeneration(config)
    base.save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    settings = Settings(steps=2, denoising_steps=1, batch_size=4, token_limit=30)
    train_rewriter(table, tmp_path / "out", settings, model=tmp_path / "base")
    old, new = base.state_dict(), load_model(locate(str(tmp_path / "out")), 30)[0].state_dict()
    moved = {name for name in old if not torch.equal(old[name], new[name])}
    assert moved
    assert all(name.startswith("decoder.") and "embed_tokens" not in name for name in moved)


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [("model.safetensors", b"half", "cannot load"), ("tokenizer*", None, "no tokenizer files")],
)
def test_a_damaged_folder_is_refused(copier, tmp_path, pattern, content, message):
    for file in shutil.copytree(copier, tmp_path / "model").glob(pattern):
        file.write_bytes(content) if content else file.unlink()
    with pytest.raises(UnslantError, match=message):
        ask(Seq2SeqRewriter(tmp_path / "model"), LOW)


def test_an_encoder_is_refused(tiny_bert):
    with pytest.raises(UnslantError, match="a bert model, not a sequence-to-sequence one"):
        ask(Seq2SeqRewriter(tiny_bert), LOW)


def test_the_flags_build_the_engine(copier, capsys):
    command = ["review", "-", "--engine", "seq2seq", "--model", str(copier)]
    engine = take_engine(build_parser().parse_args([*command, "--beams", "2", "--token-limit", "30"]), silent)
    assert (engine.beams, engine.token_limit, engine.layout) == (2, 30, Layout())
    assert main([*command, "--beams", "0"]) == 2
    assert "--beams is 0" in capsys.readouterr().err
