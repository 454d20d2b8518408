import importlib
import os
import pkgutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import dpl_factors
import dpl_labeling_functions
import pytest

from dpl.functions.decorators import Signal
from dpl.functions.fingerprint import fingerprint

SNORKEL = "from snorkel.labeling import labeling_function\nfrom dpl.snorkel import from_snorkel\n"
# In each cell, an edit turns EDIT from 1 to 2.
CELLS = {
    "body": "def f(x): return x > EDIT",
    "constant": "LIMIT = EDIT\ndef f(x): return [y > LIMIT for y in x]",
    "set": "WORDS = {'a', 'b', 'c', 'EDIT'}\ndef f(x): return x in WORDS or x in {'d', 'e', 'f'}",
    "pattern": "import re\nP = re.compile('EDIT')\ndef f(x): return P.search(x)",
    "helper": "def g(x): return g(x - EDIT) if x else 0\ndef f(x): return g(x)",
    "cached helper": "import functools\n@functools.cache\ndef g(): return EDIT\ndef f(x): return g()",
    "closure": "def make(n): return lambda x: x > n\nf = make(EDIT)",
    "default": "def f(x, n=EDIT): return x > n",
    "keyword default": "def f(x, *, n=EDIT): return x > n",
    "partial": "import functools\nf = functools.partial(lambda x, n: x > n, n=EDIT)",
    "method": "class A:\n def m(self): return EDIT\nclass B(A): pass\nb = B()\ndef f(x): return b.m()",
    "class method": "class A:\n @classmethod\n def m(cls): return EDIT\ndef f(x): return A.m()",
    "property": "class A:\n @property\n def p(self): return EDIT\ndef f(x): return A().p",
    "dataclass": "import dataclasses as d\n@d.dataclass\nclass A: n: int\na = A(EDIT)\nf = lambda x: a.n",
    "enum": "import enum\nclass E(enum.Enum):\n A = 0\n m = lambda _: EDIT\na = E.A\nf = lambda x: a.m()",
    "wrapper object": (
        "import functools\nclass Scale:\n"
        " def __init__(self, g, n): functools.update_wrapper(self, g); self.n = n\n"
        " def __call__(self, x): return self.n * self.__wrapped__(x)\n"
        "f = Scale(lambda x: x, EDIT)"
    ),
    "array": "import numpy\nA = numpy.zeros(5000); A[2500] = EDIT\ndef f(x): return A[x]",
    "frame": "import pandas\nT = pandas.DataFrame({'a': ['x', 'EDIT']})\ndef f(x): return T.a[x]",
    "network": (
        "import torch\nN = torch.nn.Linear(1, 1, bias=False); N.weight.data.fill_(EDIT)\nf = lambda x: N(x)"
    ),
    "spacy": (
        "import spacy\nnlp = spacy.blank('en')\n"
        "nlp.add_pipe('entity_ruler').add_patterns([{'label': 'A', 'pattern': 'EDIT'}])\n"
        "def f(x): return nlp(x).ents"
    ),
    "factory": "import dpl\nf = dpl.keywords({'a', 'b', 'EDIT'})",
    "snorkel resource": SNORKEL
    + "f = from_snorkel(labeling_function(resources={'n': {'a', 'EDIT'}})(lambda x, n: 1))",
    "snorkel preprocessor": (
        SNORKEL + "from snorkel.preprocess import preprocessor\n"
        "@preprocessor(memoize=True)\ndef p(x): x.n = EDIT; return x\n"
        "f = from_snorkel(labeling_function(pre=[p])(lambda x: x.n))"
    ),
}


def run(cell, edit=1, module="__main__"):
    namespace = {"__name__": module}
    exec(cell.replace("EDIT", str(edit)), namespace)
    return fingerprint(namespace["f"])


