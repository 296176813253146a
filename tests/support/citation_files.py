"""Small made-up graphs in the file formats of Planetoid and OGB."""

import gzip
import hashlib
import io
import pickle
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_matrix

RING = 520


def planetoid_files():
    x, y = np.ones((RING, 3)), np.eye(2)[np.arange(RING) % 2]
    parts = {"graph": {v: [(v - 1) % RING, (v + 1) % RING] for v in range(RING)}}
    for prefix, part in [("", slice(10)), ("all", slice(510)), ("t", slice(510, None))]:
        parts |= {f"{prefix}x": csr_matrix(x[part]), f"{prefix}y": y[part]}
    files = {f"ind.cora.{name}": pickle.dumps(value) for name, value in parts.items()}
    return files | {"ind.cora.test.index": "".join(f"{v}\n" for v in range(510, RING)).encode()}


def arxiv_files():
    tables = {
        "raw/edge": "0,1 1,0 1,2 3,2",
        "raw/num-node-list": "4",
        "raw/num-edge-list": "4",
        "raw/node-feat": "0.5,1 0.5,1 0.5,1 0.5,1",
        "raw/node-label": "0 1 0 1",
        "raw/node_year": "2017 2018 2019 2019",
        "split/time/train": "0",
        "split/time/valid": "1",
        "split/time/test": "2 3",
    }
    archive = io.BytesIO()
    with ZipFile(archive, "w") as members:
        members.writestr("arxiv/RELEASE_v1.txt", "")
        for name, lines in tables.items():
            text = lines.replace(" ", "\n") + "\n"
            members.writestr(f"arxiv/{name}.csv.gz", gzip.compress(text.encode()))
    return {"arxiv.zip": archive.getvalue()}


HASHES = [hashlib.sha256(content).hexdigest() for content in planetoid_files().values()]
SHAPES = {
    "cora": {"num_nodes": RING, "num_edges": RING, "class_counts": [260, 260], "sha256": HASHES},
    "arxiv": {"num_nodes": 4, "num_edges": 3, "class_counts": [2, 2]},
}
