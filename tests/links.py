"""A network in memory, which delays, loses, repeats and reorders."""

from random import Random
from types import SimpleNamespace


class Network:
    def __init__(self, seed=0, delay=0, jitter=0, loss=0.0, repeats=0.0):
        """Times are in frames. Call `tick` once a frame."""
        self.random, self.now, self.flying, self.sent = Random(seed), 0, [], 0
        self.delay, self.jitter, self.loss, self.repeats = delay, jitter, loss, repeats

    def tick(self):
        self.now += 1

    def link(self, own):
        def send(player, data):
            self.sent += len(data)
            for _ in range(1 + (self.random.random() < self.repeats)):
                if self.random.random() >= self.loss:
                    due = self.now + self.delay + self.random.randint(0, self.jitter)
                    self.flying.append((due, own, player, data))

        def receive():
            come = [it for it in self.flying if it[2] == own and it[0] <= self.now]
            self.flying = [it for it in self.flying if it[2] != own or it[0] > self.now]
            return [(sender, data) for _, sender, _, data in sorted(come, key=lambda it: it[0])]

        return SimpleNamespace(send=send, receive=receive)
