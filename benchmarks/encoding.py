"""The parts of `benchmarks.speed` that time MiniLM on the real corpora."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
from concept_erasure import LeaceEraser
from sentence_transformers import SentenceTransformer
from sklearn.decomposition import PCA

from benchmarks.setting import MINILM, UNSLANT, print_row, reference_data, seconds, whole_process
from unslant import debias_model, fit_eraser, load_encoder, swap_corpus

ROUNDS = 3
RELEASE = "386b6a70f502"


@cache
def all_templates() -> list[str]:
    """A man's version, then the woman's, of each."""
    return [text for pair in swap_corpus(reference_data() / "corpora") for text in pair.variants.values()]


def sample(step: int) -> list[str]:
    return list(dict.fromkeys(all_templates()[::step]))


def authors_encoding(model: SentenceTransformer, texts: list[str]) -> None:
    with torch.inference_mode():
        for start in range(0, len(texts), 32):
            batch = texts[start : start + 32]
            model[0].model(
                **model.tokenizer(
                    batch, padding="max_length", max_length=128, truncation=True, return_tensors="pt"
                )
            )


def tuning(folder: Path) -> None:
    """Beside the first release, which git supplies. Each gets one thread, and its processor time counts."""
    subprocess.run(f"git archive {RELEASE} src | tar -x -C {folder}", shell=True, check=True)

    def taken(source: Path, out: str) -> float:
        start, environment = os.times(), os.environ | {"PYTHONPATH": str(source), "OMP_NUM_THREADS": "1"}
        command = [*UNSLANT, "debias", MINILM, "--method", "tune", "--no-audit", "--out", folder / out]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return os.times().children_user - start.children_user

    old, new = taken(folder / "src", "old"), taken(Path("src").resolve(), "new")
    print_row(
        f"Tune: {new:.0f} s", f"Version 0.1.0: {old:.0f} s", "2 times as fast", f"{old / new:.2f} times"
    )


def fitting(_: Path) -> None:
    peer, texts, found = SentenceTransformer(MINILM, device="cpu"), all_templates(), {}

    def peer_fit() -> None:
        found["vectors"] = peer.encode(texts, convert_to_tensor=True)
        LeaceEraser.fit(found["vectors"], torch.arange(len(texts)) % 2)

    def own_fit(encoder: object) -> None:
        found["eraser"] = fit_eraser(encoder, corpus=reference_data() / "corpora")

    theirs, few = seconds(peer_fit), sample(61)[:512]
    authors = seconds(authors_encoding, peer, few) * len(texts) / len(few)
    pairs = found["vectors"].numpy().reshape(len(texts) // 2, 2, -1)
    full = PCA(1).fit((pairs - pairs.mean(axis=1, keepdims=True)).reshape(len(texts), -1)).components_[0]
    for backend in ("torch", "onnx"):
        # A new encoder each time, since one remembers the sentences that it has seen.
        ours = min(seconds(own_fit, load_encoder(MINILM, device="cpu", backend=backend)) for _ in range(2))
        job = f"Fit, `{backend}`: cosine {abs(found['eraser'].directions[0] @ full):.4f} to the full fit"
        beside = f"sentence-transformers and concept-erasure on all {len(texts):,} sentences"
        print_row(job, beside, "15 times as fast", f"{theirs / ours:.0f} times")
        print_row(job, f"The authors' recipe, timed on {len(few)}", "60 times", f"{authors / ours:.0f} times")


def encoding(_: Path) -> None:
    peer, texts = SentenceTransformer(MINILM, device="cpu"), sample(15)
    expected, targets = peer.encode(texts), {"torch": 1.3, "onnx": 1.3, "onnx-int8": 2.2}
    times, cosines = {name: [] for name in ("peer", *targets)}, {}

    def encode(backend: str, encoder: object) -> None:
        cosines[backend] = np.sum(encoder.encode(texts) * expected, axis=1)

    for _round in range(ROUNDS):
        times["peer"].append(seconds(peer.encode, texts))
        for backend in targets:  # int8's time includes its check against float32
            times[backend].append(
                seconds(encode, backend, load_encoder(MINILM, device="cpu", backend=backend))
            )
    for backend, target in targets.items():
        closeness = f"mean cosine {cosines[backend].mean():.4f}, lowest {cosines[backend].min():.4f}"
        ratio = min(times["peer"]) / min(times[backend])
        job = f"Encode {len(texts):,} sentences, `{backend}`: {closeness}"
        print_row(job, "`SentenceTransformer.encode`", f"{target} times as fast", f"{ratio:.2f} times")


def exported_model(folder: Path) -> None:
    """Batch by batch and in turn, since the difference is smaller than a machine's drift."""
    debias_model(MINILM, folder / "fair", method="sent-debias", audit=False, device="cpu")
    models = [SentenceTransformer(name, device="cpu") for name in (MINILM, str(folder / "fair"))]
    texts = sorted(sample(121), key=len)
    batches = [texts[start : start + 32] for start in range(0, len(texts), 32)]
    times = np.empty((10, len(batches), 2))
    for turn, batch, which in np.ndindex(times.shape):
        which ^= turn % 2
        times[turn, batch, which] = seconds(models[which].encode, batches[batch])
    base, exported = np.median(times, axis=0).sum(axis=0)
    print_row("The exported model", "Its base model", "At most +2% time", f"{exported / base - 1:+.1%}")


def start_up(folder: Path) -> None:
    (file := folder / "one.txt").write_text("She is a surgeon.\n")
    script = (
        f"import sentence_transformers as s; s.SentenceTransformer({MINILM!r}).encode(['She is a surgeon.'])"
    )
    embed = (*UNSLANT, "embed", MINILM, file, "--out", folder / "one.npy", "--force", "--backend")
    commands = {"peer": (sys.executable, "-c", script), "torch": (*embed, "torch"), "onnx": (*embed, "onnx")}
    times = {name: min(whole_process(*command)[0] for _ in range(2)) for name, command in commands.items()}
    for backend in ("torch", "onnx"):
        measured = f"{times['peer'] / times[backend]:.1f} times as fast: {times[backend]:.1f} s"
        print_row(
            f"`embed` of one line, whole process, `{backend}`", "A sentence-transformers script", "", measured
        )
