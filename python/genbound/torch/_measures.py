"""gb.torch.measures"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import torch
from torch import nn

from .. import _core, _foreign
from .._call import Front, Progress, warn
from .._errors import InputError
from .._result import Result
from . import _chance, _models
from ._examples import Examples, generators_of
from ._network import Network


def _state_of(init: Any, model: nn.Module) -> Mapping[str, Any] | None:
    if init is None:
        return None
    state = init.state_dict() if isinstance(init, nn.Module) else init
    if not isinstance(state, Mapping):
        raise InputError(f"init= must be a state_dict or a model; it is a {type(init).__name__}")
    trained = (p for p in model.parameters() if p.requires_grad)
    if _models.memory_of(state.values()) & _models.memory_of(trained):
        warn(
            "init= shares its tensors with the model, so they were trained with it and have not "
            "moved from it. Keep copy.deepcopy(model.state_dict()) before training"
        )
    return state


def _description(model: nn.Module, network: Network, train: Examples, call: str) -> str:
    notes = network.structure.notes
    if train.is_augmented:
        notes = [*notes, "the data set augments its examples, and one draw of each is measured"]
    device = {
        "kind": network.like.device.type,
        "name": str(network.like.device),
        "software": f"PyTorch {torch.__version__}",
        "precision": "fp64" if network.like.dtype == torch.float64 else "fp32",
    }
    return json.dumps(
        {
            "call": call,
            "name": _models.name_of(model),
            "data_name": train.name,
            "device": device,
            "inapplicable": network.structure.inapplicable,
            "notes": notes,
        }
    )


def measures(
    model: nn.Module,
    dataset: Any,
    init: Mapping[str, Any] | nn.Module | None = None,
    *,
    test: Any = None,
    measures: str | Iterable[str] | None = None,
    loss: Literal["cross-entropy", "mse"] | None = None,
    train_size: int | None = None,
    batch: int | None = None,
    epoch_losses: Iterable[float] | None = None,
    seed: int = 1,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Result:
    """The measures of `deep measure`, for a classifier that was trained on `dataset`.

    The model returns logits: a row for each example, one logit for two classes, or an object with
    `logits`. A copy of it is run. A measure that does not apply to it is None, beside its reason.

    init: its `state_dict` from before training, for the distances.
    test: held-out examples, for `test_accuracy` and `accuracy_gap`.
    measures: names such as ["l2_norm", "asam_sharpness"]. The pb_ ones take nearly all the time.
    loss: what it was trained by (default "cross-entropy").
    train_size: use only the first so many examples.
    batch: examples that are run at once (default: a DataLoader's, or 128).
    epoch_losses: each epoch's mean training loss, for the steps. `batch` must be the training's.
    """
    if not isinstance(model, nn.Module):
        raise InputError(f"model= must be a torch.nn.Module; it is a {type(model).__name__}")
    seed = _foreign.whole_number(seed, "seed", 0)
    if train_size is not None:
        train_size = _foreign.whole_number(train_size, "train_size", 1)
    if batch is None and isinstance(dataset, torch.utils.data.DataLoader):
        batch = getattr(dataset.batch_sampler, "batch_size", None)
    keywords: dict[str, Any] = dict(measures=measures, loss=loss, batch=batch)
    keywords |= dict(epoch_losses=epoch_losses, seed=seed, threads=threads, out=out)
    given = _foreign.arguments(keywords)
    objects = [_models.name_of(model), "dataset", *["init"] * (init is not None)]
    call = _foreign.call_text("torch.measures", objects, {**keywords, "train_size": train_size})

    with _chance.seeded(seed), _chance.kept(generators_of(dataset) + generators_of(test)):
        train = Examples(dataset, "dataset", seed, train_size)
        held_out = None if test is None else Examples(test, "test", seed)
        model = _models.unwrapped(model)
        network = Network(model, train, held_out, _state_of(init, model))
        description = _description(model, network, train, call)
        with Front(_foreign.as_flags(keywords), progress) as front:
            return Result(_core.measure_network(network, description, given, front), front)
