# Three equal bands.
names: [red, yellow, green]
starts: null
