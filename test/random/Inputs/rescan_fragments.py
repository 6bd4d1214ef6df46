"""The fragments of GPSS/H and classic GPSS: ties that the order of the scan settles, and their
own blocks and operands."""

import operands as op
from fragments import advance, any_step, fragment, step, use_facility, work
from model import POOL, statement

DATA_FILE, DATA = "NUMBERS.TXT", "3 1 4 1 5\n9 2 6\n" * 4


@fragment("rescan")
@fragment("rescan", "priorities")
def seize_again(m):
    """No time passes while the facility is free, so the owner beats those who wait."""
    facility = op.entity(m, "Fac")
    for last in False, True:
        m.block("SEIZE", facility)
        m.block("ADVANCE", m.between(0, 2))
        m.block("RELEASE", facility)
        if not last and m.chance(0.5):
            m.pick(any_step, lambda m: m.block("BUFFER"))(m)


@fragment("rescan")
@fragment("rescan", "families")
def burst(m):
    """Several who want the same thing at the same instant."""
    start = m.fresh("Rush")
    m.block("SPLIT", m.between(1, 2), start)
    m.place(start)
    if m.has("priorities"):
        m.block("PRIORITY", op.small(m, 0, 2), m.maybe("BU"))
    m.pick(use_facility, mixed_demands)(m)


@fragment("rescan")
def mixed_demands(m):
    """Gives units back one lot at a time, so that a small demand can pass a large one."""
    storage, extra = op.entity(m, "Store"), m.pick("(XN1@2)", "(XN1@3)", 1)
    m.block("ENTER", storage, f"({extra}+1)")
    work(m)
    m.block("LEAVE", storage)
    if m.chance(0.5):
        advance(m)
    m.block("LEAVE", storage, extra)


@step("rescan")
def typed_cells(m):
    """Cells of one number and different types must stay apart."""
    # Above the parameters that other fragments rely on.
    number, source, target = 40 + m.between(1, 2), m.pick(*"BHFL"), m.pick(*"BHFL")
    m.block("ASSIGN", f"{number}{m.pick('', '+')}", m.pick(op.small(m, 1, 9), "M1"), f"P{source}")
    m.block("SAVEVALUE", f"{number}{m.pick('', '+', '-')}", f"P{source}{number}", f"X{target}")


@fragment("classic")
def seize_with_queue(m):
    facility = op.entity(m, "Fac")
    m.block("SEIZE", facility, "Q")
    work(m)
    m.block("RELEASE", facility)


@fragment("classic")
def seize_if_free(m):
    facility = m.private_entity("Fac")
    m.block("SEIZE", facility, "L")
    work(m)
    m.block("RELEASE", facility)


def ampervariable(m):
    verb, name = m.pick(("INTEGER", "&N"), ("REAL", "&R"), ("REAL", "&V"))
    size = f"({POOL})" if name == "&V" else ""
    m.declarations[name] = statement("", verb, [name + size])
    return f"{name}({op.small(m, 1, POOL)})" if size else name


@step("h")
@step("h", "variables")
def let(m):
    m.block("BLET", f"{ampervariable(m)}={ampervariable(m)}/2+{op.small(m, 0, 9)}")
    m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}+", ampervariable(m))


@step("h")
def print_picture(m):
    m.block("BPUTPIC", f"(XN1,AC1,{ampervariable(m)})\n  **** at ****.** has ***.*")


@step("h", "tracing")
def read_number(m):
    end = m.fresh("Dry")
    m.declarations["Data"] = statement("Data", "FILEDEF", [f"'{DATA_FILE}'"])
    m.block("BGETLIST", "FILE=Data", f"END={end}", f"({ampervariable(m)})")
    m.place(end)
