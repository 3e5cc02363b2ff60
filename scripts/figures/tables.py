"""Results as Markdown."""

import statistics
from collections.abc import Iterable, Sequence

from results import MACHINES, SUITES, Result, Results, is_loss, peer_names, product_names, rivalled, unique

MOST_COLUMNS = 6
Cells = dict[tuple[str, str], str]  # by row and column


def microseconds(time: float) -> str:
    return f"{time:,.0f}" if time >= 99.95 else f"{time:.1f}"


def ratio(speedup: float) -> str:
    """A loss is bold."""
    text = (f"{speedup:.2f}" if speedup < 9.995 else f"{speedup:.1f}") + "x"
    return f"**{text}**" if is_loss(speedup) else text


def cell(result: Result) -> str:
    time = microseconds(result.ours)
    if result.has_rival:
        return f"{time} ({ratio(result.speedup)})"
    if result.peers:
        return f"{time} (beside {microseconds(min(result.peers.values()))})"
    return f"{time} ({result.ours / result.copy:.1f} copies)" if result.copy else time


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    first, *others = ("| " + " | ".join(row) + " |" for row in [header, *rows])
    return "\n".join([first, rule, *others])


def pivot(corner: str, cells: Cells, columns: Sequence[str] = ()) -> str:
    columns = columns or unique(column for _, column in cells)
    rows = unique(row for row, column in cells if column in columns)
    return table([corner, *columns], ([row, *(cells.get((row, column), "") for column in columns)] for row in rows))


def pivots(corner: str, cells: Cells, columns: Sequence[str]) -> str:
    """One table. If that would be too wide, the cases that ran only in some rows go in a second one, transposed."""
    rows = unique(row for row, _ in cells)
    full = [column for column in columns if all((row, column) in cells for row in rows)]
    if len(columns) <= MOST_COLUMNS or len(full) in (0, len(columns)):
        return pivot(corner, cells, columns)
    rest = {(column, row): cells[row, column] for column in columns for row in rows if (row, column) in cells}
    rest = {key: text for key, text in rest.items() if key[0] not in full}
    used = [row for row in rows if any(key[1] == row for key in rest)]
    return pivot(corner, cells, full) + "\n\n" + pivot("Case", rest, used)


def by_size(corner: str, results: Sequence[Result]) -> str:
    cells = {(f"{r.items:,}", r.case): cell(r) for r in sorted(results, key=lambda r: r.items)}
    return pivots(corner, cells, unique(result.case for result in results))


def python_table(results: Sequence[Result]) -> str:
    """On a GPU, cases are named SYSTEM[-pairs][-reused]."""
    cells = {}
    for result in results:
        system = result.case.removesuffix("-reused").removesuffix("-pairs")
        cells[system, result.case.removeprefix(system).lstrip("-") or "matrix"] = cell(result)
    return pivot("Case", cells)


def generated_tables(results: Sequence[Result]) -> str:
    """Whole arrays, then tiles."""
    arrays = [result for result in results if not result.case.endswith("tiles")]
    tiles = [result for result in results if result.case.endswith("tiles")]
    return "\n\n".join(by_size(corner, part) for corner, part in [("Keys", arrays), ("Keys a tile", tiles)] if part)


def suite_tables(machine: str, suite: str, results: Sequence[Result]) -> str:
    caption = f"On the {MACHINES[machine]}"
    if not results:
        return f"{caption}: not measured."
    if suite in ("neighbors", "pme", "minimize") or (suite, machine) == ("python", "cpu"):
        body = table(["Case", "Atoms", "Time"], ([r.case, f"{r.items:,}", cell(r)] for r in results))
    elif suite == "python":
        body = python_table(results)
    elif suite == "generated":
        body = generated_tables(results)
    elif suite == "segmented-sort":
        one_size = len({result.items for result in results}) == 1
        caption += f", with {results[0].items:,} keys" if one_size else ""
        cells = {(r.lengths + ("" if one_size else f", {r.items:,} keys"), r.variant): cell(r) for r in results}
        body = pivots("Lengths", cells, unique(result.variant for result in results))
    else:
        body = by_size(SUITES[suite].items, results)
    if peers := peer_names(results):
        caption += f", against {'the fastest of ' if peers[1:] else ''}{', '.join(f'`{peer}`' for peer in peers)}"
    return f"{caption}:\n\n{body}"


def summary(machines: dict[str, Results]) -> str:
    """A line for each suite, over all its cases that have a rival."""
    rows = [
        [
            f"{SUITES[suite].title}, {MACHINES[machine]}",
            product_names(results),
            ratio(statistics.median(speedups)),
            f"{ratio(min(speedups))} to {ratio(max(speedups))}",
            f"{sum(map(is_loss, speedups))} of {len(speedups)}",
        ]
        for machine, suites in machines.items()
        for suite, results in suites.items()
        if (speedups := [result.speedup for result in rivalled(results)])
    ]
    return table(["Work", "Peer", "Median speed-up", "Range", "Cases lost"], rows, text_columns=2)
