"""wandb servers on loopback."""

import gzip
import json

from tests.support.loopback import Handler, LoopbackServer

VIEWER = {"id": "1", "entity": "team", "username": "user", "flags": "{}", "teams": {"edges": []}}
RUN = {"id": "1", "name": "run", "project": {"name": "graphllm", "entity": {"name": "team"}}}


class FakeWandb(LoopbackServer):
    """May know the user's key, and lets nobody start a run."""

    def __init__(self):
        super().__init__(_GraphQLHandler)
        self.knows_key = True
        self.queries = []


class _GraphQLHandler(Handler):
    def do_POST(self):
        query = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.queries.append(query)
        if not self.server.knows_key:
            status, body = 401, {"errors": [{"message": "user is not logged in"}]}
        elif "viewer" in query:
            status, body = 200, {"data": {"viewer": VIEWER}}
        else:
            status, body = 403, {"errors": [{"message": "permission denied"}]}
        self.reply(status, json.dumps(body).encode(), {"Content-Type": "application/json"})


class ReceivingWandb(LoopbackServer):
    """Takes runs, and keeps the rows of history that it is sent, by their line in the run."""

    def __init__(self):
        super().__init__(_ReceivingHandler)
        self.history = {}

    def stored_run(self):
        """What wandb asks for when it resumes a run."""
        if not self.history:
            return None
        last = json.dumps(self.history[max(self.history)])
        counts = {"historyLineCount": len(self.history), "eventsLineCount": 0, "logLineCount": 0}
        tails = {"historyTail": json.dumps([last]), "eventsTail": "[]", "summaryMetrics": last}
        return {**RUN, **counts, **tails, "config": "{}", "wandbConfig": '{"t": 1}'}


class _ReceivingHandler(Handler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        sent = json.loads(gzip.decompress(raw) if self.headers["Content-Encoding"] else raw)
        if chunk := sent.get("files", {}).get("wandb-history.jsonl"):
            self.server.history |= enumerate(map(json.loads, chunk["content"]), chunk["offset"])
        data = {
            "viewer": VIEWER,
            "model": {"bucket": self.server.stored_run()},
            "upsertBucket": {"bucket": RUN},
            "createRunFiles": {"runID": "1", "uploadHeaders": [], "files": []},
        }
        self.reply(200, json.dumps({"data": data}).encode(), {"Content-Type": "application/json"})
