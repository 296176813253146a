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
