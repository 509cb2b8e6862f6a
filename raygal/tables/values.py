"""Numbers, dates and vectors, in the spellings of programs, people and spreadsheets."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from raygal.spelling import NOTHING
from raygal.tables.columns import as_text, refuse

BLANK = f"|[-?.\u2013\u2014]|(?i:none|missing|unknown|[-+]?inf(?:inity)?)|{NOTHING}"
PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
WITH_POINT = rf"{PLAIN}|[-+]?[1-9]\d{{0,2}}(?:,\d\d\d?)*(?:[, ']\d{{3}})+(?:\.\d*)?"
WITH_COMMA = r"[-+]?(?:(?:\d+,?\d*|,\d+)(?:[eE][-+]?\d+)?|[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?)"
DATE = r"(?:\d{1,4}|[A-Za-z]{3,9})[-/. ]+(?:\d{1,2}|[A-Za-z]{3,9})[-/., ]+\d{2,4}(?:[T ]+\d{1,2}:\d\d.*)?"
_ITEM = rf"(?:{PLAIN}|nan|\.\.\.)"
_GAP = r"[][(){},;|\s]|np\.float\d+|tensor|array|dtype=[\w.]+"  # between the numbers, as Python prints them
VECTOR = (
    rf"(?:tensor|array)?[\[({{](?:{_GAP})*{_ITEM}(?:(?:{_GAP})+{_ITEM})+(?:{_GAP})*[\])}}]"
    rf"|{_ITEM}(?:[,;| ]+{_ITEM}){{4,}}|-?\d+\.\d+(?:[,;| ]+-?\d+\.\d+)+"
)
EPOCH = pd.Timestamp("1899-12-30", tz="UTC")  # Spreadsheets count days from here.


def typed(column: pd.Series) -> NDArray[np.float64] | None:
    """Numbers or days as (rows,), or vectors as (rows, width), with NaN for a blank. None for other text."""
    if column.dtype.kind in "iufb":
        return _finite(column.to_numpy(np.float64, na_value=np.nan))
    if column.dtype.kind == "m":
        return _finite(column.dt.total_seconds() / 86400)
    if column.dtype.kind == "M":
        return _days(pd.to_datetime(column, utc=True))
    if column.dtype == object and _holds_arrays(column):
        return _stacked(column, [np.ravel(cell) if np.ndim(cell) else [] for cell in column])
    texts = as_text(column)
    if (numbers := _plain_numbers(texts)) is not None:
        return numbers
    filled = ~texts.str.fullmatch(BLANK).to_numpy()
    distinct = texts[filled].drop_duplicates()
    if (numeric := is_number(distinct)).all():
        return to_numbers(texts)
    if distinct.str.fullmatch(DATE).all():
        return _dates(texts, filled)
    if distinct.str.fullmatch(VECTOR).all():
        refuse(texts, texts.str.contains("...", regex=False), "is shortened. Save the vectors in full.")
        items = texts.where(filled, "").str.replace(_GAP, " ", regex=True)
        return _stacked(texts, [np.array(cell.split(), np.float64) for cell in items])
    graded = len(distinct) <= 12 and filled.sum() >= 3 * len(distinct)  # such as 1, 2 and "3+"
    strays = texts.isin(distinct[~numeric]) if 2 <= numeric.sum() >= 0.5 * len(distinct) else [False]
    if np.sum(strays) <= max(1, 0.05 * filled.sum()) and not graded:
        refuse(texts, strays, "is not a number, unlike the rest of the column. Correct it.")
    return None


def is_number(texts: pd.Series) -> pd.Series:
    return _bare(texts).str.fullmatch(f"{WITH_POINT}|{WITH_COMMA}")


def to_numbers(texts: pd.Series) -> NDArray[np.float64]:
    """NaN where there is no number. One that could be either of two, like 1.234, is refused."""
    point, comma = _both_readings(texts)
    mark = _clear_mark(point, comma) or texts.attrs["decimal"]
    if mark is None:
        unclear = np.isfinite(point - comma) & (point != comma)
        # Where all are unclear alike, the readings differ by a factor, which scaling takes out.
        if unclear.any() and np.ptp(point[comma**2 > 0] / comma[comma**2 > 0]) > 1e-6:
            refuse(texts, unclear, "could hold a decimal mark or a thousands mark. Give --decimal.")
    first, second = (comma, point) if mark == "," else (point, comma)
    return np.where(np.isnan(first), second, first)


def decimal_mark(rows: list[list[str]], separator: str) -> str | None:
    """The mark that the clear numbers in `rows` have. Without any, only a semicolon leaves it open."""
    cells = pd.Series([cell for row in rows for cell in row[:100]], dtype=str)
    mark = "." if separator == "," else _clear_mark(*_both_readings(cells))
    return mark or (None if separator == ";" or cells.str.fullmatch(r"\d+,\d{3}").any() else ".")


def _clear_mark(point: NDArray[np.float64], comma: NDArray[np.float64]) -> str | None:
    points, commas = (np.isnan(comma) > np.isnan(point)).any(), (np.isnan(point) > np.isnan(comma)).any()
    return None if points == commas else "." if points else ","


def _plain_numbers(texts: pd.Series) -> NDArray[np.float64] | None:
    """The column, if a program wrote all of it as numbers. This is the quick way through a large table."""
    cells = pa.array(texts.array)
    if texts.attrs["decimal"] == "." or not pc.any(pc.match_substring(cells, ".")).as_py():
        with suppress(pa.ArrowInvalid):
            return _finite(np.array(pc.cast(pc.if_else(pc.equal(cells, ""), None, cells), pa.float64())))
    return None


def _bare(texts: pd.Series) -> pd.Series:
    """Without currency and percent signs, and with a plain minus sign in front for (5) and 5-."""
    texts = texts if texts.str.isascii().all() else texts.str.normalize("NFKC")
    for pattern, plain in {
        "\u2019": "'",
        "[\u2212\u2013]": "-",
        " ?[$€£¥₹%] ?": "",
        r"^\((.*)\)$|^(.+)-$": r"-\1\2",
    }.items():
        texts = texts.str.replace(pattern, plain, regex=True)
    return texts


def _both_readings(texts: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The numbers if the decimal mark is a point, and if it is a comma."""
    bare = _bare(texts)
    point = bare.where(bare.str.fullmatch(WITH_POINT)).str.replace("[, ']", "", regex=True)
    comma = (
        bare.where(bare.str.fullmatch(WITH_COMMA)).str.replace("[. ']", "", regex=True).str.replace(",", ".")
    )
    return _finite(point.astype("float64[pyarrow]")), _finite(comma.astype("float64[pyarrow]"))


