"""The command line of scripts/scaling."""

import argparse
import math
import shlex
import sys
from collections.abc import Callable, Collection
from functools import partial
from itertools import product
from pathlib import Path

from .check import check
from .projection import Cluster
from .reports import report_measured, report_projected
from .runs import Point, StudyError, default_launcher, run_missing, runs_on_gpus
from .slurm import write_jobs
from .workloads import ROOT, WORKLOADS

SIZED_JOBS = [job for job, workload in WORKLOADS.items() if workload.default_size]
# Small enough for 64 ranks to share a workstation.
COUNTED_SIZES = {"cg": 32**3, "multigrid": 32**3, "dg": 4**3, "events": 2000}


def positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")


def whole(text: str) -> int:
    if not positive(text).is_integer():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(float(text))


def one_of(choices: Collection[str], text: str) -> str:
    if text not in choices:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
    return text


def list_of(item: Callable[[str], object]) -> Callable[[str], list[object]]:
    return lambda text: list(dict.fromkeys(item(word.strip()) for word in text.split(",")))


def job_size(text: str) -> tuple[str, int]:
    job, _, size = text.partition("=")
    return one_of(SIZED_JOBS, job), whole(size)


def gpu_timing(text: str) -> tuple[str, int, float]:
    sized_job, colon, seconds = text.partition(":")
    if not colon:
        raise argparse.ArgumentTypeError(f"{text!r} is not JOB=SIZE:SECONDS")
    return *job_size(sized_job), positive(seconds)


def launcher(text: str) -> str:
    if not any("{ranks}" in word for word in shlex.split(text)):
        raise argparse.ArgumentTypeError(f"{text!r} has no {{ranks}}")
    return text


