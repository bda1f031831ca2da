"""One object a guard, with all its fields at all times: by hand, and with two libraries."""

from game import SLEEP, SPAN, START, values_at_start

FIELDS = ["state", "x", "steps", "chased", "effort", "frames", "reach", "speed", "due"]


class Guards:
    def __init__(self, roster):
        self.now, self.guards = START, []
        for state, age in roster:
            guard = self.Guard()
            guard.state, guard.speed = state, 1.5
            guard.due = START - age + (SLEEP if state == "sleep" else SPAN)
            for name, value in zip(FIELDS[1:], values_at_start(state, age)):
                setattr(guard, name, value)
            self.guards.append(guard)

    def result(self):
        return [tuple(getattr(guard, name) for name in FIELDS[:7]) for guard in self.guards]


class IfElif(Guards):
    class Guard:
        __slots__ = FIELDS

    def tick(self):
        self.now = now = self.now + 1
        for guard in self.guards:
            state = guard.state
            if state == "patrol":
                guard.x += guard.speed
                guard.steps += 1
                if guard.steps % SPAN == 0:
                    guard.state = "chase"
            elif state == "chase":
                guard.x += guard.speed
                guard.chased += 1
                guard.effort += guard.speed
                if guard.chased % SPAN == 0:
                    guard.state, guard.due = "attack", now + SPAN
            elif state == "attack":
                guard.frames += 1
                guard.reach += 0.5
                if guard.due <= now:
                    guard.state = "patrol"
            elif guard.due <= now:
                guard.state = "patrol"


class Modelled(Guards):
    """The machine holds the conditions, and is asked to advance each tick.

    Neither library has timers that follow a game's clock, so the loop checks those itself.
    """

    class Guard:
        def spots(self):
            return self.steps % SPAN == 0

        def catches(self):
            return self.chased % SPAN == 0

    def tick(self):
        self.now = now = self.now + 1
        for guard in self.guards:
            state = guard.state
            if state == "patrol":
                guard.x += guard.speed
                guard.steps += 1
                guard.advance()
            elif state == "chase":
                guard.x += guard.speed
                guard.chased += 1
                guard.effort += guard.speed
                guard.due = now + SPAN
                guard.advance()
            elif state == "attack":
                guard.frames += 1
                guard.reach += 0.5
                if guard.due <= now:
                    guard.advance()
            elif guard.due <= now:
                guard.advance()


class Transitions(Modelled):
    def __init__(self, roster):
        from transitions import Machine

        super().__init__(roster)
        machine = Machine(None, ["patrol", "chase", "attack", "sleep"], auto_transitions=False)
        machine.add_transition("advance", "patrol", "chase", conditions="spots")
        machine.add_transition("advance", "chase", "attack", conditions="catches")
        machine.add_transition("advance", ["attack", "sleep"], "patrol")
        for guard in self.guards:
            machine.add_model(guard, guard.state)
            machine.models.clear()  # add_model searches this list, which makes set-up quadratic


class TransitionsByHand(Transitions):
    """The quickest way to use it: the loop tries the conditions, and calls it only for a change."""

    def tick(self):
        self.now = now = self.now + 1
        for guard in self.guards:
            state = guard.state
            if state == "patrol":
                guard.x += guard.speed
                guard.steps += 1
                if guard.steps % SPAN == 0:
                    guard.advance()
            elif state == "chase":
                guard.x += guard.speed
                guard.chased += 1
                guard.effort += guard.speed
                if guard.chased % SPAN == 0:
                    guard.due = now + SPAN
                    guard.advance()
            elif state == "attack":
                guard.frames += 1
                guard.reach += 0.5
                if guard.due <= now:
                    guard.advance()
            elif guard.due <= now:
                guard.advance()


class PythonStatemachine(Modelled):
    def __init__(self, roster):
        from statemachine import State, StateChart

        class Mind(StateChart):
            sleep, patrol, chase, attack = State(initial=True), State(), State(), State()
            advance = (
                patrol.to(chase, cond="spots")
                | chase.to(attack, cond="catches")
                | attack.to(patrol)
                | sleep.to(patrol)
            )

        super().__init__(roster)
        for guard in self.guards:
            guard.advance = Mind(guard).advance
