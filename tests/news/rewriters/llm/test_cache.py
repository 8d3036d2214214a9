import json
import shutil
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.news.rewriters.llm.support import FAITHFUL, Scripted, question, write_pairs
from tests.server import Http, failed
from unslant import UnslantError, UnslantWarning, open_model
from unslant.news.rewriters.llm.model import Cache, LanguageModel, cache_key
from unslant.news.rewriters.llm.replies import Reply

FIXTURE = Path(__file__).parents[3] / "fixtures" / "reply-v1.json"


def ask(folder, *answers):
    return LanguageModel(Scripted(*answers), Cache(folder)).ask([question()])[0]


def test_a_failed_run_resumes(server, tmp_path):
    questions = [question(f"Frase {number}") for number in range(5)]
    server.script = ["uno", "due", failed(503, "down"), "altro"]
    with pytest.raises(UnslantError, match="replies so far are kept"):
        open_model("m", server.url, cache=tmp_path, concurrency=1, retries=0).ask(questions)
    replies = open_model("m", server.url, cache=tmp_path).ask(questions)
    assert [reply.text for reply in replies] == ["uno", "due", "altro", "altro", "altro"]
    assert len(server.received) == 6


def test_ctrl_c_waits_for_no_request_and_keeps_what_came(server, tmp_path):
    is_stuck = threading.Event()
    server.script = ["Mostra chi agisce.", lambda _: is_stuck.set() or Http(hangs=True)]
    command = [sys.executable, "-m", "unslant", "study", "prompt", write_pairs(tmp_path / "pairs.jsonl", 8)]
    command += ["--out", tmp_path / "p.json", "--cache", tmp_path / "cache"]
    with subprocess.Popen(
        [*command, "--endpoint", server.url, "--model", "m"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            process.stdin.write("\n")
            process.stdin.flush()
            assert is_stuck.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 130
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert not (tmp_path / "p.json").exists()


def test_everything_that_moves_a_reply_is_in_the_key(server, other_server, tmp_path):
    changes = ({}, {"prompt": "Salve"}, {"temperature": 0.1}, {"max_tokens": 9}, {"seed": 1})
    for _ in range(2):
        open_model("m", server.url, cache=tmp_path).ask([question(**each) for each in changes])
        open_model("n", server.url, cache=tmp_path).ask([question()])
        open_model("m", server.url, cache=tmp_path, api="completions").ask([question()])
        open_model("m", other_server.url, cache=tmp_path).ask([question()])
    assert (len(server.received), len(other_server.received)) == (7, 1)


@pytest.mark.parametrize(
    ("first", "is_kept"),
    [
        (Reply(FAITHFUL), True),
        (Reply("<think>Dunque", "cut off"), True),
        (Reply(" \n"), False),
        (Reply("", "refused"), False),
        (Reply("Mi dispiace, ma non posso aiutarti."), False),
    ],
)
def test_blanks_and_refusals_are_asked_again(tmp_path, first, is_kept):
    ask(tmp_path, first)
    assert ask(tmp_path, "nuova") == (first if is_kept else Reply("nuova"))


def test_entries_are_private_and_hold_no_prompt(tmp_path):
    ask(tmp_path / "cache", FAITHFUL)
    [entry] = (tmp_path / "cache").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]
    assert question().prompt not in entry.read_text()


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\xfe{", b"[]", {"text": 3}, {"format_version": 2}, {"key": "0"}, {"ending": "?"}]
)
def test_a_damaged_entry_is_replaced(tmp_path, damage):
    ask(tmp_path, "vecchia")
    [entry] = tmp_path.iterdir()
    changed = (
        damage if isinstance(damage, bytes) else json.dumps(json.loads(entry.read_text()) | damage).encode()
    )
    entry.write_bytes(changed)
    assert [ask(tmp_path, text).text for text in ("nuova", "terza")] == ["nuova", "nuova"]


def test_a_full_disk_loses_no_reply_and_leaves_no_entry(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.warns(UnslantWarning, match="not kept"):
        assert ask(tmp_path, FAITHFUL) == Reply(FAITHFUL)
    assert not list(tmp_path.iterdir())


def test_a_file_is_no_folder():
    with pytest.raises(UnslantError, match="`cache=False`"):
        Cache(FIXTURE)


def test_version_1_still_answers(tmp_path):
    shutil.copy(FIXTURE, tmp_path / f"{cache_key('scripted', question())}.json")
    assert ask(tmp_path, "nuova") == Reply(FAITHFUL)
