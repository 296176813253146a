"""A process that builds the interpreter: `python -m graphllm.sandbox.compiler OUTPUT`."""

import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from componentize_py import componentize
from wasmtime import wat2wasm
from wasmtime.component import Component

from graphllm.sandbox.engine import make_engine

GUEST = Path(__file__).with_name("guest")
# componentize-py links the files that are named as extension modules of its own Python.
_LIBRARY = "hash_seed.cpython-314-wasm32-wasi.so"


def compile_interpreter(output: Path) -> None:
    networkx = find_spec("networkx")
    assert networkx is not None
    assert networkx.origin is not None
    with tempfile.TemporaryDirectory() as scratch:
        site, wasm = Path(scratch, "site"), Path(scratch, "guest.wasm")
        site.mkdir()
        # Contents alone, since an installation may be read-only.
        for source, target in ((GUEST, site), (Path(networkx.origin).parent, site / "networkx")):
            for file in sorted(source.rglob("*.py")):
                if "tests" not in (relative := file.relative_to(source)).parts:
                    (target / relative).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target / relative)
        (site / _LIBRARY).write_bytes(wat2wasm((GUEST / "hash_seed.wat").read_text("utf-8")))
        componentize(
            wit_path=[GUEST / "world.wit"],
            worlds=["sandbox"],
            features=[],
            all_features=False,
            world_module=None,
            python_path=[str(site)],
            module_worlds=[],
            app_name="guest_main",
            output_path=wasm,
            stub_wasi=True,  # every system call becomes a trap
            import_interface_names=[],
            export_interface_names=[],
            full_names=False,
            intersect_world=None,
        )
        output.write_bytes(Component.from_file(make_engine(), wasm).serialize())


if __name__ == "__main__":
    compile_interpreter(Path(sys.argv[1]))
