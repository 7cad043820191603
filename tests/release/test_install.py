"""The installation, the Debian packages, and genbound in another CMake project."""

import json
import shlex
import shutil
import subprocess

from conftest import ROOT

HAS_CUDA = (ROOT / "build/libgenbound_cuda.so").exists()


def test_it_finds_its_own_files(bash, prefix):
    shipped = bash("genbound deep sweep experiments/small/demo.toml --dry-run").stderr
    assert f"using {prefix}/share/genbound/experiments/small/demo.toml" in shipped
    reason = json.loads(bash("genbound doctor --json").stdout)["gpus_reason"]
    assert ("has no CUDA module" not in reason) == HAS_CUDA, reason
    assert "did not load" not in reason


def test_the_manual_has_every_command(bash, prefix):
    shown = bash(f"LC_ALL=C.UTF-8 MANWIDTH=200 man --warnings -M {prefix}/share/man genbound")
    assert shown.stderr == ""
    for words in ["genbound verify", "genbound deep train", "--noise-repeats", "EXIT STATUS"]:
        assert words in shown.stdout


def test_each_header_stays_and_compiles_alone(bash, prefix):
    folder = prefix / "include/genbound"
    installed = {str(path.relative_to(folder)) for path in folder.rglob("*.hpp")}
    released = (ROOT / "tests/release/headers-1.0.txt").read_text().split()
    assert len(released) == 54
    assert installed >= set(released)
    # A forwarding header holds only includes, of headers that are compiled here.
    forwarding = {name for name in installed if (ROOT / "cmake/forwarding" / name).exists()}
    bash(
        f"cd {folder} && echo {' '.join(sorted(installed - forwarding))} | "
        "xargs -n 8 -P 2 c++ -std=c++20 -fsyntax-only -w -I.. -xc++"
    )


def test_find_package(bash, prefix, tmp_path):
    project = shutil.copytree(prefix / "share/genbound/examples/library", tmp_path / "project")
    # Every installed header, beside a project's own io/, and all of every library.
    headers = sorted(
        path.relative_to(prefix / "include") for path in prefix.glob("include/**/*.hpp")
    )
    (project / "io").mkdir()
    (project / "io/json.hpp").write_text("#error not genbound's\n")
    (project / "all.cpp").write_text(
        "".join(f"#include <{header}>\n" for header in headers)
        + "int main(int argc, char** argv) { if (argc == 1) return 0;\n"
        "  using namespace genbound; write_report(argv[1]); ref_from_logs({}, {});\n"
        '  deep::train_in_folder({}, {}, deep::load_images("", ""), ""); }\n'
    )
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write(
            "add_executable(whole all.cpp)\ntarget_include_directories(whole PRIVATE .)\n"
            "target_link_libraries(whole genbound::deep genbound::measure genbound::reports)\n"
        )
    build = tmp_path / "build"
    bash(f"cmake -S {project} -B {build} -DCMAKE_PREFIX_PATH={prefix} && cmake --build {build} -j2")
    assert bash(f"{build}/ref").stdout == "REF 0.4\n"  # 0.25 over the mean of 0.75 and 0.5
    claims = prefix / "share/genbound/examples/tail.toml"
    assert bash(f"{build}/check_bound {claims}").stdout == "mine.tail holds\n"
    bash(f"{build}/whole")


def test_fetch_content(bash, tmp_path):
    repository = tmp_path / "genbound"
    repository.mkdir()
    bash(
        f"cd {shlex.quote(str(ROOT))} && "
        f"git ls-files -z | xargs -0 cp --parents -t {repository} && "
        f"cd {repository} && git init -qb main && git add . && "
        "git -c user.name=test -c user.email=test@localhost commit -qm test"
    )
    build = tmp_path / "build"
    bash(f"cmake -S {repository}/examples/library -B {build} -DGENBOUND_URL=file://{repository}")
    bash(f"cmake --build {build} -j2 --target ref")
    assert bash(f"{build}/ref").stdout == "REF 0.4\n"


def test_debian_packages(bash, tmp_path):
    config = ROOT / "build/CPackConfig.cmake"
    subprocess.run(["cpack", "--config", config, "-B", tmp_path], check=True, capture_output=True)
    packages = {path.name.split("_")[0]: path for path in tmp_path.glob("*.deb")}
    assert set(packages) - {"genbound-cuda"} == {"genbound", "libgenbound-dev"}
    assert ("genbound-cuda" in packages) == HAS_CUDA
    depends = bash(f"dpkg-deb --field {packages['genbound']} Depends").stdout
    for needed in ["gnuplot-nox", "libarchive", "libcurl", "libdnnl", "libgomp1", "libstb"]:
        assert needed in depends
    files = bash(f"dpkg-deb --contents {packages['genbound']}").stdout
    for path in ["bin/genbound", "man1/genbound.1.gz", "completions/genbound", "small/demo.toml"]:
        assert path + "\n" in files
    bash(f"apt-get install --simulate {' '.join(map(str, packages.values()))}")
