"""Well-formed runs of blocks. A transaction leaves one owning nothing that it took there.

A fragment that holds something contains only steps, which never wait for another transaction, so
no two fragments can deadlock. Registering one twice makes it likelier.
"""

import operands as op
from model import KEY, POOL, named, statement

HOLDING_BLOCKS = {"Fac": ("SEIZE", "RELEASE"), "Store": ("ENTER", "LEAVE")}
EXTREMES = ("MIN", "MAX")
STEPS, FRAGMENTS = [], []


def registrar(registry):
    def needing(*features):
        def register(writer):
            registry.append((writer, features))
            return writer

        return register

    return needing


step, fragment = registrar(STEPS), registrar(FRAGMENTS)


def write_one(m, registry):
    allowed = [(writer, needs) for writer, needs in registry if m.features.issuperset(needs)]
    # A model has room for few fragments, so those that show a new feature go first.
    weights = [
        8 if m.unused.intersection(needs) else 1 + len(set(needs) - {"world"})
        for _, needs in allowed
    ]
    [(writer, needs)] = m.random.choices(allowed, weights)
    m.unused.difference_update(needs)
    writer(m)


def any_step(m):
    write_one(m, STEPS)


def any_fragment(m):
    if m.has("few_events"):
        m.pick(use_facility, use_facility, share_delay, choose, save, attribute)(m)
    else:
        write_one(m, FRAGMENTS if m.chance(0.7) else STEPS)


def skippable(m, label):
    with m.branch():
        any_step(m)
    m.place(label)


def stores(m, parameter):
    m.parameters.append(parameter)
    return parameter


def work(m):
    if m.chance(0.3):
        any_step(m)
    m.block("ADVANCE", *op.delay(m, m.between(1, 4)))


def controller(m, write_blocks):
    def write():
        m.block("GENERATE", *op.delay(m, m.between(7, 20)))
        write_blocks()

    m.controllers.append(write)


def key(m):
    """Sets the parameter by which chains and groups sort and search."""
    parameter = m.fixed_entity("Par", KEY)
    m.block("ASSIGN", parameter, op.small(m, 1, 4))
    return stores(m, parameter)


@step()
def advance(m):
    m.block("ADVANCE", *op.delay(m, m.between(60, 120) if m.has("crowd") else m.between(1, 6)))


@step()
def assign(m):
    parameter = m.scratch_parameter()
    modifier = m.maybe(op.function(m)) if m.has("functions") else ""
    m.block("ASSIGN", f"{parameter}{m.pick('', '', '+', '-')}", op.value(m), modifier)
    stores(m, parameter)


@step()
def save(m):
    m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}{m.pick('', '+', '-')}", op.value(m))


@step()
def attribute(m):
    kind = m.pick("MARK", "PLUS" if m.has("world") else "LOGIC", "INDEX", "BUFFER", "LOGIC")
    if kind == "MARK":
        m.block("MARK", stores(m, m.scratch_parameter()) if m.chance(0.6) else "")
    elif kind == "PLUS":
        result = f"({op.expression(m, 2)}@89)"
        m.block("PLUS", result, stores(m, m.scratch_parameter()) if m.chance(0.6) else "")
    elif kind == "INDEX":
        m.block("INDEX", m.pick(*m.parameters) if m.parameters else key(m), m.between(1, 5))
    elif kind == "LOGIC":
        m.block(f"LOGIC {m.pick(*'SRI')}", op.entity(m, "Flag"))
    else:
        m.block("BUFFER")


@step("priorities")
def prioritise(m):
    m.block("PRIORITY", op.small(m, -1, 3), m.maybe("BU"))


@step("matrices")
def store_element(m):
    target = f"{op.entity(m, 'Grid')}{m.pick('', '+', '-')}"
    m.block("MSAVEVALUE", target, op.small(m, 1, POOL), op.index(m), op.value(m))


