"""gb.torch.measures"""

import copy
import json
import math
import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import genbound as gb
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils import data

sys.path += [str(Path(__file__).parents[2] / folder) for folder in ("bench", "tests/deep")]
import golden  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::genbound.GenboundWarning")

X = torch.randn(64, 8, generator=torch.Generator().manual_seed(0))
Y = X[:, :3].argmax(1)
STEPS = {"steps_1", "steps_1_5"}
PATHS = {"path_norm", "path_norm_margin"}
SPECTRAL = {"spectral", "spectral_margin"}
NORMS = {"l2_norm", "l2_dist", "f_norm", "f_dist", "pb_i", "pb_o", "pb_m_i", "pb_m_o"}


@pytest.fixture(autouse=True)
def one_thread_and_a_seed():
    torch.set_num_threads(1)
    torch.manual_seed(0)


def trained(model, y=Y, loss=functional.cross_entropy):
    """Returns its initial state."""
    init = copy.deepcopy(model.state_dict())
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        loss(model(X), y).backward()
        optimizer.step()
    return init


def mlp(*middle, outputs=3):
    return nn.Sequential(
        nn.Linear(8, 24), *middle, nn.Linear(24, 24), nn.ReLU(), nn.Linear(24, outputs)
    )


def numbers(result):
    return {name: v for name, v in result["measures"].items() if isinstance(v, float | int)}


def nulls(result):
    found = {name for name, value in result["measures"].items() if value is None}
    assert all(result["measures"][name + "_reason"] for name in found)
    return found - STEPS


class Wrapped(nn.Module):
    def __init__(self, inner, after):
        super().__init__()
        self.inner, self.after = inner, after

    def forward(self, x):
        return self.after(self.inner(x))


class Calling(nn.Module):
    def __init__(self, function, **modules):
        super().__init__()
        self.function = function
        for name, module in modules.items():
            setattr(self, name, module)

    def forward(self, x):
        return self.function(self, x)


def save_checkpoint(state, path):
    header, payload = {}, b""
    for name, tensor in state.items():
        raw = tensor.float().numpy().tobytes()
        ends = [len(payload), len(payload) + len(raw)]
        header[name] = {"dtype": "F32", "shape": list(tensor.shape), "data_offsets": ends}
        payload += raw
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + payload)
    return path


def save_as_cifar(x, labels, folder):
    mean, deviation = np.array([[0.4914, 0.4822, 0.4465], [0.2023, 0.1994, 0.2010]])[
        ..., None, None
    ]
    pixels = np.rint((x.numpy() * deviation + mean) * 255).reshape(len(x), -1)
    records = np.column_stack([labels.numpy(), pixels]).astype(np.uint8)
    folder.mkdir()
    for number, part in enumerate(np.array_split(records, 5)):
        (folder / f"data_batch_{number + 1}.bin").write_bytes(part.tobytes())
    (folder / "test_batch.bin").write_bytes(records[:20].tobytes())
    return folder


@pytest.mark.parametrize("case", [0, 2], ids=["resnet8", "mlp"])
def test_on_genbounds_own_networks_it_equals_deep_measure(case, tmp_path):
    fixture = json.loads((Path(__file__).parents[1] / "fixtures/pytorch.json").read_text())
    known = fixture["measured"][case]
    model = golden.network(**known["flags"]).float()
    init = golden.network(**known["flags"], variant=1).state_dict()
    model.fc.weight.data = torch.tensor(known["last_weight"]).reshape(10, -1)
    model.fc.bias.data = torch.tensor(known["last_bias"])
    x, labels = golden.images(100, fixture["measured_size"])

    ours = gb.torch.measures(model, (x, labels), init, test=(x[:20], labels[:20]), threads=1)
    with pytest.warns(gb.GenboundWarning, match="has 65 training"):
        theirs = gb.deep.measure(
            save_checkpoint(model.state_dict(), tmp_path / "last.safetensors"),
            init=save_checkpoint(init, tmp_path / "first.safetensors"),
            data=save_as_cifar(x, labels, tmp_path / "data"),
            device="cpu",
            threads=1,
        )
    assert len(numbers(ours)) == 17 and list(ours["measures"]) == list(theirs["measures"])
    assert numbers(ours) == pytest.approx(numbers(theirs), rel=1e-4)
    assert numbers(ours) == pytest.approx(known["measures"], rel=1e-3)
    assert ours["layers"] == theirs["layers"] and ours.keys() == theirs.keys()
    for key in ("train_loss", "train_accuracy", "test_loss", "accuracy_gap"):
        assert ours[key] == pytest.approx(theirs[key], rel=1e-5)


