import dpl


def results(run):
    first = run.labels[0]
    gold = {first.key: [i for i in range(min(len(first.probabilities), 3)) if i not in first.evidence]}
    explanations = [run.explain(label.key) for label in run.labels[:7]]
    dry_runs = [run.dry_run(function) for function in (dpl.regex("a"), "word_overlap")]
    return [*explanations, *dry_runs, run.errors(gold), run.compare(run)]


def test_a_loaded_run_shows_the_same_as_a_live_one(live_and_loaded):
    live, loaded = live_and_loaded
    assert live._repr_html_() == loaded._repr_html_()
    assert live.history.equals(loaded.history)
    for first, second in zip(results(live), results(loaded), strict=True):
        assert str(first) == str(second) != ""
        assert first._repr_html_() == second._repr_html_()
        assert "nan" not in str(first).replace("%", " ").split()


def test_users_text_is_never_markup_or_a_terminal_command(awkward_run):
    plain = dpl.denoise(awkward_run.corpus, preset="fast", rounds=0)
    shown = [*results(awkward_run), plain.compare(awkward_run)]
    for result in [awkward_run, *shown]:
        assert "<img" not in result._repr_html_()
        assert "\x1b" not in str(result)
    assert "&lt;img src=x" in awkward_run._repr_html_()
    assert "[/bold]" in str(shown[0])


def test_history_has_a_row_for_each_round(tiny_run):
    sample_run = dpl.denoise(dpl.sample(), preset="fast", extra=[dpl.keywords("the")])
    history = sample_run.history
    assert list(history.index) == list(range(1, len(sample_run.summary.rounds) + 1))
    assert (history.iloc[-1].drop(["objective", "change"]) - sample_run.weights.weight).abs().max() < 1e-5
    assert tiny_run.history.empty
