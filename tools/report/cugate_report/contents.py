"""Everything that a report shows, in the order in which it shows it."""

from .charts.changes import change_panels
from .charts.chart import Panel
from .charts.devices import device_panels
from .charts.history import history_panels
from .charts.measurement import measurement_panel
from .charts.phases import phase_panels
from .charts.sweeps import sweep_panels
from .digest import flagged_first, stepped_together
from .model import History
from .reading.inputs import Gate


class Contents:
    def __init__(self, gate: Gate, history: History | None) -> None:
        self.gate = gate
        self.measurements = gate.measurements
        self.most_important = flagged_first(gate.measurements)
        self.sweeps = sweep_panels(self.most_important)
        self.phases = phase_panels(self.most_important)
        self.devices = device_panels(self.most_important)
        self.history = history_panels(history) if history else []
        self.change_groups = stepped_together(history) if history else []

    def figures(self) -> list[tuple[str, Panel]]:
        """Each with its kind. Only measurements that fail or moved get one: matplotlib is slow."""
        kinds = {
            "changes": change_panels(self.measurements),
            "measurement": [measurement_panel(each) for each in self.measurements if each.stands_out and each.runs],
            "sweep": self.sweeps,
            "phases": self.phases,
            "devices": self.devices,
            "history": self.history,
        }
        return [(kind, panel) for kind, panels in kinds.items() for panel in panels]
