"""Measure and remove social slant in sentences."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from unslant._version import __version__
from unslant.core.errors import UnslantError, UnslantWarning

if TYPE_CHECKING:
    from unslant.core.encoders.endpoint import Endpoint
    from unslant.core.encoders.function import FunctionEncoder
    from unslant.core.encoders.load import ModelSource, load_encoder
    from unslant.debias.applying import apply_eraser
    from unslant.debias.audit.run import audit_model
    from unslant.debias.comparison.run import compare_methods
    from unslant.debias.counterfactual.corpus import swap_corpus
    from unslant.debias.downstream.classifier import load_classifier
    from unslant.debias.downstream.run import train_classifier
    from unslant.debias.embedding import embed_file
    from unslant.debias.eraser import Eraser
    from unslant.debias.experiments.ablation import ablate_templates
    from unslant.debias.experiments.baselines import compare_baselines
    from unslant.debias.fit import fit_eraser
    from unslant.debias.hard_debias import hard_debias
    from unslant.debias.pipeline import debias_model
    from unslant.debias.sklearn_transformer import EraserTransformer
    from unslant.debias.torch_module import EraserModule
    from unslant.news.case import Case
    from unslant.news.checking import check_file
    from unslant.news.flags.rules import load_rules
    from unslant.news.guard.check import check_rewrite
    from unslant.news.perception.scorer import ScorerSource, load_scorer
    from unslant.news.perception.training import train_scorer
    from unslant.news.review import Reviewer, review_article
    from unslant.news.rewriters.llm.engine import LlmRewriter
    from unslant.news.rewriters.llm.opening import open_model
    from unslant.news.rewriters.llm.prompts import load_prompt
    from unslant.news.rewriters.seq2seq.engine import Seq2SeqRewriter
    from unslant.news.rewriters.seq2seq.training import train_rewriter
    from unslant.news.scoring import score_file
    from unslant.news.scoring_shards import write_scores
    from unslant.news.study.analysis.run import analyze_answers
    from unslant.news.study.evaluation.run import evaluate_outputs
    from unslant.news.study.pairs.run import make_pairs
    from unslant.news.study.rewriting import read_sources, rewrite_sources
    from unslant.news.study.survey.build import build_survey
    from unslant.reproduce.data.fetch import fetch_data
    from unslant.reproduce.perspective.run import reproduce_perspective
    from unslant.reproduce.sent_debias.run import reproduce_sent_debias

__all__ = [
    "Case",
    "Endpoint",
    "Eraser",
    "EraserModule",
    "EraserTransformer",
    "FunctionEncoder",
    "LlmRewriter",
    "ModelSource",
    "Reviewer",
    "ScorerSource",
    "Seq2SeqRewriter",
    "UnslantError",
    "UnslantWarning",
    "__version__",
    "ablate_templates",
    "analyze_answers",
    "apply_eraser",
    "audit_model",
    "build_survey",
    "check_file",
    "check_rewrite",
    "compare_baselines",
    "compare_methods",
    "debias_model",
    "embed_file",
    "evaluate_outputs",
    "fetch_data",
    "fit_eraser",
    "hard_debias",
    "load_classifier",
    "load_encoder",
    "load_prompt",
    "load_rules",
    "load_scorer",
    "make_pairs",
    "open_model",
    "read_sources",
    "reproduce_perspective",
    "reproduce_sent_debias",
    "review_article",
    "rewrite_sources",
    "score_file",
    "swap_corpus",
    "train_classifier",
    "train_rewriter",
    "train_scorer",
    "write_scores",
]

# Imported on first use, which keeps `import unslant` and `unslant --help` instant.
_LAZY = {
    "apply_eraser": "debias.applying",
    "embed_file": "debias.embedding",
    "Endpoint": "core.encoders.endpoint",
    "FunctionEncoder": "core.encoders.function",
    "ModelSource": "core.encoders.load",
    "EraserTransformer": "debias.sklearn_transformer",
    "EraserModule": "debias.torch_module",
    "write_scores": "news.scoring_shards",
    "ScorerSource": "news.perception.scorer",
    "train_classifier": "debias.downstream.run",
    "load_classifier": "debias.downstream.classifier",
    "hard_debias": "debias.hard_debias",
    "ablate_templates": "debias.experiments.ablation",
    "compare_baselines": "debias.experiments.baselines",
    "reproduce_sent_debias": "reproduce.sent_debias.run",
    "fetch_data": "reproduce.data.fetch",
    "Eraser": "debias.eraser",
    "audit_model": "debias.audit.run",
    "compare_methods": "debias.comparison.run",
    "debias_model": "debias.pipeline",
    "fit_eraser": "debias.fit",
    "load_encoder": "core.encoders.load",
    "swap_corpus": "debias.counterfactual.corpus",
    "Case": "news.case",
    "Reviewer": "news.review",
    "review_article": "news.review",
    "check_rewrite": "news.guard.check",
    "check_file": "news.checking",
    "load_scorer": "news.perception.scorer",
    "score_file": "news.scoring",
    "train_scorer": "news.perception.training",
    "load_rules": "news.flags.rules",
    "reproduce_perspective": "reproduce.perspective.run",
    "train_rewriter": "news.rewriters.seq2seq.training",
    "Seq2SeqRewriter": "news.rewriters.seq2seq.engine",
    "open_model": "news.rewriters.llm.opening",
    "LlmRewriter": "news.rewriters.llm.engine",
    "load_prompt": "news.rewriters.llm.prompts",
    "evaluate_outputs": "news.study.evaluation.run",
    "make_pairs": "news.study.pairs.run",
    "build_survey": "news.study.survey.build",
    "read_sources": "news.study.rewriting",
    "rewrite_sources": "news.study.rewriting",
    "analyze_answers": "news.study.analysis.run",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'unslant' has no attribute {name!r}")
    return getattr(import_module(f"unslant.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
