"""The look of a view's menus."""

from collections.abc import Sequence
from dataclasses import dataclass

from mien.scene import Text
from mien.scene.checks import check_numbers, rgba
from mien.scene.labels import Font


@dataclass(frozen=True)
class Theme:
    """The font and colours of every menu, for `WorldView(theme=...)`."""

    #: The name of an installed font, or the path of a font file, or a list of them.
    font: Font | Sequence[Font] = "Liberation Sans"
    size: float = 16
    text: tuple[int, ...] = (236, 239, 248)
    #: For a disabled button, and for a value beside a label.
    dim: tuple[int, ...] = (138, 147, 172)
    panel: tuple[int, ...] = (17, 20, 33, 240)
    button: tuple[int, ...] = (39, 45, 68)
    hover: tuple[int, ...] = (62, 72, 108)
    #: For the title, the focus and a button that is pressed.
    accent: tuple[int, ...] = (255, 205, 84)

    def __post_init__(self) -> None:
        Text("", font=self.font)  # which checks it
        check_numbers(self, "size", least=1)
        for name in "text", "dim", "panel", "button", "hover", "accent":
            rgba(self, name)
