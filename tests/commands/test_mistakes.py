import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.loopback import FileServer

CONFIG_MISTAKES = [
    (["data.persize=3"], "did you mean data.per_size?"),
    (["encodr=tlg_a"], "did you mean encoder?"),
    (["+per_size=3"], "There is no setting per_size"),
    (["+llm.temprature=1"], "There is no setting llm.temprature"),
    (["encoder=clowl"], "There is no encoder 'clowl'; did you mean cl_owl?"),
    (["encoder=[tlg_a,clowl]"], "did you mean cl_owl?"),
    (["experiment=nodecls"], "did you mean node_cls?"),
    (["data=cora,citeseer"], "gives several values; add -m to sweep"),
    (["data=[cora,citeseer]"], "sweep with -m data=cora,citeseer"),
    (["baseline=null"], "as in baseline=[]"),
    (["data=coraa"], "did you mean cora?"),
    (["command=evalute"], "'evaluate'"),
    (["data.per_size=many"], "data.per_size='many' is not valid; it should be a valid integer"),
    (["data.per_size=0"], "greater than 0"),
    (["data.sizes=10"], "data.sizes=10 is not valid; it should be a list"),
    (["data.sizes=10,20"], "write data.sizes=[10,20], or add -m"),
    (["data.sizes=[10,10]"], "repeats a size"),
    (["data.sizes=[10,20"], "Cannot read the override data.sizes=[10,20"),
    (["cora"], "Cannot read the override cora"),
    (["data.split=dev"], "'train', 'val' or 'test'"),
    (["data.visible_labels=some"], "'all' or 'train'"),
    (["hops=-1"], "hops=-1 is not valid"),
    (["seed=${nothing}"], "nothing"),
    (["llm.decoding=beam"], "'auto', 'generate' or 'score'"),
    (["llm.max_cost=5"], "set llm.input_price and llm.output_price"),
    (["+llm.extra_body.max_tokens=9"], "may not set max_tokens"),
    (["llm.timeout=inf"], "llm.timeout=inf is not valid"),
    (["llm=server"], "llm.model is not set"),
    (["llm=server", "llm.model=m", "llm.base_url=localhost:8000"], "is not an address"),
    (["wandb.mode=of"], "'online', 'offline' or 'disabled'"),
    (["task=[]"], "no task"),
    (["encoder=[]", "baseline=[]"], "no arm"),
    (["+arms.cl_owl={encoder:tlg_a}"], "Two arms are called cl_owl"),
    (["+arms.a={encoder:tlg_a}", "+arms.a={encoder:c_owl}"], "Two arms are called a"),
    (["experiment=colors", "+arms.c3={encoder:tlg_a}"], "Two arms are called c3"),
    (["+arms.a={hops:2}"], "one encoder, solver or baseline"),
    (["+arms.a={encoder:tlga}"], "did you mean tlg_a?"),
    (["+arms.a={encoder:tlg_a,hop:2}"], "did you mean hops?"),
    (["+arms.a={encoder:tlg_a,hops:two}"], "arms.a.hops='two'"),
    (["+arms.a={encoder:c_owl,palette:c4}"], "There is no palette 'c4'"),
]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        *CONFIG_MISTAKES,
        (["data.sizes=[99]"], "keep data.sizes at or below 34"),
        (["+data.colour=red"], "There is no setting data.colour"),
        (["data.class_names=[a]"], "has 2 classes"),
        (["data.class_names=[a,a]"], "repeats a name"),
        (["llm.chat_template=template.jinja"], "leaves the messages out"),
        (["prompt.people=5"], "holds no names"),
        (["data=synthetic", "data.families=[er,er]"], "['er', 'er'] repeats a family"),
        (["data=synthetic"], "needs nodes with classes"),
        (["task=max_flow", "llm.decoding=score"], "use llm.decoding=generate"),
        (["task=triangle_count", "hops=1"], "set hops=null"),
        (["task=cycle", "encoder=[]", "baseline=neighbor_vote"], "No arm applies"),
        (["llm.device=cuda:99"], "use llm.device=auto"),
        (["llm.context_window=99999"], "give 4096 or less"),
        (["llm.base_url=http://127.0.0.1:1/v1"], "add llm=server"),
        (["encoder.cl_owl._target_=absent.Encoder"], "Cannot import absent.Encoder"),
        ([f"run_dir={os.devnull}/run"], "Not a directory"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_line_and_leaves_nothing(cli, tiny_model, overrides, message):
    model = [] if "llm=server" in overrides else [f"llm.model={tiny_model}"]
    outcome = cli(*model, *overrides, ok=False)
    assert message in outcome.error
    assert outcome.err.count("\n") == 1 or "does not apply to cycle" in outcome.err
    assert not Path("runs").exists()


def test_a_sweep_goes_on_past_a_mistake_and_names_each(cli):
    outcome = cli("-m", "encoder=[]", "data.sizes=[98],[99],[5]", ok=False)
    assert "98 nodes" in outcome.error
    assert "Job 1 failed: No test node of karate lies in a component of 99" in outcome.err
    assert "neighbor_vote" in outcome.out


def test_an_unknown_model():
    with FileServer({}) as hub:
        result = subprocess.run(
            [sys.executable, "-m", "graphllm", "llm.model=nobody/nothing"],
            env=os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": "hf"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    [line] = result.stderr.splitlines()
    assert line.startswith(
        "error: llm.model=nobody/nothing is no folder and could not be downloaded"
    )
    assert result.returncode == 1


LIGHT = """
import contextlib, sys
import graphllm
from graphllm.__main__ import main

for arguments in {}:
    sys.argv = ["graphllm", *arguments]
    with contextlib.suppress(SystemExit):
        main()
graphllm.parse_answer("Yes", "cycle")
print("heavy:", [name for name in ("torch", "transformers") if name in sys.modules])
"""


def test_import_help_and_config_errors_load_neither_torch_nor_transformers():
    commands = [["--help"], *(overrides for overrides, _ in CONFIG_MISTAKES)]
    command = [sys.executable, "-c", LIGHT.format(commands)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "node_cls" in result.stdout
    assert result.stdout.endswith("heavy: []\n")
    assert len(result.stderr.splitlines()) == len(CONFIG_MISTAKES)
