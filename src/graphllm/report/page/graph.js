// Draws a graph, with each node in the hue of its WL label.

const SIDE = 360;

function shape(tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return node;
}

// Fruchterman and Reingold's forces, from a fixed start, so a graph always looks the same.
function layOut(count, edges) {
  const spacing = 1 / Math.sqrt(count);
  const points = Array.from({ length: count }, (_, i) => {
    const radius = Math.sqrt((i + 0.5) / count) / 2;
    return [radius * Math.cos(2.4 * i), radius * Math.sin(2.4 * i)];
  });
  for (let heat = 0.15; heat > 0.001; heat *= 0.98) {
    const moves = points.map(([x, y]) => [-0.6 * x, -0.6 * y]);
    const push = (i, j, strength) => {
      const dx = points[i][0] - points[j][0], dy = points[i][1] - points[j][1];
      const force = strength(Math.hypot(dx, dy) + 1e-4);
      moves[i][0] += dx * force; moves[i][1] += dy * force;
      moves[j][0] -= dx * force; moves[j][1] -= dy * force;
    };
    for (let i = 0; i < count; i++) for (let j = 0; j < i; j++) push(i, j, (d) => (spacing / d) ** 2);
    for (const [u, v] of edges) push(u, v, (d) => -d / spacing);
    moves.forEach(([dx, dy], i) => {
      const scale = Math.min(1, heat / (Math.hypot(dx, dy) + 1e-9));
      points[i][0] += dx * scale; points[i][1] += dy * scale;
    });
  }
  const fit = (axis) => {
    const values = points.map((point) => point[axis]);
    const low = Math.min(...values), span = Math.max(...values) - low;
    return values.map((value) => 26 + (SIDE - 52) * (span > 1e-3 ? (value - low) / span : 0.5));
  };
  const [xs, ys] = [fit(0), fit(1)];
  return xs.map((x, i) => [x, ys[i]]);
}

function drawGraph({ names, edges, directed, labels, classes, query }) {
  const svg = shape("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, role: "img", "aria-label": "The graph" });
  const points = layOut(names.length, edges);
  const radius = Math.max(4, Math.min(13, 60 / Math.sqrt(names.length)));
  for (const [u, v] of edges) {
    const [[x1, y1], [x2, y2]] = [points[u], points[v]];
    svg.append(shape("line", { x1, y1, x2, y2, stroke: "#a9b0b8" }));
    if (directed) {
      const turn = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
      const transform = `translate(${x2} ${y2}) rotate(${turn}) translate(${-radius} 0)`;
      svg.append(shape("path", { d: "M0 0L-8 3.5V-3.5Z", fill: "#7a828c", transform }));
    }
  }
  const span = Math.max(1, ...labels);
  points.forEach(([x, y], node) => {
    const isTarget = query.includes(node);
    const circle = shape("circle", {
      cx: x, cy: y, r: radius, fill: `hsl(${(180 * labels[node]) / span} 80% 62%)`,
      stroke: isTarget ? "#1d2329" : "white", "stroke-width": isTarget ? 3 : 1,
    });
    const known = classes?.[node] ? `, ${classes[node]}` : "";
    circle.append(shape("title", {}, `${names[node]}: WL label ${labels[node]}${known}`));
    svg.append(circle);
    if (radius >= 6) {
      const style = `font-size:${Math.min(11, 1.2 * radius)}px`;
      svg.append(shape("text", { x, y, dy: "0.35em", "text-anchor": "middle", style }, names[node].slice(0, 14)));
    }
  });
  return svg;
}
