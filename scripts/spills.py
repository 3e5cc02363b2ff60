#!/usr/bin/env python3
"""Fails if a kernel of the libraries spills more registers than .ci/spills.toml allows.

It needs a built tree with CUDA and HIP. CUDA sources are compiled again for each architecture, through ccache, to hear
what the assembler says. HIP objects carry their counts in the notes of their code objects.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ALLOWED = Path(__file__).resolve().parent.parent / ".ci" / "spills.toml"
CUDA_ARCHITECTURES = (80, 90)
AMD_CODE_OBJECT = re.compile(rb"\x7fELF\x02\x01\x01\x40")  # 64 bits, for the HSA runtime


class Spill(NamedTuple):
    kernel: str
    architecture: str
    size: int  # bytes a thread


def output_of(command: list[str], folder: Path | None = None) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{shlex.join(command)} failed:\n{result.stderr}")
    return result.stdout + result.stderr


def family(kernel: str) -> str:
    """The name of a kernel's functor, without its namespaces and arguments."""
    bare = re.sub(r"(\w+|\(anonymous namespace\))::|void |run_kernel<|ForEach<", "", kernel)
    return re.split(r"\W", bare)[0]


def cuda_spills(command: list[str], folder: Path) -> Iterator[Spill]:
    output = command.index("-o") + 1
    for number in CUDA_ARCHITECTURES:
        changed = [re.sub(r"\b(compute|sm)_\d+", rf"\1_{number}", word) for word in command]
        changed[output] += ".spills"
        said = output_of(["ccache", *changed], folder)
        for kernel, size in re.findall(r"spilled to local memory in function '(_Z.*)', (\d+) bytes spill stores", said):
            yield Spill(family(output_of(["c++filt", kernel])), f"sm_{number}", int(size))


def hip_spills(command: list[str], folder: Path) -> Iterator[Spill]:
    built = (folder / command[command.index("-o") + 1]).read_bytes()
    for start in AMD_CODE_OBJECT.finditer(built):
        with tempfile.NamedTemporaryFile() as code:
            Path(code.name).write_bytes(built[start.start() :])
            notes = output_of(["llvm-readelf-15", "--notes", code.name])
        (architecture,) = re.findall(r"amdhsa\.target:.*--(gfx\w+)", notes)
        for kernel, count in re.findall(r"\.symbol: +'?([^\s']+)\.kd.*?\.vgpr_spill_count: (\d+)", notes, re.DOTALL):
            if int(count) > 0:
                yield Spill(family(output_of(["c++filt", kernel])), architecture, 4 * int(count))


def spills_of(entry: dict[str, str]) -> list[Spill]:
    find = cuda_spills if entry["file"].endswith(".cu") else hip_spills
    return list(find(shlex.split(entry["command"]), Path(entry["directory"])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir", type=Path)
    build_dir = parser.parse_args().build_dir.resolve()
    entries = [
        entry
        for entry in json.loads((build_dir / "compile_commands.json").read_text())
        if re.fullmatch(rf"{re.escape(str(build_dir))}/src/.*/(?!vendor_)\w+\.(cu|hip)", entry["file"])
    ]
    if {Path(entry["file"]).suffix for entry in entries} != {".cu", ".hip"}:
        parser.error(f"{build_dir} lacks the CUDA or the HIP platform")
    if not all("-warn-spills" in entry["command"] for entry in entries if entry["file"].endswith(".cu")):
        parser.error(f"{build_dir} was configured without LANEWISE_WERROR, so its assembler reports no spills")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        spills = sorted(spill for found in pool.map(spills_of, entries) for spill in found)

    allowed = tomllib.loads(ALLOWED.read_text())
    largest = {(spill.kernel, spill.architecture): spill.size for spill in spills}
    faults = 0
    for (kernel, architecture), size in largest.items():
        limit = allowed.get(kernel, {}).get(architecture, 0)
        faults += size > limit
        print(f"{kernel} spills {size} bytes on {architecture}" + (f", but may spill {limit}" if size > limit else ""))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
