"""A Slurm job for each number of ranks and threads, which runs this script again inside its allocation."""

import argparse
import shlex
import shutil
import subprocess
from pathlib import Path

from .runs import StudyError
from .workloads import ROOT

SRUN = "srun --ntasks={ranks} --cpus-per-task={threads} --cpu-bind=cores"


def job_script(arguments: argparse.Namespace, ranks: int, threads: int) -> str:
    command = [ROOT / "scripts" / "scaling", "run", arguments.folder.resolve(), "--no-report"]
    command += [f"--kaon={arguments.kaon}", f"--launcher={arguments.launcher or SRUN}"]
    command += [f"--ranks={ranks}", f"--threads={threads}", f"--repeats={arguments.repeats}"]
    command += [f"--jobs={','.join(arguments.jobs)}", f"--modes={','.join(arguments.modes)}"]
    command += [f"--strong-cores={arguments.strong_cores}", *(f"--size={job}={size}" for job, size in arguments.size)]
    lines = ["#!/bin/bash -l", f"#SBATCH --job-name=kaon-{ranks}x{threads}", f"#SBATCH --ntasks={ranks}"]
    lines += [f"#SBATCH --cpus-per-task={threads}", "#SBATCH --exclusive", "set -e"]
    if arguments.ranks_per_node:
        lines.insert(3, f"#SBATCH --nodes={-(-ranks // arguments.ranks_per_node)}")
    if arguments.setup:
        lines.append(shlex.join(["source", str(arguments.setup.resolve())]))
    return "\n".join([*lines, shlex.join(map(str, command)), ""])


def write_jobs(arguments: argparse.Namespace) -> None:
    if arguments.setup and not arguments.setup.is_file():
        raise StudyError(f"there is no file {arguments.setup}")
    if not arguments.dry_run and not shutil.which("sbatch"):
        raise StudyError("there is no sbatch here; --dry-run writes the jobs without submitting them")
    folder: Path = arguments.folder / "slurm"
    folder.mkdir(parents=True, exist_ok=True)
    for ranks in arguments.ranks:
        for threads in arguments.threads:
            script = folder / f"{ranks}x{threads}.sh"
            script.write_text(job_script(arguments, ranks, threads))
            # The user's options stay arguments: sbatch has its own rules for quoting within a script.
            command = ["sbatch", *arguments.sbatch, script.name]
            if arguments.dry_run:
                print(f"In {folder}: {shlex.join(command)}")
            elif subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL).returncode != 0:
                raise StudyError(f"sbatch refused {script}")
    print(f"When the jobs have ended: scripts/scaling report {shlex.quote(str(arguments.folder))}")
