PYTHON ?= python3
ARGS ?= experiment=node_cls
SERVERS ?= $(CURDIR)/.servers
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: install run test test-emulated test-servers gpu-check lint constraints

install: $(INSTALLED)

run: $(INSTALLED)
	$(BIN)/python -m graphllm $(ARGS)

test: $(INSTALLED)
	$(PYTEST)

# The tests of GPU code, on a stand-in device and in Triton's interpreter.
test-emulated: $(INSTALLED)
	$(PYTEST) -m cuda --emulate-gpu

# Real vLLM, llama.cpp and Ollama on the CPU, one at a time. It installs them into $(SERVERS).
test-servers: $(SERVERS)/.installed
	PATH="$(SERVERS)/vllm/bin:$$PATH:$(SERVERS)/llama.cpp/bin:$(SERVERS)/ollama/bin" \
	  python -m pytest tests/servers $(TESTS)

$(SERVERS)/.installed: tests/servers/install.sh pyproject.toml
	PYTHON=$(PYTHON) tests/servers/install.sh $(SERVERS)

gpu-check: $(INSTALLED)
	$(BIN)/python benchmarks/gpu_check.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pin what .venv holds now. Build tags such as +cpu go, so that the pins hold on any machine.
constraints:
	{ echo "# The tested versions, written by 'make constraints'."; \
	  $(BIN)/pip freeze --exclude-editable | sed 's/+.*//'; } > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit(\
	  "graphllm needs Python 3.11 to 3.13; name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
