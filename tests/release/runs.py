"""The commands whose folders are kept in 28712d0/, as that release wrote them."""

MODEL = ["llm.model=model", "llm.device=cpu", "llm.max_new_tokens=6", "wandb.mode=disabled"]
BASELINES = ["baseline=[majority,neighbor_vote,gcn,llaga]", "baseline.llaga.max_steps=2"]
STRUCTURAL = ["experiment=graph_reasoning", "data.sizes=[10]", "data.per_size=1"]
TREES = ["experiment=regraph_qa", "data.sizes=[6]", "limit=1"]
SHARDED = [*MODEL, "encoder=[tlg_a,cl_owl]", "limit=4", "name=shards", "shard.count=2"]

# By the first word of each folder's name. The rest of that name is a hash of the settings.
LOCAL = {
    "node_cls": [*MODEL, *BASELINES, "limit=2", "data.features=features.npy"],
    "graph_reasoning": [*STRUCTURAL, *MODEL, "encoder=[tlg_f,cl_owl]", "limit=2"],
    "regraph_qa": [*TREES, *MODEL, "llm.temperature=0.8", "llm.top_k=20", "repeats=2"],
}
SERVED = [*STRUCTURAL, "encoder=[tlg_a,c_owl]", "limit=2", "name=served", "cache=false"]
TRAINING = [
    *("experiment=regraph_train", "task=node_count", "encoder=edge_list", "data.sizes=[4]"),
    *("data.per_size=40", "prompt.system=null", "prompt.instruction.generate='<graph>'"),
    *(*MODEL, "llm.max_new_tokens=80", "train.save_steps=2"),
    *("train.warmup.steps=2", "train.grpo.steps=4", "+train.grpo.trainer.entropy_coef=0.1"),
]
