"""One guarded process for test after test, since forking pytest costs more than most commands.

Mail is still read in another process, under the same limits, which is sent the week as it is on Windows.
"""

from processor.guard import Guard
from processor.reports import wording

_week = None  # in the guarded process


def _keep(week):
    global _week
    _week = week
    if week.wording.own != wording.NO_TEMPLATES:  # they may have changed since it last read them
        wording._environment.cache_clear()


def _in_the_week(job, *args):
    return job(_week, *args)


class StandingGuard(Guard):
    def __init__(self):
        super().__init__()
        self.borrower = None

    @property
    def is_running(self):
        return bool(self._process)

    def start(self):
        """Only between tests, or it would keep one test's patches, locks and sockets."""
        if not self.is_running:
            self._start()

    def lend(self, week):
        """In place of Guard(week)."""
        return _Borrower(self, week)


class _Borrower(Guard):
    def __init__(self, standing, week):
        super().__init__(week)
        self._standing, self._week = standing, week

    def run(self, job, *args, seconds):
        standing = self._standing
        if not standing.is_running:
            return super().run(job, *args, seconds=seconds)
        try:
            if standing.borrower is not self:
                standing.borrower, standing.meanwhile = self, iter(())
                standing.run(_keep, self._week, seconds=60)
            standing.meanwhile = self.meanwhile
            return standing.run(_in_the_week, job, *args, seconds=seconds)
        except BaseException:
            standing.close()  # it may be in mid-job, so the rest of this test forks as Bourse does
            raise
