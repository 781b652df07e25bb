"""Models as the reader sees them, and the smallest workbooks that can be read."""

import io
import zipfile
from dataclasses import dataclass, field

from trueodds.logs.reading.expectations import Outcomes
from trueodds.typed import ANYTHING, kind_of


@dataclass
class Described:
    outcomes: Outcomes
    parameters: dict = field(default_factory=dict)
    decisions: tuple = ()
    field: str | None = None
    unit: str | None = None
    hit_rate: float = 0.1

    def kind(self, name):
        return kind_of(default=self.parameters[name]) if name in self.parameters else ANYTHING

    def under(self, setting):
        return self

    items = ()

    def can_be_false(self, field):
        return False


STEADY = Outcomes(whole=True, counts_tries=True, memoryless=True, lowest=1)
DIGS, DROP = Described(STEADY, field="digs"), Described(STEADY, {"rate": 0.1})
PITY = Described(Outcomes(whole=True, counts_tries=True, lowest=1))
RACE = Described(Outcomes(labels=frozenset({"big", "little", "señor grande"})))
COIN = Described(Outcomes(yes_or_no=True, whole=True, can_be_zero=True))
SECONDS = Described(Outcomes(), field="seconds")


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def ods_files(sheets):
    """`sheets` holds each sheet's rows as XML."""
    tables = "".join(f'<table:table table:name="{name}">{rows}</table:table>' for name, rows in sheets.items())
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content><office:spreadsheet>{tables}</office:spreadsheet>"
        "</office:document-content>",
    }


def ods_row(value, down=1, across=1):
    kind = f'"string"><text:p>{value}</text:p>' if isinstance(value, str) else f'"float" office:value="{value}">'
    return (
        f'<table:table-row table:number-rows-repeated="{down}">'
        f'<table:table-cell table:number-columns-repeated="{across}" office:value-type={kind}</table:table-cell>'
        "</table:table-row>"
    )


def xlsx_files(cells):
    """`cells` holds one value a row, by its place: {"B3": "digs"}."""
    rows = "".join(
        f'<row><c r="{place}" t="inlineStr"><is><t>{value}</t></is></c></row>'
        if isinstance(value, str)
        else f'<row><c r="{place}"><v>{value}</v></c></row>'
        for place, value in cells.items()
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{kind}/{{}}" Target="{{}}"/></Relationships>'
    return {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="Runs" r:id="r1"/></sheets></workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
