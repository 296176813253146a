defaults:
  - default

app_name: graphllm
template: |
  graphllm: measure how a graph should reach a language model: as text, retrieval, tools or code.

  Examples
    python -m graphllm experiment=node_cls
    python -m graphllm experiment=node_cls data=cora 'encoder=[tlg_a,cl_owl]' limit=20
    python -m graphllm experiment=graph_reasoning llm=gpt_5_4_mini command=preview
    python -m graphllm -m experiment=node_cls data=cora,citeseer
    python -m graphllm data=file data.path=books.gml data.class_attribute=value
    python -m graphllm experiment=scaling llm=smollm3_3b stop_early=true
    python -m graphllm experiment=search data=cora search.budget=2000
    python -m graphllm command=report 'report.runs=[runs]'
    python -m graphllm experiment=grpo task=route encoder=cl_owl train.trial=true

  Commands: command=evaluate (the default), preview, stats, prepare, train, report, sync, ask,
    export (the pending requests, as a batch file), import (their replies, with replies=FILE)
    or unimport (undoes an import)

  Presets, chosen as group=name
  $APP_CONFIG_GROUPS
  conf/config.yaml explains every setting, and `--cfg job` prints them;
  change one as key=value. `--hydra-help` lists Hydra's flags.
