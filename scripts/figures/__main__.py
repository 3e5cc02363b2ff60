"""`python3 scripts/figures` writes the benchmarks' tables and charts from the CSV files in docs/benchmarks.

The page marks the place of a table with the lines `<!-- begin NAME -->` and `<!-- end NAME -->`.
"""

from pathlib import Path

from charts import save, sorting_chart, speed_chart
from results import MACHINES, SUITES, read
from tables import suite_tables, summary

DOCS = Path(__file__).resolve().parents[2] / "docs"
DATA = DOCS / "benchmarks"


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


def main() -> None:
    machines = {machine: read(DATA / f"{machine}.csv") for machine in MACHINES}
    tables = {
        f"{machine} {suite}": suite_tables(machine, suite, results)
        for machine, suites in machines.items()
        for suite, results in suites.items()
        if machine != "cpu" or SUITES[suite].on_cpu
    }
    rewrite(DOCS / "benchmarks.md", {"summary": summary(machines), **tables})
    save(speed_chart(machines), DATA / "speed.svg")
    save(sorting_chart(machines["h100"]), DATA / "sorting.svg")


if __name__ == "__main__":
    main()
