defaults:
  - default

app_name: graphllm
template: |
  graphllm: measure which way of writing a graph down helps a language model.

  Examples
    python -m graphllm experiment=node_cls
    python -m graphllm experiment=node_cls data=cora 'encoder=[tlg_a,cl_owl]' limit=20
    python -m graphllm experiment=graph_reasoning llm=gpt_5_4_mini command=preview
    python -m graphllm -m experiment=node_cls data=cora,citeseer
    python -m graphllm data=file data.path=books.gml data.class_attribute=value
    python -m graphllm experiment=search data=cora search.budget=2000
    python -m graphllm command=report 'report.runs=[runs]'
    python -m graphllm experiment=grpo task=route encoder=cl_owl train.trial=true

  Commands: command=evaluate (the default), preview, stats, prepare, train, report, sync, ask,
    export (the pending requests, as a batch file), import (their replies, with replies=FILE)
    or unimport (undoes an import)

  Presets, chosen as group=name
  $APP_CONFIG_GROUPS
  `--cfg job` prints every setting; change one as key=value. `--hydra-help` lists Hydra's flags.