def program(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no program {text}; scripts/build makes it")
    return Path(text).resolve()


def add_runs(parser: argparse.ArgumentParser, jobs: list[str], ranks: str) -> None:
    add = parser.add_argument
    add("--ranks", type=list_of(whole), default=ranks, metavar="N,...", help=f"default: {ranks}")
    add("--jobs", type=list_of(partial(one_of, jobs)), default=jobs, metavar="JOB,...", help=f"of {', '.join(jobs)}")
    add("--size", type=job_size, action="append", default=[], metavar="JOB=N", help="rows, cubes or events a core")
    add("--launcher", type=launcher, metavar="COMMAND", help="with {ranks} and {threads}; no shell reads it")
    add("--kaon", type=program, default=str(ROOT / "build" / "kaon"), help="the program (default: build/kaon)")


def add_timed_runs(parser: argparse.ArgumentParser) -> None:
    add_runs(parser, list(WORKLOADS), "1,2")
    add = parser.add_argument
    add("--threads", type=list_of(whole), default="1", metavar="N,...", help="each with each number of ranks")
    add("--modes", type=list_of(partial(one_of, ["weak", "strong"])), default="weak,strong", metavar="weak,strong")
    add("--strong-cores", type=whole, default=4, metavar="N", help="strong scaling has N cores' size (default: 4)")
    add("--repeats", type=whole, default=3, metavar="N", help="medians are reported (default: 3)")


def run(arguments: argparse.Namespace) -> None:
    sizes = {job: workload.default_size for job, workload in WORKLOADS.items()} | dict(arguments.size)
    starter = arguments.launcher or default_launcher(arguments.kaon, shares_cores=False)
    on_gpus = runs_on_gpus(arguments.kaon, starter, min(arguments.ranks), min(arguments.threads))
    points = []
    # Repeats are far apart, so that a slow spell of the machine does not take all of one point's.
    for repeat, mode, job in product(range(arguments.repeats), arguments.modes, arguments.jobs):
        size = sizes[job] * (arguments.strong_cores if mode == "strong" else 1)
        for ranks, threads in product(arguments.ranks, arguments.threads):
            points.append(Point(job, mode if size else "weak", size, ranks, threads, repeat, on_gpus))
    run_missing(arguments.kaon, starter, list(dict.fromkeys(points)), arguments.folder)
    if not arguments.no_report:
        report_measured(arguments.folder)


def count(arguments: argparse.Namespace) -> None:
    sizes = COUNTED_SIZES | dict(arguments.size)
    numbers = sorted({1, *arguments.ranks})
    points = [Point(job, "count", sizes[job], ranks, 1) for job, ranks in product(arguments.jobs, numbers)]
    starter = arguments.launcher or default_launcher(arguments.kaon, shares_cores=True)
    run_missing(arguments.kaon, starter, points, arguments.folder)


def project(arguments: argparse.Namespace) -> None:
    cluster = Cluster(
        latency_seconds=arguments.latency_us * 1e-6,
        bytes_a_second=arguments.bandwidth_gb_s * 1e9,
        message_seconds=arguments.message_us * 1e-6,
        launch_seconds=arguments.launch_us * 1e-6,
        copy_seconds=arguments.copy_us * 1e-6,
        copied_bytes_a_second=arguments.copy_gb_s * 1e9,
    )
    report_projected(arguments.folder, arguments.one_gpu, arguments.gpus, cluster)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scaling", description=description)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Callable[[argparse.Namespace], None], text: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=text, description=text)
        subparser.add_argument("folder", type=Path, metavar="FOLDER", help="the study; runs that it has are kept")
        subparser.set_defaults(action=action)
        return subparser

    direct = command("run", run, "Time strong and weak scaling now, and report.")
    add_timed_runs(direct)
    direct.add_argument("--no-report", action="store_true")

    batch = command("slurm", write_jobs, "Submit those runs as Slurm jobs.")
    add_timed_runs(batch)
    batch.add_argument("--ranks-per-node", type=whole, metavar="N", help="default: as Slurm sees fit")
    batch.add_argument("--setup", type=Path, metavar="FILE", help="a shell file that each job sources, for modules")
    batch.add_argument("--sbatch", action="append", default=[], metavar="OPTION", help="such as --sbatch=--time=20")
    batch.add_argument("--dry-run", action="store_true", help="write the job scripts, but submit nothing")

    command("report", lambda arguments: report_measured(arguments.folder), "Write the timed runs' CSV and plot.")
    add_runs(
        command("count", count, "Count messages, launches and copies, on ranks that may share cores."),
        SIZED_JOBS,
        "8,27,64",
    )

    add = command("project", project, "Project weak scaling to many GPUs from those counts.").add_argument
    add("--one-gpu", type=gpu_timing, action="append", required=True, metavar="JOB=SIZE:SECONDS", help="repeatable")
    add("--latency-us", type=positive, required=True, metavar="X", help="of a message from GPU to GPU")
    add("--bandwidth-gb-s", type=positive, required=True, metavar="X", help="of one GPU's link")
    add("--message-us", type=positive, default=1, metavar="X", help="the host's time to send one (default: 1)")
    add("--launch-us", type=positive, default=5, metavar="X", help="the host's time for a launch (default: 5)")
    add("--copy-us", type=positive, default=10, metavar="X", help="of a short copy from the GPU (default: 10)")
    add("--copy-gb-s", type=positive, default=30, metavar="X", help="of long copies (default: 30)")
    add("--gpus", type=whole, default=4096, metavar="N", help="default: 4096")

    text = "Predict runs on this machine by the projection's model, and measure them."
    checking = commands.add_parser("check", help=text, description=text)
    checking.set_defaults(action=check)
    add_runs(checking, [job for job in SIZED_JOBS if not WORKLOADS[job].writes_files], "2")
    checking.add_argument("--one-device", action="store_true", help="the ranks share one GPU")
    checking.add_argument("--repeats", type=whole, default=3, metavar="N", help="medians are reported (default: 3)")
    return parser


def main(description: str | None) -> int:
    arguments = make_parser(description).parse_args()
    try:
        arguments.action(arguments)
    except (StudyError, OSError) as error:
        print(f"scaling: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("scaling: interrupted; the same command goes on from here", file=sys.stderr)
        return 130
    return 0
