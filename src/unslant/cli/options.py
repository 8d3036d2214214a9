"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace, _ActionsContainer

from unslant import UnslantError


def add_model(parser: ArgumentParser, *, pooling_default: str) -> None:
    parser.add_argument(
        "model", nargs="?", metavar="MODEL", help="a name on the Hugging Face Hub, or a folder (required)"
    )
    group = parser.add_argument_group("encoder")
    group.add_argument(
        "--pooling",
        choices=("model", "mean", "cls", "pooler"),
        help=f"how tokens become one vector (default: {pooling_default})",
    )
    add_device(group)
    group.add_argument("--trust-remote-code", action="store_true", help="run the code that a model ships")


def add_swapping(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("counterfactuals")
    group.add_argument(
        "--attribute",
        action="append",
        metavar="NAME|FILE",
        help="gender (default), religion, race, gender-paper, religion-paper, or a lexicon file",
    )
    group.add_argument(
        "--corpus",
        action="append",
        default=[],
        metavar="PATH",
        help="text, CSV, TSV or JSON Lines, gzipped or not, a folder of them, or -; may be repeated "
        "(default: the built-in corpus)",
    )
    group.add_argument("--column", metavar="NAME", help="the column or field that holds the text")
    group.add_argument(
        "--mixed",
        choices=("unify", "skip"),
        default="unify",
        help="for a sentence that mentions several groups: make them all one (default), or skip it",
    )


def add_seat(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seat",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="tests in the format of May et al., or a folder of them, instead of the built-in ones",
    )


def add_device(group: _ActionsContainer) -> None:
    group.add_argument("--device", help="cpu, cuda, cuda:1, mps (default: a GPU if there is one)")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for all sampling (default: 0)")


def take_model(arguments: Namespace) -> str:
    """`--seat` takes any number of files, so it also takes a MODEL that comes after them."""
    if arguments.model is None and len(arguments.seat) < 2:
        raise UnslantError("MODEL is missing. Give a name on the Hugging Face Hub, or a folder.")
    return str(arguments.seat.pop() if arguments.model is None else arguments.model)


def one_attribute(arguments: Namespace) -> str:
    attributes: list[str] = arguments.attribute or ["gender"]
    if len(attributes) > 1:
        raise UnslantError("--attribute takes one lexicon at a time. Run the command again for the next.")
    return attributes[0]
