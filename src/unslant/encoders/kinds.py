"""Models that sentence-transformers would open as encoders, though their scores come from no cosine."""

import re
from pathlib import PurePath
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files.documents import read_document
from unslant.encoders.locate import ModelFolder

_OTHER_KINDS = {
    "SparseEncoder": "a sparse encoder",
    "MultiVectorEncoder": "a multi-vector model",
    "ColBERT": "a multi-vector model",
    "HF_ColBERT": "a multi-vector model",
}
_CROSS_ENCODER_NAME = re.compile(r"re-?rank|cross-?encoder|^mono-?(t5|bert|electra)", re.IGNORECASE)
_SCORING_HEADS = ("ForSequenceClassification", "ForCausalLM", "ForConditionalGeneration")


def check_makes_vectors(folder: ModelFolder) -> None:
    config = _settings(folder, "config.json")
    kind = _settings(folder, "config_sentence_transformers.json").get("model_type")
    if kind == "CrossEncoder" or (not _is_pooled(folder) and _scores_pairs(folder.name, config)):
        raise cross_encoder_error(folder.name)
    for name in (kind, *_architectures(config)):
        if other := _OTHER_KINDS.get(str(name)):
            raise UnslantError(
                f"{folder.name} is {other}: it ranks by no cosine of two dense vectors. "
                "Give an embedding model."
            )


def is_classifier(folder: ModelFolder) -> bool:
    """Its files do not tell a classifier of sentences from a reranker with two labels."""
    return not _is_pooled(folder) and _has_head(_settings(folder, "config.json"), _SCORING_HEADS[:1])


def cross_encoder_error(name: str) -> UnslantError:
    return UnslantError(
        f"{name} is a cross-encoder: it scores a query and a document together, and has no vectors "
        "to measure or change. Give an embedding model."
    )


def _scores_pairs(name: str, config: dict[str, Any]) -> bool:
    labels = config.get("id2label") or {}
    is_marked = any(
        key in config for key in ("sentence_transformers", "sbert_ce_default_activation_function")
    )
    judges_pairs = is_marked or config.get("num_labels", len(labels)) == 1 or "entail" in str(labels).lower()
    is_named = name.startswith("cross-encoder/") or bool(_CROSS_ENCODER_NAME.search(PurePath(name).name))
    return (
        _has_head(config, ("ForRanking",))
        or (judges_pairs and _has_head(config, _SCORING_HEADS[:1]))
        or (is_named and _has_head(config, _SCORING_HEADS))
    )


def _is_pooled(folder: ModelFolder) -> bool:
    """An embedding model may keep the configuration of the classifier that it started from."""
    return any(str(module.get("type")).endswith("Pooling") for module in folder.modules())


def _has_head(config: dict[str, Any], heads: tuple[str, ...]) -> bool:
    return any(name.endswith(heads) for name in _architectures(config))


def _architectures(config: dict[str, Any]) -> list[str]:
    return list(map(str, config.get("architectures") or ()))


def _settings(folder: ModelFolder, name: str) -> dict[str, Any]:
    found = read_document(file) if (file := folder.path / name).is_file() else {}
    return found if isinstance(found, dict) else {}
