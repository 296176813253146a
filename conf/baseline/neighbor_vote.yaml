neighbor_vote:
  _target_: graphllm.methods.controls.NeighborVote
