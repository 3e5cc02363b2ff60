"""Results as charts. Each has its own white ground, so that it reads on a dark page too."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from results import MACHINES, SUITES, Result, Results, is_loss, product_names, rivalled, unique

BLUE, RED, GREY, RULE, LOSS_BAND = "#0072b2", "#d55e00", "#666666", "#dddddd", "#f7e4e1"
MARKS = [0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200]

# Text stays text, and no random identifiers make two runs differ.
matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lanewise", "font.size": 9})


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_row(axes: Axes, row: int, suite: str, results: Sequence[Result]) -> None:
    """The dots take turns at five heights, so that equal speed-ups do not hide each other."""
    speedups = sorted(result.speedup for result in results)
    heights = [0.11 * ((2 * rank + 2) % 5 - 2) for rank in range(len(speedups))]
    for lost, marker, colour in (False, "o", BLUE), (True, "v", RED):
        dots = [(x, row + y) for x, y in zip(speedups, heights, strict=True) if is_loss(x) == lost]
        axes.plot([x for x, _ in dots], [y for _, y in dots], marker, color=colour, markersize=5, mew=0, alpha=0.8)

    def label(text: str, side: int, points: int, colour: str) -> None:
        place = axes.get_yaxis_transform()
        axes.annotate(text, (side, row), (points, 0), place, "offset points", color=colour, va="center")

    losses = sum(map(is_loss, speedups))
    label(SUITES[suite].title, 0, -235, "black")
    label(product_names(results), 0, -98, GREY)
    label(f"{losses} of {len(speedups)} lost", 1, 6, RED if losses else GREY)
    axes.axhline(row + 0.5, color=RULE, linewidth=0.5)


def speed_chart(machines: dict[str, Results]) -> Figure:
    """A row for each suite on each machine, and a dot for each case that has a rival."""
    panels = {
        machine: {suite: compared for suite, results in suites.items() if (compared := rivalled(results))}
        for machine, suites in machines.items()
    }
    speedups = [result.speedup for rows in panels.values() for results in rows.values() for result in results]
    low, high = min(0.5, min(speedups) / 1.2), max(speedups) * 1.2
    heights = [len(rows) for rows in panels.values()]
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1)
    figure = Figure(figsize=(9, 1.5 + 0.27 * sum(heights)), layout=layout)
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    for index, (machine, rows) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[index])
        axes.axvspan(low, 1, color=LOSS_BAND, linewidth=0)
        axes.axvline(1, color="black", linewidth=0.8)
        for row, (suite, results) in enumerate(rows.items()):
            draw_row(axes, row, suite, results)
        for text, points in (f"On the {MACHINES[machine]}", -235), ("against", -98):
            axes.annotate(text, (0, 1), (points, 4), "axes fraction", "offset points", fontweight="bold")
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(MARKS, [f"{mark:g}x" for mark in MARKS])
        axes.set(xlim=(low, high), ylim=(len(rows) - 0.5, -0.5), yticks=[])
        axes.grid(axis="x", color=RULE, linewidth=0.5)
        axes.tick_params(length=0)
        axes.set_frame_on(False)
    figure.axes[-1].set_xlabel("Speed-up over the fastest peer. In the shaded band Lanewise is slower.")
    return figure


def size_label(size: int) -> str:
    return f"2^{size.bit_length() - 1}" if size > 10_000 and size.bit_count() == 1 else f"{size:,}"


def draw_panel(axes: Axes, title: str, x_label: str, points: Sequence[tuple[str, Result]]) -> None:
    """Draws each result at the tick that is named beside it."""
    ticks = unique(tick for tick, _ in points)
    lines = {"keys": "32-bit keys", "blocked-to-striped": "32-bit keys", "pairs": "32-bit pairs"}

    def series(label: str | None) -> tuple[list[int], list[float]]:
        chosen = [(tick, result) for tick, result in points if lines.get(result.variant) == label]
        return [ticks.index(tick) for tick, _ in chosen], [result.speedup for _, result in chosen]

    speedups = [1.0, *(result.speedup for _, result in points)]
    low, high = min(speedups) / 1.25, max(speedups) * 1.25
    axes.axhspan(low, 1, color=LOSS_BAND, linewidth=0)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.plot(*series("32-bit keys"), "o-", color=BLUE, markersize=4, label="32-bit keys", zorder=3)
    axes.plot(*series("32-bit pairs"), "s-", color=RED, markersize=4, label="32-bit pairs", zorder=3)
    axes.plot(*series(None), "x", color=GREY, markersize=4, label="other types and distributions")
    axes.set_yscale("log")
    axes.minorticks_off()
    marks = MARKS + ([0.75, 1.5] if high / low < 12 else [])
    axes.set_yticks(marks, [f"{mark:g}x" for mark in marks])
    axes.set_ylim(low, high)
    crowded = sum(map(len, ticks)) > 40
    axes.set_xticks(range(len(ticks)), ticks, rotation=45 if crowded else 0, ha="right" if crowded else "center")
    axes.set_title(title, loc="left", fontweight="bold")
    axes.set_xlabel(x_label)
    axes.grid(axis="y", color=RULE, linewidth=0.5)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)


def sorting_chart(suites: Results) -> Figure:
    def by_size(*names: str) -> list[tuple[str, Result]]:
        compared = [result for name in names for result in suites[name] if result.peers]
        return [(size_label(result.items), result) for result in sorted(compared, key=lambda result: result.items)]

    segments = [(result.lengths.replace("mean-", "~"), result) for result in suites["segmented-sort"] if result.peers]
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    panels = [figure.add_subplot(2, 2, number) for number in range(1, 5)]
    draw_panel(panels[0], "Warp exchange", "items a lane", by_size("exchange"))
    draw_panel(panels[1], "Warp and block sorts", "keys a tile", by_size("warp-sort", "block-sort"))
    draw_panel(panels[2], "Whole-array sort", "keys", by_size("device-sort"))
    draw_panel(panels[3], "Segmented sort", "segment lengths", segments)
    figure.suptitle("Speed-up over CUB's fastest on an H100; in the shaded band Lanewise is slower")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure
