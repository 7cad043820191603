"""The docs' commands run, and say what the docs say that they do."""

import re

from conftest import ROOT


def test_the_three_walks_end_as_described(walked):
    def printed(page, command):
        return next(out for (name, text), out in walked.items() if name == page and command in text)

    assert len(walked) >= 35
    assert re.search(r"mine.tail +holds", printed("README.md", "verify --claims"))
    assert "genbound verify mine.tail" in printed("README.md", "falsify --claims")
    assert "Pearson" in printed("README.md", "figure1-cifar10.toml")
    assert printed("README.md", "retrain monitor").startswith("Retrain: by row")


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {file}#{anchor}"
