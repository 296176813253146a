"""The commands whose folders are kept here, under the release that wrote them."""

from graphllm import evaluate

MODEL = ["llm.model=model", "llm.device=cpu", "llm.max_new_tokens=6", "wandb.mode=disabled"]
BASELINES = ["baseline=[majority,neighbor_vote,gcn,llaga]", "baseline.llaga.max_steps=2"]
STRUCTURAL = ["experiment=graph_reasoning", "data.sizes=[10]", "data.per_size=1"]
TREES = ["experiment=regraph_qa", "data.sizes=[6]", "limit=1"]
SHARDED = [*MODEL, "encoder=[tlg_a,cl_owl]", "limit=4", "name=shards", "shard.count=2"]
CYCLES = ["data=synthetic", "data.sizes=[8]", "data.per_size=1", "task=cycle", "baseline=[]"]

# By release, then by the first word of each folder's name. The rest of that is a hash.
LOCAL = {
    "28712d0": {
        "node_cls": [*MODEL, *BASELINES, "limit=2", "data.features=features.npy"],
        "graph_reasoning": [*STRUCTURAL, *MODEL, "encoder=[tlg_f,cl_owl]", "limit=2"],
        "regraph_qa": [*TREES, *MODEL, "llm.temperature=0.8", "llm.top_k=20", "repeats=2"],
    },
    "2a84a7b": {
        "questions": [*MODEL, "data=questions", "data.path=questions.jsonl"],
        "composed": [
            *(*MODEL, "name=composed", "encoder=[composed,placebo]", "limit=2", "shots=1"),
            "+arms.mixed={encoder:composed,layout:json,order:bfs,nodes:letters,annotations:[degree]}",
            "+arms.near={encoder:tlg_f,hops:1,prompt:story}",
            "+arms.formatted={encoder:graphml}",
            "data.sizes=[8]",
        ],
    },
}
SERVED = {
    "28712d0": {
        "served": [*STRUCTURAL, "encoder=[tlg_a,c_owl]", "limit=2", "name=served", "cache=false"]
    },
    "2a84a7b": {
        "clarified": [*CYCLES, "encoder=[tlg_a,cl_owl]", "clarify=true", "name=clarified"],
        "search": [
            *("experiment=search", *CYCLES[:4], "data.per_size=3", "search.budget=40"),
            *("search.space.layout=[tuples,json]", "search.space.order=[given,bfs]"),
            *("search.space.nodes=[own]", "search.space.annotations=[[]]"),
            *("search.space.hops=[null]", "search.space.prompt=[default]", "llm.max_retries=0"),
        ],
    },
}
# Its address is never reached: the replies are in replies.jsonl.
BATCH = [*CYCLES, "encoder=[tlg_a,cl_owl]", "name=batch", "llm=server", "llm.model=fake"]
BATCH += ["llm.base_url=http://127.0.0.1:9/v1"]

TRAINING = {
    "28712d0": [
        *("experiment=regraph_train", "task=node_count", "encoder=edge_list", "data.sizes=[4]"),
        *("data.per_size=40", "prompt.system=null", "prompt.instruction.generate='<graph>'"),
        *(*MODEL, "llm.max_new_tokens=80", "train.save_steps=2"),
        *("train.warmup.steps=2", "train.grpo.steps=4", "+train.grpo.trainer.entropy_coef=0.1"),
    ],
    "2a84a7b": [
        *("experiment=grpo", "task=edge_count", "encoder=tlg_a", "data.sizes=[6]"),
        *("data.per_size=8", "prompt.system=null", "train.judge=true", "train.holdout.sizes=[8]"),
        *(*MODEL, "llm.max_new_tokens=24", "train.save_steps=2", "train.holdout.limit=2"),
        *("train.warmup.steps=2", "train.grpo.steps=4", "+train.grpo.trainer.entropy_coef=0.1"),
    ],
}

QUESTIONS = [
    {"edges": [[0, 1, 4], [1, 2, 3]], "directed": True, "task": "flow", "query": [0, 2]},
    {"edges": [["Ann", "Bo"], ["Bo", "Cy"]], "task": "neighbors", "query": ["Bo"]},
    {
        "edges": [["Ann", "Bo"]],
        "question": "Is {query[0]} a leaf?",
        "query": ["Bo"],
        "answer": True,
    },
    {"edges": [["Ann", "Bo"], ["Bo", "Cy"]], "question": "How dense is it?", "answer": 0.667},
    {"edges": [["Ann", "Bo"], ["Bo", "Cy"]], "question": "What shape is it?", "answer": "path"},
]


def always_yes(messages):
    return "«ANSWER» Yes"


def evaluate_a_function(function=always_yes):
    settings = {"data.sizes": [8], "data.per_size": 1, "wandb.mode": "disabled"}
    arms = {"encoder": "tlg_a", "baseline": "majority", "run_dir": "runs/function-own"}
    return evaluate(data="synthetic", task="cycle", **arms, llm=function, settings=settings)
