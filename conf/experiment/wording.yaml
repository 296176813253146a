# @package _global_
# Does the gain from WL labels and colours survive a paraphrase of the prompt?
defaults:
  - override /encoder: [no_wl, cl_owl]
  - override /baseline: []

name: wording
wordings: [default, terse, story, formal, expert]
