"""Makes a bot's script from a notebook's code, without what only tries the bot out. It runs `confined`."""

import ast

from .notebook_cells import Cells, NotebookError, cells_of

# These would run again at the start of every leg, or cannot work outside a notebook.
_TRIALS = frozenset({"play_matches", "display", "get_ipython"})
_NOTEBOOK_MODULES = ("IPython", "google.colab", "ipywidgets", "matplotlib", "seaborn", "plotly")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)


def convert(text: str) -> dict[str, object]:
    """`script` is None if the bot is in the `written` files. `error`, if there is one, follows the notebook's name."""
    try:
        cells = Cells(cells_of(text))
        script, trials = None, list[str]()
        if not any(path.endswith(".py") and _calls_run(source) for path, source in cells.written.items()):
            if cells.mistake:
                raise NotebookError(f"has a cell that is not Python: {cells.mistake}. Mend or delete that cell.")
            script, trials = _without_trials("\n\n".join(filter(None, (cell.strip("\n") for cell in cells.code))))
    except NotebookError as error:
        return {"error": str(error)}
    found = {"script": script, "trials": trials, "written": cells.written, "requirements": cells.requirements}
    return found | {"magics": list(dict.fromkeys(cells.left_out))}


def _calls_run(source: str) -> bool:
    try:
        return bool(_runs(ast.parse(source).body))
    except SyntaxError:
        return "run(" in source


def _runs(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that call the SDK's `run`, themselves or through a function."""
    starters, found = set(), []
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.ImportFrom) and node.module == "arena_sdk":
                starters |= {each.asname or "run" for each in node.names if each.name in ("run", "*")}
            elif isinstance(node, ast.Import):
                starters |= {f"{each.asname or each.name}.run" for each in node.names if each.name == "arena_sdk"}
        if any(isinstance(node, ast.Call) and ast.unparse(node.func) in starters for node in ast.walk(statement)):
            starters.add(statement.name) if isinstance(statement, _DEFINITIONS) else found.append(statement)
    return found


def _without_trials(source: str) -> tuple[str, list[str]]:
    """The script, and the first line of each statement that was left out."""
    statements, lines = ast.parse(source).body, source.split("\n")
    # In a notebook `run` returns at once, so the bot that was meant is the last. Nothing after it would run.
    runs = _runs(statements)
    trial_names, results, uses, dropped = set(_TRIALS), set[str](), dict[str, set[str]](), []
    for statement in statements:
        read, bound = _names(statement)
        if runs and statement is runs[-1]:
            if missing := sorted(_reached(read, uses) & results):
                raise NotebookError(
                    f"has a bot that needs `{missing[0]}`, which comes from trying bots out in the notebook. That "
                    "cannot be repeated before every leg. Write its value in the code, or save it in a file."
                )
            del lines[statement.end_lineno :]
            break
        if isinstance(statement, _DEFINITIONS):
            uses[statement.name] = read
            results -= bound
            trial_names = (
                trial_names | bound if isinstance(statement, _FUNCTIONS) and read & trial_names else trial_names - bound
            )
        elif _is_notebook_import(statement):
            trial_names |= bound
            dropped.append(statement)
        elif statement in runs or read & trial_names or _reached(read, uses) & results:
            results |= bound
            dropped.append(statement)
        else:
            results -= bound
    left_out = [lines[statement.lineno - 1].strip()[:60] for statement in dropped]
    return _without(lines, statements, dropped), left_out


def _without(lines: list[str], statements: list[ast.stmt], dropped: list[ast.stmt]) -> str:
    """A line with several statements keeps those that were not dropped."""
    changes: dict[int, list[str]] = {
        at: [] for each in dropped for at in range(each.lineno, (each.end_lineno or 0) + 1)
    }
    for statement in statements:
        if statement not in dropped and statement.lineno == statement.end_lineno and statement.lineno in changes:
            changes[statement.lineno].append(ast.unparse(statement))
    return "".join(f"{kept}\n" for at, line in enumerate(lines, start=1) for kept in changes.get(at, [line]))


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The notebook's names that a statement reads, and those that it binds or changes."""
    read, bound, local = set[str](), set[str](), set[str]()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.Attribute) and node.attr in _TRIALS - {"display"}:
            read.add(node.attr)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.comprehension):
            local |= {name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)}
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
    if isinstance(statement, _DEFINITIONS):
        return read - bound - local, {statement.name}
    return read - local, (bound | _changed(statement)) - local


def _changed(statement: ast.stmt) -> set[str]:
    """As in `table[key] = 1`, `bot.depth = 2` and `scores.append(3)`."""
    changed = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and (
            not isinstance(node.ctx, ast.Load) or getattr(node, "attr", "") in ("append", "extend", "update", "add")
        ):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            changed |= {node.id} if isinstance(node, ast.Name) else set()
    return changed


def _reached(names: set[str], uses: dict[str, set[str]]) -> set[str]:
    reached, ahead = set(names), list(names)
    while ahead:
        ahead += (new := uses.get(ahead.pop(), set()) - reached)
        reached |= new
    return reached


def _is_notebook_import(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return f"{statement.module}.{statement.names[0].name}".startswith(_NOTEBOOK_MODULES)
    return isinstance(statement, ast.Import) and all(
        each.name.startswith(_NOTEBOOK_MODULES) for each in statement.names
    )
