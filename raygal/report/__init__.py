"""The report of a sweep, made from the store alone: statistics, then sections, then files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from raygal.errors import InputError
from raygal.report.analysis import Analysis, analyse
from raygal.report.document import Block, Document, Figure, Section, Table
from raygal.report.finding import finding
from raygal.report.output import document_files
from raygal.report.output.folder import write_folder
from raygal.report.sections import BY_ORIGIN, OF_THE_SWEEP
from raygal.report.wording import ORIGINS
from raygal.rule.fit import MIN_UNITS
from raygal.rule.record import Rule
from raygal.store.sweeps import Sweep

__all__ = ["write_report"]


def write_report(sweep: Sweep, folder: Path) -> str:
    """Write report.md, report.html, rule.json, figures/ and tables/ into `folder`, and return the finding.

    Only files that raygal wrote and nobody changed are replaced, or removed if this report lacks them.
    If any other file is in the way, InputError is raised and nothing is written.
    """
    analyses = analyse(sweep)
    sections = _with_distinct_names(list(_sections(sweep, analyses)))
    document = Document(f"Sweep {sweep.name}", finding(sweep, analyses), sections)
    rule = _rule(sweep, analyses).model_dump_json(indent=1) + "\n"
    try:
        write_folder(folder, document_files(document) | {"rule.json": rule.encode()})
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. The results are stored: "
            "run `raygal report` with another --reports folder."
        ) from error
    return document.finding


def _sections(sweep: Sweep, analyses: list[Analysis]) -> Iterator[Section]:
    for analysis in analyses:
        suffix = f" ({ORIGINS[analysis.origin]}s)" if len(analyses) > 1 else ""
        for title, write in BY_ORIGIN.items():
            if blocks := list(write(analysis)):
                yield Section(title + suffix, blocks)
    for title, describe in OF_THE_SWEEP.items():
        if blocks := list(describe(sweep)):
            yield Section(title, blocks)


def _with_distinct_names(sections: list[Section]) -> list[Section]:
    """A second "curves" becomes "curves-2". No file is named after a user's text."""
    seen: Counter[tuple[type, str]] = Counter()

    def renamed(block: Block) -> Block:
        if not isinstance(block, Figure | Table):
            return block
        seen[key := (type(block), block.name)] += 1
        return block if seen[key] == 1 else replace(block, name=f"{block.name}-{seen[key]}")

    return [Section(title, [renamed(block) for block in blocks]) for title, blocks in sections]


def _rule(sweep: Sweep, analyses: list[Analysis]) -> Rule:
    """The main fit is that of the real graphs, if there are enough of them to fit one."""
    studies = [analysis.study for analysis in analyses if analysis.study]
    if not studies:
        return Rule(threshold=None, always=None, sweep=sweep.name, scope="no graph was ranked both ways")
    real = [study for study in studies if study.fit.origin == "real" and (study.fit.units or 0) >= MIN_UNITS]
    main = (real or studies)[0]
    bands = tuple(fit for study in studies for fit in study.bands)
    return Rule(**dict(main.fit), sweep=sweep.name, scope=main.scope, bands=bands)
