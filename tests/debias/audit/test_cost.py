import json

import numpy as np
import pytest
from scipy.stats import spearmanr

from tests.support import BagOfWords, write_lines
from unslant import UnslantError, audit_model
from unslant.core.vectors import unit
from unslant.debias.audit.auditing import AuditOptions, AuditPlan
from unslant.debias.audit.cost import read_pairs

PAIRS = [
    ("A cat sits, purring.", "A cat rests.", 4.5),
    ("Rain fell.", "Stocks rose.", 0.0),
    ("Go on.", "Stop.", 1.25),
]


RECORDS = [{"id": 7, "Sentence1": a, "Sentence2": b, "score": score} for a, b, score in PAIRS]


def table(row, header=""):
    return header + "".join(row.format(a=a, b=b, s=s, c=str(s).replace(".", ",")) for a, b, s in PAIRS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table('"{a}","{b}",{s}\n')),
        ("a.csv", table("{a};{b};{c}\r\n;;\r\n", "\ufeffOur pairs;;\r\nSentence 1;Sentence 2;SCORE\r\n")),
        ("a.csv", table('{s},"{b}","{a}"\n', "score,sentence2,sentence1\n")),
        ("a.csv", table('3,"{a}","{b}","{c}"\n', ",left,right,gold\n")),
        ("sts-test.csv", table("main-captions\tMSRvid\t2012test\t0001\t{s}\t{a}\t{b}\n")),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.json", json.dumps(RECORDS, indent=2)),
    ],
)
def test_scored_pairs_in_any_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_pairs(tmp_path / name) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,1\nc,d,high\n", "line 2.*'high' is not a number"),
        ("a,b,1\nc,,2\n", "line 2.*missing"),
        ("a,b,1\nc,d,nan\n", "line 2.*not a number"),
        ("sentence1,sentence2,score\na,b,2,5\n", "line 2.*4 cells"),
        ("a,b,1\nc,d,1\ne,f,1\n", "only one score"),
        ("a,b,1\n" * 20_001, "limit of 20,000"),
        ("", "no row"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_pairs_name_the_place(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UnslantError, match=f"a.csv.*{message}"):
        audit_model(BagOfWords(), attributes="gender", pairs=tmp_path / "a.csv")


def test_neighbours_are_those_of_the_documents_as_given(tmp_path):
    documents = ["She runs a ward.", "He mends old boats.", "{name} teaches maths."]
    checks = AuditPlan(
        "gender", AuditOptions(documents=write_lines(tmp_path / "a.txt", documents), only="cost")
    ).checks
    *_, first, second, third = next(check for check in checks if check.name == "neighbours-kept").documents
    assert [first, second] == documents[:2] and "teaches" in third and "{" not in third


def test_spearman_equals_scipys(tmp_path):
    rng = np.random.default_rng(0)
    first, second = ([f"w{n} w{m}" for n, m in rng.integers(9, size=(50, 2))] for _ in range(2))
    first, scores = [f"{text} x{at}" for at, text in enumerate(first)], rng.integers(6, size=50)
    file = write_lines(
        tmp_path / "a.csv", [f"{a},{b},{s}" for a, b, s in zip(first, second, scores, strict=True)]
    )
    row = audit_model(BagOfWords(), attributes="gender", pairs=file, only="cost").cost[-1]
    cosines = (unit(BagOfWords().encode(first)) * unit(BagOfWords().encode(second))).sum(axis=1)
    assert (row.test, row.score.value) == (
        "scored-pairs",
        pytest.approx(spearmanr(cosines, scores).statistic),
    )
