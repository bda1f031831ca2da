"""Where each entity is in its machines, and how that carries over to a changed machine.

Nothing here reads or writes a world, or calls the game's hooks.
"""

from mien.machines.charts import Charts
from mien.machines.mapping import ChartMapping
from mien.machines.migrate import displaced, migrate, renumber
from mien.machines.outline import Declared, Outline
from mien.machines.record import NEVER, HistoryRecord, Record
from mien.machines.state import MachineState, own_starts
from mien.machines.table import StateTable
from mien.machines.timers import Timer
