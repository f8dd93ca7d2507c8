"""Names new processes, and says which still live: an attempt that outlives its set-up is confirmed."""

from ..analysis.notes import ProcessSeen
from .chores import Chore, Visit
from .processes import list_processes, process_name


class Census(Chore):
    seconds = 1

    def step(self, visit: Visit) -> None:
        snapshot = visit.session.snapshot()
        unnamed = {each.pid for each in snapshot.processes if each.alive and not each.name}
        # Under -p the analysis shows a process only once it knows that it is the app's.
        wanted = {pid for pid in visit.strangers.copy() if visit.package or pid in unnamed}
        for pid in wanted:
            visit.strangers.discard(pid)
            if name := process_name(visit.phone, pid):
                visit.names[pid] = name
                visit.emit(ProcessSeen(pid, name))
        waiting = {run.pid for run in snapshot.runs if not all(each.confirmed for each in run.attempts)}
        moment = visit.log.read_until()
        for process in snapshot.processes:
            if moment and process.alive and process.pid and process.pid in waiting:
                self._confirm_alive(visit, process.pid, moment)

    def _confirm_alive(self, visit: Visit, pid: int, moment: float) -> None:
        name = process_name(visit.phone, pid) or list_processes(visit.phone, visit.facts.api).get(pid)
        if name:
            visit.emit(ProcessSeen(pid, name, round(moment, 3)))
