"""Runs the doctor's checks once a boot, and the app's again when it restarts: it may be a new build."""

from ..analysis.notes import Findings, Notice
from .chores import Chore, Visit
from .doctor.checks import examine
from .doctor.survey import Survey, survey_app, survey_phone
from .log import PhoneLog

LIVE_APK_BYTES = 300_000_000
"""A larger app is left to `litetop doctor`, since copying it would disturb the timings."""


class Examiner(Chore):
    def __init__(self) -> None:
        super().__init__()
        self._survey: tuple[PhoneLog, Survey] | None = None
        self._examined: object = None

    def again(self) -> None:
        self._survey = self._examined = None
        self._wake.set()

    def step(self, visit: Visit) -> None:
        known = self._survey
        survey = known[1] if known and known[0] is visit.log else self._first_look(visit)
        process, package = visit.watched(), visit.watched_package()
        subject = (visit.log, package, process and process.pid)
        if package and subject != self._examined:
            survey = survey_app(visit.phone, survey, package, LIVE_APK_BYTES)
            findings = Findings(examine(survey), package)
            if findings != visit.session.snapshot().findings:
                visit.emit(findings)
            if survey.app and survey.app.installed is False and visit.package and not self._examined:
                visit.emit(Notice(f"{package} is not installed on this phone.", "warning"))
        if not visit.over:
            self._survey, self._examined = (visit.log, survey), subject

    def _first_look(self, visit: Visit) -> Survey:
        survey = survey_phone(visit.phone)
        checks = examine(survey)
        visit.emit(survey.facts, Findings(checks))
        hidden = (check for check in checks if (check.id, check.status) == ("log-level", "fail"))
        visit.emit(
            *(Notice(f"{check.summary} The Device screen has the fix.", "warning") for check in hidden)
        )
        return survey
