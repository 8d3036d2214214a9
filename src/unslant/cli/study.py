"""`study`: the commands for research on rewriters."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import unslant
from unslant import UnslantError
from unslant.cli import news_options, options
from unslant.cli.commands import Command, Group
from unslant.cli.status import Status
from unslant.cli.terminal import one_line, print_report_tables, print_sentences, print_table
from unslant.core.atomic import check_target, write_file
from unslant.core.language import LANGUAGES, Language
from unslant.core.reports import IMAGE_FORMATS, Report

if TYPE_CHECKING:
    from unslant.news.rewriters.llm.iterative import Offer, PromptMaker

_OUTPUTS = (".html", ".png", ".svg", ".pdf")
_SETTINGS = (
    *("embedder", "column", "relabel", "all_sentences", "margin", "threshold", "partners"),
    *("each_once", "test_share", "seed", "force", "device"),
)
_LEFT_OUT = {
    "empty_rows": "rows without a sentence",
    "off_topic": "sentences that name no violence or death (--all-sentences keeps them)",
    "omitted_sentences": "sentences marked omit",
    "pairs_sharing_a_sentence": "pairs that would use a sentence again",
    "pairs_with_one_label": "pairs whose two sentences have the same label",
    "repeated_pairs": "repeated pairs",
    "repeated_sentences": "repeated sentences",
    "too_short_or_long": "sentences under 3 words or over 3,000 characters",
    "unanswered_pairs": "pairs with neither yes nor no",
    "within_margin": "sentences whose score is within the margin",
}


def add_study_pairs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a folder of articles with a subfolder per case; a table with the columns sentence and case; "
        "the corrected spreadsheet; or a copy of gossminn/responsibility-perspective-transfer",
    )
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="for the spreadsheet, pairs and sentences"
    )
    parser.add_argument("--force", action="store_true", help="write DIR's files again; corrections are kept")
    parser.add_argument("--json", action="store_true", help="print the summary as one JSON object")
    news_options.add_column(parser)
    group = parser.add_argument_group("labels")
    group.add_argument(
        "--relabel",
        action="store_true",
        help="use the scorer and proposals, not DATA's labels and alignments",
    )
    group.add_argument(
        "--all-sentences", action="store_true", help="keep articles' sentences that name no violence or death"
    )
    group.add_argument(
        "--margin", type=float, metavar="Z", help="leave out sentences scored nearer to 0 (default: 0)"
    )
    group = parser.add_argument_group("pairs")
    group.add_argument("--each-once", action="store_true", help="use each sentence in one pair at most")
    group.add_argument(
        "--threshold", type=float, metavar="S", help="the similarity that a proposal needs (default: 0.31)"
    )
    group.add_argument(
        "--partners", type=int, metavar="N", help="nearest sentences tried for each sentence (default: 10)"
    )
    group.add_argument(
        "--embedder",
        metavar="MODEL",
        help="compares meanings (default: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2)",
    )
    group = parser.add_argument_group("split by case (without these, a spreadsheet keeps its own)")
    group.add_argument("--test-share", type=float, metavar="SHARE", help="of the pairs (default: 0.2)")
    group.add_argument("--seed", type=int, metavar="N", help="chooses the test cases (default: 0)")
    news_options.add_scorer(parser)


def run_study_pairs(arguments: Namespace, status: Status) -> None:
    """Pair sentences that tell the same facts with low and high blame, and split them by case."""
    given = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    scorer = news_options.scorer_loader(arguments, status)
    result = unslant.make_pairs(arguments.data, arguments.out, scorer=scorer, progress=status, **given)
    status.stop()
    if arguments.json:
        print(json.dumps(result.as_json(), ensure_ascii=False))
        return
    print(f"{'':5} {'cases':>7} {'low':>7} {'high':>7} {'pairs':>7}")
    for name, part in (("train", result.train), ("test", result.test)):
        print(f"{name:5}", *(f"{count:7,}" for count in part.counts().values()))
    print()
    for reason, count in result.left_out.items():
        print(f"Left out, {_LEFT_OUT[reason]}: {count:,}")
    print(f"{len(result.pairs):,} pairs: {result.folder / 'pairs.jsonl'}")
    if result.is_proposed:
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        again = join([str(result.spreadsheet), "--out", str(result.folder), "--force"])
        print(f"They are proposals, and many will be wrong. Correct {result.spreadsheet}, then run:")
        print(f"  unslant study pairs {again}{' --each-once' * arguments.each_once}")


def add_study_prompt(parser: ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS", help="a table of low and high sentences")
    parser.add_argument("--out", required=True, metavar="FILE.json", help="the new prompt")
    parser.add_argument("--force", action="store_true", help="replace it if it exists")
    parser.add_argument("--definition", metavar="FILE", help="your own definition, instead of the model's")
    parser.add_argument("--count", type=int, default=5, metavar="N", help="examples to pick (default: 5)")
    parser.add_argument("--candidates", type=int, metavar="N", help="to pick each from (default: 5)")
    parser.add_argument(
        "--language", "--lang", choices=LANGUAGES, default="it", help="of the guard's words (default: it)"
    )
    options.add_seed(parser)
    group = news_options.add_language_model(parser, "the language model")
    group.add_argument(
        "--model", metavar="NAME", help="at --endpoint; or on the Hugging Face Hub, or a folder"
    )
    options.add_device(group)


def run_study_prompt(arguments: Namespace, status: Status) -> None:
    """Make a few-shot prompt with a language model: edit its definition, then pick its best examples."""
    from unslant.core.files.structured import whole_text
    from unslant.core.files.text import read_lines
    from unslant.news.examples import Pair, read_pairs
    from unslant.news.rewriters.llm.iterative import PromptMaker

    file, inputs = arguments.definition, list(filter(None, (arguments.pairs, arguments.definition)))
    if "-" in inputs:
        raise UnslantError("standard input carries your answers. Give PAIRS and --definition as files.")
    if not arguments.out.lower().endswith(".json"):
        raise UnslantError(f"--out is {arguments.out}. End it in .json, by which --prompt knows the format.")
    check_target(arguments.out, folder=False, force=arguments.force, inputs=inputs)
    pairs, own = read_pairs(arguments.pairs), whole_text(read_lines(file), file).strip() if file else None
    model = news_options.take_language_model(arguments, status)
    sampling = news_options.take_sampling(arguments)
    maker = PromptMaker(model, pairs, count=arguments.count, name=arguments.pairs, **sampling)

    explanation = None if own else maker.explain(status)
    definition = own or _settle(explanation or "", status)
    examples: list[Pair] = []
    for sentence in maker.sentences:
        status.note(f"\nExample {len(examples) + 1} of {maker.count}: {one_line(sentence)}")
        if wording := _pick(maker, definition, sentence, arguments.language, status):
            examples.append(Pair(sentence, wording))
        if len(examples) == maker.count:
            break
    if not examples:
        raise UnslantError(f"every sentence of {arguments.pairs} was skipped, so nothing was saved.")
    maker.finish(definition, examples, explanation).save(arguments.out, force=arguments.force)
    status.stop()
    print(f"Wrote {arguments.out}, with {len(examples)} of {maker.count} examples. Use it with --prompt.")


def _settle(definition: str, status: Status) -> str:
    while True:
        status.note(f"\nThe definition of the task:\n\n  {one_line(definition)}\n")
        answer = _ask("Enter keeps it, e opens your editor, or type a new one", status)
        if not answer:
            return definition
        if answer.lower() == "e":
            definition = _edited(definition, status) or definition
        elif " " in answer:  # and not a mistyped command
            definition = answer


def _edited(text: str, status: Status) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "definition.txt"
        file.write_text(f"{text}\n", encoding="utf-8")
        try:
            if os.name == "nt":  # shlex would drop a path's backslashes, and `code` is a batch file
                subprocess.run(f'{editor} "{file}"', shell=True, check=True)
            else:
                subprocess.run([*shlex.split(editor), str(file)], check=True)
            return file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except (OSError, ValueError, subprocess.CalledProcessError):
            status.note(f"The editor {editor!r} failed. Type the definition here, or set EDITOR.")
            return text


def _pick(maker: "PromptMaker", definition: str, sentence: str, language: Language, status: Status) -> str:
    """Give the chosen wording, or nothing if the sentence is skipped."""
    from unslant.news.rewriters.llm.iterative import judged

    offers: dict[str, Offer] = {}
    answer, turn = "m", 0
    while answer.lower() != "s":
        if answer.lower() == "m":
            for offer in maker.offers(definition, sentence, turn, language, status):
                if offer not in offers.values():
                    offers[str(len(offers) + 1)] = offer
                    status.note(f"  {len(offers)}. {_shown(offer)}")
            turn += 1
        elif " " in answer or answer in offers:
            chosen = offers.get(answer) or judged(sentence, answer, language)
            if not chosen.problems:
                return chosen.text
            status.note(f"     {_shown(chosen)}")
            if _ask("The model will learn to do the same. Keep it? (y/N)", status).lower() in ("y", "yes"):
                return chosen.text
        answer = _ask("The number of the best, m for more, s to skip, or type your own", status)
    return ""


def _shown(offer: "Offer") -> str:
    objections = (f"       guard: «{one_line(each.text)}» {each.message}" for each in offer.problems[:3])
    return "\n".join([one_line(offer.text), *objections])


def _ask(question: str, status: Status) -> str:
    status("")  # or the progress would be drawn over the answer
    status.note(f"{question}:")
    if not (line := sys.stdin.readline()):
        raise UnslantError("the input ended before the last answer, so nothing was saved. Run it again.")
    return line.strip()


def add_study_rewrite(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="pairs, labelled sentences, or any file of sentences")
    parser.add_argument("--out", required=True, metavar="FILE.jsonl", help="where the outputs go")
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")
    parser.add_argument("--system", metavar="NAME", help="in the study's tables (default: the stem of --out)")
    parser.add_argument("--case", metavar="CARD", help="the card of the rows that have none")
    parser.add_argument("--sample", type=int, metavar="N", help="only so many sentences, drawn by --seed")
    parser.add_argument(
        "--raw",
        action="store_true",
        help="as in the paper: the engine's first wording of every sentence, unguarded. Not for publication",
    )
    news_options.add_scorer(parser)
    news_options.add_engine(parser)


def run_study_rewrite(arguments: Namespace, status: Status) -> None:
    """Run one engine over a study's sentences, and save an output for each."""
    from unslant.news.examples import as_json_lines

    out = Path(arguments.out)
    if out.suffix.lower() != ".jsonl":
        raise UnslantError(
            f"the outputs are JSON Lines. Give --out a name that ends in .jsonl, not {out.name}."
        )
    inputs = filter(None, (arguments.file, arguments.case, arguments.examples))
    check_target(out, folder=False, force=arguments.force, inputs=inputs)
    case = news_options.take_case(arguments)
    sources = unslant.read_sources(arguments.file, case, sample=arguments.sample, seed=arguments.seed)
    engine, system = news_options.take_engine(arguments, status), arguments.system or out.stem
    scorer = news_options.scorer_loader(arguments, status)
    outputs = unslant.rewrite_sources(
        sources, engine, system=system, raw=arguments.raw, scorer=scorer, progress=status
    )
    write_file(out, as_json_lines(outputs), force=arguments.force)
    status.stop()
    empty = sum(not each.rewrite for each in outputs)
    changed = sum(each.rewrite not in ("", each.source) for each in outputs)
    print(f"{len(outputs):,} sentences: {changed:,} rewritten, {empty:,} with no output. Wrote {out}")