@pytest.fixture
def beside(tmp_path, monkeypatch):
    """Run a cell beside a module `mine` that has the given source."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def beside(source, cell):
        (tmp_path / "mine.py").write_text(source)
        importlib.invalidate_caches()
        try:
            return run(cell)
        finally:
            sys.modules.pop("mine", None)

    return beside


def in_new_process(code, hash_seed, folder=None):
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", f"from dpl.functions.fingerprint import fingerprint\n{code}"]
    return subprocess.check_output(command, env=environment, cwd=folder, text=True).split()


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_an_edit_is_noticed_and_a_rerun_is_not(cell):
    assert None is not run(cell) == run(f"\n\nUNUSED = 3  # Moved down.\n{cell}")
    assert run(cell, edit=2) not in (None, run(cell))


def test_another_process_agrees():
    cells = [cell.replace("EDIT", "1") for cell in CELLS.values()]
    code = (
        f"for cell in {cells!r}:\n n = {{'__name__': '__main__'}}; exec(cell, n); print(fingerprint(n['f']))"
    )
    assert dict(zip(CELLS, in_new_process(code, 123), strict=True)) == {n: run(c) for n, c in CELLS.items()}


@pytest.mark.parametrize(
    "cell",
    [
        "import mine\ndef f(x): return mine.helper()",
        "from mine import helper\ndef f(x): return helper()",
        "def f(x):\n import mine\n return mine.helper()",
        "def f(x):\n from mine import LIMIT as n\n return n",
        "import mine\ndef g(module): return module.LIMIT\ndef f(x): return g(mine)",
        "import mine\ndef f(x): return getattr(mine, 'LIMIT')",
    ],
)
def test_an_edit_to_an_imported_module_is_noticed_where_it_matters(cell, beside):
    def after(limit, other):
        return beside(f"LIMIT = {limit}\nOTHER = {other}\ndef helper(): return LIMIT", cell)

    assert None is not after(1, 1) == after(1, 2) != after(2, 1)


@pytest.mark.parametrize(
    "cell",
    [
        "import mine\ndef f(x): return getattr(mine, x.upper())",
        "import mine\ndef f(x): return getattr(mine, 'LIM' + x, 0)",
        "import mine\ndef f(x): return vars(mine)[x]",
        "import mine\ndef f(x): return mine.__dict__[x]",
        "import mine\nget = getattr\ndef f(x): return get(mine, x)",
        "import mine, operator\nget = operator.attrgetter('LIMIT')\ndef f(x): return get(mine)",
        "from mine import look_up\ndef f(x): return look_up(x)",
        "from mine import LIMIT as _LIMIT\ndef f(x): return globals()[f'_{x}']",
        "import mine\ndef f(x): return eval(x)",
    ],
)
def test_an_edit_to_what_is_looked_up_by_name_is_noticed(cell, beside):
    def after(limit):
        return beside(f"LIMIT = {limit}\ndef look_up(name): return globals()[name]", cell)

    assert None is not after(1) == after(1) != after(2)


@pytest.mark.parametrize(
    "cell",
    [
        "from importlib import import_module as load\ndef f(x): return load(x).LIMIT",
        "import sys\ndef f(x): return getattr(sys.modules[__name__], x)",
        "get_ipython = None\ndef f(x): return globals()[x]",
    ],
)
def test_what_may_read_anything_is_not_cached(cell):
    assert run(cell) is None


@pytest.mark.parametrize(
    ("cell", "counts"),
    [
        ("def f(x): return x in open('words.txt').read()", True),
        ("from pathlib import Path\nP = Path('words.txt').resolve()\ndef f(x): return P.read_text()", True),
        ("import pandas\ndef g(): return pandas.read_csv('words.txt')\ndef f(x): return g()", True),
        ("def f(x): return open('words.txt', 'a').write(x)", False),
        ("def f(x): print(x, file=open('words.txt', 'a'))", False),
    ],
)
def test_a_file_that_a_function_reads_counts_and_its_log_does_not(cell, counts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def after(content):
        (tmp_path / "words.txt").write_text(content)
        return run(cell)

    assert None is not after("rain") == after("rain")
    assert (after("rain") != after("snow")) == counts


@pytest.mark.parametrize("name", ["body", "method"])
def test_a_users_file_may_have_a_librarys_name(name, tmp_path):
    cell = f"__file__ = {str(tmp_path / 'keyword.py')!r}\n{CELLS[name]}"
    assert run(cell, 1, module="keyword") != run(cell, 2, module="keyword")


def test_using_a_spacy_pipeline_does_not_change_it():
    cell = "import spacy\nnlp = spacy.blank('en')\ndef f(x): return nlp(x)\n"
    assert None is not run(cell) == run(cell + "f('Entirely novel words')")


def test_unreadable_state_is_not_cached():
    with closing(sqlite3.connect(":memory:")) as database:
        assert fingerprint(lambda x: database.execute("select 1")) is None


# In each cell, calling f changes some state, and EDIT is the author's part.
WORKING = {
    "global": "N = 0\ndef f(x):\n global N\n N += 1\n return N > 99 or EDIT",
    "in a helper": "N = 0\ndef g():\n global N\n N = N + 1\ndef f(x): return N > EDIT or g()",
    "nonlocal": "def make(k):\n n = 0\n def f(x):\n  nonlocal n\n  n += k\n return f\nf = make(EDIT)",
    "log": "LOG = ['EDIT']\ndef f(x): LOG.append(x); return len(LOG)",
    "cell of a list": "N = [0, EDIT]\ndef f(x): N[0] += 1",
    "key": "U = {'calls': 0, 'limit': EDIT}\ndef f(x): U['calls'] += 1",
    "inner log": "U = {'seen': [], 'limit': EDIT}\ndef f(x): U['seen'].append(x)",
    "Counter": "import collections\nU = collections.Counter(a=EDIT)\ndef f(x): U['calls'] += 1",
    "memo": "M = {'a': EDIT}\ndef f(x):\n if x not in M: M[x] = len(x)\n return M[x]",
    "attribute": "import types\nU = types.SimpleNamespace(n=0, limit=EDIT)\ndef f(x): U.n += 1",
    "its own attribute": "def f(x): f.n += 1\nf.n, f.limit = 0, EDIT",
    "class attribute": "class U: n, limit = 0, EDIT\ndef f(x): U.n += 1",
    "self": (
        "class A:\n def __init__(self, k): self.n, self.seen, self.k = 0, [], k\n"
        " def __call__(self, x): self.n += 1; self.seen.append(x)\nf = A(EDIT)"
    ),
    "iterator": "import itertools\nN = itertools.count()\ndef f(x): return next(N) + EDIT",
    "lock": "import threading\nL, S = threading.Lock(), {EDIT}\ndef f(x):\n with L: S.add(x)",
    "namesake": "W = {'score': EDIT}\ndef f(x):\n t = {'score': 0}\n t['score'] += W['score']",
    "client": "import openai\nC = openai.OpenAI(base_url='/EDIT', api_key='k')\nf = lambda x: C",
}


@pytest.mark.parametrize("cell", WORKING.values(), ids=WORKING)
def test_what_a_function_changes_as_it_works_is_not_an_edit(cell):
    exec(cell.replace("EDIT", "1"), namespace := {"__name__": "__main__"})
    before = fingerprint(namespace["f"])
    namespace["f"]("one"), namespace["f"]("two")
    assert None is not before == fingerprint(namespace["f"]) == run(cell)
    assert run(cell, edit=2) not in (None, before)


def test_a_setting_beside_a_counter_may_be_changed_in_place():
    exec(WORKING["key"].replace("EDIT", "1"), namespace := {"__name__": "__main__"})
    before = fingerprint(namespace["f"])
    namespace["U"]["limit"] = 2
    assert fingerprint(namespace["f"]) != before


def test_every_built_in_has_the_same_one_in_any_process():
    found = [
        (module, name, fingerprint(value))
        for package in (dpl_labeling_functions, dpl_factors)
        for _, module, _ in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, Signal)
    ]
    assert len(found) > 12
    assert [name for _, name, value in found if value is None] == []
    code = "\n".join(f"import {module}; print(fingerprint({module}.{name}))" for module, name, _ in found)
    assert in_new_process(code, 7) == [value for _, _, value in found]
