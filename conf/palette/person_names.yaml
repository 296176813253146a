# The paper palette's groups of nodes, under people's names in place of colours.
names: [Omar, Ingrid, Kenji, Lucia, Tariq, Lucia, Wanda]
starts: [0, 11.765, 28.236, 72.706, 96.471, 131.765, 143.765]
