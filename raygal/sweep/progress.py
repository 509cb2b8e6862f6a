"""One calm progress bar, or in a log a line now and then."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import BarColumn, Progress, TextColumn

from raygal.console import note, stderr
from raygal.sweep.scheduler import Scheduler

REDRAW_SECONDS, LOG_SECONDS = 0.5, 30


class Meter:
    """The share is of the sweep's time: that gone by, against that which the measured speeds leave."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.start: float | None = None  # of the first job
        self.trials = Counter[bool]()  # the most that have run at once on each device

    def read(self, now: float) -> tuple[float, str]:
        """The share that is done, and a line that says so."""
        scheduler = self.scheduler
        studies, planned = scheduler.state.studies, len(scheduler.state.plan.cells)
        started = {job: job.started for job in scheduler.running if job.started is not None}
        self.trials |= Counter(job.gpu for job in started)
        self.start = self.start or min(started.values(), default=None)
        counts = f"{scheduler.n_stored:,} of {planned:,} cells"
        if points := sum(study.search.num_samples for study in studies):
            counts += f", {sum(len(study.points) for study in studies):,} of {points:,} search points"
        if scheduler.finished:
            share = scheduler.n_stored / planned
            return share, f"100%: {counts}" if share == 1 else f"Stopped at {counts}"
        if self.start is None or not any(backlog.speed.totals for backlog in scheduler.backlogs.values()):
            return 0, f"{counts}; {'waiting for workers' if self.start is None else 'measuring the speed'}"
        left = max(self._seconds_left(gpu, now) for gpu in (False, True))
        share = min((now - self.start) / (now - self.start + left), 0.99)
        return share, f"{share:.0%}: {counts}, about {timedelta(seconds=max(1, round(left)))} left"

    def _seconds_left(self, gpu: bool, now: float) -> float:
        scheduler, speed = self.scheduler, self.scheduler.backlogs[gpu].speed
        jobs = (job for job in scheduler.running if job.gpu == gpu)
        # A job that is overdue is taken to need as long again.
        rests = [abs(speed.seconds(job.estimates) - (now - (job.started or now))) for job in jobs]
        trials = self.trials[gpu] or scheduler.limit(gpu) or scheduler.slots.trials
        return max([(scheduler.seconds_to_come(gpu) + sum(rests)) / trials, *rests])


@contextmanager
def progress_bar(scheduler: Scheduler) -> Iterator[Callable[[], None]]:
    """Gives the function that redraws, which may be called as often as is convenient."""
    meter, drawn, logged = Meter(scheduler), 0.0, time.monotonic()
    columns = (BarColumn(bar_width=20), TextColumn("{task.description}"))
    with Progress(*columns, console=stderr, disable=not stderr.is_terminal, transient=True) as bar:
        task = bar.add_task("", total=1)

        def show() -> None:
            nonlocal drawn, logged
            if (now := time.monotonic()) - drawn < REDRAW_SECONDS or scheduler.finished:
                return
            drawn, (share, text) = now, meter.read(now)
            bar.update(task, completed=share, description=text)
            if not stderr.is_terminal and now - logged > LOG_SECONDS:
                note(text)
                logged = now

        yield show
    note(meter.read(time.monotonic())[1])
