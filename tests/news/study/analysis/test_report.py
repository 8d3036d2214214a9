import json
from base64 import b64decode

import lxml.html
import pytest

from tests.news.study.analysis.support import ANSWERS, HEADER, KEY
from tests.news.study.support import study, write_csv

NAME = "<b>$x^$\x1b[2J"


@pytest.fixture
def table(tmp_path):
    scores = {"ada": (1, 2, 3, 4), "<i>bea": (1, 3, 2, 4), "cleo": (5, 5, 5, 5)}
    rows = [
        (block, rater, NAME, question, score)
        for rater, given in scores.items()
        for block, score in enumerate(given)
        for question in ("perspective", "similarity")
    ]
    return write_csv(tmp_path / "t.csv", [HEADER, *rows])


def test_json_is_one_object_and_warnings_go_elsewhere(capsys):
    status, out, err = study(capsys, "analyze", ANSWERS, ANSWERS, "--key", KEY, "--json")
    first = json.loads(out)["systems"][0]
    assert status == 0 and "warning" in err and "NaN" not in out
    assert [first[key] for key in ("system", "perspective", "similarity")] == ["sys-alfa", 9, 7]
    assert first["harmonic_mean"] == 7.875


def test_the_table_the_report_and_the_image(table, tmp_path, capsys):
    report, image = tmp_path / "r.html", tmp_path / "h.PNG"
    status, out, _ = study(capsys, "analyze", table, "--report", report, "--heat-map", image)
    assert status == 0 and "3.33 [" in out and "Spearman 0.80" in out and "\x1b" not in out
    assert image.read_bytes().startswith(b"\x89PNG")
    page = lxml.html.parse(report).getroot()
    assert not page.xpath("//b | //i | //script") and "ada and <i>bea" in page.text_content()
    plots = [b64decode(source.partition(",")[2]).decode() for source in page.xpath("//img/@src")]
    assert len(plots) == 5 and all(plot.count("<!-- p = 0.20 -->") == 2 for plot in plots[3:])
    assert all(lxml.etree.fromstring(plot.encode()).tag.endswith("svg") for plot in plots)


def test_one_rater_has_no_heat_map(tmp_path, capsys):
    status, out, err = study(capsys, "analyze", ANSWERS, "--key", KEY, "--heat-map", tmp_path / "h.svg")
    assert status == 0 and "cannot be measured" in out and "is not written" in err
    assert not list(tmp_path.iterdir())


def test_bad_targets_are_refused_before_anything_is_written(table, tmp_path, capsys):
    for options, message in [
        (["--report", tmp_path / "r.html", "--heat-map", tmp_path / "h.gif"], "End it in .svg"),
        (["--report", tmp_path / "r.svg", "--heat-map", tmp_path / "r.svg"], "its own file"),
        (["--report", table, "--force"], "would delete"),
    ]:
        status, out, err = study(capsys, "analyze", tmp_path, *options)
        assert (status, out) == (2, "") and message in err
    assert list(tmp_path.iterdir()) == [table]
