"""Why a match is over, in words that a view can translate."""

from typing import Self

from mien.errors import MienError, translatable

YOU_LEFT = translatable("You have left.")
LEFT = translatable("Player {number} has left.")
SILENT = translatable("Player {number} has been silent for {seconds} seconds.")
UNHEARD = translatable("Player {number} has heard nothing from this computer for too long.")
DIFFERENT = translatable("Player {number} has a different game. What differs is {what}.")
DESYNC = translatable("Player {number}'s world is no longer the same as this one.")
FULL = translatable("The game at {address} is full.")
NO_COMPUTER = translatable("There is no computer at the address {address}: {error}.")
NO_ANSWER = translatable(
    "{address} has not answered in {seconds} seconds. Check the address, the code, and the host's "
    "firewall. Across the internet, the host must forward that UDP port."
)
CANNOT_SEND = translatable(
    "This computer cannot send to {address}: {error}. Check its firewall, and on a Mac, allow the "
    "game under Local Network in the privacy settings."
)


class Ending(str):
    """The sentence in English. It keeps the `text` and the `fields` that it was made from."""

    text: str
    fields: dict[str, object]

    def __new__(cls, text: str, /, **fields: object) -> Self:
        ending = super().__new__(cls, text.format_map(fields) if fields else text)
        ending.text, ending.fields = text, fields
        return ending


class NetError(MienError):
    """The match cannot go on, through no error in the game's own code."""


class Refused(NetError):
    """A host has turned away a guest who has another game. The host goes on waiting."""
