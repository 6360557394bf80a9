"""What one Python file imports, defines and mentions. It runs `confined`."""

import ast

ON_IMPORT = ""
AS_SCRIPT = "__main__"

_LONGEST_NAME = 9
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Outline:
    """Names are dotted. An import is too, with what it takes: `from .a import b` is `.a.b`."""

    def __init__(self) -> None:
        self.names: dict[str, set[str]] = {}
        """Those used by the code that runs `ON_IMPORT`, by that which runs `AS_SCRIPT`, and by each definition."""
        self.imports: dict[str, set[str]] = {}
        """In the same way."""
        self.bound: dict[str, set[str]] = {}
        """What each imported name stands for. Under `*` are the modules that were imported whole."""
        self.required: list[str] = []
        """The imports that nothing guards."""
        self.bot_classes: list[str] = []

    def mentions(self, *words: str) -> bool:
        return any(word in name for names in self.names.values() for name in names for word in words)

    def add_statement(self, node: ast.stmt) -> None:
        if isinstance(node, _DEFINITIONS):
            bases = node.bases if isinstance(node, ast.ClassDef) else []
            self._add(ON_IMPORT, [*node.decorator_list, *(bases if isinstance(node, ast.ClassDef) else [node.args])])
            self._add(node.name, [*node.body])
            if node.decorator_list:
                self.names[ON_IMPORT].add(node.name)  # A decorator may call what it is given.
            if any(_dotted(base).endswith("Bot") for base in bases):
                self.bot_classes.append(node.name)
        elif isinstance(node, ast.If) and _is_script_guard(node.test):
            self._add(AS_SCRIPT, [node.test, *node.body])
            self._add(ON_IMPORT, [*node.orelse])
        else:
            self._add(ON_IMPORT, [node])
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.required += [_prefix(node) + each.name for each in node.names]

    def _add(self, owner: str, nodes: list[ast.AST]) -> None:
        names, imports = self.names.setdefault(owner, set()), self.imports.setdefault(owner, set())
        while nodes:
            if name := _dotted(node := nodes.pop()):
                names.add(name)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for each in node.names:
                    imports.add(_prefix(node) + each.name)
                    self._bind(_prefix(node), each)
            else:
                nodes += ast.iter_child_nodes(node)

    def _bind(self, prefix: str, imported: ast.alias) -> None:
        name = imported.name if prefix or imported.asname else imported.name.partition(".")[0]
        self.bound.setdefault(imported.asname or name, set()).add(prefix + name.removesuffix("*"))


def outline_fields(sources: list[str]) -> list[dict[str, object] | None]:
    """The attributes of each source's `Outline`, or None where this Python cannot parse it."""
    found: list[dict[str, object] | None] = []
    for source in sources:
        try:
            statements = ast.parse(source).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            found.append(None)
            continue
        outline = Outline()
        for statement in statements:
            outline.add_statement(statement)
        found.append(vars(outline))
    return found


def _dotted(node: ast.AST) -> str:
    """Empty for anything but a name and its attributes."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)][:_LONGEST_NAME]) if isinstance(node, ast.Name) else ""


def _prefix(node: ast.Import | ast.ImportFrom) -> str:
    return "" if isinstance(node, ast.Import) else "." * node.level + (f"{node.module}." if node.module else "")


def _is_script_guard(test: ast.expr) -> bool:
    while isinstance(test, ast.BoolOp):
        test = test.values[0]
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) and type(test.ops[0]) is ast.Eq else []
    return "__name__" in map(_dotted, sides)
