"""The axes of the grid that tune a model, and those that a search tuned."""

from collections.abc import Iterator

from raygal.report.analysis import Analysis, tuning
from raygal.report.document import Block, Figure, Table
from raygal.report.figures import tuning as figures
from raygal.report.wording import (
    aside,
    capital,
    column,
    decimal,
    if_varied,
    interval_column,
    percent,
    points,
    whole,
)
from raygal.store.sweeps import Sweep


def grid_axes(analysis: Analysis) -> Iterator[Block]:
    if (best := analysis.best_values).empty:
        return
    yield (
        "Along each axis all else is held equal. The other sections use one tuning point for each graph and "
        "model: that with the most cells, and among those the best validation accuracy, which uses the "
        "validation labels. No test score enters that choice, but unless the split is public, one seed's "
        "validation nodes are other seeds' test nodes, so the chosen point's score can be slightly too high."
    )
    for setup, curves in tuning.axis_curves(analysis.axis_cells).groupby("setup", sort=False):
        caption = f"{capital(analysis.score)} along each axis{aside(setup)}, with 95% intervals."
        yield Figure("tuning", caption, curves, figures.axis_curves(curves, capital(analysis.score)))
    best = best.sort_values(["setup", "axis", "panel"])
    columns = {
        "Model": if_varied(best.setup),
        "Axis": column(best.axis),
        "Graph": column(best.panel),
        "Best": column(best.best),
        "Worst": column(best.worst),
        "Chosen on": if_varied(best.chosen_on),
        "Score at best (%)": column(best.test_accuracy, percent),
        "Best minus worst (points)": interval_column(best, "effect", points),
    }
    caption = "The best value of each axis by validation accuracy, and its effect on the test set."
    if (best.chosen_on == "test").any():
        caption += " Without a validation set it is read off the test set, which overstates the effect."
    yield Table("tuning", caption, best, columns)


def searches(sweep: Sweep) -> Iterator[Block]:
    if sweep.searches.empty or (tried := tuning.search_points(sweep.searches)).empty:
        return
    yield (
        "A search scored its points on validation labels, with seeds of its own. The winner ran the grid. "
        "Unless the split is public, those seeds draw other splits, so some of the search's validation nodes "
        "are the grid's test nodes. That favours no ranker, but a tuned model's score can be slightly too "
        "high."
    )
    caption = (
        "Every point that the searches tried, those that were stopped early included. Winners are filled."
    )
    yield Figure("search", caption, tried, figures.search_points(tried))
    if (effects := tuning.search_effects(tried)).empty:
        return
    columns = {
        "Graph": column(effects.graph),
        "Model": column(effects.model),
        "Axis": column(effects.axis),
        "Winner": column(effects.best, "{:.3g}".format),
        "Effect (Spearman's rho)": column(effects.rho, decimal),
        "Points": column(effects.points),
        "Validation accuracy (%)": column(effects.validation_accuracy, percent),
        "Validation labels": column(effects.validation_labels, whole),
    }
    caption = "Each winner, and the rank correlation of each axis with validation accuracy."
    yield Table("search", caption, effects, columns)
