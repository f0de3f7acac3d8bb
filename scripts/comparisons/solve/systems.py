"""Systems from applications beside the PETSc solver that suits each: set-up plus solve on one core, and peak memory."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from ..runs import PEER_PROGRAMS, Kaon, Rates, output_of, print_header, print_row, stay_on_one_core
from .petsc import BOOMERAMG_TUNING, FACTORISATIONS

CG = "-ksp_type cg -ksp_norm_type unpreconditioned"
GMRES = "-ksp_type gmres -ksp_pc_side right"
SPLIT = f"{GMRES} -ksp_gmres_restart 100 -pc_type fieldsplit"
SCHUR = (
    f"{SPLIT} -pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type upper"
    " -fieldsplit_0_ksp_type preonly -fieldsplit_1_ksp_type preonly"
)


def boomeramg(prefix: str = "", aggressive_levels: int = 1) -> str:
    settings = [setting.replace("agg_nl 1", f"agg_nl {aggressive_levels}") for setting in BOOMERAMG_TUNING]
    return f"-{prefix}pc_type hypre" + "".join(f" -{prefix}pc_hypre_boomeramg_{setting}" for setting in settings)


@dataclass(frozen=True)
class Peer:
    options: str
    # What it is told besides: files of the folder, or `constant` for that null space.
    told: tuple[str, ...] = ()


PEERS = {
    "boomeramg": Peer(f"{CG} {boomeramg()}"),
    "boomeramg_gmres": Peer(f"{GMRES} {boomeramg()}"),
    "boomeramg_preconditioned_norm": Peer(f"-ksp_type cg {boomeramg()}"),
    "boomeramg_not_aggressive": Peer(f"{CG} {boomeramg(aggressive_levels=0)}"),
    "gamg": Peer(f"{CG} -pc_type gamg", ("coordinates", "fields")),
    "jacobi": Peer(f"{CG} -pc_type jacobi -ksp_max_it 3000", ("constant",)),
    "stokes": Peer(f"{SCHUR} {boomeramg('fieldsplit_0_')} -fieldsplit_1_pc_type jacobi", ("fields", "schur")),
    "darcy": Peer(
        f"{SCHUR} -pc_fieldsplit_schur_precondition selfp -fieldsplit_0_pc_type jacobi {boomeramg('fieldsplit_1_', 0)}",
        ("fields",),
    ),
    "control": Peer(
        f"{SPLIT} -pc_fieldsplit_type additive {boomeramg('fieldsplit_0_', 0)} -fieldsplit_1_pc_type icc"
        f" {boomeramg('fieldsplit_2_', 0)}",
        ("fields", "blocks"),
    ),
    "ams": Peer(f"{CG} -pc_type hypre -pc_hypre_type ams", ("gradient", "coordinates")),
    **{name: Peer(f"-ksp_type preonly {options}") for name, options in FACTORISATIONS.items()},
}


def folder_and_peer(text: str) -> tuple[Path, str]:
    folder, _, peer = text.rpartition("=")
    if not folder or peer not in PEERS:
        raise argparse.ArgumentTypeError(f"{text} is not FOLDER=PEER, with one of {', '.join(PEERS)}")
    return Path(folder), peer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python, 3.11 or later, that can import petsc4py and SciPy")
    parser.add_argument("systems", nargs="+", type=folder_and_peer, metavar="FOLDER=PEER", help=", ".join(PEERS))


def file_in(folder: Path, stem: str) -> Path:
    binary = folder / f"{stem}.petsc"
    return binary if binary.exists() else folder / f"{stem}.mtx"


def compare(kaon: Kaon, arguments: argparse.Namespace, folder: Path, name: str) -> float:
    peer = PEERS[name]
    # A preconditioning matrix is the peer's alone.
    hints = [stem for stem in peer.told if stem in ("fields", "gradient", "coordinates")]
    flags = [word for stem in hints for word in (f"--{stem}", file_in(folder, stem))]
    files = {stem: str(file_in(folder, stem)) for stem in ("A", "b", *peer.told)}
    last: dict[str, Any] = {}

    def our_rate() -> float:
        last["ours"] = report = kaon("solve", files["A"], "--rhs", files["b"], *flags)
        # As for the peer, what the program takes without a system does not count.
        report["peak_mib"] -= kaon("solve", "diagonal:1", "--pc", "jacobi")["peak_mib"]
        return 1 / float(report["seconds"]["setup"] + report["seconds"]["solve"])

    def their_rate() -> float:
        # -P keeps this folder, with its own petsc.py, off the path of imports.
        command = [arguments.python, PEER_PROGRAMS / "systems_peer.py", json.dumps(files), peer.options]
        last["theirs"] = report = json.loads(output_of(command).splitlines()[0])
        return 1 / float(report["seconds"])

    def both(key: str, style: str = ".0f") -> str:
        return f"{last['ours'][key]:{style}}; {last['theirs'][key]:{style}}"

    ours, theirs, ratio, spread = Rates.take_turns(our_rate, their_rate, arguments.rounds).cells()
    seconds = f"{1 / float(ours):.2f}; {1 / float(theirs):.2f}"
    figures = [both("iterations"), seconds, f"{ratio} ({spread})", both("peak_mib"), both("relative_residual", ".0e")]
    print_row(folder.name, last["ours"]["rows"], name, last["ours"]["pc"], *figures)
    return float(ratio)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()
    print_header("System", "Rows", "Peer", "Kaon's choice", "Iterations", "Seconds", "Ratio", "Peak MiB", "Residual")
    ratios = [compare(kaon, arguments, folder, name) for folder, name in arguments.systems]
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}")
    return 0
