# The text that a benchmark's question came with, after our answer line. See docs/questions.md.
original:
  _target_: graphllm.encoders.original.OriginalText
