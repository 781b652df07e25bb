"""Runs the examples in the manual.

Each page runs from top to bottom in an empty folder.

- `python` blocks share one namespace, and one with `>>>` is a doctest.
- In other blocks, `trueodds ...` and `$ trueodds ...` are run. What follows a `$` line is its output: spacing is
  ignored, `...` matches anything, and a start of `Error:` expects a refusal.
- `<!-- file: NAME -->` before a block saves it instead.
- `<!-- not run: why -->` before a block skips it, and `# not run: why` skips one command.
"""

import doctest
import re
import shlex
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest
from cli.running import run
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SYNOPSIS = re.compile(r"\b(VERB|MODEL)\b")


class Block(NamedTuple):
    line: int
    language: str
    text: str
    #: The comment just before it.
    marker: str


def blocks(markdown):
    tokens = MarkdownIt().parse(markdown)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence":
            comment = before and before.type == "html_block" and re.search(r"<!--(.*?)-->\s*$", before.content, re.S)
            yield Block(token.map[0] + 1, token.info.strip(), token.content, comment[1].strip() if comment else "")


def commands(text):
    """Each command, with the output shown under it."""
    text = text.replace("\\\n", " ")
    if not re.search(r"^\$ ", text, re.M):
        return [(line, "") for line in text.splitlines()]
    return [part.partition("\n")[::2] for part in re.split(r"^\$ ", text, flags=re.M)[1:]]


def matches(shown, printed):
    return doctest.OutputChecker().check_output(re.sub(r"\s*\.\.\.\s*", "...", shown), printed, LOOSELY)


def command_problems(command, shown):
    if not re.match(r"(python3? -m )?trueodds ", command) or "# not run" in command or SYNOPSIS.search(command):
        return
    words = shlex.split(command, comments=True)
    ran = run(*words[words.index("trueodds") + 1 :])
    printed = ran.out + ran.err
    if ran.status != (2 if shown.startswith("Error:") else 0):
        yield f"{command}\nended with status {ran.status}:\n{printed}"
    elif shown.strip() and not matches(shown, printed):
        yield f"{command}\nis shown to print:\n{shown}\nbut printed:\n{printed}"


def python_problems(block, namespace):
    if re.search(r"^>>>", block.text, re.M):
        test = doctest.DocTestParser().get_doctest(block.text, {}, f"line_{block.line}", None, block.line)
        test.globs, report = namespace, []
        doctest.DocTestRunner(optionflags=LOOSELY).run(test, out=report.append, clear_globs=False)
        yield from report
    else:
        # A model's source must be on disk to be read.
        source = Path(f"block_at_line_{block.line}.py").resolve()
        source.write_text(block.text, encoding="utf-8")
        exec(compile(block.text, source, "exec"), namespace)


def problems(markdown, namespace):
    for block in blocks(markdown):
        if block.marker.startswith("not run"):
            continue
        if block.marker.startswith("file:"):
            Path(block.marker.removeprefix("file:").strip()).write_text(block.text, encoding="utf-8")
        elif block.language in ("python", "pycon"):
            yield from (f"line {block.line}: {problem}" for problem in python_problems(block, namespace))
        else:
            for command, shown in commands(block.text):
                yield from (f"line {block.line}: {problem}" for problem in command_problems(command, shown))


@pytest.fixture
def namespace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "manual", ModuleType("manual"))
    return vars(sys.modules["manual"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples(page, namespace):
    if found := list(problems(page.read_text(encoding="utf-8"), namespace)):
        pytest.fail("\n\n".join(found), pytrace=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_to_files(page):
    inline = [child for token in MarkdownIt().parse(page.read_text(encoding="utf-8")) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    local = {target.partition("#")[0] for target in targets if target and "://" not in target}
    assert [target for target in local if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("markdown", "count"),
    [
        ("```console\n$ trueodds luck dampe 61\n... 1 in 556 ...\n```", 0),
        ("```console\n$ trueodds luck dampe 61\n... 1 in 557 ...\n```", 1),
        ("```\ntrueodds odds no-such-game\n```", 1),
        ("```console\n$ trueodds odds no-such-game\nError: ...\n```", 0),
        ("Words.\n<!-- not run: slow -->\n```\ntrueodds odds no-such-game\n```", 0),
        ("```python\nx = 2\n```\n```python\n>>> x + 1\n4\n```", 1),
    ],
)
def test_a_wrong_example_is_caught(markdown, count, namespace):
    assert len(list(problems(markdown, namespace))) == count
