"""Runs MadSpace's own generator on one of Kaon's libraries, as MadGraph 7 would.

`scripts/compare madspace` runs this file with a Python that has MadSpace. The diagrams, helicities and colour flows
come from MadGraph's classes and not from Kaon, so MadSpace fails to complete an event whose numbers do not fit.
"""

import faulthandler
import importlib
import json
import sys
from pathlib import Path
from typing import Any

ms = importlib.import_module("madspace")

SCALE, ALPHA_S, SEED = 91.188, 0.118, 1
MOST_SECONDS = 1800
JETS = [21, 1, -1, 2, -2, 3, -3, 4, -4]


def matrix_element_of(mg5: Path, process: str) -> Any:
    sys.path.insert(0, str(mg5.resolve().parents[1]))
    commands = importlib.import_module("madgraph.interface.master_interface").MasterCmd()
    commands.exec_cmd(f"generate {process}")
    return importlib.import_module("madgraph.core.helas_objects").HelasMatrixElement(commands._curr_amps[0])


class Subprocess:
    """MadGraph's description of a process, with a channel for each diagram of three-point vertices."""

    def __init__(self, element: Any, card: Any) -> None:
        self.element, self.card = element, card
        self.model = element["processes"][0]["model"]
        self.legs = element["processes"][0]["legs"]
        self.codes = [leg["id"] for leg in self.legs]
        self.diagrams = element.get("base_amplitude")["diagrams"]
        self.channels = [
            number for number, diagram in enumerate(self.diagrams) if max(diagram.get_vertex_leg_numbers()) == 3
        ]
        self.topologies = [self.topology(self.diagrams[number]) for number in self.channels]

    def parameter(self, block: str, code: int) -> float:
        is_zero = self.model.get_particle(code)["mass" if block == "mass" else "width"] == "ZERO"
        return 0.0 if is_zero else float(self.card.get_value(block, abs(code)))

    def topology(self, diagram: Any) -> Any:
        names = {number + 1: f"i{number}" if number < 2 else f"o{number - 2}" for number in range(len(self.legs))}
        vertices = []
        lines: list[Any] = []
        for vertex in diagram["vertices"]:
            *joined, last = vertex["legs"]
            inputs = [names[leg["number"]] for leg in joined]
            if vertex is not diagram["vertices"][-1]:
                names[last["number"]] = f"p{len(lines)}"
                code = last["id"]
                lines.append(ms.Propagator(self.parameter("mass", code), self.parameter("decay", code), pdg_id=code))
            vertices.append([*inputs, names[last["number"]]])
        masses = [self.parameter("mass", code) for code in self.codes]
        return ms.Topology(ms.Diagram(masses[:2], masses[2:], lines, vertices))

    def leading_flows(self) -> dict[int, list[int]]:
        basis = self.element["color_basis"]
        terms = [(flow, term) for flow, key in enumerate(sorted(basis)) for term in basis[key]]
        most = max((term[4] for _, term in terms), default=0)
        return {
            number: sorted({flow for flow, term in terms if term[0] == number and term[4] == most}) or [0]
            for number in self.channels
        }

    def colour_lines(self) -> list[list[tuple[int, int]]]:
        if not self.element["color_basis"]:
            return [[(0, 0)] * len(self.legs)]
        signs = {leg["number"]: 1 if leg["state"] else -1 for leg in self.legs}
        colours = {leg["number"]: signs[leg["number"]] * self.colour_of(leg["id"]) for leg in self.legs}
        flows = self.element["color_basis"].color_flow_decomposition(colours, 2)
        return [[tuple(flow[leg["number"]]) for leg in self.legs] for flow in flows]

    def colour_of(self, code: int) -> int:
        return int(self.model.get_particle(code).get_color())

    def completer(self) -> Any:
        flows = self.leading_flows()
        arguments = ms.SubprocArgs(
            topologies=self.topologies,
            permutations=[[list(range(len(self.legs)))] for _ in self.channels],
            diagram_indices=[[number] for number in self.channels],
            diagram_color_indices=[[flows[number]] for number in self.channels],
            color_flows=self.colour_lines(),
            pdg_color_types={code: self.colour_of(code) for code in self.model["particle_dict"]},
            helicities=[list(row) for row in self.element.get_helicity_matrix()],
            pdg_ids=[[self.codes]],
        )
        return ms.LHECompleter([arguments], 15.0)


