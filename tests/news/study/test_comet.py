"""Unbabel's own package, in its own environment, with a tiny model of random weights: make test-comet."""

import json
import os
import subprocess

import pytest

from tests.news.study.test_evaluation import OUTPUTS, PAIRS
from tests.support import BagOfWords
from unslant import UnslantWarning, evaluate_outputs
from unslant.news.study.metrics import Comet

pytestmark = pytest.mark.comet

BUILD = """
import json, pathlib, sys
import pytorch_lightning, torch, transformers, yaml
from comet.models import RegressionMetric

folder, triples = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])
(folder / "checkpoints").mkdir()
words = sorted({word.strip(".") for triple in triples for text in triple.values() for word in text.split()})
(folder / "vocab.txt").write_text("\\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]), "utf-8")
transformers.BertTokenizerFast(str(folder / "vocab.txt"), do_lower_case=False).save_pretrained(folder)
transformers.BertConfig(
    vocab_size=99, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
).save_pretrained(folder)
torch.manual_seed(0)
model = RegressionMetric(
    encoder_model="BERT", pretrained_model=str(folder), hidden_sizes=[8], load_pretrained_weights=False
)
saved = {"state_dict": model.state_dict(), "hyper_parameters": dict(model.hparams)}
saved["pytorch-lightning_version"] = pytorch_lightning.__version__
torch.save(saved, folder / "checkpoints" / "model.ckpt")
(folder / "hparams.yaml").write_text(yaml.dump(dict(model.hparams)))
print(json.dumps(model.predict(triples, gpus=0, progress_bar=False, num_workers=0).scores))
"""


def evaluate(scorer, model):
    comet = Comet.find(os.environ["UNSLANT_COMET"], str(model))
    return evaluate_outputs(OUTPUTS, PAIRS, scorer=scorer, embedder=BagOfWords(), comet=comet)


def test_each_output_gets_the_score_that_the_package_gives_it(shipped_scorer, tmp_path):
    targets = {pair.low: pair.high for pair in PAIRS}
    triples = [{"src": each.source, "mt": each.rewrite, "ref": targets[each.source]} for each in OUTPUTS]
    command = [Comet.find(os.environ["UNSLANT_COMET"]).python, "-c", BUILD, tmp_path, json.dumps(triples)]
    expected = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
    evaluation = evaluate(shipped_scorer, tmp_path)
    assert len({round(score, 4) for score in expected}) > 3
    assert [each.to_targets["comet"] for each in evaluation.outputs] == pytest.approx(expected, abs=1e-5)


def test_missing_weights_are_named(shipped_scorer, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.warns(UnslantWarning, match="the weights of nobody/nothing are not on this machine"):
        assert evaluate(shipped_scorer, "nobody/nothing").systems[0].to_source["comet"] is None
