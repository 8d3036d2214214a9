import errno
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from unslant import UnslantError, UnslantWarning
from unslant.core.atomic import check_target, staged, write_file

FIXTURES = Path(__file__).parents[1] / "fixtures"


def write_folder(folder, files, force=False):
    with staged(folder, folder=True, force=force) as draft:
        put(draft, files)
    return folder


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def held(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".unslant-files.json")
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_file_is_replaced_only_with_force(tmp_path):
    file = tmp_path / "new" / "a.txt"
    write_file(file, "first")
    with pytest.raises(UnslantError, match="`force=True`"):
        write_file(file, "second")
    assert file.read_text() == "first"
    write_file(file, "third", force=True)
    assert file.read_text() == "third"
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), UnslantError)],
)
def test_a_failure_leaves_things_as_they_were(tmp_path, failure, raised):
    old = write_folder(tmp_path / "old", {"kept.txt": "kept"})
    for target in (old, tmp_path / "deep" / "er" / "new"):
        with pytest.raises(raised), staged(target, folder=True, force=True) as draft:
            (draft / "half.txt").write_text("half")
            raise failure
    assert list(tmp_path.iterdir()) == [old] and held(old) == {"kept.txt": "kept"}


@pytest.mark.parametrize(("theirs", "renames"), [({}, 2), ({"b": "mine", "notes": "mine"}, 7)])
def test_an_interrupt_at_any_rename_puts_the_old_folder_back(tmp_path, monkeypatch, theirs, renames):
    out = put(write_folder(tmp_path / "out", {"a": "old", "sub/c": "old"}), theirs)
    before, replace = held(out), os.replace
    for last in range(renames):
        left = iter(range(last))

        def interrupted(*paths, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            replace(*paths)

        monkeypatch.setattr(os, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            write_folder(out, {"a": "new", "b": "new"}, force=True)
        assert held(tmp_path / "out") == before


def test_what_appears_during_the_work_is_not_replaced(tmp_path):
    with (
        pytest.raises(UnslantError, match="exists"),
        staged(tmp_path / "a", folder=False, force=False) as draft,
    ):
        draft.write_text("ours")
        (tmp_path / "a").write_text("theirs")
    assert (tmp_path / "a").read_text() == "theirs"


def test_force_never_takes_an_input(tmp_path):
    out = put(write_folder(tmp_path / "out", {"encoder/weights": "w"}), {"corpus.txt": "mine"})
    for needed in (out, out / "encoder", out / "encoder" / "weights"):
        with pytest.raises(UnslantError, match="would delete"):
            check_target(out, folder=True, force=True, inputs=[needed])
    check_target(out, folder=True, force=True, inputs=[out / "corpus.txt", tmp_path])
    (tmp_path / "CORPUS.TXT").hardlink_to(out / "corpus.txt")  # one file with two names, as on macOS
    with pytest.raises(UnslantError, match="would delete"):
        check_target(tmp_path / "CORPUS.TXT", folder=False, force=True, inputs=[out / "corpus.txt"])


@pytest.mark.parametrize("force", [False, True])
def test_a_folder_of_the_users_is_refused_and_the_flag_is_not_recommended(tmp_path, force):
    theirs = {"thesis.docx": "years", "config.json": "{}", "report.html": "<title>Mine", "key.json": "{}"}
    with pytest.raises(UnslantError, match="did not write") as refusal:
        write_folder(put(tmp_path / "out", theirs), {"config.json": "new"}, force)
    assert "force" not in str(refusal.value) and held(tmp_path / "out") == theirs


@pytest.mark.parametrize("theirs", [{}, {".gitkeep": "", "Thumbs.db": "", ".git/HEAD": "main"}])
def test_an_empty_folder_needs_no_flag_and_stays_the_same_folder(tmp_path, monkeypatch, theirs):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(put(tmp_path / "out", theirs))
    for text, force in (("first", False), ("second", True)):
        assert held(write_folder(Path(), {"sub/a": text}, force)) == theirs | {"sub/a": text}


def test_force_replaces_ours_and_keeps_what_the_user_added_or_edited(tmp_path):
    out = write_folder(tmp_path / "out", {"a": "old", "README.md": "old", "gone/b": "old", "sub/c": "old"})
    theirs = {"notes.txt": "mine", "sub/mine.py": "mine", ".env": "mine"}
    put(out, theirs | {"README.md": "odd", "extra": "mine"})
    (out / "link").symlink_to(put(tmp_path / "elsewhere", {"d": "mine"}))
    new = {"a": "new", "README.md": "new", "extra/e": "new", "link/d": "new"}
    with pytest.warns(UnslantWarning, match="README.md, extra, link.*_kept-1"):
        write_folder(out, new, force=True)
    assert held(out) == theirs | new | {"_kept-1/README.md": "odd", "_kept-1/extra": "mine"}
    assert held(tmp_path / "elsewhere") == {"d": "mine"} and not (out / "gone").exists()


def test_a_record_of_version_1_is_read(tmp_path):
    shutil.copy(FIXTURES / "files-v1.json", put(tmp_path, {"sub/a": "old"}) / ".unslant-files.json")
    assert held(write_folder(tmp_path, {"b": "new"}, force=True)) == {"b": "new"}


@pytest.mark.parametrize(
    ("sign", "text", "others"),
    [
        ("unslant.json", '{"format": "unslant.export"}', "README.md model.safetensors 2_Dense/config.json"),
        ("classifier.safetensors", '"unslant.classifier"', "results.json encoder/tokenizer.json"),
        ("rewriter_config.json", '{"format": "unslant.rewriter"}', "config.json spiece.model"),
        ("key.json", '{"format": "unslant.survey-key"}', "survey.html qualtrics.txt"),
        ("report.html", "<title>Sent-Debias, reproduced</title>", "results.json figure-1.png"),
        ("_unslant.json", '{"format": "unslant.shards", "shards": {"a/b.npy": {"bytes": 3}}}', "a/b.npy"),
    ],
)
def test_a_folder_from_before_the_record_is_known_by_its_files(tmp_path, sign, text, others):
    theirs = dict.fromkeys(
        ("evaluate.py", "my_config.json", "onnx/config.json", "a/c.npy", "old/2_Dense/config.json"), "mine"
    )
    put(tmp_path, {sign: text} | dict.fromkeys(others.split(), "old") | theirs)
    assert held(write_folder(tmp_path, {sign: "new"}, force=True)) == theirs | {sign: "new"}


def test_what_is_replaced_stays_as_private_as_it_was(tmp_path):
    write_file(file := tmp_path / "a", "old")
    file.chmod(0o600)
    write_file(file, "new", force=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_rename_waits_for_a_program_that_holds_the_file_for_a_moment(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError(errno.EACCES, "Access is denied")] * 2

    def as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    write_file(tmp_path / "a", "new")
    assert held(tmp_path) == {"a": "new"}


WRITING = """
import sys
from unslant.core.atomic import staged
with staged(sys.argv[1], folder=True, force=True) as draft:
    (draft / "half").write_text("half")
    print(flush=True)
    input()
"""


@pytest.mark.parametrize("exists", [False, True])
def test_a_rerun_clears_what_a_kill_left_and_spares_a_run_that_is_alive(tmp_path, exists):
    if exists:
        (tmp_path / "out").mkdir()
    command, pipe = [sys.executable, "-c", WRITING, tmp_path / "out"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        write_folder(tmp_path / "out", {"a": "first"})
        assert list(tmp_path.rglob("half"))
        other.kill()
    write_folder(tmp_path / "out", {"a": "second"}, force=True)
    assert held(tmp_path) == {"out/a": "second"} and not list(tmp_path.rglob(".unslant-partial-*"))


def test_a_leftover_without_a_lock_goes_once_it_is_a_day_old(tmp_path):
    put(tmp_path, {".unslant-partial-a/new": "", ".unslant-partial-b/old/thesis": ""})
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    write_file(put(tmp_path, {".unslant-partial-c/new": ""}) / "out", "")
    assert set(held(tmp_path)) == {"out", ".unslant-partial-b/old/thesis", ".unslant-partial-c/new"}


def test_a_file_in_the_way_is_named(tmp_path):
    write_file(tmp_path / "file", "text")
    with pytest.raises(UnslantError, match="not a folder"):
        check_target(tmp_path / "file", folder=True, force=True)
    with pytest.raises(UnslantError, match="not a writable folder"):
        check_target(tmp_path / "file" / "below", folder=True, force=True)
