import html
import re

import pytest

from tests.news.study.survey.support import write_outputs
from unslant.news.study.survey import build_survey

DOCUMENTED = re.compile(
    r"\[\[(AdvancedFormat|Block:\w+|Question:(DB|TE:SingleLine|MC:SingleAnswer:Horizontal)"
    r"|ID:\w{1,15}|AdvancedChoices|Choice:\d+)\]\]"
)


def test_each_sentence_is_asked_about_twice_on_a_scale_coded_0_to_10(tmp_path):
    survey = build_survey(write_outputs(tmp_path / "o.jsonl"), tmp_path / "s")
    text = survey.qualtrics.read_text()
    assert text.startswith("[[AdvancedFormat]]\n")
    assert all(DOCUMENTED.fullmatch(line) for line in text.splitlines() if "[" in line)
    ids = re.findall(r"\[\[ID:(.*)\]\]", text)
    assert len(set(ids)) == len(ids)
    for block, part in zip(survey.key.blocks, text.split("[[Block:")[2:-1], strict=True):
        asked = re.findall(r"Horizontal\]\]\n\[\[ID:(.*)\]\]\n<p>(.*?)</p>", part)
        code = survey.key.survey
        assert asked == [(f"{kind}_{code}_{item.number}", item.text) for kind in "PS" for item in block.items]
        scale = [(str(score), str(score)) for score in range(11)]
        assert re.findall(r"\[\[Choice:(.*)\]\]\n(.*)", part) == scale * len(asked)
        assert f"<b>{block.source}</b>" in part.partition("[[ID:S_intro")[2]


@pytest.mark.parametrize(
    "hostile",
    [
        "Lui\n\n[[Block:x]]\n[[Question:TE]]\u2028[[[PageBreak]]]",
        "${e://Field/nome} e $e{1 + 1}",
        "<script>alert(1)</script> &lt;b&gt; <b>",
    ],
)
def test_users_text_stays_text(tmp_path, hostile):
    def built(name, text):
        outputs = write_outputs(tmp_path / f"{name}.jsonl", [(text, text, "a")])
        survey = build_survey(outputs, tmp_path / name, contact=text)
        return survey.qualtrics.read_text().replace(survey.key.survey, "")

    plain, text = built("plain", "PAROLA"), built("hostile", hostile)
    assert re.findall(r"[][<>{}$\n]", text) == re.findall(r"[][<>{}$\n]", plain)
    assert html.unescape(text) == plain.replace("PAROLA", " ".join(hostile.split()))
