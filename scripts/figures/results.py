"""Reads the CSV files of the benchmarks."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MACHINES = {"h100": "H100", "cpu": "CPU"}


@dataclass(frozen=True)
class Suite:
    title: str
    items: str  # what the column `items` counts
    on_cpu: bool = True  # whether the manual shows it for the CPU too


SUITES = {
    "exchange": Suite("Warp exchange", "Items a lane", on_cpu=False),
    "warp-sort": Suite("Warp sort", "Keys a tile", on_cpu=False),
    "block-sort": Suite("Block sort", "Keys a tile", on_cpu=False),
    "device-sort": Suite("Whole-array sort", "Keys"),
    "segmented-sort": Suite("Segmented sort", "Keys"),
    "generated": Suite("Generated OpenCL sort", "Keys", on_cpu=False),
    "neighbors": Suite("Neighbour list", "Atoms"),
    "python": Suite("Neighbour list from Python", "Atoms"),
    "lj": Suite("Lennard-Jones step", "Atoms"),
    "pme": Suite("Step with PME", "Atoms"),
    "minimize": Suite("Minimisation", "Atoms", on_cpu=False),
}

# The peers in the CSV files begin with these names, and may go on with a version or an algorithm.
PRODUCTS = {
    "boost-compute": "Boost.Compute",
    "cub": "CUB",
    "gromacs": "GROMACS",
    "lammps": "LAMMPS",
    "openmm": "OpenMM",
    "std-sort": "std::sort",
}


@dataclass
class Result:
    """One case at one size, with the time of each peer."""

    case: str
    items: int
    ours: float
    copy: float | None
    peers: dict[str, float] = field(default_factory=dict)

    @property
    def speedup(self) -> float:
        return min(self.peers.values()) / self.ours

    @property
    def has_rival(self) -> bool:
        """Some cases have only another form of Lanewise beside them."""
        return any(not peer.startswith("lanewise") for peer in self.peers)

    @property
    def variant(self) -> str:
        """The cases of the segmented sort are named LENGTHS/VARIANT. Elsewhere the variant is the case."""
        return self.case.rpartition("/")[2]

    @property
    def lengths(self) -> str:
        return self.case.rpartition("/")[0]


Results = dict[str, list[Result]]  # by suite


def read(path: Path) -> Results:
    """Headers may repeat. Of several runs of a case the last counts, so that a ratio never mixes two."""
    suites: dict[str, dict[tuple[str, int], Result]] = {name: {} for name in SUITES}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            if row["suite"] == "suite":
                continue
            if row["suite"] not in suites:
                raise SystemExit(f"{path}: unknown suite {row['suite']!r}")
            results = suites[row["suite"]]
            key = row["case"], int(row["items"])
            ours = float(row["ours_us"])
            if key not in results or results[key].ours != ours:
                results[key] = Result(*key, ours, float(row["copy_us"]) if row["copy_us"] else None)
            if row["peer"]:
                results[key].peers[row["peer"]] = float(row["peer_us"])
    return {name: list(results.values()) for name, results in suites.items()}


def is_loss(speedup: float) -> bool:
    """One that rounds to 1.00 is a tie."""
    return round(speedup, 2) < 1


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def rivalled(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.has_rival]


def peer_names(results: Sequence[Result]) -> list[str]:
    return unique(peer for result in rivalled(results) for peer in result.peers)


def product_names(results: Sequence[Result]) -> str:
    """The peers without their versions. A dagger marks one that was measured in a separate run."""

    def product(peer: str) -> str:
        known = (name for prefix, name in PRODUCTS.items() if peer.startswith(prefix))
        return next(known, re.sub(r"-\d.*", "", peer)) + ("†" if peer.endswith("-recorded") else "")

    return ", ".join(unique(map(product, peer_names(results))))
