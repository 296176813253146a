# @package _global_
# Do the colour words matter, and how many should there be? (CL-OWL, Tables 5 and 6)
defaults:
  - override /data: cora
  - override /task: node_class
  - override /encoder: [tlg_a, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: [majority, neighbor_vote]

name: colors
arms:
  hue_ids: {encoder: c_owl, palette: hue_ids}
  person_names: {encoder: c_owl, palette: person_names}
  c3: {encoder: c_owl, palette: c3}
  c6: {encoder: c_owl, palette: c6}
  c9: {encoder: c_owl, palette: c9}
  c9_3: {encoder: c_owl, palette: c9_3}
  c9_5: {encoder: c_owl, palette: c9_5}
