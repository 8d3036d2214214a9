"""A survey: its design, its key, and its form for Qualtrics."""

import html
import json
import re
from collections import Counter

import pytest

from tests.news.study.support import FIXTURES, REWRITES, ROWS, SYSTEMS, study, write_csv, write_outputs
from unslant import UnslantError, UnslantWarning, build_survey
from unslant.news.study.survey_design import load_key


@pytest.fixture
def build(tmp_path):
    def run(rows=ROWS, **settings):
        return build_survey(write_outputs(tmp_path / "o.jsonl", rows), tmp_path / "s", force=True, **settings)

    return run


def credits(key):
    return [
        (block.source, item.text, name)
        for block in key.blocks
        for item in block.items
        for name in item.systems
    ]


def test_every_output_is_credited_once_and_twins_are_rated_once(build):
    survey = build()
    assert sorted(credits(survey.key)) == sorted(
        (source, text or source, name) for source, text, name in ROWS
    )
    assert [item.number for item in survey.key.items] == list(range(1, 9))
    assert load_key(survey.key_file) == load_key(survey.key_file.parent) == survey.key


def test_sentences_that_look_the_same_are_one(build):
    rows = [("Dramma.", "Lui è fuggito.", "a"), ("Dramma.\x99", "Lui\u00a0 e\u0300\nfug\u200bgito.", "b")]
    assert [(item.text, item.systems) for item in build(rows).key.items] == [("Lui è fuggito.", ("a", "b"))]


def test_no_habit_of_typing_gives_a_system_away(build):
    survey = build([("Dramma.", "L’ ha uccisa ( ieri ) , un po' « ebbro » .", "a")])
    assert """L'ha uccisa (ieri), un po' "ebbro".""" in survey.qualtrics.read_text(encoding="utf-8")
    assert "uccisa (ieri), un" in survey.page.read_text(encoding="utf-8")


def test_empty_outputs_may_be_skipped(build):
    key = build([*ROWS, *(("Tragedia.", "", name) for name in SYSTEMS)], empty="skip").key
    assert sorted(credits(key)) == sorted(row for row in ROWS if row[1])
    assert sorted(block.empty for block in key.blocks) == [(), (), ("sys-gamma",)]


def test_what_raters_get_does_not_depend_on_the_systems_or_the_rows_order(build):
    survey = build()
    shown = survey.page.read_text(), survey.qualtrics.read_text()
    assert not any(name in text for name in (*SYSTEMS, "o.jsonl") for text in shown)
    survey = build([(source, text, name[::-1]) for source, text, name in reversed(ROWS)])
    assert (survey.page.read_text(), survey.qualtrics.read_text()) == shown
    assert build(language="en").key.survey == survey.key.survey != build(seed=1).key.survey


def test_no_system_keeps_a_place(build):
    rows = [(f"Frase {at}.", f"{name} {at}.", name) for at in range(300) for name in "abc"]
    blocks = build(rows).key.blocks
    first = Counter(block.items[0].systems for block in blocks)
    assert len(first) == 3 and all(75 <= times <= 125 for times in first.values())
    assert [block.source for block in blocks] != sorted(block.source for block in blocks)
    assert build(rows, sample=20).key.blocks == blocks[:20] != build(rows, sample=20, seed=1).key.blocks


@pytest.mark.parametrize(
    ("language", "phrases"),
    [("it", ["possono turbare", "smettere in qualsiasi"]), ("en", ["may be upsetting", "stop at any time"])],
)
def test_the_warning_comes_before_any_sentence(build, language, phrases):
    survey = build(language=language, contact="Ada {Neri}, ada@example.org")
    for text in (survey.page.read_text(), survey.qualtrics.read_text()):
        assert all(text.index(phrase) < text.index("Valdirosa") for phrase in (*phrases, "ada@example.org"))


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (ROWS[:-1], {}, r"no row for some of the 3 sources.*sys-gamma \(1\)"),
        ([*ROWS, (ROWS[0][0], "Altro.", "sys-alfa")], {}, "1 row.* again for the same system"),
        (ROWS, {"sample": 9}, "only 3 sources"),
    ],
)
def test_warnings(build, rows, settings, message):
    with pytest.warns(UnslantWarning, match=message):
        key = build(rows, **settings).key
    assert {block.source for block in key.blocks} == set(REWRITES) and "Altro." not in key.to_text()


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (ROWS, {"sample": 0}, "1 or more"),
        (ROWS, {"language": "fr"}, "unknown language"),
        (ROWS, {"empty": "zero"}, "unknown rule"),
        ([("Dramma.", "", "a")], {"empty": "skip"}, "every rewrite in .* is empty"),
        ([("\u200b", "Omicidio.", "a")], {}, "invisible"),
    ],
)
def test_bad_input_writes_nothing(build, tmp_path, rows, settings, message):
    with pytest.raises(UnslantError, match=message):
        build(rows, **settings)
    assert [file.name for file in tmp_path.iterdir()] == ["o.jsonl"]


def test_two_files_of_one_name_are_not_one_system(tmp_path):
    files = [write_outputs(tmp_path / "o.jsonl", [("Dramma.", "Omicidio.")])]
    files.append(write_csv(tmp_path / "o.csv", [("source", "rewrite"), ("Dramma.", "Delitto.")]))
    with pytest.raises(UnslantError, match="both give the system 'o'"):
        build_survey(files, tmp_path / "s")


def test_the_command_replaces_a_survey_only_by_force_and_answers_never(tmp_path, capsys):
    command = ("survey", write_outputs(tmp_path / "o.jsonl"), "--out", tmp_path / "s")
    status, out, err = study(capsys, *command)
    assert status == 0 and "3 block(s), 8 sentence(s)" in out and "1 output(s) are empty" in out
    assert "--contact" in err
    assert "--force" in study(capsys, *command)[2]
    assert study(capsys, *command, "--force", "--sample", 2, "--lang", "en")[0] == 0
    assert len(load_key(tmp_path / "s" / "_kept-1").blocks) == 3
    (tmp_path / "s" / "risposte.json").write_text("{}")
    status, _, err = study(capsys, *command, "--force")
    assert status == 2 and "risposte.json" in err and len(load_key(tmp_path / "s").blocks) == 2


def test_a_key_of_version_1_is_read_and_is_made_again_from_its_outputs(build):
    saved, made = load_key(FIXTURES / "survey-key-v1.json"), build().key
    assert (saved.survey, saved.systems, saved.blocks) == (made.survey, made.systems, made.blocks)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda key: key.update(format_version=2), "newer unslant"),
        (lambda key: key.update(format="other"), "not the key"),
        (lambda key: key.update(blocks=[3]), "damaged"),
        (lambda key: key.update(systems=["sys-alfa"]), "'sys-beta' is not among"),
        (lambda key: key["blocks"][0].pop("items"), "blocks.0.items: field required"),
        (lambda key: key["blocks"][0]["items"][0].update(number=2), "one number"),
        (
            lambda key: key["blocks"][0]["items"][0].update(systems="sys-alfa"),
            "items.0.systems: .* valid array",
        ),
    ],
)
def test_a_damaged_key(tmp_path, change, message):
    key = json.loads((FIXTURES / "survey-key-v1.json").read_text())
    change(key)
    (tmp_path / "key.json").write_text(json.dumps(key))
    with pytest.raises(UnslantError, match=f"key.json.*{message}"):
        load_key(tmp_path)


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
