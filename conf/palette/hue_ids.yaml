# The paper palette's groups of nodes, under identifiers in place of colours.
names: [Hue 1, Hue 2, Hue 3, Hue 4, Hue 5, Hue 4, Hue 6]
starts: [0, 11.765, 28.236, 72.706, 96.471, 131.765, 143.765]
