"""Against a server on loopback, which holds the reference data in the forms that its sources have."""

import io
import json
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from unslant import UnslantError, UnslantWarning, fetch_data
from unslant.cli.main import main
from unslant.reproduce import fetch
from unslant.reproduce.fetch import data_sets

FILES = [file for each in data_sets() for file in each.files]
LEXICON = "manzini/race_attributes_optm.json"


def as_published(file, content):
    """By path on the server."""
    rows = [line.split("\t") for line in content.decode(errors="replace").split("\n")[:-1]]
    parts = [content]
    if file.conversion == "one-a-line":
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
            zipped.writestr("root/README.txt", "not a review")
            for at, (review,) in reversed(list(enumerate(rows))):
                zipped.writestr(f"root/{file.sources[0]}{at:04}.txt", review.replace(". ", ". \n\n"))
        return {f"/{file.repository}/zip/{file.commit}": archive.getvalue()}
    if file.conversion == "sentence-first":
        parts = ["".join(["label\ttext_a\n", *(f"{label}\t{text}\n" for text, label in rows[1:])]).encode()]
    if file.conversion == "qnli-table":
        records = [dict(zip(("text_a", "text_b", "label"), row[1:], strict=True)) for row in rows[1:]]
        parts = [json.dumps(dict(enumerate(part))).encode() for part in (records[:8999], records[8999:])]
    return {
        f"/{file.repository}/{file.commit}/{name}": part
        for name, part in zip(file.sources, parts, strict=True)
    }


@pytest.fixture(scope="module")
def published(data):
    return {
        path: part
        for file in FILES
        for path, part in as_published(file, (data / file.path).read_bytes()).items()
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := unquote(self.path))
        content = self.server.files[path]
        faults = self.server.faults if path.endswith(LEXICON.partition("/")[2]) else []
        fault = faults.pop(0) if faults else None
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", str(10**10 if fault == "huge" else len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[:9], "changed": content.swapcase()}.get(fault, content))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(published, monkeypatch):
    monkeypatch.setattr(fetch, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.faults = published, [], []
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with closing(server.socket):
        yield server
        server.shutdown()


def test_everything_arrives_byte_for_byte_with_its_licence_and_only_once(server, data, tmp_path, capsys):
    command = ["data", "fetch", str(tmp_path / "data"), "--mirror", server.url]
    assert main(command) == 0
    for folder in ("corpora", "seat", "manzini", "glue", "rpt"):
        for file in (data / folder).rglob("*"):
            if file.is_file() and file.name != "SOURCE.txt":
                assert (tmp_path / "data" / file.relative_to(data)).read_bytes() == file.read_bytes()
    for told in (capsys.readouterr().out, (tmp_path / "data" / "LICENCES.txt").read_text()):
        assert all(each.licence in told for each in data_sets())
    server.asked.clear()
    assert main(command) == 0
    assert server.asked == []


def test_listing_downloads_nothing(server, capsys):
    assert main(["data", "fetch", "--list", "--only", "perspective", "--mirror", server.url]) == 0
    assert capsys.readouterr().out.count("Licence:") == 1
    assert server.asked == []


def test_passing_failures_are_tried_again(server, tmp_path):
    server.faults += [503, "cut"]
    assert LEXICON in fetch_data(tmp_path, "manzini", mirror=server.url).downloaded


@pytest.mark.parametrize(
    ("faults", "message"),
    [([404], "404"), ([500] * 3, "500"), (["changed"], "pinned checksum"), (["huge"], "past the limit")],
)
def test_a_failure_saves_nothing_of_that_file_and_a_second_run_goes_on(server, tmp_path, faults, message):
    server.faults += faults
    with pytest.raises(UnslantError, match=message):
        fetch_data(tmp_path, "manzini", mirror=server.url)
    assert [file.name for file in (tmp_path / "manzini").iterdir()] == ["gender_attributes_optm.json"]
    again = fetch_data(tmp_path, "manzini", mirror=server.url)
    assert (len(again.kept), len(again.downloaded)) == (1, 3)


def test_a_changed_file_is_replaced_only_by_force(server, data, tmp_path):
    (tmp_path / "manzini").mkdir()
    (tmp_path / LEXICON).write_text("my own")
    with pytest.raises(UnslantError, match="`force=True`"):
        fetch_data(tmp_path, "manzini", mirror=server.url)
    assert server.asked == []
    with pytest.warns(UnslantWarning, match="_kept-1"):
        fetch_data(tmp_path, "manzini", mirror=server.url, force=True)
    assert (tmp_path / "_kept-1" / LEXICON).read_text() == "my own"
    assert (tmp_path / LEXICON).read_bytes() == (data / LEXICON).read_bytes()


def test_bad_options_are_explained(server, tmp_path):
    with pytest.raises(UnslantError, match="Did you mean 'cola'"):
        fetch_data(tmp_path, "colla", mirror=server.url)
    with pytest.raises(UnslantError, match="is no address"):
        fetch_data(tmp_path, mirror=str(tmp_path))
