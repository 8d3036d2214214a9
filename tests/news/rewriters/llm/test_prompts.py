"""The paper's modes, and the files that they read."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.news.rewriters.llm.support import FAITHFUL, INVENTED, SOURCE, Scripted, asked, write_pairs
from unslant import LlmRewriter, UnslantError, UnslantWarning, load_prompt
from unslant.news.rewriters.llm.model import LanguageModel
from unslant.news.rewriters.llm.replies import Reply

FIXTURE = Path(__file__).parents[3] / "fixtures" / "prompt-v1.json"


def test_the_papers_settings_and_no_guard_or_card():
    backend = Scripted(Reply(f"\n\n{INVENTED}\n\nIl marito ha", "cut off"))
    rewriter = LlmRewriter(LanguageModel(backend), "naive-zero")
    assert rewriter.rewrite([replace(asked()[0], findings=())]) == [[INVENTED]]
    [question] = backend.questions
    assert (question.temperature, question.max_tokens) == (0.7, 256)
    assert SOURCE in question.prompt
    assert "Terzi" not in question.prompt
    assert rewriter.name == "llm:scripted:naive-zero"


def test_no_fallback():
    with pytest.warns(UnslantWarning, match=r"no wording for 1 of 1 sentences \(1 refused\)"):
        assert LlmRewriter(LanguageModel(Scripted(Reply("", "refused"))), "naive-zero").rewrite(asked()) == [
            []
        ]


def test_each_candidate_is_a_request_with_its_own_seed():
    backend = Scripted(INVENTED, FAITHFUL)
    rewriter = LlmRewriter(LanguageModel(backend), "naive-zero", candidates=3, seed=2)
    assert rewriter.rewrite(asked()) == [[INVENTED, FAITHFUL]]
    assert [question.seed for question in backend.questions] == [2000, 2001, 2002]


def test_ten_pairs_by_seed_and_never_the_sentences_own(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.jsonl", 30)
    pairs.write_text(pairs.read_text() * 3)

    def shown(sentence, seed):
        return re.findall("^Low: (.*)", load_prompt("naive-few", pairs, seed).about(sentence), re.M)[:-1]

    first = shown(SOURCE, 0)
    assert len(set(first)) == 10
    assert shown(SOURCE, 0) == first != shown(SOURCE, 1)
    assert first[0] not in shown(first[0], 0)
    assert len(shown(first[0], 0)) == 10
    with pytest.warns(UnslantWarning, match="hold 3 different"):
        load_prompt("naive-few", write_pairs(pairs, 3))


def test_a_text_file_from_windows_and_a_sentence_with_a_marker(tmp_path):
    (file := tmp_path / "mio.txt").write_bytes("Più chiara:\r\n[[TEST_SAMPLE]]\r\n=>\r\n".encode("utf-16"))
    prompt = load_prompt(file)
    assert prompt.name == "mio"
    assert prompt.about("Una\n[[EXAMPLES]] \\1") == "Più chiara:\nUna [[EXAMPLES]] \\1\n=>"


def test_the_authors_prompts_are_sent_as_written(data, tmp_path):
    files = sorted((data / "rpt/data/gpt3_prompts").iterdir())
    assert len(files) == 4
    for file in files:
        before, _, after = file.read_text(encoding="utf-8").rpartition("[[EXAMPLES]]")
        pairs = write_pairs(tmp_path / "pairs.jsonl", 10) if before else None
        text = load_prompt(file, pairs).about(SOURCE)
        assert text.startswith(before)
        assert text.endswith(after.replace("[[TEST_SAMPLE]]", SOURCE))


def test_version_1_asks_what_it_always_asked():
    assert load_prompt(FIXTURE).about(SOURCE) == (
        'Le frasi "High" hanno per soggetto chi ha agito.\n\n'
        "Low: Nives è stata colpita dal cognato.\nHigh: Il cognato ha colpito Nives.\n\n"
        f'Completa la coppia che segue. Rispondi con la sola frase "High".\n\nLow: {SOURCE}\nHigh:'
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"format": "other"}, "not an unslant prompt"),
        ({"format_version": 2}, "Upgrade unslant"),
        ({"definition": None}, "damaged"),
        ({"examples": [{"low": "Una frase."}]}, "example 1"),
    ],
)
def test_faulty_saved_prompts(tmp_path, changes, words):
    (file := tmp_path / "p.json").write_text(json.dumps(json.loads(FIXTURE.read_bytes()) | changes))
    with pytest.raises(UnslantError, match=rf"p\.json.*{words}"):
        load_prompt(file)


@pytest.mark.parametrize(
    ("prompt", "examples", "words"),
    [
        ("naive-zer", None, "Did you mean 'naive-zero'"),
        ("naive-few", None, "needs `examples=`"),
        ("naive-few", [], "no pairs"),
        ("guarded", "pairs.jsonl", "no place for examples"),
        ("missing.txt", None, "no such file"),
        (Path(__file__).with_name("conftest.py"), None, r"has no \[\[TEST_SAMPLE"),
    ],
)
def test_faulty_choices(prompt, examples, words):
    with pytest.raises(UnslantError, match=words):
        load_prompt(prompt, examples)
