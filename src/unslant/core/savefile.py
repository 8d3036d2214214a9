"""The container of saved arrays: safetensors with a format name, a version and a checksum."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from unslant.core.atomic import StrPath, write_file
from unslant.core.errors import UnslantError, first_line, newer_format

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class SaveFormat:
    kind: str
    version: int
    remedy: str  # how to get a good file again

    def write(self, path: StrPath, arrays: Arrays, fitted_on: dict[str, Any], *, force: bool) -> None:
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        metadata = {
            "format": f"unslant.{self.kind}",
            "format_version": str(self.version),
            "fitted_on": json.dumps(fitted_on, sort_keys=True),
            "sha256": _checksum(arrays),
        }
        write_file(path, _with_sorted_header(save(arrays, metadata)), force=force)

    def read(self, path: StrPath) -> tuple[Arrays, dict[str, Any]]:
        if not Path(path).is_file():
            raise UnslantError(f"{path}: no such {self.kind} file. Check the path.")
        try:
            with safe_open(path, framework="numpy") as file:
                metadata = file.metadata() or {}
                self._check_format(path, metadata)
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
            if _checksum(arrays) != metadata["sha256"]:
                raise self.damaged(path, "its checksum does not match")
            return arrays, json.loads(metadata["fitted_on"])
        except UnslantError:
            raise
        except KeyError as error:
            raise self.damaged(path, f"{error} is missing") from error
        except (SafetensorError, OSError, TypeError, ValueError) as error:
            raise self.damaged(path, first_line(error)) from error

    def damaged(self, path: StrPath, reason: str) -> UnslantError:
        kind = f"{'an' if self.kind[0] in 'aeiou' else 'a'} {self.kind}"
        return UnslantError(f"{path} is damaged or is not {kind} file ({reason}). {self.remedy}")

    def _check_format(self, path: StrPath, metadata: dict[str, str]) -> None:
        if metadata.get("format") != f"unslant.{self.kind}":
            raise UnslantError(f"{path} is not an unslant {self.kind} file. {self.remedy}")
        if (version := int(metadata["format_version"])) > self.version:
            raise newer_format(path, version, self.version)


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(name.encode() + array.tobytes())
    return digest.hexdigest()


def _with_sorted_header(data: bytes) -> bytes:
    """safetensors writes metadata in hash order; equal content should give equal bytes."""
    size = int.from_bytes(data[:8], "little")
    header = json.dumps(json.loads(data[8 : 8 + size]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + data[8 + size :]
