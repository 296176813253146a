# Zachary's karate club (1977), as networkx embeds it. Small enough for a first try on a CPU.
_target_: graphllm.data.karate.KarateClub
name: karate
class_names: [Mr. Hi, Officer]
sizes: [8]
per_size: 8
visible_labels: all
targets: sample
text: null
features: null
