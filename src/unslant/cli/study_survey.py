"""Make a blinded questionnaire about systems' rewrites, for Qualtrics and as one HTML file."""

from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status
from unslant.news.languages import LANGUAGES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "outputs", nargs="+", metavar="OUTPUTS", help="tables with the columns source, rewrite and system"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the survey's new folder")
    parser.add_argument("--force", action="store_true", help="replace the survey; its key goes to _kept-N")
    parser.add_argument("--sample", type=int, metavar="N", help="rate N of the sources (default: all)")
    parser.add_argument(
        "--contact", metavar="TEXT", help="whom raters can ask, such as a name and an e-mail address"
    )
    parser.add_argument(
        "--language", "--lang", choices=LANGUAGES, default="it", help="of the questions (default: it)"
    )
    parser.add_argument(
        "--empty",
        choices=("source", "skip"),
        default="source",
        help="where a system gave nothing: rate the source in its place (default), or rate nothing",
    )
    options.add_seed(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.news.study.survey.build import build_survey

    names = ("sample", "seed", "language", "contact", "empty", "force")
    survey = build_survey(arguments.outputs, arguments.out, **{name: vars(arguments)[name] for name in names})
    if not arguments.contact:
        status.note("Raters are told to ask whoever sent them the survey. Name someone with --contact.")
    status.stop()
    key = survey.key
    print(
        f"Survey {key.survey}: {len(key.systems)} system(s), {len(key.blocks)} block(s), "
        f"{len(key.items)} sentence(s), two questions on each."
    )
    if shared := sum(len(item.systems) > 1 for item in key.items):
        print(f"{shared} sentence(s) come from several systems, and are rated once for all of them.")
    if empty := sum(len(block.empty) for block in key.blocks):
        rule = "the source is rated instead" if arguments.empty == "source" else "they are not rated"
        print(f"{empty} output(s) are empty: {rule}.")
    print(f"Send to raters:   {survey.page}")
    print(f"Or for Qualtrics: {survey.qualtrics}")
    print(f"Keep to yourself: {survey.key_file}")
