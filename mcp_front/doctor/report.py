"""The doctor's whole examination."""

from __future__ import annotations

import asyncio
import platform
from pathlib import Path

from advent_spiders.calls.call import Call
from advent_spiders.environment.config import VERSION
from mcp_front.doctor.checks import run_checks
from mcp_front.doctor.evidence import Evidence
from mcp_front.doctor.probes import Prober
from mcp_front.doctor.replies import Diagnosis, Probe
from mcp_front.doctor.variables import in_effect
from mcp_front.host import Host


async def examine(host: Host, *, live: bool, paid: bool, save: Path | None) -> Diagnosis:
    process = host.process
    evidence = await asyncio.to_thread(Evidence, save, process) if save else None
    checks = await run_checks(process)
    probes: list[Probe] = []
    if live:
        prober = Prober(host, Call(), paid=paid, evidence=evidence)
        kinds = (prober.engines(), prober.readers(), prober.papers(), prober.memories())
        for some in await asyncio.gather(*kinds):
            probes += some
    return Diagnosis(
        problems=sum(c.status == "problem" for c in checks) + sum(p.failed for p in probes),
        version=VERSION,
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        settings=await asyncio.to_thread(in_effect, process),
        checks=checks,
        live=probes,
    )
