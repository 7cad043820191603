"""The sections of docs/findings.md on the REF theorems' maps, and on REF as a measure.

Every number comes from the result of `genbound verify`. A conclusion in words has a `require`
beside it, which stops the script if the result no longer bears it out.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterable
from typing import Any

Result = dict[str, Any]

THEOREMS = {
    "sgd": "sgd.theorem-4.4",
    "sgld": "sgld.theorem-4.6",
    "linear": "linear.theorem-4.7-corrected",
}
EXPECTATIONS = {
    "size": "T and the risk move together as `n` grows.",
    "step": "They move together as `eta` grows.",
    "noise": "T^β rises with the noise: property (e).",
    "noise-alpha": "T rises with the noise.",
    "batch": "SGD has a smaller T than GD: Section 5.3.",
}
# As the claims list them in `track`.
MEASURES = ["T", "T^β", "training loss"]


def require(is_true: bool, conclusion: str) -> None:
    if not is_true:
        raise SystemExit(f"the result no longer shows that {conclusion}: rewrite {__file__}")


def table(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heading, *rows]
    text = ["| " + " | ".join(map(str, line)) + " |" for line in lines]
    return "\n".join([text[0], "|---" * len(heading) + "|", *text[1:]])


def rounded(x: float, digits: int = 2) -> str:
    return f"{float(f'{x:.{digits}g}'):,.10g}"


def span(values: list[float], digits: int = 2) -> str:
    return f"{rounded(min(values), digits)} to {rounded(max(values), digits)}"


def decided(claim: Result) -> list[Result]:
    return [cell for cell in claim["cells"] if cell["verdict"] in ("holds", "violated")]


def vacuity(cell: Result) -> float:
    return cell["bound"] / cell["trivial"]


def risk(cell: Result) -> float:
    return cell["tracked"][0]["target"]["mean"]


def counts_table(theorems: list[Result]) -> str:
    rows = []
    for claim in theorems:
        cells = decided(claim)
        verdicts = Counter(cell["verdict"] for cell in claim["cells"])
        evidence = Counter(cell["evidence"] for cell in cells)
        rows.append(
            [
                f"`{claim['id']}`",
                *(verdicts[v] for v in ("holds", "violated", "inconclusive", "assumptions-unmet")),
                ", ".join(f"{count} {kind}" for kind, count in evidence.most_common()),
                sum(not cell["vacuous"] for cell in cells),
            ]
        )
    verdicts_in_words = ["holds", "violated", "undecided", "excluded"]
    return table(["theorem", *verdicts_in_words, "evidence of the decided", "not vacuous"], rows)


def series_along_n(claim: Result) -> dict[str, list[Result]]:
    """Those with three decided sizes or more."""
    series: dict[str, list[Result]] = {}
    for cell in sorted(decided(claim), key=lambda cell: cell["params"]["n"]):
        if cell.get("axis") == "n":
            series.setdefault(cell["series"], []).append(cell)
    return {name: cells for name, cells in series.items() if len(cells) >= 3}


def crossing(cells: list[Result]) -> float:
    """The n at which the bound would meet the trivial one, at the rate of the last three sizes."""
    sizes = [math.log(cell["params"]["n"]) for cell in cells[-3:]]
    line = statistics.linear_regression(sizes, [math.log(vacuity(cell)) for cell in cells[-3:]])
    require(line.slope < -0.25, "each vacuous bound falls with n")
    return math.exp(-line.intercept / line.slope)


def onset(cells: list[Result]) -> str:
    if cells[-1]["vacuous"]:
        return f"about {rounded(crossing(cells), 1)}, by extrapolation"
    vacuous = [cell["params"]["n"] for cell in cells if cell["vacuous"]]
    first = next(cell["params"]["n"] for cell in cells if not cell["vacuous"])
    return f"between {max(vacuous):,} and {first:,}" if vacuous else f"{first:,} or less"


def vacuity_table(theorems: list[Result]) -> str:
    rows = [
        [
            claim["id"].split("-")[1],
            f"`{name.replace(' * ', '*').replace(' / ', '/')}`",
            f"{cells[-1]['params']['n']:,}",
            rounded(vacuity(cells[-1])),
            onset(cells),
        ]
        for claim in theorems
        for name, cells in series_along_n(claim).items()
    ]
    heading = ["theorem", "series", "largest n", "bound/trivial there", "not vacuous from n ="]
    return table(heading, rows)


def ref_share(cells: list[Result]) -> str:
    return rounded(100 * max(cell["terms"]["REF"]["share"] for cell in cells)) + "%"


def map_conclusions(sgd: Result, sgld: Result, linear: Result) -> list[str]:
    for claim in (sgd, sgld, linear):
        require(claim["verdict"] == "holds", f"{claim['id']} holds")
    for claim in (sgd, sgld):
        require(claim["ablation"]["verdict"] == "holds", f"{claim['id']} holds without REF")
    useful = [cell for cell in decided(sgd) if not cell["vacuous"]]
    require({cell["params"]["d"] for cell in useful} == {1}, "Theorem 4.4 says something at d = 1")
    require(sgld["vacuous"], "Theorem 4.6 is vacuous")
    vacuous = [cell for cell in decided(linear) if cell["vacuous"]]
    least_noise = min((cell["params"]["noise"] for cell in vacuous), default=0)
    require(least_noise > 1, "Theorem 4.7 is vacuous under a noise above the signal, and only so")
    return [
        f"""- **Theorem 4.4 says something once n is large, but REF is not what makes it true.** Its
        cells that are not vacuous have one feature, where every mean has a closed form. There the
        bound is still {span([cell["bound"] / risk(cell) for cell in useful])} times the risk. On
        no cell is REF over {ref_share(decided(sgd))} of the bound, and it holds without REF.""",
        f"""- **Theorem 4.6 is vacuous on every cell,** at
        {span([vacuity(cell) for cell in decided(sgld)])} times the trivial bound. Its assumptions
        call for about a thousand steps for each point, so the sizes at which it may say
        something are beyond these simulations. REF is up to {ref_share(decided(sgld))} of the
        bound, which holds without it too.""",
        f"""- **Theorem 4.7, corrected, says something at ordinary sizes.** It is vacuous only where
        the noise is {least_noise} times the signal, or more. Elsewhere its bound is
        {span([cell["bound"] / risk(cell) for cell in decided(linear) if not cell["vacuous"]])}
        times the mean risk, with a fitted constant. REF is up to {ref_share(decided(linear))} of
        it.""",
    ]


def maps_section(claims: dict[str, Result]) -> list[str]:
    theorems = [claims[each] for each in THEOREMS.values()]
    return [
        "## The three REF theorems, mapped",
        """Each is tested across the sample size `n`, the `steps`, the `noise` and the step size
        `eta`. The report of `genbound verify` draws the cells as maps. The sections further down
        define the models and the bounds.""",
        counts_table(theorems),
        *map_conclusions(*theorems),
        """The trivial bound is the excess risk of the untrained model. This is how each bound
        compares with it as n grows. An extrapolation continues the power law of the last three
        sizes, and supposes that the assumptions go on being met.""",
        vacuity_table(theorems),
    ]


def pairs(claim: Result, measure: str, key: str) -> Result:
    return claim["track"]["by"][MEASURES.index(measure)]["pairs"][key]


def kendalls(claim: Result) -> list[float]:
    return [measure["kendall"] for measure in claim["track"]["by"]]


def pairs_table(theorems: list[Result]) -> str:
    rows = []
    for claim in theorems:
        number = claim["id"].split("-")[1]
        rows.append([number, "τ over all cells", *(f"{t:z.2f}" for t in kendalls(claim))])
        for key in ("n", "steps", "eta", "noise"):
            counts = (pairs(claim, measure, key).values() for measure in MEASURES)
            rows.append(["", f"`{key}`", *(" / ".join(map(str, each)) for each in counts)])
    return table(["theorem", "changing", *MEASURES], rows)


def expectations_table(claims: dict[str, Result]) -> str:
    def outcome(claim: Result) -> str:
        count = sum(cell["verdict"] == claim["verdict"] for cell in claim["cells"])
        return f"{claim['verdict']} on {count} of {len(claim['cells'])}, {claim['evidence']}"

    rows = [
        [f"`{kind}`", words, *(outcome(claims[f"tracking.{each}-{kind}"]) for each in THEOREMS)]
        for kind, words in EXPECTATIONS.items()
    ]
    return table(["claim", "expectation", *(f"`{each}`" for each in THEOREMS)], rows)


def require_expectations(claims: dict[str, Result]) -> None:
    violated = {"sgd-step", "sgld-step", "linear-step", "sgd-noise-alpha", "linear-noise-alpha"}
    for name in (f"{regime}-{kind}" for regime in THEOREMS for kind in EXPECTATIONS):
        verdict = "violated" if name in violated else "holds"
        require(claims[f"tracking.{name}"]["verdict"] == verdict, f"{name} is {verdict}")
    for regime, theorem in THEOREMS.items():
        along_n = pairs(claims[f"tracking.{regime}-size"], "training loss", "n")
        require(along_n["same"] == 0 < along_n["opposite"], "the training loss misleads along n")
        tau, _, tau_of_loss = kendalls(claims[theorem])
        require(tau > tau_of_loss + 0.1, f"T ranks the cells of {theorem} better than the loss")
    for regime in ("sgd", "linear"):
        along_noise = pairs(claims[f"tracking.{regime}-noise"], "training loss", "noise")
        require(along_noise["opposite"] == 0 < along_noise["same"], "the loss follows the noise")
        cells = claims[f"tracking.{regime}-step"]["cells"]
        noises = [cell["params"]["noise"] for cell in cells if cell["verdict"] == "violated"]
        require(max(noises) < 1, "T moves against the risk only at small noise")
    along_n = pairs(claims["tracking.sgd-size"], "T^β", "n")
    require(along_n["same"] == 0 < along_n["opposite"], "T^β misleads along n with SGD")


def tracking_conclusions(claims: dict[str, Result]) -> list[str]:
    require_expectations(claims)
    batches = [
        cell["tracked"][0]
        for each in THEOREMS
        for cell in claims[f"tracking.{each}-batch"]["cells"]
    ]
    risks = [means["target"]["mean"] for means in batches]
    require(min(risks) > 0.98 and statistics.median(risks) > 1.05, "SGD's risk is no smaller")
    along_eta = pairs(claims[THEOREMS["sgd"]], "T", "eta")
    require(along_eta["opposite"] > 0, "T can move against the risk within Theorem 4.4")
    alphas, betas = ([means["by"][m]["mean"] for means in batches] for m in (0, 1))
    return [
        """- **T follows the risk as the sample grows, and the training loss does not.** The loss
        rises with n while the risk falls, and with SGD so does T^β. Over each theorem's whole map,
        T ranks the cells better than the training loss does.""",
        f"""- **Along the step size, T can move against the risk,** in all three regimes. With SGD
        and in linear regression that happens at small noise, where fitting more lowers the risk
        and raises T. With SGLD, σ grows with the step, which lowers T and raises the risk. Theorem
        4.4's assumptions do not prevent it: among its cells that differ in the step size,
        {along_eta["opposite"]} pairs are in the opposite order, and {along_eta["same"]} in the
        same.""",
        """- **Property (e) holds for T^β, but not for the T of the theorems.** Under squared loss T
        does not depend on the size of the noise at all, and there the plain training loss follows
        the risk. With SGLD both forms rise.""",
        f"""- **SGD has a smaller T than GD, but not a smaller risk.** After equally many steps of
        one size, its T is {span(alphas)} times GD's, its T^β {span(betas)} times, and its risk
        {span(risks, 3)} times. Under squared loss the risk cannot be smaller, since GD's weights
        are the mean of SGD's. So these models do not bear out the explanation of Section 5.3,
        which the paper gives for networks.""",
    ]


def tracking_section(claims: dict[str, Result]) -> list[str]:
    return [
        "## Does REF track generalization?",
        """The paper says that its bounds are meant to show that REF Complexity tracks
        generalization, and not to be tight. It has two forms. T, of the theorems, is the share of
        its loss that training removes on noise, over that on the signal. T^β, of Algorithm 1, is
        the share that it leaves on the data, over that on noise; for SGD and SGLD it is taken of
        the mean losses. The claims `tracking.REGIME-CLAIM` test what the paper expects of them,
        and `genbound verify tracking` draws them. They are expectations and no theorems. The table
        counts their cells, which for a slope are whole series.""",
        expectations_table(claims),
        *tracking_conclusions(claims),
        """The report of `genbound verify` draws the risk against each measure on the theorems' own
        cells, with the bound beside it, as the paper's Figure 3 sketches. The table has Kendall's
        τ with the risk, which depends on the grid. It then counts the pairs of cells that differ
        in one key: those that the measure puts in the risk's order / in the opposite order / that
        are tied or too close to tell. SGLD's intervals are guaranteed ones, and so leave most
        pairs open.""",
        pairs_table([claims[each] for each in THEOREMS.values()]),
    ]
