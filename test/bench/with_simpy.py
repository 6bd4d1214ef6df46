"""The five benchmark models in SimPy. Takes and prints what yardstick.cpp does.

usage: with_simpy.py mm1|mmc|tandem|hold|barber SIZE
"""

import random
import sys
from typing import Callable, Iterator

import simpy

Draw = Callable[[], float]
Process = Iterator[simpy.Event]


class Line:
    """Stations in series. The statistics are those of the last."""

    def __init__(self, stations: int, servers: int, gap: Draw, service: Draw, customers: int = 0):
        self.env = simpy.Environment()
        self.stations = [simpy.Resource(self.env, servers) for _ in range(stations)]
        self.servers, self.service, self.customers = servers, service, customers
        self.arrivals = self.left = 0
        self.waited = self.worked = 0.0
        self.done = self.env.event()
        self.env.process(self.source(gap))

    def source(self, gap: Draw) -> Process:
        while True:
            yield self.env.timeout(gap())
            self.arrivals += 1
            self.env.process(self.customer())

    def customer(self) -> Process:
        for station in self.stations:
            joined = self.env.now
            with station.request() as turn:
                yield turn
                began = self.env.now
                yield self.env.timeout(self.service())
        self.waited += began - joined
        self.worked += self.env.now - began
        self.left += 1
        if self.left == self.customers:
            self.done.succeed()


def line(stations: int, servers: int, rate: float, customers: int) -> None:
    gap, service = lambda: random.expovariate(rate), lambda: random.expovariate(1)
    model = Line(stations, servers, gap, service, customers)
    model.env.run(model.done)
    clock = model.env.now
    print("queue", model.waited / clock, "utilisation", model.worked / clock / servers)


def hold(delays: int) -> None:
    env = simpy.Environment()
    done = env.event()

    def entity() -> Process:
        nonlocal delays
        while True:
            yield env.timeout(random.expovariate(1))
            delays -= 1
            if delays == 0:
                done.succeed()

    for _ in range(100_000):
        env.process(entity())
    env.run(done)
    print("clock", env.now)


def barber(days: int) -> None:
    arrivals = 0
    for _ in range(days):
        day = Line(1, 1, lambda: random.uniform(12, 24), lambda: random.uniform(12, 20))
        day.env.run(480)
        arrivals += day.arrivals
    print("arrivals", arrivals / days)


MODELS: dict[str, Callable[[int], None]] = {
    "mm1": lambda size: line(1, 1, 0.9, size),
    "mmc": lambda size: line(1, 100, 90, size),
    "tandem": lambda size: line(10, 1, 0.8, size),
    "hold": hold,
    "barber": barber,
}

if __name__ == "__main__":
    random.seed(1)
    MODELS[sys.argv[1]](int(sys.argv[2]))
