"""Cards and tables as HTML. Styles are inline, since a notebook's cell has no style sheet of its own."""

from collections.abc import Iterable, Sequence

_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_CARD = (
    "display:inline-block;min-width:2em;margin:1px;padding:.35em .15em;border:1px solid #888;border-radius:4px;"
    "background:#fff;text-align:center;font:600 14px sans-serif;white-space:nowrap;color:"
)


def text(value: object) -> str:
    from html import escape

    return escape(str(value))


def cards(notation: object) -> str:
    """A hand or a move, from its text, such as `7S JK=7` or `pass`."""
    return "".join(map(_card, str(notation).split()))


def moves(each: Iterable[object]) -> str:
    return " ".join(f'<span style="display:inline-block;margin-right:.9em">{cards(move)}</span>' for move in each)


def table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The cells are HTML."""
    head = "".join(f'<th style="text-align:left">{heading}</th>' for heading in headings)
    body = "".join("<tr>" + "".join(f'<td style="text-align:left">{c}</td>' for c in row) + "</tr>" for row in rows)
    return (
        f"<p><b>{caption}</b></p><table>{f'<thead><tr>{head}</tr></thead>' * bool(head)}<tbody>{body}</tbody></table>"
    )


def _card(word: str) -> str:
    if word == "pass":
        return "<i>pass</i>"
    card, equals, meaning = word.partition("=")
    face = "Joker" if card == "JK" else card[0].replace("T", "10") + _SUITS[card[1]]
    return f'<span style="{_CARD}{"#c01020" if card[1] in "DH" else "#111"}">{face}{equals}{meaning}</span>'
