"""What a model does to its input, as the list of PyTorch's functions that one call goes through."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from .._errors import InputError
from ._examples import tensors_in
from ._models import output_of, tensor_in, tensors_of

CASTS = {"to", "float", "double", "half", "bfloat16", "type", "type_as"}
TRANSPOSES = {"t", "T", "mT", "transpose", "permute", "contiguous", "clone"}
# They move numbers about, and change none.
MOVES = (
    CASTS
    | TRANSPOSES
    | {"view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "squeeze", "unsqueeze"}
    | {"getitem", "narrow", "chunk", "split", "unbind", "cat", "concat", "stack", "expand"}
    | {"detach", "data"}
)
SYNONYMS = {"radd": "add", "iadd": "add", "rmul": "mul", "rsub": "sub", "truediv": "div"}


def name_of_function(function: Any) -> str:
    name = getattr(function, "__name__", "")
    if name == "__get__":
        name = getattr(function.__self__, "__name__", "")
    name = name.strip("_")
    return SYNONYMS.get(name, name)


class Form(IntEnum):
    """Of a tensor that comes from parameters, and not from the input."""

    WHOLE = 0
    REARRANGED = 1
    COMPUTED = 2


@dataclass(eq=False)
class Learned:
    form: Form
    sources: list[torch.Tensor]


@dataclass(eq=False)
class Step:
    """A call of a function on something that comes from the input."""

    name: str
    function: Any = None
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    inputs: list["Step"] = field(default_factory=list)
    learned: list[Learned] = field(default_factory=list)
    # Tensors that come from neither the input nor the parameters.
    constants: int = 0
    follows_weights: bool = False
    output_dimensions: int = 0
    users: int = 0

    def argument(self, place: int, name: str, default: Any = None) -> Any:
        return self.args[place] if place < len(self.args) else self.kwargs.get(name, default)


class Trace(TorchFunctionMode):
    """`model` is a copy of `original`, whose tensors it must not reach."""

    def __init__(self, model: nn.Module, original: nn.Module, inputs: Any) -> None:
        super().__init__()
        self.steps: list[Step] = []
        # How often each parameter and buffer is read, by its id.
        self.reads: Counter[int] = Counter()
        self._origins: dict[int, Step | Learned] = {id(t): Step("") for t in tensors_in(inputs)}
        self._origins |= {id(p): Learned(Form.WHOLE, [p]) for p in model.parameters()}
        self._forbidden = {id(t) for t in tensors_of(original)}
        # An id is unique only while its tensor lives.
        self._alive: list[torch.Tensor] = []
        with self:
            self.output = output_of(model, inputs)
        last = self._origins.get(id(tensor_in(self.output)))
        self.last = last if isinstance(last, Step) else None
        if self.last is not None:
            self.last.users += 1

    def learned(self, tensor: object) -> Learned | None:
        origin = self._origins.get(id(tensor))
        return origin if isinstance(origin, Learned) else None

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        operands = list(tensors_in((args, kwargs)))
        if any(id(tensor) in self._forbidden for tensor in operands):
            raise InputError(
                "a copy of the model still uses the model's own tensors, through a closure or a "
                "global name; its forward must reach them through `self`"
            )
        result = function(*args, **kwargs)
        step = Step(name_of_function(function), function, args, kwargs)
        outputs = operands[:1] if step.name == "setitem" else list(tensors_in(result))
        if outputs and not self._changes_nothing(step, result):
            self._record(step, operands, outputs)
        return result

    @staticmethod
    def _changes_nothing(step: Step, result: object) -> bool:
        if not step.args or result is not step.args[0]:
            return False
        return step.name in MOVES or "dropout" in step.name

    def _record(
        self, step: Step, operands: list[torch.Tensor], outputs: list[torch.Tensor]
    ) -> None:
        if step.name in CASTS | {"view_as", "reshape_as"}:
            operands = operands[:1]
        origins = [self._origins.get(id(tensor)) for tensor in operands]
        step.inputs = [origin for origin in origins if isinstance(origin, Step)]
        step.learned = [origin for origin in origins if isinstance(origin, Learned)]
        step.constants = origins.count(None)
        sources = [source for each in step.learned for source in each.sources]
        origin: Step | Learned
        if step.inputs:
            origin = step
            step.follows_weights = any(i.follows_weights or i.learned for i in step.inputs)
            step.output_dimensions = outputs[0].dim()
            for earlier in step.inputs:
                earlier.users += 1
            self.reads.update(id(source) for source in sources)
            self.reads.update(id(t) for t, o in zip(operands, origins, strict=True) if o is None)
            self.steps.append(step)
        elif step.learned:
            keeps_matrix = step.name in CASTS | TRANSPOSES and operands[0].dim() <= 2
            form = Form.REARRANGED if step.name in MOVES else Form.COMPUTED
            forms = [Form.WHOLE if keeps_matrix else form, *(each.form for each in step.learned)]
            origin = Learned(max(forms), list({id(s): s for s in sources}.values()))
        else:
            return
        self._alive += outputs
        self._origins |= {id(tensor): origin for tensor in outputs}
