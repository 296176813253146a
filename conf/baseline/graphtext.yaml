# GraphText: the model reads a node as a tree of propagated labels, after solved examples.
graphtext:
  _target_: graphllm.methods.baselines.graphtext.arm.GraphText
  context: ${context}
  _merged_: [trees] # +arms.NAME changes single entries of these
  trees: # the authors' settings; the default is theirs for Cora
    default:
      attributes: [a2y_t, a3y_t]
      relations: [spd0, ppr, a2x_sim, a3x_sim]
    citeseer:
      attributes: [a3y_t, a0x_t]
      relations: [spd0, spd2, ppr, a2x_sim]
  list_size: 5
  demonstrations: null # one for each class

# Its controls come with it.
pseudo_a2y:
  _target_: graphllm.methods.baselines.graphtext.arm.PseudoLabel
  context: ${context}
  steps: 2
pseudo_a3y:
  _target_: graphllm.methods.baselines.graphtext.arm.PseudoLabel
  context: ${context}
  steps: 3

# Departures from the original:
# - Only the variant with examples in the prompt is built, in our own words. A local model scores
#   the options' letters, of which there are two each past 26 classes.
# - Products are sparse, and PageRank scores are not summed over duplicate entries.
# - Every data set but Citeseer uses the tree that the authors chose for Cora.
# - Under context=sample, each example is a sample whose target's class is hidden.
# There is an example for each class, so on ArXiv a prompt can pass 8,192 tokens; see demonstrations.
