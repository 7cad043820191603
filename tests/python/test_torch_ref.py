"""gb.torch.ref"""

import copy
import json
import math
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import genbound as gb
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils import data

pytestmark = pytest.mark.filterwarnings("error::genbound.GenboundWarning")

X = torch.randn(120, 6, generator=torch.Generator().manual_seed(0))
Y = X[:, :3].argmax(1)


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def make_model(outputs=3):
    return nn.Sequential(nn.Linear(6, 12), nn.Tanh(), nn.Dropout(0.1), nn.Linear(12, outputs))


def descend(model, x, y, loss=functional.cross_entropy, steps=25, rate=0.5):
    optimizer = torch.optim.SGD(model.parameters(), rate)
    for _ in range(steps):
        optimizer.zero_grad()
        loss(model(x), y).backward()
        optimizer.step()


def on_pair(model, pair):
    descend(model, *pair)


def test_it_is_ref_of_the_logs_of_the_same_trainings(tmp_path):
    starts, logs = [], []

    def logging(model, pair):
        def loss():
            return functional.cross_entropy(copy.deepcopy(model).eval()(pair[0]), pair[1]).item()

        assert model.training
        starts.append((model[0].weight.tolist(), torch.rand(1).item()))
        before = loss()
        on_pair(model, pair)
        logs.append({"step": [0, 25], "loss": [before, loss()]})

    def unseeded():
        model = make_model()
        model[0].weight.data += torch.tensor(
            np.random.default_rng().normal(0, 0.01, (12, 6))
        ).float()
        return model

    state = torch.get_rng_state()
    result = gb.torch.ref(unseeded, logging, (X, Y), out=tmp_path)
    assert torch.equal(state, torch.get_rng_state())
    assert len(starts) == 4 and all(start == starts[0] for start in starts)
    logged = gb.ref(signal=logs[0], noise=logs[1:], first_is_initial=True)
    for key in ("ref", "ref_interval", "ref_no_init", "ref_no_signal", "train_loss", "noise_loss"):
        assert result[key] == pytest.approx(logged[key], rel=1e-5), key
    assert result["ref"] < 0.5 and not result["noise_memorised"]

    assert json.loads((tmp_path / "result.json").read_text()) == result
    assert "gb.torch.ref(" in (tmp_path / "report.html").read_text()
    assert result.init["0.weight"].tolist() == starts[0][0]
    measured = gb.torch.measures(result.model, (X, Y), result.init, measures="l2_dist")
    assert measured["train_loss"] == pytest.approx(result["train_loss"], rel=1e-5)
    assert measured["train_accuracy"] == pytest.approx(result["train_accuracy"])


class Pictures(data.Dataset):
    """Laid out as torchvision's data sets are."""

    classes = ("a", "b", "c")

    def __init__(self):
        self.data, self.targets = X.numpy(), Y.tolist()
        self.samples = [(f"{i}.png", label) for i, label in enumerate(self.targets)]

    def __len__(self):
        return len(self.data)

    def __getitem__(self, i):
        return self.data[i], self.targets[i]

    def everything(self):
        return X, Y


class Stream(data.IterableDataset):
    def __iter__(self):
        return ({"x": x, "label": y} for x, y in zip(X, Y, strict=True))


def whole(dataset):
    return next(iter(data.DataLoader(dataset, len(X))))


def joined(loader):
    x, y = map(torch.cat, zip(*loader, strict=True))
    order = (X[:, None] == x).all(2).int().argmax(1)
    return x[order], y[order]


def spoiling(pair):
    kept = pair[0].clone(), pair[1].clone()
    pair[0].zero_(), pair[1].zero_()
    return kept


