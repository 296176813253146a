"""`command=unimport`: take imported replies out of a run and the reply cache again."""

from graphllm.run.importing import withdraw_replies
from graphllm.run.job import Job


def run(job: Job) -> None:
    count, file = withdraw_replies(job)
    print(f"Moved {count:,} records to {file}. Their requests are pending again.")
