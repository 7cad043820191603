#!/usr/bin/env python3
"""Writes docs/findings.md from a run of `genbound verify`, and of `falsify` on each broken claim.

Usage, from the repository's root: scripts/findings.py
"""

import json
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from findings_maps import Result, maps_section, tracking_section

WIDTH = 105
LANGUAGE = {"E", "P", "Var", "always", "slope", "and", "or", "not", "e", "pi", "inf"}


@dataclass
class Family:
    """What a section says before its claims. Every name in its formulas must be explained here."""

    title: str
    # Explains the parameters, which stand in backticks, and the symbols of the claims' notes.
    model: str
    # For the other names. The claims themselves supply the definitions of their `let` names.
    meanings: dict[str, str]


SGD_MEANINGS = {
    "t": "The number of steps.",
    "M": "The smoothness of the loss, `radius`².",
    "c3": "c₃, the noise run's initial loss.",
    "excess": "The excess risk after training on the data.",
    "gap_noi": "The noise run's true risk, less its training risk.",
    "fit_noi": "The share of its training loss that the noise run removes.",
    "fit_sig": "The share of its training loss that the signal run removes.",
    "T": "REF Complexity, as the theorems define it.",
    "REF": "The term of the bound that holds T.",
    "Delta": "Δ, the noise run's mean fall in training loss.",
    "S": "The noise run's squared gradients, summed over the steps.",
    "V": "Its gradient noise, summed likewise.",
}

FAMILIES = {
    "sgd": Family(
        "Theorem 4.4: SGD",
        """[The `sgd` simulator](simulators.md#sgd-and-sgld) trains a linear model on `n` points of
        `d` features, for `steps` steps of size `eta` (η). A point has the norm `radius`, and
        `decay` sets how fast its features shrink. Its label is a signal of strength `signal`, plus
        a noise of size `noise` (s). There are three runs: on that data, on the signal alone, and on
        the noise alone. *Gradient noise* (σ_w²) is the variance of one point's gradient. The paper
        assumes that the data's [excess risk](glossary.md#learning) is at most c₁ times the sum of
        the other two runs', and the signal's at most c₂ times the noise's. Its Eq. 8 assumes that
        Δ ≥ 0. Eq. 54 is tested on [a single step](simulators.md#sgd-step) from the weight `theta`,
        with `positive` labels above 0 and a loss that turns linear at `huber`.""",
        SGD_MEANINGS
        | {
            "psi_3": "ψ₃, the rest of the bound.",
            "u": "A factor of the stability bound, Lemma A.5.",
            "B": "The factor of S in Lemma A.6, corrected.",
            "c": "A free constant of Lemma A.2.",
            "A_c": "The factor of S in Lemma A.2.",
            "c_star": "The c that makes that factor least.",
            "A_star": "That least factor.",
            "V_printed": "V as Section 4.2 prints it, with squared losses for squared gradients.",
            "v_t": "The noise run's gradient noise after the last step.",
            "v_max": "Its largest gradient noise at a step.",
            "grad_last": "Its mean squared gradient after the last step.",
            "grad": "The mean of the points' squared gradients, before the single step.",
            "full_grad": "The squared gradient of the training loss, before that step.",
            "full_grad_next": "The same after it.",
            "loss_sq_sum": "The noise run's squared losses, summed over the steps.",
        },
    ),
    "sgld": Family(
        "Theorem 4.6: SGLD",
        """The model is that of SGD above, with `n`, `d` and `eta` as there. Each step also adds
        Gaussian noise of variance σ²/2 to each weight, where σ is `sigma`.""",
        SGD_MEANINGS
        | {
            "psi": "ψ, the rest of the bound.",
            "K": "The factor of √S in Eq. 58's bound on the noise run's gap.",
            "C": "The upper limit of the loss.",
        },
    ),
    "linear": Family(
        "Theorem 4.7: linear regression",
        """[The `linear` simulator](simulators.md#linear) runs gradient descent on `n` points of `d`
        features, for `steps` steps of size `eta` (η). The features have the covariance Σ: `spikes`
        of them have the variance `spike`, and the rest, the *tail*, share the variance `tail`. With
        the points as the rows of X, μ is an eigenvalue of XXᵀ/n, and q = (1 − ημ)^t is the share of
        the labels that training leaves unfitted in its direction. In a search, `width` is d/n, and
        `pace` is the number of steps divided by n or by √n. In the notes, c₂ and c₃ are constants
        of the paper's proof.""",
        {
            "t": "The number of steps.",
            "s": "The standard deviation of the label noise.",
            "delta": "δ, the probability with which a bound may fail.",
            "tau": "A factor that grows as δ shrinks.",
            "c": "A constant that the paper leaves open. It is fitted on other cells.",
            "T": "REF Complexity: `fit_noi`, divided by the same share for the signal.",
            "REF": "The term of the bound that holds T.",
            "spike_term": "The term for noise that the leading features fit.",
            "bias": "The term for signal that is not learnt.",
            "excess_drawn": "The excess risk after training on the data.",
            "excess_noi_drawn": "The same on the noise labels alone.",
            "excess_sig": "The same on the signal labels alone.",
            "train_noi": "The noise run's final training loss, averaged over the noise.",
            "train_noi_drawn": "The same for one draw of the noise.",
            "gd_train_noi": "The same again, by making the steps and not by a formula.",
            "fit_noi": "The share of its training loss that the noise run removes: 1 − mean q².",
            "fit_noi_drawn": "The same for one draw of the noise.",
            "filter_sq": "The mean of (1 − q)².",
            "mu_max": "The largest μ.",
            "head": "The spikes' part of the trace in Eq. 80.",
            "b": "The constant in the definition of `k_star`.",
            "k_star": "The fewest leading features after which the effective rank is b·n or more.",
            "r0": "The effective rank of Σ: the sum of its eigenvalues, over the largest.",
            "cov_norm": "The largest eigenvalue of Σ.",
            "lambda_tail": "The variance of each feature of the tail.",
            "i": "The index of a feature of the tail. A setting may give another.",
            "optimum_norm": "The norm of the best weights.",
        },
    ),
    "online": Family(
        "The online bounds",
        """[The `online` simulator](simulators.md#online) trains an old classifier on `n` points,
        and a new one on `m`: those and `batch` more. The input takes one of `cells` values, and a
        label, one of C classes, is changed with probability `noise`. The `learner` `table` learns a
        label for each value, `threshold` learns one cut, and `fixed` learns nothing. `holdout`
        fresh points score both models. The theorems' tolerance ε is `epsilon`, and the corollaries'
        failure probabilities δ and δ′ are `delta` and `delta2`.""",
        {
            "risk_old": "The old model's true risk.",
            "risk_new": "The new model's true risk.",
            "emp_old": "The old model's training risk.",
            "change": "The size of the change in true risk.",
            "gap": "`change`, less the size of the change in training risk.",
            "slack": "The corollaries' bound on `gap`.",
            "holdout_gain": "The old model's mean loss on the holdout, less the new one's.",
            "p_old": "The event that the old model's two risks are less than ε apart.",
            "p_new": "The same for the new model.",
            "p_joint": "Both events.",
            "u_n": "Hoeffding's bound on the chance that one fixed model's risks are ε apart.",
            "u_m": "The same on m points.",
            "log_hypotheses": "The logarithm of the number of models that the learner can pick.",
            "any_hypothesis": "`u_n` times that number.",
        },
    ),
}

