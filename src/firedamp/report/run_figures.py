"""All figures of a run's report."""

from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report import conversion_figures, rate_figures
from firedamp.report.figures import Figure, create_figure
from firedamp.report.species_figures import GroupPlotter, get_main_species
from firedamp.report.state_figures import build_state_figures


class RunFigures:
    """The figures of `analysis` that have data. A name is also the element id in the report.

    Attributes:
        plotters: One for each set of conditions, the coldest first.
        common: The figures that cover all runs, by name.
        by_group: The figures that each set of conditions has, by name and then by its label.
        arrhenius: The plot of each fitted reaction, by its equation.
    """

    def __init__(self, analysis: RunAnalysis) -> None:
        rates, reference_name = analysis.rates, analysis.reference.title
        self.plotters = [GroupPlotter(analysis, group) for group in analysis.condition_groups]
        common = build_state_figures(analysis)
        if rates:
            common["rate-comparison"] = rate_figures.plot_rate_ratios(rates, reference_name)
        if analysis.has_time:
            common["fuel"] = conversion_figures.plot_fuel_decay(self.plotters)
            common["fuel-arrhenius"] = conversion_figures.plot_decay_arrhenius(analysis)
            if len({group.temperature for group in analysis.groups}) > 1:
                common["ignition"] = conversion_figures.plot_delays(analysis)
        self.common = {name: figure for name, figure in common.items() if figure["data"]}
        groups = {plotter.group.label: _build_group_figures(plotter) for plotter in self.plotters}
        self.by_group = {
            name: {label: _label_if_empty(figures[name]) for label, figures in groups.items()}
            for name in next(iter(groups.values()))
            if any(figures[name]["data"] for figures in groups.values())
        }
        self.arrhenius = rate_figures.plot_fitted_reactions(rates, reference_name) if rates else {}

    def get_named_figures(self) -> dict[str, Figure]:
        """Return every figure under a name of its own.

        A plain name is the hottest group or the most frequent reaction. "main-species: 3000 K" and
        "arrhenius: H2 => H + H" name the others.
        """
        figures = {}
        for name, choices in self.by_group.items():
            figures[name] = list(choices.values())[-1]
            if len(choices) > 1:
                figures |= {f"{name}: {label}": figure for label, figure in choices.items()}
        if self.arrhenius:
            figures["arrhenius"] = next(iter(self.arrhenius.values()))
        figures |= {f"arrhenius: {equation}": plot for equation, plot in self.arrhenius.items()}
        return {name: plot for name, plot in (figures | self.common).items() if plot["data"]}


def _label_if_empty(figure: Figure) -> Figure:
    """A figure stays in its selector for a group that lacks data, without arbitrary axes."""
    if figure["data"]:
        return figure
    hidden, position = {"visible": False}, {"xref": "paper", "yref": "paper", "showarrow": False}
    label = {"text": f"{figure['layout']['yaxis']['title']['text']}: none in these runs"}
    return create_figure([], "", "", xaxis=hidden, yaxis=hidden, annotations=[label | position])


def _build_group_figures(plotter: GroupPlotter) -> dict[str, Figure]:
    figures = {
        "main-species": plotter.plot_species(get_main_species(plotter.analysis)),
        "intermediates": plotter.plot_intermediates(),
        "yields": conversion_figures.plot_yields(plotter),
    }
    if plotter.analysis.predicted:
        figures["mechanism"] = plotter.plot_prediction()
    return figures | conversion_figures.build_carbon_figures(plotter)
