// Vega-Lite specifications. The user's text is only ever a value in the data, never a field's name or an expression.
const theme = getComputedStyle(document.documentElement);
const colour = (name) => theme.getPropertyValue(`--${name}`).trim();
const SEVERITIES = ["critical", "warning", "info"];
const CAUSES = ["data", "arrived", "left", "recluster"];
const QUIET = "#b9c6d6";

const config = {
  font: getComputedStyle(document.body).fontFamily,
  aria: false,
  background: null,
  view: { stroke: null },
  axis: { title: null, domain: false, ticks: false, labelPadding: 6, labelFontSize: 11, labelColor: colour("muted"), gridColor: "#eef0f3" },
  axisX: { grid: false, labelAngle: 0, labelOverlap: "greedy", labelSeparation: 12 },
  axisY: { tickCount: 3 },
  legend: { title: null, orient: "top", labelFontSize: 12, labelColor: colour("muted"), offset: 6 },
  text: { color: colour("ink"), fontSize: 12 },
};

// A date alone is read as UTC, and a time as local unless it says otherwise.
const time = (batch) => Date.parse(batch.includes("T") ? `${batch}Z` : batch);
const shown = (batch) => batch.replace("T", " ");
const amount = (field, more) => ({ field, type: "quantitative", ...more });
const tips = (...fields) => fields.map((field) => ({ field }));
const count = (number) => number?.toLocaleString("en") ?? "";
const fitted = (width, height) => ({ width, height, autosize: { type: "fit", contains: "padding" } });
const rowsAxis = { axis: { format: ",d", tickMinStep: 1 } };

function onTime(field, width, domain) {
  const days = (domain[1] - domain[0]) / 864e5;
  const format = days < 3 ? "%b %-d, %H:%M" : days < 400 ? "%b %-d" : "%b %Y";
  const tickCount = Math.max(2, Math.min(Math.round(width / 110), days < 3 ? 6 : Math.floor(days)));
  // Plain numbers would be wrapped in datetime(), which Vega's interpreter takes for years.
  return { field, type: "temporal", scale: { type: "utc", domain: { expr: `[${domain}]` } }, axis: { format, tickCount } };
}

function timeline({ volume, alerts, versions }, width) {
  const rows = volume.map(([batch, size]) => ({ at: time(batch), size, batch: shown(batch), rows: count(size) }));
  const marks = alerts.toSorted((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity)).map((alert) => ({
    ...alert, start: time(alert.from), end: time(alert.until), kind: alert.kind.replace("_", " "), opened: shown(alert.from),
  }));
  const refits = versions.map(({ version, batch }) => ({ at: time(batch), text: `v${version}` }));
  const [first, last] = [rows[0].at, Math.max(rows.at(-1).at, ...refits.map((refit) => refit.at))];
  const inner = width - 120;
  const margin = Math.round(((last - first) * 9) / inner) || 36e5;
  const x = (field) => onTime(field, inner, [first - margin, last + margin]);
  const left = { minExtent: 104, maxExtent: 104 };
  const lanes = {
    width: inner, height: { step: 22 }, data: { values: marks },
    encoding: {
      x: { ...x("start"), axis: null },
      y: { field: "kind", type: "nominal", axis: { ...left, grid: true, labelFontSize: 12 } },
      color: { field: "severity", scale: { domain: SEVERITIES, range: SEVERITIES.map(colour) }, legend: null },
      tooltip: tips("label", "opened", "observed", "expected"),
    },
    layer: [
      { mark: { type: "rule", strokeWidth: 5, strokeCap: "round", opacity: 0.4, cursor: "pointer", clip: true }, encoding: { x2: { field: "end" } } },
      { mark: { type: "circle", size: 110, opacity: 1, stroke: "white", strokeWidth: 1, cursor: "pointer", clip: true } },
    ],
  };
  const labelExpr = "datum.value % 1 ? '' : format(datum.value, ',d') + ' rows'";
  const sizes = {
    width: inner, height: 70, encoding: { x: x("at") },
    layer: [
      {
        data: { values: rows },
        mark: { type: "area", color: "#e4ecf5", line: { color: "#7f9dbf", strokeWidth: 1.2 }, point: rows.length < 20 && { color: "#7f9dbf" } },
        encoding: { y: amount("size", { stack: null, axis: { ...left, tickCount: 2, labelExpr } }), tooltip: tips("batch", "rows") },
      },
      { data: { values: refits }, mark: { type: "rule", strokeDash: [3, 3], color: colour("muted") } },
      { data: { values: refits }, mark: { type: "text", y: 0, dy: -7, fontSize: 11, color: colour("muted") }, encoding: { text: { field: "text" } } },
    ].filter((layer) => layer.data.values.length),
  };
  return { spacing: 8, vconcat: marks.length ? [lanes, sizes] : [sizes] };
}

