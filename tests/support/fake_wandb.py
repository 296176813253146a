"""A wandb server on loopback that may know the user's key, and lets nobody start a run."""

import json

from tests.support.loopback import Handler, LoopbackServer

VIEWER = {"id": "1", "entity": "team", "username": "user", "flags": "{}", "teams": {"edges": []}}


class FakeWandb(LoopbackServer):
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
