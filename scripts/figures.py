#!/usr/bin/env python3
"""Writes every measured figure in the manual, and its chart, from the CSV files in docs/benchmarks.

A page marks the place of a table with the lines `<!-- begin NAME -->` and `<!-- end NAME -->`.
"""

import csv
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "docs" / "benchmarks"
MACHINES = {"h100": "H100", "cpu": "CPU"}
MOST_COLUMNS = 6


@dataclass(frozen=True)
class Suite:
    title: str
    items: str  # what the column `items` counts


SUITES = {
    "exchange": Suite("Warp exchange", "Items a lane"),
    "warp-sort": Suite("Warp sort", "Keys a tile"),
    "block-sort": Suite("Block sort", "Keys a tile"),
    "device-sort": Suite("Whole-array sort", "Keys"),
    "segmented-sort": Suite("Segmented sort", "Keys"),
    "generated": Suite("Generated OpenCL sort", "Keys"),
    "neighbors": Suite("Neighbour list", "Atoms"),
    "python": Suite("Neighbour list from Python", "Atoms"),
    "lj": Suite("Lennard-Jones step", "Atoms"),
    "pme": Suite("Step with PME", "Atoms"),
}
GPU_ONLY = {"exchange", "warp-sort", "block-sort", "generated"}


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
    def cell(self) -> str:
        if self.peers and not self.has_rival:
            return f"{microseconds(self.ours)} (beside {microseconds(min(self.peers.values()))})"
        if self.peers:
            return f"{microseconds(self.ours)} ({ratio(self.speedup)})"
        return microseconds(self.ours) + (f" ({self.ours / self.copy:.1f} copies)" if self.copy else "")


Results = dict[str, list[Result]]  # by suite
Cells = dict[tuple[str, str], str]  # by row and column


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


def microseconds(time: float) -> str:
    return f"{time:,.0f}" if time >= 99.95 else f"{time:.1f}"


def ratio(speedup: float) -> str:
    """A loss is bold. One that rounds to 1.00 is a tie."""
    text = (f"{speedup:.2f}" if speedup < 9.995 else f"{speedup:.1f}") + "x"
    return f"**{text}**" if is_loss(speedup) else text


def is_loss(speedup: float) -> bool:
    return round(speedup, 2) < 1


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def peer_names(results: Sequence[Result]) -> list[str]:
    return unique(peer for result in results if result.has_rival for peer in result.peers)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    first, *others = ("| " + " | ".join(row) + " |" for row in [header, *rows])
    return "\n".join([first, rule, *others])


def pivot(corner: str, cells: Cells, columns: Sequence[str]) -> str:
    rows = unique(row for row, column in cells if column in columns)
    return table([corner, *columns], ([row, *(cells.get((row, column), "") for column in columns)] for row in rows))


def pivots(corner: str, cells: Cells, columns: Sequence[str]) -> str:
    """One table. If that would be too wide, the cases that ran only in some rows go in a second one, transposed."""
    rows = unique(row for row, _ in cells)
    full = [column for column in columns if all((row, column) in cells for row in rows)]
    if len(columns) <= MOST_COLUMNS or len(full) in (0, len(columns)):
        return pivot(corner, cells, columns)
    rest = {(column, row): cells[row, column] for column in columns for row in rows if (row, column) in cells}
    rest = {key: cell for key, cell in rest.items() if key[0] not in full}
    used = [row for row in rows if any(key[1] == row for key in rest)]
    return pivot(corner, cells, full) + "\n\n" + pivot("Case", rest, used)


def lengths_of(result: Result) -> str:
    """The cases of the segmented sort are named LENGTHS/VARIANT."""
    return result.case.rpartition("/")[0]


def variant_of(result: Result) -> str:
    return result.case.rpartition("/")[2]


def stem_of(result: Result) -> str:
    """A case of the Python suite, without the form of its call."""
    return result.case.removesuffix("-reused").removesuffix("-pairs")


def suite_tables(machine: str, suite: str, results: Sequence[Result]) -> str:
    caption = f"On the {MACHINES[machine]}"
    if not results:
        return f"{caption}: not measured."
    sizes = sorted({result.items for result in results})
    variants = unique(map(variant_of, results))
    if suite in ("neighbors", "pme"):
        body = table(["Case", "Atoms", "Time"], ([r.case, f"{r.items:,}", r.cell] for r in results))
    elif suite == "python":
        cells = {(stem_of(r), r.case.removeprefix(stem_of(r)).lstrip("-") or "matrix"): r.cell for r in results}
        body = pivot("Case", cells, unique(column for _, column in cells))
    elif suite == "generated":
        targets = unique(result.case.partition("-")[0] for result in results)
        cells = {(f"{r.case.partition('-')[2]}, {r.items:,}", r.case.partition("-")[0]): r.cell for r in results}
        body = pivot("Case", cells, targets)
    elif suite == "segmented-sort":
        caption += f", with {sizes[0]:,} keys" if len(sizes) == 1 else ""
        cells = {(lengths_of(r) + (f", {r.items:,} keys" if sizes[1:] else ""), variant_of(r)): r.cell for r in results}
        body = pivots("Lengths", cells, variants)
    else:
        cells = {(f"{r.items:,}", r.case): r.cell for r in sorted(results, key=lambda r: r.items)}
        body = pivots(SUITES[suite].items, cells, variants)
    if peers := peer_names(results):
        caption += f", against {'the fastest of ' if peers[1:] else ''}{', '.join(f'`{peer}`' for peer in peers)}"
    return f"{caption}:\n\n{body}"


