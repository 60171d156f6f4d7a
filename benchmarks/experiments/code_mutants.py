"""The mutants that cosmic-ray makes of a module's functions, and a way to put one in place in memory."""

import ast
import inspect
from collections.abc import Iterator
from importlib import import_module
from textwrap import dedent
from types import FunctionType
from typing import Any, NamedTuple

from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

# One replacement for each arithmetic or comparison operator, where cosmic-ray offers up to eleven.
BINARY = "Add_Sub Sub_Add Mul_Div Div_Mul FloorDiv_Mul Mod_FloorDiv Pow_Mul BitOr_BitAnd BitAnd_BitOr BitXor_BitOr"
OPERATORS = [
    *(f"ReplaceBinaryOperator_{x}" for x in [*BINARY.split(), "LShift_RShift", "RShift_LShift"]),
    *(f"ReplaceComparisonOperator_{x}" for x in ("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Eq_NotEq", "Is_IsNot")),
    *(f"ReplaceComparisonOperator_{x}" for x in ("NotEq_Eq", "IsNot_Is")),
    *(f"ReplaceUnaryOperator_Delete_{x}" for x in ("Not", "USub", "Invert")),
    *("AddNot", "ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr", "ReplaceOrWithAnd"),
    *("ReplaceBreakWithContinue", "ReplaceContinueWithBreak", "NumberReplacer", "ZeroIterationForLoop"),
]


class Mutant(NamedTuple):
    name: str  # the function, and its changed line
    line: int
    lines: range
    original: FunctionType
    mutated: FunctionType

    def install(self) -> None:
        self.original.__code__, self.original.__defaults__ = self.mutated.__code__, self.mutated.__defaults__


def functions(owner: Any, body: list[ast.stmt]) -> Iterator[tuple[ast.FunctionDef, Any]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from functions(getattr(owner, node.name), node.body)
        elif isinstance(node, ast.FunctionDef):
            function = vars(owner)[node.name]
            for inside in ("func", "fget", "__wrapped__"):
                function = getattr(function, inside, function)
            yield node, function


def mutants(module_name: str, kernels: bool) -> Iterator[Mutant]:
    """Of the compiled kernels if `kernels`, and otherwise of the rest. Annotations stay as they are."""
    module, provider = import_module(module_name), OperatorProvider()
    text = inspect.getsource(module)

    def define(source: str) -> FunctionType:
        found: dict[str, FunctionType] = {}
        exec(f"from __future__ import annotations\n{source}", vars(module), found)
        return found.popitem()[1]

    for node, function in functions(module, ast.parse(text).body):
        if kernels != ("kernel" in map(ast.unparse, node.decorator_list)) or not inspect.isfunction(function):
            continue
        lines = range(node.lineno, node.end_lineno + 1)
        source = dedent("".join(text.splitlines(True)[lines.start - 1 : lines.stop - 1]))
        plain = define(source)
        for operator in OPERATORS:
            occurrence = 0
            while changed := mutate_code(source, provider[operator](), occurrence):
                occurrence, mutated = occurrence + 1, define(changed)
                if (mutated.__code__.co_code, mutated.__code__.co_consts, mutated.__defaults__) != (
                    plain.__code__.co_code,
                    plain.__code__.co_consts,
                    plain.__defaults__,
                ):
                    pairs = zip(lines, source.splitlines(), changed.splitlines(), strict=False)
                    line, new = next((n, new) for n, old, new in pairs if old != new)
                    name = f"{module_name.rpartition('.')[2]}.{function.__qualname__}: {' '.join(new.split())}"
                    yield Mutant(name, line, lines, function, mutated)
