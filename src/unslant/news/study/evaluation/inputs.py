"""Systems' outputs and the targets of their sources, checked before any model loads."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.italian.tokens import canonical
from unslant.news.examples import Output, Pair, read_outputs, read_pairs

Outputs = StrPath | Sequence[StrPath | Output]
Targets = StrPath | Sequence[Pair] | None
Key = tuple[str, str]  # a source's case, and its words however they were typed


def key_of(output: Output) -> Key:
    return output.case_id, canonical(output.source)


def take_outputs(given: Outputs) -> list[Output]:
    items = [given] if isinstance(given, str | os.PathLike) else given
    outputs = [
        each for item in items for each in ([item] if isinstance(item, Output) else read_outputs(item))
    ]
    if not outputs:
        raise UnslantError("there are no outputs. Give a table with the columns source and rewrite.")
    counts = Counter((output.system, key_of(output)) for output in outputs)
    if repeated := [system for (system, _), count in counts.items() if count > 1]:
        warn(
            f"{repeated[0]} has several outputs for one source, and all of them count. "
            "If they come from different systems, name those in a column `system`."
        )
    sources = len({key for _, key in counts})
    for system, count in Counter(system for system, _ in counts).items():
        if count < sources:
            warn(f"{system} has outputs for {count:,} of the {sources:,} sources only.")
    return outputs


def take_targets(given: Targets, outputs: Sequence[Output]) -> dict[Key, list[str]]:
    """A pair serves the outputs of its own case, or all of them where either names no case."""
    if given is None:
        return {}
    is_file = isinstance(given, str | os.PathLike)
    by_text = defaultdict(list)
    for pair in read_pairs(given) if isinstance(given, str | os.PathLike) else given:
        by_text[canonical(pair.low)].append(pair)
    targets = {
        (case, text): [
            each.high for each in by_text[text] if case == each.case_id or not (case and each.case_id)
        ]
        for case, text in map(key_of, outputs)
    }
    name, missing = given if is_file else "the pairs", sum(not own for own in targets.values())
    if missing == len(targets):
        raise UnslantError(f"{name}: no low sentence is an output's source. Give the pairs they came from.")
    if missing:
        warn(f"{name}: {missing:,} of the {len(targets):,} sources have no target.")
    return targets
