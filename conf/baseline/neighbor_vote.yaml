# Gives the most common known class among the target's neighbours.
neighbor_vote:
  _target_: graphllm.methods.controls.NeighborVote
