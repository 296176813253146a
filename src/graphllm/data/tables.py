"""Tables as people save them, read by `csv` into rows that know their line.

`open_table(text, path).rows()` gives the cells of any table, and
`open_sheet(text, path, titles).records()` gives a dict for each row under a header.
Every cell stays text, so that `007` and `NA` are what was written.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from graphllm.core.errors import first_line
from graphllm.data.text_files import MAX_BYTES, file_error

# A line's number and its cells.
Row = tuple[int, list[str]]

# How many rows a title and a header may take.
ROWS_ABOVE_DATA = 20

_COMMENT_MARKS = ("#", "%", "//", "```")
_SAMPLED_LINES = 200
_BLOCK = 2**16
_WORD = re.compile(r'"([^"]*)"|(\S+)')
# networkx writes the nodes of a grid as (0, 1).
_TUPLE = r"\((?:[^()]|\([^()]*\))*\)(?=\s|$)"
_WORD_OR_TUPLE = re.compile(rf'"([^"]*)"|({_TUPLE}|\S+)')
# Two numbers or a dict after blanks: any comma on such a line is within a weight.
_BLANKS_COME_FIRST = re.compile(r"\s*(?:\d+\s+\d+\s|[^\s,]+\s+[^\s,]+\s+\{)")


def starts_like_a_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_MARKS)


@dataclass(frozen=True)
class Table:
    """A file's text, and how it parts into cells.

    Attributes:
        separator: None for any run of blanks.
        is_comment: picks the comments among the lines that start like one.
    """

    text: str
    path: Path
    separator: str | None
    is_comment: Callable[[str], bool] = starts_like_a_comment

    def rows(self, after_line: int = 0) -> Iterator[Row]:
        """Each row that is no comment and is not empty, with no blanks around its cells."""
        if self.separator is None:
            return self._rows_of_words(after_line)
        return self._csv_rows(self.separator, after_line)

    def _rows_of_words(self, after_line: int) -> Iterator[Row]:
        for number, line in islice(enumerate(lines(self.text), start=1), after_line, None):
            cells = _words(line) if '"' in line or "(" in line else line.split()
            if any(cells) and not self.is_comment(line):
                yield number, cells

    def _csv_rows(self, separator: str, after_line: int) -> Iterator[Row]:
        start, width = after_line + 1, 0

        def blank_out_comments(source: Iterable[str]) -> Iterator[str]:
            for number, line in enumerate(source, start=after_line + 1):
                # A line after `start` is within a quoted cell.
                if number > start or not self.is_comment(line.removesuffix("\n")):
                    yield line
                elif re.match(r"#\w", line) and 1 < width == line.count(separator) + 1:
                    cause = "this is a comment or a name; quote it, or put a space after #."
                    raise file_error(self.path, number, cause)
                else:
                    yield ""

        text = _strip_after_quotes(self.text, separator)
        every_line = chain.from_iterable(map(io.StringIO, _blocks(text)))
        source: Iterator[str] = islice(every_line, after_line, None)
        if any(mark in text for mark in _COMMENT_MARKS):
            source = blank_out_comments(source)
        csv.field_size_limit(MAX_BYTES)
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for written in reader:
                if any(cells := list(map(str.strip, written))):
                    width = len(cells)
                    yield start, cells
                start = after_line + reader.line_num + 1
        except csv.Error as error:
            cause = f"a quote is out of place, so the row is not CSV ({first_line(error)})"
            fix = "close the quote, and double each quote within a cell."
            raise file_error(self.path, start, f"{cause}; {fix}") from None


@dataclass(frozen=True, kw_only=True)
class Sheet(Table):
    """A table whose columns have `titles`, as written on the line `header_line`."""

    titles: list[str]
    header_line: int

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by title. Cells that a short row lacks are empty."""
        for line, cells in self.rows(after_line=self.header_line):
            if any(cells[len(self.titles) :]):
                fix = f"put quotes around a text that holds {self.separator!r}."
                raise file_error(self.path, line, f"it has more cells than the header; {fix}")
            yield line, dict(zip(self.titles, cells + [""] * len(self.titles), strict=False))


def open_table(text: str, path: Path) -> Table:
    """The table under the separator that most of its first lines have."""
    # `csv.Sniffer` would take a letter, or the blank in a name, for the separator.
    filled = (line for line in lines(text) if line.strip() and not starts_like_a_comment(line))
    # A file may have no line but those that start with a name such as #python.
    top = list(islice(filled, _SAMPLED_LINES)) or list(islice(lines(text), _SAMPLED_LINES))
    masked = (re.sub(rf'"[^"]*"|(?<!\S){_TUPLE}', "x", line).strip() for line in top)
    sample = [line for line in masked if re.search(r"[\s,;|]", line)]
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;|"}
    counts[","] = sum("," in line and not _BLANKS_COME_FIRST.match(line) for line in sample)
    best = max(counts, key=counts.__getitem__)
    return Table(text, path, best if 2 * counts[best] >= len(sample) > 0 else None)


def open_sheet(text: str, path: Path, *needed: tuple[str, ...]) -> Sheet:
    """The table under the first line that has, in any case, one title of each of `needed`.

    That line shows the separator. No line is a comment, since a text may start with any mark.
    """
    csv.field_size_limit(MAX_BYTES)
    for number, line in enumerate(islice(lines(text), ROWS_ABOVE_DATA), start=1):
        for separator in ",\t;|":
            [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
            titles = [cell.strip().strip("'") for cell in cells]
            lowered = [title.lower() for title in titles]
            if any(set(choices).isdisjoint(lowered) for choices in needed):
                continue
            if twice := [title for title in chain(*needed) if lowered.count(title) > 1]:
                raise file_error(path, number, f"two columns are called {twice[0]}; keep one.")
            return Sheet(text, path, separator, lambda _: False, titles=titles, header_line=number)
    usual = [choices[0] for choices in needed]
    cause = f"it has no header that names {' and '.join(usual)}; add the line {','.join(usual)}."
    raise file_error(path, None, cause)


def plain_title(cell: str) -> str:
    """A column's title without its case, blanks and punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def column_named(cells: list[str], titles: Collection[str]) -> int | None:
    """The first cell whose `plain_title` is one of `titles`."""
    return next((index for index, cell in enumerate(cells) if plain_title(cell) in titles), None)


def lines(text: str) -> Iterator[str]:
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in _blocks(text))


def _blocks(text: str) -> Iterator[str]:
    """Runs of whole lines, so that a large text is never split all at once."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def _words(line: str) -> list[str]:
    word = _WORD_OR_TUPLE if "," in line else _WORD
    return [quoted or bare for quoted, bare in word.findall(line)]


def _strip_after_quotes(text: str, separator: str) -> str:
    """The text less any blanks after a closing quote, which people type and CSV forbids."""
    if '" ' not in text:
        return text
    mark = re.escape(separator)
    return re.sub(rf'(?m)(?:^|(?<={mark})) *+("(?:[^"]++|"")*+") *+(?={mark}|$)', r"\1", text)
