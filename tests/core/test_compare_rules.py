"""Each rule of refinement, on a pair that keeps it and one that breaks it. tests/data/compare has the pairs."""
import json
import re

import pytest

from support import LLVM_VERSION, ROOT, files_in, llvm_rejection, phistress

DATA = ROOT / "tests/data/compare"
PRELUDE = {re.search(r"@\w+", line)[0]: line for line in (DATA / "prelude.ll").read_text().splitlines()}
ALTERNATIVES = re.compile(r"{{(.*?)}}")

# By the number of alternatives: which of them make the source and the target.
SIDES = {"right": {2: (1, 0), 3: (0, 1), 4: (0, 1)}, "wrong": {2: (0, 1), 3: (0, 2), 4: (2, 3)},
         "only": {2: (0, 1)}}


def read_rules():
    for path in files_in(DATA, "*.txt"):
        text = re.sub(r"(?m)^#.*\n", "", path.read_text())
        for title, body in re.findall(r"(?m)^== (.*)\n((?:(?!==).*\n)+)", text):
            yield f"{path.stem}: {title}", body


RULES = dict(read_rules())
LEGAL, ILLEGAL = ([title for title in RULES if title.startswith(name)] for name in ("legal: ", "illegal: "))


def write_pair(title, which, directory):
    body = RULES[title]
    counts = {each.count("|") + 1 for each in ALTERNATIVES.findall(body)}
    assert len(counts) == 1, "every mark of a rule has the same number of alternatives"
    paths = directory / "source.ll", directory / "target.ll"
    used = "".join(PRELUDE[name] + "\n" for name in PRELUDE if re.search(name + r"\b", body))
    for path, index in zip(paths, SIDES["only" if title in LEGAL + ILLEGAL else which][counts.pop()]):
        text = ALTERNATIVES.sub(lambda mark: mark[1].split("|")[index], body)
        path.write_text(text.replace("; ", "\n") + used)
    return paths


def compare(title, which, directory):
    options = ["--pedantic"] if "[pedantic]" in title else []
    result = phistress("compare", *write_pair(title, which, directory), "--function", "f", "--json", *options,
                       status=None)
    assert result.returncode in (0, 1, 2) and not result.stderr, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("title", [title for title in RULES if title not in ILLEGAL])
def test_a_pair_that_keeps_the_rule_is_judged_and_passes(title, tmp_path):
    result = compare(title, "right", tmp_path)
    assert result["verdict"] in (("agrees", "inconclusive") if "[unsure]" in title else ("agrees",)), result


MISSED = pytest.mark.xfail(strict=True, reason="compare does not model this yet")


@pytest.mark.parametrize("title", [pytest.param(title, marks=[MISSED] * ("[missed]" in title))
                                   for title in RULES if title not in LEGAL])
def test_a_pair_that_breaks_the_rule_is_refuted(title, tmp_path):
    result = compare(title, "wrong", tmp_path)
    assert result["verdict"] == "wrong", result


@pytest.mark.extended
@pytest.mark.skipif(LLVM_VERSION != 22, reason="the pairs are written for LLVM 22")
@pytest.mark.parametrize("title", RULES)
def test_llvm_accepts_the_pairs(title, tmp_path):
    for which in ("right", "wrong"):
        assert [llvm_rejection(path) for path in write_pair(title, which, tmp_path)] == ["", ""]
