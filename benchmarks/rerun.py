"""How long `default` takes again on MultiRC dev, after one plain function is added or edited."""

import runpy
import shutil
import time
from pathlib import Path

import dpl
from benchmarks import timing
from benchmarks.statistics import print_table

FUNCTION = """
import dpl

@dpl.labeling_function(version={now})
def holds_word(x):
    return {word!r} in x.sentence.words or None
"""


def main(data: Path, work: Path) -> None:
    source, functions, cache = data / "multirc/dev.json", work / "functions.py", work / "rerun cache"
    shutil.rmtree(cache, ignore_errors=True)
    command = ["-m", "dpl", "denoise", source, "--out", work / "rerun", "--overwrite"]
    rows = [["First command", timing.python(*command, cache=cache).seconds]]
    for change, word in (("added", "because"), ("edited", "after")):
        functions.write_text(FUNCTION.format(word=word, now=time.time()))
        cost = timing.python(*command, "--functions", functions, cache=cache)
        rows.append([f"Command, function {change}", cost.seconds])
    corpus = dpl.load(source)
    dpl.denoise(corpus)
    for change, word in (("added", "before"), ("edited", "while")):
        functions.write_text(FUNCTION.format(word=word, now=time.time()))
        extra, started = [runpy.run_path(str(functions))["holds_word"]], time.process_time()
        dpl.denoise(corpus, extra=extra)
        rows.append([f"Live process, function {change}", time.process_time() - started])
    print_table("Rerunning", ["Run", "CPU seconds"], [[name, f"{seconds:.1f}"] for name, seconds in rows])
