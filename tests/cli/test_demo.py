from pathlib import Path


def test_demo_marks_evidence_with_real_models(dpl):
    lines = dpl.ok("demo").splitlines()
    marked = [line for line in lines if line.startswith(">")]
    assert any("a wave flooded the shed" in line for line in marked)
    assert not any("Her brother Anders" in line for line in marked)
    assert [line.count("[supported]") for line in lines if line.startswith("A: ") and "[" in line] == [
        1,
        1,
        0,
    ]
    assert any("nine boats" in line and "[contradicted" in line for line in lines)
    answered = next(i for i, line in enumerate(lines) if "by a pretrained reader" in line)
    assert "mast" in lines[answered] and "(0.0" not in lines[answered]
    assert any(line.startswith(">") and "carved from the mast" in line for line in lines[answered:])
    assert float(next(line for line in lines if "F1" in line).split()[-1]) > 70


def test_demo_copies_the_sample_but_not_over_another_file(dpl):
    dpl.ok("demo --preset fast --copy-sample copy.jsonl")
    assert Path("copy.jsonl").read_bytes() == Path("sample.jsonl").read_bytes()
    assert "already exists" in dpl.error("demo --copy-sample small.jsonl")
