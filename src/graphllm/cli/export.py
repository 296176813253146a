"""`command=export`: write the pending requests in OpenAI's batch format."""

from graphllm.report.run_files import write_run_files
from graphllm.run.batches import export_requests
from graphllm.run.session import Session


def run(session: Session) -> None:
    count, files = export_requests(session, write_run_files)
    if not files:
        print(f"No request is pending. Report: {session.folder.path / 'report.html'}")
        return
    print(f"Wrote {count:,} requests to {', '.join(map(str, files))}")
    print("To grade their replies, repeat this command with command=import replies=FILE.")