INTRODUCTION = """\
# Findings

`scripts/findings.py` writes this page from `genbound verify` and `genbound falsify`, with their
defaults and seed {seed}. [The gallery](gallery.md) and the planted controls are left out.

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

Statements are in [the claim language](language.md#expressions): `E[x]` is a mean over
[trials](glossary.md#claims), `P[...]` is a probability, `always[...]` must hold on every trial, and
`slope[y]` is the power of n at which y grows. "2 against 1" gives the values of a statement's two
sides, and "it fails" means that the event inside `P[...]` does not happen. Each section defines its
symbols, and `genbound claims ID` shows any claim in full. The glossary explains
[cells](glossary.md#claims), [vacuous bounds and evidence](glossary.md#verdicts), and the
[ablation](glossary.md#verdicts) that tests a bound "without REF".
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


def wrapped(text: str, indent: str = "") -> str:
    """Breaks no line inside code or a link, nor where the next would read as a list or a quote."""
    glue = "\0"
    unbreakable = r"`[^`]*`|\[[^]]*\]\(| (?:\d+[.)]|[-+*>])(?= )"
    text = re.sub(unbreakable, lambda found: found[0].replace(" ", glue), " ".join(text.split()))
    lines = textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return lines.replace(glue, " ")


def laid_out(part: str) -> str:
    """A table, an item of a list, or a paragraph."""
    return part if part.startswith("|") else wrapped(part, "  " if part.startswith("- ") else "")


def names_in(formula: str) -> list[str]:
    """Functions and the language's own words aside."""
    return [name for name in re.findall(r"\b[A-Za-z]\w*\b(?!\()", formula) if name not in LANGUAGE]


def added_conditions(claim: Result, repair: Result) -> list[str]:
    return [each["condition"] for each in repair["assume"] if each not in claim["assume"]]


