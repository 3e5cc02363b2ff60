"""A Doxygen filter that makes a Markdown page's links to headings work as they do on GitHub.

Doxygen's anchors are global and explicit, so each heading gets one from its page and its GitHub name. A link to a
heading that does not exist then fails the build.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def with_anchors(page: Path) -> Iterator[str]:
    def reference(link: re.Match[str]) -> str:
        return f"](@ref {Path(link[1] or page).stem}_{link[2]})"

    in_code = False
    for line in page.read_text(encoding="utf-8").splitlines():
        in_code ^= line.startswith("```")
        if in_code:
            yield line
        elif heading := re.fullmatch(r"##+ (.*)", line):
            name = re.sub(r"[^\w -]", "", heading[1].lower()).replace(" ", "-")
            yield f"{line} {{#{page.stem}_{name}}}"
        else:
            yield re.sub(r"\]\(([\w/-]+\.md)?#([\w-]+)\)", reference, line)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in with_anchors(Path(sys.argv[1])))
