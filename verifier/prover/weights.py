"""Solves a case system's recurrences for the weights of its sets, in exact arithmetic."""

from collections.abc import Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from verifier.model.errors import Rejected
from verifier.model.numbers import Interval, decimal, plain
from verifier.prover.cases import Inequality, Option, Trees
from verifier.prover.encode import Json, band_json, lemma_json, rate_above, round_up, state_json

Weights = dict[str, Fraction]
ROUNDS, PLACES, FLOOR = 300, 9, Fraction(1, 100)


def choose(inequality: Inequality, v: Weights) -> list[Option]:
    return [min(options, key=lambda option: v[option.set]) for options in inequality.children]


def demand(inequality: Inequality, bounds: Mapping[str, Fraction], v: Weights) -> Fraction:
    return bounds.get(inequality.region or "", Fraction(1)) * sum(v[option.set] for option in choose(inequality, v))


def solve(trees: Trees, bounds: Mapping[str, Fraction]) -> tuple[Weights, Fraction]:
    """Power iteration on a grid of rationals. The rate returned is exact for the weights returned."""
    distinct = {(i.set, i.region, str([[o.set for o in c] for c in i.children])): i for i in trees.inequalities}
    rules = [i for i in distinct.values() if i.region]
    pointers = {
        name: {i.children[0][0].set for i in distinct.values() if i.set == name and not i.region} - {name}
        for name in trees.system.sets
    }
    try:
        order = list(TopologicalSorter(pointers).static_order())
    except CycleError as error:
        raise Rejected(f"{trees.system.place}: these sets point to each other: {', '.join(error.args[1])}") from None

    def closed(v: Weights) -> Weights:
        for name in order:
            v[name] = max([v[name], *(v[target] for target in pointers[name])])
        return v

    v = dict.fromkeys(order, Fraction(1))
    for _ in range(ROUNDS):
        image = dict.fromkeys(order, Fraction(0))
        for rule in rules:
            image[rule.set] = max(image[rule.set], demand(rule, bounds, v))
        top = max(closed(image).values()) or 1
        v, old = {name: round_up(max((v[name] + 3 * image[name] / top) / 4, FLOOR), PLACES) for name in order}, v
        if v == old:
            break
    v = closed({name: Fraction(round(x * 10**7), 10**7) for name, x in v.items()})
    return v, max((demand(rule, bounds, v) / v[rule.set] for rule in rules), default=Fraction(0))


def broken(trees: Trees, bounds: Mapping[str, Fraction], v: Weights, rate: Fraction) -> Rejected:
    """Under the best weights there are, the inequalities that still fail, and by how much."""
    failures = {}
    for rule in trees.inequalities:
        if rule.region and (need := demand(rule, bounds, v)) >= v[rule.set]:
            sets = " + ".join(option.set for option in choose(rule, v))
            failures[rule.place] = {
                "place": rule.place,
                "inequality": f"μ({rule.region})·({sets}) < {rule.set}",
                "bound": plain(bounds[rule.region]),
                "left": decimal(need, 6, up=False),
                "right": decimal(v[rule.set], 6, up=True),
                "excess": decimal(need - v[rule.set], 6, up=False),
            }
    worst = sorted(failures.values(), key=lambda failure: -Fraction(failure["excess"]))
    lines = [
        "  {inequality} fails by {excess}: {left} against {right}, with μ ≤ {bound} ({place})".format(**f)
        for f in worst
    ]
    return Rejected(
        "\n".join(
            [f"the recurrences do not contract: with the best weights the rate is {decimal(rate, 6, up=False)}", *lines]
        ),
        rate=plain(round_up(rate, 6)),
        broken=worst,
    )


def system_band(trees: Trees, bounds: Mapping[str, Fraction], λ: Interval, v: Weights, rate: Fraction) -> Json:
    for inequality in trees.inequalities:
        chosen = [option[1:] for option in choose(inequality, v)]
        inequality.json.update({"children": chosen} if inequality.region else {"see": chosen[0]})
    return band_json(
        λ,
        rate_above(rate),
        roots=[root[1:] for root in trees.roots],
        lemmas={name: lemma_json(trees.system.regions[name], False, bound) for name, bound in bounds.items()},
        states={state: state_json(pattern, v[name], proof) for state, (name, pattern, proof) in trees.states.items()},
    )
