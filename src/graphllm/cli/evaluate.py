"""`command=evaluate`: put every arm to the instances, and print the results."""

from graphllm.analysis.results import Results
from graphllm.api import run_session
from graphllm.cli.results import print_run
from graphllm.cli.search import print_search
from graphllm.report.run_files import write_run_files
from graphllm.run.session import Session


def run(session: Session) -> None:
    run_session(session, publish)


def publish(results: Results) -> None:
    write_run_files(results)
    (print_search if results.search else print_run)(results)
