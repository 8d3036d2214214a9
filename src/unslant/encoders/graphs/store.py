"""Graphs are made once, and kept in the user's cache with all that running them needs."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tokenizers import Tokenizer

from unslant.core.atomic import staged, write_file
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress
from unslant.core.resuming import cache_folder, fingerprint
from unslant.core.vectors import Floats
from unslant.encoders.graphs.backends import INT8, ONNX
from unslant.encoders.graphs.samples import samples
from unslant.encoders.graphs.session import open_session, run_batches
from unslant.encoders.locate import ModelFolder, hash_of_files

if TYPE_CHECKING:
    from unslant.encoders.graphs.tracing import Traceable

_VERSION = 1  # part of a folder's name, so a change to how graphs are made leaves the old ones unused
_FILES = {ONNX: "float32.onnx", INT8: "int8.onnx"}
_TOKENIZER, _SETTINGS = "tokenizer.json", "graph.json"


class Graph:
    def __init__(self, folder: Path, backend: str, tokenizer: Tokenizer | None = None) -> None:
        self._folder, settings = folder, json.loads((folder / _SETTINGS).read_bytes())
        self.about: dict[str, Any] = settings["about"]
        self.prompt, self._padding = settings["prompt"], settings["padding"]
        self.tokenizer = tokenizer or Tokenizer.from_file(str(folder / _TOKENIZER))
        if backend == INT8 and not (folder / _FILES[INT8]).is_file():
            self._write_int8()
        self._session = open_session(folder / _FILES[backend])

    def run(self, texts: Sequence[str], report: Callable[[int], None] = lambda _: None) -> list[Floats]:
        """A result per text. `report` is told how many are done."""
        try:
            return run_batches(self._session, self._tokenize(texts), self._padding, report)
        except Exception as error:  # the runtime's exceptions share no other base
            raise UnslantError(
                f"ONNX Runtime failed on a text ({first_line(error)}). Use --backend torch."
            ) from error

    def in_float32(self) -> "Graph":
        return Graph(self._folder, ONNX, self.tokenizer)

    def _write_int8(self) -> None:
        from unslant.encoders.graphs.int8 import quantize

        try:
            ids = self._tokenize(samples("calibration"))
            rounded = quantize(self._folder / _FILES[ONNX], ids, self._padding)
        except Exception as error:  # from ONNX, its runtime or protobuf
            raise UnslantError(
                f"the graph in {self._folder} cannot become int8 ({first_line(error)}). Use --backend onnx."
            ) from error
        write_file(self._folder / _FILES[INT8], rounded, force=True)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.tokenizer.encode_batch_fast([self.prompt + text for text in texts])]


def open_graph(
    model: ModelFolder,
    purpose: tuple[object, ...],
    build: Callable[[], "Traceable"],
    backend: str,
    progress: Progress,
) -> Graph:
    """`purpose` is all, apart from the model's files, on which the graph depends."""
    files = model.revision or hash_of_files(model.path / file for file in model.files())
    folder = cache_folder() / "graphs" / fingerprint(_VERSION, files, purpose)
    if folder.is_dir():
        try:
            return Graph(folder, backend)
        except UnslantError:
            raise
        except Exception:  # damaged, or made for a newer runtime
            shutil.rmtree(folder, ignore_errors=True)
    progress(f"Converting {model.name} to ONNX, once")
    try:
        _write(build(), folder)
    except UnslantError:
        if not folder.is_dir():  # else another process has made it meanwhile
            raise
    return Graph(folder, backend)


def _write(model: "Traceable", folder: Path) -> None:
    from unslant.encoders.graphs.tracing import write_graph

    with staged(folder, folder=True, force=False) as draft:
        write_graph(model, draft / _FILES[ONNX], weights_apart=True)
        (draft / _TOKENIZER).write_text(model.tokenizer.to_str(), encoding="utf-8")
        settings = {
            "model": model.name,
            "prompt": model.prompt,
            "padding": model.padding,
            "about": model.about,
        }
        (draft / _SETTINGS).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
