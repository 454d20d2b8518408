def test_set_up_from_triples(dpl, monkeypatch, tmp_path):
    monkeypatch.setenv("DPL_CONCEPTNET", str(tmp_path / "conceptnet.db"))
    assert "not set up" in dpl.error("conceptnet")
    assert "absent.tsv" in dpl.error("conceptnet --from absent.tsv")
    dpl.write("triples.tsv", "IsA\tmill\tbuilding\nAntonym\thot\tcold")
    assert "not both" in dpl.error("conceptnet --download --from triples.tsv")
    assert dpl.ok("conceptnet --from triples.tsv") == dpl.ok("conceptnet")
    assert (tmp_path / "conceptnet.db").is_file()
