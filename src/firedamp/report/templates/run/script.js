// The controls of a run's report: the choice of species, links between tables, and the diagrams.
function bindSpeciesPlot(plot, table) {
  const {labels, lines, band, curves} = JSON.parse(document.getElementById("species-curves").textContent);
  const checkboxes = new Map([...table.tBodies[0].rows].map(row => [row.dataset.species, row.querySelector("input")]));
  // The style of each plotted species, which it keeps while others come and go.
  const styleIndices = new Map(plot.figures[0].data.filter(trace => !trace.fill).map((trace, index) => [trace.legendgroup, index]));
  const initialIndices = new Map(styleIndices);

  function createTraces(name, groupIndex) {
    const [x, y, low, high] = curves[groupIndex][name], line = lines[styleIndices.get(name) % lines.length];
    const curve = {type: "scatter", mode: x.length > 1 ? "lines" : "markers", name: labels[name], legendgroup: name, x, y, line};
    if (!low) return [curve];
    const indices = [...x.keys()].filter(index => low[index] !== null), reversed = indices.toReversed();
    const outline = {x: [...indices, ...reversed].map(k => x[k]), y: [...indices.map(k => high[k]), ...reversed.map(k => low[k])]};
    return [curve, {...curve, ...band, ...outline, name: `${labels[name]}, 90%`, fillcolor: line.color, showlegend: false}];
  }

  plot.extendFigure = figure => ({...figure, data: [...styleIndices].flatMap(([name, index]) => initialIndices.get(name) === index
    ? figure.data.filter(trace => trace.legendgroup === name) : createTraces(name, plot.figures.indexOf(figure)))});

  function setPlotted(name, isPlotted) {
    checkboxes.get(name).checked = isPlotted;
    styleIndices.delete(name);
    const used = new Set(styleIndices.values());
    if (isPlotted) styleIndices.set(name, [...Array(used.size + 1).keys()].find(index => !used.has(index)));
  }

  table.tBodies[0].addEventListener("click", ({target}) => {
    const name = target.closest("tr").dataset.species, link = target.closest("[data-role]");
    if (link) return showReactions(name, link.dataset.role);
    setPlotted(name, !styleIndices.has(name));
    redrawPlot(plot);
  });
  document.getElementById("clear-species").addEventListener("click", () => {
    for (const name of [...styleIndices.keys()]) setPlotted(name, false);
    redrawPlot(plot);
  });
}

function showReactions(name, role) {
  const searchBox = document.querySelector("[data-searches=reactions]");
  searchBox.value = name;
  searchBox.parentElement.querySelector("select").value = role;
  searchBox.dispatchEvent(new Event("input"));
  searchBox.focus();
  searchBox.scrollIntoView();
}

if (window.Plotly) bindSpeciesPlot(document.getElementById("main-species"), document.getElementById("species"));

for (const link of document.querySelectorAll("[data-fit]")) {
  link.addEventListener("click", () => selectPlotChoice("arrhenius", +link.dataset.fit));
}

const fluxes = [...document.querySelectorAll(".flux")];
bindToggleButtons(document.querySelectorAll("[data-shows]"),
  selectedIndex => fluxes.forEach((flux, index) => flux.classList.toggle("selected", index === selectedIndex)));

document.getElementById("save-diagram")?.addEventListener("click", () => {
  const flux = document.querySelector(".flux.selected");
  downloadSvg(flux.id, new XMLSerializer().serializeToString(flux.querySelector("svg")));
});
