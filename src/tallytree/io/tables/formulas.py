"""Formulas that a program wrote and no spreadsheet has calculated.

calamine reads one as an empty cell, or as the 0 that stands in for its value. So it gets a copy of the sheet
in which each such formula has the text `UNSAVED` for its value.
"""

import re

UNSAVED = "\ufdd0"  # a code point that Unicode keeps for a program's own use

_CALCULATED_ON_LOAD = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_HAS_FORMULA = re.compile(rb"[<:]f[\s/>]")
_XLSX_FORMULA = re.compile(
    rb"<(?P<prefix>(?:\w++:)?)c\b(?P<attributes>[^<>]*+)>\s*+"
    rb"<(?P=prefix)f\b[^<>]*+>(?:[^<]*+</(?P=prefix)f>)?\s*+"
    rb"(?:<(?P=prefix)v\s*+/>|<(?P=prefix)v>(?P<value>0?)</(?P=prefix)v>)?\s*+</(?P=prefix)c>"
)
_XLSX_TYPE = re.compile(rb"""\st=["'](\w*+)["']""")
_ODS_FORMULA = re.compile(rb"<table:table-cell(?=[^<>]*?\stable:formula=)(?![^<>]*?\soffice:[\w-]*value)")


def has_placeholders(workbook_xml: bytes) -> bool:
    """XlsxWriter gives each formula the value 0, and asks the spreadsheet to calculate them all."""
    return bool(_CALCULATED_ON_LOAD.search(workbook_xml))


def with_unsaved_marked(name: str, xml: bytes, placeholders: bool) -> bytes:
    """The part of an xlsx or ods file that has this name."""

    def marked(cell: re.Match[bytes]) -> bytes:
        is_text = _XLSX_TYPE.findall(cell["attributes"]) == [b"str"]  # which may be empty
        if is_text or (cell["value"] and not placeholders):
            return cell[0]
        prefix, attributes = cell["prefix"], _XLSX_TYPE.sub(b"", cell["attributes"])
        value = b"<%bv>%b</%bv>" % (prefix, UNSAVED.encode(), prefix)
        return b'<%bc%b t="str">%b</%bc>' % (prefix, attributes, value, prefix)

    if name == "content.xml" and b"table:formula" in xml:
        return _ODS_FORMULA.sub(rb'\g<0> office:string-value="%b"' % UNSAVED.encode(), xml)
    if "sheets/" in name and name.endswith(".xml") and _HAS_FORMULA.search(xml):
        return _XLSX_FORMULA.sub(marked, xml)
    return xml
