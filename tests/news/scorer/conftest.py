import shutil

import pytest

from tests.news.scorer.support import build_model, write_corpus
from unslant import train_scorer


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("data") / "rpt")


@pytest.fixture
def corpus_copy(small_corpus, tmp_path):
    return shutil.copytree(small_corpus, tmp_path / "rpt")


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    return build_model(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def trained(small_corpus, small_encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "scorer.safetensors"
    return train_scorer(small_corpus, out, encoder=small_encoder)
