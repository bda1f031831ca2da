"""What a player reads for a key or a button. One with no word here, such as "f5", stays so."""

import re

from mien.errors import translatable
from mien.scene.words import Words

_WORDS = {
    translatable("up"),
    translatable("down"),
    translatable("left"),
    translatable("right"),
    translatable("space"),
    translatable("enter"),
    translatable("escape"),
    translatable("tab"),
    translatable("backspace"),
    translatable("delete"),
    translatable("insert"),
    translatable("home"),
    translatable("end"),
    translatable("pageup"),
    translatable("pagedown"),
    translatable("shift"),
    translatable("lshift"),
    translatable("rshift"),
    translatable("ctrl"),
    translatable("lctrl"),
    translatable("rctrl"),
    translatable("comma"),
    translatable("period"),
    translatable("mouse left"),
    translatable("mouse middle"),
    translatable("mouse right"),
    translatable("mouse wheel up"),
    translatable("mouse wheel down"),
    translatable("dpad up"),
    translatable("dpad down"),
    translatable("dpad left"),
    translatable("dpad right"),
    translatable("leftstick"),
    translatable("leftstick up"),
    translatable("leftstick down"),
    translatable("leftstick left"),
    translatable("leftstick right"),
    translatable("rightstick"),
    translatable("rightstick up"),
    translatable("rightstick down"),
    translatable("rightstick left"),
    translatable("rightstick right"),
    translatable("leftshoulder"),
    translatable("rightshoulder"),
    translatable("lefttrigger"),
    translatable("righttrigger"),
}


def key_label(name: str, words: Words) -> str:
    if pad := re.fullmatch(r"pad(\d?) (.+)", name):
        number, button = pad[1], key_label(pad[2], words)
        if number:
            return words.say("pad{number} {button}", number=number, button=button)
        return words.say("pad {button}", button=button)
    return "+".join(words.translate(it) if it in _WORDS else it for it in name.split("+"))
