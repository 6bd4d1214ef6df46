"""Random operands, and the entities and procedures that they need defined."""

from model import POOL, named

RELATIONS = ("E", "NE", "G", "GE", "L", "LE")
SNA_CLASSES = {
    "Fac": "F FC FI FR FT FV",
    "Line": "Q QA QC QM QT QX QZ",
    "Store": "R S SA SC SE SF SM SR ST SV",
    "Cell": "X",
    "Flag": "LS",
    "Chain": "CA CC CH CM CT",
    "Team": "GN GT",
    "Tab": "TB TC TD",
}
KIND_FEATURES = {"Chain": "chains", "Team": "groups", "Tab": "tables"}
# None of these is ever negative. The stream goes in the braces.
DISTRIBUTIONS = """
    Exponential({},0,3) Uniform({},1,5) Triangular({},1,6,2) Gamma({},0,1,2.5) ABS(Normal({},3,1))
    Weibull({},0,3,2) Beta({},0,6,2,2) LogNormal({},0,1,0.4)
""".split()
WHOLE_DISTRIBUTIONS = "DUniform({},0,6) Poisson({},3) Binomial({},6,0.5) Geometric({},0.3)".split()
H_DISTRIBUTIONS = "RVEXPO({},3) RVTRI({},1,2,6) ABS(RVNORM({},3,1))".split()
PROCEDURE_BODIES = (
    "IF (Arg > {n}) THEN RETURN Arg-{n}; ELSE RETURN {sna};",
    "TEMPORARY Sum,Turn; Sum = 0; Turn = 0;\n"
    "  WHILE (Turn < {n}) DO BEGIN Turn = Turn+1; Sum = Sum/2+{sna}; END;\n  RETURN Sum;",
    "{total} = ({total}+ABS(Arg)+1)@50; RETURN {total};",
    "IF (Arg < 1 | Arg > 20) THEN RETURN {n}; RETURN {self}(Arg/2)+1;",
    "TEMPORARY MATRIX Pad[2,2]; Pad[1,2] = Arg; Pad[2,1] = {sna};\n"
    "  IF (Pad[1,2] > Pad[2,1]) THEN GOTO Done; Pad[1,2] = {n};\n  Done: RETURN Pad[1,2];",
)


def stream(m):
    return m.pick(1, 1, 2, 3, 9)


def definer(m, kind):
    """How to define an entity of the kind, if it needs that."""
    return {
        "Store": lambda: ("STORAGE", m.between(3, 6)),
        "Tab": lambda: ("TABLE", m.pick("M1", "XN1", "C1"), m.between(0, 4), m.pick(1, 2.5, 20), 6),
        "Grid": lambda: ("MATRIX", "" if m.has("world") else "MX", POOL, m.between(POOL, POOL + 1)),
    }.get(kind)


def entity(m, kind):
    return m.entity(kind, definer(m, kind))


def setting(m):
    """A user variable that starts as a small positive number."""
    name = f"Knob_{m.between(1, 2)}"
    if m.has("rescan"):
        m.define(name, lambda: ("SYN", m.between(1, 4)))
    m.define(name, lambda: ("EQU", m.between(1, 4) if m.has("whole_times") else m.pick(2, 1.5)))
    return name


def index(m):
    return m.lane.sna("P") if m.lane and m.chance(0.5) else m.between(1, POOL)


def entity_sna(m, shared=False):
    """A `shared` one reads no parameter, so any transaction can evaluate it."""
    kinds = [k for k in SNA_CLASSES if k not in KIND_FEATURES or m.has(KIND_FEATURES[k])]
    kind = m.pick(*kinds)
    read = m.fixed_entity(kind, m.between(1, POOL), definer(m, kind)) if shared else entity(m, kind)
    return read.sna(m.pick(*SNA_CLASSES[kind].split()))


def shared_sna(m):
    if m.chance(0.6):
        return entity_sna(m, shared=True)
    assembly_set = "A1" if m.has("world") else "XN1"
    return m.pick("AC1", "C1", "M1", "PR", "XN1", assembly_set, "TG1", f"RN{stream(m)}")


def function(m):
    """A function whose values lie in 0..9."""

    def points():
        kind, count = m.pick(*"CDELM"), m.between(2, 5)
        ys = [m.between(1, 6) for _ in range(count)]
        if kind in "EM":
            ys = [m.pick(y, f"(RN{stream(m)}@7)", f"({setting(m)}+1)") for y in ys]
        if kind in "LM":
            argument, xs = f"(RN{stream(m)}@{count}+1)", range(1, count + 1)
        elif m.chance(0.6):
            argument = f"RN{stream(m)}"
            xs = [x / 20 for x in sorted(m.random.sample(range(1, 20), count - 1))] + [1]
            xs[0] = 0 if kind == "C" else xs[0]
        else:
            argument = m.pick("(AC1@20)", entity_sna(m, shared=True))
            xs = sorted(m.random.sample(range(20), count))
        return "FUNCTION", argument, f"{kind}{count}\n" + "/".join(map("{},{}".format, xs, ys))

    return m.fixed_entity("Fun", m.between(1, POOL), points)


