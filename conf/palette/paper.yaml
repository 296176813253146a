# The bands of the CL-OWL authors' colour function. Lime comes twice, so order is not kept.
names: [red, crimson, orange, lime, green, lime, teal]
starts: [0, 11.765, 28.236, 72.706, 96.471, 131.765, 143.765]