@step("matrices", "procedures")
def store_element_in_procedure(m):
    number = m.between(1, POOL)
    name, matrix = m.fresh("Put"), f"Grid_{number}"
    m.fixed_entity("Grid", number, op.definer(m, "Grid"))
    m.definitions[name] = f"PROCEDURE {name}(Row) {matrix}[Row,1] = {matrix}[1,Row]/2+AC1;"
    m.block("PLUS", f"({name}({op.small(m, 1, POOL)}))")


@step("tables")
def tabulate(m):
    m.block("TABULATE", op.entity(m, "Tab"), m.maybe(op.small(m, 1, 3)))


@step("strings")
def save_text(m):
    form = m.pick('"pallet"', '(Catenate("7",{}))', '(Left("12345",{}))', "(DataType({}))")
    m.block("SAVEVALUE", op.entity(m, "Cell"), form.format(op.small(m, 0, 4)))


@step("procedures")
def query(m):
    name = m.fresh("Peek")
    wanted = m.pick("QueryXNPriority(Who)", "QueryXNM1(Who)", "QueryXNAssemblySet(Who)")
    m.definitions[name] = f"PROCEDURE {name}(Who) IF (QueryXNExist(Who)) THEN RETURN {wanted};"
    m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}+", f"({name}(XN1+{op.small(m, 1, 3)}))")


@fragment()
@fragment("queue_tables")
def queue(m, body=None):
    line, units = op.entity(m, "Line"), m.pick("", "", "", 2, "(XN1@2+1)")
    if m.has("queue_tables"):
        watched = m.fixed_entity("Line", m.between(1, POOL)) if "*" in line.specifier else line
        m.define(m.fresh("Waits"), lambda: ("QTABLE", watched, 0, m.pick(1, 2.5), m.between(3, 8)))
    m.block("QUEUE", line, units)
    (body or work)(m)
    m.block("DEPART", line, units)


def acquire(m, verb, *operands):
    if m.chance(0.5):
        queue(m, lambda m: m.block(verb, *operands))
    else:
        m.block(verb, *operands)


@fragment()
@fragment()
def use_facility(m):
    facility = op.entity(m, "Fac")
    acquire(m, "SEIZE", facility)
    work(m)
    m.block("RELEASE", facility)


@fragment()
def share_delay(m):
    """Looks as if it held one future event, yet those who skip the SEIZE make it many."""
    facility, inside, out = op.entity(m, "Fac"), m.fresh("Inside"), m.fresh("Out")
    m.block("TEST E", "(XN1@8)", 0, inside)
    m.block("SEIZE", facility)
    m.place(inside)
    advance(m)
    m.block("TEST E", "(XN1@8)", 0, out)
    m.block("RELEASE", facility)
    m.place(out)


@fragment()
@fragment("interrupts")
def use_storage(m):
    storage, units = op.entity(m, "Store"), m.pick("", 2, "(XN1@3+1)")
    acquire(m, "ENTER", storage, units)
    work(m)
    m.block("LEAVE", storage, units)
    if m.has("interrupts") and "*" not in storage.specifier:

        def close():
            m.block("SUNAVAIL", storage)
            m.block("ADVANCE", *op.delay(m, 3))
            m.block("SAVAIL", storage)

        controller(m, close)


@fragment("interrupts")
def preempt(m):
    facility = op.entity(m, "Fac")
    acquire(m, "PREEMPT", facility, m.maybe("PR"))
    work(m)
    m.block(m.pick("RETURN", "RELEASE") if m.has("world") else "RETURN", facility)


@fragment("interrupts")
def preempt_and_divert(m):
    facility, victim, done = m.private_entity("Fac"), m.fresh("Victim"), m.fresh("Done")
    removal, residual = m.maybe("RE"), m.maybe(m.fixed_entity("Par", 1))
    mode = m.maybe("PR") if m.has("priorities") else ""
    m.block("PREEMPT", facility, mode, victim, residual, removal)
    m.block("ADVANCE", *op.delay(m, 4))
    if removal:
        m.block("RETURN", facility)
        m.place(victim)
    else:
        m.block("TRANSFER", "", done)
        m.place(victim)
        m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}+", 1)
        m.place(done)
        m.block("RETURN", facility)


