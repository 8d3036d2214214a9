"""How much of each experiment is run."""

from dataclasses import dataclass, replace

from unslant.reproduce.classifiers.settings import Training

BERT = "google-bert/bert-base-uncased"
TASKS = ("SST-2", "CoLA", "QNLI")


@dataclass(frozen=True)
class TaskScale:
    training: Training
    train_rows: int | None = None  # None is all, here and below
    dev_rows: int | None = None


@dataclass(frozen=True)
class Scale:
    name: str
    model: str
    tasks: dict[str, TaskScale]
    head_rows: int | None  # on which the last layer is trained again, behind the projection
    templates: int  # for a subspace, from the corpora's files in turn
    one_corpus_templates: int  # divided into five parts
    fixed_templates: int  # divided among one to four domains
    words: int | None = None  # of each set of a test


# The paper states the epochs. The rest is BERT's usual recipe, with the authors' plain last layer.
_PAPERS = Training(epochs=3, batch_size=32, learning_rate=2e-5, max_tokens=128, logit_scale=1.0)
_FULL = replace(_PAPERS, logit_scale=20.0)
_SHORT = replace(_FULL, epochs=1, batch_size=16, learning_rate=3e-5)
_SMOKE = TaskScale(replace(_SHORT, max_tokens=32), train_rows=16, dev_rows=12)

SCALES = {
    scale.name: scale
    for scale in (
        Scale(
            "smoke",
            "sentence-transformers/all-MiniLM-L6-v2",
            dict.fromkeys(TASKS, _SMOKE),
            head_rows=16,
            templates=18,
            one_corpus_templates=15,
            fixed_templates=12,
            words=8,
        ),
        Scale(
            "cpu",
            BERT,
            {
                "SST-2": TaskScale(_SHORT, train_rows=6_000),
                "CoLA": TaskScale(_FULL),
                "QNLI": TaskScale(_SHORT, train_rows=3_000, dev_rows=1_500),
            },
            head_rows=1_500,
            templates=3_000,
            one_corpus_templates=1_500,
            fixed_templates=1_080,
        ),
        Scale(
            "paper",
            BERT,
            dict.fromkeys(TASKS, TaskScale(_PAPERS)),
            head_rows=None,
            templates=1_000_000,  # all that there are
            one_corpus_templates=13_750,
            fixed_templates=1_080,
        ),
    )
}
