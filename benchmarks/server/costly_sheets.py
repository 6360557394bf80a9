"""What does a costly table take to read or refuse, beside an ordinary roster of 1,000 in the same format?

python -m benchmarks.server.costly_sheets
"""

import io
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import openpyxl
from openpyxl.styles import Font

from arena.records.errors import ArenaError
from arena.service.course.sheets import read_sheet

HEADINGS = ["Name", "Student ID", "Email"]
RUNS = 7


def students(count):
    return [[f"Ada Abara {number}", str(10_000 + number), f"s{number}@example.edu"] for number in range(count)]


def text(rows):
    return "".join(",".join(row) + "\n" for row in rows).encode()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def wide_workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(HEADINGS)
    for row in range(2, rows + 1):
        book.active[f"BXX{row}"].font = Font(bold=True)
    book.save(file)
    return file.getvalue()


def measure(data):
    """In a process of its own, so that the peak is this file's."""
    seconds = []
    for _ in range(RUNS):
        started = time.process_time()
        try:
            outcome = f"{len(read_sheet(data).students):,} students"
        except ArenaError as error:
            outcome = str(error)
        seconds.append(time.process_time() - started)
    return median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, outcome


if __name__ == "__main__":
    formats = {
        "CSV": {
            "ordinary": lambda: text([HEADINGS, *students(1000)]),
            "16 MB of blank lines": lambda: text([HEADINGS]) + b"\n" * 16_000_000,
            "a name of 120 KB": lambda: text([HEADINGS, ["a " * 60_000, "1", ""]]),
        },
        "workbook": {
            "ordinary": lambda: workbook([HEADINGS, *students(1000)]),
            "a cell in column BXX on 50,000 rows": lambda: wide_workbook(50_000),
            "a student below row 50,000": lambda: workbook([HEADINGS, *[[]] * 50_000, *students(1)]),
        },
    }
    # A child's peak starts at its parent's, so the children come from a server that has made no file.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        pool.submit(int).result()
        for name, files in formats.items():
            results = {title: pool.submit(measure, make()).result() for title, make in files.items()}
            for title, (seconds, megabytes, outcome) in results.items():
                ratio = seconds / results["ordinary"][0]
                print(f"{name}, {title}: {seconds * 1000:.0f} ms, ratio {ratio:.2f}, {megabytes:.0f} MB. {outcome}")
    print("Targets: a ratio of at most 3, and at most 200 MB.")
