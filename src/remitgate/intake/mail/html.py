"""Lays HTML out as the text that a person would see, with tabs between table cells."""

import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from remitgate.intake.limits import MAX_MARKUP_DEPTH
from remitgate.intake.mail.appearance import Appearance
from remitgate.intake.mail.css import Cascade
from remitgate.kernel.errors import InputError

_CODE_TAGS = frozenset({"style", "meta", "link"})
_UNSHOWN_TAGS = ("head", "title", "script", "template", "datalist", "dialog", "noembed", "noframes", "iframe")
_SPACED_TAGS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "table", "ul", "ol", "dl", "pre"})
_BLOCK_TAGS = _SPACED_TAGS | {"div", "li", "blockquote", "address", "center", "caption", "form", "fieldset"}
_BLOCK_TAGS |= {
    "section",
    "article",
    "header",
    "footer",
    "main",
    "aside",
    "nav",
    "figure",
    "details",
    "summary",
}
_DEFAULT_STYLES = {
    **{tag: {"display": "none"} for tag in _UNSHOWN_TAGS},
    "pre": {"white-space": "pre"},
}
_ROW_DISPLAYS = ("flex", "inline-flex", "table-row")
_MAX_COLUMN_SPAN = 20
_NEEDING_NO_END = frozenset({"br", "hr", "img", "col", "input", "wbr", "p", "li", "td", "th", "tr", "option"})
_MOST_UNCLOSED = 10_000  # far past the limit, since the end of a cell closes what sloppy mail leaves open
_TOO_DEEP = f"Its HTML is nested more than {MAX_MARKUP_DEPTH} elements deep."


class Rendering(NamedTuple):
    visible: str
    hidden: str


def render(html: str) -> Rendering:
    """Quoted mail comes out with `>` before each line, as in plain text."""
    _refuse_a_tower(html)
    tree = LexborHTMLParser(html)
    renderer, flow = _Renderer(Cascade(tree)), _Flow()
    document = tree.root.parent if tree.root else None
    if document:
        renderer.children(document, Appearance(), flow, depth=0)
    return Rendering("\n".join(flow.lines()), " ".join("".join(renderer.hidden).split()))


def _refuse_a_tower(html: str) -> None:
    """The parser's time grows with the square of the depth. What slips past this count meets the timeout."""
    unclosed = Counter[str]()
    for tag in re.finditer(r"<(/?)([A-Za-z]\w{0,20})", html):
        if (name := tag[2].lower()) not in _NEEDING_NO_END:
            unclosed[name] += -1 if tag[1] else 1
            if unclosed[name] > _MOST_UNCLOSED:
                raise InputError(_TOO_DEEP)


