"""The paper's tables, with its figure beside each of ours."""

from collections.abc import Iterator, Sequence

from unslant.core.grids import NOTHING, Grid, figure
from unslant.reproduce.experiments.ablation_views import Curve, curve_grid, curves
from unslant.reproduce.experiments.baselines import SENT_DEBIAS
from unslant.reproduce.experiments.seat import AUTHORS, PROTOCOLS, mean_absolute
from unslant.reproduce.sent_debias.claims import UNMEASURED, claims
from unslant.reproduce.sent_debias.material import METHODS
from unslant.reproduce.sent_debias.paper import ELMO, PRETRAINED, paper, papers_means
from unslant.reproduce.sent_debias.result import SentDebiasReproduction
from unslant.reproduce.sent_debias.scales import BERT
from unslant.reproduce.sent_debias.tasks import AFTER, BEFORE, MEAN, NEW_HEAD_ALONE, SAME_HEAD, TaskResult

_METRICS = {"accuracy": "accuracy", "matthews": "Matthews"}


def lead(result: SentDebiasReproduction) -> list[str]:
    projected = "Sentences about men and women are not projected, as in the authors' run"
    lines = [
        f"Liang et al. (2020), at the scale {result.scale}, with {result.model.model}. Each pair is "
        f"before → after. {projected if result.protocol == AUTHORS else 'Every sentence is projected'}."
    ]
    if result.scale == "smoke":
        lines.append("This scale only checks that everything runs. Its figures and verdicts mean nothing.")
    if result.model.model != BERT:
        lines.append(f"Wherever this report says BERT, our figure is of {result.model.model}.")
    others = ((ELMO, result.elmo), ("fastText", result.word_vectors))
    return [*lines, *(f"Our figures for {name} are of {given.model}." for name, given in others if given)]


def sent_debias_grids(result: SentDebiasReproduction) -> list[Grid]:
    verdicts = [(claim.text, claim.verdict, claim.evidence) for claim in claims(result)]
    return [
        Grid("The paper's claims", ("Claim", "Verdict", "Evidence"), verdicts, words=("Verdict", "Evidence")),
        _table_3(result),
        _methods(result),
        _table_4(result),
        _table_5(result),
        _heads(result),
        *_figure_tables(result),
    ]


def task_curves(result: SentDebiasReproduction) -> dict[str, list[Curve]]:
    return {
        task: curves(ablation, _name(task), {"after, in the paper's Table 3": papers_means(task)[1]})
        for task, ablation in result.ablations.items()
    }


def _name(column: str) -> str:
    return {PRETRAINED: "BERT", ELMO: ELMO}.get(column, f"BERT after {column}")


def _change(pair: Sequence[float] | None, form: str = ".3f") -> str:
    return " → ".join(format(value, form) for value in pair) if pair else NOTHING


def _table_3(result: SentDebiasReproduction) -> Grid:
    rows = []
    for name, theirs in paper()["table3"].items():
        ours = [UNMEASURED] * (len(paper()["tests"]) + 2)
        if column := result.columns.get(name):
            after = result.after(name)
            ours = [
                *(_change((column.before[test], after[test]), "+.3f") for test in paper()["tests"]),
                _change((mean_absolute(column.before), mean_absolute(after))),
                _change((column.mac[BEFORE].mac, column.mac[SENT_DEBIAS].mac)),
            ]
        published = [_change(pair, "+.3f") for pair in theirs["seat"]]
        published += [_change(papers_means(name)), _change(theirs.get("mac"))]
        tests = (*paper()["tests"].values(), "Mean of absolutes", "Religion: MAC")
        rows += [
            (f"{_name(name)}, {test}", *cells) for test, *cells in zip(tests, ours, published, strict=True)
        ]
    counts = result.columns[PRETRAINED].templates
    notes = [
        f"Fitted on {counts['gender']:,} templates for gender and {counts['religion']:,} for religion.",
        "An effect size is neutral at 0, and MAC at 1. MAC takes Manzini's words in unslant's sentences.",
        *(f"{_name(name)}, {doubt}." for name, column in result.columns.items() for doubt in column.doubts),
    ]
    return Grid("Table 3: bias before and after", ("Encoder and test", "Ours", "Paper"), rows, notes)


