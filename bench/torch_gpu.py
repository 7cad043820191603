"""ResNet training in PyTorch on a GPU, in the ways that a careful user would speed it up.

All are in bf16 mixed precision and channels-last, with fused SGD and one batch on the device.
"""

import time
from collections.abc import Callable, Iterator

import torch
from torch_models import build

Step = Callable[[], None]


def training_step(name: str, batch: int, compiled: bool) -> Step:
    model = build(name, 1, 3, 10).cuda().to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, 0.9, weight_decay=5e-4, fused=True)
    images = torch.randn(batch, 3, 32, 32, device="cuda", dtype=torch.bfloat16)
    images = images.contiguous(memory_format=torch.channels_last)
    labels = torch.randint(10, (batch,), device="cuda")
    forward = torch.compile(model) if compiled else model

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            loss = torch.nn.functional.cross_entropy(forward(images), labels)
        loss.backward()
        optimizer.step()

    return step


def as_graph(step: Step) -> Step:
    """The whole step as one CUDA graph, on a stream of its own."""
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()

    def replay(_owner_of_the_tensors: Step = step) -> None:
        with torch.cuda.stream(stream):
            graph.replay()

    return replay


def images_per_second(steps: list[Step], batch: int) -> float:
    """The best of three rounds, the first of which also warms up."""
    rates = []
    for _ in range(3):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for step in steps * 40:
            step()
        torch.cuda.synchronize()
        rates.append(40 * len(steps) * batch / (time.perf_counter() - start))
    return max(rates)


def timings(name: str, batch: int, runs: int) -> Iterator[tuple[str, int, float]]:
    """Each way, how many trainings ran at once, and their images a second together."""
    torch.backends.cudnn.benchmark = True
    for way, compiled in (("eager", False), ("compiled", True)):
        steps = [training_step(name, batch, compiled) for _ in range(runs)]
        yield way, 1, images_per_second(steps[:1], batch)
        graphs = [as_graph(step) for step in steps]
        for count in (1, runs):
            yield f"{way}, one CUDA graph a step", count, images_per_second(graphs[:count], batch)