class _Flow:
    """Lines of text, filled from left to right."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._open: list[str] = []

    def write(self, text: str) -> None:
        if not self._open or self._open[-1][-1] in " \t":
            text = text.lstrip(" ")
        if text:
            self._open.append(text)

    def write_preformatted(self, text: str) -> None:
        for index, line in enumerate(text.split("\n")):
            if index:
                self.break_line()
            if line:
                self._open.append(line)

    def start_cell(self) -> None:
        if self._open:
            self._open.append("\t")

    def break_line(self) -> None:
        self._lines.append("".join(self._open).replace("\xa0", " ").rstrip())
        self._open = []

    def end_block(self, spaced: bool = False) -> None:
        if self._open:
            self.break_line()
        if spaced and self._lines and self._lines[-1]:
            self._lines.append("")

    def add_lines(self, lines: list[str]) -> None:
        self.end_block()
        self._lines += lines

    def lines(self) -> list[str]:
        self.end_block()
        text = "\n".join(self._lines).strip("\n")
        return text.split("\n") if text else []


class _Renderer:
    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade
        self.hidden: list[str] = []

    def children(self, node: LexborNode, look: Appearance, flow: _Flow, depth: int) -> None:
        folded = node.tag == "details" and "open" not in node.attributes
        for child in node.iter(include_text=True):
            shown = look._replace(removed=True) if folded and child.tag != "summary" else look
            self._node(child, shown, flow, depth + 1)

    def _node(self, node: LexborNode, look: Appearance, flow: _Flow, depth: int) -> None:
        if depth > MAX_MARKUP_DEPTH:
            raise InputError(_TOO_DEEP)
        if node.is_text_node:
            self._text(node.text_content or "", look, flow)
        elif node.is_comment_node:
            # Conditional comments hold a second layout for Outlook; only their words are of interest.
            comment = node.comment_content or ""
            is_layout = comment.lstrip().startswith("[if")
            self.hidden.append(f" {re.sub(r'<[^<>]*>', ' ', comment) if is_layout else comment} ")
        elif node.is_element_node and node.tag not in _CODE_TAGS:
            self._element(node, look, flow, depth)

    def _text(self, text: str, look: Appearance, flow: _Flow) -> None:
        if not look.is_legible():
            self.hidden.append(text)
            if not look.removed and text.isspace():
                flow.write(" ")
            return
        if self.hidden and self.hidden[-1] != " ":
            self.hidden.append(" ")
        if look.preformatted:
            flow.write_preformatted(text)
        else:
            flow.write(re.sub(r"[ \t\r\n\f]+", " ", text))

    def _element(self, node: LexborNode, parent: Appearance, flow: _Flow, depth: int) -> None:
        tag, attributes = node.tag or "", node.attributes
        style = _DEFAULT_STYLES.get(tag, {}) | self._cascade.declared(node)
        look, display = parent.of_child(style), style.get("display", "")
        self.hidden += [
            f" {text} " for name in ("alt", "title", "aria-label") if (text := attributes.get(name))
        ]
        if look.removed:
            self.hidden.append(" " * (tag in _BLOCK_TAGS or tag in ("br", "td", *_UNSHOWN_TAGS)))
            self.children(node, look, _Flow(), depth)
        elif tag == "br":
            flow.break_line()
        elif tag == "tr" or (display in _ROW_DISPLAYS and "column" not in style.get("flex-direction", "")):
            flow.add_lines(self._row(node, look, depth))
        elif tag == "blockquote" and _is_quotation(node):
            quoted = _Flow()
            self.children(node, look, quoted, depth)
            flow.add_lines([f"> {line}" for line in quoted.lines()])
        elif tag in ("dt", "dd") or display in ("inline-block", "table-cell") or "float" in style:
            if tag == "dt":
                flow.end_block()
            flow.start_cell()
            self.children(node, look, flow, depth)
        elif display in ("block", "flex", "grid") or (tag in _BLOCK_TAGS and display != "inline"):
            # Word gives every line a paragraph of its own, with no margin.
            spaced = tag in _SPACED_TAGS and "mso" not in (attributes.get("class") or "").lower()
            flow.end_block(spaced)
            self.children(node, look, flow, depth)
            flow.end_block(spaced)
        else:
            self.children(node, look, flow, depth)

    def _row(self, row: LexborNode, look: Appearance, depth: int) -> list[str]:
        cells: list[list[str]] = []
        for node in row.iter(include_text=True):
            flow = _Flow()
            self._node(node, look, flow, depth + 1)
            if (lines := flow.lines()) or node.tag in ("td", "th"):
                span = node.attributes.get("colspan") or "" if node.is_element_node else ""
                spare = min(int(span[:3]), _MAX_COLUMN_SPAN) - 1 if span.isdecimal() else 0
                cells += [lines, *([[]] * spare)]
        filled = [cell for cell in cells if cell]
        return filled[0] if len(filled) == 1 else _side_by_side(cells)


def _side_by_side(cells: list[list[str]]) -> list[str]:
    """A cell that holds a table is as many columns wide as that table."""
    widths = [max((line.count("\t") for line in cell), default=0) for cell in cells]
    return [
        "\t".join(line + "\t" * (width - line.count("\t")) for line, width in zip(lines, widths, strict=True))
        for lines in zip_longest(*cells, fillvalue="")
    ]


def _is_quotation(node: LexborNode) -> bool:
    """A bare blockquote only indents."""
    attributes = node.attributes
    return attributes.get("type") == "cite" or "quote" in (attributes.get("class") or "")
