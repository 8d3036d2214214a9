"""The corpus's case records, a row per victim, as case cards."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.lines import read_lines
from unslant.core.files.tables import read_rows
from unslant.news.case import Case

Record = dict[str, str]

# The records' categories, in the words of a report. Those left out tell nothing that one would write.
_RELATIONSHIPS = {
    "coniuge": "marito",
    "ex coniuge": "ex marito",
    "partner": "compagno",
    "ex partner": "ex compagno",
    "genitore": "padre",
    **{
        word: word
        for word in (
            *("convivente", "ex convivente", "figlio", "fratello", "genero", "cognato", "patrigno"),
            *("amante", "cliente", "conoscente", "vicino di casa"),
        )
    },
}


def case_cards(folder: StrPath) -> dict[int, Case]:
    """Case id -> card, from `data/split_*.events.csv`.

    Few records hold a verdict. A card is `convicted` wherever they name one attacker and the victim
    died, which suits a measurement and must never be taken as a statement about these people.
    """
    files = sorted(Path(folder).glob("data/split_*.events.csv"))
    if not files:
        raise UnslantError(f"{folder} has no data/split_*.events.csv. Give the folder of the authors' data.")
    cases: dict[int, list[Record]] = defaultdict(list)
    for file in files:
        rows = read_rows(read_lines(file), str(file), ",")
        _, header = next(rows, (0, []))
        for number, cells in rows:
            record = dict(zip(header, cells, strict=False))
            try:
                cases[int(float(record["event:id"]))].append(record)
            except (KeyError, ValueError, OverflowError) as error:
                raise UnslantError(f"{file}, line {number}: no number under event:id. Mend it.") from error
    return {case: _card(records) for case, records in cases.items()}


def _card(records: list[Record]) -> Case:
    first = defaultdict(str, records[0])
    killed = [record for record in records if record.get("event:category") == "omicidio"]
    women = [record.get("victim:name", "") for record in killed if record.get("victim:gender") != "maschio"]
    town, *districts = re.split(r"\s*[(),]\s*(?:fraz\w*\.?\s*)?", first["event:location"])
    year = first["event:date"][:4]
    card = Case(
        victim=", ".join(name for name in women if Case(victim=name).victim),
        perpetrator=None if "," in first["attacker:name"] else first["attacker:name"],
        relationship=_RELATIONSHIPS.get(first["attacker:relation_to_victim"]),
        weapon=None if first["weapon"] == "altro" else first["weapon"],
        town=town,
        area=", ".join(filter(None, [*districts, first["event:province"], first["event:region"]])),
        place=first["event:semantic_location"],
        year=year if year.isdigit() else None,
    )
    is_named = card.perpetrator and not card.co_perpetrators
    if is_named and card.victims[:1] == (Case(victim=first["victim:name"]).victim,):
        return replace(card, status="convicted", outcome="killed")
    return replace(card, perpetrator=None, relationship=None, co_perpetrators=())