def fixed_coupling(context: Any, folder: Path) -> Any:
    scales = [1.0, 10.0, 100.0, 1e3, 1e4, 1e5]
    (folder / "alpha_s.info").write_text(f"AlphaS_Qs: {scales}\nAlphaS_Vals: {[ALPHA_S] * len(scales)}\n")
    grid = ms.AlphaSGrid(str(folder / "alpha_s.info"))
    grid.initialize_globals(context)
    return ms.RunningCoupling(grid)


def generate(subprocess: Subprocess, job: dict[str, Any]) -> dict[str, float]:
    folder = Path(job["library"]).parent
    context = ms.Context(1)
    library = context.load_matrix_element(job["library"], job["card"])
    element = ms.MatrixElement(library, ms.Integrand.matrix_element_inputs, ms.Integrand.matrix_element_outputs, True)
    cross_section = ms.DifferentialCrossSection(element, job["sqrt_s"], None, ms.CachedScale(), [subprocess.codes])
    cuts = [ms.CutItem(ms.Observable(subprocess.codes, "pt", [JETS]), min=job["ptj"])]
    cuts.append(ms.CutItem(ms.Observable(subprocess.codes, "delta_r", [JETS]), min=job["drjj"]))
    coupling = fixed_coupling(context, folder)
    config = ms.GeneratorConfig()
    config.target_count, config.combine_thread_count, config.verbosity = job["events"], 1, "silent"
    # Few points pass the cuts in a channel that splits a gluon, before its grid has adapted.
    config.max_cut_repetitions = 10_000
    count = len(subprocess.channels)
    place_of = {number: place for place, number in enumerate(subprocess.channels)}
    places = [place_of.get(number, count) for number in range(len(subprocess.diagrams))]
    channels = []
    for place, topology in enumerate(subprocess.topologies):
        mapping = ms.PhaseSpaceMapping(topology, job["sqrt_s"], leptonic=True, cuts=ms.Cuts(cuts))
        vegas = ms.VegasMapping(mapping.random_dim(), 32, f"channel{place}")
        vegas.initialize_globals(context)
        integrand = ms.Integrand(
            mapping,
            [cross_section],
            vegas,
            pid_options=[subprocess.codes],
            running_coupling=coupling,
            energy_scale=ms.EnergyScale(len(subprocess.codes), SCALE),
            first_chan_weight_remap=[places],
            first_remapped_chan_count=count,
            channel_indices=[place],
            flavor_remap=[0],
            flavor_factors=[1.0],
            flavor_mirror=[False],
        )
        files = [str(folder / f"{kind}{place}.npy") for kind in ("events", "weights")]
        channels.append(ms.ChannelEventGenerator([context], integrand, *files, config, 0, str(place), None))
    generator = ms.EventGenerator([context], channels, SEED, config=config)
    generator.survey()
    generator.generate()
    status = generator.status()
    beams = [*subprocess.codes[:2], job["sqrt_s"] / 2, job["sqrt_s"] / 2]
    meta = ms.LHEMeta(*beams, weight_mode=3, processes=[ms.LHEProcess(status.mean, status.error, status.mean, 1)])
    generator.combine_to_lhe(job["output"], subprocess.completer(), meta)
    return {"cross_section_pb": status.mean, "error_pb": status.error}


def main() -> None:
    # MadSpace waits for ever if one of its threads fails.
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    job = json.loads(sys.argv[1])
    element = matrix_element_of(Path(job["mg5"]), job["process"])
    card = importlib.import_module("models.check_param_card").ParamCard(job["card"])
    print("result", json.dumps(generate(Subprocess(element, card), job)))


if __name__ == "__main__":
    main()
