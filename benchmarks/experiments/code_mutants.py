"""The mutants that cosmic-ray makes of a module, and a way to put one in place in memory."""

import ast
import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from textwrap import dedent
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator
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
OPPOSITES = {"min": "max", "any": "all", "floor": "ceil", "+=": "-=", "|=": "&="}
OPPOSITES |= {new: old for old, new in OPPOSITES.items()} | {"abs": "(lambda x: x)", "*=": "+="}
WITH_KERNELS = "verifier.model.kernels", "verifier.checker.two_step"


class Opposite(Operator):
    """min for max, any for all, −= for +=, and so on. `abs` is dropped."""

    def mutation_positions(self, node: Any) -> Iterator[Any]:
        if node.type in ("name", "operator") and node.value in OPPOSITES:
            yield node.start_pos, node.end_pos

    def mutate(self, node: Any, index: int) -> Any:
        node.value = OPPOSITES[node.value]
        return node

    @classmethod
    def examples(cls) -> tuple:
        return ()


class SkipCall(Opposite):
    """A call that is a statement, such as a `require`, is not made."""

    def mutation_positions(self, node: Any) -> Iterator[Any]:
        if node.type == "atom_expr" and node.parent.type == "simple_stmt":
            yield node.start_pos, node.end_pos

    def mutate(self, node: Any, index: int) -> Any:
        node.get_first_leaf().prefix += "False and "
        return node


class Mutant(NamedTuple):
    name: str  # the function, and its changed line; a second mutant that reads the same ends in " #2"
    line: int  # 0 for a constant, which any test may depend on
    lines: range
    install: Callable[[], None]


def functions(owner: Any, body: list[ast.stmt]) -> Iterator[tuple[ast.FunctionDef, Any]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from functions(getattr(owner, node.name), node.body)
        elif isinstance(node, ast.FunctionDef):
            function = vars(owner)[node.name]
            for inside in ("func", "fget", "__wrapped__"):
                function = getattr(function, inside, function)
            yield node, function


def is_kernel(node: ast.FunctionDef) -> bool:
    """Compiled code has its own copy of these, so they can be mutated only with the compiler off."""
    return node.name == "gate" or "kernel" in map(ast.unparse, node.decorator_list)


def read_by_kernels() -> set[str]:
    trees = (ast.parse(inspect.getsource(import_module(name))) for name in WITH_KERNELS)
    nodes = (node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef) and is_kernel(node))
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def variants(text: str, node: ast.stmt, operators: list[Operator]) -> Iterator[tuple[str, int, str]]:
    """The node's source with one change, the number of the changed line, and that line."""
    lines = range(node.lineno, node.end_lineno + 1)
    source = source_of(text, node)
    parts = list(ast_nodes(get_ast(source)))
    for operator in operators:
        for occurrence in range(sum(1 for part in parts for _ in operator.mutation_positions(part))):
            changed = mutate_code(source, operator, occurrence)
            changed = re.sub(r"\bnot +(\w+ := .*):\n", r"not (\1):\n", changed)  # AddNot leaves out these brackets
            pairs = zip(lines, source.splitlines(), changed.splitlines(), strict=False)
            line, new = next((n, new) for n, old, new in pairs if old != new)
            yield changed, line, " ".join(new.split())


def source_of(text: str, node: ast.stmt) -> str:
    return dedent("".join(text.splitlines(True)[node.lineno - 1 : node.end_lineno]))


def run(module: ModuleType, source: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    exec(f"from __future__ import annotations\n{source}", dict(vars(module)), found)
    del found["annotations"]
    return found


def substance(function: FunctionType) -> tuple:
    code = function.__code__
    return code.co_code, code.co_consts, code.co_names, function.__defaults__, function.__kwdefaults__


def put_function(original: FunctionType, mutated: FunctionType) -> None:
    for part in ("__code__", "__defaults__", "__kwdefaults__"):
        setattr(original, part, getattr(mutated, part))
    if original.__name__ == "_gate":  # it emits LLVM, so its caller is compiled anew, and never into the cache
        kernels = sys.modules[original.__module__]
        old = kernels.contract
        kernels.contract = kernels.njit(nogil=True, error_model="numpy")(old.py_func)
        for signature in old.signatures:
            kernels.contract.compile(signature)


def put_constants(module: ModuleType, source: str) -> None:
    """Also in the modules that have imported them by name."""
    values = run(module, source)
    for other in [other for name, other in sys.modules.items() if name.startswith("verifier.") and other is not module]:
        for node in ast.parse(inspect.getsource(other)).body if values.keys() & vars(other).keys() else ():
            if isinstance(node, ast.ImportFrom) and node.module == module.__name__:
                vars(other).update({x.name: values[x.name] for x in node.names if x.name in values})
    vars(module).update(values)


def put_default(owner: type, field: str, value: str) -> None:
    constructor = owner.__new__ if issubclass(owner, tuple) else owner.__init__
    fields = constructor.__code__.co_varnames[: constructor.__code__.co_argcount]
    defaults = dict(zip(fields[-len(constructor.__defaults__) :], constructor.__defaults__, strict=True))
    constructor.__defaults__ = tuple((defaults | {field: eval(value)}).values())


def of_functions(module: ModuleType, text: str, kernels: bool, operators: list[Operator]) -> Iterator[Mutant]:
    for node, function in functions(module, ast.parse(text).body):
        if kernels == is_kernel(node):
            plain, lines = run(module, source_of(text, node))[node.name], range(node.lineno, node.end_lineno + 1)
            for changed, line, new in variants(text, node, operators):
                if substance(mutated := run(module, changed)[node.name]) != substance(plain):
                    where = (0, range(0)) if node.name == "_gate" else (line, lines)
                    yield Mutant(f".{function.__qualname__}: {new}", *where, partial(put_function, function, mutated))


def of_constants(module: ModuleType, text: str, kernels: bool, operators: list[Operator]) -> Iterator[Mutant]:
    compiled = read_by_kernels()
    for node in ast.parse(text).body:
        if isinstance(node, ast.Assign):
            names = {name.id for name in ast.walk(node.targets[0]) if isinstance(name, ast.Name)}
            if all(map(str.isupper, names)) and kernels == bool(names & compiled):
                for changed, _, new in variants(text, node, operators):
                    yield Mutant(f": {new}", 0, range(0), partial(put_constants, module, changed))
        for field in node.body if isinstance(node, ast.ClassDef) and not kernels else ():
            if isinstance(field, ast.AnnAssign) and isinstance(field.value, ast.Constant | ast.Tuple):
                for changed, _, _ in variants(text, field, operators):
                    if (value := ast.unparse(ast.parse(changed).body[0].value)) != ast.unparse(field.value):
                        install = partial(put_default, getattr(module, node.name), field.target.id, value)
                        yield Mutant(f".{node.name}: {field.target.id} = {value}", 0, range(0), install)


def mutants(module_name: str, kernels: bool, wide: bool = False) -> Iterator[Mutant]:
    """Of the compiled kernels if `kernels`, and otherwise of the rest. Annotations stay as they are.

    `wide` adds `Opposite` and `SkipCall`, and the mutants of constants and of the defaults of fields.
    """
    module, provider, seen = import_module(module_name), OperatorProvider(), Counter()
    operators = [provider[name]() for name in OPERATORS] + [Opposite(), SkipCall()] * wide
    for kind in [of_functions] + [of_constants] * wide:
        for mutant in kind(module, inspect.getsource(module), kernels, operators):
            seen[name := module_name.rpartition(".")[2] + mutant.name] += 1
            yield mutant._replace(name=name + f" #{seen[name]}" * (seen[name] > 1))
