"""`unslant study prompt`, and the options of the engine."""

import io
import json
import re
import sys

import pytest

from tests.news.rewriters.llm.support import FAITHFUL, SOURCE, asked, write_pairs
from unslant import load_prompt
from unslant.cli.main import build_parser, main
from unslant.cli.news_options import take_engine
from unslant.core.progress import silent


def writer(request):
    """Explains, or turns the sentence round: faithfully, but for the second draw."""
    if "differiscono" in request.prompt:
        return "<think>Dunque</think>Le frasi High\nmostrano chi agisce."
    when = request.prompt.rpartition("cognato ")[2].partition(".")[0]
    forms = ["Il cognato ha colpito Nives {}.", "Il cognato geloso ha colpito Nives {}."]
    return [*forms, *["Il cognato, {}, ha colpito Nives."] * 9][request.body["seed"]].format(when)


@pytest.fixture
def session(server, tmp_path, monkeypatch, capsys):
    server.script = [writer]
    pairs, out = write_pairs(tmp_path / "pairs.jsonl", 20), tmp_path / "iter-1.json"

    def run(answers, *flags):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        common = ("--out", out, "--endpoint", server.url, "--model", "m", "--candidates", 2)
        status = main(list(map(str, ("study", "prompt", pairs, *common, *flags))))
        return status, json.loads(out.read_bytes()) if out.exists() else None, capsys.readouterr().err

    return run


def test_the_papers_steps(session, server, tmp_path):
    status, saved, _ = session(["Mostra chi ha agito.", "", *"11111"])
    assert status == 0
    assert saved["definition"] == "Mostra chi ha agito."
    assert saved["fitted_on"]["explanation"] == "Le frasi High mostrano chi agisce."
    explaining, *writing = (request.prompt for request in server.received)
    assert explaining.count("\nLow: ") == 10
    assert len(writing) == 10
    assert all(prompt.startswith("Mostra chi ha agito.") and prompt.count("Low:") == 1 for prompt in writing)
    assert len(saved["examples"]) == 5
    few_shot = load_prompt(tmp_path / "iter-1.json").about(SOURCE)
    for example in saved["examples"]:
        assert example["low"] not in explaining
        assert f"Low: {example['low']}\nHigh: Il cognato ha colpito Nives alle" in few_shot


def test_more_skip_mistyping_and_an_example_that_invents(session):
    answers = ["", "9", "x", "m", "3", "s", "2", "", "1", "Il fratello ha colpito Nives.", "y"]
    status, saved, shown = session(answers, "--count", 3, "--lang", "en")
    assert status == 0
    assert [each["high"][:14] for each in saved["examples"]] == [
        "Il cognato, al",
        "Il cognato ha ",
        "Il fratello ha",
    ]
    assert "guard: «geloso»" in shown
    assert shown.count("Keep it?") == 2


def test_the_editor(session, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i.bak s/agisce/colpisce/")
    assert session(["e", "", "1"], "--count", 1)[1]["definition"] == "Le frasi High mostrano chi colpisce."
    monkeypatch.setenv("VISUAL", "no-such-editor")
    status, _, shown = session(["e", "", "1"], "--count", 1, "--force")
    assert (status, "'no-such-editor' failed" in shown) == (0, True)


def test_a_definition_from_a_file(session, server, tmp_path):
    (file := tmp_path / "definition.txt").write_text("Mostra lui.\n")
    assert session(["1"], "--count", 1, "--definition", file)[1]["definition"] == "Mostra lui."
    assert len(server.received) == 2


def test_an_abandoned_session_saves_nothing_and_is_not_paid_for_twice(session, server):
    status, saved, shown = session(["", "1"], "--count", 2)
    assert (status, saved, "input ended" in shown) == (2, None, True)
    assert session(["", "1", "1"], "--count", 2)[0] == 0
    assert len(server.received) == 5
    assert "already exists" in session([])[2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--count", 20), "pairs.jsonl has 20 different low sentences"),
        (("--count", 0), "--count is 0"),
        (("--out", "prompt.txt"), "End it in .json"),
        (("--definition", "-"), "carries your answers"),
    ],
)
def test_bad_input_costs_nothing(session, server, flags, words):
    status, _, shown = session([], *flags)
    assert (status, words in shown, server.received) == (2, True, [])


def review(capsys, *flags):
    """The errors of a review that must fail on its options."""
    assert main(["review", "-", *map(str, flags)]) == 2
    return capsys.readouterr().err


def test_every_flag_of_an_engine_is_refused_with_the_rules(capsys):
    with pytest.raises(SystemExit):
        main(["review", "--help"])
    of_engines = re.findall(r"the engine \w+:\n(.*?)(?=\n\n\S)", capsys.readouterr().out, re.S)
    flags = re.findall(r"^  (--[\w-]+)( \S+)?", "\n".join(of_engines), re.M)
    assert len(flags) == 18  # with --model
    for flag, value in flags:
        given = [re.search(r"(?<={)\w+|$", value)[0] or "1"] if value else []
        assert f"{flag} does nothing with the engine rules" in review(capsys, flag, *given)


def test_the_cache_is_on_unless_switched_off(server, tmp_path):
    def rewrite(*flags):
        command = ("review", "-", "--engine", "llm", "--model", "m", "--endpoint", server.url, *flags)
        return take_engine(build_parser().parse_args(list(map(str, command))), silent).rewrite(asked())

    assert rewrite("--no-cache", "--temperature", 0) == [[FAITHFUL]]
    assert server.received[0].body["temperature"] == 0
    assert not list(tmp_path.iterdir())
    assert rewrite() == rewrite() == [[FAITHFUL]]
    assert len(server.received) == 2


@pytest.mark.parametrize(
    "flags",
    [
        "--candidates 0",
        "--concurrency 0",
        "--temperature nan",
        "--max-tokens 0",
        "--timeout 0",
        "--retries -1",
    ],
)
def test_numbers_out_of_range(server, capsys, flags):
    error = review(capsys, "--engine", "llm", "--model", "m", "--endpoint", server.url, *flags.split())
    assert re.search(f"{flags.split()[0]} is .*Give a number", error)


@pytest.mark.parametrize(
    ("flags", "words"),
    [("", "--model is missing"), ("--model m --timeout 5", "--timeout applies to a server")],
)
def test_what_is_missing_is_named(capsys, flags, words):
    assert words in review(capsys, "--engine", "llm", *flags.split())
