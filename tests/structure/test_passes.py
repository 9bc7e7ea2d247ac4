"""Every pass has a FileCheck test and a row in docs/passes.md."""

from harness.toolchain import RIPTIDE_OPT, ROOT, ToolchainTest


class PassListTest(ToolchainTest):
    def list_passes(self):
        lines = self.run_checked(RIPTIDE_OPT, "--list-passes").decode().splitlines()
        names = {line.split()[0] for line in lines}
        self.assertIn("gvn", names)
        return names

    def test_every_pass_has_filecheck_test(self):
        tested_passes = {path.stem for path in (ROOT / "tests/filecheck").glob("*/*")}
        self.assertEqual(self.list_passes() - tested_passes, set())

    def test_every_pass_is_documented(self):
        page = (ROOT / "docs/passes.md").read_text()
        self.assertEqual({name for name in self.list_passes() if f"| `{name}` |" not in page}, set())
