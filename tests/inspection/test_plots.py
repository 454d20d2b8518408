import numpy as np
import pytest
from matplotlib.patches import Arc

import dpl


def labels(figure):
    return [tick.get_text() for tick in figure.axes[0].get_yticklabels()]


@pytest.mark.filterwarnings("error")
def test_every_plot_draws_for_every_kind_of_run(live_and_loaded):
    run = live_and_loaded[1]
    document = run.labels[0].document_id
    for figure in (run.plot_weights(), run.plot_rounds(), run.plot_correlation(), run.plot_graph(document)):
        assert figure._repr_png_().startswith(b"\x89PNG")
        assert max(figure.get_size_inches()) < 16


def test_idle_and_minor_functions_do_not_drown_the_rest(wide_run):
    assert len(labels(wide_run.plot_weights())) == 40
    everything = labels(wide_run.plot_weights(count=1000))
    assert "keywords_w149" in everything and "keywords_w150" not in everything
    assert "idle on this corpus" in wide_run.plot_correlation().get_supxlabel()


def test_priors_are_drawn_beside_their_names(sample_run):
    figure = sample_run.plot_weights()
    drawn = figure.axes[0].collections[0].get_offsets()[:, 0]
    assert np.allclose(drawn, sample_run.weights.prior[labels(figure)])


def test_dollar_signs_in_names_are_not_mathematics():
    function = dpl.keywords("the", name=r"$\oops{$")
    run = dpl.denoise(dpl.sample(), preset="fast", extra=[function], priors={function.name: 3})
    for figure in (run.plot_weights(), run.plot_rounds(), run.plot_correlation()):
        assert figure._repr_png_()
    assert r"\$\oops{\$" in labels(run.plot_weights())


def test_copies_are_fully_correlated_neighbours():
    extra = [dpl.keywords("the", name="first"), dpl.keywords("of"), dpl.keywords("the", name="second")]
    figure = dpl.denoise(dpl.sample(), preset="fast", extra=extra, rounds=0).plot_correlation()
    first, second = map(labels(figure).index, ("first", "second"))
    assert abs(first - second) == 1
    assert figure.axes[0].images[0].get_array()[first, second] == pytest.approx(1)


def test_the_graph_joins_coupled_questions(awkward_run, markup):
    def arcs(figure):
        return sum(isinstance(patch, Arc) for patch in figure.axes[0].patches)

    assert arcs(awkward_run.plot_graph(f"d {markup}")) == len(awkward_run.partners) > 0
    assert arcs(awkward_run.plot_graph(f"d {markup}", ["007"])) == 0
    with pytest.raises(dpl.DplError, match="no answered question 'empty'"):
        awkward_run.plot_graph(f"d {markup}", ["empty"])
    with pytest.raises(dpl.DplError, match="no document 'nope'"):
        awkward_run.plot_graph("nope")
