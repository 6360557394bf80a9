"""Sheets of made-up students, in the forms that more course sites give them."""

import io

import openpyxl
from openpyxl.styles import Font

BLACKBOARD_GRADEBOOK = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 100 Score] |1"\t\
"President [Total Pts: 100 Score] |4411"\r
"Abara"\t"Ada"\t"aabara"\t"0041"\t""\t"Needs Grading"\r
"Brandt"\t"Zoë"\t"zbrandt"\t"0042"\t""\t"Needs Grading"\r
"""
BRIGHTSPACE_GRADES = """\
OrgDefinedId,Username,Last Name,First Name,President Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator
#0041,#aabara,Abara,Ada,,#
#0042,#zbrandt,Brandt,Zoë,,#
"""
FINNISH_WORKSHEET = """\
Tunniste,"Koko nimi",Tila,Arvosana,Maksimiarvosana,"Viimeksi muokattu (arvosana)"
"Osallistuja 7001","Aino Aho",Palautettu,,"5,00",-
"Osallistuja 7002","Eino Eskola",Palautettu,,"5,00",-
"""


def workbook_of(*sheets):
    """Each sheet gives its cells by address. An empty one is kept, as it has a font."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in sheets:
        sheet = book.create_sheet()
        for address, text in cells.items():
            sheet[address] = text or None
            if not text:
                sheet[address].font = Font(bold=True)
    book.save(file)
    return file.getvalue()
