// Sorting for every sortable table, and the filter of the clusters.
const PAGE = 12;

function sortKey(cell) {
  return "value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent.trim();
}

function sortBy(heading) {
  const table = heading.closest("table");
  const was = heading.getAttribute("aria-sort");
  const isDescending = was ? was === "ascending" : heading.classList.contains("num");
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  const compare = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
  // Empty cells go last, whichever way the rest go.
  keyed.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : isDescending ? compare(b, a) : compare(a, b)));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

for (const heading of document.querySelectorAll(".sortable > thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

const clusters = document.getElementById("clusters");
const kinds = [...clusters.querySelectorAll("[data-kind]")];
const [search, more, note] = ["input", ".more", "[aria-live]"].map((selector) => clusters.querySelector(selector));
let [chosen, room] = [kinds[0], PAGE];

function filter() {
  const rows = [...clusters.querySelector("tbody").rows];
  const words = search.value.toLowerCase().split(/\s+/);
  const held = rows.filter((row) => row.dataset.kinds.split(" ").includes(chosen.dataset.kind));
  const found = held.filter((row) => words.every((word) => row.textContent.toLowerCase().includes(word)));
  const visible = new Set(found.slice(0, room));
  for (const row of rows) row.hidden = !visible.has(row);
  for (const kind of kinds) kind.setAttribute("aria-pressed", kind === chosen);
  more.hidden = found.length <= room;
  const total = Number(chosen.dataset.total);
  const rest = held.length < total ? ` This file holds ${held.length} of the ${total.toLocaleString("en")}.` : "";
  note.textContent = `Showing ${visible.size} of ${found.length}.${rest}`;
}

for (const kind of kinds) {
  kind.addEventListener("click", () => {
    [chosen, room] = [kind, PAGE];
  });
}
more.addEventListener("click", () => (room *= 4));
// These run after the listeners of the buttons within, sorting included.
for (const event of ["click", "input"]) clusters.addEventListener(event, filter);
filter();
