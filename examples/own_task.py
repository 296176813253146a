"""Your own task and encoder, compared with cl_owl on your own graphs."""

import networkx as nx

from graphllm import Encoder, Question, Task, evaluate


class AnyEdge(Task):
    answer_type = "nodes"
    wording = "Name any two nodes that an edge joins."

    def pose(self, sample, rng, turn):
        return Question(query=[], gold=rng.choice(list(sample.as_networkx().edges)))

    def score(self, instance, answer):
        return len(answer) == 2 and instance.as_networkx().has_edge(*answer)


class Friends(Encoder):
    def write(self, graph, wording):
        names, pairs = graph.node_names, graph.edge_index.T.tolist()
        return " ".join(f"{names[u]} knows {names[v]}." for u, v in pairs if u < v)


graphs = [nx.gnm_random_graph(8, 10, seed=seed) for seed in range(10)]
short = {"llm.max_new_tokens": 48, "clarify": True}
results = evaluate(data=graphs, task=AnyEdge(), encoder=["cl_owl", Friends()], settings=short)
print(results.table())
