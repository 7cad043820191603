"""What a trace says of a model: its matrices, its batch norms, and which measures apply to it."""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from ._trace import MOVES, Form, Step, Trace

NORMS = ("l2_norm", "l2_dist", "f_norm", "f_dist", "pb_i", "pb_o", "pb_m_i", "pb_m_o")
SPECTRAL = ("spectral", "spectral_margin")
PATHS = ("path_norm", "path_norm_margin")
FLATNESS = ("pb_flatness", "pb_m_flatness")
# All that need the same logits from the same input.
OF_LOGITS = (
    *("inv_margin", "spectral_margin", "asam_sharpness", "pb_i", "pb_o", "pb_m_i", "pb_m_o"),
    *PATHS,
    *FLATNESS,
)

SCRIPTED = getattr(torch.jit, "ScriptModule", ())
# Each takes its matrix second, with a row for each output.
LAYERS = {"linear", "conv1d", "conv2d", "conv3d"}
PRODUCTS = {"matmul", "mm", "addmm"}
TAKE_A_MATRIX = LAYERS | {"embedding", "embedding_bag"} | {f"conv_transpose{d}d" for d in "123"}
TAKE_MATRICES = PRODUCTS | {"bmm", "einsum", "bilinear", "multi_head_attention_forward"}
TAKE_MATRICES |= {"lstm", "gru", "rnn_tanh", "rnn_relu"}
POOLS = {"mean", "sum", "max", "amax"} | {
    f"{adaptive}{kind}_pool{d}d"
    for adaptive in ("", "adaptive_")
    for kind in ("max", "avg")
    for d in "123"
}
# Each is the identity on numbers that are not negative.
RECTIFIERS = {"relu", "leaky_relu"}
ACTIVATIONS = RECTIFIERS | {"tanh", "sigmoid", "gelu", "silu", "elu", "selu", "celu", "softplus"}
ACTIVATIONS |= {"relu6", "hardtanh", "hardswish", "hardsigmoid", "mish", "prelu", "softsign"}
IN_WORDS = {
    "batch_norm": "a batch norm that cannot be folded",
    "multi_head_attention_forward": "attention",
    "scaled_dot_product_attention": "attention",
    "matmul": "a product that is not a layer's",
    "mul": "a product that is not a layer's",
    "div": "a division",
    "sub": "a subtraction",
    "add": "a sum with a constant, a factor or a computed term",
}


@dataclass
class Pair:
    """A layer, and the batch norm that alone takes its output."""

    filter: torch.Tensor
    bias: torch.Tensor | None
    gamma: torch.Tensor
    beta: torch.Tensor
    running_mean: torch.Tensor
    running_variance: torch.Tensor
    epsilon: float


