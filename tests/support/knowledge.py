"""Generated knowledge graphs, and a model that reads triples perfectly."""

import ast
import json
import re
from random import Random

RELATIONS = [f"relation_{word}" for word in "abcdefghijkl"]
_NAME = r'"(?:[^"\\]|\\.)*"|[^,()"]+'
_TRIPLE = re.compile(rf"^\(({_NAME}), ({_NAME}), ({_NAME})\)$", re.MULTILINE)


def random_triples(count, seed=0):
    """Six triples for each entity. Some entities are the tail of very many."""
    rng, size = Random(seed), count // 6
    found = {}
    while len(found) < count:
        head, tail = rng.randrange(size), int(size * rng.random() ** 3)
        found[f"Entity {head}", rng.choice(RELATIONS), f"Entity {tail}"] = None
    return list(found)


def two_hop_questions(triples, count, seed=0):
    rng, leaving = Random(seed), {}
    for head, relation, tail in triples:
        leaving.setdefault(head, []).append((relation, tail))
    rows = []
    while len(rows) < count:
        head, first, middle = rng.choice(triples)
        if middle in leaving:
            chain = [first, rng.choice(leaving[middle])[0]]
            answer = "|".join(sorted(follow(leaving, head, chain)))
            question = f"Where does {' then '.join(chain)} lead from [{head}]?"
            rows.append({"id": f"q{len(rows)}", "question": question, "answer": answer})
    return rows


def follow(leaving, start, relations):
    nodes = {start}
    for wanted in relations:
        nodes = {v for u in nodes for relation, v in leaving.get(u, ()) if relation == wanted}
    return nodes


def _unquoted(name):
    return json.loads(name) if name.startswith('"') else name


def triples_in(text):
    return [tuple(map(_unquoted, triple)) for triple in _TRIPLE.findall(text)]


def perfect_reader(messages):
    """For `two_hop_questions` and relation_chain, under layout=triples."""
    text, leaving = messages[-1]["content"], {}
    for head, relation, tail in triples_in(text):
        leaving.setdefault(head, []).append((relation, tail))
    if chain := re.search(r"^«RELATIONS» (.*)", text, re.MULTILINE):
        relations = ast.literal_eval(chain[1])
    else:
        relations = re.search("Where does (.*) lead from", text)[1].split(" then ")
    start = _unquoted(re.search(r"^«TARGET_NODE» (.*)", text, re.MULTILINE)[1])
    return "«ANSWER» " + (", ".join(sorted(follow(leaving, start, relations))) or "none")
