"""Random expressions must give what Python gives, to the last digit, or fail where it fails."""

import ast
import math
import operator
import random
import re
import subprocess

import pytest
from programs import BUILD, PATIENCE_S

VARIABLES = {"a": 6, "b": -7, "big": 2**63 + 5, "f": 2.5, "t": True, "s": "né", "v": [3, 1, 2]}
INTEGERS = ["a", "b", "t", "big", "False", "0x1F", "0b11", "0o17", "1_000", *map(str, range(6))]
REALS = ["f", "0.0", ".5", "0.1", "2.", "2.675", "1e-7", "1E22", "1e308", "5e-324", "inf", "pi"]
STRINGS = ["s", "''", "'a'", '"it\'s"', r"'\t\x41\u00e9\101'", "' 12 '", "'-1_0.5e1'", "'Inf'"]
BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "and", "or"]
RELATIONS = ["<", "<=", "==", "!=", ">", ">="]
MATH = ["ceil", "floor", "sqrt", "log", "log2", "log10", "exp", "sin", "cos", "tan"]

# In a form, a capital after $ stands for a part: any Number, an Integer, a small Count, a List, a
# String or Anything. $o is an operator, $r a relation and $m a math function.
FORMS = {
    "N": [
        *["$N $o $N", "($N $o $N)", "$I $o $N"] * 3,
        *["$I", "-$N", "+$N", "(not $A)", "$N $r $N", "$N $r $N $r $N", "($N if $A else $N)"],
        *["$m($N)", "math.$m($N)", "log($N, $N)", "pow($N, $C)", "math.pow($N, $N)", "abs($N)"],
        *["round($N)", "round($N, $C)", "int($N)", "float($N)", "int($S)", "float($S)"],
        *["min($N, $N)", "max($N, $N, $N)", "min($L)", "max($L)", "$L[$C]", "$I / $I"],
    ],
    "I": [
        *["($I $o $I)", "$I // $I", "$I % $I", "$I * $I", "~$I", "-$I", "$I >> $C", "$I << $C"],
        *["len($L)", "len($S)", "gcd($I, $I)", "sum(int(a) for a in $L)", "round($I, $C)"],
        *["($N in $L)", "($S not in $S)", "($S $r $S)", "($L $r $L)", "($A $r $A)", "bool($A)"],
        *["any($L)", "all($N for a in $L)", "any($N for b in $L)", "any([$N for a in $L])"],
    ],
    "L": [
        *["[$N]", "[$N, $N, $N,]", "($L + $L)", "($L * $C)", "sorted($L)", "sum([$L, $L], [])"],
        *["list(range($C))", "list(range($C, $C))", "list(range($C, $C, $C))"],
        *["$L[$C:]", "$L[:$C]", "$L[$C:$C:$C]", "$L[::$C]", "[$N for a in $L]"],
        *["[$N for a in $L if $N for b in $L]", "list($N for f in $L if $N if $N)"],
    ],
    "S": ["str($A)", "($S + $S)", "($C * $S)", "$S[$C]", "$S[$C:$C:$C]", "max($S)", "$S[::-1]"],
    "A": ["$N", "$L", "$S", "($A $o $A)", "[$A, $A]", "[a for a in $S]", "sorted($A)", "-$A"],
}


def leaf(rng, kind):
    wide = str(rng.getrandbits(rng.choice([8, 31, 53, 54, 63, 64, 100, 127])))
    choices = {
        "N": lambda: [rng.choice(INTEGERS), rng.choice(REALS), repr(rng.uniform(0, 300))],
        "I": lambda: [rng.choice(INTEGERS), wide],
        "C": lambda: [str(rng.randint(-4, 6))],
        "L": lambda: ["v", "[]", "[1, 2.0, True, -3]"],
        "S": lambda: STRINGS,
        "A": lambda: ["None", "a", "f", "s", "v"],
        "o": lambda: BINARY,
        "r": lambda: RELATIONS,
        "m": lambda: MATH,
    }
    return rng.choice(choices[kind]())


def generate(rng, kind, depth):
    if kind not in FORMS or depth == 0:
        return leaf(rng, kind)
    head, *parts = rng.choice(FORMS[kind]).split("$")
    return head + "".join(generate(rng, p[0], rng.randrange(depth)) + p[1:] for p in parts)


