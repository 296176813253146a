"""`command=evaluate`: put every arm to the instances, and print the results."""

from graphllm.analysis.results import Results
from graphllm.commands.results import print_run
from graphllm.evaluation.run import run_evaluation
from graphllm.job import Job
from graphllm.report.run_files import write_run_files


def run(job: Job) -> None:
    run_evaluation(job, publish)


def publish(results: Results) -> None:
    write_run_files(results)
    print_run(results)
