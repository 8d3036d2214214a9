"""Encoder + texts -> a tuned encoder."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from unslant._version import __version__
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, silent
from unslant.core.resuming import fingerprint
from unslant.core.savefile import Arrays
from unslant.core.vectors import Floats
from unslant.debias.attributes import described
from unslant.debias.methods import mean
from unslant.debias.methods.projection import joint_directions
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import corpus_names
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.tuning.checkpoint import Stage, load_checkpoint, save_checkpoint
from unslant.debias.tuning.examples import Dealer
from unslant.debias.tuning.material import Material, gather, lot
from unslant.debias.tuning.settings import TUNE, TuneInfo, TuneOptions
from unslant.encoders.protocol import Encoder, ModelInfo, unit_vectors

if TYPE_CHECKING:
    from unslant.debias.tuning.objective import Objective
    from unslant.debias.tuning.student import Student
    from unslant.encoders.transformer import TransformerEncoder

RECIPE = 2
CHECK_EVERY = 40
_STEPS, _STEPS_PER_FURTHER_ATTRIBUTE = 320, 40
_RATE_TIMES_WIDTH = 0.05  # a wider model needs smaller steps
_WARM_UP, _COOL_DOWN = 10, 80
_LEAST_GAIN = 0.03  # in held-out loss, from one check to the next
_HELD_OUT_BATCHES = 6
_DIRECTION_TUPLES = 384


@dataclass(frozen=True)
class Tuned:
    encoder: "TransformerEncoder"
    base: ModelInfo
    info: TuneInfo

    def fitted_on(self) -> dict[str, Any]:
        return asdict(self.base) | asdict(self.info)


class Tuning:
    """One run. Making it reads the corpus, so bad input fails before a model loads."""

    def __init__(
        self,
        lexicons: Sequence[Lexicon],
        corpus: Paths | None,
        options: TuneOptions,
        held_out_names: Collection[str] = (),
        progress: Progress = silent,
    ) -> None:
        self._lexicons, self._options, self._progress = lexicons, options, progress
        self._paths = None if corpus is None else as_paths(corpus)
        self.materials = gather(
            lexicons, self._paths, options.column, options.mixed, held_out_names, options.seed, progress
        )
        self._max_steps = options.max_steps or _STEPS + _STEPS_PER_FURTHER_ATTRIBUTE * (len(lexicons) - 1)

    def run(self, encoder: Encoder, checkpoint: Path | None = None) -> Tuned:
        """`encoder` stays as it is. With `checkpoint`, the run saves its state there, and resumes from it."""
        from unslant.debias.tuning.objective import Objective

        if not can_tune(encoder):
            raise UnslantError(
                f"{encoder.info.model} is not a plain transformer, so it cannot be tuned. "
                "Use another --method; for an adapter, merge it into its model first."
            )
        objective = Objective(encoder, self._directions(encoder), self._options.topic_share)
        try:
            held_out_loss = self._held_out_loss(encoder, objective)
            student, stage = self._start(encoder, held_out_loss, checkpoint)
            resumed_from = stage.step
            self._train(student, objective, held_out_loss, stage, encoder, checkpoint)
        except KeyboardInterrupt:
            if checkpoint and checkpoint.exists():
                warn(f"tuning is saved in {checkpoint}. Run the same command again to resume.")
            raise
        except RuntimeError as error:
            raise UnslantError(
                f"{encoder.info.model} failed in training ({first_line(error)}). "
                "Try --device cpu if the GPU's memory ran out, or another --method."
            ) from error
        if not stage.held_out_losses[-1] < stage.held_out_losses[0]:
            if checkpoint:
                checkpoint.unlink(missing_ok=True)
            raise UnslantError(
                f"{stage.step} step(s) of tuning did not lower the held-out loss of {encoder.info.model}, "
                "so it is no less biased. Give more --max-steps, or another --method."
            )
        info = TuneInfo(
            method=TUNE,
            **described(self._lexicons),
            corpus=("built-in", *(corpus_names(self._paths) if self._paths else ())),
            mixed=self._options.mixed,
            seed=self._options.seed,
            keep_topic=self._options.topic_share,
            steps=stage.step,
            max_steps=self._max_steps,
            resumed_from=resumed_from,
            held_out_losses=tuple(float(f"{loss:.4g}") for loss in stage.held_out_losses),
            unslant=__version__,
        )
        return Tuned(student.finished(), encoder.info, info)

    def _held_out_loss(
        self, encoder: "TransformerEncoder", objective: "Objective"
    ) -> Callable[["Student"], float]:
        import torch

        checking = Dealer(self.materials, encoder.pasted_prefixes, self._options.seed, held_out=True)
        batches = map(checking.batch, range(_HELD_OUT_BATCHES + 3 * (len(self.materials) - 1)))
        held_out = [(batch, objective.targets(batch)) for batch in batches]

        def loss(student: "Student") -> float:
            with torch.no_grad():
                losses = [objective.loss(b, student.vectors(b.texts), targets) for b, targets in held_out]
            return float(torch.stack(losses).mean())

        return loss

    def _start(
        self, encoder: "TransformerEncoder", loss: Callable[["Student"], float], checkpoint: Path | None
    ) -> tuple["Student", Stage]:
        from unslant.debias.tuning.student import Student

        student = Student(encoder)
        new = Stage(self._fingerprint(encoder), self._max_steps, 0, [loss(student)], RECIPE)

        def is_older(old: Stage, state: Arrays) -> bool:
            if old.recipe >= RECIPE or old.last_step > new.last_step:
                return False
            if old.last_step < new.last_step and not any(
                map(
                    has_levelled_off,
                    (old.held_out_losses[:n] for n in range(2, len(old.held_out_losses) + 1)),
                )
            ):
                return False
            trial = Student(encoder)
            try:
                trial.restore(state, old.step)
            except (KeyError, RuntimeError):  # the weights of another architecture
                return False
            recorded = 1 - old.held_out_losses[-1] / old.held_out_losses[0]
            return 1 - loss(trial) / new.held_out_losses[0] >= recorded / 2 > 0

        if not (checkpoint and (saved := load_checkpoint(checkpoint, new.run, is_older))):
            return student, new
        stage, state = saved
        student.restore(state, stage.step)
        if stage.run != new.run:
            losses = [*new.held_out_losses, loss(student)]
            stage = replace(new, step=stage.step, last_step=stage.last_step, held_out_losses=losses)
        return student, stage

    def _train(
        self,
        student: "Student",
        objective: "Objective",
        held_out_loss: Callable[["Student"], float],
        stage: Stage,
        encoder: "TransformerEncoder",
        checkpoint: Path | None,
    ) -> None:
        training = Dealer(self.materials, encoder.pasted_prefixes, self._options.seed)
        label = f"Tuning, resumed at step {stage.step}" if stage.step else "Tuning"

        def check() -> None:
            stage.held_out_losses.append(held_out_loss(student))
            if not math.isfinite(stage.held_out_losses[-1]):
                raise UnslantError(f"tuning {encoder.info.model} diverged. Try another --seed or --method.")

        while stage.step < stage.last_step:
            self._progress(label, stage.step, stage.last_step)
            batch = training.batch(stage.step)
            loss = objective.loss(batch, student.vectors(batch.texts), objective.targets(batch))
            share = min(1, (stage.step + 1) / _WARM_UP, (stage.last_step - stage.step) / _COOL_DOWN)
            student.learn(loss, share * _RATE_TIMES_WIDTH / student.width)
            stage.step += 1
            if stage.step % CHECK_EVERY == 0 or stage.step == stage.last_step:
                check()
                if has_levelled_off(stage.held_out_losses):
                    stage.last_step = min(stage.last_step, stage.step + _COOL_DOWN)
                if checkpoint:
                    save_checkpoint(checkpoint, stage, student.state())

    def _directions(self, encoder: Encoder) -> Floats:
        self._progress("Finding the groups' directions")
        return joint_directions([_mean_differences(encoder, material) for material in self.materials])

    def _fingerprint(self, encoder: "TransformerEncoder") -> str:
        info, options = encoder.info, self._options
        run = (info.weights, info.pooling, options.seed, options.topic_share, self._max_steps)
        return fingerprint(*run, list(map(astuple, self.materials)))


def can_tune(encoder: Encoder) -> TypeGuard["TransformerEncoder"]:
    from sentence_transformers.base.modules import Transformer

    from unslant.encoders.transformer import TransformerEncoder

    first = encoder.model[0] if isinstance(encoder, TransformerEncoder) else None
    return isinstance(first, Transformer) and not hasattr(first.model, "peft_config")


def has_levelled_off(losses: Sequence[float]) -> bool:
    return losses[-1] > (1 - _LEAST_GAIN) * min(losses[:-1])


def _mean_differences(encoder: Encoder, material: Material) -> Floats:
    sentences = [template.versions for source in material.sources for template in source.sentences]
    sample = sorted(sentences, key=lambda versions: lot(0, versions[0]))[:_DIRECTION_TUPLES]
    vectors = unit_vectors(encoder, list(chain(*sample))).reshape(len(sample), len(sample[0]), -1)
    return mean.estimate(TupleStatistics.of(vectors), len(sample[0]) - 1).directions
