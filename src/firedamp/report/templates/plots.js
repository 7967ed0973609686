// Draws the figures, saves them as SVG, and fits them to the printed page.
const EAGER_PLOT_COUNT = 24;  // later plots are drawn when they come into view
const PRINT_WIDTH = 680;  // px, as in base.css

async function savePlot(plot) {
  const data = plot.data.filter(trace => trace.visible !== "legendonly").map(
    trace => ({...trace, line: {color: plot._fullData[plot.data.indexOf(trace)].line?.color, ...trace.line}}));
  const layout = {...plot.layout, font: {...plot.layout.font, family: "Arial, Helvetica, 'DejaVu Sans', sans-serif"}};
  const url = await Plotly.toImage({data, layout}, {format: "svg", width: Math.min(plot.clientWidth, 800), height: plot.clientHeight});
  downloadSvg(plot.id, decodeURIComponent(url.slice(url.indexOf(",") + 1)));
}

// Curves that the user has hidden stay hidden when another figure replaces the present one.
function drawPlot(plot, {data, layout}) {
  const getKey = trace => trace.legendgroup ?? trace.name;
  const hidden = new Set(plot.data?.filter(trace => trace.visible === "legendonly").map(getKey));
  const traces = data.map(trace => ({...trace, name: trace.meta?.label ?? trace.name})).map(
    trace => hidden.has(getKey(trace)) ? {...trace, visible: "legendonly"} : trace);
  const saveButton = {name: "save", title: "Save as SVG", icon: Plotly.Icons.camera, click: savePlot};
  Plotly.react(plot, traces, structuredClone(layout), {
    responsive: true, displaylogo: false, showSendToCloud: false,
    modeBarButtons: [[saveButton], ["zoom2d", "pan2d", "resetScale2d"]],
  });
}

// A page's script may set `plot.extendFigure`, to change each figure before it is drawn.
function redrawPlot(plot) {
  const figure = plot.figures[plot.closest(".plot-choices")?.querySelector("select")?.selectedIndex ?? 0];
  if (window.Plotly) drawPlot(plot, plot.extendFigure?.(figure) ?? figure);
}

const plots = [...document.querySelectorAll(".plot")];
const plotObserver = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) if (isIntersecting && !target.data) redrawPlot(target);
}, {rootMargin: "600px"});

plots.forEach((plot, index) => {
  const choices = plot.closest(".plot-choices");
  plot.figures = choices ? readData(choices) : [readData(plot)];
  plot.replaceChildren();
  if (!window.Plotly) plot.remove();
  else if (index < EAGER_PLOT_COUNT) redrawPlot(plot);
  else plotObserver.observe(plot);
});

function selectPlotChoice(link, index) {
  for (const choices of document.querySelectorAll(`.plot-choices[data-link="${link}"]:has(select)`)) {
    const selector = choices.querySelector("select");
    selector.selectedIndex = index;
    choices.querySelector("output").value = selector.value;
    choices.querySelectorAll(".plot").forEach(redrawPlot);
  }
  for (const element of document.querySelectorAll(`[data-shown-for="${link}"]`)) element.hidden = +element.dataset.choice !== index;
}

for (const selector of document.querySelectorAll(".plot-choices select")) {
  selector.addEventListener("change", () => selectPlotChoice(selector.closest(".plot-choices").dataset.link, selector.selectedIndex));
}

// Plotly resizes after a delay, which printing does not wait for.
function resizePlots(isPrinting) {
  for (const plot of window.Plotly ? document.querySelectorAll(".plot, .snapshot-viewer .scene") : []) {
    if (isPrinting && !plot.data) redrawPlot(plot);
    if (plot.data) Plotly.relayout(plot, isPrinting ? {width: PRINT_WIDTH} : {width: null, autosize: true});
  }
}
addEventListener("beforeprint", () => resizePlots(true));
addEventListener("afterprint", () => resizePlots(false));
