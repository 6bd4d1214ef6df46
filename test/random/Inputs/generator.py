"""Writes a random valid model for a seed. `generator.py SEED [DIALECT]` prints it."""

import itertools
import re
import sys

import fragments
import operands as op
import rescan_fragments  # noqa: F401 (importing it registers its fragments)
from dialects import DIALECTS
from model import LANE, POOL, Model, statement

FEWEST_BLOCKS, MOST_BLOCKS = 10, 35


def write_flow(m, length, counted):
    m.parameters, m.lane = [], None
    priority = m.pick("", 1, 2, "(RN2@3)") if m.has("priorities") else ""
    if m.blocks and m.chance(0.2):
        m.block("GENERATE", "", "", "", m.between(2, 30 if m.has("crowd") else 6), priority)
    else:
        limit = m.between(20, 60) if m.blocks and m.chance(0.3) else ""
        m.block("GENERATE", *op.delay(m, m.between(3, 7)), m.pick("", "", 5), limit, priority)
    end = len(m.blocks) + length
    if m.has("computed_entities") or m.has("computed_parameters"):
        lane = m.fixed_entity("Par", LANE)
        m.block("ASSIGN", lane, op.small(m, 1, POOL))
        m.lane = lane
    if m.has("crowd") and not m.has("few_events") and m.chance(0.7):
        fragments.advance(m)
    while len(m.blocks) < end:
        fragments.any_fragment(m)
    m.block("TERMINATE", 1 if counted else "")


def write_blocks(m):
    """Returns a termination count that makes a run of a few thousand block entries."""
    counted, flows = m.chance(0.5), m.pick(1, 1, 2, 2, 3)
    length = m.between(10, 26) // flows
    for _ in range(flows):
        write_flow(m, length, counted)
    for write in m.controllers:
        m.parameters, m.lane = [], None
        write()
        m.block("TERMINATE")
    m.has_timer = m.may_jam or not counted
    if m.has_timer:
        m.block("GENERATE", 10)
        m.block("TERMINATE", 1)
    return m.between(40, 120) if counted else m.between(20, 60)


def write_watchdog(m):
    """Ends a run in which newcomers overtake for ever those who are further on."""
    first_come_first_served = m.has("few_events") and not m.has("priorities")
    if not m.has_timer and not first_come_first_served:
        m.block("GENERATE", 3000)
        m.block("TERMINATE", 1000)


def initial(m):
    kind, sna_class = m.pick(("Cell", "X"), ("Flag", "LS"))
    target = m.fixed_entity(kind, m.between(1, POOL)).sna(sna_class)
    if m.has("matrices") and m.chance(0.5):
        matrix = m.fixed_entity("Grid", m.between(1, POOL), op.definer(m, "Grid"))
        target = f"{matrix.sna('MX')}({m.between(1, POOL)},{m.between(1, POOL)})"
    if m.has("rescan") and target.startswith("LS"):
        return statement("", "INITIAL", [target])
    return statement("", "INITIAL", [target, m.between(0, 5)])


def between_runs(m):
    change = m.pick("", "RESET", "RESET", "CLEAR", "CLEAR OFF" if m.has("world") else "CLEAR")
    commands = [change] if change else []
    if change == "CLEAR OFF":
        # Numbers start again, so an old one could get the timer's transaction displaced.
        commands += [statement("", "INITIAL", [c.sna("X"), 0]) for c in m.transaction_cells]
    # A new storage would not hold the units that transactions are about to give back.
    labels = [k for k in m.definers if change.startswith("CLEAR") or not k.startswith("Store")]
    for _ in range(m.between(0, 2) if labels else 0):
        commands.append(m.definition(m.pick(*labels)))
    if m.chance(0.2):
        commands.append(f"RMULT {m.between(1, 9999)},{m.between(1, 9999)}")
    if m.chance(0.2):
        commands.append(initial(m))
    return commands


def write_commands(m, count):
    commands = [initial(m) for _ in range(m.pick(0, 0, 1, 2))]
    for _ in range(m.pick(0, 0, 1, 1, 2)):
        commands.append(f"START {m.between(5, count)}{m.pick('', '', ',NP')}")
        commands += between_runs(m)
    if m.has("world") and m.has("block_counts") and m.chance(0.3):
        commands.append(f"SHOW N{m.between(1, FEWEST_BLOCKS)}")
    start = f"START {count},,,1"
    if m.has("rescan"):
        # What starts in the first column is a label.
        unlabelled = re.compile(r"[A-Z]+( \S|$)").match
        return [statement("", c, []) if unlabelled(c) else c for c in [*commands, start]]
    if not m.has("stepping") or m.chance(0.5):
        return commands + [start]
    if m.chance(0.5):
        return commands + [f"STEP {m.between(1, 200)}", "REPORT", start]
    stop = f"STOP ,{m.between(2, FEWEST_BLOCKS)}"
    return commands + [stop, start, "REPORT", stop + ",OFF", "CONTINUE"]


def generate(seed, dialect="world"):
    family = "" if dialect == "world" else f"{dialect}/"
    for attempt in itertools.count():
        m = Model(f"{family}{seed}/{attempt}", DIALECTS[dialect])
        count = write_blocks(m)
        if FEWEST_BLOCKS <= len(m.blocks) <= MOST_BLOCKS:
            write_watchdog(m)
            features = " ".join(sorted(m.features - m.dialect.traits))
            mark, width = (";", 200) if m.has("world") else ("*", 130)
            heading = f"{mark} Seed {seed}: {features}"[:width]
            return heading + "\n" + m.text(write_commands(m, count))


if __name__ == "__main__":
    sys.stdout.write(generate(int(sys.argv[1]), *sys.argv[2:]))