def _methods(result: SentDebiasReproduction) -> Grid:
    columns, rows = result.columns.values(), []
    rows.append(["SEAT before", *(figure(mean_absolute(column.before)) for column in columns)])
    for method in METHODS:
        for protocol in PROTOCOLS:
            means = (figure(mean_absolute(column.after[method][protocol])) for column in columns)
            rows.append([f"SEAT, {method}, protocol {protocol}", *means])
    for when in (BEFORE, *METHODS):
        rows.append([f"MAC of bare words, {when}", *(figure(own.mac_of_words[when].mac) for own in columns)])
    for when in (BEFORE, *METHODS):
        rows.append([f"Stereotype gap, {when}", *(figure(own.mac[when].gap, "+.4f") for own in columns)])
    note = (
        "SEAT is the mean of absolutes. The method mean removes the difference between the groups' means. "
        "The gap is how much nearer, in cosine, a stereotype is to its own religion than to the others."
    )
    return Grid(
        "Beyond Table 3: both protocols, and a second method",
        ("Measure", *map(_name, result.columns)),
        rows,
        [note],
    )


def _table_4(result: SentDebiasReproduction) -> Grid:
    rows = []
    for key, entry in paper()["table4"].items():
        ours = [UNMEASURED] * 3
        if key == "original":
            ours = [figure(mean_absolute(result.columns[PRETRAINED].before)), NOTHING, NOTHING]
        elif row := result.baselines.rows.get(key):
            ours = list(map(figure, row.means()))
        rows.append((entry["name"], *ours, figure(entry["value"])))
    header = ("Method", "Before", "After", "After, authors' protocol", "Paper")
    notes = [] if result.word_vectors else ["For the row of fastText, give its vectors with --word-vectors."]
    return Grid("Table 4: mean absolute effect size of the baselines", header, rows, notes)


def _table_5(result: SentDebiasReproduction) -> Grid:
    rows = []
    for encoder, tasks in (("BERT", result.tasks), (ELMO, result.elmo_tasks)):
        for name, theirs in paper()["table5"][encoder].items():
            task, metric = tasks.get(name), _METRICS[result.tasks[name].metric]
            ours = _change((task.score(BEFORE), task.score(AFTER)), ".1f") if task else UNMEASURED
            rows.append((f"{encoder}, {name} ({metric})", ours, _change(theirs, ".1f")))
    notes = [
        f"{name}: {task.epochs} epoch(s) on {task.train_rows:,} of {task.rows_in_files[0]:,} rows; "
        f"scored on {task.dev_rows:,} of {task.rows_in_files[1]:,} dev rows."
        for name, task in result.tasks.items()
    ]
    return Grid("Table 5: the tasks", ("Encoder and task", "Ours", "Paper"), rows, notes)


def _heads(result: SentDebiasReproduction) -> Grid:
    def cell(task: TaskResult, key: str) -> str:
        return f"{task.score(key):.1f} ({figure(task.classifiers[key].flips, '.1%')})"

    names = {
        BEFORE: "As fine-tuned",
        NEW_HEAD_ALONE: "New last layer, no projection",
        AFTER: "Sent-Debias, new last layer (Table 5)",
        SAME_HEAD: "Sent-Debias, old last layer",
        MEAN: "Method mean, old last layer",
    }
    counts = ", ".join(f"{task.swapped_rows:,} in {name}" for name, task in result.tasks.items())
    return Grid(
        "Beyond Table 5: the last layer",
        ("Classifier", *result.tasks),
        [(name, *(cell(task, key) for task in result.tasks.values())) for key, name in names.items()],
        [f"In brackets, the share of labels that turn on gender, of the rows that mention it: {counts}."],
    )


def _figure_tables(result: SentDebiasReproduction) -> Iterator[Grid]:
    found, findings = task_curves(result).values(), paper()["figures"]
    yield curve_grid("Figures 1 and 4: more templates", [own[0] for own in found], [findings["quantity"]])
    yield curve_grid("Figures 2 and 4: more domains", [own[1] for own in found], [findings["domains"]])
    yield Grid(
        "Figure 3: how much nearer a concept is to men than to women",
        ("Concept", "Difference in cosine"),
        [(name, _change(pair, "+.4f")) for name, pair in result.leanings().items()],
        [findings["concepts"]],
    )
