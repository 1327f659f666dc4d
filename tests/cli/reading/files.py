"""Synthetic files in the binary formats."""

import io
from datetime import datetime, time

import numpy as np
import xlsxwriter
import xlwt


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def npy(array):
    return saved(lambda stream: np.save(stream, array))


def xlsx(corner=(0, 0), **sheets):
    def write(stream):
        with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for i, row in enumerate(rows):
                    for j, cell in enumerate(row):
                        place = corner[0] + i, corner[1] + j
                        if cell == "#DIV/0!":
                            sheet.write_formula(*place, "=1/0", None, cell)
                        else:
                            sheet.write(*place, cell)

    return saved(write)


def xls(from_1904=False, hidden=(), **sheets):
    formats = {datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}
    book = xlwt.Workbook()
    book.dates_1904 = from_1904
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if cell in ("#DIV/0!", "#N/A!"):
                    sheet.row(i).set_cell_error(j, cell)
                elif type(cell) in formats:
                    sheet.write(i, j, cell, xlwt.easyxf(num_format_str=formats[type(cell)]))
                elif cell is not None:
                    sheet.write(i, j, cell)
    return saved(book.save)
