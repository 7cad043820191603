"""The commands of a Markdown page, and how each is made small enough for a test."""

import re
from dataclasses import dataclass

RUN_ELSEWHERE = [
    r"(CMAKE_ARGS=\S+ |CXX=\S+ )?scripts/",  # they build, and CI is made of them
    r"cmake ",  # test_install.py
    r"build/tests/gpu/emulate ",  # tests/gpu
    r"(sudo|pip) ",  # they change the machine
    r"(sbatch|tar xf gpu-pack)",  # they need a cluster or a GPU
]


@dataclass
class Step:
    text: str
    exit_code: int = 0
    saves_as: str = ""


def steps_of(page):
    """Each line of an `sh` block. A `toml` block is the file that the sentence before it names."""
    text = page.read_text()
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        language, body = block.groups()
        assert language, f"{page.name}: a block has no language, so it would not be run"
        named = re.search(r"`(\w+\.toml)`:\s*$", text[: block.start()])
        if language == "toml" and named:
            yield Step(body, saves_as=named[1])
        for line in body.replace("\\\n", "").splitlines() if language == "sh" else []:
            command, _, remark = line.partition("  # ")
            code = re.search(r"exits with (\d)", remark)
            yield Step(command.strip(), int(code[1]) if code else 0)


def is_run_elsewhere(command):
    return any(re.match(pattern, command) for pattern in RUN_ELSEWHERE)


def scaled_down(command, mirror):
    """Only sizes change, and the place of the download."""
    if "deep fetch" in command:
        return f"{command} {mirror}"
    if "--preset full" in command:
        return f"{command} control.true"
    trains = re.search(r"deep (train|sweep|online)", command)
    if not trains or "--dry-run" in command:
        return command
    command = re.sub(r" --(epochs|train-size) \d+", "", command) + " --epochs 1 --train-size 32"
    if trains[1] == "train":
        return f"{command} --width 0.25"
    if "online.toml" in command:
        command += " --dataset cifar10 --seed 1"
    return f"{command} --model mlp:8" if trains[1] == "sweep" else f"{command} --test-size 32"
