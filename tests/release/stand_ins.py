"""Made-up files in place of those that the docs expect a user to have."""

import hashlib
import random
import shutil
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler


def write_table(path, header, row, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([header, *(",".join(map(str, row(i))) for i in range(rows))]) + "\n")


def write_tables(home):
    draw = random.Random(1)

    def penguin(i):
        return [round(draw.gauss(40 + 4 * (i % 2), 3), 1), ["female", "male"][i % 2]]

    def wine(i):
        return [round(draw.random(), 3), round(draw.gauss(9 + i % 5, 1), 1), 3 + i % 5]

    def run(i):
        loss = draw.random()
        settings = [[0.1, 0.01][i % 2], [32, 128][i // 2 % 2], ["resnet8", "vgg11"][i // 4 % 2]]
        return [*settings, "done", loss, 0.9 - loss / 2 + draw.gauss(0, 0.05), draw.random() / 10]

    write_table(home / "penguins.csv", "bill,sex", penguin, 100)
    write_table(home / "wine.csv", "density,alcohol,quality", wine, 100)
    header = "lr,batch,model,status,train_loss,test_accuracy,accuracy_gap"
    write_table(home / "runs.csv", header, run, 24)
    write_table(home / "pairs.csv", "deployed,candidate", lambda i: [i % 2, 0], 200)
    write_table(home / "holdout.csv", "loss", lambda i: [int(i % 10 == 0)], 1000)
    for name, rate in [("real", 0.9), ("random1", 0.99), ("random2", 0.98)]:
        write_table(home / name / "metrics.csv", "step,loss", lambda i, r=rate: [i, 2 * r**i], 30)


def write_cifar(folder):
    """Returns the archive of the images too."""
    draw = random.Random(2)
    folder.mkdir()
    for name, count in [("data_batch_1.bin", 40), ("test_batch.bin", 20)]:
        records = (bytes([i % 10]) + draw.randbytes(3072) for i in range(count))
        (folder / name).write_bytes(b"".join(records))
    archive = folder.with_suffix(".tar.gz")
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(folder, "cifar-10-batches-bin")
    return archive


@contextmanager
def provided(home, bash):
    """Gives the options with which `deep fetch` downloads from this process."""
    write_tables(home)
    archive = write_cifar(home / "cifar")
    for name, rate in [("first", 0), ("last", 0.01)]:
        bash(
            f"genbound deep train --data cifar --model resnet8 --epochs 1 --lr {rate} --out {name}"
        )
        shutil.copy(home / name / "model.safetensors", home / f"{name}.safetensors")
    handler = partial(SimpleHTTPRequestHandler, directory=home)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
        yield f"--url http://127.0.0.1:{server.server_port}/{archive.name} --checksum {checksum}"
        server.shutdown()