def test_a_tanh_mlp_has_the_values_of_plain_pytorch_but_no_path_norm():
    model = mlp(nn.Tanh())
    first = copy.deepcopy(model)
    trained(model)
    result = gb.torch.measures(model, (X, Y), first, epoch_losses=[2, 1.2, 0.9], batch=8)
    # The sharpness is defined in fp32, which rounds a loss as small as this one.
    expected = {"asam_sharpness": golden.adaptive_sharpness(model, X, Y)}
    with torch.no_grad():
        expected |= golden.baselines(model.double(), first.double(), X.double(), Y)
    expected |= {"steps_1": 2 / 8, "steps_1_5": 1 / 8}
    assert nulls(result) == PATHS and "tanh" in result["measures"]["path_norm_reason"]
    for name in expected.keys() - PATHS:
        assert result["measures"][name] == pytest.approx(expected[name], rel=1e-4), name


def test_a_small_cnn_that_ends_in_log_softmax_has_the_values_of_plain_pytorch():
    body = nn.Sequential(
        *(nn.Unflatten(1, (2, 2, 2)), nn.Conv2d(2, 16, 3, padding=1), nn.BatchNorm2d(16, eps=0.1)),
        *(nn.ReLU(inplace=True), nn.MaxPool2d(2), nn.Flatten(), nn.Dropout(0.05)),
        *(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 3)),
    )
    first = copy.deepcopy(body)
    trained(body)
    model = Calling(lambda m, x: m.body(x.float()).log_softmax(1), body=body)
    result = gb.torch.measures(
        model, (X, Y), {f"body.{k}": v for k, v in first.state_dict().items()}
    )
    with torch.no_grad():
        plain = [Calling(lambda m, x: m.body(x), body=b).double() for b in (body, first)]
        expected = golden.baselines(*plain, X.double(), Y)
    assert not nulls(result)
    assert {name: result["measures"][name] for name in expected} == pytest.approx(
        expected, rel=1e-4
    )


def test_one_logit_is_that_of_class_one_against_zero():
    model, y = mlp(nn.ReLU(), outputs=1), (X[:, :1] > 0).float()
    init = trained(model, y, functional.binary_cross_entropy_with_logits)
    both = Wrapped(model, lambda z: functional.pad(z, (1, 0)))
    start = {f"inner.{name}": value for name, value in init.items()}
    one = gb.torch.measures(Wrapped(model, torch.squeeze), (X, y), start, batch=63)
    assert not nulls(one) and one["data"]["classes"] == 2
    assert numbers(one) == pytest.approx(numbers(gb.torch.measures(both, (X, y), start)), rel=1e-4)
    loss = functional.binary_cross_entropy_with_logits(model(X), y).item()
    assert one["train_loss"] == pytest.approx(loss, abs=1e-6)
    signs = gb.torch.measures(model, (X, 2 * y - 1), test=(X, 1 - 2 * y), measures="l2_norm")
    assert signs["train_loss"] == pytest.approx(loss, abs=1e-6)
    assert signs["test_accuracy"] == pytest.approx(1 - signs["train_accuracy"])


def tied():
    model = mlp(nn.ReLU(), nn.Linear(24, 24), nn.ReLU())
    model[4].weight = model[2].weight
    return model


def shared_before_norm(m, x):
    hidden = m.first(x)
    return m.last(m.last_hidden(m.norm(hidden) + hidden).relu())


def three_layers(function, **more):
    layers = dict(first=nn.Linear(8, 24), last_hidden=nn.Linear(24, 24), last=nn.Linear(24, 3))
    return Calling(function, **layers, **more)


def attention():
    encoder = nn.TransformerEncoderLayer(12, 2, 16, dropout=0, batch_first=True)
    return mlp(nn.Unflatten(1, (2, 12)), encoder, nn.Flatten())


def residual(m, x):
    hidden = m.first(x).relu()
    return m.last(sum([hidden, m.last_hidden(hidden).relu()]))


