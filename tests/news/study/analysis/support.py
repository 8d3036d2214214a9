"""Answers to the survey whose key is in tests/fixtures."""

import json

from tests.news.study.support import FIXTURES
from unslant.news.study.survey_design import load_key

KEY, ANSWERS = FIXTURES / "survey-key-v1.json", FIXTURES / "survey-answers-v1.json"
SURVEY = load_key(KEY).survey
HEADER = ("block", "rater", "system", "category", "score")


def write_answers(path, **changes):
    path.write_text(json.dumps(json.loads(ANSWERS.read_text()) | changes))
    return path


def export(*responses):
    """Qualtrics's three header rows, then (status, response ID, name, 16 scores) for each response."""
    ids = [f"{kind}_{SURVEY}_{number}" for kind in "PS" for number in range(1, 9)]
    names = ["StartDate", "Status", "Finished", "ResponseId", "rater", *ids]
    wording = '10 coltellate, "dice" lui.\n\n0 = per niente, 10 = moltissimo'
    return [
        names,
        ["Start Date", "Response Type", "Finished", "Response ID", "Nome o pseudonimo", *[wording] * 16],
        [json.dumps({"ImportId": f"QID{at}"}, separators=(",", ":")) for at in range(len(names))],
        *(
            ["2026-03-02 10:00:00", status, "1", who, name, *scores]
            for status, who, name, scores in responses
        ),
    ]


def means(analysis):
    return {system.system: (system.perspective, system.similarity) for system in analysis.systems}
