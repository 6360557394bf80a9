"""What Markdown becomes, and what it never does."""

import random
import re
from html.parser import HTMLParser

import pytest

from arena.records.errors import ArenaError
from arena.service.markdown import post_html
from arena.service.posts import LONGEST_TEXT

TAGS = "p a em strong s code pre blockquote ul ol li hr br h2 h3 h4 h5 h6 div table thead tbody tr th td"
HOSTILE = [
    "<script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "[a](javascript:alert(1))",
    "[a]( JaVaScRiPt:alert(1))",
    "[a](java&#115;cript&colon;alert(1))",
    "[a](<java&#9;script:alert(1)>)",
    "[a](&#1;javascript:alert(1))",
    "<javascript:alert(1)>",
    "[a][b]\n\n[b]: vbscript:x",
    "[a](data:image/png;base64,AAAA)",
    "[a](blob:x)",
    '[a](/x "\\" onclick=\\"alert(1)")',
    "![a](https://elsewhere.example/x.png)",
    "![a](/logout)",
    "[![a](//elsewhere.example/x.png)](/rules)",
    '```" onclick="alert(1)\nx\n```',
    "| a | b |\n|:-:|--:|\n| 1 | 2 |",
    '# a" onclick="alert(1)',
    "[a](//[)",
    "[a](/.//[x)",
]


class Inspector(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS.split()
        assert set(dict(attributes)) <= {"href", "title", "class", "id", "start", "tabindex"}
        assert re.match("https?:|mailto:|/", dict(attributes).get("href", "/"))


def test_no_text_makes_a_script_a_style_or_a_request():
    draw = random.Random(1)
    mixed = [
        "".join(text[draw.randrange(4) :] + draw.choice(" \n[(") for text in draw.sample(HOSTILE, 3))
        for _ in range(200)
    ]
    for text in [*HOSTILE, *mixed]:
        Inspector().feed(post_html(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**a** <b> ~~c~~", "<p><strong>a</strong> &lt;b&gt; <s>c</s></p>"),
        (
            "[a](rules) [b](#c) <o@x.example>",
            '<a href="/rules">a</a> <a href="/about#c">b</a> <a href="mailto:o@x.example">',
        ),
        ("[a](www.x.example/b)", '<a href="https://www.x.example/b">a</a>'),
        ("![logo](https://x.example/a.png)", '<p><a href="https://x.example/a.png">logo</a></p>'),
        ("[![logo](/a.png)](/rules)", '<p><a href="/rules">logo</a></p>'),
        ("| a |\n|--:|\n| 1 |", '<td class="align-right">1</td>'),
        ("`--top N` `a-b`", '<p><code class="flag">--top N</code> <code>a-b</code></p>'),
        ("# A `b`!\n## A b", '<h2 id="a-b">A <code>b</code>!</h2>\n<h3 id="a-b-1">A b</h3>'),
        ("### News", '<h2 id="news-1">News</h2>'),
    ],
)
def test_markdown_is_rendered(text, expected):
    assert expected in post_html(text)


@pytest.mark.parametrize(
    "text", ["|a" * 250 + "\n" + "|-" * 250 + "\n" + "b\n" * 5000, f"[a]: /{'x' * 9000}\n\n" + "[a] " * 2500], ids=len
)
def test_a_short_text_cannot_make_a_huge_page(text):
    assert len(text) <= LONGEST_TEXT
    with pytest.raises(ArenaError, match="Make it simpler"):
        post_html(text)
