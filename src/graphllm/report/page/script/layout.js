// Where a graph's nodes and edges go. An edge that would pass through another node is bent around it.

const RADIUS = 13;
const CLEARANCE = RADIUS + 6; // from an edge to the centre of a node that it does not join
const SPACING = 48; // between the centres of two nodes
const MOST_ON_A_CIRCLE = 60;
const MOST_EDGES_AT_ONCE = 1200;

const range = (count) => Array.from({ length: count }, (_, i) => i);
const distance = ([x1, y1], [x2, y2]) => Math.sqrt((x1 - x2) ** 2 + (y1 - y2) ** 2);

function distanceToSegment([x, y], [x1, y1], [x2, y2]) {
  const dx = x2 - x1, dy = y2 - y1;
  const t = Math.max(0, Math.min(1, ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1)));
  return Math.sqrt((x1 + t * dx - x) ** 2 + (y1 + t * dy - y) ** 2);
}

// The points, and a curve for each edge. `dense` says that single edges are hard to follow.
function layOut({ names, edges, directed, root, shape, weights }) {
  const count = names.length, crowded = edges.length > Math.max(3 * count, 24);
  const arcs = new Set(directed ? edges.map(String) : []);
  const connect = (points) => {
    const curves = edges.length > MOST_EDGES_AT_ONCE ? null : edges.map(([u, v]) => route(points, u, v, arcs.has(`${v},${u}`)));
    const blocked = !curves || curves.some((curve) => curve.blocked);
    return { points, curves, blocked, dense: crowded || blocked };
  };
  if (root !== null) return connect(asTree(count, edges, root, shape === "order" ? 54 : 42));
  if (crowded && count <= MOST_ON_A_CIRCLE) return connect(onCircle(count));
  const side = 90 + 76 * Math.sqrt(count), points = fitted(byDistances(count, edges), side);
  if (edges.length <= MOST_EDGES_AT_ONCE) moveOffEdges(points, edges, side);
  // A weight needs room between the captions at both ends of its edge.
  const shortest = Math.min(...(weights && names.some((name) => name.length > 3) ? edges : []).filter(([u, v]) => u !== v).map(([u, v]) => distance(points[u], points[v])));
  const stretch = Math.min(1.5, Math.max(1, 2 * SPACING / shortest));
  const layout = connect(points.map((point) => point.map((value) => stretch * value)));
  // On a circle there is always room, since an edge can bend inwards.
  return layout.blocked && count <= MOST_ON_A_CIRCLE ? { ...connect(onCircle(count)), dense: true } : layout;
}

function neighbourLists(count, edges) {
  const around = range(count).map(() => []);
  for (const [u, v] of edges) { around[u].push(v); around[v].push(u); }
  return around;
}

function onCircle(count) {
  const radius = Math.max(150, (42 * count) / (2 * Math.PI)), step = (2 * Math.PI) / count;
  return range(count).map((i) => [radius * Math.sin(step * i), -radius * Math.cos(step * i)]);
}

// The root on top, and each node's children from left to right in the order of the edges.
function asTree(count, edges, root, step) {
  const around = neighbourLists(count, edges), xs = [], depths = [], drops = [];
  let leaves = 0;
  (function place(node, parent, depth) {
    const children = around[node].filter((other) => other !== parent);
    for (const child of children) place(child, node, depth + 1);
    xs[node] = children.length ? (xs[children[0]] + xs[children.at(-1)]) / 2 : step * leaves++;
    depths[node] = depth;
    // An edge that is too flat would graze the nearer children.
    drops[depth] = Math.max(drops[depth] ?? step + 8, children.length ? 0.6 * (xs[node] - xs[children[0]]) : 0);
  })(root, null, 0);
  return xs.map((x, node) => [x, drops.slice(0, depths[node]).reduce((a, b) => a + b, 0)]);
}

// Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018), with a fixed seed.
function byDistances(count, edges) {
  const around = neighbourLists(count, edges);
  const hops = range(count).map((start) => {
    const found = new Map([[start, 0]]);
    for (const [node, steps] of found) for (const next of around[node]) if (!found.has(next)) found.set(next, steps + 1);
    return found;
  });
  const apart = 1 + Math.max(1, ...hops.map((found) => Math.max(...found.values()))) / 1.5;
  const pairs = range(count).flatMap((i) => range(i).map((j) => [i, j, hops[i].get(j) ?? apart]));
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const points = range(count).map(() => [random(), random()]);
  for (let rate = 2 * apart ** 2; rate > 0.05; rate *= 0.8) {
    for (let k = pairs.length - 1; k >= 0; k--) {
      const drawn = Math.floor(random() * (k + 1));
      [pairs[k], pairs[drawn]] = [pairs[drawn], pairs[k]];
      const [i, j, wanted] = pairs[k], now = distance(points[i], points[j]) + 1e-9;
      const share = (Math.min(1, rate / wanted ** 2) * (now - wanted)) / (2 * now);
      for (const axis of [0, 1]) {
        const move = share * (points[i][axis] - points[j][axis]);
        points[i][axis] -= move; points[j][axis] += move;
      }
    }
  }
  return points;
}

