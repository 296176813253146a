"""`command=evaluate`: put every arm to the instances, and print the results."""

from graphllm.analysis.results import Results
from graphllm.cli.results import print_run
from graphllm.cli.search import print_search
from graphllm.report.run_files import write_run_files
from graphllm.run.job import Job
from graphllm.run.run import run_evaluation
from graphllm.search.run import run_search


def run(job: Job) -> None:
    (run_search if job.settings.search else run_evaluation)(job, publish)


def publish(results: Results) -> None:
    write_run_files(results)
    (print_search if results.search else print_run)(results)
