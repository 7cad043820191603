"""The truth of a statement, from a plain sum over every outcome, in fractions and mpmath.

An expression is a tuple (operator, operands...), a column's name, or a number's digits.
"""

import math
import operator
from fractions import Fraction

import mpmath
from mpmath import mp


class NoNumberError(Exception):
    """The expression is undefined or infinite somewhere, or too large to be worth summing."""


def binomial(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def after_draws(law, cells, draws):
    """Follows the number of unseen cells of label 1, one point at a time."""
    for _ in range(draws):
        following = [*law[1:], 0]
        law = [
            (law[u] * (cells - u) + following[u] * (u + 1)) / Fraction(cells)
            for u in range(len(law))
        ]
    return law


def pairs_of_models(grid):
    """Yields a probability, and the (true, training) risks of the old and the new model."""
    n, added, cells = grid["n"], grid["batch"], grid["cells"]
    noise = Fraction(grid["noise"])
    if grid["learner"] == "table" and noise == 0:
        for u, first in enumerate(after_draws([0] * (cells // 2) + [1], cells, n)):
            for v, second in enumerate(after_draws([0] * u + [1], cells, added)):
                yield first * second, (Fraction(u, cells), 0), (Fraction(v, cells), 0)
        return

    def risks(flips, size):
        misled = grid["learner"] == "table" and 2 * flips > size
        return (1 - noise, 1 - Fraction(flips, size)) if misled else (noise, Fraction(flips, size))

    later = binomial(added, noise)
    for i, first in enumerate(binomial(n, noise)):
        for j, second in enumerate(later):
            yield first * second, risks(i, n), risks(i + j, n + added)


def outcomes_of(grid):
    return [
        (
            probability,
            {
                "risk_old": Fraction(old[0]),
                "emp_old": Fraction(old[1]),
                "risk_new": Fraction(new[0]),
                "emp_new": Fraction(new[1]),
                "gap": Fraction(abs(old[0] - new[0]) - abs(old[1] - new[1])),
            },
        )
        for probability, old, new in pairs_of_models(grid)
        if probability > 0
    ]


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def combine(function, a, b):
    exact = isinstance(a, Fraction) and isinstance(b, Fraction)
    return function(a, b) if exact else function(real(a), real(b))


def subtract(a, b):
    """What is left after nine tenths of the digits cancel is taken for 0."""
    difference = combine(operator.sub, a, b)
    if isinstance(difference, Fraction) or abs(difference) > abs(real(a)) * 2 ** mp.mpf(
        -9 * mp.prec // 10
    ):
        return difference
    return Fraction(0)


def floor(x):
    if abs(x) > 10**400:
        raise NoNumberError
    nearest = Fraction(round(x) if isinstance(x, Fraction) else int(mpmath.nint(x)))
    return nearest if subtract(x, nearest) >= 0 else nearest - 1


def divide(a, b):
    if b == 0:
        raise NoNumberError
    return combine(operator.truediv, a, b)


def power(a, b):
    whole = isinstance(b, Fraction) and b.denominator == 1
    if (a == 0 and b < 0) or (a < 0 and not whole):
        raise NoNumberError
    return a ** int(b) if whole else real(a) ** real(b)


def function_of(function, is_defined):
    def apply(x):
        if not is_defined(x):
            raise NoNumberError
        return function(real(x))

    return apply


def compared(relation):
    return lambda a, b: Fraction(relation(subtract(a, b), 0))


def log(x):
    return Fraction(0) if subtract(x, Fraction(1)) == 0 else mpmath.log(x)


HALF = Fraction(1, 2)
OPERATORS = {
    "+": lambda a, b: subtract(a, -b),
    "-": subtract,
    "*": lambda a, b: combine(operator.mul, a, b),
    "/": divide,
    "^": power,
    "<": compared(operator.lt),
    "<=": compared(operator.le),
    ">": compared(operator.gt),
    ">=": compared(operator.ge),
    "==": compared(operator.eq),
    "!=": compared(operator.ne),
    "and": lambda a, b: Fraction(a != 0 and b != 0),
    "or": lambda a, b: Fraction(a != 0 or b != 0),
    "not": lambda a: Fraction(a == 0),
    "sqrt": function_of(mpmath.sqrt, lambda x: x >= 0),
    "log": function_of(log, lambda x: x > 0),
    "exp": function_of(mpmath.exp, lambda x: abs(x) < 3000),
    "sin": function_of(mpmath.sin, lambda x: abs(x) < 10**6),
    "cos": function_of(mpmath.cos, lambda x: abs(x) < 10**6),
    "abs": abs,
    "min": lambda a, b: a if subtract(a, b) < 0 else b,
    "max": lambda a, b: a if subtract(a, b) > 0 else b,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "round": lambda x: floor(subtract(abs(x), -HALF)) * (1 if x >= 0 else -1),
}


def value_of(expression, outcomes, names):
    if isinstance(expression, str):
        return names[expression] if expression in names else Fraction(expression)
    name, *operands = expression
    if name not in ("E", "P"):
        return OPERATORS[name](*(value_of(operand, outcomes, names) for operand in operands))
    parts = [Fraction(0), Fraction(0)]
    for probability, columns in outcomes:
        value = value_of(operands[0], outcomes, names | columns)
        term = combine(operator.mul, probability, abs(value))
        parts[value < 0] = combine(operator.add, parts[value < 0], term)
    return subtract(*parts)


def sides_of(statement, bits):
    names = {key: Fraction(statement.grid[key]) for key in ("n", "noise")}
    with mp.workprec(bits):
        return [value_of(side, statement.outcomes, names) for side in statement.sides]


def holds(statement, bits):
    """As docs/language.md has it: a statement holds at equality, an identity within 1%."""
    a, b = sides_of(statement, bits)
    with mp.workprec(bits):
        difference = subtract(a, b)
        if statement.relation != "==":
            return difference <= 0 if "<" in statement.relation else difference >= 0
        allowed = 0 if statement.strictly else OPERATORS["max"](abs(a), abs(b)) / 100
        return subtract(abs(difference), Fraction(0) if allowed == 0 else allowed) <= 0
