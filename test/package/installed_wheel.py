"""Run by an environment that has the installed package and NumPy alone."""

import importlib.metadata
import sys
from pathlib import Path

import lanewise

package = Path(lanewise.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists()
assert lanewise.__version__ == importlib.metadata.version("lanewise")
assert lanewise.platforms == ("cpu",)

found = lanewise.neighbor_list([[0, 0, 0]], 1.5, [[0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
assert found.counts.tolist() == [12 + 6 + 24 + 12]  # four shells of a face-centred cubic crystal
