"""The doctor's findings on a terminal: one phone, or several side by side."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..analysis.notes import Check
from ..common.text import printable
from ..device.doctor.checks import STATUS_MARKS, with_advice
from ..device.doctor.patient import Patient
from ..themes.glyphs import plain

STATUS_STYLES = {"pass": "green", "warn": "yellow", "fail": "bold red", "unknown": "dim"}
DIFFERS = "*"
CODE_INDENT = "    "


def print_patients(patients: Sequence[Patient], *, plain_glyphs: bool) -> None:
    console = Console(highlight=False)
    ascii_only = plain_glyphs or console.options.ascii_only
    page = _Page(console, ascii_only)
    page.print_checks(patients)
    page.print_advice(patients)


class _Page:
    def __init__(self, console: Console, ascii_only: bool) -> None:
        self._console, self._ascii_only = console, ascii_only

    def print_checks(self, patients: Sequence[Patient]) -> None:
        table = Table(box=None, pad_edge=False, expand=len(patients) > 1)
        table.add_column(no_wrap=True)
        for patient in patients:
            table.add_column(self._text(_name(patient), "bold"), ratio=1, overflow="fold")
        by_id = [{check.id: check for check in patient.checks} for patient in patients]
        fullest_first = sorted(patients, key=lambda patient: -len(patient.checks))
        titles = {check.id: check.title for patient in fullest_first for check in patient.checks}
        for check_id, title in titles.items():
            checks = [each.get(check_id) for each in by_id]
            # A phone that could not be examined differs from the others in its adb row alone.
            compared = [
                check and (check.status, check.summary)
                for check, patient in zip(checks, patients, strict=True)
                if check or patient.reachable
            ]
            if len(set(compared)) > 1:
                table.add_row(self._text(f"{title} {DIFFERS}", "bold reverse"), *map(self._cell, checks))
            else:
                first = next(filter(None, checks))
                cells = (self._cell(check, again=check is not first) for check in checks)
                table.add_row(self._text(title), *cells)
        self._console.print(table)
        if len(patients) > 1:
            self._console.print(self._text(f"\n{DIFFERS} differs between the phones", "dim"))

    def print_advice(self, patients: Sequence[Patient]) -> None:
        findings = [check for patient in patients for check in patient.checks]
        advice: dict[str, Check] = {}
        for check in with_advice(findings):
            advice.setdefault(check.fix or "", check)
        if advice:
            self._console.print(self._text("\nWhat to do", "bold"))
        for fix, check in advice.items():
            names = [_name(each) for each in patients if fix in (found.fix for found in each.checks)]
            which = f" ({'; '.join(names)})" if len(names) < len(patients) else ""
            heading = f"\n{STATUS_MARKS[check.status]} {check.title}{which}"
            self._console.print(self._text(heading, STATUS_STYLES[check.status]))
            for line in fix.splitlines():
                if line.startswith(CODE_INDENT):  # never wrapped, so that it can be copied
                    self._console.print(self._text(line, "cyan"), soft_wrap=True)
                else:
                    self._console.print(Padding(self._text(line), (0, 0, 0, 2), expand=False))

    def _cell(self, check: Check | None, *, again: bool = False) -> Table | Text:
        if check is None:
            return self._text("–", "dim")
        cell = Table.grid(padding=(0, 1))
        cell.add_column(no_wrap=True)
        cell.add_column(overflow="fold")
        mark = self._text(STATUS_MARKS[check.status], STATUS_STYLES[check.status])
        emphasis = "bold" if check.id == "gpu-delegate" else ""
        cell.add_row(mark, self._text("same", "dim") if again else self._text(check.summary, emphasis))
        return cell

    def _text(self, text: str, style: str = "") -> Text:
        return Text(plain(printable(text)) if self._ascii_only else printable(text), style)


def _name(patient: Patient) -> str:
    return ", ".join(filter(None, (patient.facts.model, patient.facts.serial)))
