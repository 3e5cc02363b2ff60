#!/usr/bin/env python3
"""The suite `python`: times neighbour lists as Python calls them, checks each result, and writes lanewise-bench's CSV.

Times are medians by the host's clock, of full lists with shifts. Two inputs take turns, and each result lives until
the next has been made. A GPU gets PyTorch tensors, the cell included, and is synchronised after each call. vesin has
its best setting: float64 input, a reused calculator, its fastest algorithm, and results that it does not copy.

A case ending in `-reused` is `NeighborList.update` with a cell on the host, and its peer is the C++ update alone.
"""

import argparse
import contextlib
import csv
import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import lanewise
import numpy as np

DENSITY = 0.1
Work = Callable[[int], Any]  # takes the input's number


@dataclass(frozen=True)
class Case:
    name: str
    atoms: int
    cutoff: float = 5.0
    systems: int = 1
    recorded: dict[str, float] = field(default_factory=dict)  # nvalchemi-toolkit-ops 0.4 from PyTorch on an H100


GPU_CASES = [
    Case("1k", 1000, recorded={"matrix": 206, "pairs": 586}),
    Case("10k", 10_000, recorded={"matrix": 933, "pairs": 1503}),
    Case("100k", 100_000, recorded={"matrix": 1384, "pairs": 2268}),
    Case("1M", 1_000_000, recorded={"matrix": 5999, "pairs": 11547}),
    Case("100k-long", 100_000, cutoff=10.0, recorded={"matrix": 4013, "pairs": 6395}),
    Case("batch", 102_400, systems=1024, recorded={"matrix": 598, "pairs": 1410}),
]
CPU_CASES = [Case(name, 10**power) for power, name in enumerate(["10", "100", "1k", "10k", "100k", "1M"], 1)]


@dataclass
class Row:
    case: str
    items: int
    ours: float
    peers: dict[str, float]
    note: str = ""


class Scene:
    """Uniform random atoms in periodic cubes, exact in float32, in two orders."""

    def __init__(self, case: Case, seed: int) -> None:
        self.case = case
        self.size = case.atoms // case.systems
        self.edge = float(np.float32((self.size / DENSITY) ** (1 / 3)))
        self.cell = self.edge * np.eye(3)
        positions = (self.edge * np.random.default_rng(seed).random((case.atoms, 3))).astype(np.float32).astype(float)
        self.inputs = [positions, positions[::-1].copy()]

    def row(self, atom: int) -> list[tuple[int, ...]]:
        """The sorted (j, S) of an atom of the first input, by the definition."""
        first = atom // self.size * self.size
        apart = self.inputs[0][first : first + self.size] - self.inputs[0][atom]
        near = np.flatnonzero((np.abs(apart - self.edge * np.round(apart / self.edge)) < self.case.cutoff).all(1))
        reach = math.ceil(self.case.cutoff / self.edge)
        return sorted(
            (first + int(other), *shift)
            for shift in itertools.product(range(-reach, reach + 1), repeat=3)
            for other in near[np.linalg.norm(apart[near] + self.edge * np.array(shift), axis=1) < self.case.cutoff]
            if first + other != atom or any(shift)
        )

    def check(self, found: lanewise.Neighbors) -> int:
        """Checks a few rows whole, and returns the number of pairs."""
        for atom in np.random.default_rng(0).integers(self.case.atoms, size=4).tolist():
            count = int(found.counts[atom])
            begin = 0 if found.offsets is None else int(found.offsets[atom])
            row = (atom, slice(count)) if found.offsets is None else slice(begin, begin + count)
            listed = zip(found.neighbors[row].tolist(), found.shifts[row].tolist(), strict=True)
            require(sorted((j, *shift) for j, shift in listed) == self.row(atom), f"{self.case.name}, atom {atom}")
        return int(found.counts.sum())


def require(right: bool, what: str) -> None:
    if not right:
        raise SystemExit(f"wrong result: {what}")


def timed_calls(work: Work, wait: Callable[[], None] = lambda: None) -> Iterator[float]:
    """The microseconds of each call after a warm-up."""
    budget, fewest, most = 0.1, 3, 401
    spent, result = 0.0, None
    for turn in range(-2, most):
        if turn >= fewest and spent > budget:
            break
        start = time.perf_counter()
        result = work(turn % 2)
        wait()
        seconds = time.perf_counter() - start
        if turn >= 0:
            spent += seconds
            yield 1e6 * seconds
    del result


def median_microseconds(work: Work, wait: Callable[[], None] = lambda: None) -> float:
    return statistics.median(timed_calls(work, wait))


def time_vesin(
    scene: Scene, pairs: int, array: Callable[[Any], Any], wait: Callable[[], None], padded_to: int | None = None
) -> dict[str, float]:
    import vesin

    inputs = [array(positions) for positions in scene.inputs]
    compute = {"box": array(scene.cell), "periodic": array(np.ones(3, bool)), "quantities": "PS", "copy": False}
    times = []
    for algorithm in ["auto", "cell_list"]:
        calculator = vesin.NeighborList(
            cutoff=scene.case.cutoff, full_list=True, algorithm=algorithm, padded_to=padded_to
        )
        work = partial(lambda used, turn: used.compute(inputs[turn], **compute), calculator)
        try:
            found = int((work(0)[0][:, 1] >= 0).sum())
        except RuntimeError as error:
            print(f"vesin refuses {scene.case.name} with the algorithm {algorithm}: {error}", file=sys.stderr)
            continue
        require(found == pairs, f"{scene.case.name}: {pairs} pairs, and {found} from vesin")
        times.append(median_microseconds(work, wait))
    return {f"vesin-{vesin.__version__}": min(times)} if times else {}


