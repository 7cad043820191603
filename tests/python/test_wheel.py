"""The installed wheel: what it holds, its command, and its life beside PyTorch."""

import hashlib
import json
import os
import re
import signal
import ssl
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import metadata
from pathlib import Path

import genbound as gb
import pytest

pytestmark = pytest.mark.skipif(
    "GENBOUND_WHEEL" not in os.environ, reason="scripts/test-python builds and installs the wheel"
)

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(gb.__file__).parent
COMMAND = Path(sys.executable).with_name("genbound")
# The manylinux standard lets a wheel count on these.
ON_EVERY_SYSTEM = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+)\.so")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, code=0, **environment):
    done = subprocess.run(
        words, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def test_it_needs_only_numpy_and_has_the_programs_version():
    assert metadata.requires("genbound") == ["numpy>=1.24"]
    assert run(COMMAND, "--version").stdout == f"genbound {metadata.version('genbound')}\n"
    loaded = run(sys.executable, "-c", "import sys, genbound; print(*sys.modules)").stdout.split()
    assert not {"pandas", "sklearn", "tensorboard", "torch"} & set(loaded)


def test_it_holds_its_types_and_the_notices_of_its_libraries():
    with zipfile.ZipFile(os.environ["GENBOUND_WHEEL"]) as wheel:
        names = wheel.namelist()
    assert {"genbound/py.typed", "genbound/_core.pyi"} <= set(names)
    notices = " ".join(name for name in names if ".dist-info/notices/" in name)
    for library in ["dnnl", "flint", "gomp", "icu", "curl", "eigen", "nanobind", "LGPL-2.1"]:
        assert library in notices


@pytest.mark.parametrize("pattern", ["genbound", "_core.*.so"])
def test_it_carries_every_library(pattern):
    (file,) = PACKAGE.glob(pattern)
    found = dict(re.findall(r"(lib\S+) => (\S+)", run("ldd", file).stdout))
    carried = {name: path for name, path in found.items() if not ON_EVERY_SYSTEM.match(name)}
    assert any(name.startswith("libdnnl-") for name in carried)
    for name, path in carried.items():
        assert Path(path).resolve().parent == PACKAGE.resolve().with_name("genbound.libs"), name


def test_the_module_exports_one_symbol():
    (module,) = PACKAGE.glob("_core.*.so")
    assert run("nm", "--dynamic", "--defined-only", module).stdout.split()[2:] == ["PyInit__core"]


@pytest.mark.parametrize("command", [[COMMAND], [sys.executable, "-m", "genbound"]])
def test_the_command_has_the_programs_exit_codes(command):
    shipped = run(*command, "verify", "--claims", "examples/tail.toml", "--json")
    assert json.loads(shipped.stdout)["claims"][0]["verdict"] == "holds"
    assert f"using {PACKAGE.resolve()}/examples/tail.toml" in shipped.stderr
    assert "unknown command 'verfy'" in run(*command, "verfy", code=2).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_dies_of_its_signal(stop):
    os.mkfifo("claims.toml")
    process = subprocess.Popen(
        [COMMAND, "verify", "--claims", "claims.toml"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # a background job ignores SIGINT
    )
    # This returns once the program has begun to read.
    with open("claims.toml", "w"):
        process.send_signal(stop)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == -stop
    assert "genbound: interrupted." in said


def test_without_gnuplot_a_result_shows_its_verdict():
    script = "import genbound as gb; r = gb.verify('classic.hoeffding'); print(r._repr_html_())"
    assert "image/svg" in run(sys.executable, "-c", script).stdout
    shown = run(sys.executable, "-c", script, PATH="").stdout
    assert "Holds on the 8 cells" in shown
    assert "image/svg" not in shown


def test_its_curl_checks_certificates():
    names = "-subj /CN=mirror -addext subjectAltName=IP:127.0.0.1"
    files = "-keyout key.pem -out certificate.pem"
    run("openssl", *f"req -x509 -newkey ed25519 -nodes {names} {files}".split())
    Path("archive").write_bytes(b"some images")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        fetch = partial(
            run,
            *(COMMAND, "deep", "fetch", "cifar10", "--data", "kept"),
            *("--url", f"https://127.0.0.1:{server.server_port}/archive"),
            *("--checksum", hashlib.sha256(b"some images").hexdigest()),
            no_proxy="127.0.0.1",
        )
        try:
            assert "certificate" in fetch(code=3).stderr
            fetch(SSL_CERT_FILE="certificate.pem")
        finally:
            server.shutdown()
    assert [file.read_bytes() for file in Path("kept").glob("*.gz")] == [b"some images"]


BESIDE_PYTORCH = """
import {first}, {second}
import threading
import numpy as np

def convolve():
    images, filters = torch.randn(16, 8, 20, 20), torch.randn(12, 8, 3, 3)
    windows = np.lib.stride_tricks.sliding_window_view(images.double().numpy(), (3, 3), (2, 3))
    expected = np.einsum("bcyxij,fcij->bfyx", windows, filters.double().numpy())
    np.testing.assert_allclose(torch.conv2d(images, filters).numpy(), expected, atol=1e-4)

assert torch.backends.mkldnn.is_available()
torch.manual_seed(1)
torch.set_num_threads(3)
convolve()
# The self-test raises unless genbound's oneDNN agrees with plain loops.
results = []
def compute():
    results.append(genbound.deep.selftest(device="cpu", short=True, threads=2))
    results.append(genbound.verify("classic.hoeffding", threads=2))
beside = threading.Thread(target=compute)
beside.start()
while beside.is_alive():
    convolve()
    beside.join(0.05)
convolve()
assert results[1]["claims"][0]["verdict"] == "holds"
genbound.verify("classic.hoeffding", threads=1)
assert torch.get_num_threads() == 3
"""


@pytest.mark.parametrize(("first", "second"), [("torch", "genbound"), ("genbound", "torch")])
def test_it_computes_beside_pytorch(first, second):
    run(sys.executable, "-c", BESIDE_PYTORCH.format(first=first, second=second))


def test_a_failed_build_names_every_library():
    def libraries(file):
        return set(re.findall(r"[a-z][\w-]+-dev\b", (ROOT / file).read_text()))

    only_for_tests_or_second_choice = {"libcatch2-dev", "libcurl4-gnutls-dev"}
    needed = libraries("scripts/dependencies") - only_for_tests_or_second_choice
    assert libraries("pyproject.toml") == needed | {"python3-dev"}
