"""wasmtime's settings, which the build and the workers must share."""

from wasmtime import Config, Engine

_STACK_BYTES = 2 * 2**20


def make_engine() -> Engine:
    config = Config()
    config.consume_fuel = True
    config.max_wasm_stack = _STACK_BYTES
    config.cranelift_nan_canonicalization = True  # the one result in which processors differ
    return Engine(config)
