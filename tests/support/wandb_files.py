"""Reading an offline wandb run, whose log has LevelDB's format."""

import json
import struct
from pathlib import Path

from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEADER = 32_768, 7
ENDS_A_RECORD = (1, 4)


def records(folder):
    [file] = Path(folder).glob("**/run-*.wandb")
    log, pieces = file.read_bytes(), []
    for start in range(0, len(log), BLOCK):
        block = log[max(start, HEADER) : start + BLOCK]
        while len(block) >= HEADER:
            _, length, kind = struct.unpack_from("<IHB", block)
            pieces.append(block[HEADER : HEADER + length])
            block = block[HEADER + length :]
            if kind in ENDS_A_RECORD:
                yield Record.FromString(b"".join(pieces))
                pieces.clear()


def read_offline_run(folder):
    """The last record of each type."""
    return {record.WhichOneof("record_type"): record for record in records(folder)}


def history(folder):
    return [
        {x.key or ".".join(x.nested_key): json.loads(x.value_json) for x in record.history.item}
        for record in records(folder)
        if record.HasField("history")
    ]
