import doctest
import os
import subprocess
from pathlib import Path

import pytest

GUIDE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_guide_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow(GUIDE.read_text("utf-8"))


def test_the_guide_to_learning_runs_as_written():
    follow(GUIDE.with_name("learning.md").read_text("utf-8"))


@pytest.mark.skipif("QUESTLAB_RELEASE" not in os.environ, reason="needs the released commit")
def test_the_released_guide_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    show = ["git", "show", os.environ["QUESTLAB_RELEASE"] + ":docs/python.md"]
    follow(subprocess.check_output(show, cwd=GUIDE.parent, encoding="utf-8"))


def follow(guide):
    blocks = [block.split("```")[0] for block in guide.split("```pycon")[1:]]
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "guide", str(GUIDE), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.DocTestRunner(optionflags=flags).run(examples)
    assert failed == 0 and tried > 20