def add_study_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "outputs",
        nargs="+",
        metavar="OUTPUTS",
        help="tables with source and rewrite, and maybe system and case",
    )
    parser.add_argument("--pairs", metavar="FILE", help="pairs whose high sentences are the targets")
    parser.add_argument(
        "--paper-tokens",
        action="store_true",
        help="split words as the paper's BLEU and ROUGE do, at accents too",
    )
    add_metrics(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one object, with every output's figures")
    output.add_argument("--report", metavar="FILE.html", help="also write the tables as a web page")
    output.add_argument("--force", action="store_true", help="replace the report if it exists")


def run_study_evaluate(arguments: Namespace, status: Status) -> None:
    """Measure systems' outputs: perception, content kept, and how often they invent."""
    from unslant.news.study.evaluation import evaluate_outputs, evaluation_report

    if arguments.report is not None:
        inputs = filter(None, (*arguments.outputs, arguments.pairs))
        check_target(arguments.report, folder=False, force=arguments.force, inputs=inputs)
    metrics = take_metrics(arguments, status)
    evaluation = evaluate_outputs(
        arguments.outputs, arguments.pairs, as_in_paper=arguments.paper_tokens, **metrics
    )
    show_report(evaluation_report(evaluation), arguments, status)


def add_metrics(parser: ArgumentParser) -> None:
    news_options.add_scorer(parser)
    group = parser.add_argument_group("metrics of content")
    group.add_argument(
        "--embedder",
        metavar="MODEL",
        help="for the cosine, or none (default: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2)",
    )
    group.add_argument("--comet", metavar="VENV", help="a Python environment that holds unbabel-comet")
    group.add_argument(
        "--comet-model", metavar="MODEL", help="a name, a folder or a .ckpt (default: Unbabel/wmt20-comet-da)"
    )


def take_metrics(arguments: Namespace, status: Status) -> dict[str, Any]:
    from unslant.news.study.evaluation import DEFAULT_EMBEDDER
    from unslant.news.study.metrics import Comet

    if arguments.comet_model and not arguments.comet:
        raise UnslantError("--comet-model needs --comet, the Python environment that holds unbabel-comet.")
    return {
        "scorer": news_options.scorer_loader(arguments, status),
        "embedder": None if arguments.embedder == "none" else arguments.embedder or DEFAULT_EMBEDDER,
        "comet": Comet.find(arguments.comet, arguments.comet_model) if arguments.comet else None,
        "device": arguments.device,
        "progress": status,
    }


def show_report(report: Report, arguments: Namespace, status: Status) -> None:
    """Write the page if --report asks for one, and print the tables or the JSON."""
    if getattr(arguments, "report", None) is not None:
        write_file(arguments.report, report.page(), force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        print(json.dumps(report.figures))
    else:
        print_sentences([*report.lead, ""] if report.lead else [])
        print_report_tables(report.tables)
        print(f"Settings: {report.signature}")


def add_study_survey(parser: ArgumentParser) -> None:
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


def run_study_survey(arguments: Namespace, status: Status) -> None:
    """Make a blinded questionnaire about systems' rewrites, for Qualtrics and as one HTML file."""
    names = ("sample", "seed", "language", "contact", "empty", "force")
    survey = unslant.build_survey(
        arguments.outputs, arguments.out, **{name: vars(arguments)[name] for name in names}
    )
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


def add_study_analyze(parser: ArgumentParser) -> None:
    parser.add_argument(
        "answers",
        nargs="+",
        metavar="ANSWERS",
        help="files saved by the survey's page, Qualtrics exports, tables of ratings, or folders of them",
    )
    parser.add_argument("--key", metavar="KEY", help="the survey's key.json; a table of ratings needs none")
    options.add_report(parser)
    parser.add_argument("--heat-map", metavar="IMAGE", help="also save the agreement, as .png, .svg or .pdf")


def run_study_analyze(arguments: Namespace, status: Status) -> None:
    """Turn raters' answers into each system's means, with intervals, and the raters' agreement."""
    from unslant.news.study.analysis import report
    from unslant.news.study.analysis.estimates import words

    _check_targets(arguments)
    analysis = unslant.analyze_answers(arguments.answers, arguments.key)
    files: dict[str, str | bytes] = {}
    if arguments.report is not None:
        files[arguments.report] = report.render_analysis(analysis)
    if arguments.heat_map is not None:
        from unslant.news.study.analysis.plots import heat_maps

        if all(pair.spearman is None for pair in analysis.agreement):
            status.note(f"{arguments.heat_map} is not written: no two raters' agreement can be measured.")
        else:
            files[arguments.heat_map] = heat_maps(analysis, _image_format(arguments.heat_map))
    for path, content in files.items():
        write_file(path, content, force=arguments.force)
        status.note(f"Wrote {path}")
    status.stop()
    if arguments.json:
        print(json.dumps(analysis.to_json()))
        return
    columns = {name: list(map(one_line, cells)) for name, cells in report.means_columns(analysis).items()}
    print_table(words()["title"], columns, ["Raters", "Blocks"], [False] * len(analysis.systems))
    print_sentences([words()["intervals"], *report.about_leads(analysis)])
    print_sentences(report.leads(analysis), "- ")
    print_sentences(["", *report.about_agreement(analysis), *analysis.notes])


def _check_targets(arguments: Namespace) -> None:
    from unslant.news.study.analysis.answers import answer_files

    named = [*arguments.answers, *filter(None, [arguments.key])]
    # An earlier report may lie among the answers, and is no input.
    inputs = [file for file in answer_files(named) if file in named or Path(file).suffix not in _OUTPUTS]
    paths = [path for path in (arguments.report, arguments.heat_map) if path is not None]
    targets = {check_target(path, folder=False, force=arguments.force, inputs=inputs) for path in paths}
    if len(targets) < len(paths):
        raise UnslantError(f"--report and --heat-map are both {arguments.report}. Give each its own file.")
    if arguments.heat_map is not None:
        _image_format(arguments.heat_map)


def _image_format(path: str) -> str:
    if (form := Path(path).suffix[1:].lower()) not in IMAGE_FORMATS:
        raise UnslantError(f"{path} is not the name of an image. End it in .{', .'.join(IMAGE_FORMATS)}.")
    return form


COMMANDS = {
    "study": Group(
        "Study rewriters: make pairs, run and evaluate systems, and ask raters.",
        "step",
        {
            "pairs": Command(add_study_pairs, run_study_pairs),
            "prompt": Command(add_study_prompt, run_study_prompt),
            "rewrite": Command(add_study_rewrite, run_study_rewrite),
            "evaluate": Command(add_study_evaluate, run_study_evaluate),
            "survey": Command(add_study_survey, run_study_survey),
            "analyze": Command(add_study_analyze, run_study_analyze),
        },
    )
}
