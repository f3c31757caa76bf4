// Filters and sorts what the page already holds. Without scripts, the page is whole but stays as it is.
"use strict";

const controls = document.getElementById("controls");
const choices = controls.elements;
const list = document.getElementById("list");

const describe = (element, rank) => ({
  element,
  rank,
  name: element.querySelector(".name")?.textContent,
  words: `${element.querySelector(".what").textContent} ${element.dataset.device}`.toLowerCase(),
  ...element.dataset,
});
const rows = [...list.children].map(describe);
const panels = [...document.querySelectorAll(".panels .card")].map(describe);

// What lacks the number comes last in either direction.
const byNumber = (key, sign) => (a, b) => (key in b) - (key in a) || sign * (a[key] - b[key]);
const collator = new Intl.Collator("en", { numeric: true });
const orders = {
  rank: () => 0,
  slower: byNumber("change", -1),
  faster: byNumber("change", 1),
  name: (a, b) => collator.compare(a.name, b.name),
  time: byNumber("time", -1),
  cost: byNumber("cost", -1),
};

function filter() {
  const words = choices.text.value.toLowerCase().split(/\s+/);
  const device = choices.device.value;
  const kind = choices.kind.value;
  const matches = (item) => words.every((word) => item.words.includes(word));
  for (const row of rows) {
    const wanted = (!device || row.device === device) && (!kind || row.kinds.split(" ").includes(kind));
    row.element.hidden = !(wanted && matches(row));
  }
  for (const panel of panels) {
    panel.element.hidden = !((!device || !panel.device || panel.device === device) && matches(panel));
  }
  const shown = rows.filter((row) => !row.element.hidden).length;
  document.getElementById("shown").value = `${shown} of ${rows.length}`;
}

function sort() {
  const order = orders[choices.order.value];
  rows.sort((a, b) => order(a, b) || a.rank - b.rank);
  for (const row of rows) list.append(row.element);
}

function reveal(hash) {
  const row = rows.find((each) => `#${each.element.id}` === hash)?.element;
  if (!row) return;
  if (row.hidden) {
    choices.text.value = choices.kind.value = choices.device.value = "";
    filter();
  }
  row.open = true;
  row.scrollIntoView();
}

controls.addEventListener("submit", (event) => event.preventDefault());
choices.text.addEventListener("input", filter);
controls.addEventListener("change", (event) => (event.target === choices.order ? sort() : filter()));
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash));
window.addEventListener("hashchange", () => reveal(location.hash));
controls.hidden = false;
filter();
reveal(location.hash);
