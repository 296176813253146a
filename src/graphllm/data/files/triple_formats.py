"""Formats of knowledge graphs: N-Triples, Turtle, and OpenKE's files of ids."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from graphllm.data.files.raw_graph import MAX_BYTES, RawGraph
from graphllm.data.text_files import file_error, read_text

NTRIPLES_START = r"^[ \t]*(?:<[^<>\s]*:[^<>\s]*>|_:\S+)[ \t]+<[^<>\s]*>[ \t]+[<\"_]"
TURTLE_START = r"^\s*(?:@prefix|@base|PREFIX|BASE)\s[^\n]*<"


def read_ntriples(text: str, path: Path) -> RawGraph:
    return _read_rdf(text, "nt")


def read_turtle(text: str, path: Path) -> RawGraph:
    return _read_rdf(text, "turtle")


def _read_rdf(text: str, syntax: str) -> RawGraph:
    from rdflib import Graph

    triples: list[tuple[Any, Any, Any]] = []

    class InFileOrder(Graph):
        """rdflib's own store gives the triples in an order that differs from run to run."""

        def add(self, triple: Any) -> Any:
            triples.append(triple)
            return self

    # A base of our own, or a relative IRI would hold the working directory.
    InFileOrder().parse(data=text, format=syntax, publicID="http://graph.invalid/")
    nodes = _short_names(term for head, _, tail in triples for term in (head, tail))
    relations = _short_names(relation for _, relation, _ in triples)
    index = {name: node for node, name in enumerate(dict.fromkeys(nodes.values()))}
    ends = [index[nodes[term]] for head, _, tail in triples for term in (head, tail)]
    return RawGraph(list(index), ends, True, relations=[relations[one[1]] for one in triples])


def _short_names(terms: Iterable[Any]) -> dict[Any, str]:
    """An IRI's last part, unless another has it too. A literal is its text."""
    from rdflib import BNode, URIRef

    distinct = list(dict.fromkeys(terms))
    iris = {t: re.split("[#/:]", t.rstrip("/#"))[-1] for t in distinct if isinstance(t, URIRef)}
    counts = Counter(iris.values())
    names = {iri: last if counts[last] == 1 else str(iri) for iri, last in iris.items()}
    blanks = (term for term in distinct if isinstance(term, BNode))
    found: dict[Any, str] = names | {term: f"_:b{n}" for n, term in enumerate(blanks)}
    taken = {*found.values(), ""}
    return {t: found.get(t) or (f'"{t}"' if str(t) in taken else str(t)) for t in distinct}


def is_openke(text: str, path: Path) -> bool:
    is_named = path.name.removesuffix(".gz").endswith("2id.txt")
    return is_named and bool(re.match(r"\s*\d+\s*\n\d+[ \t]+\d+[ \t]+\d+\s*?(?:\n|\Z)", text))


def read_openke(text: str, path: Path) -> RawGraph:
    """A count, and then rows of head, tail and relation. Files beside it may name the ids."""
    count, *numbers = map(int, text.split())
    if len(numbers) != 3 * count:
        cause = f"it announces {count:,} triples, and has {len(numbers) / 3:,.0f}"
        raise file_error(path, 1, f"{cause}; restore the file, or mend the count.")
    rows = np.array(numbers, dtype=np.int64).reshape(-1, 3)
    ids, ends = np.unique(rows[:, :2].ravel(), return_inverse=True)
    names = _named(ids.tolist(), path.with_name("entity2id.txt"))
    relations = _named(rows[:, 2].tolist(), path.with_name("relation2id.txt"))
    return RawGraph(names, ends, True, relations=relations)


def _named(ids: list[int], table: Path) -> list[str]:
    if not table.is_file():
        return list(map(str, ids))
    rows = re.findall(r"^(.*\S)[ \t]+(\d+)[ \t]*$", read_text(table, MAX_BYTES), re.MULTILINE)
    names = {int(number): name for name, number in rows}
    if unknown := next(([one] for one in ids if one not in names), None):
        raise file_error(table, None, f"it has no name for the id {unknown[0]}; add that line.")
    return [names[one] for one in ids]