def variable_sna(m):
    number = m.between(1, POOL)
    verb, sna_class = ("BVARIABLE", "BV") if number == 1 else (m.pick("VARIABLE", "FVARIABLE"), "V")

    def formula():
        # A variable reads only those below it, so there is no cycle.
        below = f"Var_{number - 1}" in m.definitions and m.chance(0.5)
        first = named(f"Var_{number - 1}").sna("BV" if number == 2 else "V") if below else "2"
        return verb, f"{first}+{expression(m, 2, shared_sna)}" + (">9" if number == 1 else "")

    return m.fixed_entity("Var", number, formula).sna(sna_class)


def call(m, argument):
    name = f"Proc_{m.between(1, 3)}"
    if name not in m.definitions:
        m.define("Total_1", lambda: ("EQU", m.between(0, 5)))
        body = m.pick(*PROCEDURE_BODIES).format(
            n=m.between(1, 4), sna=shared_sna(m), total="Total_1", self=name
        )
        m.definitions[name] = f"PROCEDURE {name}(Arg) BEGIN\n  {body}\nEND;"
    return f"{name}({argument})"


def sna(m):
    makers = [shared_sna, entity_sna]
    if m.parameters:
        makers += [lambda m: m.pick(*m.parameters).sna(m.pick("P", "P", "P", "MP"))] * 2
    if m.has("functions"):
        makers.append(lambda m: function(m).sna("FN"))
    if m.has("variables"):
        makers += [variable_sna] * 2
    if m.has("matrices"):
        makers.append(lambda m: f"{entity(m, 'Grid').sna('MX')}({index(m)},{index(m)})")
    if m.has("block_counts") and m.labels:
        # Elsewhere MB is a matrix of bytes.
        classes = ["N", "W", "N", "W"] + ["MB"] * m.has("world")
        makers.append(lambda m: named(m.pick(*m.labels)).sna(m.pick(*classes)))
    if m.has("block_counts"):
        makers.append(lambda m: m.pick("N", "W") + str(m.between(1, 10)))
    return m.pick(*makers)(m)


def expression(m, depth, leaf=sna):
    if depth == 0 or m.chance(0.2):
        if m.chance(0.7):
            return leaf(m)
        return m.pick(m.between(0, 9), 0.25, 2.5) if m.chance(0.7) else setting(m)
    if m.has("procedures") and m.chance(0.4):
        return call(m, expression(m, depth - 1, leaf))
    forms = ["({}+{})", "({}-{})", "({}#0.5+{}#3)", "({}/(ABS({})+1))", "({}>{})", "({}'LE'{})"]
    forms += ["({}={})", "({}&{})", "({}|{})", "({}\\3)", "({}@5)", "(-{})", "(({}@4)^2)"]
    forms += ["INT({})", "SQR(ABS({}))", "SIN({})", "LOG(ABS({})+1)"]
    if m.has("rescan"):
        forms = ["({}+{})", "({}-{})", "({}#2+{}#3)", "({}/{})", "({}@5)"]
        forms += ["FIX({})", "SQRT(ABS({}))", "({}#0.5)"] if m.has("h") else []
    if m.has("strings"):
        forms += ["Length(String({}))", 'Value(Catenate("1",INT(ABS({}))@10))']
    form = m.pick(*forms)
    return form.format(*(expression(m, depth - 1, leaf) for _ in range(form.count("{}"))))


def value(m):
    """A number. Expressions are folded back, lest one that reads its own result overflow."""
    roll = m.between(0, 9)
    if roll < 2:
        return m.pick(m.between(0, 9), -3, 1.75, 2147483647)
    if roll < 5:
        return sna(m)
    return m.pick("({}@97)", "({}/16)").format(expression(m, 2))


def small(m, low, high):
    """A whole number in low..high, seldom a constant."""
    if m.chance(0.3):
        return m.between(low, high)
    if m.has("classic") or m.chance(0.7):
        source = m.pick("XN1", f"RN{stream(m)}")
    else:
        source = f"{'FIX' if m.has('h') else 'INT'}(ABS({sna(m)}))"
    return f"({source}@{high - low + 1}{low:+})"


def delay(m, mean):
    """Operands A and B of a GENERATE or an ADVANCE."""
    whole = m.has("whole_times")
    if m.has("distributions") and m.chance(0.6):
        draws = WHOLE_DISTRIBUTIONS if whole else DISTRIBUTIONS
        if m.has("h"):
            draws = [f"FIX({draw})" if whole else draw for draw in H_DISTRIBUTIONS]
        draw = m.pick(*draws).format(stream(m))
        return f"({draw}#{max(mean // 3, 1)})", ""
    if m.has("functions") and m.chance(0.5):
        return max(mean // 3, 1), function(m).sna("FN")
    if whole:
        return m.pick(mean, f"(RN{stream(m)}@{2 * mean + 1})"), ""
    return m.pick((mean, m.between(0, mean)), (mean + 0.25, 0.5), (f"({setting(m)}#{mean}/2)", ""))