TWICE = data.TensorDataset(torch.cat([-X, X]), Y.repeat(2))
OWN = torch.Generator().manual_seed(5)
FORMS = {
    "arrays": ((X.numpy(), Y.numpy()), lambda d: map(torch.from_numpy, d)),
    "written to": ((X, Y), spoiling),
    "one-hot": ((X, functional.one_hot(Y).float()), lambda d: d),
    "tensors": (data.TensorDataset(X, Y), lambda d: d.tensors),
    "slice of a subset": (data.Subset(TWICE, range(120, 240)), lambda d: d[:]),
    "examples": (Pictures(), whole),
    "targets": (Pictures(), lambda d: (torch.tensor(d.data), torch.tensor(d.targets))),
    "list": (list(zip(X, Y, strict=True)), lambda d: whole(d[:])),
    "stream": (data.DataLoader(Stream(), 120), lambda d: next(iter(d)).values()),
    "loader": (data.DataLoader(Pictures(), 50, shuffle=True, generator=OWN), joined),
    "workers": (data.DataLoader(Pictures(), 50, num_workers=1, persistent_workers=True), joined),
    "sampler": (
        data.DataLoader(TWICE, 50, sampler=data.SubsetRandomSampler(range(120, 240))),
        joined,
    ),
    "dataset of a loader": (data.DataLoader(data.TensorDataset(X, Y)), lambda d: d.dataset.tensors),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_read_a_data_set_gets_the_random_labels(form):
    def ref(dataset, read):
        def train(model, given):
            descend(model.eval(), *read(given))

        return gb.torch.ref(make_model, train, dataset, noise_repeats=2)["ref"]

    before = OWN.get_state(), X.clone(), Y.clone()
    assert ref(*FORMS[form]) == pytest.approx(ref((X, Y), tuple), rel=1e-5)
    assert all(map(torch.equal, before, (OWN.get_state(), X, Y)))


@pytest.mark.parametrize(
    ("dataset", "read"),
    [
        (Pictures(), lambda d: d.samples),
        (Pictures(), lambda d: d.everything()),
        (data.Subset(Pictures(), range(50)), lambda d: d.dataset.targets),
    ],
)
def test_what_could_give_the_real_labels_away_is_hidden(dataset, read):
    with pytest.raises(AttributeError, match="could give away the real labels"):
        gb.torch.ref(make_model, lambda _, given: read(given), dataset)


def test_a_loop_that_ignores_its_arguments_is_found_out():
    with pytest.raises(gb.InputError, match="same weights on random labels"):
        gb.torch.ref(make_model, lambda model, _: descend(model, X, Y), (X, Y))
    steps = iter([25, 26])
    with pytest.warns(gb.GenboundWarning, match="may have used the real ones"):
        gb.torch.ref(make_model, lambda m, _: descend(m, X, Y, steps=next(steps)), (X, Y), 1)
    with pytest.warns(gb.GenboundWarning, match="left the model's weights as they were"):
        gb.torch.ref(make_model, lambda _, pair: on_pair(make_model(), pair), (X, Y))


def test_real_labels_are_suspected_even_if_they_are_hard_to_fit():
    draws = torch.Generator().manual_seed(1)
    x = torch.randn(1000, 6, generator=draws)
    y = (x[:, :3] + torch.randn(1000, 3, generator=draws)).argmax(1)
    honest = gb.torch.ref(make_model, on_pair, (x, y))
    assert honest["ref_no_noise"] > 0.6
    steps = iter([25, 26])
    with pytest.warns(gb.GenboundWarning, match="may have used the real ones"):
        gb.torch.ref(make_model, lambda m, _: descend(m, x, y, steps=next(steps)), (x, y), 1)


def test_initial_weights_that_suit_the_real_labels_raise_no_suspicion():
    def lucky():
        model = nn.Linear(6, 1)
        model.weight.data, model.bias.data = torch.eye(6)[:1].clone(), torch.zeros(1)
        return model

    def briefly(model, pair):
        descend(model, *pair, functional.mse_loss, steps=3, rate=0.05)

    x = torch.randn(3000, 6, generator=torch.Generator().manual_seed(1))
    assert gb.torch.ref(lucky, briefly, (x, x[:, :1] + 1), 1)["ref"] < 1


def test_a_loop_that_changes_its_inputs_or_its_data_set_is_told():
    def scaling(model, pair):
        descend(model, (pair[0] - 100) / 10, pair[1])

    with pytest.warns(gb.GenboundWarning, match="blind guess has 1.1.*scaling"):
        gb.torch.ref(make_model, scaling, (100 + 10 * X, Y), 1)
    with pytest.raises(RuntimeError) as raised:
        gb.torch.ref(make_model, on_pair, (X.view(-1, 2, 3), Y))
    assert sys.version_info < (3, 11) or "flattening" in raised.value.__notes__[0]
    with pytest.raises(AttributeError, match=r"cannot set dataset\.targets"):
        gb.torch.ref(make_model, lambda _, given: setattr(given, "targets", Y), Pictures())


def test_pretrained_vectors_are_not_trained_in_place():
    vectors, words = X.clone(), torch.arange(len(X))

    def make():
        return nn.Sequential(nn.Embedding.from_pretrained(vectors, freeze=False), nn.Linear(6, 3))

    result = gb.torch.ref(make, on_pair, (words, Y), 1)
    assert torch.equal(vectors, X)
    loss = functional.cross_entropy(result.model(words), Y).item()
    assert result["train_loss"] == pytest.approx(loss, rel=1e-5)


def test_a_lazy_model_is_copied_and_stays_lazy():
    model = nn.Sequential(nn.LazyLinear(8), nn.LazyBatchNorm1d(), nn.LazyLinear(3))
    assert gb.torch.ref(model, on_pair, (X, Y), 1)["ref"] < 0.5
    assert model[1].has_uninitialized_params()


def absolute(z, y):
    return (z[:, 0] - y).abs().mean()


def of_floats(z, y):
    return functional.cross_entropy(z, y.long())


def logistic(z, y):
    return functional.softplus(-y * z[:, 0]).mean()


def gaussian(z, y):
    return ((z[:, 0] - y) ** 2 * (-z[:, 1].abs()).exp() + z[:, 1].abs()).mean()


@pytest.mark.parametrize(
    ("outputs", "y", "by", "loss", "task"),
    [
        (1, X[:, 0], absolute, nn.L1Loss(), "regress"),
        (1, X[:, 0], absolute, functional.l1_loss, "regress"),
        (1, (3 * X[:, 0]).long(), absolute, absolute, "regress"),
        (2, X[:, 0], gaussian, gaussian, "regress"),
        (3, Y.float(), of_floats, of_floats, "classify"),
        (3, Y, of_floats, nn.CrossEntropyLoss(reduction="sum"), "classify"),
        (1, X[:, 0].sign(), logistic, "cross-entropy", "classify"),
    ],
)
def test_a_loss_that_is_given_is_the_mean_that_the_loop_finds(outputs, y, by, loss, task):
    result = gb.torch.ref(
        lambda: make_model(outputs), lambda m, d: descend(m, *d, by), (X, y), 1, loss=loss, batch=50
    )
    assert result["task"] == task
    assert result["train_loss"] == pytest.approx(by(result.model.eval()(X), y).item(), rel=1e-5)


def test_a_model_that_is_handed_out_again_is_copied():
    model = make_model()
    before = copy.deepcopy(model.state_dict())

    def returning(given, pair):
        other = copy.deepcopy(given)
        on_pair(other, pair)
        return other

    values = {
        gb.torch.ref(make, train, (X, Y), 1)["ref"]
        for make in (model, lambda: model, lambda: nn.Sequential(*model))
        for train in (on_pair, returning)
    }
    assert len(values) == 1
    assert all(torch.equal(value, before[name]) for name, value in model.state_dict().items())


def test_regression_has_the_random_labels_of_the_command():
    y = (4 + 2 * X[:, :1] + X[:, 1:2] ** 2).double()
    table = {f"x{i}": X[:, i].double().numpy() for i in range(6)} | {"y": y[:, 0].numpy()}
    result = gb.torch.ref(
        lambda: nn.LazyLinear(1).double(),
        lambda model, d: descend(model, *d.tensors, functional.mse_loss, steps=60, rate=0.3),
        data.TensorDataset(X.double(), y),
    )
    assert (result["task"], result["loss"]) == ("regress", "mse")
    expected = gb.ref(table, target="y", noise_repeats=3)["ref_no_init"]
    assert result["ref_no_init"] == pytest.approx(expected, rel=1e-5)


def test_one_logit_and_a_loss_of_ones_own_agree():
    def ref(make, by, **options):
        pair = X, (X[:, :1] > 0).float()
        return gb.torch.ref(make, lambda m, d: descend(m, *d, by), pair, 2, **options)

    def squashed():
        return make_model(1).append(nn.Sigmoid())

    logit = ref(lambda: make_model(1), functional.binary_cross_entropy_with_logits)
    own = ref(squashed, nn.BCELoss(), loss=nn.BCELoss())
    assert own["ref"] == pytest.approx(logit["ref"], rel=1e-4) and own["loss"] == "BCELoss"
    with pytest.raises(gb.InputError, match="ends in sigmoid.*give loss="):
        ref(squashed, nn.BCELoss())


def test_an_untrained_batch_norm_is_not_taken_for_memorising():
    def make():
        return nn.Sequential(nn.Linear(6, 8), nn.BatchNorm1d(8), nn.Linear(8, 3))

    def train(model, pair):
        assert model[1].num_batches_tracked == 0
        descend(model, *pair, steps=60, rate=0.1)
        assert model[1].num_batches_tracked == 60

    plain = gb.torch.ref(make, train, (1e4 * X, Y), 1, batch=119)
    by_batch = gb.torch.ref(make, train, (1e4 * X, Y), 1, initial_loss="batch")
    assert plain["ref_no_signal"] > 100 and not plain["noise_memorised"]
    assert by_batch["initial_loss"] == pytest.approx(math.log(3), abs=0.4)


def diverging(model, pair):
    model[0].weight.data.fill_(math.nan)


@pytest.mark.parametrize(
    ("make", "train", "y", "options", "message"),
    [
        (make_model, diverging, Y, {}, "real labels diverged: its loss is not finite"),
        (lambda: None, on_pair, Y, {}, "must return a torch.nn.Module"),
        (make_model, None, Y, {}, "train= must be a function"),
        (lambda: make_model().append(nn.Flatten(0)), on_pair, Y, {}, "a row of logits"),
        (make_model, on_pair, Y + 1, {}, "classes 0 to 2"),
        (lambda: make_model(1), on_pair, X[:, 0].sign(), {}, "labels are -1 and 1, so say"),
        (make_model, on_pair, 0 * Y, {}, "all the same"),
        (make_model, on_pair, X[:, :3], {}, "one number or a one-hot row"),
        (make_model, on_pair, Y / 0, {}, "label of example 0 is"),
        (make_model, on_pair, Y, {"loss": lambda z, y: z}, r"returns the shape \(120, 3\)"),
        (make_model, on_pair, Y, {"loss": lambda z, y: -1.0}, "needs a positive number"),
        (make_model, on_pair, Y, {"loss": "hinge"}, "loss= is 'hinge'"),
        (make_model, on_pair, Y, {"noise_repeats": 0}, "noise_repeats="),
    ],
)
def test_bad_input_is_named(make, train, y, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.torch.ref(make, train, (X, y), **options)


def test_ref_of_a_module_names_the_function_for_it():
    with pytest.raises(gb.InputError, match=r"use gb\.torch\.ref"):
        gb.ref(make_model(), X, Y)


def interrupted(model, pair):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(60)


@pytest.mark.parametrize(
    ("train", "error"), [(lambda *_: 1 / 0, ZeroDivisionError), (interrupted, KeyboardInterrupt)]
)
def test_what_stops_a_training_comes_back_as_itself(train, error):
    state = torch.get_rng_state()
    with pytest.raises(error):
        gb.torch.ref(make_model, train, (X, Y))
    assert torch.equal(state, torch.get_rng_state())


def test_two_threads_get_the_answers_of_one():
    def ref(seed):
        return gb.torch.ref(make_model, on_pair, (X, Y), seed=seed)["ref"]

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(ref, [1, 2]))
    assert together == [ref(1), ref(2)] and together[0] != together[1]
