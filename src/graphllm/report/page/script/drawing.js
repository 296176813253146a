// One instance's graph, with the gold, a reply's answer, and the colours and names of that reply's prompt.

const MOST_LABELS = 120;
const MOST_NODES_IN_LEGEND = 60;
const ROLE_PLACE = [0, -RADIUS - 9];
const BADGE_PLACE = [RADIUS + 5, RADIUS - 1];

class Drawing {
  constructor(graph) {
    this.graph = graph;
    this.layout = layOut(graph);
    this.edgeIndex = new Map(graph.edges.flatMap(([u, v], index) => [[`${u},${v}`, index], ...(graph.directed ? [] : [[`${v},${u}`, index]])]));
    this.shortClasses = abbreviations([...(graph.classes ?? []), ...(graph.node_types ?? [])]);
    this.shortTypes = abbreviations([...(graph.edge_types ?? []), ...(graph.reverse_edge_types ?? [])].flat());
    this.gold = marksOf(graph, graph.gold);
  }

  // The picture and its legend. With a `picked` node, only that node's edges are drawn.
  show(reply, picked) {
    Object.assign(this, { reply, picked, answer: marksOf(this.graph, reply?.answer), boxes: [], captions: [], dense: this.layout.dense });
    this.colouring = this.chooseColouring();
    // The nodes first, since the edges' labels must keep clear of their captions.
    const nodes = this.graph.names.map((_, node) => this.node(node)), layers = [...this.edges(), ...nodes];
    const [left, top] = [0, 1].map((axis) => Math.min(...this.boxes.map((point) => point[axis])));
    const [right, bottom] = [0, 1].map((axis) => Math.max(...this.boxes.map((point) => point[axis])));
    const width = Math.max(300, right - left), viewBox = `${(left + right - width) / 2} ${top} ${width} ${bottom - top}`;
    // A large graph scrolls, so that its names stay legible.
    const style = `min-width:${Math.round(width)}px;max-width:${Math.round(1.2 * width)}px`;
    return { picture: shape("svg", { viewBox, style, role: "img", "aria-label": "The graph" }, ...layers), legend: this.legend() };
  }

  chooseColouring() {
    const { graph, reply } = this, numbers = (this.answer.badges.size ? this.answer : this.gold).badges;
    const [title, values, asWords] = [
      [`Numbers in the ${numbers === this.gold.badges ? "gold" : "answer"}`, graph.shape === "assignment" && graph.names.map((_, node) => numbers.get(node) ?? null)],
      ["Colours in the prompt", reply?.colors, true],
      ["Classes", graph.classes],
      ["Node types", graph.node_types],
    ].find(([, own]) => own && own.some((value) => value !== null)) ?? ["", []];
    return { title, values, fills: fillsOf(values, asWords) };
  }

  curve(u, v) {
    return this.layout.curves?.[this.edgeIndex.get(`${u},${v}`)] ?? route(this.layout.points, u, v);
  }

  line([u, v], className) {
    const curve = this.curve(u, v);
    if (curve.bend) this.boxes.push(...[-8, 8].map((margin) => pointOn(curve, 0.5).map((value) => value + margin)));
    return shape("path", { class: className, d: `M${curve.from}Q${curve.control} ${curve.to}`, "data-ends": `${u},${v}` });
  }

  arrow([u, v], className) {
    const curve = this.curve(u, v), end = this.layout.points[v];
    const steps = range(101).map((k) => pointOn(curve, curve.to === end ? 1 - k / 100 : k / 100));
    const [tip, tail] = [RADIUS + 1, RADIUS + 10].map((reach) => steps.find((point) => distance(point, end) >= reach) ?? steps.at(-1));
    const turn = (Math.atan2(tip[1] - tail[1], tip[0] - tail[0]) * 180) / Math.PI;
    return shape("path", { class: `arrow ${className}`, d: "M0 0L-9 4V-4Z", transform: `translate(${tip}) rotate(${turn})` });
  }

  // The edge in each direction that has an arrow: its own, or that in which only some of its types read.
  arcs(index) {
    const { edges, directed, edge_types: forward, reverse_edge_types: backward } = this.graph, [u, v] = edges[index];
    if (directed) return [[u, v]];
    if (!backward || String(forward[index]) === String(backward[index])) return [];
    return [forward[index].length && [u, v], backward[index].length && [v, u]].filter(Boolean);
  }

  edgeText(index, nameOf) {
    const { weights, edge_types: forward, reverse_edge_types: backward } = this.graph;
    const types = new Set([forward, backward].map((side) => side?.[index].map(nameOf).join("+")));
    return [weights?.[index] ?? "", [...types].filter(Boolean).join("/")].join(" ").trim();
  }

