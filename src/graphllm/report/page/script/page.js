// The address holds every control's value, so that a view has a link, and Back finds the page as it was.

const PAGE = 40;
const [count, list, more, share, clear, stale] = ["count", "list", "more", "share", "clear", "stale"].map((id) => document.getElementById(id));
const filterControls = [...document.querySelectorAll(".filters [name]")];
const matrixControls = [...document.querySelectorAll(".confusion select")];
const valueOf = (control) => (control.type === "checkbox" && !control.checked ? "" : control.value);
const valuesOf = (controls) => controls.map((control) => [control.name, valueOf(control)]);
// Each list that has been shown stays as the reader left it, with its open instances.
const lists = new Map();
let listed = { query: null, rest: [], filters: {} };

function showMore() {
  list.append(...listed.rest.splice(0, PAGE).map((item) => instanceView(item, listed.filters)));
  more.hidden = !listed.rest.length;
}

function render() {
  for (const control of matrixControls) {
    control.closest(".confusion").querySelectorAll(".scroll").forEach((matrix, index) => { matrix.hidden = index !== control.selectedIndex; });
  }
  const query = String(new URLSearchParams(valuesOf(filterControls).filter(([, value]) => value)));
  if (query === listed.query) return;
  Object.assign(listed, { views: [...list.children], focused: list.contains(document.activeElement) && document.activeElement });
  const filters = Object.fromEntries(valuesOf(filterControls)), found = data.instances.filter((item) => matches(item, filters));
  listed = lists.get(query) ?? { query, filters, rest: [...found], views: [] };
  lists.set(query, listed);
  count.textContent = `${found.length} of ${data.instances.length}`;
  share.href = `#${query || "instances"}`;
  clear.hidden = !query;
  list.replaceChildren(...listed.views);
  if (!listed.views.length) showMore();
  more.hidden = !listed.rest.length;
}

function chosen() {
  const changed = [...filterControls, ...matrixControls].filter((control) => control.selectedIndex !== 0 && valueOf(control));
  return String(new URLSearchParams(valuesOf(changed)));
}

function readAddress() {
  // A link to a heading leaves the controls alone.
  const given = new URLSearchParams(history.state?.filters ?? (location.hash.includes("=") ? location.hash.slice(1) : chosen()));
  const unknown = [];
  for (const control of [...filterControls, ...matrixControls]) {
    const value = given.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value;
    if (control.selectedIndex < 0) {
      control.selectedIndex = 0;
      if (value) unknown.push(`the ${control.name} “${value}”`);
    }
  }
  const instance = given.get("instance");
  if (instance && !data.instances.some((item) => item.id === instance)) unknown.push(`the instance ${instance}`);
  stale.hidden = !unknown.length;
  stale.textContent = `This link names ${unknown.join(" and ")}, which this page does not have. The run may have changed, or the page lists only a sample; records.jsonl has all.`;
  render();
  if (history.state) {
    if (history.state.place !== undefined) scrollTo(0, history.state.place);
    if (listed.focused) listed.focused.focus({ preventScroll: true });
  } else if (location.hash.includes("=") && (listed.query || unknown.length)) {
    document.getElementById("instances").scrollIntoView();
    (instance && list.querySelector("summary") || count).focus({ preventScroll: true });
  }
  history.replaceState({ ...history.state, filters: String(given) }, "");
}

function writeAddress() {
  render();
  stale.hidden = true;
  const filters = chosen();
  history.replaceState({ filters }, "", `#${filters}`);
}

async function copy(button) {
  const { text } = button.dataset, label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = label; }, 1500);
  } catch {
    // A page that is served without TLS has no clipboard, so the reader gets the text, selected.
    const bar = button.parentElement, box = bar.querySelector("textarea") ?? bar.appendChild(element("textarea", ""));
    box.value = text;
    box.select();
  }
}

for (const control of filterControls) {
  control.addEventListener("input", () => { document.getElementById("instance").value = ""; writeAddress(); });
}
for (const control of matrixControls) control.addEventListener("input", writeAddress);
for (const button of document.querySelectorAll(".copy button")) button.addEventListener("click", () => copy(button));
more.addEventListener("click", showMore);
clear.addEventListener("click", () => {
  for (const control of filterControls) control[control.type === "checkbox" ? "checked" : "value"] = "";
  writeAddress();
});
// A link to the list that is already shown changes no address, yet must lead to that list.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) history.replaceState({ ...history.state, place: scrollY }, "");
  if (listed.query && target.closest("a")?.hash === location.hash) document.getElementById("instances").scrollIntoView();
});
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);

// A table that need not scroll sideways keeps its heading in view while the page scrolls.
const fitting = new ResizeObserver((entries) => {
  for (const { target } of entries) target.classList.toggle("fits", target.firstElementChild.offsetWidth <= target.clientWidth);
});
for (const box of document.querySelectorAll("#overview .scroll")) fitting.observe(box);
readAddress();
