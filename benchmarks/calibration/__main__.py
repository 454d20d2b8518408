import argparse
import json
from dataclasses import replace
from importlib import resources
from pathlib import Path

from benchmarks import calibration
from benchmarks.calibration.presets import Calibrator
from dpl.functions.presets import presets

FOLDER = Path(str(resources.files("dpl.functions")))
SHARED = ("traits", "screen", "scales", "sizes", "confidence", "verdicts", "inferred_verdicts")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=calibration.__doc__)
    parser.add_argument("data", type=Path)
    calibrator = Calibrator(parser.parse_args().data)
    model = calibrator.evidence_model()
    numbers = model.calibration | {"confidence": calibrator.confidence(model)} | calibrator.verdicts()
    stored = json.loads((FOLDER / "presets.json").read_bytes())
    stored["fast"]["priors"] = model.weights
    for name in ("default", "best"):
        preset = calibrator.costly(presets()[name], replace(model, calibration=numbers))
        stored[name] |= {"priors": preset.priors, "yielding": preset.yielding}
    (FOLDER / "presets.json").write_text(json.dumps(stored, indent=2) + "\n")
    parts = (
        f'"{name}": {{\n' + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in numbers[name].items()) + "\n}"
        for name in SHARED
    )
    (FOLDER / "calibration.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


main()
