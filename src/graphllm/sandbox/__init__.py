"""Running a model's program in CPython on WebAssembly, where it can only compute."""
