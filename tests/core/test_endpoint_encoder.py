"""A real model behind a server on loopback, and functions, as encoders."""

import base64
import json

import numpy as np
import pytest
import torch

from tests.server import KEY, Http, Server, failed
from tests.support import MINILM, WIDTH, BagOfWords, write_lines
from unslant import Endpoint, Eraser, FunctionEncoder, UnslantError, audit_model, fit_eraser, load_encoder
from unslant.core.encoders.endpoint import MAX_BATCH_BYTES
from unslant.core.remote import retrying

TEXTS = [f"She has {count} sisters." for count in range(20)]


def serving(encoder, limit=2048):
    """As OpenAI's does, and with the items out of order, which the format allows."""

    def answer(request):
        texts = request.body["input"]
        if request.path != "/v1/embeddings":
            return failed(404, "no such route")
        if len(texts) > limit or not all(texts) or any("endless" in text for text in texts):
            return failed(400, "invalid input")
        vectors = np.asarray(encoder.encode(texts), "<f4")[:, : request.body.get("dimensions")]
        packed = request.body["encoding_format"] == "base64"
        rows = [base64.b64encode(row.tobytes()).decode() if packed else row.tolist() for row in vectors]
        return Http(body={"data": [{"index": at, "embedding": row} for at, row in enumerate(rows)][::-1]})

    return answer


WORDS = serving(BagOfWords())


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(retrying, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    server = Server(WORDS)
    yield server
    server.close()


def sent(server):
    return [text for request in server.received for text in request.body["input"]]


def encode(server, texts=TEXTS, **options):
    return load_encoder("words", endpoint=Endpoint(server.url, **{"concurrency": 1} | options)).encode(texts)


def test_a_served_model_is_fitted_audited_and_embedded_and_nothing_is_sent_twice(unslant, server, tmp_path):
    local = load_encoder(MINILM)
    server.script, there = [serving(local)], ("minilm", "--endpoint", server.url, "--concurrency", 1)
    status, out, _ = unslant("debias", *there, "--no-audit", "--out", tmp_path / "fair")
    assert status == 0 and "unslant apply" in out
    eraser = Eraser.load(tmp_path / "fair")
    np.testing.assert_allclose(eraser.matrix, fit_eraser(local).matrix, atol=1e-4)

    for _ in range(2):
        status, out, errors = unslant(
            "audit", *there, "--eraser", tmp_path / "fair", "--only", "mac", "--json"
        )
        assert (status, "warning" in errors) == (0, False)
    expected = audit_model(local, fit_eraser(local), only=["mac"]).to_json()["mac"]
    assert json.loads(out)["mac"][0]["mac"] == pytest.approx(expected[0]["mac"], abs=1e-4)

    file = write_lines(tmp_path / "texts.txt", TEXTS * 2)
    assert unslant("embed", there[0], file, *there[1:], "--out", tmp_path / "a.npy")[0] == 0
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), local.encode(TEXTS * 2), atol=1e-6)
    assert len(sent(server)) == len(set(sent(server)))


def test_batches_keep_within_the_limits(server):
    texts = [*TEXTS, "", " ", *(f"{n} " + "è" * 60_000 for n in range(5))]
    vectors = encode(server, texts, batch_size=8, concurrency=3)
    batches = [request.body["input"] for request in server.received]
    assert max(map(len, batches)) == 8 and all(len("".join(b).encode()) <= MAX_BATCH_BYTES for b in batches)
    np.testing.assert_allclose(vectors[:20], BagOfWords().encode(TEXTS), atol=1e-5)
    assert not vectors[20:22].any() and vectors[22:].all()


def test_a_lower_limit_is_found_and_kept_to(server):
    server.script = [serving(BagOfWords(), limit=3)]
    np.testing.assert_allclose(encode(server), BagOfWords().encode(TEXTS), atol=1e-5)
    assert [size for r in server.received if (size := len(r.body["input"])) > 3] == [20, 10, 5]


