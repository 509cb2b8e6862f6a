"""A document as files: Markdown, one HTML page, images, CSV and LaTeX."""

from collections.abc import Iterator

import pandas as pd

from raygal.report.document import Document, Figure, Table
from raygal.report.output.html import html
from raygal.report.output.latex import latex
from raygal.report.output.markdown import markdown


def document_files(document: Document) -> dict[str, bytes]:
    """The content of each file, by its name in the report's folder."""
    return {name: part.encode() if isinstance(part, str) else part for name, part in _files(document)}


def _files(document: Document) -> Iterator[tuple[str, str | bytes]]:
    yield "report.md", markdown(document)
    yield "report.html", html(document)
    for block in document.blocks:
        if isinstance(block, Figure):
            yield f"figures/{block.name}.{block.image.suffix}", block.image.content
            yield f"figures/{block.name}.csv", _csv(block.data)
        elif isinstance(block, Table):
            yield f"tables/{block.name}.tex", latex(block)
            yield f"tables/{block.name}.csv", _csv(block.data)


def _csv(table: pd.DataFrame) -> str:
    """An apostrophe keeps a spreadsheet from taking a text for a formula."""
    table = table.replace(r"^(?=[-=+@\t\r])", "'", regex=True)
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
