# The colours of c9, each in three shades.
names: [
  dark red, red, light red,
  dark vermilion, vermilion, light vermilion,
  dark orange, orange, light orange,
  dark amber, amber, light amber,
  dark yellow, yellow, light yellow,
  dark lime, lime, light lime,
  dark green, green, light green,
  dark teal, teal, light teal,
  dark cyan, cyan, light cyan,
]
starts: null
