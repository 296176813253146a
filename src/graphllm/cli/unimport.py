"""`command=unimport`: take imported replies out of a run and the reply cache again."""

from graphllm.run.batches import withdraw_replies
from graphllm.run.session import Session


def run(session: Session) -> None:
    count, file = withdraw_replies(session)
    print(f"Moved {count:,} records to {file}. Their requests are pending again.")
