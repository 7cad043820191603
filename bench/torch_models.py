"""The models of `genbound deep` in PyTorch: the peer of the benchmarks and of the tests.

Their `state_dict` has the names and layouts of genbound's checkpoints.
"""

import math

import torch
from torch import Tensor, nn

# The number of convolutions before each max-pool.
VGG_STAGES = {
    "vgg11": (1, 1, 2, 2, 2),
    "vgg13": (2, 2, 2, 2, 2),
    "vgg16": (2, 2, 3, 3, 3),
    "vgg19": (2, 2, 4, 4, 4),
}
VGG_CHANNELS = (64, 128, 256, 512, 512)
FOUR_STAGE_BLOCKS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3)}


def widened(channels: int, width: float) -> int:
    return 8 * max(1, math.floor(channels * width / 8 + 0.5))


def convolution(
    inputs: int, outputs: int, kernel: int, stride: int = 1, bias: bool = False
) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=bias)
    nn.init.normal_(layer.weight, std=math.sqrt(2 / (kernel * kernel * outputs)))
    return layer


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1 = convolution(inputs, outputs, 3, stride)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = convolution(outputs, outputs, 3)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = nn.Identity()
        if stride != 1 or inputs != outputs:
            self.downsample = nn.Sequential(
                convolution(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)
            )

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        y += self.downsample(x)
        return y.relu_()


class ResNet(nn.Module):
    def __init__(
        self, depth: int, width: float, channels: int, classes: int, dropout: float
    ) -> None:
        super().__init__()
        if depth not in FOUR_STAGE_BLOCKS and (depth < 8 or depth % 6 != 2):
            raise ValueError(f"no ResNet has depth {depth}")
        stages = FOUR_STAGE_BLOCKS.get(depth, (depth // 6,) * 3)
        narrowest = 64 if depth in FOUR_STAGE_BLOCKS else 16
        inputs = widened(narrowest, width)
        self.conv1 = convolution(channels, inputs, 3)
        self.bn1 = nn.BatchNorm2d(inputs)
        self.stage_names = [f"layer{stage + 1}" for stage in range(len(stages))]
        for stage, count in enumerate(stages):
            outputs = widened(narrowest * 2**stage, width)
            blocks = [Block(inputs, outputs, stride=2 if stage > 0 else 1)]
            blocks += [Block(outputs, outputs, stride=1) for _ in range(count - 1)]
            self.add_module(self.stage_names[stage], nn.Sequential(*blocks))
            inputs = outputs
        self.dropout = nn.Dropout(dropout)
        self.fc = nn.Linear(inputs, classes)

    def forward(self, x: Tensor) -> Tensor:
        x = self.bn1(self.conv1(x)).relu_()
        for name in self.stage_names:
            x = getattr(self, name)(x)
        return self.fc(self.dropout(nn.functional.adaptive_avg_pool2d(x, 1).flatten(1)))


class Vgg(nn.Module):
    def __init__(
        self, model: str, width: float, channels: int, classes: int, dropout: float
    ) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for count, nominal in zip(VGG_STAGES[model], VGG_CHANNELS, strict=True):
            outputs = widened(nominal, width)
            for _ in range(count):
                layers.append(convolution(channels, outputs, 3, bias=True))
                layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
                channels = outputs
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
        self.features = nn.Sequential(*layers)
        self.dropout = nn.Dropout(dropout)
        self.classifier = nn.Linear(channels, classes)

    def forward(self, x: Tensor) -> Tensor:
        pooled = nn.functional.adaptive_avg_pool2d(self.features(x), 1)
        return self.classifier(self.dropout(pooled.flatten(1)))


class Mlp(nn.Module):
    def __init__(self, sizes: list[int], classes: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:]))
        self.dropout = nn.Dropout(dropout)
        self.fc = nn.Linear(sizes[-1], classes)

    def forward(self, x: Tensor) -> Tensor:
        x = x.flatten(1)
        for layer in self.hidden:
            x = torch.relu(layer(x))
        return self.fc(self.dropout(x))


def build(
    model: str, width: float, channels: int, classes: int, size: int = 32, dropout: float = 0.0
) -> nn.Module:
    """`model` and `width` are the flags of `deep train`; the images are `size` pixels a side."""
    if model in VGG_STAGES:
        return Vgg(model, width, channels, classes, dropout)
    if model.startswith("resnet"):
        return ResNet(int(model.removeprefix("resnet")), width, channels, classes, dropout)
    if model.startswith("mlp:"):
        hidden = [int(units) for units in model.removeprefix("mlp:").split(",")]
        return Mlp([channels * size * size, *hidden], classes, dropout)
    raise ValueError(f"unknown model {model}")
