import errno
import json
from pathlib import Path

import pytest

from tests.news.study.pairs.support import (
    GARAGE,
    KITCHEN,
    TABLE,
    TRIAL,
    correct,
    never,
    pairs_of,
    save_as_italian_csv,
    texts,
    write_csv,
)
from unslant import PairOptions, UnslantError, UnslantWarning
from unslant.cli.main import main
from unslant.news.examples import read_pairs
from unslant.news.study.pairs import pairing

FIXTURES = Path(__file__).parents[3] / "fixtures"


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_nothing_is_replaced_without_force(made, table, out):
    before = files(out)
    for data in (table, made.spreadsheet):
        with pytest.raises(UnslantError, match=r"already holds pairs\.jsonl.*`force=True`"):
            pairs_of(data, out, scorer=never)
    assert files(out) == before


@pytest.mark.parametrize("name", ["pairs.xlsx", "corrette.csv"])
def test_reading_back_in_place_touches_only_the_results(made, out, name, monkeypatch):
    save_as_italian_csv(correct(made.spreadsheet, KITCHEN, same_facts="no"), out / "corrette.csv", "utf-8")
    theirs = {name: files(out)[name] for name in ("pairs.xlsx", "corrette.csv")}
    monkeypatch.chdir(out)
    again = pairs_of(name, ".", force=True)
    assert texts(again) == {TRIAL, GARAGE}
    assert read_pairs(out / "pairs.jsonl") == list(again.pairs)
    assert files(out).items() > theirs.items()


def test_starting_again_keeps_every_corrected_spreadsheet(made, table, out):
    pairs_of(table, out, force=True)
    assert not list(out.glob("*corrected*"))
    for number in (1, 2):
        corrected = correct(made.spreadsheet, KITCHEN, note=f"lettura {number}").read_bytes()
        with pytest.warns(UnslantWarning, match=f"kept as pairs-corrected-{number}.xlsx"):
            pairs_of(table, out, force=True)
        assert (out / f"pairs-corrected-{number}.xlsx").read_bytes() == corrected


def test_force_takes_no_table_that_the_user_wrote_or_edited(made, table, out, tmp_path):
    (out / "train.jsonl").write_text("edited")
    with pytest.warns(UnslantWarning, match="train-corrected-1.jsonl"):
        pairs_of(table, out, force=True)
    assert (out / "train-corrected-1.jsonl").read_text() == "edited"
    (tmp_path / "test.jsonl").write_text("mine")
    with pytest.raises(UnslantError, match=r"test\.jsonl that unslant did not write"):
        pairs_of(table, tmp_path, force=True)


def test_a_summary_of_version_1_is_read(made, table, out):
    old = (FIXTURES / "pairs-summary-v1.json").read_text(encoding="utf-8")
    new, saved = json.loads((out / "summary.json").read_bytes()), json.loads(old)
    assert saved.keys() <= new.keys() and all(saved[key] == new[key] for key in ("pairs", "train", "test"))
    (out / "summary.json").write_text(old, encoding="utf-8")
    with pytest.raises(UnslantError, match="holds pairs already"):
        pairs_of(out, out.with_name("other"))
    assert texts(pairs_of(made.spreadsheet, out, force=True)) == texts(made)
    assert not list(out.glob("*corrected*"))


def test_the_data_is_never_replaced(made, out):
    for data, message in ((out / "train.jsonl", "would delete"), (out, "both the data and `out=`")):
        with pytest.raises(UnslantError, match=message):
            pairs_of(data, out, force=True)
    with pytest.raises(UnslantError, match=r"holds pairs already.*pairs\.xlsx"):
        pairs_of(out, out.with_name("other"))


def test_a_full_disk_leaves_the_folder_as_it_was(made, table, out, monkeypatch):
    before, write = files(out), Path.write_bytes

    def fail_late(file, content):
        if b"format_version" in content:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(file, content)

    monkeypatch.setattr(Path, "write_bytes", fail_late)
    for folder in (out, out.with_name("new")):
        with pytest.raises(UnslantError, match="No space left"):
            pairs_of(table, folder, force=True, threshold=0)
    assert (files(out), out.with_name("new").exists()) == (before, False)


def test_the_command_reads_corrections_without_any_model(made, out, capsys):
    correct(made.spreadsheet, (KITCHEN[0], TRIAL[1]), same_facts="yes")
    arguments = ["study", "pairs", str(made.spreadsheet), "--out", str(out), "--scorer", "none.safetensors"]
    assert main(arguments) == 2
    assert main([*arguments, "--force", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["pairs"], summary["test"]) == (4, {"cases": 1, "low": 1, "high": 1, "pairs": 1})
    assert main([*arguments, "--force", "--each-once"]) == 0
    assert "pairs that would use a sentence again: 1\n3 pairs" in capsys.readouterr().out


def test_the_command_proposes_with_a_real_encoder(tmp_path, out, tiny_bert, capsys):
    rows = [["sentence", "case", "blame"], *([*row[:2], int("ucciso" in row[0])] for row in TABLE[1:])]
    table = write_csv(tmp_path / "frasi.csv", rows)
    options = ["--out", str(out), "--embedder", str(tiny_bert), "--threshold", "0"]
    assert main(["study", "pairs", str(table), *options]) == 0
    printed = capsys.readouterr().out
    assert "5 pairs" in printed
    assert f"unslant study pairs {out / 'pairs.xlsx'} --out {out} --force" in printed


def test_the_help_gives_the_true_defaults(capsys):
    with pytest.raises(SystemExit):
        main(["study", "pairs", "--help"])
    printed = "".join(capsys.readouterr().out.split())
    for default in (PairOptions.threshold, PairOptions.partners, pairing.EMBEDDER):
        assert f"(default:{default})" in printed
