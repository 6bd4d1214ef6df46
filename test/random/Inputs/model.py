"""A model under construction: its features, its entities and its text."""

import contextlib
import dataclasses
import random

# Each is off in most models, so that the optimiser often proves the fact that it would break.
FEATURES = """
    block_counts chains computed_entities computed_jumps computed_parameters crowd distributions
    families few_events functions groups integration interrupts matrices priorities procedures
    queue_tables retries searches stepping streams strings tables tracing variables whole_times
""".split()
FEATURE_CHANCE = 0.33
# Those that decide who moves next matter most in combination; few_events shuts most fragments out.
CHANCES = {"priorities": 0.5, "interrupts": 0.45, "retries": 0.5, "few_events": 0.12}

# Entities of one kind. They are few, so that fragments meet at them.
POOL = 3
# The two parameters that only their own ASSIGNs write.
KEY, LANE = POOL + 1, POOL + 2
# Only a label can define these, so reaching one by number takes an EQU.
DEFINED_KINDS = ("Store", "Tab", "Grid", "Fun", "Var")
# Where each class is numbered apart, an EQU says which it means.
CLASS_LETTERS = {
    "Cell": "XF", "Chain": "C", "Fac": "F", "Flag": "L", "Fun": "Z", "Grid": "MX", "Line": "Q",
    "Par": "PH", "Store": "S", "Tab": "T", "Team": "G", "Var": "V,B",
}


@dataclasses.dataclass(frozen=True)
class Entity:
    """Prints as a block's operand."""

    operand: str
    specifier: str

    def __str__(self):
        return self.operand

    def sna(self, sna_class):
        return sna_class + self.specifier


def named(name):
    return Entity(name, "$" + name)


def numbered(number):
    return Entity(str(number), str(number))


def statement(label, verb, operands):
    text = ",".join(map(str, operands)).rstrip(",")
    return f"{label:<9} {verb:<12} {text}".rstrip()


class Model:
    def __init__(self, seed, dialect):
        self.dialect = dialect
        self.random = random.Random(seed)
        self.features = {f for f in FEATURES if self.chance(CHANCES.get(f, FEATURE_CHANCE))}
        self.features -= dialect.absent_features
        if "rescan" in dialect.traits and self.chance(0.5):
            # The order of the scan shows only in ties.
            self.features.add("whole_times")
        # The features that no fragment has used yet.
        self.unused = set(self.features)
        self.features |= dialect.traits
        self.declarations = {}
        self.equates = {}
        self.definitions = {}
        # By label, how to write another definition of it.
        self.definers = {}
        self.blocks = []
        self.labels = []
        # Segments to write after the flows, which act on their transactions from outside.
        self.controllers = []
        # The parameters that every transaction has at the block being written.
        self.parameters = []
        # The LANE parameter, once it holds a number in 1..POOL.
        self.lane = None
        # Whether transactions might never reach their TERMINATE.
        self.may_jam = False
        # Whether the clock alone counts a run down.
        self.has_timer = False
        # The savevalues that hold a transaction's number.
        self.transaction_cells = []
        self._styles = {}
        self._serial = 0
        self._next_label = ""

    def has(self, feature):
        return feature in self.features

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def maybe(self, operand):
        return self.pick(operand, "")

    def fresh(self, stem):
        self._serial += 1
        return f"{stem}_{self._serial}"

    def block(self, verb, *operands):
        self.blocks.append(statement(self._next_label, verb, operands))
        self._next_label = ""

    def place(self, label):
        """Labels the next block."""
        if self._next_label:
            self.block("ADVANCE", 0)
        self._next_label = label
        self.labels.append(label)

    @contextlib.contextmanager
    def branch(self):
        """For blocks that some transactions skip."""
        parameters = list(self.parameters)
        yield
        self.parameters = parameters

    def define(self, label, definer):
        """Defines the label, if it is new. `definer` returns a verb and its operands."""
        if label not in self.definers:
            self.definers[label] = definer
            self.definitions[label] = self.definition(label)

    def definition(self, label):
        verb, *operands = self.definers[label]()
        return statement(label, verb, operands)

    def _style(self, kind):
        if kind not in self._styles:
            styles = ["named", "named", "named", "numbered", "mixed"]
            if self.has("computed_parameters" if kind == "Par" else "computed_entities"):
                styles += ["equated", "computed", "computed", "computed", "computed"]
            self._styles[kind] = self.pick(*styles)
        return self._styles[kind]

    def fixed_entity(self, kind, index, definer=None):
        """The same entity for every transaction, though not always spelt the same way."""
        name, style = f"{kind}_{index}", self._style(kind)
        if definer:
            self.define(name, definer)
        if style == "named" or (style == "mixed" and index % 2):
            return named(name)
        if style in ("numbered", "mixed") and kind not in DEFINED_KINDS:
            return numbered(index)
        self.equates[name] = index
        return self.pick(named(name), numbered(index))

    def entity(self, kind, definer=None):
        """One of the pool, which may depend on the transaction."""
        index = self.between(1, POOL)
        if self._style(kind) != "computed" or not self.lane or self.chance(0.3):
            return self.fixed_entity(kind, index, definer)
        for index in range(1, POOL + 1):
            self.fixed_entity(kind, index, definer)
        value = self.lane.sna("P")
        return Entity(self.pick(value, f"({value}+0)"), f"*{self.lane}")

    def private_entity(self, kind, definer=None):
        """One outside the pool, for a fragment that depends on its state."""
        self._serial += 1
        return self.fixed_entity(kind, LANE + self._serial, definer)

    def scratch_parameter(self):
        """A parameter that anything may overwrite with a number."""
        if self._style("Par") == "computed" and self.lane and self.chance(0.5):
            return Entity(self.lane.sna("P"), f"*{self.lane}")
        return self.fixed_entity("Par", self.between(1, POOL))

    def _equate(self, name, value):
        letters = CLASS_LETTERS[name.partition("_")[0]] if self.has("rescan") else ""
        return statement(name, "EQU", [value, letters])

    def text(self, commands):
        head = [*self.declarations.values(), *(self._equate(*e) for e in self.equates.items())]
        definitions = list(self.definitions.values())
        parts = [definitions, self.blocks] if self.chance(0.8) else [self.blocks, definitions]
        return self.dialect.spell("\n".join(head + parts[0] + parts[1] + commands) + "\n")
