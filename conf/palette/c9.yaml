# Nine equal bands.
names: [red, vermilion, orange, amber, yellow, lime, green, teal, cyan]
starts: null
