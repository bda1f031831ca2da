"""A view's part in a match: it feeds the session, and says what that is waiting for."""

from collections.abc import Iterator
from contextlib import contextmanager

from mien.arcade.input.controls import Controls
from mien.arcade.input.feeding import Feeder, Presses
from mien.errors import MienError, log
from mien.net import Left, Session
from mien.net.endings import Ending, NetError
from mien.scene.words import Words
from mien.world import World, clear_inputs, internals


class Netplay:
    def __init__(self, session: Session, world: World, screens: World | None) -> None:
        if not isinstance(session, Session) or session.world is not world:
            raise MienError("A view's session is what host() or join() returned for its world.")
        self.session, self._screens, self._feeder = session, screens, Feeder()
        self._restores = 0
        self._has_ended = False
        self._words = Words.of(world)

    def tick(self, controls: Controls, chosen: str | None, for_screens: set[str]) -> None:
        """The match goes on whatever the screens do.

        `chosen` is the action of a press that the level's menu has already sent, for the screens.
        The match does not hear the actions `for_screens`, such as a lobby's "started".
        """
        session = self.session
        _, now = controls.take_presses()
        is_bound = any("mouse" in name for names in controls.bindings.values() for name in names)
        pointer = now.mouse.pointer if is_bound or session.sends_pointer else None
        was_on = not session.ended
        held = {action: it for action, it in now.down.items() if action not in for_screens}
        pressed, clicks, drags = now.pressed - for_screens, now.mouse.clicks, now.mouse.drags
        try:
            session.step(held, pressed=pressed, clicks=clicks, drags=drags, pointer=pointer)
        except NetError as error:  # which the notice then shows
            log.error("%s", error)
        self.let_go()
        if chosen:
            now = now._replace(down={**now.down, chosen: 1}, pressed=now.pressed | {chosen})
        if screens := self._screens:
            if was_on and session.ended and session.left:
                screens.send(screens.resources, Left(session.left))
            self._step_screens(screens, now)

    def let_go(self) -> None:
        """Once the match has ended, no key stays held in the level."""
        if self.session.ended and not self._has_ended and not internals(self.session.world).match:
            self._has_ended = True
            clear_inputs(self.session.world)

    def _step_screens(self, screens: World, now: Presses) -> None:
        self._feeder.feed([screens], {1: now}, screens)
        with self._on_true_ticks(screens):
            screens.step()
        self.session.redo_guesses()

    @contextmanager
    def _on_true_ticks(self, screens: World) -> Iterator[None]:
        """The screens cannot step a level that is in a match, or that was waiting for one."""
        session, level = self.session, internals(self.session.world)
        level.ignores_steps = not (session.ended and session.has_begun)
        internals(screens).undo_guesses = session.undo_guesses
        try:
            yield
        finally:
            level.ignores_steps, internals(screens).undo_guesses = False, None

    def has_rolled_back(self) -> bool:
        """Whether the world has been rolled back since this was last asked."""
        before, match = self._restores, internals(self.session.world).match
        self._restores = match.restores if match else before
        return self._restores != before

    def notice(self, tells_ending: bool = True) -> str:
        session, words = self.session, self._words
        if session.ended:
            reason = translated(session.ended, words)
            return words.say("The match is over. {reason}", reason=reason) * tells_ending
        if not session.waiting_for:
            return ""
        lines = [waiting_for(session.waiting_for, words)]
        if session.code and not session.has_begun:
            lines.append(
                words.say("Port {port}     Code {code}", port=session.port, code=session.code)
            )
            lines += [translated(session.refused, words)] if session.refused else []
        return "\n".join(lines)


def waiting_for(players: list[int], words: Words) -> str:
    *others, last = map(str, players)
    if others:
        return words.say(
            "Waiting for players {others} and {last}", others=", ".join(others), last=last
        )
    return words.say("Waiting for player {number}", number=last)


def translated(reason: object, words: Words) -> str:
    """Any but an `Ending` is an error, which is shown as it is."""
    if isinstance(reason, Ending) and reason.fields:
        return words.say(reason.text, **reason.fields)
    return words.translate(str(reason))
