"""What lies outside the language is refused, with its line, its column and the way to write it."""

import re

from program import FIRST_LINE, Refused

START = "x = normal(size=4)\nA = normal(size=(3, 4))\nk = integers(n)\n"

#: The message must point between « and », and hold the words.
REFUSED = [
    ("r = x[0] «^» 2", "**"),
    ("«while» k < 3:\n    k += 1", "for", "break"),
    ("for t in range(3):\n    «continue»", "if"),
    ("r = sum(«x[x > 0]»)", "where"),
    ("«x[x > 0] = 0»", "where"),
    ("r = «x.max(0)»", "axis="),
    ("r = «sum(A, 0)»", "axis="),
    ("r = «A.mean(1)»", "axis="),
    ("r = «np.max(A, 0)»", "axis="),
    ("r = «(x[0] > 0) + (x[1] > 0)»", "int("),
    ("r = «(x > 0) - (x > 1)»", "int("),
    ("r = «x[n / 2]»", "//"),
    ("r = «x[k / 1]»", "int("),
    ("r = «x[floor(x)]»", "int("),
    ("r = «x[2.0**(k - 2)]»", "int("),
    ("r, s = x, A[0]\nif k > 1:\n    r, s = s, r\n«r[0] = 1»", "copy"),
    ("r = arange(3)\n«r[0] = 0.5»", "whole"),
    ("r = arange(3)\n«r[k % 3] = x[0]»", "whole"),
    ("r = arange(3)\n«r /= 2»", "whole"),
    ("r = binomial(n, 0.5, 3)\n«r += x[0]»", "whole"),
    ("r = x\n«r[0] = 1»\ns = x[0]", "copy"),
    ("r = x\n«x += 1»\ns = r[0]", "copy"),
    ("r = A[0]\n«A[0, 0] = 1»\ns = r[0]", "copy"),
    ("r = A.T\n«r *= 2»\ns = A[0, 0]", "copy"),
    ("def f(z):\n    return «f(z)»\nr = f(1)", "itself"),
    ("r = «zeros(k)»", "draw"),
    ("r = sum(«x[:k]»)", "draw"),
    ("r = «zeros((2, 2, 2, 2))»", "axes"),
    ("r = «A[None, None]»", "axes"),
    ("r = «A + ones(3)»", "(3, 4)", "(3,)"),
    ("r = «A @ ones((3, 2))»", "(3, 4)", "(3, 2)"),
    ("«A[0] = ones(3)»", "(4,)", "(3,)"),
    ("«x += A»", "(4,)", "(3, 4)"),
    ("r = «reshape(A, (5, 2))»", "(3, 4)", "(5, 2)"),
    ("r = «concatenate((A, A.T))»", "(3, 4)", "(4, 3)"),
    ("r = «normal(x, size=3)»", "(4,)", "(3,)"),
    ("r = «sum(A, axis=2)»", "axis"),
    ("«if x > 0»:\n    r = 1", "any"),
    ("r = «x > 0 and x < 1»", "&"),
    ("r = «2 * [1, 2]»", "array"),
    ("r = «sqr»(2)", "sqrt"),
    ("r = «normal(sd=2)»", "scale="),
    ("«x[0] = any_real(0, 1)»", "top-level"),
    ("r = «2 * any_real(0, 1)»", "top-level"),
    ("«import os»",),
    ("r = «open('claims.toml')»",),
    ("r = «__import__('os')»",),
    ("r = «np.load('x.npy')»",),
    ("r = «x.__class__»",),
    ("r = «lambda z: z»", "def"),
    ("r = «array([z for z in range(3)])»", "loop"),
    ("«for z in x»:\n    r = z", "range"),
    # These depend on the setting, which the message must give.
    ("r = «x[n]»", "n=4"),
    ("r = «x[k + 1]»", "n=4"),
    ("r = «x[-2 - k]»", "n=4"),
    ("r = «x[2**(k - 2)]»", "whole", "n=4"),
    ("«x[k + 1] = 0»\nr = x[0]", "n=4"),
    ("r = sum(«x[arange(2) + k]»)", "n=4"),
    ("r = 0\nif k == 3:\n    r = «x[n]»", "n=4"),
    ("r = «bincount(array([k + 1]), minlength=4)»[0]", "n=4"),
    ("r = «solve(ones((2, 2)), x[:2])»[0]", "singular", "n=4"),
    ("r = «solve(diag(array([1, k])), x[:2])»[0]", "singular", "n=4"),
    ("r = «inv(k * eye(2))»[0, 0]", "singular", "n=4"),
    ("«assert k < 3»", "n=4"),
    ("«assert 0 <= x[0] <= 1»", "n=4"),
]
INVALID_DRAWS = """normal(0, x[0]); uniform(0, inf); integers(k); binomial(k - 1, 0.5)
    binomial(n, 1.5); multinomial(n, array([0.8, 0.8, 0])); hypergeometric(1, 1, k)
    poisson(x[0]); geometric(0); exponential(-1); laplace(0, -1); gamma(x[0]); beta(k, 1)
    dirichlet(x); chisquare(k); standard_t(k); pareto(k); lognormal(0, -1); bernoulli(x[0])
    categorical(array([0.5, 0.2])); bernoulli(inf - inf)"""

#: A branch that no trial takes, and an outcome of probability 0, raise nothing.
ACCEPTED = [
    "r = x[k + 1] if k < 3 else 0",
    "r = 0\nif x[0] > 0:\n    r = normal(0, x[0]) + poisson(x[0]) + gamma(x[0])",
    "r = 0\nif k > 0:\n    r = integers(k) + binomial(k - 1, 1 / k) + inv(k * eye(2))[0, 0]",
    "r = x[9 * bernoulli(0)] + x[9 - 9 * bernoulli(1)] + x[binomial(9, 0)]",
    "r = x[9 * (categorical(array([0.5, 0, 0.5])) == 1)]",
    "r = 0\nfor t in range(9):\n    if t > k:\n        break\n    r += x[t]",
]


def faults_of(program, marked, words):
    before, inside = (START + marked).split("»")[0].split("«")
    line = FIRST_LINE + before.count("\n")
    first = len(before.split("\n")[-1]) + 1
    try:
        program.simulate(START + re.sub("[«»]", "", marked), {"n": 4}, 200)
    except Refused as refusal:
        message = str(refusal)
        place = re.search(r"claims.toml, line (\d+), column (\d+)(.*)", message)
        if refusal.exit_code != 2 or not place:
            return [f"{marked}\nis refused without a place: {message}"]
        if int(place[1]) != line or not first <= int(place[2]) < first + len(inside):
            return [f"{marked}\nis not refused at {line}:{first}: {message}"]
        return [
            f"{marked}\nis refused without '{w}': {message}" for w in words if w not in place[3]
        ]
    return [f"{marked}\nis not refused"]


def check(program, _):
    for marked, *words in REFUSED:
        yield faults_of(program, marked, words)
    for draw in re.split(r"[;\n] +", INVALID_DRAWS):
        yield faults_of(program, f"r = sum(«{draw}»)", ["n=4"])
    for model in ACCEPTED:
        try:
            program.simulate(START + model, {"n": 4}, 200)
            yield []
        except Refused as refusal:
            yield [f"{model}\nis refused: {refusal}"]
