"""A real server and real models. They are too small for good Italian, so this tests the protocol alone."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.news.rewriters.llm.support import BY_RULES, asked, question
from unslant import LlmRewriter, UnslantError, UnslantWarning, open_model
from unslant.encoders.locate import locate
from unslant.news.rewriters.llm.model import LocalModel
from unslant.news.rewriters.llm.replies import Reply

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = question("What is the capital of Italy?", temperature=0, max_tokens=16)
COUNTING = question("1, 2, 3, 4,", temperature=0, max_tokens=3)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The model's name at `transformers serve`, and its address."""
    folder, log = str(locate(MODEL).path), tmp_path_factory.mktemp("serve") / "log"
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process,
    ):
        try:
            deadline = time.monotonic() + 240
            while not is_up(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield folder, f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()  # and not kill: it has a process of its own to end


def is_up(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def test_a_real_server(served):
    [reply] = open_model(*served).ask([CAPITAL])
    assert ("Rome" in reply.text, reply.ending) == (True, "complete")
    assert open_model(*served, api="completions").ask([COUNTING]) == [Reply(" 5,", "cut off")]
    with pytest.warns(UnslantWarning, match="cut off"):
        assert LlmRewriter(open_model(*served), max_tokens=2).rewrite(asked())[0][0] == BY_RULES
    with pytest.raises(UnslantError, match=r"404.*/v1"):
        open_model(served[0], served[1].removesuffix("/v1")).ask([CAPITAL])


def test_a_local_chat_model(tmp_path, monkeypatch):
    import torch

    model, state = open_model(MODEL, device="cpu", cache=tmp_path), torch.get_rng_state()
    [reply] = model.ask([CAPITAL])
    assert ("Rome" in reply.text, reply.ending, model.name) == (True, "complete", MODEL)
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(UnslantError, match="reads 8,192"):
        model.ask([question("1 " * 9000)])
    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", None)
    assert open_model(MODEL, cache=tmp_path).ask([CAPITAL]) == [reply]


def test_a_local_base_model_and_its_seed():
    model = open_model(MODEL, api="completions", device="cpu")
    assert model.ask([COUNTING]) == [Reply(" 5,", "cut off")]
    first, again, other = (
        model.ask([question(temperature=2, max_tokens=3, seed=seed)]) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_local_seq2seq_model():
    translate = "translate English to German: The house is wonderful."
    questions = [question(translate, temperature=0, max_tokens=limit) for limit in (16, 2)]
    whole, cut = open_model("google/flan-t5-small", device="cpu").ask(questions)
    assert (whole.text.startswith("Das Haus ist"), whole.ending) == (True, "complete")
    assert cut == Reply("Das Haus", "cut off")


def test_folders_that_cannot_write(tiny_bert, tmp_path):
    with pytest.raises(UnslantError, match="does not write text"):
        open_model(tiny_bert)
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    (tmp_path / "model.safetensors").write_text("damaged")
    before = LocalModel(str(tmp_path), "chat", None).identity
    with pytest.raises(UnslantError, match="cannot load"):
        open_model(tmp_path).ask([CAPITAL])
    (tmp_path / "model.safetensors").write_text("trained again")
    assert LocalModel(str(tmp_path), "chat", None).identity != before
