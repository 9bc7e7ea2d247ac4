"""Builds each package format, unpacks it in a temporary directory, and compiles the example with it."""

import os
import shutil
import sys
from unittest import mock

from harness.toolchain import BIN, ROOT, ToolchainTest

BUILD_DIRECTORY = BIN.parent
EXPECTED_OUTPUT = b"y = 12 24 36 48"


class InstallTest(ToolchainTest):
    def run_build_tool(self, *command):
        """Like run_checked, but allows output on standard error."""
        result = self.run_command(*command)
        self.assertEqual(result.returncode, 0, (result.stdout + result.stderr).decode())
        return result.stdout

    def build_package(self, generator, pattern):
        self.run_build_tool(
            "cpack", "--config", BUILD_DIRECTORY / "CPackConfig.cmake", "-G", generator, "-B", self.work_directory
        )
        (path,) = self.work_directory.glob(pattern)
        return path

    def assert_installed_programs_work(self, prefix):
        examples = prefix / "share/doc/riptide/examples"
        self.run_checked(
            prefix / "bin/riptide", "-mcpu=gfx942", "-filetype=hsaco", examples / "saxpy.ll", "-o", "k"
        )
        self.assertIn(
            b"as expected", self.run_checked(prefix / "bin/riptide-sim", "run", "k", examples / "saxpy.json")
        )
        for path in (prefix / "bin/riptide", prefix / "bin/riptide-sim", *prefix.glob("lib*/**/libriptide.so")):
            self.assertNotIn(b"LLVM", self.run_checked("llvm-readelf-22", "--needed-libs", path))
        return examples

    def test_cmake_package_builds_examples(self):
        prefix = self.work_directory / "some prefix"
        self.run_build_tool("cmake", "--install", BUILD_DIRECTORY, "--prefix", prefix)
        examples = self.assert_installed_programs_work(prefix)
        self.run_build_tool(
            "cmake", "-S", examples / "library", "-B", ".", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"
        )
        self.run_build_tool("ninja")
        for program in ("./saxpy", "./saxpy-static"):
            self.assertIn(EXPECTED_OUTPUT, self.run_checked(program, examples / "saxpy.ll"))
        self.assertEqual(self.run_checked("./from_module", examples / "saxpy.ll"), self.read_file("k"))

    def test_tarball_links_through_pkg_config(self):
        self.run_build_tool("tar", "-xf", self.build_package("TGZ", "*.tar.gz"), "--strip-components=1")
        examples = self.assert_installed_programs_work(self.work_directory)
        (pkg_config_file,) = self.work_directory.glob("lib*/**/riptide.pc")
        shared_flags = self.run_checked("pkg-config", "--cflags", "--libs", pkg_config_file).decode().split()
        static_flags = (
            self.run_checked("pkg-config", "--cflags", "--libs", "--static", pkg_config_file).decode().split()
        )
        library_directory = pkg_config_file.parents[1]
        flags_with_llvm = [flag.replace("-lriptide", "-l:libriptide.a") for flag in static_flags] + [
            "-l:libLLVM-14.so.1"
        ]
        for flags in (shared_flags + [f"-Wl,-rpath,{library_directory}"], ["-Wl,--no-as-needed", *flags_with_llvm]):
            self.run_checked("gcc", "-std=c99", "-pedantic", "-Wall", examples / "library/saxpy.c", *flags)
            self.assertIn(EXPECTED_OUTPUT, self.run_checked("./a.out", examples / "saxpy.ll"))

    def test_debian_package_installs_programs_and_plugin(self):
        package = self.build_package("DEB", "*.deb")
        self.assertRegex(self.run_checked("dpkg-deb", "--field", package, "Depends").decode(), "^libc6(?!.*llvm)")
        self.run_checked("dpkg-deb", "--extract", package, "root")
        examples = self.assert_installed_programs_work(self.work_directory / "root/usr")
        self.assertTrue((self.work_directory / "root/usr/share/man/man1/riptide.1").exists())
        self.run_checked(
            "clang-22", f"-fpass-plugin={next(self.work_directory.glob('root/**/riptide-clang.so'))}", "-nogpulib",
            "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-O2", examples / "saxpy.cl", "-c", "-o", "k",
        )
        self.assertIn(
            b"as expected", self.run_checked("root/usr/bin/riptide-sim", "run", "k", examples / "saxpy.json")
        )

    def test_wheel_runs_python_example(self):
        source = self.work_directory / "source"  # pip writes into the source directory
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build*", "src", "tests", "tools"))
        pip = sys.executable, "-m", "pip"
        with mock.patch.dict(
            os.environ, RIPTIDE_LIBRARY=str(BUILD_DIRECTORY / "lib/libriptide.so"), PYTHONPATH="site"
        ):
            self.run_build_tool(*pip, "wheel", "--no-index", "--no-build-isolation", source)
            self.run_build_tool(
                *pip, "install", "--no-index", "--target", "site", *self.work_directory.glob("*-none-linux_*.whl")
            )
            self.assertIn(EXPECTED_OUTPUT, self.run_checked(sys.executable, source / "examples/python/saxpy.py"))
        self.assertTrue((self.work_directory / "site/riptide/py.typed").exists())