KINDS = {
    "folded": (lambda: mlp(nn.BatchNorm1d(24), nn.ReLU()), set(), None),
    "residual": (lambda: three_layers(residual), set(), None),
    "gelu": (lambda: mlp(nn.GELU()), PATHS, None),
    "tied": (tied, SPECTRAL, None),
    "layer norm": (lambda: mlp(nn.LayerNorm(24)), PATHS | SPECTRAL, None),
    "attention": (attention, PATHS | SPECTRAL, None),
    "norm after relu": (lambda: mlp(nn.ReLU(True), nn.BatchNorm1d(24)), PATHS | SPECTRAL, "'2'"),
    "norm beside a shortcut": (
        lambda: three_layers(shared_before_norm, norm=nn.BatchNorm1d(24)),
        PATHS | SPECTRAL,
        "'norm' cannot be folded",
    ),
    "norm across another dimension": (
        lambda: nn.Sequential(
            *(nn.Unflatten(1, (4, 2)), nn.Linear(2, 4), nn.BatchNorm1d(4), nn.Flatten()),
            *(nn.Linear(16, 24), nn.ReLU(), nn.Linear(24, 3)),
        ),
        PATHS | SPECTRAL,
        "cannot be folded",
    ),
    "unused head": (lambda: three_layers(residual, aux=nn.Linear(4, 4)), SPECTRAL, "'aux.weight'"),
    "scaled input": (lambda: three_layers(lambda m, x: residual(m, (x - 1) / 2)), PATHS, None),
    "scaled output": (
        lambda: three_layers(lambda m, x: 2 * residual(m, x)),
        PATHS | SPECTRAL,
        None,
    ),
    "weight norm": (
        lambda: mlp(nn.ReLU(), nn.utils.weight_norm(nn.Linear(24, 24))),
        PATHS | SPECTRAL | NORMS | {"power_law_alpha"},
        None,
    ),
}
if hasattr(torch.jit, "script"):
    KINDS["script"] = (lambda: torch.jit.script(mlp(nn.ReLU())), PATHS | SPECTRAL, None)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_measure_that_does_not_apply_is_null_with_its_reason(kind):
    make, undefined, note = KINDS[kind]
    model = make()
    init = trained(model)
    if note is None:
        result = gb.torch.measures(model, (X, Y), init)
    else:
        with pytest.warns(gb.GenboundWarning, match=note):
            result = gb.torch.measures(model, (X, Y), init)
    assert nulls(result) == undefined
    loss = functional.cross_entropy(model.eval()(X), Y).item()
    assert result["train_loss"] == pytest.approx(loss, abs=1e-5)
    if kind not in ("folded", "weight norm"):
        squares = sum(p.square().sum().item() for p in model.parameters() if p.dim() > 1)
        assert result["measures"]["f_norm"] == pytest.approx(math.sqrt(squares / 64))


def test_dropout_that_stays_on_leaves_only_the_measures_of_weights():
    model = three_layers(lambda m, x: residual(m, functional.dropout(x, 0.3)))
    with pytest.warns(gb.GenboundWarning, match="random even in evaluation mode"):
        result = gb.torch.measures(model, (X, Y))
    assert numbers(result).keys() == {"l2_norm", "f_norm", "spectral", "power_law_alpha"}


class Rows(data.Dataset):
    def __init__(self, row):
        self.row = row

    def __len__(self):
        return len(X)

    def __getitem__(self, i):
        return self.row(i)


class Stream(data.IterableDataset):
    def __iter__(self):
        return zip(X, Y, strict=True)


def stacked(examples):
    return [torch.stack(part) for part in zip(*examples, strict=True)]


def sorting(examples):
    examples.sort(key=lambda example: float(example[0][-1]))
    return stacked(examples)


def mixing(examples):
    x, y = stacked(examples)
    return [0.7 * t + 0.3 * t.roll(1, 0) for t in (x, functional.one_hot(y, 3))]