@pytest.mark.parametrize(
    "failure",
    [
        failed(429, "slow down", retry_after="0.05"),
        failed(429, "Too many tokens, please wait"),
        failed(503, "busy"),
        failed(400, "encoding_format must be float"),
        Http(body="{", breaks_off=True),
        Http(body={"data": [{"index": 0, "embedding": [0.5] * WIDTH}]}),
        Http(body={"data": [{"index": at, "embedding": [None] * WIDTH} for at in range(20)]}),
    ],
)
def test_a_failure_is_tried_again(server, failure):
    server.script = [WORDS, failure, WORDS]
    np.testing.assert_allclose(encode(server), BagOfWords().encode(TEXTS), atol=1e-5)
    assert len(server.received) == 3


def test_what_was_paid_for_outlives_a_failure(server):
    server.script = [WORDS, WORDS, failed(500, "down")]
    with pytest.raises(UnslantError, match=r"last of 2 tries.*vectors so far are kept"):
        encode(server, batch_size=8, retries=1)
    server.script, server.received = [WORDS], []
    encode(server)
    assert sent(server) == TEXTS[8:]


def test_the_cache_tells_requests_apart_and_can_be_off(server, tmp_path):
    encode(server, cache=False)
    assert not (tmp_path / "cache").exists()
    assert (encode(server).shape, encode(server, dimensions=8).shape) == ((20, WIDTH), (20, 8))
    assert (tmp_path / "cache" / "unslant" / "vectors.sqlite").stat().st_mode & 0o077 == 0
    server.script = [serving(BagOfWords(width=16))]
    with pytest.raises(UnslantError, match="model has changed"):
        encode(server, ["A new text."])


def test_a_wrong_address_is_explained(server):
    with pytest.raises(UnslantError, match=r"404.*ends as its manual says.*makes embeddings"):
        load_encoder("words", endpoint=server.url.removesuffix("/v1"))


def test_a_text_that_is_refused_is_named(server):
    with pytest.raises(UnslantError, match="starts 'An endless text'"):
        encode(server, [*TEXTS, "An endless text"])


def test_only_the_named_key_is_sent_and_none_is_shown(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    encode(server, cache=False)
    assert "authorization" not in server.received[0].headers
    server.script = [failed(403, f"{KEY} may not")]
    with pytest.raises(UnslantError, match=r"\[key\] may not"):
        encode(server, api_key_env="OPENAI_API_KEY")
    assert server.received[-1].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--retries", 2], "--endpoint"),
        (["--endpoint", "URL", "--batch-size", 5000], "1 to 2,048"),
        (["--endpoint", "URL", "--pooling", "cls"], "the server runs the model"),
        (["--endpoint", "URL", "--method", "tune"], "no option of the method"),
    ],
)
def test_options_that_do_not_fit_are_refused(unslant, server, tmp_path, options, message):
    given = [server.url if option == "URL" else option for option in options]
    status, _, errors = unslant("debias", "words", "--no-audit", "--out", tmp_path / "out", *given)
    assert status == 2 and message in errors and not server.received


@pytest.mark.parametrize("wrap", [np.array, np.ndarray.tolist, torch.tensor])
def test_a_function_is_an_encoder(eraser, wrap):
    found = fit_eraser(lambda texts: wrap(BagOfWords().encode(texts)), method="leace")
    np.testing.assert_allclose(found.matrix, eraser.matrix, atol=1e-4)


def test_a_function_gets_small_batches_and_no_text_twice(tmp_path):
    batches = []
    for _ in range(2):
        encoder = FunctionEncoder(
            lambda texts: batches.append(texts) or BagOfWords().encode(texts),
            "paid",
            batch_size=8,
            cache=tmp_path,
        )
        np.testing.assert_allclose(encoder.encode(TEXTS * 2), BagOfWords().encode(TEXTS * 2), atol=1e-5)
    assert list(map(len, batches)) == [1, 8, 8, 4]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda texts: np.ones(4), r"shape \(4,\)"),
        (lambda texts: np.ones((1, 4)), r"shape \(1, 4\) for 20"),
        (lambda texts: texts, "no array of numbers"),
        (lambda texts: np.full((len(texts), 4), np.nan), "NaN"),
    ],
)
def test_a_function_that_gives_no_vectors_is_refused(function, message):
    with pytest.raises(UnslantError, match=message):
        load_encoder(function).encode(TEXTS)
