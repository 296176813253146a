"""A pytest plugin for the tests marked `cuda`: on a real GPU, on an emulated one, or skipped."""

import os
from importlib.util import find_spec

import pytest

# Tests that need no model can run where any of these is missing.
OPTIONAL = {
    *("antlr4", "datasets", "hydra", "ogb", "omegaconf", "openai", "peft", "platformdirs"),
    *("playwright", "pydantic", "sentence_transformers", "submitit", "trl", "wandb"),
}


def pytest_addoption(parser):
    parser.addoption(
        "--emulate-gpu",
        action="store_true",
        help="run the cuda tests on an emulated device, and kernels in Triton's interpreter",
    )
    parser.addoption(
        "--gpu-check",
        action="store_true",
        help="skip what lacks a package, run training last, and explain each failure at once",
    )


def pytest_configure(config):
    if config.getoption("--emulate-gpu"):
        os.environ["TRITON_INTERPRET"] = "1"
        config.pluginmanager.import_plugin("tests.support.emulated_device")
    if config.getoption("--gpu-check"):
        config.pluginmanager.register(_Check(config))


def _gpu_or(stand_in, config):
    import torch

    if config.getoption("--emulate-gpu"):
        return stand_in
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return "cuda"


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)], scope="session")
def device(request):
    return "cpu" if request.param == "cpu" else _gpu_or("emu", request.config)


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.cuda)])
def gpu(request):
    return _gpu_or("emu", request.config)


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.cuda)])
def real_gpu(request):
    return _gpu_or(None, request.config) or pytest.skip("it cannot be emulated")


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.cuda)], scope="session")
def kernel_device(request):
    """Where Triton kernels run. The interpreter takes tensors on the CPU."""
    pytest.importorskip("triton")
    return _gpu_or("cpu", request.config)


class _Check:
    def __init__(self, config):
        self._config = config

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items.sort(key=lambda item: item.path.parent.name == "training")

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector):
        return _skip_if_package_is_missing((yield), collector.path)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        return _skip_if_package_is_missing((yield), item.path)

    def pytest_runtest_logreport(self, report):
        """A run that is cut off never reaches the summary."""
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if report.failed and terminal and not hasattr(self._config, "workerinput"):
            terminal.write_line(f"\nFAILED {report.nodeid}\n{report.longreprtext}")
            terminal.flush()


def _skip_if_package_is_missing(report, path):
    for package in OPTIONAL if report.failed else ():
        if f"No module named '{package}'" in report.longreprtext and not find_spec(package):
            report.outcome, report.longrepr = "skipped", (str(path), 0, f"needs {package}")
            break
    return report
