"""What the tests of kaon generate share: a plain reader of event files, and closed forms."""

import gzip
import math
import re
from collections import namedtuple
from xml.etree import ElementTree

from harness import INPUTS

PROTONS = ["--sqrt-s", 13000, "--pdf", INPUTS / "toy_proton"]
Particle = namedtuple("Particle", "pdg status mother last_mother colour anticolour x y z energy mass lifetime helicity")
Event = namedtuple("Event", "process weight scale alpha_qed alpha_s particles weights jet_scales")


def cuts(*settings):
    return [word for setting in settings for word in ("--set", setting)]


NO_LEPTON_CUTS = cuts("ptl=0", "etal=-1", "drll=0")


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def header_of(path, tag):
    return (ElementTree.fromstring(text_of(path)).findtext(f"header/{tag}") or "").strip()


def events_in(path):
    events = []
    for block in re.findall(r"<event>\n(.*?)</event>", text_of(path), re.DOTALL):
        head, *rows = [[float(word) for word in line.split()] for line in block.split("<")[0].splitlines()]
        weights = {name: float(value) for name, value in re.findall(r'<wgt id="(.*?)">(.*?)<', block)}
        jet_scales = [float(value) for value in re.findall(r'pt_clust_\d+="(.*?)"', block)]
        events.append(Event(*head[1:], [Particle(*row) for row in rows], weights, jet_scales))
    return events


def outgoing(event, *codes):
    return [p for p in event.particles if p.status == 1 and (not codes or p.pdg in codes)]


def total(particles):
    return [sum(getattr(p, name) for p in particles) for name in ("energy", "x", "y", "z")]


def mass(particles):
    energy, *space = total(particles)
    return math.sqrt(max(energy**2 - math.hypot(*space) ** 2, 0))


def transverse(*particles):
    return math.hypot(*total(particles)[1:3])


def rapidity(p):
    return math.atanh(p.z / p.energy)


def separation(p, q):
    return math.hypot(rapidity(p) - rapidity(q), math.remainder(math.atan2(p.y, p.x) - math.atan2(q.y, q.x), math.tau))


def chi_squared(events, observable, edges, shares, reference_events=math.inf):
    """Against the shares of the bins between `edges`, which may come from a finite sample."""
    weights = [0.0] * len(shares)
    for event in events:
        value = observable(event)
        weights[sum(value >= edge for edge in edges)] += event.weight
    size = 1 / (1 / len(events) + 1 / reference_events)
    return sum(
        size * (weight / sum(weights) - share) ** 2 / share for weight, share in zip(weights, shares, strict=True)
    )


def muon_pair_by_helicity(sqrt_s):
    """The cross sections of e+ e- > mu+ mu- in pb, by the helicities of e- and mu-."""
    sine_squared, z_mass, z_width, alpha, s = 0.2222464857857776, 91.188, 2.441404, 1 / 132.507, sqrt_s**2
    couplings = {-1: sine_squared - 0.5, 1: sine_squared}
    exchange = s / complex(s - z_mass**2, z_mass * z_width) / (sine_squared * (1 - sine_squared))
    point = math.pi * alpha**2 / (3 * s) * 389379660
    return {(a, b): point * abs(1 + couplings[a] * couplings[b] * exchange) ** 2 for a in (-1, 1) for b in (-1, 1)}
