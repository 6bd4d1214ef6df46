"""Models of other shapes than the five benchmarks, each in a small and a large size."""

import random
from typing import Callable

TIMER = "GENERATE {0}\nTERMINATE 1\nSTART 1\n"


def computed_entities(n: int) -> str:
    return f"""GENERATE (Exponential(1,0,1.25/{n}))
ASSIGN At,(DUniform(1,1,{n}))
QUEUE P$At
SEIZE P$At
DEPART P$At
ADVANCE (Exponential(2,0,1))
RELEASE P$At
TERMINATE 1
START 1000000
"""


def priorities(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again PRIORITY (DUniform(1,1,{n}))
SEIZE Server
ADVANCE (Exponential(2,0,1))
RELEASE Server
TRANSFER ,Again
""" + TIMER.format(1_000_000)


def preemption(n: int) -> str:
    return f"""GENERATE ,,,{n}
Work SEIZE XN1
ADVANCE (Exponential(1,0,{n}))
RELEASE XN1
TRANSFER ,Work
GENERATE (Exponential(2,0,1)),,,,1
ASSIGN At,(DUniform(1,1,{n}))
PREEMPT P$At,PR
ADVANCE (Exponential(2,0,0.5))
RETURN P$At
TERMINATE 1
START 500000
"""


def gated(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again GATE NU Server
SEIZE Server
ADVANCE (Exponential(1,0,1))
RELEASE Server
ADVANCE (Exponential(1,0,1))
TRANSFER ,Again
""" + TIMER.format(1_000_000)


def tickets(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again ASSIGN Ticket,X$Issued
SAVEVALUE Issued+,1
TEST E X$Serving,P$Ticket
ADVANCE (Exponential(1,0,1))
SAVEVALUE Serving+,1
TRANSFER ,Again
""" + TIMER.format(1_000_000)


def stock(n: int) -> str:
    """The waiters' needs are in no order, so every delivery must try about half of them."""
    return f"""GENERATE ,,,{n}
Again ASSIGN Need,(Uniform(1,1,2))
TEST GE X$Stock,P$Need
SAVEVALUE Stock-,P$Need
ADVANCE 0.1
TRANSFER ,Again
GENERATE 1
SAVEVALUE Stock,2
TERMINATE 1
START {2_000_000 // n}
"""


def reneging(n: int) -> str:
    return f"""GENERATE (Exponential(1,0,0.5))
ASSIGN Who,XN1
SPLIT 1,Timer
SEIZE Server
TRANSFER ,Serve
Timer ADVANCE {n / 2}
DISPLACE P$Who,Gone,,Gone
Gone TERMINATE
Serve RELEASE Server
TERMINATE
GENERATE ,,,1
Work SEIZE Server
ADVANCE (Exponential(2,0,{20 * n}))
RELEASE Server
TRANSFER ,Work
""" + TIMER.format(300_000)


def sorted_chain(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again ASSIGN Due,(AC1+Exponential(1,0,{n}))
LINK Jobs,P$Due
GENERATE 1
UNLINK Jobs,Again,1
TERMINATE 1
START 1000000
"""


def families(n: int) -> str:
    return f"""GENERATE (Exponential(1,0,1))
SPLIT {n}
ADVANCE (Exponential(2,0,2))
ASSEMBLE {n + 1}
TERMINATE 1
START {2_000_000 // n}
"""


def ties(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again ADVANCE (DUniform(1,1,5))
TRANSFER ,Again
""" + TIMER.format(6_000_000 // n)


def selection(n: int) -> str:
    return f"""GENERATE (Exponential(1,0,1.1/{n}))
SELECT MIN At,1,{n},,Q
QUEUE P$At
SEIZE P$At
ADVANCE (Exponential(2,0,1))
RELEASE P$At
DEPART P$At
TERMINATE 1
START 500000
"""


def functions(n: int) -> str:
    points = "/".join(f"{i / n},{(i / n) ** 2}" for i in range(n + 1))
    return f"""Gap FUNCTION RN1,C{n + 1}
{points}
Stay TABLE M1,0,1,50
GENERATE 4,FN$Gap
SEIZE Server
ADVANCE 3,FN$Gap
RELEASE Server
TABULATE Stay
TERMINATE 1
START 1000000
"""


def procedures(n: int) -> str:
    return f"""PROCEDURE Erlang(Stages) BEGIN
  TEMPORARY Total;
  Total = 0;
  WHILE (Stages > 0) DO BEGIN Total = Total + Exponential(2,0,1/{n}); Stages = Stages - 1; END;
  RETURN Total;
END;
GENERATE (Exponential(1,0,1.25))
SEIZE Server
ADVANCE (Erlang({n}))
RELEASE Server
TERMINATE 1
START 1000000
"""


def long_line(n: int) -> str:
    station = "QUEUE L{0}\nSEIZE S_{0}\nDEPART L{0}\nADVANCE (Exponential(2,0,1))\nRELEASE S_{0}\n"
    body = "".join(station.format(i) for i in range(n // 5))
    return f"GENERATE (Exponential(1,0,1.25))\n{body}TERMINATE 1\nSTART {10_000_000 // n}\n"


def varied(n: int) -> str:
    """A line of stations that are seldom alike, and so share little code."""
    dice = random.Random(1)
    extras = [
        "ASSIGN {n},(P{m}+{x})", "SAVEVALUE Sum{i}+,P{n}", "MARK {n}", "TABULATE Stay",
        "TEST L Q$L{i},{x}0,Out{i}", "TRANSFER 0.{x},,Out{i}", "LOGIC I Flag{i}",
    ]
    times = ["1,0.{x}", "(Exponential(2,0,0.{x}))", "(Uniform(2,0.1,1.{x}))", "0.{x}", "0.{x},FN$Part"]
    lines = ["Part FUNCTION RN1,D2", "0.5,0.5/1,1", "Stay TABLE M1,0,10,20"]
    lines += ["GENERATE (Exponential(1,0,1.3))", "ASSIGN 1,1", "ASSIGN 2,1", "ASSIGN 3,1"]
    for i in range(n):
        if len(lines) >= n:
            break
        station = dice.sample(extras, dice.randint(1, 3)) + ["QUEUE L{i}", "SEIZE S_{i}"]
        station += ["DEPART L{i}", "ADVANCE " + dice.choice(times), "RELEASE S_{i}"]
        station += dice.sample(extras[:4], dice.randint(0, 2)) + ["Out{i} ASSIGN 1,{x}"]
        lines += [
            line.format(i=i, n=dice.randint(1, 3), m=dice.randint(1, 3), x=dice.randint(1, 9))
            for line in station
        ]
    return "\n".join(lines) + f"\nTERMINATE 1\nSTART {10_000_000 // n}\n"


def pending(n: int) -> str:
    return f"""GENERATE ,,,{n}
Again ADVANCE (Exponential(1,0,1))
TRANSFER ,Again
""" + TIMER.format(max(2, 5_000_000 // n))


def waiting(n: int) -> str:
    return f"""GENERATE 1,,,{n}
QUEUE Line
SEIZE Server
DEPART Line
ADVANCE 1e9
RELEASE Server
TERMINATE
""" + TIMER.format(n + 1)


# By name: the model, what its size counts, and the two sizes.
SHAPES: dict[str, tuple[Callable[[int], str], str, tuple[int, int]]] = {
    "computed": (computed_entities, "facilities", (4, 1000)),
    "priorities": (priorities, "priorities", (4, 1000)),
    "preemption": (preemption, "facilities", (4, 1000)),
    "gated": (gated, "waiters", (4, 2000)),
    "tickets": (tickets, "waiters", (4, 2000)),
    "stock": (stock, "waiters", (4, 2000)),
    "reneging": (reneging, "waiters", (4, 2000)),
    "chain": (sorted_chain, "members", (4, 5000)),
    "families": (families, "copies", (3, 1000)),
    "ties": (ties, "transactions", (8, 100_000)),
    "select": (selection, "queues", (4, 100)),
    "functions": (functions, "points", (5, 200)),
    "plus": (procedures, "loop turns", (2, 20)),
    "line": (long_line, "blocks", (30, 1000)),
    "varied": (varied, "blocks", (30, 1000)),
}
