"""The whole job of `unslant train scorer`: read, encode, fit, measure and save."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from unslant._version import __version__
from unslant.core.atomic import StrPath, check_target
from unslant.core.errors import UnslantError
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.encoders.locate import locate
from unslant.news.corpus import CREDIT
from unslant.news.scorer.agreement import r_squared, spearman
from unslant.news.scorer.cues import built_in_cues
from unslant.news.scorer.dimensions import DIMENSIONS
from unslant.news.scorer.material import read_material
from unslant.news.scorer.weights import Training, Weights

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-large"


@dataclass(frozen=True)
class TrainingResult:
    file: Path
    training: Training
    test_r2: dict[str, float]  # of the saved weights, on the authors' test sentences
    folds_r2: dict[str, float]  # of the same method, on all gold sentences in five folds split by case
    raters_spearman: float  # of blame_perpetrator, with raters' scores of rewritten sentences


def train_scorer(
    data: StrPath,
    out: StrPath,
    *,
    encoder: str = DEFAULT_ENCODER,
    silver: bool = True,
    seed: int = 0,
    force: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> TrainingResult:
    """Train on a copy of the authors' repository, without its test sentences."""
    if not 0 <= seed < 2**63:
        raise UnslantError(f"the seed is {seed}. Give 0 or more, of 18 digits at most.")
    file = check_target(out, folder=False, force=force)
    progress("Reading the corpus")
    material, cues = read_material(data, silver=silver), built_in_cues()
    rows = material.trainable(material.is_test)

    progress(f"Loading {encoder}")
    folder = locate(encoder)
    from unslant.news.scorer.embedding import Embedder
    from unslant.news.scorer.trained import extract

    embedder = Embedder(folder, None, device)
    report = partial(progress, "Encoding sentences", total=len(material.sentences))
    features = extract(material.sentences, cues, embedder, report)

    progress("Fitting")
    head = material.fit(features, rows, seed)
    training = Training(
        encoder=folder.name if folder.revision else str(folder.path.resolve()),
        revision=folder.revision,
        layers=list(embedder.layers),
        dimensions=list(DIMENSIONS),
        data=CREDIT,
        gold_sentences=int((rows & material.is_gold).sum()),
        silver_sentences=int((rows & ~material.is_gold).sum()),
        seed=seed,
        unslant=__version__,
    )
    by_case = material.predict_by_case(features, material.is_gold, seed, progress)
    rated_blame = head.predict(features[material.is_rated])[:, DIMENSIONS.index("blame_perpetrator")]
    Weights(head, cues, embedder.probe(), training).save(out, force=force)
    return TrainingResult(
        file=file,
        training=training,
        test_r2=_by_dimension(head.predict(features[material.is_test]), material.scores[material.is_test]),
        folds_r2=_by_dimension(by_case, material.scores[material.is_gold]),
        raters_spearman=spearman(rated_blame, material.blame[material.is_rated]),
    )


def _by_dimension(predicted: Floats, actual: Floats) -> dict[str, float]:
    return dict(zip(DIMENSIONS, r_squared(predicted, actual).tolist(), strict=True))