def time_matscipy(scene: Scene, pairs: int) -> dict[str, float]:
    import matscipy
    from matscipy.neighbours import neighbour_list

    def work(turn: int) -> Any:
        return neighbour_list(
            "ijS", cutoff=scene.case.cutoff, positions=scene.inputs[turn], cell=scene.cell, pbc=[True] * 3
        )

    require(len(work(0)[0]) == pairs, f"{scene.case.name}: matscipy has another number of pairs")
    return {f"matscipy-{matscipy.__version__}": median_microseconds(work)}


def time_reuse(scene: Scene, name: str, layout: Any, inputs: list[Any], **batch: Any) -> Row:
    reused = lanewise.NeighborList(scene.case.cutoff, layout=layout)
    cell = batch.pop("cell", scene.cell)

    def update(turn: int, copy: bool = True) -> lanewise.Neighbors:
        return reused.update(inputs[turn], cell, copy=copy, **batch)

    ours = median_microseconds(update)
    scene.check(update(0))
    # Without a copy, the library does just what it does for a caller in C++.
    calls = [(total, 1e6 * reused._searcher.plain.seconds) for total in timed_calls(partial(update, copy=False))]
    cpp = statistics.median(inner for _, inner in calls)
    added = statistics.median(total - inner for total, inner in calls)
    note = f"adds {ours - cpp:.1f} us, and {added:.1f} us with copy=False"
    return Row(f"{name}-reused", scene.case.atoms, ours, {"lanewise-c++": cpp}, note)


def time_on_cpu(scene: Scene, peers: bool) -> Iterator[Row]:
    def work(turn: int) -> lanewise.Neighbors:
        return lanewise.neighbor_list(scene.inputs[turn], scene.case.cutoff, scene.cell)

    pairs = scene.check(work(0))
    row = Row(scene.case.name, scene.case.atoms, median_microseconds(work), {})
    lanewise.release_memory()
    if peers:
        row.peers = time_vesin(scene, pairs, np.asarray, lambda: None) | time_matscipy(scene, pairs)
    yield row


def time_on_gpu(scene: Scene, peers: bool, layout: Any) -> Iterator[Row]:
    import torch

    case, wait = scene.case, torch.cuda.synchronize
    tensor = partial(torch.tensor, device="cuda")
    inputs = [tensor(positions, dtype=torch.float32) for positions in scene.inputs]
    cell, batch = tensor(scene.cell, dtype=torch.float32), {}
    if case.systems > 1:
        cell = cell.repeat(case.systems, 1, 1)
        batch["offsets"] = tensor(np.arange(0, case.atoms + 1, scene.size, dtype=np.int32))

    def work(turn: int, cell: Any = cell) -> lanewise.Neighbors:
        return lanewise.neighbor_list(inputs[turn], case.cutoff, cell, layout=layout, **batch)

    name = case.name if layout == "matrix" else f"{case.name}-pairs"
    row = Row(name, case.atoms, median_microseconds(work, wait), {})
    row.note = f"{median_microseconds(partial(work, cell=scene.cell), wait):.1f} us with the cell on the host"
    pairs, longest = scene.check(work(0)), int(work(0).counts.max())
    if peers and layout in case.recorded and "H100" in torch.cuda.get_device_name():
        row.peers["nvalchemi-0.4-recorded"] = case.recorded[layout]
    if peers and case.systems == 1:
        row.peers |= time_vesin(scene, pairs, tensor, wait, longest if layout == "matrix" else None)
    yield row
    yield time_reuse(scene, name, layout, inputs, **batch | ({"cell": cell} if batch else {}))
    lanewise.release_memory()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--platform", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--cases", type=lambda names: names.split(","), help="only the cases with these names")
    parser.add_argument("--items", type=lambda sizes: [*map(int, sizes.split(","))], help="sizes in place of the cases")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--csv", help="the file for the rows, in place of standard output")
    parser.add_argument("--no-peers", action="store_true", help="time Lanewise alone")
    arguments = parser.parse_args()

    on_cpu, peers = arguments.platform == "cpu", not arguments.no_peers
    cases = [Case("gas", atoms) for atoms in arguments.items or []] or (CPU_CASES if on_cpu else GPU_CASES)
    if unknown := set(arguments.cases or []) - {case.name for case in cases}:
        parser.error(f"there is no case {min(unknown)}")
    with open(arguments.csv, "w", newline="") if arguments.csv else contextlib.nullcontext(sys.stdout) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["suite", "case", "items", "ours_us", "peer", "peer_us", "copy_us"])
        for case in cases:
            if arguments.cases and case.name not in arguments.cases:
                continue
            scene = Scene(case, arguments.seed)
            on_gpu = (row for layout in ("matrix", "pairs") for row in time_on_gpu(scene, peers, layout))
            for row in time_on_cpu(scene, peers) if on_cpu else on_gpu:
                for peer, peer_time in [(peer, f"{us:.6g}") for peer, us in row.peers.items()] or [("", "")]:
                    writer.writerow(["python", row.case, row.items, f"{row.ours:.6g}", peer, peer_time, ""])
                file.flush()
                ratios = "".join(f", {us / row.ours:.2f}x {peer}" for peer, us in row.peers.items())
                print(
                    f"python {row.case} {row.items}: {row.ours:.1f} us{ratios}; {row.note}".rstrip("; "),
                    file=sys.stderr,
                )


if __name__ == "__main__":
    main()
