"""When a job is due: a cron line, read as Debian's cron reads it."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

import tzlocal
from cronsim import CronSim, CronSimError

from advent_spiders.errors import invalid

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LOOK_SECONDS = 15


def time_zone(name: str) -> tzinfo:
    """The zone called `name`; for "", this machine's."""
    try:
        return ZoneInfo(name) if name else tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        if not name:
            return datetime.now().astimezone().tzinfo or ZoneInfo("UTC")
        raise invalid(
            f"timezone is {name[:60]!r}, which is not a known zone.",
            "Use a name such as Asia/Shanghai, Europe/Berlin or UTC.",
        ) from None


@dataclass(frozen=True)
class Schedule:
    line: str
    zone: tzinfo

    @classmethod
    def parse(cls, text: str, zone: tzinfo) -> Schedule:
        schedule = cls(_NICKNAMES.get(text.lower(), text), zone)
        try:
            schedule.after(datetime.now(zone))
        except (CronSimError, StopIteration) as error:
            raise invalid(
                f"schedule is {text[:60]!r}: {str(error).lower() or 'that time never comes'}.",
                'Give minute, hour, day, month and weekday, such as "30 7 * * mon-fri", or @daily.',
            ) from None
        return schedule

    def after(self, moment: datetime) -> datetime:
        # In the hour that clocks repeat, a time that reads later may already be past.
        times = CronSim(self.line, moment.astimezone(self.zone))
        return next(due for due in times if due.timestamp() > moment.timestamp())

    async def wait(self) -> None:
        """Until the next time due."""
        due = self.after(datetime.now(self.zone)).timestamp()
        # In steps and by the wall clock, which goes on while the machine sleeps.
        while (left := due - time.time()) > 0:
            await asyncio.sleep(min(left, _LOOK_SECONDS))
