"""The small bugs that can be planted in a module, each as a change to its syntax tree.

Left as they are: annotations, options of classes, text other than SQL, and reports of progress.
Nothing that builds a path is changed, since such a mutant could write outside its project.
"""

import ast
import copy
import re
from typing import NamedTuple

COMPARISONS = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
ARITHMETIC = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.BitOr: ast.BitAnd, ast.BitAnd: ast.BitOr}
OPPOSITES = {"any": "all", "all": "any", "min": "max", "max": "min"}

SQL = re.compile(r"\s*(select|update|delete|from|(where|and) [\w.]+ (=|is)) ")
_CONDITION = r"[\w.]+ (?:[<>!=]+ |is (?:not )?)([\w?']+)"
SQL_CHANGES = [
    (r" = ", " != "),
    (r" != ", " = "),
    (r" >= ", " > "),
    (r" > ", " >= "),
    (r" is null", " is not null"),
    (r" is not null", " is null"),
    (r" and ", " or "),
    (r" desc\b", ""),
    (r"\bmax\(", "min("),
    (r"union all select .*\n(?: +where .*\n)?", ""),
    (rf"(where|and) {_CONDITION}", r"\1 (\2 or true)"),  # always true, and keeps its parameter
]


class Mutant(NamedTuple):
    """One change. `lines` are those of its statement, and `original` is the node to replace."""

    line: int
    lines: range
    description: str
    original: ast.AST
    replacement: ast.AST


def find(tree):
    """Return every mutant of a module, in the order of its lines."""
    mutants = []
    for node, statement, is_condition in _walk(tree, tree, False):
        replacements = list(_replacements(node))
        if is_condition and not isinstance(node, ast.Compare | ast.UnaryOp | ast.Constant):
            replacements.append(ast.UnaryOp(ast.Not(), node))
        for replacement in replacements:
            lines = range(statement.lineno, statement.end_lineno + 1)
            mutants.append(
                Mutant(node.lineno, lines, _describe(node, replacement), node, replacement)
            )
    return sorted(mutants, key=lambda mutant: mutant.line)


def plant(tree, mutant):
    """Change the tree in place."""

    class Planter(ast.NodeTransformer):
        def visit(self, node):
            if node is mutant.original:
                return ast.copy_location(mutant.replacement, node)
            return self.generic_visit(node)

    ast.fix_missing_locations(Planter().visit(tree))


def _walk(parent, statement, is_condition):
    """Yield each node that may change, with its statement and whether it is a condition."""
    yield parent, statement, is_condition
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns"):
            continue
        if isinstance(parent, ast.ClassDef) and field == "keywords":
            continue
        for node in value if isinstance(value, list) else [value]:
            if isinstance(node, ast.AST) and not _reports_progress(node):
                within = node if isinstance(node, ast.stmt) else statement
                yield from _walk(node, within, field in ("test", "ifs"))


def _reports_progress(node):
    return isinstance(node, ast.Expr) and re.match(r"task\.(begin|advance)\(", ast.unparse(node))


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node):
    """Yield the nodes that could be written for this one by mistake."""
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for other in COMPARISONS[type(op)]:
                    yield _with(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.BoolOp(op=op, values=values):
            yield _with(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                yield _with(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in ARITHMETIC:
            if not any(_is_text(each) for each in ast.iter_child_nodes(node)):
                yield _with(node, op=ARITHMETIC[type(op)]())
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1)
        case ast.Constant(value=str(text)) if SQL.match(text):
            yield from map(ast.Constant, _changed_sql(text))
        case ast.Name(id=name) if name in OPPOSITES:
            yield _with(node, id=OPPOSITES[name])
        case ast.Expr(value=ast.Call()) | ast.Raise():
            yield ast.Pass()
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _changed_sql(text):
    for pattern, replacement in SQL_CHANGES:
        for match in re.finditer(pattern, text):
            before = text[: match.start()]
            is_assignment = " set " in before and " where" not in before + match[0]
            if not is_assignment or match[0].startswith("where"):
                yield before + match.expand(replacement) + text[match.end() :]


def _describe(node, replacement):
    """Show a change, without the words that both sides of a long one begin and end with."""
    old, new = (ast.unparse(each).replace("\\n", " ").split() for each in (node, replacement))
    while len(old) > 8 and old[:3] == new[:3]:
        old, new = old[1:], new[1:]
    while len(old) > 8 and old[-3:] == new[-3:]:
        old, new = old[:-1], new[:-1]
    return f"{' '.join(old)[:100]}  ->  {' '.join(new)[:100]}"
