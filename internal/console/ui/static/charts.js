// Shows a chart's values under the pointer, or at a place chosen with the arrow keys.
const parsed = new WeakMap();
let shown = null;

function columnsOf(chart) {
  if (!parsed.has(chart)) parsed.set(chart, JSON.parse(chart.dataset.columns));
  return parsed.get(chart);
}

function hide() {
  shown?.tooltip.remove();
  shown?.chart.querySelector(".cursor").setAttribute("visibility", "hidden");
  shown = null;
}

function show(chart, index) {
  const column = columnsOf(chart)[index];
  if (!column) return;
  hide();
  const text = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const tooltip = Object.assign(document.createElement("div"), { className: "tooltip", role: "status" });
  tooltip.append(text("strong", column.title));
  chart.querySelectorAll(".key:not(.dot, .tick)").forEach((key, line) => {
    if (!column.values[line]) return;
    const row = document.createElement("div");
    row.append(Object.assign(text("span", key.textContent), { className: key.className }), text("b", column.values[line]));
    tooltip.append(row);
  });
  chart.append(tooltip);

  const plot = chart.querySelector(".plot");
  const x = plot.offsetLeft + (plot.offsetWidth * column.x) / 100;
  tooltip.style.left = `${Math.max(0, column.x > 50 ? x - tooltip.offsetWidth - 12 : x + 12)}px`;
  const cursor = chart.querySelector(".cursor");
  for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${column.x}%`);
  cursor.setAttribute("visibility", "visible");
  shown = { chart, index, tooltip };
}

export function startCharts() {
  document.addEventListener("pointermove", ({ target, clientX }) => {
    const plot = target.closest?.(".plot");
    if (!plot) return hide();
    const box = plot.getBoundingClientRect();
    const chart = plot.closest(".chart");
    const distances = columnsOf(chart).map(({ x }) => Math.abs(box.left + (box.width * x) / 100 - clientX));
    show(chart, distances.indexOf(Math.min(...distances)));
  });
  document.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || !event.target.matches(".chart")) return;
    event.preventDefault();
    show(event.target, shown?.chart === event.target ? shown.index + step : columnsOf(event.target).length - 1);
  });
  document.addEventListener("focusout", hide);
  document.documentElement.addEventListener("pointerleave", hide);
}
