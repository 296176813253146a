// The address holds every control's value, so that a view has a link, and Back finds the page as it was.

const PAGE = 40;
const [count, list, more, share, clear] = ["count", "list", "more", "share", "clear"].map((id) => document.getElementById(id));
const filterControls = [...document.querySelectorAll(".filters [name]")];
const matrixControls = [...document.querySelectorAll(".confusion select")];
const valueOf = (control) => (control.type === "checkbox" && !control.checked ? "" : control.value);
const valuesOf = (controls) => controls.map((control) => [control.name, valueOf(control)]);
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
  const filters = Object.fromEntries(valuesOf(filterControls));
  listed = { query, filters, rest: data.instances.filter((item) => matches(item, filters)) };
  count.textContent = `${listed.rest.length} of ${data.instances.length}`;
  share.href = `#${query || "instances"}`;
  clear.hidden = !query;
  list.replaceChildren();
  showMore();
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const control of [...filterControls, ...matrixControls]) {
    const value = given.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  render();
  // After Back the browser restores the place by itself.
  if (listed.query && !history.state) document.getElementById("instances").scrollIntoView();
  history.replaceState("seen", "");
}

function writeAddress() {
  const changed = [...filterControls, ...matrixControls].filter((control) => control.selectedIndex !== 0 && valueOf(control));
  render();
  history.replaceState("seen", "", `#${new URLSearchParams(valuesOf(changed))}`);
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
// A link to the list that is already shown changes no address, yet must lead to that list.
document.addEventListener("click", ({ target }) => {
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