// Turned so that the longest axis is level, then stretched over a square.
function fitted(points, side) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const cx = mean(([x]) => x), cy = mean(([, y]) => y);
  const angle = Math.atan2(2 * mean(([x, y]) => (x - cx) * (y - cy)), mean(([x, y]) => (x - cx) ** 2 - (y - cy) ** 2)) / 2;
  const [xs, ys] = [angle, angle + Math.PI / 2].map((turn) => {
    const values = points.map(([x, y]) => x * Math.cos(turn) + y * Math.sin(turn));
    const low = Math.min(...values), span = Math.max(...values) - low;
    return values.map((value) => side * (span > 1e-6 ? (value - low) / span : 0.5));
  });
  return xs.map((x, i) => [x, ys[i]]);
}

// Each node that is too near an edge or a node tries the places around it.
function moveOffEdges(points, edges, side) {
  const around = neighbourLists(points.length, edges);
  const short = (gap, wanted) => (gap < wanted ? 4 + wanted - gap : 0);
  const crowding = (node, at) => {
    let sum = 0;
    for (const [u, v] of edges) if (u !== node && v !== node) sum += short(distanceToSegment(at, points[u], points[v]), CLEARANCE + 3);
    points.forEach((point, other) => {
      if (other === node) return;
      sum += 4 * short(distance(at, point), SPACING);
      for (const end of around[node]) if (end !== other) sum += short(distanceToSegment(point, at, points[end]), CLEARANCE + 3);
    });
    return sum;
  };
  const rounds = Math.min(16, Math.ceil(1e5 / (points.length * edges.length + 1)));
  for (const round of range(rounds)) {
    points.forEach((start, node) => {
      let least = crowding(node, start);
      for (let k = 0; k < 40 && least > 0; k++) {
        const reach = 5 + 1.6 * k, turn = 2.4 * k + round;
        const at = [Math.cos(turn), Math.sin(turn)].map((step, axis) => Math.max(0, Math.min(side, start[axis] + reach * step)));
        const found = crowding(node, at);
        if (found < least) [least, points[node]] = [found, at];
      }
    });
  }
}

function pointOn({ from, control, to }, t) {
  return [0, 1].map((axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * to[axis]);
}

function distanceToCurve(point, curve) {
  if (!curve.bend) return distanceToSegment(point, curve.from, curve.to);
  curve.samples ??= range(17).map((k) => pointOn(curve, k / 16));
  let least = Infinity;
  for (let k = 0; k < 16; k++) least = Math.min(least, distanceToSegment(point, curve.samples[k], curve.samples[k + 1]));
  return least;
}

// The least bent curve from u to v that is clear of the other nodes. Opposite arcs each keep to their own side.
function route(points, u, v, oneSided = false) {
  const from = points[u], to = points[v], length = distance(from, to) || 1;
  const bent = (bend) => {
    const across = (2 * bend) / length;
    const control = [(from[0] + to[0]) / 2 + across * (from[1] - to[1]), (from[1] + to[1]) / 2 + across * (to[0] - from[0])];
    return { from, control, to, bend };
  };
  const others = points.filter((_, node) => node !== u && node !== v);
  const bends = range(17).flatMap((k) => (oneSided ? [8 + 12 * k, -14 - 12 * k] : [6 * k, -6 * k]));
  for (const bend of bends) {
    const curve = bent(bend);
    const isNear = (point) => distanceToSegment(point, from, to) < Math.abs(bend) + CLEARANCE && distanceToCurve(point, curve) < CLEARANCE;
    if (!others.some(isNear)) return curve;
  }
  return { ...bent(bends[0]), blocked: true };
}

// A place on each curve for its label, away from nodes, captions, labels and crossings; or null if some would overlap.
function placeLabels(curves, texts, points, captions, mustFit) {
  const placed = [];
  for (const [index, curve] of curves.entries()) {
    const half = 3 + 3 * texts[index].length;
    const room = (at) => Math.min(
      ...points.map((point) => distance(at, point) - RADIUS - Math.min(half, 8)),
      ...[...placed, ...captions].map((other) => Math.max(Math.abs(at[0] - other.at[0]) - half - other.half, Math.abs(at[1] - other.at[1]) - 12)),
      ...curves.map((other) => (other === curve ? 8 : 0.7 * distanceToCurve(at, other))),
    );
    const options = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.46, 0.54, 0.38, 0.62, 0.3, 0.7].map((t) => pointOn(curve, t));
    // On a short edge, a label may have to stand beside it.
    const along = [...options];
    for (const gap of [9, 15]) {
      if (Math.max(...options.map(room)) < 1) options.push(...along.flatMap(([x, y]) => [[x, y - gap], [x, y + gap], [x - gap, y], [x + gap, y]]));
    }
    const rooms = options.map(room), most = Math.max(...rooms);
    if (mustFit && most < 1) return null;
    placed.push({ at: options[rooms.indexOf(most)], half });
  }
  return placed.map(({ at }) => at);
}