def headlines(machines: dict[str, Results]) -> str:
    """A line for each suite over all its cases that have a peer, then the times of the largest such systems."""
    rows, times = [], []
    for machine, suites in machines.items():
        largest = []
        for suite, results in suites.items():
            compared = [result for result in results if result.has_rival]
            if not compared:
                continue
            speedups = [result.speedup for result in compared]
            peers = unique(re.sub(r"^cub-.*", "CUB", peer) for peer in peer_names(compared))
            rows.append(
                [
                    f"{SUITES[suite].title}, {MACHINES[machine]}",
                    ", ".join(peers),
                    ratio(statistics.median(speedups)),
                    f"{ratio(min(speedups))} to {ratio(max(speedups))}",
                    f"{sum(map(is_loss, speedups))} of {len(speedups)}",
                ]
            )
            if suite in ("neighbors", "lj", "pme") and machine == "h100":
                result = max(compared, key=lambda result: result.items)
                name = SUITES[suite].title.replace("Neighbour", "neighbour").replace("Step", "step")
                largest.append(f"a {name} of {result.items:,} atoms takes {microseconds(result.ours)} µs")
        if largest:
            times.append(f"On the {MACHINES[machine]}, {', and '.join(largest)}.")
    header = ["Work", "Peer", "Median speed-up", "Range", "Cases lost"]
    return "\n\n".join([table(header, rows, text_columns=2), *times])


def rewrite(page: Path, blocks: dict[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
        before, _, rest = text.partition(begin)
        _, found, after = rest.partition(end)
        if not found:
            raise SystemExit(f"{page} lacks the markers {begin} and {end}")
        text = f"{before}{begin}\n\n{block}\n\n{end}{after}"
    page.write_text(text, encoding="utf-8")


def size_label(size: int) -> str:
    return f"2^{size.bit_length() - 1}" if size > 10_000 and size.bit_count() == 1 else f"{size:,}"


def draw_panel(axes: Axes, title: str, x_label: str, points: Sequence[tuple[str, Result]]) -> None:
    """Draws each result at the tick that is named beside it."""
    ticks = unique(tick for tick, _ in points)
    lines = {"keys": "32-bit keys", "blocked-to-striped": "32-bit keys", "pairs": "32-bit pairs"}

    def series(label: str | None) -> tuple[list[int], list[float]]:
        chosen = [(tick, result) for tick, result in points if lines.get(variant_of(result)) == label]
        return [ticks.index(tick) for tick, _ in chosen], [result.speedup for _, result in chosen]

    speedups = [1.0, *(result.speedup for _, result in points)]
    low, high = min(speedups) / 1.25, max(speedups) * 1.25
    axes.axhspan(low, 1, color="#f7e4e1", linewidth=0)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.plot(*series("32-bit keys"), "o-", color="#0072b2", markersize=4, label="32-bit keys", zorder=3)
    axes.plot(*series("32-bit pairs"), "s-", color="#d55e00", markersize=4, label="32-bit pairs", zorder=3)
    axes.plot(*series(None), "x", color="#777777", markersize=4, label="other types and distributions")
    axes.set_yscale("log")
    axes.minorticks_off()
    marks = [0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200] + ([0.75, 1.5] if high / low < 12 else [])
    axes.set_yticks(marks, [f"{mark:g}x" for mark in marks])
    axes.set_ylim(low, high)
    crowded = sum(map(len, ticks)) > 40
    axes.set_xticks(range(len(ticks)), ticks, rotation=45 if crowded else 0, ha="right" if crowded else "center")
    axes.set_title(title, loc="left", fontweight="bold")
    axes.set_xlabel(x_label)
    axes.grid(axis="y", color="#dddddd", linewidth=0.5)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)


def sorting_chart(suites: Results) -> Figure:
    def by_size(*names: str) -> list[tuple[str, Result]]:
        compared = [result for name in names for result in suites[name] if result.peers]
        return [(size_label(result.items), result) for result in sorted(compared, key=lambda result: result.items)]

    segments = [
        (lengths_of(result).replace("mean-", "~"), result) for result in suites["segmented-sort"] if result.peers
    ]
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    panels = [figure.add_subplot(2, 2, number) for number in range(1, 5)]
    draw_panel(panels[0], "Warp exchange", "items a lane", by_size("exchange"))
    draw_panel(panels[1], "Warp and block sorts", "keys a tile", by_size("warp-sort", "block-sort"))
    draw_panel(panels[2], "Whole-array sort", "keys", by_size("device-sort"))
    draw_panel(panels[3], "Segmented sort", "segment lengths", segments)
    figure.suptitle("Speed-up over CUB's fastest on an H100; in the shaded band Lanewise is slower")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def main() -> None:
    machines = {machine: read(DATA / f"{machine}.csv") for machine in MACHINES}
    tables = {
        f"{machine} {suite}": suite_tables(machine, suite, results)
        for machine, suites in machines.items()
        for suite, results in suites.items()
        if machine != "cpu" or suite not in GPU_ONLY
    }
    rewrite(ROOT / "docs" / "benchmarks.md", tables)
    rewrite(ROOT / "README.md", {"headlines": headlines(machines)})
    # Text stays text, and neither a date nor random identifiers make two runs differ.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "lanewise", "font.size": 9}):
        sorting_chart(machines["h100"]).savefig(DATA / "sorting.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
