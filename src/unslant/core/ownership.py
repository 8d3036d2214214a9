"""Which files of an output folder unslant wrote, and so may replace."""

import hashlib
import json
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

RECORD = ".unslant-files.json"
_FORMAT, _VERSION = "unslant.files", 1
_ENDS = 1 << 18  # bytes hashed at each end of a file, so that a folder of shards is not read again

_MODEL = (
    *("modules.json", "config.json", "config_sentence_transformers.json", "sentence_bert_config.json"),
    *("generation_config.json", "adapter_config.json", "router_config.json", "chat_template.jinja"),
    *("model.safetensors", "model.safetensors.index.json", "model-?????-of-?????.safetensors"),
    *("adapter_model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer.model", "spiece.model"),
    *("sentencepiece.bpe.model", "data_config.json", "train_script.py"),
)
_KINDS = ("Transformer", "Pooling", "Dense", "Normalize")
_MODULES = (*_MODEL, *(f"*[0-9]_{kind}/{name}" for kind in _KINDS for name in _MODEL))
_EXPORT = (*_MODULES, "unslant.json", "README.md", "sentence_embedding.onnx", "[0-9]_Normalize")
# Folders from before the record: a file that tells the kind, what its start holds, and the files beside it.
_UNRECORDED = (
    ("unslant.json", b'"unslant.export"', _EXPORT),
    ("eraser.safetensors", b'"unslant.eraser"', ()),
    ("classifier.safetensors", b'"unslant.classifier"', ("results.json", *(f"encoder/{n}" for n in _EXPORT))),
    ("rewriter_config.json", b'"unslant.rewriter"', _MODEL),
    ("key.json", b'"unslant.survey-key"', ("survey.html", "qualtrics.txt")),
    ("report.html", b"<title>Bias audit of", ()),
    ("report.html", b"<title>A classifier on", ()),
    ("report.html", b"<title>Sent-Debias, reproduced", ("results.json", "figure-[1-4].png")),
    ("report.html", b"<title>Responsibility perspective transfer, r", ("results.json", "outputs.jsonl")),
)


def record_files(folder: Path) -> None:
    """Note that every file in `folder` is unslant's, with what tells later whether it has changed."""
    files = {name: quick_digest(folder / name) for name in entries(folder) if name != RECORD}
    record = {"format": _FORMAT, "format_version": _VERSION, "files": dict(sorted(files.items()))}
    (folder / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def own_files(folder: Path) -> set[str]:
    """The files in `folder` that unslant wrote and nobody has changed, as relative paths."""
    match _json(folder / RECORD):
        case {"format": "unslant.files", "format_version": 1, "files": dict() as files}:
            found = (name for name in entries(folder) if name in files)
            return {RECORD, *(name for name in found if quick_digest(folder / name) == files[name])}
    match _json(folder / "_unslant.json"):
        case {"format": "unslant.shards", "shards": dict() as shards}:
            sizes = {name: entry.get("bytes") for name, entry in shards.items() if isinstance(entry, dict)}
            found = (name for name in entries(folder) if name in sizes)
            return {"_unslant.json", *(n for n in found if (folder / n).lstat().st_size == sizes[n])}
    return set(_unrecorded(folder))


def entries(folder: Path) -> Iterator[str]:
    """The files, links and empty folders at any depth, as relative paths."""
    for entry in sorted(folder.iterdir()):
        inner = list(entries(entry)) if is_real_folder(entry) and os.access(entry, os.R_OK | os.X_OK) else []
        yield from [f"{entry.name}/{name}" for name in inner] or [entry.name]


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _unrecorded(folder: Path) -> Iterator[str]:
    for sign, mark, patterns in _UNRECORDED:
        if mark not in _ends(folder / sign):
            continue
        yield sign
        written = (folder / sign).stat().st_mtime
        for name in entries(folder) if patterns else ():
            # People edit the model's card, which was written in the same moment as the sign.
            latest = written + (2 if name == "README.md" else 3600)
            is_usual = any(fnmatchcase(name, p) and name.count("/") == p.count("/") for p in patterns)
            if is_usual and (folder / name).lstat().st_mtime < latest:
                yield name


def quick_digest(file: Path) -> str:
    """The size of `file`, and a hash of its two ends."""
    return f"{file.stat().st_size}:{hashlib.sha256(_ends(file)).hexdigest()[:16]}" if file.is_file() else ""


def _ends(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        start = stream.read(_ENDS)
        stream.seek(max(len(start), file.stat().st_size - _ENDS))
        return start + stream.read()


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):  # then it is not ours
        return None
