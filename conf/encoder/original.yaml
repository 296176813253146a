# The text that a benchmark's question came with, and our line on the form of the answer.
original:
  _target_: graphllm.encoders.original.OriginalText
