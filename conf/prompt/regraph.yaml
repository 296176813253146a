# ReGraph's tags: the model thinks, may rewrite the graph as it does, and then answers.
defaults:
  - default
  - _self_

name: regraph

instruction:
  generate: >-
    Think between <think> and </think>. There you may rewrite the graph as an edge list, an
    adjacency list or an ASCII tree, between <graph> and </graph>. Then reply {form}

answer:
  lead: <answer>
  end: </answer>
  boolean:
    form: <answer>Yes/No</answer>
  number:
    form: <answer>number</answer>
  nodes:
    form: <answer>node, node, ...</answer>
  option:
    form: <answer>class</answer>
    lead: <answer>

target:
  node: "Target node: {nodes}"
