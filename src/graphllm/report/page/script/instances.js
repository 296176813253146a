// The list of instances: what the filters keep, and how each one is shown.

const data = JSON.parse(document.getElementById("data").textContent);
const SIGNS = { correct: "✓", wrong: "✗", unparsed: "?", truncated: "?", too_long: "!", error: "!" };
const isScored = (reply) => !["too_long", "error"].includes(reply.outcome);
const seriesName = (reply) => data.series[reply.series];
const replyName = (reply) => (reply.detail ? `${seriesName(reply)} (${reply.detail})` : seriesName(reply));
const outcomeWord = (reply) => data.outcomes[reply.outcome];

// `filters` has the value of each control, and "" where it is not set.
function matches(item, filters) {
  const { instance, search, task, arm, outcome, reason, right, wrong, disagree } = filters;
  const fits = (wanted, value) => !wanted || wanted === String(value);
  const some = (series, test) => item.replies.some((reply) => fits(series, reply.series) && test(reply));
  const texts = () => [item.id, item.gold, ...item.query, ...item.replies.flatMap((reply) => [reply.prediction, reply.reason ?? "", reply.reply, ...(reply.turns ?? []).map(([, text]) => text)])];
  return fits(instance, item.id) && fits(task, data.sections[item.section].key)
    && (!disagree || item.disagreement > 0)
    && some(arm, (reply) => fits(outcome, reply.outcome) && fits(reason, reply.failure))
    && (!right || some(right, (reply) => reply.outcome === "correct"))
    && (!wrong || some(wrong, (reply) => isScored(reply) && reply.outcome !== "correct" && (arm || fits(reason, reply.failure))))
    && (!search || texts().some((text) => text.toLowerCase().includes(search.toLowerCase())));
}

function chipOf(replies) {
  const outcomes = new Set(replies.map((reply) => reply.outcome));
  const signs = replies.length > 6 ? `${replies.filter((reply) => reply.outcome === "correct").length} of ${replies.length} ✓` : replies.map((reply) => SIGNS[reply.outcome]).join("");
  const chip = element("span", `chip ${outcomes.size === 1 ? replies[0].outcome : "mixed"}`, `${signs} ${seriesName(replies[0])}`);
  chip.title = replies.map(outcomeWord).join(", ");
  return chip;
}

function replyView(reply) {
  const chip = element("span", `chip ${reply.outcome}`, `${SIGNS[reply.outcome]} ${outcomeWord(reply)}`);
  const reason = reply.reason ? element("span", "faint", ` (${reply.reason})`) : "";
  const view = element("details", "reply", element("summary", "", chip, " ", element("b", "", replyName(reply)), `: ${reply.prediction}`, reason));
  const scores = reply.scores.map(([option, score]) => `${score.toFixed(2).padStart(8)}  ${option}`).join("\n");
  const last = [isScored(reply) ? "Reply" : "Error", reply.turns && isScored(reply) ? "" : reply.reply];
  for (const [title, text] of [["Prompt", reply.prompt], ...(reply.turns ?? []), last, ["Log-probabilities", scores]]) {
    if (text) view.append(element("div", "faint small", title), element("pre", "", text));
  }
  if (view.children.length === 1) view.append(element("div", "faint small", "This arm sends no prompt."));
  return view;
}

// The reply that the filters ask about, else a model's: one with tool calls, a mistake that can be drawn, or colours.
function replyToShow({ replies }, { arm, wrong }) {
  const named = replies.filter((reply) => reply.series === (wrong || arm)), asked = replies.filter((reply) => reply.prompt);
  const own = [named, asked, replies].find((some) => some.length);
  const tests = [(reply) => reply.called, (reply) => reply.graph && reply.outcome === "wrong", (reply) => reply.graph, (reply) => reply.answer && reply.outcome === "wrong", (reply) => reply.answer, (reply) => reply.colors];
  return tests.map((test) => own.find(test)).find(Boolean) ?? own[0];
}

function bodyOf(item, filters) {
  const link = element("a", "link", `Link to instance ${item.id}`), views = item.replies.map(replyView);
  link.href = `#${new URLSearchParams({ task: data.sections[item.section].key, instance: item.id })}`;
  const replies = element("div", "", ...views, element("p", "small", link));

  const figures = new Map(), place = element("div", "");
  const chooser = element("select", "shown", ...item.replies.map((reply, index) => new Option(replyName(reply), index)), new Option("no reply", ""));
  const label = element("label", "", "Answer and colours of ", chooser);
  // An arm that retrieves has a graph of its own.
  function choose(index) {
    const reply = item.replies[index] ?? null, graph = reply?.graph ?? item.graph;
    if (!figures.has(graph)) figures.set(graph, figureOf(graph));
    const { figure, controls, show } = figures.get(graph), hadFocus = document.activeElement === chooser;
    chooser.value = index;
    if (figure.parentNode !== place) {
      controls.prepend(label);
      place.replaceChildren(figure);
      if (hadFocus) chooser.focus();
    }
    show(reply);
  }
  chooser.addEventListener("input", () => choose(chooser.value));
  views.forEach((view, index) => view.addEventListener("toggle", () => view.open && choose(index)));
  choose(item.replies.indexOf(replyToShow(item, filters)));
  return element("div", "body", place, replies);
}

function instanceView(item, filters) {
  const facts = [data.sections[item.section].title, `${item.nodes} nodes`, item.query.length && `target ${item.query.join(", ")}`, item.params].filter(Boolean);
  const about = element("span", "about", element("span", "faint", `${facts.join(" · ")} · gold `), element("b", "", item.gold));
  const chips = [...grouped(item.replies, (reply) => reply.series).values()].map(chipOf);
  const view = element("details", "instance", element("summary", "", about, element("span", "chips", ...chips)));
  view.addEventListener("toggle", () => view.append(bodyOf(item, filters)), { once: true });
  view.dataset.id = item.id;
  view.open = Boolean(filters.instance);
  return view;
}
