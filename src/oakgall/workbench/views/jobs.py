"""Watch and cancel long work."""

from fastapi import APIRouter, HTTPException

from oakgall.workbench.jobs import Job
from oakgall.workbench.responses import BenchGiven

api = APIRouter(tags=["Jobs"])


@api.get("/jobs")
def list_jobs(bench: BenchGiven) -> list[Job]:
    """List the jobs that have been started since the workbench was opened."""
    return list(bench.jobs.all.values())


@api.get("/jobs/{number}")
def read_job(number: int, bench: BenchGiven) -> Job:
    """Give a job's progress and, once it is done, its result."""
    if number not in bench.jobs.all:
        raise HTTPException(404, "There is no such job. The workbench may have been restarted.")
    return bench.jobs.all[number]


@api.post("/jobs/{number}/cancel")
def cancel_job(number: int, bench: BenchGiven) -> Job:
    """Stop a job. What it has finished is kept."""
    job = read_job(number, bench)
    bench.jobs.cancel(job)
    return job
