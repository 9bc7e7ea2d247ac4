"""The HTML report of `riptide --explain`, driven by scripted clicks in headless Chromium."""

import html
import json
import os
import re

from harness.ir import make_ir_loader
from harness.toolchain import BIN, RIPTIDE, ROOT, ToolchainTest

load_ir = make_ir_loader(__file__)

CHROMIUM = [
    "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--window-size=1600,1000",
    "--enable-logging=stderr", *["--no-sandbox"] * (os.geteuid() == 0),
]
SCRIPT_HELPERS = load_ir("helpers.js")

DIVERGENCE_CAUSES = load_ir("divergence_causes.ll")


def generate_high_pressure_kernel(vector_count):
    """Returns a kernel whose loads are all live at once. The default work-group size of 1,024 allows 64 VGPRs."""
    loads = [f"%x{index} = load volatile <4 x i32>, ptr addrspace(1) %p" for index in range(vector_count)]
    stores = [f"store volatile <4 x i32> %x{index}, ptr addrspace(1) %p" for index in reversed(range(vector_count))]
    return "\n".join(["define amdgpu_kernel void @k(ptr addrspace(1) %p) {", *loads, *stores, "ret void", "}"])


class ExplainTest(ToolchainTest):
    def generate_report(self, source, *flags):
        return self.run_checked(RIPTIDE, "-mcpu=gfx900", "--explain", "page.html", *flags, stdin=source)

    def evaluate_script(self, script, page="page.html", fragment=""):
        """Loads `page` with the URL fragment `fragment`, runs `script` and returns its result."""
        probe = load_ir("probe.html", helpers=SCRIPT_HELPERS, script=script)
        path = self.write_file("probed.html", self.read_file(page) + probe.encode())
        result = self.run_command(
            *CHROMIUM, f"--user-data-dir={self.work_directory}/profile", "--dump-dom", path.as_uri() + fragment
        )
        self.assertEqual(re.findall(rb".*:CONSOLE.*", result.stderr), [])
        match = re.search(r"<pre>(.*)</pre>", result.stdout.decode(), re.S)
        self.assertTrue(match, result.stderr)
        return json.loads(html.unescape(match[1]))

    def run_documented_example(self, page):
        (self.work_directory / "build").mkdir(exist_ok=True)
        (self.work_directory / "build/bin").symlink_to(BIN)
        (self.work_directory / "examples").symlink_to(ROOT / "examples")
        return self.run_checked("sh", "-ec", re.search(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)[1])

    def test_documented_explain_example(self):
        self.run_documented_example("docs/explain.md")
        observed = self.evaluate_script(
            """
            const observed = {title: getTexts('#inspector h3'), waterfall: getChainSteps(),
                              readfirstlanes: collectChains('Readfirstlanes'),
                              branches: collectChains('Branches'),
                              statistics: getTexts('#statistics > div')};
            clickByText('#source .line', 'sum = sum * sum');
            Object.assign(observed, {ir: getTexts('#ir .selected .text'),
                                     code: getTexts('#assembly .selected .text')});
            queryAll('#assembly')[0].scrollTop = 0;
            dispatchEventOn('#assembly', 'scroll');
            clickByText('#assembly .line', 'global_load');
            return {...observed, source: getTexts('#source .selected .text'), live: getTexts('#inspector code')};
            """,
            "build/gather.html",
        )
        self.assertEqual(observed["title"], ["Waterfall loop"])
        self.assertEqual(
            list(dict.fromkeys(location for _, location, _ in observed["waterfall"])),
            ["gather.cl:7", "gather.cl:5", "gather.cl:4", "gather.cl:3"],
        )
        for chain in [observed["waterfall"], *observed["branches"]]:
            self.assertRegex(" ".join(chain[-1]), r"workitem\.id\.x.* is the work-item ID")
        self.assertTrue(observed["branches"])
        [chain] = observed["readfirstlanes"]
        self.assertRegex(" ".join(chain[-1]), "fmul .* gather.cl:6 .* requires a VALU instruction")
        self.assertRegex(" ".join(observed["ir"]), "fmuladd")
        self.assertRegex(" ".join(observed["code"]), "v_fma")
        self.assertEqual(observed["source"], ["int choice = choices[lane];"])
        self.assertRegex(" ".join(observed["live"]), "load i32")
        vgprs = re.search(r"\.vgpr_count: +(\d+)", self.read_file("build/gather.s").decode())[1]
        self.assertIn(f"VGPRs{vgprs}", observed["statistics"])

    def test_documented_line_table_example(self):
        self.assertRegex(self.run_documented_example("docs/line-tables.md"), rb"; .*y\[i\]")

    def test_divergence_chains_cross_joins_and_loop_exits(self):
        self.generate_report(DIVERGENCE_CAUSES)
        join_chains, [loop_exit] = self.evaluate_script(
            """
            const joinChains = collectChains('Branches');
            selectFunction(1);
            return [joinChains, collectChains('Waterfalls')];""",
            fragment="#function=0",
        )
        names = [[text.split()[0] for text, *_ in chain] for chain in [*join_chains, loop_exit]]
        self.assertEqual(names[:2], [["%low", "%id"], ["%is_third", "%predecessor", "%low", "%id"]])
        self.assertIn("join of a divergent branch", join_chains[1][1][2])
        self.assertEqual([names[2][1], *names[2][-2:]], ["%callee", "%has_next", "%id"])
        self.assertIn("loop with a divergent exit", loop_exit[-3][2])

    def test_spill_and_pressure_report_for_large_kernel(self):
        assembly = self.generate_report(generate_high_pressure_kernel(2000))
        self.assertEqual(
            assembly, self.run_checked(RIPTIDE, "-mcpu=gfx900", stdin=generate_high_pressure_kernel(2000).encode())
        )
        observed = self.evaluate_script("""
            const observed = {spill: getChainSteps(), code: getTexts('#assembly .selected .text'),
                              nodes: queryAll('*').length, occupancy: getTexts('#plot text.achieved'),
                              waves: getTexts('#statistics dd')[0]};
            const {left, width} = queryAll('#plot')[0].getBoundingClientRect();
            queryAll('#plot')[0].dispatchEvent(new MouseEvent('click', {clientX: left + width - 1}));
            return {...observed, end: getTexts('#ir .selected .text')};""")
        value, peak, reload = observed["spill"]
        self.assertRegex(value[0], "%x0 = load")
        self.assertRegex(peak[0], r"8,00\d dwords are live.* 64 VGPRs, because a work-group of up to 1024")
        self.assertRegex(reload[1], "store volatile <4 x i32> %x0,")
        self.assertEqual({line.split()[0] for line in observed["code"]}, {"buffer_store_dword"})
        self.assertEqual(observed["occupancy"], ["64", "4 waves"])
        self.assertEqual(observed["waves"], "4 of 10, limited by VGPRs")
        # The last pixel covers several rows, and a click on a reload selects the spilled value.
        self.assertRegex(observed["end"][0], r"store volatile <4 x i32> %x\d,|%x\d = load")
        self.assertLess(observed["nodes"], 3000)

    def test_markup_in_names_is_escaped(self):
        markup = "</script><!--<script><img src=x onerror=alert(1)>&amp;é"
        self.write_file("<img>.c", b"\xef\xbb\xbf" + markup.encode() + b"\xff\r\nsecond\r\n")
        os.mkfifo(self.work_directory / "pipe")
        self.generate_report(load_ir("markup_in_names.ll", markup=markup))
        images, names, files, source, ir = self.evaluate_script("""
            const selectors = ['#functions', '#files', '#source .text', '#ir .text'];
            return [queryAll('img').length, ...selectors.map(getTexts)];""")
        self.assertEqual((images, names, files), (0, [markup], ["<img>.c"]))
        self.assertEqual(source[:2], [markup + "\ufffd", "second"])
        self.assertIn(markup[:-1], ir[1])
        self.assertNotRegex(self.read_file("page.html"), rb"https?://(?!www\.w3\.org/2000/svg)")

    def test_module_without_functions(self):
        self.generate_report("")
        self.assertEqual(self.evaluate_script("return getTexts('h2');"), ["The module defines no function."])

    def test_r600_target_is_rejected(self):
        result = self.run_command(RIPTIDE, "-mtriple=r600", "-mcpu=cypress", "--explain", "page.html", "-o", "k.s")
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"gfx6 to gfx12", result.stderr)
        self.assertEqual(list(self.work_directory.iterdir()), [])
