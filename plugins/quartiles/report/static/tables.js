
// Sorting for every sortable table, and the filter of the clusters.

function sortKey(cell) {
  return "value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent.trim();
}

function sortBy(heading, isDescending) {
  const body = heading.closest("table").tBodies[0];
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  const compare = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
  keyed.sort(([a], [b]) => {
    // Empty cells go last, whichever way the rest go.
    if (a === "" || b === "") return (a === "") - (b === "");
    return isDescending ? compare(b, a) : compare(a, b);
  });
  body.append(...keyed.map(([, row]) => row));
}

for (const heading of document.querySelectorAll(".sortable > thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => {
    const was = heading.getAttribute("aria-sort");
    sortBy(heading, was ? was === "ascending" : heading.classList.contains("num"));
  });
  heading.append(button);
}

const TOKEN = /[QDB]\d+(?:-\d+)?|C\d+(?:\+\d+)*|H[12]|F|X/g;

// Whether a pattern's token stands for a marker's token, on an attribute with that many bins (0 for a category).
function covers(wide, token, bins) {
  if (wide === "F" || wide === token) return true;
  const [number, numbers] = [Number(token.slice(1)), wide.slice(1).split(/[-+]/).map(Number)];
  if (wide[0] === "H") return token !== "X" && bins > 0 && bins % 2 === 0 && number > bins / 2 === (wide === "H2");
  if (wide[0] !== token[0]) return false;
  return wide.includes("-") ? numbers[0] <= number && number <= numbers[1] : numbers.includes(number);
}

// A search is a pattern or the start of one, or else a phrase from the cluster's words.
function isFound(row, search, bins) {
  const pattern = search.toUpperCase().match(TOKEN) ?? [];
  if (pattern.length <= bins.length && pattern.join("") === search.toUpperCase().replaceAll(" ", "")) {
    const tokens = row.cells[0].textContent.match(TOKEN);
    return pattern.every((wide, place) => covers(wide, tokens[place], bins[place]));
  }
  return row.querySelector(".label").textContent.toLowerCase().includes(search.toLowerCase());
}

function filterClusters(card) {
  const FIRST_ROWS = 12;
  const kinds = [...card.querySelectorAll("[data-kind]")];
  const [input, more, note] = ["input", ".tools > button", "[aria-live]"].map((part) => card.querySelector(part));
  const bins = JSON.parse(card.dataset.bins);
  let [chosen, room] = [kinds[0], FIRST_ROWS];

  function filter() {
    const rows = [...card.querySelector("tbody").rows];
    const searches = input.value.split(";").map((search) => search.trim().replace(/\s+/g, " "));
    const held = rows.filter((row) => row.dataset.kinds.split(" ").includes(chosen.dataset.kind));
    const found = held.filter((row) => searches.every((search) => isFound(row, search, bins)));
    const visible = new Set(found.slice(0, room));
    for (const row of rows) row.hidden = !visible.has(row);
    for (const kind of kinds) kind.setAttribute("aria-pressed", kind === chosen);
    more.hidden = found.length <= room;
    note.textContent = `Showing ${visible.size} of ${found.length}.`;
  }

  for (const kind of kinds) {
    kind.addEventListener("click", () => {
      [chosen, room] = [kind, FIRST_ROWS];
      sortBy(card.querySelector(`[data-sorts~="${kind.dataset.kind}"]`), kind.dataset.kind !== "rare");
    });
  }
  more.addEventListener("click", () => (room *= 4));
  // These run after the listeners of the buttons within, sorting included.
  for (const event of ["click", "input"]) card.addEventListener(event, filter);
  filter();
}

document.querySelectorAll("#clusters").forEach(filterClusters);