  edges() {
    const { graph, picked } = this, indexOf = (edge) => this.edgeIndex.get(String(edge));
    const isShown = (edge) => picked === null || edge.includes(picked);
    const shown = range(graph.edges.length).filter((index) => (picked !== null || this.layout.curves) && isShown(graph.edges[index]));
    const [gold, answer] = [this.gold.edges.filter(isShown), this.answer.edges.filter(isShown)];
    const clashes = ([u, v]) => graph.shape === "assignment" && this.answer.badges.has(u) && this.answer.badges.get(u) === this.answer.badges.get(v);
    this.faults = [...answer.filter((edge) => indexOf(edge) === undefined), ...graph.edges.filter((edge) => isShown(edge) && clashes(edge))];
    const kept = answer.filter((edge) => indexOf(edge) !== undefined);
    return [
      ...gold.map((edge) => this.line(edge, "gold")),
      ...shown.flatMap((index) => [this.line(graph.edges[index], "edge"), ...this.arcs(index).map((arc) => this.arrow(arc, ""))]),
      ...kept.flatMap((edge) => [this.line(edge, "answer"), graph.directed ? this.arrow(edge, "of-answer") : ""]),
      ...this.faults.flatMap((edge) => [this.line(edge, "fault"), graph.directed ? this.arrow(edge, "of-fault") : ""]),
      ...this.edgeLabels(shown, [...new Set([...gold, ...kept].map(indexOf))].filter((index) => index !== undefined)),
    ];
  }

  // Where not all labels fit, only the edges of the gold and of the answer keep theirs.
  edgeLabels(shown, marked) {
    const text = (index) => this.edgeText(index, (name) => this.shortTypes.get(name));
    const place = (indices, mustFit) => {
      const own = indices.filter(text), curves = own.map((index) => this.curve(...this.graph.edges[index]));
      const places = mustFit && own.length > MOST_LABELS ? null : placeLabels(curves, own.map(text), this.layout.points, this.captions, mustFit);
      return places?.map(([x, y], k) => shape("text", { class: "weight", x, y, "data-ends": this.graph.edges[own[k]] }, text(own[k])));
    };
    const all = place(shown, this.picked === null);
    this.dense ||= !all;
    return all ?? place(marked, false);
  }

  node(node) {
    const { graph, picked } = this, [x, y] = this.layout.points[node], name = graph.names[node];
    const isAway = picked !== null && picked !== node && !this.edgeIndex.has(`${picked},${node}`) && !this.edgeIndex.has(`${node},${picked}`);
    const asked = graph.query.indexOf(node), colour = this.colouring.fills.get(this.colouring.values[node]);
    const group = shape("g", { class: `node${asked >= 0 ? " asked" : ""}${isAway ? " away" : ""}`, "data-node": node }, shape("title", {}, this.describe(node)));
    const write = (className, text, dx, dy, style = "") => {
      if (text === "" || text === undefined) return;
      group.append(shape("text", { class: className, x: x + dx, y: y + dy, style }, text));
      const half = 8 + 3.2 * String(text).length;
      if (className !== "name") this.captions.push({ at: [x + dx, y + dy], half: half - 6 });
      this.boxes.push([x + dx - half, y + dy - 10], [x + dx + half, y + dy + 10]);
    };
    if (this.gold.nodes.has(node)) group.append(shape("circle", { class: "gold", cx: x, cy: y, r: RADIUS + 9 }));
    if (this.reply?.called?.includes(node)) group.append(shape("circle", { class: "called", cx: x, cy: y, r: RADIUS + 7 }));
    if (this.answer.nodes.has(node)) group.append(shape("circle", { class: "answer", cx: x, cy: y, r: RADIUS + 4 }));
    group.append(shape("circle", { class: "disc", cx: x, cy: y, r: RADIUS, style: colour ? `fill:${colour.fill}` : "" }));
    this.boxes.push([x - 26, y - 26], [x + 26, y + 26]);

    const fits = name.length <= 3, alias = this.reply?.names?.[node];
    write("name", fits ? name : "", 0, 0, colour ? `fill:${colour.ink}` : "");
    const roles = [node === graph.root && "root", asked >= 0 && (graph.query.length > 1 ? `${["1st", "2nd", "3rd"][asked] ?? ""} target` : "target")];
    write("role", roles.filter(Boolean).join(", "), ...ROLE_PLACE);
    const kinds = [graph.classes?.[node], graph.node_types?.[node]].filter(Boolean).map((kind) => this.shortClasses.get(kind));
    const captions = [!fits && name, alias !== name && alias, kinds.join(" ")].filter(Boolean);
    captions.forEach((text, line) => write("caption", text.length > 14 ? `${text.slice(0, 13)}…` : text, 0, RADIUS + 8 + 11 * line));
    // Among weights, a bare number would read as one more.
    const badge = ({ badges }) => (badges.has(node) ? `${graph.weights ? "#" : ""}${badges.get(node)}` : "");
    write("badge of-answer", badge(this.answer), ...BADGE_PLACE);
    if (graph.shape === "order" || !this.answer.badges.size) write("badge of-gold", badge(this.gold), -BADGE_PLACE[0], BADGE_PLACE[1]);
    return group;
  }

