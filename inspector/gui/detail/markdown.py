"""Markdown as blocks. HTML stays text, and neither a link nor an image leads anywhere."""

from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

from inspector.gui.detail.blocks import Block, Cell, Look, Span, Style, code
from inspector.gui.detail.diffs import patch_blocks
from inspector.gui.detail.traced_text import FOREIGN, Traced, added, displayable, joined

_STYLES = {"strong": Style.BOLD, "em": Style.ITALIC, "s": Style.STRUCK, "a": Style.LINK}


def markdown_blocks(source: Traced) -> list[Block]:
    return _Reader(displayable(source)).read()


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 40})
    parser.enable(["table", "strikethrough"])
    # Each of these would hide or change some of what the model reads.
    parser.disable(["image", "reference", "entity", "autolink", "text_join", "lheading"])
    parser.inline.ruler.at("link", _measured_link)
    return parser


def _measured_link(state: StateInline, silent: bool) -> bool:
    """Tokens carry no positions, and a link's hidden address could be taken for later text."""
    found = link(state, silent)
    if found and not silent:
        state.tokens[-1].meta["end"] = state.pos
    return found


class _Reader:
    def __init__(self, source: Traced) -> None:
        self._source = source
        self._lines = source.lines()
        self._blocks: list[Block] = []
        self._open: list[Token] = []
        self._bullet = ""
        self._cell = Cell(-1, -1)
        self._row = source

    def read(self) -> list[Block]:
        for token in _parser().parse(self._source.text):
            if token.nesting == 1:
                self._enter(token)
            elif token.nesting == -1:
                self._open.pop()
            elif token.type == "inline":
                self._paragraph(token)
            elif token.type == "hr":
                self._blocks.append(Block(self._lines[_first_line(token)], Look.REMARK))
            else:
                self._fence(token)
        # The parser drops what is nested too deeply.
        return self._blocks or [code(self._source)]

    @property
    def _depth(self) -> int:
        return sum(token.tag in ("li", "blockquote") for token in self._open)

    def _enter(self, token: Token) -> None:
        self._open.append(token)
        if token.tag == "li":
            self._bullet = f"{token.info}.\t" if token.info else "•\t"
        elif token.tag == "table":
            self._cell = Cell(-1, -1)
        elif token.tag == "tr":
            self._cell, self._row = Cell(self._cell.row + 1, -1), self._lines[_first_line(token)]

    def _content(self, text: str, first_line: int) -> Traced:
        """Traces a block's text to the source.

        Each of a block's lines ends a line of the source, behind any markers and indent.
        """
        lines = []
        for line, source in zip(text.split("\n"), self._lines[first_line:], strict=False):
            bare = line.lstrip(" ")
            at = source.text.rfind(line)
            if at < 0 and (at := source.text.rfind(bare)) >= 0:
                # The parser has turned a tab into spaces.
                indent = added(" " * (len(line) - len(bare)))
                lines.append(joined([indent, source[at : at + len(bare)]]))
            else:
                lines.append(source[at : at + len(line)] if at >= 0 else added(line, FOREIGN))
        return joined(lines, added("\n"))

    def _fence(self, token: Token) -> None:
        first_line = _first_line(token) + (token.type == "fence")
        text = self._content(token.content.removesuffix("\n"), first_line)
        language = next(iter(token.info.split()), "")
        is_patch = language in ("diff", "patch")
        for block in patch_blocks(text) if is_patch else [code(text, language, Look.FENCE)]:
            block.depth = self._depth
            self._blocks.append(block)

    def _paragraph(self, token: Token) -> None:
        tag = self._open[-1].tag
        if tag in ("th", "td"):
            self._table_cell(token)
            return
        look = Look.QUOTE if any(t.tag == "blockquote" for t in self._open) else Look.PROSE
        if tag != "p":
            look = Look.TITLE if tag in ("h1", "h2") else Look.HEADING
        bullet, self._bullet = self._bullet, ""
        text, spans = _inline(token, self._content(token.content, _first_line(token)), bullet)
        self._blocks.append(Block(text, Look.ITEM if bullet else look, spans, depth=self._depth))

    def _table_cell(self, token: Token) -> None:
        written = token.content.replace("|", "\\|")
        content = added(token.content, FOREIGN)
        if (at := self._row.text.find(written)) >= 0:
            cell, self._row = self._row[at : at + len(written)], self._row[at + len(written) :]
            content = cell if written == token.content else content
        self._cell = Cell(self._cell.row, self._cell.column + 1)
        text, spans = _inline(token, content)
        if self._cell.row == 0:
            spans.append(Span(0, len(text), Style.BOLD))
        self._blocks.append(Block(text, Look.CELL, spans, cell=self._cell))


def _first_line(token: Token) -> int:
    return token.map[0] if token.map else 0


def _inline(token: Token, content: Traced, bullet: str = "") -> tuple[Traced, list[Span]]:
    """Walks the tokens and their source side by side."""
    pieces, at = [added(bullet)], 0
    opened: list[tuple[int, str]] = []
    styled: list[tuple[int, int, Style, str]] = []

    def take(text: str) -> Traced:
        nonlocal at
        found = content.text.find(text, at)
        if found < 0:
            return added(text, FOREIGN)
        at = found + len(text)
        return content[found:at]

    for child in token.children or ():
        if child.nesting == 1:
            take(child.markup or "[")
            opened.append((len(pieces), str(child.attrs.get("href", ""))))
        elif child.nesting == -1:
            take(child.markup)
            at = child.meta.get("end", at)
            first, hint = opened.pop()
            styled.append((first, len(pieces), _STYLES[child.tag], hint))
        elif child.type == "code_inline":
            take(child.markup)
            styled.append((len(pieces), len(pieces) + 1, Style.CODE, ""))
            found = content.text.replace("\n", " ").find(child.content, at)
            at = found + len(child.content)
            pieces.append(Traced(child.content, content.origins[found:at]))
            take(child.markup)
        elif child.type == "text_special":
            pieces.append(take(child.markup).standing_for(child.content))
        else:
            pieces.append(take("\n" if child.tag == "br" else child.content))
    starts = [0, *accumulate(map(len, pieces))]
    return joined(pieces), [Span(starts[a], starts[b], style, hint) for a, b, style, hint in styled]