class Symbols:
    """The names in a section's formulas, and in the definitions of those names."""

    def __init__(self, family: Family) -> None:
        self.family = family
        self.definitions: dict[str, set[str]] = {}

    def add(self, formula: str, claim: Result) -> None:
        lets = {each["name"]: each["definition"] for each in claim["let"]}
        for name in names_in(formula):
            if name not in self.family.meanings and f"`{name}`" not in self.family.model:
                raise SystemExit(f"{claim['id']} uses {name}: give it a meaning in FAMILIES")
            definitions = self.definitions.setdefault(name, set())
            if name in lets:
                definitions.add(lets[name])
                # The meaning is enough for what only renames a simulator's value or its mean.
                if not re.fullmatch(r"\w+|E\[\w+\]", lets[name]):
                    self.add(lets[name], claim)

    def own_definitions(self, claim: Result) -> list[str]:
        """Those that differ from claim to claim, and so cannot stand in the table."""
        return [
            f"{each['name']} = {each['definition']}"
            for each in claim["let"]
            if len(self.definitions.get(each["name"], ())) > 1
        ]

    def table(self) -> str:
        rows = ["| symbol | meaning | definition |", "|---|---|---|"]
        for name, meaning in self.family.meanings.items():
            if name in self.definitions:
                shared = list(self.definitions[name])
                definition = f" `{shared[0]}`" if len(shared) == 1 else ""
                rows.append(f"| `{name}` | {meaning} |{definition} |")
        return "\n".join(rows)


def with_clause(formulas: list[str]) -> str:
    return ", with " + " and ".join(f"`{each}`" for each in formulas) if formulas else ""


def theorem(claim: Result) -> str:
    parts = [f"**`{claim['id']}`: {verdict(claim)}.**"]
    # A violated claim's statement and note stand with its counterexample.
    is_violated = claim["verdict"] == "violated"
    if claim["proof"] and not is_violated:
        parts.append(f"It states `{claim['statement']}`.")
    parts.append(claim["finding"])
    if "ablation" in claim and claim["verdict"] == "holds":
        parts.append(claim["ablation"]["finding"])
    if not is_violated:
        parts.append(claim["note"] or "")
    paragraphs = [" ".join(parts)]
    if claim["vacuous"] or (claim["proof"] and not is_violated):
        search = genbound("falsify", claim["id"])
        paragraphs.append(f"Search: {search['finding']}")
        if claim["vacuous"]:
            paragraphs.append(search["non_vacuous"]["finding"])
    return "\n\n".join(map(wrapped, paragraphs))


def fault(claim: Result, repair: Result, symbols: Symbols) -> str:
    search = genbound("falsify", claim["id"])
    added = added_conditions(claim, repair) + symbols.own_definitions(repair)
    items = [
        f"Printed: `{claim['statement']}`{with_clause(symbols.own_definitions(claim))}",
        f"{search['finding'].split(' Confirmed')[0]} Evidence: {search['evidence']}.",
        f"Repair: `{repair['id']}`, `{repair['statement']}`{with_clause(added)}. "
        f"Verdict: {verdict(repair)}.",
    ]
    return "\n".join(
        [
            f"### `{claim['id']}`: {claim['fault']}\n",
            wrapped(f"{claim['source']}. {claim['note']}") + "\n",
            *(wrapped(f"- {item}", indent="  ") for item in items),
        ]
    )


def symbols_of(family: Family, own: list[Result], claims: dict[str, Result]) -> Symbols:
    symbols = Symbols(family)
    for claim in own:
        if claim["proof"] or claim["verdict"] == "violated":
            symbols.add(claim["statement"], claim)
        if claim["verdict"] == "violated":
            repair = claims[claim["repair"]]
            for formula in [repair["statement"], *added_conditions(claim, repair)]:
                symbols.add(formula, repair)
    return symbols


def section(own: list[Result], symbols: Symbols, claims: dict[str, Result]) -> list[str]:
    repairs = {claim["repair"] for claim in own if claim["proof"]}
    main = [claim for claim in own if claim["proof"] or claim["id"] in repairs]
    sound = [
        f"`{claim['id']}`" + (" (vacuous)" if claim["vacuous"] else "")
        for claim in own
        if claim["verdict"] == "holds" and claim not in main and "corrected" not in claim["id"]
    ]
    violated = [claim for claim in own if claim["verdict"] == "violated"]
    return [
        f"## {symbols.family.title}",
        wrapped(symbols.family.model),
        symbols.table(),
        *(theorem(claim) for claim in main),
        wrapped(f"Steps that hold: {', '.join(sound)}."),
        *(fault(claim, claims[claim["repair"]], symbols) for claim in violated),
    ]


def main() -> None:
    run = genbound("verify")
    claims = {claim["id"]: claim for claim in run["claims"]}
    # The symbols come first, so that one with no meaning stops the script before its long searches.
    sections = []
    for name, family in FAMILIES.items():
        own = [claim for claim in claims.values() if claim["id"].startswith(name + ".")]
        sections.append((own, symbols_of(family, own, claims)))
    parts = [INTRODUCTION.format(seed=run["seed"]).strip()]
    parts += map(laid_out, maps_section(claims) + tracking_section(claims))
    for own, symbols in sections:
        parts += section(own, symbols, claims)
    Path("docs/findings.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