@pytest.mark.parametrize("collate", [sorting, mixing])
def test_a_loader_that_parts_labels_from_their_places_is_refused(collate, monkeypatch):
    monkeypatch.setattr("genbound.torch._examples.READ_AT_ONCE", 8)
    by_class = data.TensorDataset(X, torch.arange(64) // 32)
    for dataset in (data.TensorDataset(X, Y), by_class):
        with pytest.raises(gb.InputError, match="collate_fn of dataset= sorts or mixes"):
            gb.torch.measures(mlp(), data.DataLoader(dataset, 10, collate_fn=collate))


class Masked(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x, mask=1):
        return self.inner(x * mask)


def test_a_dict_of_inputs_is_given_as_the_model_takes_it():
    def loss(model, row):
        return gb.torch.measures(model, Rows(row), measures="l2_norm")["train_loss"]

    inner, mask = mlp(), X > 0
    expected = pytest.approx(functional.cross_entropy(inner(X * mask), Y).item())
    assert loss(Masked(inner), lambda i: dict(mask=mask[i], x=X[i], y=Y[i], id=i)) == expected
    whole = Calling(lambda m, given: m.inner(given["a"] * given["b"]), inner=inner)
    assert loss(whole, lambda i: (dict(a=X[i], b=mask[i]), Y[i])) == expected
    with pytest.raises(gb.InputError, match="'visible', which the model's forward does not take"):
        loss(Masked(inner), lambda i: dict(x=X[i], visible=mask[i], y=Y[i]))


def test_a_model_that_keeps_its_activations_is_copied():
    def keeping(m, x):
        m.kept["last"] = [m.inner(x)]
        return m.kept["last"][0]

    model = Calling(keeping, inner=mlp(), kept={})
    last = model(X)
    assert "l2_norm" in numbers(gb.torch.measures(model, (X, Y), measures="l2_norm"))
    assert model.kept["last"][0] is last


def test_the_form_of_the_data_and_of_the_output_changes_nothing(monkeypatch):
    model = Wrapped(mlp(nn.ReLU()), lambda z: z)
    init = trained(model)
    expected = pytest.approx(numbers(gb.torch.measures(model, (X, Y), init)), rel=1e-4)
    twice = data.TensorDataset(torch.cat([-X, X]), Y.repeat(2))
    for dataset in (
        (X.double().numpy(), Y.numpy()),
        (X.tolist(), Y.tolist()),
        (X, functional.one_hot(Y).float()),
        data.DataLoader(data.TensorDataset(X, Y), 10, shuffle=True, drop_last=True),
        data.DataLoader(twice, 9, sampler=data.SubsetRandomSampler(range(64, 128))),
        data.DataLoader(Stream(), 50),
        data.Subset(twice, range(64, 128)),
        Rows(lambda i: {"pixels": X[i].numpy(), "label": int(Y[i])}),
        Rows(lambda i: {"id": i, "pixels": X[i], "label": Y[i], "path": f"{i}.png"}),
        data.DataLoader(Rows(lambda i: (X[i], Y[i])), 10, collate_fn=stacked),
    ):
        assert numbers(gb.torch.measures(model, dataset, init)) == expected
    for after in (lambda z: SimpleNamespace(logits=z), lambda z: {"logits": z[..., None]}):
        assert numbers(gb.torch.measures(Wrapped(model.inner, after), (X, Y), init)) == expected
    with torch.inference_mode():
        assert numbers(gb.torch.measures(model, (X.clone(), Y), init)) == expected
    for same in (copy.deepcopy(model).double(), copy.deepcopy(model).requires_grad_(False)):
        assert numbers(gb.torch.measures(same, (X, Y), init)) == expected
    wrapped = {f"module.{name}": value for name, value in init.items()}
    assert numbers(gb.torch.measures(nn.DataParallel(model), (X, Y), wrapped)) == expected

    rounded = numbers(gb.torch.measures(model.bfloat16(), (X, Y), init))
    assert rounded == numbers(gb.torch.measures(model.float(), (X, Y), init))

    noisy = Rows(lambda i: (X[i] + 0.01 * torch.randn(8), Y[i]))
    with pytest.warns(gb.GenboundWarning, match="augments"):
        kept = numbers(gb.torch.measures(model, noisy, init))
        monkeypatch.setattr("genbound.torch._examples.MOST_BYTES_KEPT", 0)
        assert numbers(gb.torch.measures(model, noisy, init)) == kept


def everything_of(model):
    return (
        {name: tensor.tolist() for name, tensor in model.state_dict().items()},
        [
            (p.requires_grad, None if p.grad is None else p.grad.tolist())
            for p in model.parameters()
        ],
        [module.training for module in model.modules()],
        torch.get_rng_state().tolist(),
        np.random.get_state()[1].tolist(),
        random.getstate(),
        (torch.is_grad_enabled(), torch.get_num_threads(), X.tolist()),
    )


def failing_at(call, fail):
    calls = iter(range(1, 10**9))
    return lambda z: fail(z) if next(calls) == call else z


def interrupt(z):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    return z


@pytest.mark.parametrize(
    ("fail", "error"),
    [(None, None), (lambda z: 1 / 0, ZeroDivisionError), (interrupt, KeyboardInterrupt)],
)
def test_the_model_is_left_as_it_was(fail, error):
    inner = mlp(nn.BatchNorm1d(24), nn.ReLU(), nn.Dropout(0.1))
    trained(inner)
    inner[3].eval()
    inner[0].weight.requires_grad_(False).grad = None
    model = Wrapped(nn.Sequential(nn.ReLU(inplace=True), inner), failing_at(6 if fail else 0, fail))
    before = everything_of(model)
    if error is None:
        assert "asam_sharpness" in numbers(gb.torch.measures(model, (X, Y), threads=2))
    else:
        with pytest.raises(error):
            gb.torch.measures(model, (X, Y))
    assert everything_of(model) == before


def test_a_model_that_reaches_past_its_copy_is_refused_before_it_changes():
    inner = mlp(nn.BatchNorm1d(24))
    model = Calling(lambda _, x: inner(x), inner=inner)
    before = everything_of(model)
    with pytest.raises(gb.InputError, match="through a closure"):
        gb.torch.measures(model, (X, Y))
    assert everything_of(model) == before


def test_two_threads_may_measure_one_model():
    model = mlp(nn.BatchNorm1d(24), nn.ReLU())
    trained(model)

    def measured(seed):
        return numbers(gb.torch.measures(model, (X, Y), seed=seed))

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(measured, [1, 2]))
    assert together == [measured(1), measured(2)] and together[0] != together[1]


