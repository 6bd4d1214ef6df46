"""What each dialect lacks, and how it spells a model that was written in World's notation."""

import dataclasses
import re

WORLD_FEATURES = frozenset("integration procedures stepping streams strings".split())
WORLD_BLOCKS = frozenset("ADOPT CLOSE DISPLACE INTEGRATION OPEN PLUS READ SEEK WRITE".split())
H_BLOCKS = frozenset(("BGETLIST", "BLET", "BPUTPIC"))
SPELLINGS = {"#": "*", r"\bXN1\b": "XID1", r",BU\b": ",BUFFER"}


@dataclasses.dataclass(frozen=True)
class Dialect:
    name: str
    # Fragments can need these as they need features, but every model of the dialect has them.
    traits: frozenset
    absent_features: frozenset
    absent_blocks: frozenset

    def spell(self, text):
        if "world" in self.traits:
            return text
        # Names have at most eight letters and digits.
        text = re.sub(r"\b([A-Z][a-z]{1,3})[a-z]*_(\d+)", r"\1\2", text).upper()
        for world, own in SPELLINGS.items():
            text = re.sub(world, own, text)
        if self.name == "h":
            text = re.sub(r"\bMX\$?(\w+)\(", r"MX(\1,", text)
        return f"{'':10}SIMULATE\n{text}{'':10}END\n"


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("world", frozenset({"world"}), frozenset(), H_BLOCKS),
        Dialect("pc", frozenset({"world"}), frozenset(), H_BLOCKS),
        Dialect("h", frozenset({"rescan", "h"}), WORLD_FEATURES, WORLD_BLOCKS),
        Dialect(
            "classic", frozenset({"rescan", "classic"}), WORLD_FEATURES | {"distributions"},
            WORLD_BLOCKS | H_BLOCKS,
        ),
    )
}
