"""The commands that stand at the top of the package."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._claim import Claim
from ._errors import InputError
from ._options import is_many, options_of
from ._result import Result
from ._run import command, run

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as k

    Chosen = str | os.PathLike[str] | Claim | Iterable[str | Claim]


@command("claims")
def claims(*chosen: Chosen, **options: Unpack[k.Claims]) -> Result:
    """Lists the claims, or shows one in full."""
    return run(("claims",), _with_claims(chosen, options))


@command("verify")
def verify(*chosen: Chosen, **options: Unpack[k.Verify]) -> Result:
    """Gives claims their verdicts.

    It takes Claims, a claim file, or the IDs or families of built-in claims; by default, all of
    those. With samples= and statement=, it judges trials that were simulated elsewhere.
    """
    return run(("verify",), _with_claims(chosen, options))


def assert_holds(*chosen: Chosen, **options: Unpack[k.Verify]) -> Result:
    """As `verify`, for a test: raises AssertionError unless every verdict is "holds"."""
    __tracebackhide__ = True
    result = verify(*chosen, **options)
    failed = [claim for claim in result["claims"] if claim["verdict"] != "holds"]
    if failed:
        raise AssertionError("\n".join(f"{claim['id']}: {claim['finding']}" for claim in failed))
    return result


@command("falsify")
def falsify(
    claim: str | os.PathLike[str] | Claim | None = None, **options: Unpack[k.Falsify]
) -> Result:
    """Searches a claim's ranges for a small counterexample. The result's `replay` repeats it."""
    return run(("falsify",), _with_claims([claim] if claim is not None else [], options))


@command("simulate")
def simulate(subject: str | os.PathLike[str] | Claim | None = None, **options: Any) -> Result:
    """Gives each quantity's mean and standard error.

    The subject is a built-in simulator, or a claim with a model or a function. Its parameters are
    keywords too: simulate("sgd", n=128).
    """
    if isinstance(subject, str) and subject in _core.describe(["simulate"])["subcommands"]:
        return run(("simulate", subject), options)
    own = {*options_of(("simulate",)), "progress"}
    settings = {key: options.pop(key) for key in list(options) if key not in own}
    if settings and not isinstance(options.setdefault("set", {}), Mapping):
        raise InputError(f"give {next(iter(settings))}= within set=, or set= as a dict")
    if settings:
        options["set"] = {**options["set"], **settings}
    return run(("simulate",), _with_claims([subject] if subject is not None else [], options))


@command("correlate")
def correlate(table: k.Table, **options: Unpack[k.Correlate]) -> Result:
    """Scores how well each column of a table of runs predicts the target=."""
    return run(("correlate",), {"TABLE": table, **options})


@command("ref")
def ref(*given: Any, **options: Any) -> Result:
    """REF Complexity of a learner, in one of three ways.

    ref(estimator, X, y) fits clones of a scikit-learn estimator on real and on random labels.
    ref(table, target="y") trains genbound's own model on a table.
    ref(signal=log, noise=[log, ...]) reads the losses of your own trainings.
    """
    if given and hasattr(given[0], "fit") and not hasattr(given[0], "columns"):
        from ._estimators import ref_of_estimator

        return ref_of_estimator(*given, **options)
    if given and hasattr(type(given[0]), "named_parameters"):
        raise InputError("for a PyTorch model, use gb.torch.ref(make_model, train, dataset)")
    return run(("ref",), {"FILE": list(given) or None, **options})


@command("report")
def report(folder: str | os.PathLike[str], **options: Unpack[k.Report]) -> Result:
    """Merges a result folder's shards, and draws its tables, figures and report."""
    return run(("report",), {"DIR": folder, **options})


def doctor() -> Result:
    """Says what this machine offers genbound."""
    return run(("doctor",), {})


def _with_claims(chosen: Iterable[Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Sorts the positionals into IDs, and what stands for a claim file."""
    ids: list[Any] = []
    own: list[Any] = []
    files: list[Any] = []
    for group in chosen:
        members = list(group) if is_many(group) else [group]
        if not members:
            raise InputError("the list of claims is empty")
        for each in members:
            if callable(each) or (isinstance(each, str) and "[" in each):
                raise InputError("put a statement and its function in a gb.Claim, and give that")
            is_file = isinstance(each, os.PathLike) or str(each).endswith(".toml")
            (own if isinstance(each, Claim) else files if is_file else ids).append(each)
    sources = files + ([own] if own else []) + [options.get("claims")]
    sources = [source for source in sources if source is not None]
    if len(sources) > 1 or (own and ids):
        raise InputError("the claims of one call come from one place: Claims, a file, or built in")
    return {"ID": ids or None, **options, "claims": sources[0] if sources else None}
