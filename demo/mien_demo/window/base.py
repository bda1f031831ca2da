"""What the scenes' views share."""

from typing import Any

from mien.arcade import WorldView
from mien_demo.session import Session


class SessionView(WorldView):
    """Lets the command's flags say who plays, and when it ends."""

    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(session.world, screens=session.screens, **options)
        self.session = session

    def on_tick(self) -> None:
        self.session.tick(super().on_tick)

    def on_update(self, delta_time: float) -> None:
        if self.window.headless:  # no screen sets the pace, so frames would pile up undrawn
            self.window.ctx.finish()
        super().on_update(delta_time)
        if self.session.is_over:
            self.window.close()
