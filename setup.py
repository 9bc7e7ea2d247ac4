"""Builds libriptide.so with CMake, with PGO if Clang 22 is available, and copies it into the package.

The environment variable RIPTIDE_LIBRARY selects a prebuilt library instead.
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import setup  # type: ignore[import]
from setuptools.command.build_py import build_py  # type: ignore[import]

BUILD_DIRECTORY = Path("build/wheel")
LLVM_LICENCE = Path("/usr/share/doc/llvm-22-dev/copyright")  # the library links parts of LLVM statically
GENERATE_PROFILE_COMMAND = [sys.executable, "tools/pgo/generate_profile.py", str(BUILD_DIRECTORY)]


def can_use_pgo() -> bool:
    """Returns True if the PGO tools are installed, and CXX is either unset or Clang 22."""
    if compiler := os.environ.get("CXX"):
        version_text = subprocess.run([*shlex.split(compiler), "--version"], capture_output=True, text=True).stdout
        if "clang version 22." not in version_text:
            return False
    return subprocess.run([*GENERATE_PROFILE_COMMAND, "--check-tools"]).returncode == 0


def build_library() -> Path:
    environment = dict(os.environ)
    if can_use_pgo():
        subprocess.run(GENERATE_PROFILE_COMMAND, check=True)
        environment.setdefault("CXX", "clang++-22")
        environment.setdefault("LDFLAGS", "-fuse-ld=lld-22")
        # CMake caches the compiler, so the two configurations use separate directories.
        cmake_directory = BUILD_DIRECTORY / "optimized"
        profile = str(BUILD_DIRECTORY.resolve() / "riptide.profdata")
    else:
        print("Building libriptide.so without profile-guided optimisation, which requires Clang 22")
        cmake_directory, profile = BUILD_DIRECTORY / "cmake", ""
    subprocess.run(["cmake", "-S", ".", "-B", cmake_directory, "-DRIPTIDE_BUILD_TESTS=OFF",
                    f"-DRIPTIDE_PROFILE={profile}"], env=environment, check=True)
    subprocess.run(["cmake", "--build", cmake_directory, "--target", "riptide_shared", f"-j{os.cpu_count()}"],
                   check=True)
    return cmake_directory / "lib/libriptide.so"


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package_directory = Path(self.build_lib, "riptide")
        shutil.copy(os.environ.get("RIPTIDE_LIBRARY") or build_library(), package_directory)
        if LLVM_LICENCE.exists():
            shutil.copy(LLVM_LICENCE, package_directory / "LICENSE-LLVM")


BUILD_DIRECTORY.mkdir(parents=True, exist_ok=True)
(version,) = re.findall(r"project\(riptide VERSION (\S+)", Path("CMakeLists.txt").read_text())
setup(version=version, cmdclass={"build_py": BuildWithLibrary},
      options={"build": {"build_base": str(BUILD_DIRECTORY)}, "egg_info": {"egg_base": str(BUILD_DIRECTORY)},
               "bdist_wheel": {"plat_name": sysconfig.get_platform()}})
