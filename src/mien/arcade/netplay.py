"""A view's part in a match: it feeds the session, and says what that is waiting for."""

from mien.arcade.input.controls import Controls
from mien.arcade.input.feeding import Feeder
from mien.errors import MienError, log, translatable
from mien.net import Left, Session
from mien.net.endings import NetError
from mien.net.session import TIMEOUT
from mien.scene.words import Words
from mien.world import World, internals

_ENDINGS = (
    translatable("You have left."),
    translatable("Player {number} has left."),
    translatable("Player {number} has been silent for {seconds} seconds."),
)


class Netplay:
    def __init__(self, session: Session, world: World, screens: World | None) -> None:
        if not isinstance(session, Session) or session.world is not world:
            raise MienError("session= takes what host() or join() returned for the view's world.")
        self._session, self._screens, self._feeder = session, screens, Feeder()
        self._restores = 0
        self._words = Words.of(world)

    def tick(self, controls: Controls, chosen: str | None) -> None:
        """The match goes on whatever the screens do.

        `chosen` is the action of a press that the level's menu has already sent, for the screens.
        """
        session, screens = self._session, self._screens
        _, now = controls.take_presses()
        match = internals(session.world).match
        is_bound = any("mouse" in name for names in controls.bindings.values() for name in names)
        pointer = now.mouse.pointer if is_bound or session.sends_pointer else None
        try:
            clicks, drags = now.mouse.clicks, now.mouse.drags
            session.step(now.down, pressed=now.pressed, clicks=clicks, drags=drags, pointer=pointer)
        except NetError as error:  # which the notice then shows
            log.error("%s", error)
        if screens:
            if match and session.left:
                screens.send(screens.resources, Left(session.left))
            if chosen:
                now = now._replace(down={**now.down, chosen: 1}, pressed=now.pressed | {chosen})
            self._feeder.feed([screens], {1: now}, screens)
            internals(session.world).ignores_steps = bool(match)
            screens.step()
            internals(session.world).ignores_steps = False

    def has_rolled_back(self) -> bool:
        """Whether the world has been rolled back since this was last asked."""
        before, match = self._restores, internals(self._session.world).match
        self._restores = match.restores if match else before
        return self._restores != before

    def notice(self) -> str:
        session, say = self._session, self._words.say
        if session.ended:
            return say("The match is over. {reason}", reason=self._reason(session.ended))
        if not session.waiting_for:
            return ""
        *others, last = map(str, session.waiting_for)
        if others:
            lines = [
                say("Waiting for players {others} and {last}", others=", ".join(others), last=last)
            ]
        else:
            lines = [say("Waiting for player {number}", number=last)]
        if session.code:
            lines.append(say("Port {port}     Code {code}", port=session.port, code=session.code))
        return "\n".join(lines)

    def _reason(self, ended: str) -> str:
        """A session says why in English. Any other ending is an error, which is shown as it is."""
        fields = {"number": self._session.left, "seconds": TIMEOUT}
        for ending in _ENDINGS:
            if ending.format_map(fields) == ended:
                return self._words.say(ending, **fields)
        return ended