def _finite(values: pd.Series | NDArray[np.float64]) -> NDArray[np.float64]:
    numbers = values.to_numpy(np.float64, na_value=np.nan) if isinstance(values, pd.Series) else values
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _dates(texts: pd.Series, filled: NDArray[np.bool_]) -> NDArray[np.float64] | None:
    day_first = texts.str.match(r"(?:1[3-9]|[23]\d)[-/]|\d\d?\.").any()
    month_first = texts.str.match(r"\d\d?[-/](?:1[3-9]|[23]\d)[-/]").any()
    dates = pd.to_datetime(texts.where(filled), format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    if dates[filled].isna().any():
        return None
    unclear = (
        texts.str.match(r"\d\d?[-/]\d\d?[-/]") & (dates.dt.day != dates.dt.month) & (day_first == month_first)
    )
    refuse(texts, unclear, "could have the day or the month first. Write dates like 2024-01-31.")
    return _days(dates)


def _days(dates: pd.Series) -> NDArray[np.float64]:
    return ((dates.dt.as_unit("us") - EPOCH) / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)


def _holds_arrays(column: pd.Series) -> bool:
    filled = column.dropna()
    return len(filled) > 0 and all(np.ndim(cell) and np.asarray(cell).dtype.kind in "iufb" for cell in filled)


def _stacked(column: pd.Series, vectors: list) -> NDArray[np.float64]:
    widths = np.array(list(map(len, vectors)))
    cause = f"has fewer than the {widths.max()} numbers of other rows. Complete it."
    refuse(column, (widths > 0) & (widths < widths.max()), cause)
    matrix = np.full((len(vectors), widths.max()), np.nan)
    matrix[widths > 0] = [vector for vector in vectors if len(vector)]
    return _finite(matrix)
