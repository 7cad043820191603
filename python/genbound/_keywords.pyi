"""The keywords of each command. scripts/keyword_stubs.py writes this file."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from ._claim import Claim

Path: TypeAlias = str | PathLike[str]
# A path, a DataFrame, a dict of arrays, a list of records, or one array.
Table: TypeAlias = Any
Number: TypeAlias = float | Iterable[float] | str
Text: TypeAlias = str | Iterable[str]
Pairs: TypeAlias = Mapping[str, Any] | Text

class Common(TypedDict, total=False):
    progress: Callable[[str, float], object] | None

class Claims(Common, total=False):
    claims: Path | Claim | Iterable[Claim] | None

class Verify(Common, total=False):
    claims: Path | Claim | Iterable[Claim] | None
    all: bool | None
    preset: Text | None
    set: Pairs | None
    alpha: Number | None
    max_trials: Number | None
    rare: bool | None
    shard: Text | None
    samples: Table | None
    statement: Text | None
    range: Pairs | None
    data: Table | None
    target: Text | None
    features: Text | None
    ignore: Text | None
    match_case: bool | None
    decimal: Text | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class Falsify(Common, total=False):
    claims: Path | Claim | Iterable[Claim] | None
    evaluations: Number | None
    budget: Number | None
    alpha: Number | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class Report(Common, total=False):
    out: Path | None

class Correlate(Common, total=False):
    target: Text | None
    where: Pairs | None
    measures: Text | None
    control: Text | None
    against: Text | None
    group_by: Text | None
    axes: Text | None
    average_seeds: bool | None
    test_size: Number | None
    resamples: Number | None
    match_case: bool | None
    decimal: Text | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class RetrainPlan(Common, total=False):
    n: Number | None
    epsilon: Number | None
    delta: Number | None
    power: Number | None
    range: Number | None
    disagreement: Number | None
    log_hypotheses: Number | None
    out: Path | None

class RetrainMonitor(Common, total=False):
    baseline: Number | None
    reference: Table | None
    column: Text | None
    deployed: Text | None
    candidate: Text | None
    label: Text | None
    match_case: bool | None
    correct: bool | None
    skip_missing: bool | None
    test: Text | None
    margin: Number | None
    min: Number | None
    max: Number | None
    delta: Number | None
    restart_every: Number | None
    alarm_only: bool | None
    decimal: Text | None
    out: Path | None

class DeepTrain(Common, total=False):
    dataset: Text | None
    model: Text | None
    width: Number | None
    epochs: Number | None
    batch: Number | None
    lr: Number | None
    momentum: Number | None
    weight_decay: Number | None
    dropout: Number | None
    optimizer: Text | None
    schedule: Text | None
    loss: Text | None
    augment: bool | None
    shuffle: bool | None
    train_size: Number | None
    label_noise: Number | None
    noise_repeats: Number | None
    noise_epochs: Number | None
    initial_loss: Text | None
    measures: Text | None
    precision: Text | None
    init: Path | None
    data: Path | None
    device: Text | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class DeepSweep(Common, total=False):
    keep_weights: bool | None
    data: Path | None
    device: Text | None
    shard: Text | None
    dry_run: bool | None
    set: Pairs | None
    dataset: Text | None
    model: Text | None
    width: Number | None
    epochs: Number | None
    batch: Number | None
    lr: Number | None
    momentum: Number | None
    weight_decay: Number | None
    dropout: Number | None
    optimizer: Text | None
    schedule: Text | None
    loss: Text | None
    augment: bool | None
    shuffle: bool | None
    train_size: Number | None
    label_noise: Number | None
    noise_repeats: Number | None
    noise_epochs: Number | None
    initial_loss: Text | None
    measures: Text | None
    precision: Text | None
    init: Path | None
    first_share: Number | None
    parts: Number | None
    micro_batch: Number | None
    test_size: Number | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class DeepOnline(Common, total=False):
    data: Path | None
    device: Text | None
    shard: Text | None
    dry_run: bool | None
    set: Pairs | None
    dataset: Text | None
    model: Text | None
    width: Number | None
    epochs: Number | None
    batch: Number | None
    lr: Number | None
    momentum: Number | None
    weight_decay: Number | None
    dropout: Number | None
    optimizer: Text | None
    schedule: Text | None
    loss: Text | None
    augment: bool | None
    shuffle: bool | None
    train_size: Number | None
    label_noise: Number | None
    precision: Text | None
    init: Path | None
    first_share: Number | None
    parts: Number | None
    micro_batch: Number | None
    test_size: Number | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class DeepMeasure(Common, total=False):
    init: Path | None
    weights_only: bool | None
    measures: Text | None
    model: Text | None
    width: Number | None
    precision: Text | None
    data: Path | None
    device: Text | None
    dataset: Text | None
    batch: Number | None
    loss: Text | None
    train_size: Number | None
    label_noise: Number | None
    seed: Number | None
    threads: Number | None
    out: Path | None

class DeepFetch(Common, total=False):
    data: Path | None
    url: Text | None
    checksum: Text | None

class DeepSelftest(Common, total=False):
    device: Text | None
    short: bool | None
    large: bool | None
    threads: Number | None