class BeyondTheLanguage(Exception):
    """Python has an answer, but by means that docs/expressions.md rules out."""


def within_limits(value):
    if isinstance(value, complex) or (isinstance(value, int) and abs(value) >= 2**127):
        raise BeyondTheLanguage
    return value


def apply_guarded(name, left, right):
    """Keeps Python from spending minutes on a number or a list that would be refused anyway."""
    if name == "Mod" and isinstance(left, str):
        raise BeyondTheLanguage
    integers = [abs(side) for side in (left, right) if isinstance(side, int)]
    if name in ("Pow", "LShift") and len(integers) == 2 and right > 127 and left:
        raise BeyondTheLanguage
    is_repeat = name == "Mult" and any(isinstance(side, (str, list)) for side in (left, right))
    if is_repeat and integers and integers[0] > 100:
        raise BeyondTheLanguage
    return getattr(operator, GUARDED[name])(left, right)


GUARDED = {"Pow": "pow", "LShift": "lshift", "Mult": "mul", "Mod": "mod"}


class Guard(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = type(node.op).__name__
        if name in GUARDED:
            node = self.call("apply_guarded", ast.Constant(name), node.left, node.right)
        return self.call("within_limits", node)

    def visit_Call(self, node):
        return self.call("within_limits", self.generic_visit(node))

    @staticmethod
    def call(name, *arguments):
        return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def sorted_without_nan(items):
    """Where nan lands depends on the sorting algorithm."""
    if "nan" in repr(items):
        raise BeyondTheLanguage
    return sorted(items)


SCOPE = {
    **{name: getattr(math, name) for name in [*MATH, "gcd", "inf", "pi"]},
    **VARIABLES,
    "math": math,
    "sorted": sorted_without_nan,
    "apply_guarded": apply_guarded,
    "within_limits": within_limits,
}


def python_answer(text):
    """The value's repr(), "!" for an error, or None if there is nothing to compare."""
    try:
        tree = ast.fix_missing_locations(Guard().visit(ast.parse(text, mode="eval")))
        return repr(eval(compile(tree, "case", "eval"), SCOPE))
    # A NameError is a loop variable read before its loop; here that reads the outer variable.
    except (BeyondTheLanguage, NameError):
        return None
    except (ArithmeticError, LookupError, TypeError, ValueError, SyntaxError):
        return "!"


def our_answers(texts):
    variables = [f"{name}={value!r}" for name, value in VARIABLES.items()]
    done = subprocess.run(
        [BUILD / "tests/unit/expr/evaluate-lines", *variables],
        input="".join(text + "\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_S,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def comparable(answer):
    """A few powers of two are spelt with 17 digits where Python finds 16 for the same double."""
    if answer.startswith("!"):
        return "!"
    return re.sub(r"\d\.\d{16}e[-+]\d+", lambda number: repr(float(number[0])), answer)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("kind, count", [("N", 45000), ("I", 25000), ("L", 15000), ("A", 15000)])
def test_expressions_agree_with_python(kind, count):
    rng = random.Random(kind)
    texts, answers, compared = [], [], 0
    while compared < count:
        texts.append(generate(rng, kind, rng.randint(1, 4)))
        answers.append(python_answer(texts[-1]))
        compared += answers[-1] is not None
    values, differences = 0, []
    for text, wanted, ours in zip(texts, answers, our_answers(texts), strict=True):
        values += wanted not in (None, "!")
        if wanted is not None and comparable(wanted) != comparable(ours):
            differences.append(f"{text} is {wanted}, not {ours}")
    assert not differences, "\n".join(sorted(differences, key=len)[:10])
    assert values > count / 2, "too few of the cases have a value"


def test_damaged_expressions_get_a_value_or_a_placed_error():
    rng = random.Random(1)
    texts = []
    for _ in range(10000):
        text = generate(rng, "A", 4)
        cut = rng.randrange(len(text))
        texts.append(text[:cut] + rng.choice(["", *"()[]:,.'\\=_e "]) + text[cut + 1 :])
    answers = our_answers(texts)
    assert len(answers) == len(texts)
    assert all(answer.startswith("!column ") for answer in answers if answer.startswith("!"))
