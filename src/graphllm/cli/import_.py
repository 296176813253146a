"""`command=import`: grade the replies to exported requests, and print the results."""

from graphllm.cli.evaluate import publish
from graphllm.run.importing import import_replies
from graphllm.run.job import Job


def run(job: Job) -> None:
    if pending := import_replies(job, publish):
        print(f"{pending:,} requests are pending; import more replies, or use command=export.")
