// The list of instances and its filters. All content goes in as text, never as markup.

const PAGE = 40;
const instances = JSON.parse(document.getElementById("data").textContent);
const [search, section, series, outcome, disagree, count, list, more] =
  ["search", "section", "series", "outcome", "disagree", "count", "list", "more"].map((id) => document.getElementById(id));
let limit = PAGE;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function replyView(reply) {
  const name = reply.detail ? `${reply.series} (${reply.detail})` : reply.series;
  const chip = element("span", `chip ${reply.outcome}`, reply.outcome);
  const view = element("details", "reply", element("summary", "", chip, " ", element("b", "", name), `: ${reply.prediction}`));
  const scores = reply.scores.map(([option, score]) => `${score.toFixed(2).padStart(8)}  ${option}`).join("\n");
  for (const [title, text] of [["Prompt", reply.prompt], ["Reply", reply.reply], ["Log-probabilities", scores]]) {
    if (text) view.append(element("div", "faint small", title), element("pre", "", text));
  }
  if (view.children.length === 1) view.append(element("div", "faint small", "This arm sends no prompt."));
  return view;
}

function instanceView(item) {
  const target = item.query.length ? `, target ${item.query.join(", ")}` : "";
  const about = element("span", "about", element("b", "", item.gold), element("span", "faint", ` · ${item.task}, ${item.nodes} nodes${target}`));
  const chips = item.replies.map((reply) => element("span", `chip ${reply.outcome}`, reply.series));
  const view = element("details", "instance", element("summary", "", about, ...chips));
  view.addEventListener("toggle", () => {
    const caption = item.graph ? "WL colours, from red for the lowest label to cyan." : "Too large to draw.";
    const figure = element("figure", "", item.graph ? drawGraph(item.graph) : "", element("figcaption", "faint small", `${caption} Instance ${item.id}.`));
    view.append(element("div", "body", figure, element("div", "", ...item.replies.map(replyView))));
  }, { once: true });
  return view;
}

function matches(item) {
  const words = search.value.toLowerCase();
  const texts = [item.id, item.gold, ...item.query, ...item.replies.flatMap((reply) => [reply.prediction, reply.reply])];
  return (!section.value || item.section === Number(section.value))
    && (!disagree.checked || item.disagreement > 0)
    && item.replies.some((reply) => (!series.value || reply.series === series.value) && (!outcome.value || reply.outcome === outcome.value))
    && texts.some((text) => text.toLowerCase().includes(words));
}

function render(from = 0) {
  const found = instances.filter(matches);
  if (from === 0) list.replaceChildren();
  list.append(...found.slice(from, limit).map(instanceView));
  count.textContent = `${found.length} of ${instances.length}`;
  more.hidden = found.length <= limit;
}

for (const [select, field] of [[series, "series"], [outcome, "outcome"]]) {
  const values = new Set(instances.flatMap((item) => item.replies.map((reply) => reply[field])));
  for (const value of values) select.add(new Option(value, value));
}
for (const control of [search, section, series, outcome, disagree]) {
  control.addEventListener("input", () => { limit = PAGE; render(); });
}
more.addEventListener("click", () => { limit += PAGE; render(limit - PAGE); });
for (const box of document.querySelectorAll(".confusion")) {
  box.querySelector("select").addEventListener("input", ({ target }) => {
    box.querySelectorAll(".scroll").forEach((matrix, index) => { matrix.hidden = index !== target.selectedIndex; });
  });
}
render();
