"""Train the scorer of how readers perceive a sentence, and measure it on held-out sentences."""

from argparse import ArgumentParser, Namespace

from unslant.cli import news_options, options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    news_options.add_corpus(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="the new scorer's .safetensors file")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    parser.add_argument(
        "--encoder",
        metavar="MODEL",
        help="a name on the Hugging Face Hub, or a folder (default: FacebookAI/xlm-roberta-large)",
    )
    parser.add_argument(
        "--no-silver",
        action="store_true",
        help="use people's scores alone: quicker, and leans more on the built-in patterns",
    )
    options.add_device(parser)
    options.add_seed(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.news.scorer.training import DEFAULT_ENCODER, train_scorer

    result = train_scorer(
        news_options.take_corpus(arguments),
        arguments.out,
        encoder=arguments.encoder or DEFAULT_ENCODER,
        silver=not arguments.no_silver,
        seed=arguments.seed,
        force=arguments.force,
        device=arguments.device,
        progress=status,
    )
    status.stop()
    print(f"{'R²':18} {'test split':>10}  {'five folds by case':>18}")
    for dimension, on_test in result.test_r2.items():
        print(f"{dimension:18} {on_test:10.2f}  {result.folds_r2[dimension]:18.2f}")
    training = result.training
    print(f"\nSpearman with the raters' blame scores: {result.raters_spearman:.2f}")
    print(f"Trained on {training.gold_sentences:,} gold and {training.silver_sentences:,} silver sentences.")
    if training.silver_sentences:
        print("Silver labels come from the authors' model, which saw gold sentences.")
    print(f"Scorer: {result.file}")