@fragment("interrupts")
def break_down(m):
    facility, release, gone = m.private_entity("Fac"), m.fresh("Free"), m.fresh("Gone")
    m.block(m.pick("SEIZE", "PREEMPT") if m.has("world") else "SEIZE", facility)
    m.block("ADVANCE", *op.delay(m, 4))
    m.place(release)
    m.block("RELEASE", facility)
    m.place(gone)
    # Whoever stays in contention must still release the facility, and nobody else may.
    owner = m.pick(("", ""), ("CO", ""), ("RE", gone), ("", release), ("CO", release))
    preempted = m.pick(("", ""), ("CO", ""), ("RE", gone), ("", release))
    waiting = m.pick(("", ""), ("CO", ""), ("RE", gone))
    residual = m.maybe(m.fixed_entity("Par", 2))

    def fail():
        m.block("FUNAVAIL", facility, *owner, residual, *preempted, *waiting)
        m.block("ADVANCE", *op.delay(m, 3))
        m.block("FAVAIL", facility)

    controller(m, fail)


@fragment("interrupts", "world")
def displace(m):
    sleeper, woken, missed = m.private_entity("Cell"), m.fresh("Woken"), m.fresh("Missed")
    m.transaction_cells.append(sleeper)
    m.block("SAVEVALUE", sleeper, "XN1")
    m.block("ADVANCE", *op.delay(m, 6))
    m.place(woken)
    m.block("SAVEVALUE", sleeper, 999999)

    def wake():
        m.block("TEST G", sleeper.sna("X"), 0, missed)
        residual = m.maybe(m.fixed_entity("Par", 3))
        m.block("DISPLACE", sleeper.sna("X"), woken, residual, m.maybe(missed))
        m.place(missed)

    controller(m, wake)


def gate_condition(m):
    kind, states = m.pick(
        ("Fac", "U NU I NI FV FNV"), ("Store", "SE SNE SF SNF SV SNV"), ("Flag", "LS LR")
    )
    return kind, m.pick(*states.split())


@fragment()
@fragment()
def choose(m):
    skip, kind = m.fresh("Skip"), m.pick("TEST", "TEST", "GATE", "TRANSFER", "SIM")
    if kind == "TEST":
        m.block(f"TEST {m.pick(*op.RELATIONS)}", op.value(m), op.value(m), skip)
    elif kind == "GATE":
        kind, state = gate_condition(m)
        m.block(f"GATE {state}", op.entity(m, kind), skip)
    elif kind == "SIM":
        m.block("TRANSFER", "SIM", "", skip)
    else:
        m.block("TRANSFER", m.pick(0.3, ".75", 400, 0, "((XN1@4)/5+0.1)"), "", skip)
    with m.branch():
        m.pick(any_step, any_step, use_facility)(m)
    m.place(skip)


@fragment()
def loop(m):
    counter, top = m.private_entity("Par"), m.fresh("Top")
    m.block("ASSIGN", counter, op.small(m, 1, 3))
    m.place(top)
    any_step(m)
    m.block("LOOP", counter, top)


