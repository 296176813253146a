# LLaGA: the frozen model reads node vectors through a trained projector.
llaga:
  _target_: graphllm.methods.baselines.llaga.arm.LLaGA
  context: ${context}
  template: ho # the hop overview; or nd, the neighbourhood detail
  projector: linear # or mlp
  rescale: null # null: true, unless the projector is a released one
  learning_rate: 1.0e-2
  batch_size: 16
  passes: 6
  max_steps: 1000
  checkpoint: null # a released mm_projector.bin
  positions: null # for a released nd projector, its laplacian_2_10.pt

# Departures from the original:
# - The run's model scores the class names. One that always reasons first is refused.
# - Node vectors are MiniLM embeddings or normalised bags of words, and not SimTeG's.
# - Projected vectors are scaled to the length of token embeddings, except from a released file.
# - The rate is 1e-2 for at most 1,000 steps: on 200 validation nodes it scored 71.5, and the
#   original's 2e-3 scored 46.0. The graph comes last, so that the rest is computed once.
# - Positions are eigenvectors of the tree's normalised Laplacian, as in the paper and not its code.
#
# A released projector for Vicuna-7B goes in as checkpoint=mm_projector.bin. It needs the vectors
# that it was trained on as data.features, its wording as prompt.llaga, Vicuna's system prompt in
# llm.chat_template, and for template=nd the authors' laplacian_2_10.pt as positions. Its training
# split may hold your test nodes. The loader is tested only on made-up files of that layout.
