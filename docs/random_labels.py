"""Trains one PyTorch model on real labels and on random ones, and writes the logs that REF needs.

    python random_labels.py
    genbound ref --signal real.csv --noise random-*.csv

Replace `make_model` and the data with your own.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

CLASSES = 3


def make_model() -> nn.Module:
    return nn.Sequential(nn.Linear(20, 64), nn.ReLU(), nn.Linear(64, CLASSES))


def train(x: Tensor, y: Tensor, log: Path) -> None:
    torch.manual_seed(0)  # every run gets the same initial weights and the same batches
    model = make_model()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    lines, step = ["step,loss"], 0
    for epoch in range(21):
        # Epoch 0 trains nothing, so the first line is the loss before training.
        for batch in torch.randperm(len(x)).split(50) if epoch else ():
            optimizer.zero_grad()
            nn.functional.cross_entropy(model.train()(x[batch]), y[batch]).backward()
            optimizer.step()
            step += 1
        with torch.no_grad():
            lines.append(f"{step},{nn.functional.cross_entropy(model.eval()(x), y).item()}")
    log.write_text("\n".join(lines) + "\n")


def main() -> None:
    torch.manual_seed(1)
    x = torch.randn(1000, 20)
    y = x[:, :CLASSES].argmax(dim=1)
    # Drawn once and kept through training, and before `train` resets the seed.
    random_labels = [torch.randint(CLASSES, y.shape) for _ in range(3)]
    train(x, y, Path("real.csv"))
    for repeat, labels in enumerate(random_labels):
        train(x, labels, Path(f"random-{repeat}.csv"))


if __name__ == "__main__":
    main()