class Structure:
    """A function that it does not know is taken to rule out the measures that it might."""

    def __init__(self, model: nn.Module, trace: Trace) -> None:
        self._trace = trace
        self._names = {id(t): name for name, t in model.named_parameters()}
        self._buffers = {id(t): name for name, t in model.named_buffers()}
        self._is_opaque = any(isinstance(m, SCRIPTED) for m in model.modules())
        norms = [step for step in trace.steps if step.name == "batch_norm"]
        self._folded = {step: pair for step in norms if (pair := self._pair_at(step))}
        self._unfolded = [step for step in norms if step not in self._folded]
        self.pairs = list(self._folded.values())
        self.matrices = self._matrices_of(model)
        self.inapplicable: dict[str, str] = {}
        self.notes: list[str] = []

        self._judge_weights()
        self._judge_layers()
        self._note_norms()

    def rule_out(self, measures: tuple[str, ...], reason: str) -> None:
        for measure in measures:
            self.inapplicable.setdefault(measure, reason)

    def _pair_at(self, norm: Step) -> Pair | None:
        layer = norm.inputs[0]
        if norm.function is not functional.batch_norm or norm.argument(5, "training"):
            return None
        if self._is_opaque or layer.name not in LAYERS or layer.users != 1:
            return None
        matrix, bias = layer.argument(1, "weight"), layer.argument(2, "bias")
        gamma, beta = norm.argument(3, "weight"), norm.argument(4, "bias")
        mean, variance = norm.argument(1, "running_mean"), norm.argument(2, "running_var")
        parameters = [matrix, gamma, beta] if bias is None else [matrix, gamma, beta, bias]
        folds = (
            all(id(t) in self._names for t in parameters)
            and all(id(t) in self._buffers for t in (mean, variance))
            and all(self._trace.reads[id(t)] == 1 for t in (*parameters, mean, variance))
            # Otherwise the batch norm's channels are not the layer's.
            and layer.output_dimensions == matrix.dim()
        )
        epsilon = norm.argument(7, "eps", 1e-5)
        return Pair(matrix, bias, gamma, beta, mean, variance, epsilon) if folds else None

    def _weights_of(self, step: Step) -> list[tuple[Form, torch.Tensor]]:
        """The parameters that it multiplies by, and the form in which it gets them."""
        taken = step.learned if step.name in TAKE_MATRICES else []
        if step.name in TAKE_A_MATRIX and (one := self._trace.learned(step.argument(1, "weight"))):
            taken = [one]
        return [(each.form, t) for each in taken for t in each.sources if t.dim() > 1]

    def _matrices_of(self, model: nn.Module) -> list[torch.Tensor]:
        """What multiplies, and whatever else has two rows and two columns and is no norm's."""
        steps = self._trace.steps
        multiplied = {id(t) for step in steps for _, t in self._weights_of(step)}
        multiplied |= {id(m.weight) for m in model.modules() if isinstance(m, nn.Linear)}
        of_norms = {
            id(t) for s in steps if "norm" in s.name for each in s.learned for t in each.sources
        }

        def is_matrix(name: str, t: torch.Tensor) -> bool:
            if t.dim() < 2 or t.numel() == 0:
                return False
            if id(t) in multiplied or (self._is_opaque and name.endswith("weight")):
                return True
            return id(t) not in of_norms and 1 < len(t) < t.numel()

        return [t for name, t in model.named_parameters() if is_matrix(name, t)]

    def _judge_weights(self) -> None:
        if self._is_opaque:
            reason = "the layers of a TorchScript module cannot be seen; give the plain model"
            self.rule_out((*SPECTRAL, *PATHS), reason)
            if any(name.endswith("running_var") for name in self._buffers.values()):
                self.rule_out((*NORMS, *FLATNESS, "asam_sharpness"), reason)
            return
        for step in self._trace.steps:
            for form, t in self._weights_of(step):
                if form == Form.COMPUTED:
                    self.rule_out(
                        (*NORMS, *SPECTRAL, *PATHS, "power_law_alpha"),
                        f"a layer's matrix is computed from '{self._names[id(t)]}', as by weight "
                        "norm or pruning, so the parameters are not its weights",
                    )

    def _judge_layers(self) -> None:
        if self._trace.last is None:
            self.rule_out((*SPECTRAL, *PATHS), "its output cannot be traced back to its input")
        for step in self._trace.steps:
            what = IN_WORDS.get(step.name, step.name)
            if not self._keeps_paths(step):
                reason = f"it is defined for linear layers and ReLU, and the model has {what}"
                self.rule_out(PATHS, reason)
            if not self._keeps_product(step):
                reason = (
                    f"it is defined for linear layers and activations, and the model has {what}"
                )
                self.rule_out(SPECTRAL, reason)
        unused = [self._names[id(t)] for t in self.matrices if self._trace.reads[id(t)] == 0]
        if unused and not self._is_opaque:
            self.rule_out(SPECTRAL, f"'{unused[0]}' is no layer that the input passes through")
            self.notes.append(
                f"the norms count {_listed(unused)}, which the input was not seen to meet"
            )
        for t in self.matrices:
            if self._trace.reads[id(t)] > 1:
                self.rule_out(SPECTRAL, f"'{self._names[id(t)]}' is used more than once")

    def _is_layer(self, step: Step) -> bool:
        """One input times one whole matrix, and perhaps a bias."""
        return (
            len(step.inputs) == 1
            and len(self._weights_of(step)) == 1
            and all(each.form == Form.WHOLE for each in step.learned)
            and not {"alpha", "beta"} & step.kwargs.keys()
        )

    def _is_last_log_softmax(self, step: Step) -> bool:
        """It shifts an example's logits all alike, which no measure sees."""
        last = self._trace.last
        while last is not None and last.name in MOVES:
            last = last.inputs[0]
        return step is last and step.name == "log_softmax"

    def _keeps_paths(self, step: Step) -> bool:
        """Whether, on squared parameters, it sums the squared weights of the paths through it."""
        if step in self._folded or self._is_last_log_softmax(step):
            return True
        if step.constants and step.name != "getitem":
            return False
        if step.name in LAYERS | PRODUCTS:
            return self._is_layer(step)
        if any(each.form == Form.COMPUTED for each in step.learned):
            return False
        if step.name == "add":
            numbers = [a for a in step.args if not isinstance(a, torch.Tensor)]
            return not any(numbers) and step.kwargs.get("alpha", 1) == 1
        if step.name == "pad":
            return not step.argument(3, "value")
        if "dropout" in step.name:
            return True
        return step.name in MOVES | POOLS | RECTIFIERS

    def _keeps_product(self, step: Step) -> bool:
        """Whether it is a layer, or stretches its input by no more than a small constant."""
        if step.name == "embedding":
            return self._is_layer(step)
        normalises_input = (
            step.name in ("add", "sub", "mul", "div")
            and len(step.inputs) == 1
            and not (step.follows_weights or step.learned)
        )
        return normalises_input or step.name in ACTIVATIONS or self._keeps_paths(step)

    def _note_norms(self) -> None:
        names = [
            self._buffers.get(id(step.argument(1, "running_mean")))
            or self._names.get(id(step.argument(3, "weight")), "")
            for step in self._unfolded
        ]
        if names:
            which = _listed([name.rpartition(".")[0] or "?" for name in names])
            self.notes.append(
                f"batch norm {which} cannot be folded into a layer, so its scale is in no norm"
            )
        if any(step.argument(5, "training") for step in self._unfolded):
            self.notes.append(
                "a batch norm has no running statistics, so batch= changes the logits"
            )


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return f"'{names[0]}'" + (f" and {len(names) - 1} more" if len(names) > 1 else "")
