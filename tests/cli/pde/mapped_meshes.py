"""Meshes of a unit square or cube that a function bends into shape, as MSH 2.2 text."""

import itertools

import numpy as np

GMSH_EDGES = [(0, 1), (1, 2), (0, 2), (0, 3), (2, 3), (1, 3)]
GMSH_TYPES = {1: {2: 1, 3: 2, 4: 4}, 2: {2: 8, 3: 9, 4: 11}}
SIDES = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"]


def simplices(counts):
    """The corners of each, on a lattice of half cells."""
    steps = 2 * np.eye(len(counts), dtype=int)
    for cube in itertools.product(*map(range, counts)):
        for axes in itertools.permutations(range(len(counts))):
            yield 2 * np.array(cube) + np.cumsum([0 * steps[0], *steps[list(axes)]], axis=0)


def mapped_mesh(counts, place=lambda *x: x, order=1, periodic=()):
    """The sides have a grid's names, and the halves along x are the regions 'near' (11) and 'far' (12)."""
    dimension, ends, tags, elements = len(counts), 2 * np.array(counts), {}, []

    def add(corners, group):
        edges = GMSH_EDGES[: len(corners) * (len(corners) - 1) // 2] if order == 2 else []
        nodes = [*corners, *((corners[a] + corners[b]) // 2 for a, b in edges)]
        numbers = " ".join(str(tags.setdefault(tuple(node), len(tags) + 1)) for node in nodes)
        elements.append(f"{len(elements) + 1} {GMSH_TYPES[order][len(corners)]} 2 {group} 1 {numbers}")

    for corners in simplices(counts):
        add(corners, 11 if corners[0, 0] < counts[0] else 12)
        for side in range(2 * dimension):
            face = corners[corners[:, side // 2] == side % 2 * ends[side // 2]]
            if len(face) == dimension:
                add(face, side + 1)

    names = [f'{dimension - 1} {side + 1} "{SIDES[side]}"' for side in range(2 * dimension)]
    names += [f'{dimension} 11 "near"', f'{dimension} 12 "far"']
    places = [[*map(float, place(*(node / ends))), 0][:3] for node in tags]
    links = []
    for axis in periodic:
        pairs = [
            f"{tag} {tags[(*at[:axis], 0, *at[axis + 1 :])]}" for at, tag in tags.items() if at[axis] == ends[axis]
        ]
        links.append("\n".join([f"{dimension - 1} {2 * axis + 2} {2 * axis + 1}", str(len(pairs)), *pairs]))
    sections = {
        "PhysicalNames": names,
        "Nodes": [f"{tag} {x!r} {y!r} {z!r}" for tag, (x, y, z) in enumerate(places, 1)],
        "Elements": elements,
        "Periodic": links,
    }
    text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    for name, lines in sections.items():
        text += "\n".join([f"${name}", str(len(lines)), *lines, f"$End{name}\n"])
    return text


def quarter_ring(inner, outer):
    """x runs outwards, in rings that grow geometrically, and y from the x axis to the y axis."""

    def place(s, t, *height):
        radius = inner * (outer / inner) ** s
        return (radius * np.cos(np.pi / 2 * t), radius * np.sin(np.pi / 2 * t), *height)

    return place
