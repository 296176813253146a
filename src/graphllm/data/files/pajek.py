"""Pajek's .net files. networkx's reader would misread lists, and mixed arcs and edges."""

from pathlib import Path

from graphllm.data.files.content import Content, check_size, fault
from graphllm.data.files.table import rows

_LINKS = ("*edges", "*arcs", "*edgeslist", "*arcslist")


def read_pajek(text: str, path: Path) -> Content:
    names: list[str] = []
    links: dict[bool, list[int]] = {True: [], False: []}
    section, weighted = "", False

    def node(cell: str, line: int) -> int:
        if not (cell.isdecimal() and len(cell) < 10 and 1 <= int(cell) <= len(names)):
            raise fault(path, line, f"{cell} is no vertex; number them 1 to {len(names)}.")
        return int(cell) - 1

    for line, cells in rows(text, None, path):
        if cells[0].startswith("*"):
            section = cells[0].lower()
            if section == "*vertices" and cells[1:] and cells[1].isdecimal() and not names:
                check_size(path, int(cells[1][:12]))
                names = [str(number + 1) for number in range(int(cells[1]))]
            elif section not in ("*network", *_LINKS):
                raise fault(path, line, f"cannot read {cells[0]}; give *Vertices N, *Edges, *Arcs.")
        elif section == "*vertices":
            names[node(cells[0], line)] = cells[1] if cells[1:] else cells[0]
        elif section in _LINKS:
            is_list = section.endswith("list")
            if not (is_list or cells[1:]):
                raise fault(path, line, "an edge needs two vertices; mend the row.")
            weighted |= not is_list and len(cells) > 2
            for other in cells[1:] if is_list else cells[1:2]:
                links["arcs" in section] += node(cells[0], line), node(other, line)
    arcs, edges = links[True], links[False]
    # Among arcs, an edge is an arc each way.
    ends = arcs + edges + edges[::-1] if arcs else edges
    return Content(names, ends, bool(arcs), set_aside=["weights"] * weighted)