function observed({ severity, points }, width) {
  const values = points.map(([batch, size, usual, isOpen]) => ({
    batch: shown(batch), size, usual, isOpen, observed: count(size), expected: count(usual),
  }));
  const bar = Math.min(36, ((width - 50) / values.length) * 0.75);
  return {
    ...fitted(width, 170), data: { values },
    encoding: { x: { field: "batch", type: "ordinal", axis: { labelBound: true, labelFlush: true } }, tooltip: tips("batch", "observed", "expected") },
    layer: [
      {
        mark: { type: "bar", width: bar, cornerRadiusEnd: 2 },
        encoding: { y: amount("size", rowsAxis), color: { condition: { test: "datum.isOpen", value: colour(severity) }, value: QUIET } },
      },
      { mark: { type: "tick", size: bar + 4, thickness: 2.5, opacity: 1, color: colour("ink"), invalid: "filter" }, encoding: { y: amount("usual") } },
    ],
  };
}

function shares({ batches, bins }, width) {
  const totals = batches.map((_, entry) => bins.reduce((sum, bin) => sum + bin.rows[entry], 0));
  const values = bins.flatMap((bin, order) => bin.rows.map((rows, entry) => ({
    at: time(batches[entry]), batch: shown(batches[entry]), token: bin.token, order, rows, share: rows / totals[entry],
  })));
  let below = 0;
  const cuts = bins.slice(0, -1).map((bin) => ({ share: (below += bin.fit) })).filter((cut) => cut.share < 0.995);
  const y = amount("share", { scale: { domain: [0, 1] }, axis: { format: "%", values: [0, 0.5, 1], grid: false } });
  return {
    ...fitted(width, Math.max(160, bins.length * 28)),
    layer: [
      {
        data: { values }, mark: { type: "area", interpolate: batches.length > 100 ? "linear" : "step" },
        encoding: {
          x: onTime("at", width, [time(batches[0]), time(batches.at(-1))]), y: { ...y, stack: true }, order: { field: "order" },
          color: { field: "token", scale: { domain: bins.map((bin) => bin.token), range: bins.map((bin) => bin.colour) }, legend: null },
          tooltip: tips("token"),
        },
      },
      { data: { values: cuts }, mark: { type: "rule", color: "white", opacity: 0.7 }, encoding: { y } },
      { data: { values: cuts }, mark: { type: "rule", strokeDash: [4, 3], color: colour("ink") }, encoding: { y } },
    ].filter((layer) => layer.data.values.length),
  };
}

function boundaries({ isTime, points }, width) {
  const values = points.map((point) => ({ ...point, name: `v${point.version}`, "top of": point.token, boundary: point.text }));
  return {
    ...fitted(width, Math.max(160, new Set(points.map((point) => point.token)).size * 32)), data: { values },
    mark: { type: "line", color: colour("blue"), strokeWidth: 1.5, point: { color: colour("blue"), size: 40 } },
    encoding: {
      x: { field: "name", type: "ordinal", sort: { field: "version", op: "min" } },
      y: isTime ? { field: "value", type: "temporal", scale: { type: "utc" }, axis: { format: "%Y-%m-%d" } } : amount("value", { scale: { zero: false }, axis: { tickCount: 4 } }),
      detail: { field: "token" },
      tooltip: tips("version", "top of", "boundary"),
    },
  };
}

function moves({ batches, moves: values }, width) {
  return {
    ...fitted(width, 180), data: { values: values.map((move) => ({ ...move, batch: shown(move.batch), order: CAUSES.indexOf(move.cause) })) },
    mark: { type: "bar", width: Math.min(40, ((width - 50) / batches.length) * 0.75) },
    encoding: {
      x: { field: "batch", type: "ordinal", scale: { domain: batches.map(shown) }, axis: { labelBound: true, labelFlush: true } },
      y: amount("rows", rowsAxis),
      order: { field: "order" },
      color: { field: "cause", scale: { domain: CAUSES, range: ["#3e7eba", "#8fc7b5", "#a8adb5", "#e9c46a"] } },
      tooltip: tips("batch", "cause", "rows"),
    },
  };
}

