"""Keys and text go where the user said, and nowhere else."""

import logging
import traceback

import pytest

from tests.news.rewriters.llm.support import question
from tests.server import KEY, Http, failed
from unslant import LlmRewriter, UnslantError, UnslantWarning, open_model
from unslant.core.remote import Address


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")


def test_what_is_meant_for_openai_reaches_no_other_server(server, other_server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: private")
    monkeypatch.setenv("OPENAI_BASE_URL", other_server.url)
    open_model("m", server.url).ask([question()])
    open_model("m", server.url, api_key_env="MY_KEY").ask([question()])
    assert [each.headers.get("authorization") for each in server.received] == [None, f"Bearer {KEY}"]
    assert "private" not in str(server.received)
    assert not other_server.received


def test_the_environment_names_no_endpoint(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(UnslantError, match="name the server with `endpoint=`"):
        open_model("llama3.2:3b")
    assert not server.received


def test_openais_key_is_for_its_own_host_alone(monkeypatch):
    """Addresses are only parsed here: nothing connects."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert Address.parse("https://api.openai.com/v1").key == KEY
    for url in ("http://api.openai.com/v1", "https://api.openai.com.invalid/v1"):
        assert Address.parse(url).key is None
    with pytest.raises(UnslantError, match="unencrypted"):
        Address.parse("http://server.invalid/v1", "MY_KEY")
    with pytest.warns(UnslantWarning, match="cross your network"):
        assert Address.parse("http://gpu.internal/v1", "MY_KEY").key


def test_neither_a_redirect_nor_a_proxy_takes_the_text_elsewhere(server, other_server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", other_server.url.removesuffix("/v1"))
    server.script = [Http(307, headers={"Location": f"{other_server.url}/chat/completions"})]
    with pytest.raises(UnslantError, match="redirects"):
        open_model("m", server.url).ask([question()])
    assert not other_server.received


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_an_echoed_key_is_in_no_error_or_log(server, caplog, status):
    caplog.set_level(logging.DEBUG)
    server.script = [lambda request: failed(status, "x" * 275 + request.headers["authorization"])]
    with pytest.raises(UnslantError, match=str(status)) as caught:
        open_model("m", server.url, api_key_env="MY_KEY", retries=0).ask([question()])
    assert KEY[:10] not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_an_echoed_key_is_in_no_reply_file_or_name(server, tmp_path):
    server.script = [lambda request: f"Ecco {request.headers['authorization']}"]
    model = open_model("m", server.url, api_key_env="MY_KEY", cache=tmp_path)
    assert model.ask([question()])[0].text == "Ecco Bearer [key]"
    [entry] = tmp_path.iterdir()
    assert KEY not in entry.read_text() + repr(Address.parse(server.url, "MY_KEY"))
    assert LlmRewriter(model).name == "llm:m:guarded"


@pytest.mark.parametrize(
    ("endpoint", "variable", "words"),
    [
        ("https://anna:s3cret@server.invalid/v1", None, "password"),
        ("https://server.invalid/v1?key=s3cret", None, "query"),
        ("https://anna:s3cret/x@server.invalid/v1", None, "not an http"),
        ("server.invalid:11434", None, "not an http"),
        ("http://[::1", None, "not an http"),
        ("", None, "not an http"),
        ("https://server.invalid/v1", "sk-s3cret", "that `api_key_env=` names is not set"),
        ("https://server.invalid/v1", "NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        ("https://server.invalid/v1", "BAD_KEY", "Copy it again"),
    ],
)
def test_faulty_settings_are_not_quoted(monkeypatch, endpoint, variable, words):
    monkeypatch.setenv("BAD_KEY", "s3cret\nsecond line")
    with pytest.raises(UnslantError, match=words) as caught:
        Address.parse(endpoint, variable)
    assert "s3cret" not in str(caught.value)


def test_a_pasted_route_is_dropped(server):
    assert Address.parse(f" {server.url}/chat/completions/ ").url == server.url
