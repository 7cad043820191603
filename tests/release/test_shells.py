"""The installed shell files: completion in fish and zsh, and the Slurm script."""

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("retrain ", ["monitor", "plan"]),
        ("deep train --optimizer ad", ["adam", "adamw"]),
        ("verify --claims mi", ["mine.toml"]),
    ],
)
def test_fish_completes(bash, prefix, tmp_path, typed, offered):
    (tmp_path / "mine.toml").touch()
    script = f'source {prefix}/share/fish/vendor_completions.d/*; complete -C "genbound {typed}"'
    assert bash(f"cd {tmp_path} && fish --no-config -c '{script}'").stdout.split() == offered


@pytest.mark.parametrize("is_installed", [True, False])
def test_zsh_completes(bash, prefix, tmp_path, is_installed):
    load = "autoload compinit; compinit -uD"
    if is_installed:
        load = f"fpath+=({prefix}/share/zsh/site-functions); {load}"
    else:
        load += "; source <(genbound completion zsh)"
    (tmp_path / "mine.toml").touch()
    (tmp_path / ".zshrc").write_text(load)
    # Completion needs a terminal. Ctrl-A goes to the line's start, so that `echo` saves the line.
    (tmp_path / "type.zsh").write_text(
        "zmodload zsh/zpty; zpty shell ZDOTDIR=. zsh -d -o emacs -i\n"
        r"zpty -w shell $'genbound fals\t--clai\tmi\t\x01echo >typed \nexit'"
        "\nwhile zpty -r shell line; do :; done\n"
    )
    bash(f"cd {tmp_path} && zsh -f type.zsh")
    assert (tmp_path / "typed").read_text() == "genbound falsify --claims mine.toml\n"


def test_the_slurm_script_runs_the_installed_program(bash, prefix, tmp_path):
    script = prefix / "share/genbound/experiments/sweep.sbatch"
    done = bash(f"cd {tmp_path} && {script} experiments/small/demo.toml in out --dry-run", 3)
    assert "genbound: no usable GPU" in done.stderr
