"""Compares genbound's exact verdicts on random statements with an independent sum.

Each statement is also tried rescaled or rewritten, which must not change its verdict.
"""

import argparse
import collections
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import oracle
from statements import BITS, Generator

BATCH = 250
MOST_UNDECIDED = 0.005


def findings_of(program, statements):
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "claims.toml")
        claims.write_text("".join(s.toml(f"s{i}") for i, s in enumerate(statements)))
        command = [program, "verify", "--claims", claims, "--json", "--out", Path(folder, "out")]
        # With no PATH there is no gnuplot, and so no time goes on figures.
        done = subprocess.run(command, capture_output=True, text=True, env={"PATH": ""})
    if not done.stdout:
        sys.exit(done.stderr)
    return [claim["cells"][0] for claim in json.loads(done.stdout)["claims"]]


def outcome_of(statement, holds, finding):
    if finding["verdict"] == "inconclusive" or finding["evidence"] != "exact":
        return "undecided"
    said = finding["verdict"] == "holds"
    # The oracle has a precision too, so a disagreement is put to it again with more.
    if said != holds and said != oracle.holds(statement, 16 * BITS):
        return "wrong"
    return "tight" if finding["tight"] else finding["verdict"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--statements", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generator = Generator(random.Random(arguments.seed))
    counts = collections.Counter()
    for first in range(0, arguments.statements, BATCH):
        cases = [generator.statement() for _ in range(min(BATCH, arguments.statements - first))]
        cases += [(generator.variant(statement), holds) for statement, holds in cases]
        findings = findings_of(arguments.program, [statement for statement, _ in cases])
        for (statement, holds), finding in zip(cases, findings, strict=True):
            outcome = outcome_of(statement, holds, finding)
            counts[outcome] += 1
            if outcome in ("wrong", "undecided"):
                print(f"# {outcome}: {finding['verdict']}, {finding['note']}")
                print(statement.toml(f"case-{counts.total()}"), flush=True)
    print(dict(counts))
    return counts["wrong"] > 0 or counts["undecided"] > MOST_UNDECIDED * counts.total()


if __name__ == "__main__":
    sys.exit(main())
