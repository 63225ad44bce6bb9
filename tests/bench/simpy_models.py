"""The models of baseline.c as a SimPy user would write them. Usage: simpy_models.py MODEL UNTIL"""
import random
import sys
from collections.abc import Generator

import simpy

Process = Generator[simpy.Event, None, None]


class Model:
    def __init__(self) -> None:
        self.clock = simpy.Environment()
        self.count = 0
        self.total = 0.0

    def observe(self, value: float) -> None:
        self.count += 1
        self.total += value

    def wait(self, mean: float) -> simpy.Event:
        return self.clock.timeout(random.expovariate(1 / mean))

    def use(self, server: simpy.Resource, mean: float) -> Process:
        with server.request() as turn:
            yield turn
            yield self.wait(mean)

    def visit(self, servers: list[simpy.Resource]) -> Process:
        born = self.clock.now
        for server in servers:
            yield from self.use(server, 1)
        self.observe(self.clock.now - born)

    def arrive(self, stations: int, load: float) -> Process:
        servers = [simpy.Resource(self.clock) for _ in range(stations)]
        while True:
            yield self.wait(1 / load)
            self.clock.process(self.visit(servers))

    def cycle(self, servers: list[simpy.Resource]) -> Process:
        while True:
            yield self.wait(5)
            asked = self.clock.now
            yield from self.use(servers[0], 0.05)
            while (choice := random.random()) < 0.9:
                yield from self.use(servers[1], 0.08) if choice < 0.5 else self.use(servers[2], 0.1)
                yield from self.use(servers[0], 0.05)
            self.observe(self.clock.now - asked)

    def hold(self) -> Process:
        while True:
            entered = self.clock.now
            yield self.wait(1)
            self.observe(self.clock.now - entered)


def main(name: str, until: float) -> None:
    random.seed(1)
    model = Model()
    servers = [simpy.Resource(model.clock) for _ in range(3)]
    if name == "central":
        processes = [model.cycle(servers) for _ in range(20)]
    elif name == "hold":
        processes = [model.hold() for _ in range(100000)]
    else:
        processes = [model.arrive(1, 0.9) if name == "mm1" else model.arrive(10, 0.8)]
    for process in processes:
        model.clock.process(process)
    model.clock.run(until)
    print(model.count, model.total / model.count)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