  describe(node) {
    const { graph, reply } = this, alias = reply?.names?.[node];
    const facts = [
      ["in the prompt", alias === graph.names[node] ? null : alias], ["class", graph.classes?.[node]], ["type", graph.node_types?.[node]],
      ["WL label", reply?.labels?.[node]], ["colour", reply?.colors?.[node]],
    ];
    return [graph.names[node], ...facts.filter(([, value]) => value).map((fact) => fact.join(" "))].join(", ");
  }

  // A node's edges in words, in the order in which the graph has them.
  edgesInWords(node) {
    const { edges, names, directed } = this.graph;
    const own = range(edges.length).filter((index) => edges[index].includes(node)).map((index) => {
      const [u, v] = edges[index], text = this.edgeText(index, String);
      return `${directed && v === node ? "from" : "to"} ${names[u === node ? v : u]}${text && ` (${text})`}`;
    });
    return `${this.describe(node)}: ${own.length ? `${own.length === 1 ? "an edge" : `${own.length} edges,`} ${own.join(", ")}` : "no edge"}.`;
  }

  legend() {
    const { graph, colouring } = this, lines = [];
    const key = (className, text) => element("span", "key", element("i", className), text);
    const add = (title, entries) => entries.length && lines.push(element("p", "", ...(title ? [element("b", "", title)] : []), ...entries));
    const form = graph.shape === "set" ? "ring" : "stroke", has = (marks) => marks.nodes.size || marks.edges.length;
    add("", [
      has(this.gold) && key(`${form} of-gold`, "the gold"),
      has(this.answer) && key(`${form} of-answer`, "the answer"),
      this.reply?.called?.length && key("ring of-call", "named in a tool call"),
      this.faults.length && key("stroke of-fault", graph.shape === "assignment" ? "both ends have the same number" : "in the answer, but no edge"),
    ].filter(Boolean));
    if (["order", "path", "tour"].includes(graph.shape)) {
      const ofGold = this.gold.badges.size && (graph.shape === "order" || !this.answer.badges.size);
      add("", [ofGold && element("span", "of-gold", "Left of a node: its place in the gold."), this.answer.badges.size && element("span", "of-answer", "Right of a node: its place in the answer.")].filter(Boolean));
    }
    add(colouring.title, [...colouring.fills].map(([value, { fill }]) => {
      const members = graph.names.length > MOST_NODES_IN_LEGEND ? "" : `: ${graph.names.filter((_, node) => colouring.values[node] === value).join(", ")}`;
      const entry = key("swatch", `${value}${members}`);
      entry.firstChild.style.background = fill;
      return entry;
    }));
    const spelled = (short) => [...short].filter(([name, own]) => name !== own).map(([name, own]) => element("span", "", `${own} = ${name}`));
    add("Under the nodes", spelled(this.shortClasses));
    add("On the edges", [...(graph.weights ? [element("span", "", "weights")] : []), ...spelled(this.shortTypes)]);
    return lines;
  }
}

// The figure, and a function that puts a reply on it.
function figureOf(graph) {
  const drawing = new Drawing(graph), [canvas, note, legend] = ["canvas", "note small", "legend small"].map((name) => element("div", name));
  const picker = element("select", "pick", new Option("every node", ""), ...graph.names.map((name, node) => new Option(name, node)));
  let shown = null;
  function show(reply) {
    shown = reply;
    const picked = picker.value === "" ? null : Number(picker.value), view = drawing.show(reply, picked);
    canvas.replaceChildren(view.picture);
    legend.replaceChildren(...view.legend);
    const { blocked, curves } = drawing.layout;
    const why = !curves ? "to draw all its edges" : blocked ? "to keep every edge off the other nodes" : "to read every edge";
    note.classList.toggle("warning", picked === null && drawing.dense);
    note.textContent = picked !== null ? drawing.edgesInWords(picked) : drawing.dense ? `This graph is too dense ${why}. Pick a node to see its edges alone.` : "";
  }
  picker.addEventListener("input", () => show(shown));
  canvas.addEventListener("click", ({ target }) => {
    const node = target.closest(".node")?.dataset.node ?? "";
    picker.value = node === picker.value ? "" : node;
    show(shown);
  });
  const controls = element("div", "controls small", element("label", "", "Edges of ", picker));
  return { figure: element("figure", "drawing", controls, graph.note ? element("p", "part small", graph.note) : "", note, canvas, legend), controls, show };
}
