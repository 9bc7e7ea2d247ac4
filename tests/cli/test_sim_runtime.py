"""The runtime services of `riptide-sim run` on objects compiled by llc: printf, assertions and grid barriers."""

import struct

from harness.ir import make_ir_loader
from harness.launch import format_launch, make_buffer_argument, make_case, parse_output_buffers
from harness.toolchain import HSA_OPTION, LLC, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

# Each work-group reads the counter after all three have incremented it.
GRID_BARRIER = load_ir("grid_barrier.ll")


def encode_string(text):
    return str(int.from_bytes(text.encode(), "little"))


class RuntimeTest(ToolchainTest):
    def run_kernel(self, source, group_count=1, group_size=1):
        """Returns the simulator's exit status, standard output and standard error."""
        self.compile_to_object(source, HSA_OPTION, "-mcpu=gfx90a", compiler=LLC)
        launch = format_launch(make_case([make_buffer_argument(size=32)], group_size, group_count))
        result = self.run_command(
            SIMULATOR, "run", "k.o", self.write_file("cases.json", launch), "--dump", "out.json"
        )
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def read_results(self):
        return struct.unpack("<4Q", parse_output_buffers(self.read_file("out.json"))[0])

    def run_hostcall(self, format_text="%2d %s\n", service=2, stream=0, epilogue=""):
        """Runs the hostcall protocol's device side in two lanes. Each sends a descriptor and two qwords."""
        source = load_ir(
            "hostcall.ll", service=service, stream=stream, format=encode_string(format_text),
            string=encode_string("abc"), epilogue=epilogue,
        )
        return self.run_kernel(source, group_size=2)

    def run_buffered_printf(self, metadata, record):
        """Runs a kernel that appends `record` to the printf buffer."""
        elements = ", ".join(f"i8 {byte}" for byte in record)
        return self.run_kernel(load_ir("buffered_printf.ll", size=len(record), record=elements, format=metadata))

    def test_hostcall_printf_prints_each_lane_and_returns_length(self):
        self.assertEqual(self.run_hostcall(), (0, " 0 abc\n 1 abc\n", ""))
        self.assertEqual(self.read_results(), (7, 7, 0, 0))

    def test_assertion_message_precedes_trap(self):
        status, output, errors = self.run_hostcall(stream=1, epilogue="call void @llvm.trap()")
        self.assertEqual((status, output), (1, ""))
        self.assertRegex(errors, "^ 0 abc\n 1 abc\n.*the program trapped")

    def test_invalid_hostcalls_are_rejected(self):
        self.assertIn("hostcall service 3 is not supported", self.run_hostcall(service=3)[2])
        self.assertIn("more conversions than the call has arguments", self.run_hostcall("%d%d%d")[2])

    def test_opencl_printf_record_is_formatted(self):
        record = struct.pack("<Iif4s4hq", 1, -5, 1.5, b"hi", 1, 2, -3, 0, 1 << 40)
        self.assertEqual(
            self.run_buffered_printf(r"1:5:4:4:4:8:8:%d\5C72 %.2f %s %v3hd %lx%%\5Cn", record),
            (0, "-5: 1.50 hi 1,2,-3 10000000000%\n", ""),
        )

    def test_hip_printf_record_is_formatted(self):
        record = struct.pack("<IQd", 20 << 2 | 2, 0xABC, 0.25)
        self.assertEqual(self.run_buffered_printf("0:0:abc,x=%g", record), (0, "x=0.25", ""))

    def test_unknown_printf_format_id_is_rejected(self):
        self.assertIn("has no format 2", self.run_buffered_printf("1:0:text", struct.pack("<I", 2))[2])

    def test_compare_and_swap_loop_may_start_with_scalar_load(self):
        source = """
            define amdgpu_kernel void @k(ptr addrspace(1) %results) {
              %old = atomicrmw fsub ptr addrspace(1) %results, double -1.0 monotonic
              ret void
            }"""
        self.assertEqual(self.run_kernel(source, 4), (0, "", ""))
        self.assertEqual(struct.pack("<Q", self.read_results()[0]), struct.pack("<d", 4.0))

    def test_grid_barrier_suspends_work_groups(self):
        self.assertEqual(self.run_kernel(GRID_BARRIER, 3), (0, "", ""))
        self.assertEqual(self.read_results(), (3, 3, 3, 3))
        self.assertIn("every wave waits for a GWS resource", self.run_kernel(GRID_BARRIER, 2)[2])
