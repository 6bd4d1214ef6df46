"""Prints a random model in which crowds wait: at tests and gates, in nested queues, on user chains.

The general generator mixes so many features that little can be proved of its models. These keep to
what the passes for waiting specialise, with a few lapses that must turn those passes away.

usage: crowds.py SEED [DIALECT]
"""

import random
import sys


class Crowd:
    def __init__(self, seed, dialect):
        self.dice = random.Random(seed)
        self.dialect = dialect
        self.lines = []
        self.labels = 0
        self.whole = self.dice.random() < 0.6 or dialect == "classic"
        self.priorities = self.dice.choice([[0], [0], [0, 1], [0, 1, 2, 5]])
        self.displaces = dialect == "world" and self.dice.random() < 0.3
        # Few conditions, so that several blocks wait for the same one.
        self.conditions = [self.condition() for _ in range(self.dice.randint(1, 3))]

    def add(self, verb, operands="", label=""):
        self.lines.append(f"{label:8}{verb:11}{operands}")

    def label(self):
        self.labels += 1
        return f"LBL{self.labels}A"

    def time(self, most):
        mean = self.dice.randint(1, most)
        return str(mean) if self.whole and self.dice.random() < 0.6 else f"{mean + 1},{mean}"

    def condition(self):
        pick, relation = self.dice.choice, self.dice.choice(["E", "NE", "L", "LE", "G", "GE"])
        shared = pick(["X1", "X1", "X2", "Q1", "S$BAY", "V$SUM", "X*2"])
        own = pick(["P1", "P1", "P2", "PR", "1", "3", "X2", "V$MIX"])
        return pick([
            (f"TEST {relation}", f"{shared},{own}"),
            (f"TEST {relation}", f"{own},{shared}"),
            (f"TEST {relation}", f"{shared},{own}"),
            ("TEST GE", "AC1,P3"),
            (f"GATE {pick(['LS', 'LR'])}", pick(["1", "2", "P2"])),
            ("GATE NU", pick(["1", "2"])),
            ("GATE SNF", "BAY"),
        ])

    def change(self):
        pick = self.dice.choice
        self.add(*pick([
            ("SAVEVALUE", f"{pick('12')}{pick('+-')},1"),
            ("SAVEVALUE", f"{pick('12')},{pick(['P1', '0', '2', 'V$DIE'])}"),
            (f"LOGIC {pick('SRI')}", pick("12")),
            ("BUFFER",),
            ("DISPLACE", "V$WHO,AGAIN") if self.displaces else ("BUFFER",),
            ("PRIORITY", str(pick(self.priorities))),
        ]))

    def step(self, held):
        roll = self.dice.random()
        if roll < 0.35:
            self.add(*self.dice.choice(self.conditions))
            if self.dice.random() < 0.7:
                self.change()
        elif roll < 0.45:
            self.add("ADVANCE", self.time(4))
        elif roll < 0.5:
            first, second, end = self.label(), self.label(), self.label()
            self.add("TRANSFER", f"BOTH,{first},{second}")
            self.add(*self.dice.choice(self.conditions), first)
            self.add("TRANSFER", f",{end}")
            self.add("ENTER", "BAY", second)
            self.add("ADVANCE", self.time(3))
            self.add("LEAVE", "BAY")
            self.add("ADVANCE", "0", end)
        elif roll < 0.55 and self.unlinked is None:
            self.unlinked = self.label()
            self.add("LINK", f"1,{self.dice.choice(['P1', 'P3', 'FIFO'])}")
            self.add("ADVANCE", "0", self.unlinked)
        elif roll < 0.6:
            self.change()
        else:
            self.hold(held)

    def hold(self, held):
        take, give, entity = self.dice.choice(
            [("QUEUE", "DEPART", n) for n in "1234"]
            + [("SEIZE", "RELEASE", n) for n in "12"]
            + [("ENTER", "LEAVE", "BAY")]
        )
        if (take, entity) in held and (take != "QUEUE" or self.dice.random() < 0.8):
            return
        self.add(take, entity)
        for _ in range(self.dice.randint(0, 2) if len(held) < 4 else 0):
            self.step(held | {(take, entity)})
        if take != "QUEUE":
            self.add("ADVANCE", self.time(3))
        if self.dice.random() < 0.02:
            skipped = self.label()
            self.add("TRANSFER", f".1,,{skipped}")
            self.add(give, entity)
            self.add("ADVANCE", "0", skipped)
        else:
            self.add(give, entity)

    def model(self):
        times = "#" if self.dialect == "world" else "*"
        self.add("STORAGE", str(self.dice.randint(1, 4)), "BAY")
        self.add("VARIABLE", "X1+X2", "SUM")
        self.add("VARIABLE", f"P1{times}2-X2", "MIX")
        self.add("VARIABLE", "RN1@6", "DIE")
        self.add("VARIABLE", "1+RN1@2", "COIN")
        self.add("VARIABLE", f"AC1+{self.dice.choice(['9', 'RN1@20'])}", "DUE")
        self.add("VARIABLE", "XN1@400/20", "RANK")
        self.unlinked = None
        if self.displaces:
            # Displacing its next arrival stops a GENERATE. Nobody displaces an odd number.
            self.add("GENERATE", ",,,1")
            self.add("ADVANCE", "300", "TICK")
            self.add("SPLIT", "1,STOP1")
            self.add("TRANSFER", ",TICK")
            self.add("TERMINATE", "1000", "STOP1")
        for _ in range(self.dice.randint(1, 3)):
            priority = self.dice.choice(self.priorities)
            burst = self.dice.random() < 0.3
            self.add("GENERATE", f",,,30,{priority}" if burst else f"{self.time(4)}")
            self.add("ASSIGN", f"1,{self.dice.choice(['V$DIE', 'V$RANK', '2'])}")
            self.add("ASSIGN", f"2,{self.dice.choice(['V$COIN', '1'])}")
            self.add("ASSIGN", "3,V$DUE")
            for _ in range(self.dice.randint(1, 4)):
                self.step(frozenset())
            self.add("TERMINATE", "1" if self.dice.random() < 0.3 else "")
        self.add("GENERATE", self.time(6))
        self.add("ASSIGN", "1,V$DIE")
        for _ in range(self.dice.randint(1, 4)):
            self.change()
        if self.unlinked:
            which = self.dice.choice(["1", "1", "2", "1,BACK", "1,1"])
            self.add("UNLINK", f"1,{self.unlinked},{which}")
        self.add("TERMINATE", "1")
        if self.displaces:
            self.add("VARIABLE", r"2#((XN1-RN1@20)\2)", "WHO")
            self.add("ASSIGN", "1,V$DIE", "AGAIN")
            self.add("ASSIGN", "2,1")
            self.add("ASSIGN", "3,V$DUE")
            self.add(*self.conditions[0])
            self.add("LINK", "2,FIFO")
        self.add("START", str(self.dice.randint(20, 90)))
        self.add("START", str(self.dice.randint(1, 60)))
        return "\n".join(self.lines) + "\n"


def generate(seed, dialect):
    return Crowd(seed, dialect).model()


if __name__ == "__main__":
    print(generate(int(sys.argv[1]), (sys.argv[2:] or ["world"])[0]), end="")