// Vega-Lite has no Sankey mark, so the ribbons are areas between positions that are laid out here.
function flows({ links }, width) {
  const total = links.reduce((sum, link) => sum + link.rows, 0);
  const names = [...new Set(links.toSorted((a, b) => b.rows - a.rows).flatMap((link) => [link.source, link.target]))];
  const [gap, nodes, ribbons] = [total * 0.06, [], []];
  for (const [x, end, other] of [[0, "source", "target"], [1, "target", "source"]]) {
    let y = 0;
    for (const name of names) {
      const own = links.filter((link) => link[end] === name).sort((a, b) => names.indexOf(a[other]) - names.indexOf(b[other]));
      const top = y;
      for (const link of own) {
        const ribbon = { id: links.indexOf(link), name: link.source, from: link.source, to: link.target, moves: count(link.rows), y, y2: (y += link.rows) };
        ribbons.push({ ...ribbon, x }, { ...ribbon, x: Math.abs(x - 0.12) });
      }
      if (own.length) nodes.push({ name, x, y: top, y2: y, middle: (top + y) / 2, text: `${name} · ${count(y - top)}` });
      y += own.length ? gap : 0;
    }
  }
  const x = amount("x", { axis: null });
  const y = (field) => amount(field, { axis: null, stack: null, scale: { reverse: true, nice: false } });
  const color = { field: "name", scale: { domain: names, scheme: names.length > 10 ? "tableau20" : "tableau10" }, legend: null };
  const labels = (side, align, dx) => ({
    data: { values: nodes.filter((node) => node.x === side) },
    mark: { type: "text", align, dx, limit: width * 0.3 },
    encoding: { x, y: y("middle"), text: { field: "text" }, tooltip: { field: "text" } },
  });
  return {
    ...fitted(width, Math.max(280, names.length * 40)),
    layer: [
      {
        data: { values: ribbons }, mark: { type: "area", interpolate: "monotone", opacity: 0.45 },
        encoding: { x, y: y("y"), y2: { field: "y2" }, detail: { field: "id" }, color, tooltip: tips("from", "to", "moves") },
      },
      { data: { values: nodes }, mark: { type: "rule", strokeWidth: 8 }, encoding: { x, y: y("y"), y2: { field: "y2" }, color } },
      labels(0, "right", -10),
      labels(1, "left", 10),
    ],
  };
}

const SPECIFICATIONS = { timeline, observed, shares, boundaries, moves, flows };

function showAlert(id) {
  const card = document.getElementById(`alert-${id}`);
  for (let folded = card; folded; folded = folded.parentElement.closest("details")) folded.open = true;
  card?.scrollIntoView();
}

// A chart is drawn when it first comes near the screen, and again when its width changes.
const charts = new Map([...document.querySelectorAll(".chart")].map((box) => [box, { data: JSON.parse(box.textContent) }]));

async function draw(box) {
  const chart = charts.get(box);
  if (!box.clientWidth || box.clientWidth === chart.width) return;
  chart.width = box.clientWidth;
  chart.drawn?.finalize();
  // `ast` has Vega interpret its expressions, since the page's policy allows no eval.
  chart.drawn = await vegaEmbed(box, SPECIFICATIONS[chart.data.type](chart.data, chart.width), { config, renderer: "svg", actions: false, ast: true });
  if (chart.data.type === "timeline") chart.drawn.view.addEventListener("click", (_, item) => showAlert(item?.datum?.id));
}

const resized = new ResizeObserver((entries) => entries.forEach((entry) => draw(entry.target)));
const near = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => resized.observe(entry.target)),
  { rootMargin: "600px" },
);
for (const box of charts.keys()) near.observe(box);
// A printer, or a screenshot of the whole page, scrolls nowhere. So the rest follow, one at a time.
setTimeout(async () => {
  for (const box of charts.keys()) {
    if (!box.checkVisibility?.()) continue;
    await new Promise((resolve) => setTimeout(resolve, 30));
    resized.observe(box);
  }
}, 500);
