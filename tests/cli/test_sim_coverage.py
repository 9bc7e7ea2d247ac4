"""The compiler selects no instruction that the simulator does not implement."""

import re
import unittest

from harness.toolchain import ROOT


class CoverageTest(unittest.TestCase):
    def test_no_pass_references_unimplemented_instruction(self):
        """The unit test EverySelectableInstructionHasAHandler covers all opcodes outside assembly_only.def."""
        name_parts = re.findall(r'"(\w+)"', (ROOT / "tests/unit/sim/assembly_only.def").read_text())
        tables = "".join(path.read_text() for path in (ROOT / "src/isa/tables").glob("*.def"))
        unimplemented = {
            name
            for name in re.findall(r"^OP\((\w+)", tables, re.MULTILINE)
            if any(part in name for part in name_parts)
        }
        self.assertGreaterEqual(len(unimplemented), len(name_parts))
        # gcn/post_ra also classifies the instructions of inline assembly, so it may reference any opcode.
        sources = [
            path
            for directory in ("frontend", "difftest", "lower", "optimize", "gcn")
            for path in (ROOT / "src" / directory).rglob("*.*")
            if path.parent.name != "post_ra"
        ]
        self.assertIn(ROOT / "src/frontend/import/body/machine_intrinsics.def", sources)
        for path in sources:
            self.assertEqual(unimplemented & set(re.findall(r"\w+", path.read_text())), set(), path)
