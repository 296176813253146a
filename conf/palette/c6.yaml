# Six equal bands.
names: [red, orange, yellow, lime, green, cyan]
starts: null
