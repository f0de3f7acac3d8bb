"""Weak scaling on many GPUs, projected from counted steps. docs/clusters.md states the model."""

import math
from dataclasses import asdict, dataclass, replace

from .model import Machine, Steps
from .runs import Record, StudyError
from .workloads import WORKLOADS


@dataclass(frozen=True)
class Cluster:
    latency_seconds: float
    bytes_a_second: float
    # The host's time to send a message, to launch a kernel, and to wait for a short copy.
    message_seconds: float
    launch_seconds: float
    copy_seconds: float
    copied_bytes_a_second: float

    def machine(self, gpus: int) -> Machine:
        return Machine(
            message=self.message_seconds,
            byte=1 / self.bytes_a_second,
            reduction=2 * math.log2(gpus) * self.latency_seconds,
            exchange=self.latency_seconds,
            launch=self.launch_seconds,
            copy=self.copy_seconds,
            copied_byte=1 / self.copied_bytes_a_second,
        )


@dataclass
class Projected:
    job: str
    size: int
    gpus: int
    counted_ranks: int
    messages: float
    bytes: float
    reductions: float
    exchanges: float
    launches: float
    copies: float
    copied_bytes: float
    latency_seconds: float
    bytes_a_second: float
    compute_seconds: float
    network_seconds: float
    host_seconds: float
    projected_seconds: float
    projected_efficiency: float


def extrapolated(counts: list[Record], nearest: Record, doublings: float) -> Steps:
    """The nearest count, and for each doubling of the problem what the counts show that it adds on average."""
    first, last = counts[0], counts[-1]
    gains = asdict(last.steps.beyond(first.steps))
    factor = max(doublings, 0) / math.log2(last.point.ranks / first.point.ranks)
    steps = Steps(**{name: count + factor * gains[name] for name, count in asdict(nearest.steps).items()})
    # Few ranks have fewer neighbours, which says nothing of the growth beyond them.
    return replace(steps, messages=nearest.messages * steps.exchanges / max(nearest.exchanges, 1))


def steps_on(gpus: int, size: int, nearest: Record, counts: list[Record], alone: Steps) -> Steps:
    """Those that one GPU alone does not make."""
    if gpus == 1:
        return Steps()
    growth = size / nearest.point.size
    steps = extrapolated(counts, nearest, math.log2(growth * gpus / nearest.point.ranks)).beyond(alone)
    if WORKLOADS[nearest.point.job].writes_files:
        volume = (nearest.bytes + nearest.written / nearest.point.ranks) * growth
        # A rank's kernels and copies are those of its own events, however many ranks there are.
        return Steps(nearest.messages, volume, steps.reductions, exchanges=nearest.messages)
    surface = growth ** (2 / 3)
    return replace(
        steps, bytes=nearest.bytes * surface, copied_bytes=nearest.steps.beyond(alone).copied_bytes * surface
    )


def project(records: list[Record], job: str, size: int, seconds: float, most: int, cluster: Cluster) -> list[Projected]:
    """`size` and `seconds` are those of the job on one GPU."""
    records = [record for record in records if record.point.job == job]
    largest = max((record.point.size for record in records if record.point.ranks > 1), default=0)
    records = sorted((record for record in records if record.point.size == largest), key=lambda at: at.point.ranks)
    if len(records) < 3 or records[0].point.ranks > 1:
        raise StudyError(f"{job} needs counts on one rank and on two larger numbers; run scripts/scaling count first")
    alone, *counts = records
    if any(count.launches == 0 for count in counts):
        raise StudyError(f"{job} has counts without launches and copies; count again in a new folder")
    rows = []
    for gpus in sorted({most, *(2**power for power in range(most.bit_length()))}):
        nearest = next((count for count in counts if count.point.ranks >= gpus), counts[-1])
        steps, machine = steps_on(gpus, size, nearest, counts, alone.steps), cluster.machine(gpus)
        network, host = machine.network_seconds(steps), machine.host_seconds(steps)
        total = seconds + network + host
        rows.append(
            Projected(
                job,
                size,
                gpus,
                nearest.point.ranks,
                **asdict(steps),
                latency_seconds=cluster.latency_seconds,
                bytes_a_second=cluster.bytes_a_second,
                compute_seconds=seconds,
                network_seconds=network,
                host_seconds=host,
                projected_seconds=total,
                projected_efficiency=seconds / total,
            )
        )
    return rows
