"""What ranks spend on each other, beyond the time that each would take alone. docs/clusters.md has the model."""

from dataclasses import astuple, dataclass

from .workloads import Report


@dataclass(frozen=True)
class Steps:
    """Of the busiest rank over a whole run."""

    messages: float = 0
    bytes: float = 0
    reductions: float = 0
    # Waits for neighbours. The messages of one exchange travel together.
    exchanges: float = 0
    launches: float = 0
    # Those between host and device that the host waits for.
    copies: float = 0
    copied_bytes: float = 0

    @staticmethod
    def of(report: Report) -> "Steps":
        """All but the first three are zero for a run without --profile."""

        def total(field: str, *names: str) -> float:
            """Over the entries with one of these kinds or labels."""
            entries = report.get("profile", [])
            return float(sum(entry[field] for entry in entries if entry["kind"] in names or entry["label"] in names))

        queued_copies = total("calls", "kaon::halo::queued_to_device")
        return Steps(
            **report["traffic"],
            exchanges=total("calls", "kaon::halo::wait", "kaon::message::wait"),
            launches=total("calls", "kernel") + queued_copies,
            copies=total("calls", "copy") - queued_copies,
            copied_bytes=total("bytes", "copy") / report["ranks"],
        )

    def beyond(self, alone: "Steps") -> "Steps":
        return Steps(*(max(many - one, 0) for many, one in zip(astuple(self), astuple(alone), strict=True)))


@dataclass(frozen=True)
class Machine:
    """The seconds that one of each of the Steps takes."""

    message: float
    byte: float
    reduction: float
    exchange: float
    launch: float
    copy: float
    copied_byte: float

    BENCHMARKS = ("launch", "round-trip", "copy", "message", "messages", "link", "reduction")

    @staticmethod
    def of(report: Report) -> "Machine":
        """From `kaon bench` with the BENCHMARKS."""
        kernels = {kernel["name"]: kernel for kernel in report["kernels"]}
        seconds = {name: kernel["seconds"] for name, kernel in kernels.items()}
        further_messages = kernels["messages"]["items"] / kernels["message"]["items"] - 1
        message = max(seconds["messages"] - seconds["message"], 0) / further_messages
        return Machine(
            message=message,
            byte=report["ranks"] / (1e9 * kernels["link"]["gb_s"]),
            reduction=seconds["reduction"],
            exchange=max(seconds["message"] - message, 0),
            launch=seconds["launch"],
            copy=max(seconds["round-trip"] - seconds["launch"], 0),
            copied_byte=report["ranks"] / (1e9 * kernels["copy"]["gb_s"]),
        )

    def network_seconds(self, steps: Steps) -> float:
        point_to_point = steps.exchanges * self.exchange + steps.messages * self.message + steps.bytes * self.byte
        return point_to_point + steps.reductions * self.reduction

    def host_seconds(self, steps: Steps) -> float:
        return steps.launches * self.launch + steps.copies * self.copy + steps.copied_bytes * self.copied_byte
