# Random weights in the shape of train.scratch, with a vocabulary made from the run's text.
model: scratch
max_new_tokens: 64
