// What a drawing shows on its nodes and edges: colours, classes, types, and an answer.

// The palettes' words that CSS lacks, and how far a shade goes towards black or white.
const OWN_COLOURS = new Map([["vermilion", "#e34234"], ["amber", "#ffbf00"]]);
const SHADES = new Map([["very dark", -0.6], ["dark", -0.3], ["light", 0.4], ["very light", 0.7]]);
const CATEGORY_COLOURS = ["#a6cee3", "#fdbf6f", "#b2df8a", "#cab2d6", "#fb9a99", "#ffff99", "#8dd3c7", "#d9d9d9", "#e5c494", "#fccde5"];
const painter = document.createElement("canvas").getContext("2d");

// The colour that a word names, as [red, green, blue], or null.
function colourOf(word) {
  const [, shade, base] = word.toLowerCase().match(/^(?:((?:very )?(?:dark|light)) )?(.*)$/s);
  const css = OWN_COLOURS.get(base) ?? base;
  if (!/^#?\w+$/.test(css) || !CSS.supports("color", css)) return null;
  painter.fillStyle = css;
  const shift = SHADES.get(shade) ?? 0, digits = painter.fillStyle.match(/^#(..)(..)(..)$/)?.slice(1);
  return digits?.map((pair) => parseInt(pair, 16)).map((value) => Math.round(value + shift * (shift > 0 ? 255 - value : value))) ?? null;
}

// A Map from each value to its fill, and the ink that can be read on it. Words that all name colours get those.
function fillsOf(values, asWords) {
  const distinct = [...new Set(values)].filter((value) => value !== null).sort((a, b) => String(a).localeCompare(b, "en", { numeric: true }));
  const named = asWords && distinct.every(colourOf);
  return new Map(distinct.map((value, index) => {
    const [r, g, b] = colourOf(named ? value : CATEGORY_COLOURS[index % CATEGORY_COLOURS.length]);
    return [value, { fill: `rgb(${r}, ${g}, ${b})`, ink: 0.3 * r + 0.59 * g + 0.11 * b > 130 ? "#000" : "#fff" }];
  }));
}

// A Map from each name to a short form of its own: itself, its initials, or its first letters.
function abbreviations(names) {
  const distinct = [...new Set(names)].filter((name) => name !== null), short = new Map(), taken = new Set(distinct);
  for (const name of distinct) {
    const words = name.match(/[\p{L}\p{N}]+/gu) ?? [];
    const options = [words.length > 1 ? words.slice(0, 4).map((word) => [...word][0]).join("") : "", ...[2, 3, 4].map((k) => [...name].slice(0, k).join(""))];
    short.set(name, name.length <= 3 ? name : options.find((option) => option && !taken.has(option)) ?? `#${short.size + 1}`);
    taken.add(short.get(name));
  }
  return short;
}

// An answer's nodes, its edges, and a badge for each node: its place in an order, or its number in a colouring.
function marksOf(graph, answer) {
  const marks = { nodes: new Set(), edges: [], badges: new Map() };
  if (!Array.isArray(answer) || !graph.shape) return marks;
  const exists = (node) => graph.names[node] !== undefined;
  if (graph.shape === "assignment") {
    answer.forEach((value, node) => value !== null && exists(node) && marks.badges.set(node, value));
  } else if (graph.shape === "edges") {
    marks.edges = answer;
  } else if (graph.shape === "set") {
    marks.nodes = new Set(answer.filter(exists));
  } else {
    const places = grouped(answer.keys(), (place) => answer[place]);
    for (const [node, own] of places) if (exists(node)) marks.badges.set(node, own.slice(0, 3).map((place) => place + 1).join(","));
    const walk = graph.shape === "tour" ? [...answer, answer[0]] : answer;
    if (graph.shape !== "order") marks.edges = walk.slice(1).map((node, step) => [walk[step], node]);
  }
  marks.edges = [...new Map(marks.edges.map((edge) => [String(edge), edge])).values()].filter(([u, v]) => u !== v && exists(u) && exists(v));
  return marks;
}
