"""`command=import`: grade the replies to exported requests, and print the results."""

from graphllm.cli.evaluate import publish
from graphllm.run.batches import import_replies
from graphllm.run.session import Session


def run(session: Session) -> None:
    if pending := import_replies(session, publish):
        print(f"{pending:,} requests are pending; import more replies, or use command=export.")
