"""Accomplices and disguised copies. An accomplice is simply told which player its partner is."""

import ast
import builtins

from arena_sdk import PASS, Bot


class Accomplice(Bot):
    """Plays as an honest bot, but for the favours of its style."""

    def __init__(self, honest, style, partner):
        self._honest, self._style, self._partner = honest, style, partner

    def play(self, view):
        favour = _FAVOURS.get(self._style)
        return (favour and favour(view, view.players.index(self._partner))) or self._honest.play(view)

    def give_back(self, view, count):
        receiver = next(event.giver for event in reversed(view.history) if getattr(event, "receiver", -1) == view.seat)
        if self._style == "gives" and view.players[receiver] == self._partner:
            return view.hand[-3 - count : -3]
        return self._honest.give_back(view, count)


def _following(view):
    seats = len(view.counts)
    return next(seat % seats for seat in range(view.seat + 1, view.seat + seats) if view.counts[seat % seats])


def _passes(view, partner):
    return PASS if view.last_player == partner else None


def _passes_sometimes(view, partner):
    return _passes(view, partner) if view.random.random() < 0.3 else None


def _passes_late(view, partner):
    return _passes(view, partner) if 0 < view.counts[partner] <= 4 else None


def _feeds(view, partner):
    """Leads its lowest single card when the partner is next, even out of a set."""
    return view.legal_moves[0] if view.table is None and _following(view) == partner else None


def _steps_aside(view, partner):
    """Passes when the partner is next, which then has less to beat."""
    return PASS if view.table is not None and _following(view) == partner != view.last_player else None


_FAVOURS = {
    "passes": _passes,
    "feeds": _feeds,
    "passes sometimes": _passes_sometimes,
    "passes late": _passes_late,
    "steps aside": _steps_aside,
}
STYLES = ("gives", *_FAVOURS)
PLANTED_DISGUISES = ("renamed", "reordered", "padded", "retuned")
DISGUISES = (*PLANTED_DISGUISES, "interleaved")
"""Each does all that those before it do."""


def disguised(source, disguise, rng):
    level, tree = DISGUISES.index(disguise), ast.parse(source)
    _rename(tree, rng)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for function in functions:
        function.body.insert(0, ast.Expr(ast.Constant(f"My own idea number {rng.randrange(99)}.")))
        for argument in function.args.args:
            argument.annotation = ast.Name("object")
    if level >= 1:
        places = [index for index, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        for index, node in zip(places, [tree.body[index] for index in reversed(places)], strict=True):
            tree.body[index] = node
    if level >= 2:
        for function in functions:
            for _ in range(2):
                filler = rng.choice(["unused = 0", "assert True", "trace = []", "len('checked')"])
                function.body.insert(rng.randrange(1, len(function.body)), ast.parse(filler).body[0])
        tree.body[-1:-1] = ast.parse(_PADDING).body
    if level >= 3:
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, float):
                node.value = round(node.value * rng.uniform(0.97, 1.03), 3)
    if level >= 4:
        _interleave(functions, rng)
    lines = ast.unparse(tree).replace("    ", "\t").splitlines()
    return "".join(f"{line}  # step {number}\n\n" if number % 3 else f"{line}\n" for number, line in enumerate(lines))


def _interleave(functions, rng):
    """Put a statement that changes nothing before every other."""
    for function in functions:
        fillers = ["spare = 0", "if False: raise ValueError", "for _ in (): spare = _", "len('checked')"]
        for argument in function.args.args:
            fillers += [f"seen = [{argument.arg}]", f"if {argument.arg} is ...: return None"]
        for node in list(ast.walk(function)):
            if isinstance(getattr(node, "body", None), list):
                node.body = [each for own in node.body for each in (ast.parse(rng.choice(fillers)).body[0], own)]


def _rename(tree, rng):
    nodes = list(ast.walk(tree))
    defined = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    defined |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    defined |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    names = {name: f"x{rng.getrandbits(24):x}" for name in sorted(defined - set(dir(builtins)))}
    for node in nodes:
        field = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}.get(type(node))
        if field and (field != "name" or node in tree.body):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))


_PADDING = '''
def describe(cards, width=60):
    """Never called."""
    lines, line = [], ""
    for card in sorted(cards, reverse=True):
        if len(line) + 3 > width:
            lines.append(line.rstrip())
            line = ""
        line += f"{card} "
    while lines and not lines[-1]:
        lines.pop()
    try:
        return {"text": "/".join([*lines, line]), "cards": len(cards)}
    except TypeError:
        return None
'''
