"""For pytest suites: a measurement of a given time."""


class Clock:
    spent = 0

    def id(self):
        return "scripted"

    def start(self):
        self.spent = 0

    def stop(self):
        return self.spent


def take(perf, us, **options):
    clock = Clock()

    def body():
        clock.spent += us / 1e6

    perf.host.hot(body, timer=clock, samples=5, **options)
