"""Runs the manual's inputs and commands with the `lanewise` on the path. Runs are cut to a hundredth of their steps."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return found


def shortened(text):
    counts = r"(?:(?<=steps = )|(?<=--steps )|(?<=trajectory_every = ))\d+"
    return re.sub(counts, lambda count: str(int(count[0]) // 100), text)


@pytest.mark.parametrize("text", blocks("program.md", "toml"), ids=lambda text: text.split()[0])
def test_an_input_of_the_reference(text, tmp_path):
    for ending in "prmtop", "rst7":
        (tmp_path / f"protein.{ending}").write_bytes(gzip.decompress((EXAMPLES / f"peptide.{ending}.gz").read_bytes()))
    (tmp_path / "in.toml").write_text(text)
    subprocess.run(["lanewise", "run", "in.toml", "--steps", "10"], cwd=tmp_path, check=True)


def test_the_walk_through_quotes_its_example():
    for excerpt in blocks("peptide.md", "toml"):
        assert excerpt in (EXAMPLES / "peptide.toml").read_text()


@pytest.fixture(scope="module")
def walked_through(tmp_path_factory):
    """The folder that the page's commands leave."""
    folder = tmp_path_factory.mktemp("peptide")
    shutil.copytree(EXAMPLES, folder / "examples")
    (folder / "examples" / "peptide.toml").write_text(shortened((EXAMPLES / "peptide.toml").read_text()))
    for commands in blocks("peptide.md", "sh"):
        subprocess.run(["sh", "-ec", shortened(re.sub(r"(?m)^vmd .*", "", commands))], cwd=folder, check=True)
    return folder


def test_the_walk_through_leaves_its_files(walked_through):
    names = re.findall(r"(?m)^\| `(peptide\.\S+)` \|", (ROOT / "docs" / "peptide.md").read_text())
    assert {path.name for path in (walked_through / "peptide").iterdir()} == {*names, "peptide.prmtop"}
    assert (walked_through / "peptide" / "peptide.csv").read_text().splitlines()[-1].startswith("105,")


def test_the_analysis_reads_every_frame(walked_through, monkeypatch, capsys):
    pytest.importorskip("MDAnalysis")
    monkeypatch.chdir(walked_through)
    (script,) = blocks("peptide.md", "python")
    exec(script, {})
    frames = re.findall(r"phi +(\S+) +psi +(\S+)", capsys.readouterr().out)
    assert len(frames) == 76  # the 75 steps of the last stage, and its start
    assert all(-180 <= float(angle) <= 180 for frame in frames for angle in frame)
