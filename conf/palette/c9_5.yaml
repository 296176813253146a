# The colours of c9, each in five shades.
names: [
  very dark red, dark red, red, light red, very light red,
  very dark vermilion, dark vermilion, vermilion, light vermilion, very light vermilion,
  very dark orange, dark orange, orange, light orange, very light orange,
  very dark amber, dark amber, amber, light amber, very light amber,
  very dark yellow, dark yellow, yellow, light yellow, very light yellow,
  very dark lime, dark lime, lime, light lime, very light lime,
  very dark green, dark green, green, light green, very light green,
  very dark teal, dark teal, teal, light teal, very light teal,
  very dark cyan, dark cyan, cyan, light cyan, very light cyan,
]
starts: null
