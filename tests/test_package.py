"""The package as a whole: its public names, their examples, and who knows a detector's name."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gadengine
from gadengine.cli import main
from gadengine.detectors.registry import DETECTORS

ROOT = Path(__file__).parents[1]


def public():
    for package in (gadengine, gadengine.io, gadengine.review, gadengine.exports):
        for name in package.__all__:
            yield name, (thing := getattr(package, name))
            for method in vars(thing) if inspect.isclass(thing) else ():
                found = getattr(thing, method, None)
                if callable(found) and method == found.__name__ and method[0] != "_":
                    yield f"{name}.{method}", found


PUBLIC = dict(public())


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_describes_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    thing = PUBLIC[name]
    if inspect.isroutine(thing):
        described = re.findall(r"^    \**(\w+): ", inspect.getdoc(thing), re.MULTILINE)
        assert described == [p for p in inspect.signature(thing).parameters if p != "self"]
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(
        thing.__doc__, {"gadengine": gadengine, "__name__": __name__}, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed


def test_a_detectors_name_is_in_its_own_folder_and_the_registry_alone():
    for path in (*ROOT.glob("gadengine/**/*.py"), *ROOT.glob("dashboard/**/*.py")):
        nodes = ast.walk(ast.parse(path.read_text()))
        texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
        own = DETECTORS if path.name == "registry.py" else (path.stem, path.parent.name)
        assert not (texts & set(DETECTORS)) - set(own), path


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/bench.md",
        "docs/inputs.md",
        "docs/interfaces.md",
        "docs/own-detectors.md",
        "docs/projects.md",
    ],
)
def test_the_manuals_python_runs_outside_the_checkout(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    main(["sample", str(tmp_path / "data")])
    assert subprocess.check_output([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path)
