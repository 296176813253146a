import pytest

from graphllm.report.charts import accuracy_figure, chart_figure, charts_of
from graphllm.report.results import load_results
from tests.support.folders import simple_run


@pytest.mark.parametrize("name", ["a", "SmolLM2-360M-Instruct (max_new_tokens=256) / arm " * 2])
def test_many_long_names_fit_in_the_figures(name):
    run = simple_run("run", {f"{name}{number}": number for number in range(16)})
    [section] = load_results(run).sections
    for figure in (accuracy_figure(section), chart_figure(section, next(charts_of(section)))):
        figure.draw_without_rendering()
        drawn, axes = figure.get_tightbbox(), figure.axes[0].get_window_extent()
        assert 0 <= drawn.x0 < drawn.x1 <= figure.get_figwidth()
        assert min(axes.width, axes.height) > 3 * figure.dpi
