#!/usr/bin/env python3
"""Runs clang-tidy once on each .cpp file named. Headers are checked through the sources that include them.

A pass is remembered under the hash of all that the source was built from, so an unchanged source is not checked again.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lanewise" / "tidy"
TIDY = "clang-tidy-19"


def translation_units(database: Path) -> dict[Path, Path]:
    """Maps each source to the file to lint: its emulator wrapper, which instantiates its kernels, or else itself."""
    units: dict[Path, Path] = {}
    for command in json.loads(database.read_text()):
        file = Path(command["file"])
        if file.name.endswith(".emulator.cpp"):
            included = file.read_text().split('"')[1]
            units[(file.parent / included).resolve()] = file
        else:
            units.setdefault(file.resolve(), file)
    return units


def built_from(build_dir: Path) -> dict[Path, list[Path]]:
    """Maps each compiled file to the files that it read, as far as Ninja has recorded them."""
    listing = subprocess.run(["ninja", "-C", str(build_dir), "-t", "deps"], capture_output=True, text=True, check=False)
    records = (
        [build_dir / line.strip() for line in record.splitlines()[1:]] for record in listing.stdout.split("\n\n")
    )
    return {files[0].resolve(): files for files in records if files}


@functools.cache
def digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes() if file.exists() else b"").digest()


def passes(unit: Path, build_dir: Path, inputs: list[Path]) -> bool:
    marker = PASSES / hashlib.sha256(b"".join(map(digest, [CONFIG, Path(__file__), *inputs]))).hexdigest()
    if inputs and marker.exists():
        return True
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", "-p", str(build_dir), str(unit)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, flush=True)
        return False
    PASSES.mkdir(parents=True, exist_ok=True)
    marker.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    database = arguments.build_dir / "compile_commands.json"
    if not database.exists():
        parser.error(f"{database} does not exist: configure first, with `cmake --preset default`")
    units = translation_units(database)
    chosen = []
    for source in arguments.files:
        if source.suffix != ".cpp":
            continue
        if unit := units.get(source.resolve()):
            chosen.append(unit)
        else:
            print(f"{source}: not linted, as this build does not compile it for the host", flush=True)

    inputs = built_from(arguments.build_dir)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda unit: passes(unit, arguments.build_dir, inputs.get(unit.resolve(), [])), chosen)
        failures = list(results).count(False)
    print(f"clang-tidy found faults in {failures} of {len(chosen)} sources")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