@fragment("retries")
def wait_for_room(m):
    kind = m.pick("Fac", "Store", "Line", "block" if m.has("block_counts") else "Line")
    if kind == "block":
        inside = m.fresh("Inside")
        m.block("TEST L", named(inside).sna("W"), m.between(1, 3))
        m.place(inside)
        m.block("ADVANCE", *op.delay(m, 3))
    elif kind == "Line":
        line = m.private_entity("Line")
        if m.has("variables"):
            room = m.private_entity("Var", lambda: ("BVARIABLE", f"{line.sna('Q')}<2"))
            m.block("TEST E", room.sna("BV"), 1)
        else:
            m.block("TEST LE", line.sna("Q"), m.between(0, 2))
        m.block("QUEUE", line)
        work(m)
        m.block("DEPART", line)
    else:
        take, give = HOLDING_BLOCKS[kind]
        resource = op.entity(m, kind)
        m.block("GATE NU" if kind == "Fac" else "GATE SNF", resource)
        m.block(take, resource)
        work(m)
        m.block(give, resource)


@fragment("retries")
def wait_for_signal(m):
    m.may_jam = True
    kind = m.pick("Flag", "Cell", "clock", "Grid" if m.has("matrices") else "Flag")
    if kind == "clock":
        m.block("TEST GE", m.pick("M1", "AC1", "C1"), m.between(2, 12))
        return
    signal = m.private_entity(kind, op.definer(m, kind))
    if kind == "Flag":
        m.block(f"GATE {m.pick('LS', 'LR')}", signal)
        controller(m, lambda: m.block("LOGIC I", signal))
    elif kind == "Cell":
        m.block("TEST E", f"({signal.sna('X')}@2)", m.pick(0, "(XN1@2)"))
        controller(m, lambda: m.block("SAVEVALUE", f"{signal}+", 1))
    else:
        m.block("TEST NE", f"({signal.sna('MX')}(1,2)@3)", 0)
        controller(m, lambda: m.block("MSAVEVALUE", f"{signal}+", 1, 2, 1))


@fragment("retries")
def first_free(m):
    first, last, done = m.fresh("First"), m.fresh("Last"), m.fresh("Done")
    m.block("TRANSFER", *m.pick(("BOTH", m.maybe(first), last), ("ALL", first, last, 4)))
    for label in first, last:
        kind, (take, give) = m.pick(*HOLDING_BLOCKS.items())
        resource = op.entity(m, kind)
        m.place(label)
        m.block(take, resource)
        m.block("ADVANCE", *op.delay(m, 6))
        m.block(give, resource)
        if label == first:
            m.block("TRANSFER", "", done)
    m.place(done)


@fragment("computed_jumps")
def jump(m):
    first, last = m.fresh("First"), m.fresh("Last")
    mode = m.pick("PICK", "FN", "P", "expression")
    if mode == "PICK":
        m.block("TRANSFER", "PICK", first, last)
    elif mode == "FN":
        route = m.private_entity("Fun", lambda: ("FUNCTION", "RN2", f"D2\n0.4,{first}/1,{last}"))
        m.block("TRANSFER", "FN", route)
    elif mode == "P":
        parameter = m.private_entity("Par")
        m.block("ASSIGN", parameter, m.pick(first, f"({first}+XN1@2)"))
        m.block("TRANSFER", "P", parameter)
    else:
        m.block("TRANSFER", "", f"({first}+XN1@2)")
    m.place(first)
    m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}+", 1)
    m.place(last)


@fragment("computed_jumps")
def subroutine(m):
    entry, after, link = m.fresh("Entry"), m.fresh("After"), m.private_entity("Par")
    for _ in range(m.between(1, 2)):
        m.block("TRANSFER", "SBR", entry, link)
    m.block("TRANSFER", "", after)
    m.place(entry)
    any_step(m)
    m.block("TRANSFER", "P", link, 1)
    m.place(after)


@fragment("computed_jumps")
def execute(m):
    target = m.fresh("Target")
    m.block("EXECUTE", target)
    m.place(target)
    m.pick(save, assign, advance)(m)


