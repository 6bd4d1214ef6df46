import os
import sys

import lit.formats

config.name = "gpssc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".gps", ".ir", ".test"]
config.excludes = ["Inputs", "bench", "support", "unit"]
config.test_source_root = os.path.dirname(__file__)
support = os.path.join(config.test_source_root, "support")
config.environment["PATH"] = os.pathsep.join(
    [config.gpssc_tools, support, config.llvm_tools, config.environment["PATH"]]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.substitutions += [
    ("%python", sys.executable),
    ("%support", support),
    ("%root", os.path.dirname(config.test_source_root)),
]
