"""The rules of the source's layout that ruff, mypy and import-linter do not check."""

import inspect
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

import unslant

SOURCE = Path(unslant.__file__).parent
FLAG = re.compile(r"(?<![\w-])(?<!var\()--(?:[a-z][\w-]*+(?!:)|(?=\{))")  # `var(--ink)` and `--ink:` are CSS
OTHER_PROGRAMS_FLAGS = {"--help", "--multi_gpu"}  # argparse's and Accelerate's
OPTIONAL = {"accelerate", "gensim", "h5py", "onnx", "onnxruntime", "openai", "ray", "sacrebleu"}


def circles(imports):
    """A circle for each package among whose modules and subpackages there is one."""
    siblings = defaultdict(lambda: defaultdict(set))
    for importer, imported in imports:
        pairs = zip(f"{importer}.__init__".split("."), f"{imported}.__init__".split("."), strict=False)
        package = ()
        for one, other in pairs:
            if one != other:
                siblings[package][one].add(other)
                break
            package += (one,)
    found = []
    for package, graph in siblings.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found.append(f"{'.'.join(package)}: {' -> '.join(reversed(error.args[1]))}")
    return found


def inherited(owner, method=None):
    """A class and its bases in unslant, or their versions of a method."""
    bases = [each for each in getattr(owner, "__mro__", ()) if each.__module__.startswith("unslant")]
    return [getattr(base, method) for base in bases if method in vars(base)] if method else bases


def undocumented(function, *bases):
    """The parameters that no docstring has under `Args:`, or names in backticks."""
    doc = "\n".join(inspect.getdoc(each) or "" for each in (function, function.__init__, *bases))
    lines = re.findall(r"^\s+([\w*, ]+):", doc, re.M) + re.findall(r"`\**(\w+)=?`", doc)
    named = {"self", "cls", *re.findall(r"\w+", " ".join(lines))}
    return [name for name in inspect.signature(function).parameters if name not in named]


def test_only_the_command_line_names_flags():
    files = (file for file in SOURCE.rglob("*") if file.suffix in (".py", ".toml", ".json", ".html"))
    found = [
        f"{file.relative_to(SOURCE)}:{number} {flag}"
        for file in files
        if file.parent.name != "cli"
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1)
        for flag in FLAG.findall(line)
        if flag not in OTHER_PROGRAMS_FLAGS
    ]
    assert not found, "\n".join(found)


def test_no_import_goes_in_a_circle():
    """grimp also counts imports inside functions and under TYPE_CHECKING."""
    graph = grimp.build_graph("unslant", cache_dir=None)
    imports = [
        (one, other) for one in graph.modules for other in graph.find_modules_directly_imported_by(one)
    ]
    assert len(imports) > len(graph.modules)
    assert not circles(imports), "\n".join(circles(imports))
    # The package's own names are looked up lazily, where a circle would not show.
    assert all(each.startswith("unslant.cli.") for each in graph.find_modules_that_directly_import("unslant"))


@pytest.mark.parametrize(
    ("imports", "count"),
    [
        ([("p.a", "p.b"), ("p.b", "p.c"), ("p.a", "p.c")], 0),
        ([("p.a", "p.b"), ("p.b", "p.c"), ("p.c", "p.a")], 1),
        ([("p.a.x", "p.b.x"), ("p.b.y", "p.a.y")], 1),
        ([("p.a", "p.a.x"), ("p.a.x", "p.a")], 1),
    ],
)
def test_circles_are_found_among_modules_and_among_packages(imports, count):
    assert len(circles(imports)) == count


def test_exported_names_document_their_parameters():
    exported = {name: value for name in unslant.__all__ if callable(value := getattr(unslant, name))}
    documented = {name: [value, *inherited(value)] for name, value in exported.items()} | {
        f"{name}.{method}": inherited(value, method)
        for name, value in exported.items()
        for method in (vars(value) if inspect.isclass(value) else ())
        if not method.startswith("_") and callable(getattr(value, method))
    }
    found = [
        f"{name}: {', '.join(missing)}"
        for name, versions in documented.items()
        if (missing := undocumented(*versions))
    ]
    assert not found, "\n".join(found)


def test_the_news_commands_import_neither_torch_nor_an_extra():
    modules = ("cli.review_view", "editor.server", "news.review", "news.scoring", "news.rewriters.llm.engine")
    code = f"import sys, {', '.join(f'unslant.{name}' for name in modules)}; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(imported.split()) & {"torch", "transformers", *OPTIONAL} == set()
