"""Runs in COMET's own environment, which has no unslant: python -I comet_worker.py MODEL IN OUT.

IN lists {src, mt, ref}. OUT gets {scores} or {missing}.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def score(model: str, triples: list[dict[str, str]]) -> dict[str, Any]:
    try:
        comet, torch = import_module("comet"), import_module("torch")
    except ImportError as error:
        return {"missing": f"{sys.executable} cannot import COMET ({error})"}
    given = Path(model).expanduser()
    checkpoint = given / "checkpoints" / "model.ckpt" if given.is_dir() else given
    if not checkpoint.is_file():
        try:
            checkpoint = Path(comet.download_model(model))
        except KeyError:  # its word for any failure to download
            return {"missing": f"the weights of {model} are not on this machine, and did not download"}
    loaded = comet.load_from_checkpoint(str(checkpoint))
    gpus = int(torch.cuda.is_available())
    return {"scores": loaded.predict(triples, gpus=gpus, progress_bar=False, num_workers=0).scores}


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    answer = score(name, json.loads(Path(source).read_text(encoding="utf-8")))
    Path(target).write_text(json.dumps(answer), encoding="utf-8")
