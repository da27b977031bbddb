"""Which slow libraries the sandbox should import once, ahead of the notebooks that use them."""

import re

from autograder.course import Lab
from autograder.course.lab import has_tag
from treekit.running.cells import Cell
from treekit.running.statements import split

# A student's words only ever choose from this list, as the import runs outside their worker.
IMPORT = r"^[ \t]*(import|from) .{0,200}"  # a docstring may name a library only to forbid it
COMMON = {
    r"matplotlib|seaborn|\.plot\(": ("matplotlib.pyplot", "treekit.running.backend"),
    IMPORT + r"pandas": ("pandas",),
    IMPORT + r"scipy(\.| import )special": ("scipy.special",),
    IMPORT + r"scipy(\.| import )stats": ("scipy.stats",),
    IMPORT + r"sklearn": ("sklearn.ensemble", "sklearn.datasets"),
    r"IPython|^\s*%(?!matplotlib|config|pip|%time)|^[ \t]+!": ("treekit.running.shell",),
}


def likely_libraries(cells: list[Cell]) -> list[str]:
    return _common("\n".join(cell.source for cell in cells if cell.kind == "code"))


def libraries_of(lab: Lab) -> list[str]:
    """Whatever the lab's own cells import, apart from its own files."""
    sources = [
        cell.source
        for cell in lab.notebook.cells
        if cell.cell_type == "code" and not has_tag(cell, "picture")
    ]
    imports = [each.text for source in sources for each in split(source) if each.kind == "import"]
    own = {re.split(r"[/.]", name)[0] for name in lab.files} | {"autograder", ""}
    modules = [text.split()[1] for text in imports]
    return _common("\n".join(sources)) + [m for m in modules if m.partition(".")[0] not in own]


def _common(code: str) -> list[str]:
    found = [modules for sign, modules in COMMON.items() if re.search(sign, code, re.MULTILINE)]
    return [module for modules in found for module in modules]
