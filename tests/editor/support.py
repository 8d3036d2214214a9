"""A real server on loopback, and a client that sends just what it is told."""

import http.client
import json
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from unslant.editor.server import Server


@contextmanager
def serving(service, port=0, **options):
    with Server("127.0.0.1", port, **options) as server:
        ready = threading.Event()
        thread = threading.Thread(target=server.run, args=(service, ready.set), daemon=True)
        thread.start()
        assert ready.wait(120)
        try:
            yield server.url
        finally:
            server.stop()
            thread.join()


def connect(url):
    return http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)


def call(url, path, body=None, **headers):
    """The status and the answer, which is parsed if it is JSON."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if isinstance(body, dict | list):
        body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
    connection = connect(url)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    is_json = response.getheader("Content-Type") == "application/json"
    return response.status, json.loads(content) if is_json else content


def read_tracked(file):
    """A Word file's paragraphs with every change refused, and with every change accepted."""
    from docx import Document
    from docx.oxml.ns import qn

    def text(paragraph, without):
        runs = (run for run in paragraph._p.iter(qn("w:r")) if run.getparent().tag != qn(without))
        return "".join("\n" if each.tag == qn("w:br") else each.text or "" for run in runs for each in run)

    paragraphs = Document(file).paragraphs
    return tuple([text(each, without) for each in paragraphs] for without in ("w:ins", "w:del"))
