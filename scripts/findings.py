#!/usr/bin/env python3
"""Writes docs/findings.md from a run of `genbound verify`, and of `falsify` on each broken claim.

Usage, from the repository's root: scripts/findings.py
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]

PAPERS = {
    "sgd": "Theorem 4.4: SGD",
    "sgld": "Theorem 4.6: SGLD",
    "linear": "Theorem 4.7: linear regression",
    "online": "The online bounds",
}

INTRODUCTION = """\
# Findings

`scripts/findings.py` writes this page from `genbound verify` and `genbound falsify`, with their
defaults and seed {seed}. [The classic bounds](classic.md) and the planted controls are left out.

The papers are Teng et al., *Finding Generalization Measures by Contrasting Signal and Noise* (ICML
2023), and the anonymous *Theoretical Generalization Bounds for Improving the Efficiency of Deep
Online Training*. Each statement is tested as printed, so a slip of the pen counts as a violation
just as a real error does. The kind of fault tells them apart:

| fault | meaning |
|---|---|
| typo | The intended statement is clear. Some may come from the text's extraction from PDF. |
| missing hypothesis | False as stated, and sound once a condition is added. |
| proof gap | The step is wrong, but what it is used for survives. |

"Holds" speaks of the settings tested and is no proof. A counterexample is the smallest that the
search found; a smaller one may exist.
"""


def genbound(*arguments: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        command = ["build/genbound", *arguments, "--json", "--out", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def verdict(claim: Result) -> str:
    return claim["verdict"] + (", but vacuous" if claim["vacuous"] else "")


def theorem(claim: Result) -> str:
    parts = [f"**`{claim['id']}`: {verdict(claim)}.**", claim["finding"]]
    if "ablation" in claim and claim["verdict"] == "holds":
        parts.append(claim["ablation"]["finding"])
    parts.append(claim["note"] or "")
    text = " ".join(parts).strip()
    if not claim["vacuous"]:
        return text
    search = genbound("falsify", claim["id"])
    return "\n\n".join([text, f"Search: {search['finding']}", search["non_vacuous"]["finding"]])


def fault(claim: Result, claims: dict[str, Result]) -> str:
    search = genbound("falsify", claim["id"])
    repair = claims[claim["repair"]]
    conditions = [a["condition"] for a in repair["assume"] if a not in claim["assume"]]
    definitions = [
        f"{d['name']} = {d['definition']}"
        for d in repair["let"]
        if d not in claim["let"] and repair["statement"] == claim["statement"]
    ]
    added = " and ".join(f"`{text}`" for text in conditions or definitions)
    return "\n".join(
        [
            f"### `{claim['id']}`: {claim['fault']}\n",
            f"{claim['source']}. {claim['note']}\n",
            f"- Printed: `{claim['statement']}`",
            f"- {search['finding'].split(' Confirmed')[0]} Evidence: {search['evidence']}.",
            f"- Repair: `{repair['id']}`, `{repair['statement']}`"
            f"{', with ' + added if added else ''}. Verdict: {verdict(repair)}.",
        ]
    )


def section(family: str, claims: dict[str, Result]) -> list[str]:
    own = [claim for claim in claims.values() if claim["id"].startswith(family + ".")]
    repairs = {claim["repair"] for claim in own if claim["proof"]}
    main = [claim for claim in own if claim["proof"] or claim["id"] in repairs]
    sound = [
        f"`{claim['id']}`" + (" (vacuous)" if claim["vacuous"] else "")
        for claim in own
        if claim["verdict"] == "holds" and claim not in main and "corrected" not in claim["id"]
    ]
    return [
        f"## {PAPERS[family]}",
        *(theorem(claim) for claim in main),
        f"Steps that hold: {', '.join(sound)}.",
        *(fault(claim, claims) for claim in own if claim["verdict"] == "violated"),
    ]


def main() -> None:
    run = genbound("verify")
    claims = {claim["id"]: claim for claim in run["claims"]}
    parts = [INTRODUCTION.format(seed=run["seed"]).strip()]
    for family in PAPERS:
        parts += section(family, claims)
    Path("docs/findings.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
