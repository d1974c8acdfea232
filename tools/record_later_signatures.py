"""Record how TensorFlow 2 has extended the ops of 1.15, and its ops that evergraph translates.

Run it with TensorFlow 2.22.
"""

import json
import re

from record_signatures import TARGET, facts_of
from tensorflow.python.framework import op_def_registry

LATER_DTYPE = re.compile(r"float[48]_|u?int[24]$")
TRANSLATED = """BatchMatMulV3 CheckNumericsV2 DecodeImage DenseBincount DeviceIndex DisableCopyOnRead Erfinv
    MatrixDiagPartV3 MatrixDiagV3 MatrixSetDiagV3 Ndtri ParseExampleV2 QuantizeAndDequantizeV4
    StatelessRandomGetAlg StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg StatelessRandomNormalV2
    StatelessRandomUniformIntV2 StatelessRandomUniformV2 StatelessTruncatedNormalV2 TensorScatterMax
    TensorScatterMin ToBool Xlog1py RaggedBincount ImageProjectiveTransformV3"""


def shared_facts(name):
    """Without the dtypes that 1.15 lacks, such as the 8-bit floats."""
    facts = facts_of(op_def_registry.get(name))
    for attribute in facts["attrs"].values():
        if "type" in attribute["kind"] and "allowed" in attribute:
            attribute["allowed"] = " ".join(
                x for x in attribute["allowed"].split() if not LATER_DTYPE.match(x)
            )
    return facts


def main():
    earlier = dict(line.split("\t") for line in TARGET.read_text(encoding="utf-8").splitlines())
    names = TRANSLATED.split()
    for name, facts in earlier.items():
        op = op_def_registry.get(name)
        if op and {attr.name for attr in op.attr} - json.loads(facts)["attrs"].keys():
            names.append(name)
    lines = [f"{name}\t{json.dumps(shared_facts(name))}\n" for name in sorted(names)]
    TARGET.with_name("later_signatures.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
