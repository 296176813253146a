# The sparse graphs of high diameter in the CL-OWL paper's appendix E.1: 120 draws.
defaults:
  - synthetic
  - _self_

name: sparse
families: [er, path]
sizes: [50, 75, 100]
edge_probability: 0.015
min_diameter: 11
