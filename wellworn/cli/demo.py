"""``wellworn demo``."""

import shlex
import shutil
import sysconfig
from pathlib import Path

from wellworn.cli.job import Job
from wellworn.cli.options import gathers, job_options
from wellworn.cli.record import Record


@gathers("job", job_options)
def command(job: Job) -> None:
    """Investigate a made-up log, run a compiled agent class, and write a report.

    The report, the log and the class go to the folder wellworn-demo unless --out names another.
    """
    job.out = job.out or Path("wellworn-demo")
    if job.folder:
        job.folder.supersedes = Record(job.out).command == "demo"
    job.start({})
    from wellworn.cli import demo_agent
    from wellworn.experiments.demo import AGENT, LOG, demo

    result = demo(demo_agent, job.rng)
    job.finish(result, lines=len(result.headline))
    if not job.as_json:
        log, agent = (shlex.quote(str(job.out / name)) for name in (LOG, AGENT))
        print(f"\nInvestigate the log:  {_program('wellworn')} investigate {log} --out found")
        print(f"Edit the agent, then: {_program('python')} {agent}")


def _program(name: str) -> str:
    """How to call one of this environment's programs, whether or not it has been activated."""
    own = shutil.which(name, path=sysconfig.get_path("scripts"))
    if own is None or own == shutil.which(name):
        return name
    path = Path(own)
    return shlex.quote(str(path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path))
