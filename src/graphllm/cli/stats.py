"""`command=stats`: the shape of the graphs, their WL labels and the length of the prompts."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from graphllm.analysis.graph_stats import refinement_stats, shape_stats
from graphllm.data.source import Sample
from graphllm.report.tables import table
from graphllm.run.arms import encoder_solvers
from graphllm.run.experiment import Experiment
from graphllm.run.session import Session

Row = dict[str, Any]


def run(session: Session) -> None:
    experiment = session.experiment
    folder, name = session.folder, experiment.source.name
    samples = [draw for draw in experiment.workload.draws if isinstance(draw, Sample)]
    by_cell, by_size = defaultdict(list), defaultdict(list)
    for sample in samples:
        by_cell[sample.family or name, sample.size].append(sample.graph)
        by_size[sample.size].append(sample.graph)

    stats = {
        "graphs": [
            {"family": family, "size": size, "graphs": len(graphs), **shape_stats(graphs)}
            for (family, size), graphs in by_cell.items()
        ],
        "wl": [
            {
                "size": size,
                "graphs": len(graphs),
                **refinement_stats(graphs, experiment.settings.palette),
            }
            for size, graphs in sorted(by_size.items())
        ],
        "prompt_characters": list(_prompt_characters(experiment)),
    }
    experiment.start_folder(folder)
    folder.write_summary("stats", stats)

    skipped = len(experiment.workload.draws) - len(samples)
    print(
        f"\nGraphs of {name}, mean ± deviation" + f"; {skipped} more were skipped" * bool(skipped)
    )
    print(f"\n{table([_shown(row) for row in stats['graphs']])}")
    print("\nWL refinement of each graph, mean ± deviation (least to most)")
    print(f"\n{table([_shown(row, with_range=True) for row in stats['wl']])}")
    if stats["prompt_characters"]:
        print("\nMean characters of a prompt for generation")
        print(f"\n{table([_shown(row) for row in stats['prompt_characters']])}")
    print(f"\nRun folder: {folder.path}")


def _prompt_characters(experiment: Experiment) -> Iterator[Row]:
    workload = experiment.workload
    solvers = encoder_solvers(experiment)
    for task in workload.tasks:
        lengths: dict[tuple[str, int], dict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for arm, solver in solvers.items():
            requests = solver.requests(workload, task, "generate")
            for instance, request in zip(solver.instances(workload, task), requests, strict=True):
                cell = lengths[instance.family or instance.dataset, instance.size]
                cell[arm].append(sum(len(message["content"]) for message in request.messages))
        for (family, size), arms in lengths.items():
            means = {arm: round(fmean(values)) for arm, values in arms.items()}
            yield {"task": task, "family": family, "size": size, "arms": means}


def _shown(row: Row, with_range: bool = False) -> Row:
    shown: Row = {}
    for key, value in row.items():
        if key == "arms":
            shown |= {arm: f"{characters:,}" for arm, characters in value.items()}
        elif isinstance(value, dict):
            digits = {"edges": 1, "diameter": 1, "density": 3}.get(key, 2)
            text = f"{value['mean']:.{digits}f} ± {value['sd']:.{digits}f}"
            shown[key] = f"{text} ({value['min']} to {value['max']})" if with_range else text
        else:
            shown[key] = value
    return shown