@fragment("families")
def fork_and_join(m):
    copies, meet = m.between(1, 3), m.fresh("Meet")
    serial = m.maybe(m.fixed_entity("Par", m.between(1, POOL)))
    # A fresh set keeps the relatives from an earlier fork out of this one's counts.
    if m.has("world") and m.chance(0.4):
        m.block("ADOPT", "(XN1+100000)")
    # Relatives from a burst may be left over.
    m.may_jam |= m.has("rescan")
    m.block("SPLIT", copies, m.maybe(meet) if m.has("world") else meet, serial)
    with m.branch():
        m.pick(work, use_facility)(m)
    m.place(meet)
    if m.chance(0.5):
        m.block("GATHER", copies + 1)
        any_step(m)
    m.block("ASSEMBLE", copies + 1)


@fragment("families")
def match(m):
    copy, here, there, done = (m.fresh(stem) for stem in ("Copy", "Here", "There", "Done"))
    m.block("SPLIT", 1, copy)
    m.block("ADVANCE", *op.delay(m, 3))
    m.place(here)
    m.block("MATCH", there)
    m.block("TRANSFER", "", done)
    m.place(copy)
    if m.has("retries") and m.chance(0.5):
        m.block("GATE M", here)
    else:
        m.block(f"GATE {m.pick('M', 'NM')}", here, there)
        m.block("ADVANCE", *op.delay(m, 3))
    m.place(there)
    m.block("MATCH", here)
    m.block("TERMINATE")
    m.place(done)


@fragment("families", "world")
def adopt_in_pairs(m):
    m.may_jam = True
    m.block("ADOPT", op.small(m, 1, 2))
    m.block(m.pick("GATHER", "ASSEMBLE"), 2)
    m.block("ADOPT", "XN1")


def chain_order(m):
    order = m.pick("FIFO", "LIFO", "PR", "M1" if m.has("world") else "key", "key")
    return key(m).sna("P") if order == "key" else order


@fragment("chains")
def serve_from_chain(m):
    chain, facility, serve = m.private_entity("Chain"), op.entity(m, "Fac"), m.fresh("Serve")
    m.block("LINK", chain, chain_order(m), serve)
    m.place(serve)
    m.block("SEIZE", facility)
    work(m)
    m.block("RELEASE", facility)
    m.block("UNLINK", chain, serve, 1, m.pick("", "", "BACK"))


@fragment("chains")
def park(m):
    m.may_jam = True
    chain, resume, short = m.private_entity("Chain"), m.fresh("Resume"), m.fresh("Short")
    parameter = key(m)
    m.block("LINK", chain, m.pick("FIFO", "LIFO", "PR", parameter.sna("P")))
    m.place(resume)

    def unlink():
        verb, test = "UNLINK", (m.maybe("BACK"), "")
        if m.chance(0.5):
            verb, test = f"UNLINK {m.maybe(m.pick(*op.RELATIONS))}", (parameter, op.small(m, 1, 4))
        elif m.chance(0.4):
            form = "{}>1|M1>20" if m.has("world") else "({}'G'1)+(M1'G'20)"
            wanted = form.format(parameter.sna("P"))
            test = m.private_entity("Var", lambda: ("BVARIABLE", wanted)).sna("BV"), ""
        m.block(verb, chain, resume, m.pick("", "ALL", 3, op.small(m, 2, 6)), *test, m.maybe(short))
        skippable(m, short)

    controller(m, unlink)


@fragment("groups")
@fragment("groups")
def transaction_group(m):
    parameter, group, other = key(m), op.entity(m, "Team"), m.fresh("Other")
    m.block("JOIN", group)
    m.block("ADVANCE", *op.delay(m, 8))
    verb = m.pick("ALTER", "ALTER", "SCAN", "SCAN", "REMOVE")
    limit, exit_ = m.pick("ALL", 1, 2), m.maybe(other)
    relation = m.pick("", *EXTREMES, *op.RELATIONS)
    test = m.pick(parameter, parameter, "PR"), "" if relation in EXTREMES else op.small(m, 1, 4)
    if verb == "ALTER":
        target = m.pick("PR", parameter) if m.has("priorities") else parameter
        m.block(f"ALTER {relation}", group, limit, target, op.small(m, 1, 4), *test, exit_)
    elif verb == "SCAN":
        m.block(f"SCAN {relation}", group, *test, parameter, m.scratch_parameter(), exit_)
    else:
        m.block(f"REMOVE {relation}", group, limit, "", *test, exit_)
    if m.chance(0.6):
        m.block("EXAMINE", group, "", other)
    m.block("REMOVE", group, "", "", "", "", m.maybe(other))
    m.place(other)


