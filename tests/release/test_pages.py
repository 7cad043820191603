"""Every kind of report in Chromium, at the width of a desktop and of a phone."""

import base64
import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

KINDS = [
    "correlate",
    "falsify",
    "measure",
    "monitor",
    "online",
    "plan",
    "ref",
    "simulate",
    "sweep",
    "train",
    "verify",
]
FIND_FAULTS = (Path(__file__).parent / "faults.js").read_text()
DESKTOP, PHONE = 1280, 375


@pytest.fixture(scope="module")
def faults_of():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def examine(report, width):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            asked = []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(report.as_uri())
            faults = page.evaluate(FIND_FAULTS)
            page.close()
            others = [url for url in asked[1:] if not url.startswith("data:")]
            return faults + [f"it asks for {url}" for url in others]

        yield examine


@pytest.fixture(scope="module")
def reports(walked, bash, home):
    bash("genbound verify --out catalogue")
    bash("genbound simulate sgd --out simulated")
    bash("genbound retrain plan --n 25000 --epsilon 0.015 --out planned")
    return sorted(home.glob("**/report.html"))


def test_every_kind_is_there(reports):
    results = [json.loads(report.with_name("result.json").read_text()) for report in reports]
    assert sorted({result["kind"] for result in results}) == KINDS


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_reports_are_readable_and_self_contained(reports, faults_of, width):
    faults = [f"{report}: {fault}" for report in reports for fault in faults_of(report, width)]
    assert not faults, "\n".join(faults)


def test_planted_faults_are_found(bash, home, faults_of, tmp_path):
    bash("genbound verify control.true --out planted")
    page = (home / "planted/report.html").read_text()
    stored = re.search(r"base64,([^\"]+)", page)[1]
    marks = '<text x="400" y="99">too long</text>'
    marks += '<text x="402" y="99" fill="rgb(255,0,0)" font-size="5">b</text>'
    drawing = base64.b64decode(stored).decode().replace("</svg>", marks + "</svg>")
    page = page.replace(stored, base64.b64encode(drawing.encode()).decode())
    (tmp_path / "page.html").write_text(page + '<img src="other.png"><hr width="900">')
    found = "\n".join(faults_of(tmp_path / "page.html", PHONE))
    for fault in ["overlaps", "is only", "cut off", "uses rgb", "sideways", "asks for"]:
        assert fault in found
