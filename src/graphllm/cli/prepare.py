"""`command=prepare`: download the data and the models, so that later runs need no network."""

from graphllm.data.node_inputs import SourceWithInputs
from graphllm.methods.solver import Solver
from graphllm.run.evaluation import bound_arm
from graphllm.run.session import Session


def run(session: Session) -> None:
    experiment = session.experiment
    experiment.source.prepare()
    print(f"Data ready: {experiment.source.name}")
    methods = [bound_arm(session, experiment, name) for name in experiment.arms]
    for method in methods:
        method.fetch_models()
    if isinstance(experiment.source, SourceWithInputs) and experiment.source.text:
        session.resources.embed.prepare()
    if any(isinstance(method, Solver) for method in methods):
        experiment.new_backend().prepare()
        print(f"Model ready: {experiment.settings.llm.model}")