@pytest.mark.parametrize(
    ("after", "dataset", "options", "message"),
    [
        (lambda z: z * math.nan, (X, Y), {}, "training example 0 are NaN"),
        (lambda z: z.T, (X, Y), {}, r"for 4 it returns the shape \(3, 4\)"),
        (lambda z: z.sum(), (X, Y), {}, "a row of logits for each"),
        (failing_at(3, lambda z: z[:, :2]), (X, Y), {}, "gave 3 for each before"),
        (lambda z: (z, z), (X, Y), {}, "returns a tuple"),
        (lambda z: z.argmax(1), (X, Y), {}, "returns torch.int64"),
        (lambda z: z.softmax(1), (X, Y), {}, "ends in softmax"),
        (lambda z: z.log_softmax(1).exp(), (X, Y), {}, "ends in softmax"),
        (lambda z: z[:, :1].sigmoid().squeeze(1), (X, Y % 2), {}, "ends in sigmoid"),
        (None, (X, Y + 1), {}, "has the label 3, but the model gives 3 logits"),
        (None, (X, X[:, 0]), {}, "must be classes"),
        (None, (X, Y[1:]), {}, "a label for each input"),
        (None, (X[:0], Y[:0]), {}, "no examples"),
        (None, X, {}, "must be a Dataset"),
        (None, data.TensorDataset(X, Y, Y), {}, "it is 3 long"),
        (None, (X, Y), {"init": {}}, "init= has no 'inner.0.weight'"),
        (None, (X, Y), {"init": {"inner.0.weight": X}}, r"\(64, 8\) in init="),
        (None, (X, Y), {"measures": "l2_nrom"}, "did you mean 'l2_norm'"),
        (None, (X, Y), {"epoch_losses": [1.0]}, "epoch_losses= needs batch="),
        (None, (X, Y), {"train_size": 65}, "only 64"),
        (None, (X, Y), {"seed": -1}, "seed= is -1"),
    ],
)
def test_bad_input_is_named(after, dataset, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.torch.measures(Wrapped(mlp(), after or nn.Identity()), dataset, **options)


def test_weights_that_diverged_or_were_not_copied_are_named():
    model = mlp()
    with pytest.warns(gb.GenboundWarning, match="shares its tensors"):
        gb.torch.measures(model, (X, Y), model.state_dict(), measures="l2_dist")
    model[1].bias.data[2] = math.inf
    with pytest.raises(gb.InputError, match=r"'1\.bias' of the model holds inf"):
        gb.torch.measures(model, (X, Y))


def test_a_result_is_saved_with_its_report(tmp_path):
    model = mlp(nn.Tanh())
    result = gb.torch.measures(model, (X, Y), measures=["path_norm", "l2_norm"], out=tmp_path / "a")
    assert list(result["measures"]) == ["l2_norm", "path_norm", "path_norm_reason"]
    for folder in (tmp_path / "a", result.save(tmp_path / "b")):
        assert json.loads((folder / "result.json").read_text()) == result
        assert "the model has tanh" in (folder / "report.html").read_text()
    with pytest.raises(gb.InputError, match="different run; choose another folder with out="):
        gb.torch.measures(mlp(nn.Tanh()), (X, Y), measures=["path_norm", "l2_norm"], out=folder)
