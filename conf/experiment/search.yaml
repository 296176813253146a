# @package _global_
# Find the best encoding on validation graphs, then test it against cl_owl or report.against.
defaults:
  - override /search: default
  - override /encoder: []
  - override /baseline: []

name: search