@fragment("groups")
def numeric_group(m):
    group, absent = op.entity(m, "Team"), m.fresh("Absent")
    m.block("JOIN", group, op.small(m, 1, 9))
    m.block("EXAMINE", group, op.small(m, 1, 9), absent)
    m.block("REMOVE", group, "", op.small(m, 1, 9), "", "", m.maybe(absent))
    m.place(absent)


@fragment("searches")
def search(m):
    verb, none = m.pick("COUNT", "SELECT"), m.fresh("None")
    if m.chance(0.4):
        (kind, condition), test = gate_condition(m), ("", "")
    else:
        kind, condition = m.pick("Fac", "Line", "Store", "Cell"), m.pick(*EXTREMES, *op.RELATIONS)
        test = op.small(m, 0, 2), m.pick(*op.SNA_CLASSES[kind].split())
        if m.has("block_counts") and m.chance(0.4):
            test = test[0], m.pick("N", "W")
        if verb == "SELECT" and condition in EXTREMES:
            test = "", test[1]
    for index in range(1, POOL + 1) if kind == "Store" else ():
        m.fixed_entity(kind, index, op.definer(m, kind))
        m.equates[f"{kind}_{index}"] = index
    result = m.scratch_parameter()
    exit_ = m.maybe(none) if verb == "SELECT" else ""
    m.block(f"{verb} {condition}", result, 1, POOL, *test, exit_)
    m.block("SAVEVALUE", f"{op.entity(m, 'Cell')}+", result.sna("P"))
    m.place(none)


@fragment("streams")
def use_stream(m):
    number, line, end = m.pick("", 2, 3), m.private_entity("Par"), m.fresh("End")
    m.block("OPEN", '("")', number, m.maybe(end))
    for _ in range(m.between(1, 2)):
        m.block("WRITE", op.value(m), number, m.maybe(end), m.pick("", "ON", "OFF"))
    m.block("SEEK", op.small(m, 1, 3), number)
    m.block("READ", line, number, end)
    m.block("SAVEVALUE", op.entity(m, "Cell"), line.sna("P"))
    m.place(end)
    m.block("CLOSE", m.maybe(m.scratch_parameter()), number)


@fragment("tracing")
def trace(m):
    skip = m.fresh("Skip")
    m.block("TEST L", "XN1", 20, skip)
    m.block("TRACE")
    m.place(skip)
    any_step(m)
    m.block("UNTRACE")


@fragment("integration")
def integrate(m):
    level, crossed = m.fresh("Level"), m.fresh("Crossed")
    rate = m.pick(f"(0.5-{level}/40)", f"(COS(AC1/9)-{level}/50)", f"({op.setting(m)}/8)")
    threshold = m.pick((), (m.between(2, 8), crossed))
    m.equates[level] = 1
    m.definitions[level] = statement(level, "INTEGRATE", (rate, *threshold))
    m.block("INTEGRATION", level, "OFF")
    m.block("ADVANCE", *op.delay(m, 2))
    m.block("INTEGRATION", level, m.maybe("ON"))
    m.block("SAVEVALUE", op.entity(m, "Cell"), f"({level})")

    def restart():
        name = m.fresh("Drain")
        m.definitions[name] = f"PROCEDURE {name}() {level} = {level}/4;"
        m.place(crossed)
        m.block("PLUS", f"({name}())")

    if threshold:
        m.controllers.append(restart)
