"""The #include directives have no cycles, and match the dependencies that the CMake files declare."""

import graphlib
import re
import shutil
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_SUFFIXES = {".h", ".cpp", ".def"}


def read_includes(root, directory):
    """Maps each source file under `directory` to the files of src/ that it includes, relative to `root`."""
    includes = {}
    for path in sorted((root / directory).rglob("*")):
        if path.suffix in SOURCE_SUFFIXES:
            names = re.findall(r'^\s*#\s*include ["<](.+?)[">]', path.read_text(), re.MULTILINE)
            candidates = [(path.parent / name, root / "src" / name) for name in names]
            headers = [header.resolve() for pair in candidates for header in pair if header.is_file()]
            includes[path.relative_to(root)] = [
                header.relative_to(root) for header in headers if header.is_relative_to(root / "src")
            ]
    return includes


def read_linked_components(path, target_pattern=r"\S+"):
    """Returns each NAME for which the CMake file at `path` links riptide_NAME to a matching target."""
    calls = re.findall(rf"target_link_libraries\({target_pattern}\s([^)]*)\)", path.read_text())
    return set(re.findall(r"\briptide_(\w+)", " ".join(calls)))


def read_declared_components(root):
    """Maps each source directory to the components that it may include. The innermost directory applies."""
    declared = {}
    for arguments in re.findall(r"^riptide_add_component\(([^)]*)\)", (root / "CMakeLists.txt").read_text(), re.M):
        components = arguments.split()
        declared[Path("src", components[0])] = declared[Path("tests/unit", components[0])] = set(components)
    libraries = root / "cmake/Libraries.cmake"
    declared[Path("src/api")] = read_linked_components(libraries, "riptide_api") | {"api"}
    declared[Path("src/api/c")] = read_linked_components(libraries, "riptide_c")
    adaptor_components = read_linked_components(libraries, "riptide_llvm_module")
    declared[Path("src/api/cxx")] = declared[Path("src/api")] | adaptor_components
    for path in root.glob("tools/*/CMakeLists.txt"):
        declared[path.parent.relative_to(root)] = read_linked_components(path)
    return declared


def find_undeclared_includes(root):
    """Returns a message for each include of a component that the including target does not declare."""
    declared = read_declared_components(root)
    messages = []
    for directory in ("src", "tools", "tests/unit"):
        for source, headers in read_includes(root, directory).items():
            allowed = next((declared[parent] for parent in source.parents if parent in declared), set())
            messages += [f"{source} includes {header}" for header in headers if header.parts[1] not in allowed]
    return messages


def find_cycle(root, get_node):
    """Returns the sorted nodes of one include cycle in src/, or []. `get_node` maps a file to its graph node."""
    graph = defaultdict(set)
    for source, headers in read_includes(root, "src").items():
        graph[get_node(source)] |= {get_node(header) for header in headers} - {get_node(source)}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return sorted(set(error.args[1]))
    return []


def find_header_cycle(root):
    return find_cycle(root, str)


def find_directory_cycle(root):
    return find_cycle(root, lambda path: str(path.parent))


class SourceTreeTest(unittest.TestCase):
    def test_included_components_are_declared(self):
        self.assertEqual(find_undeclared_includes(ROOT), [])

    def test_headers_have_no_cycle(self):
        self.assertEqual(find_header_cycle(ROOT), [])

    def test_directories_have_no_cycle(self):
        self.assertEqual(find_directory_cycle(ROOT), [])


class ViolationTest(unittest.TestCase):
    """Each check reports a violation in a small tree that has the project's CMake files."""

    def create_tree(self, includes):
        """Creates each file in `includes` with an #include of its value, if any. Returns the tree's root."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        for name in ("CMakeLists.txt", "cmake/Libraries.cmake", "tools/riptide/CMakeLists.txt"):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, root / name)
        for name, header in includes.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f'#include "{header}"\n' if header else "")
        return root

    def test_undeclared_component_is_reported(self):
        sources = ("src/ir/a.cpp", "src/api/a.cpp", "src/new/a.cpp", "tools/riptide/a.cpp", "tests/unit/ir/a.cpp")
        for source in sources:
            with self.subTest(source):
                root = self.create_tree({source: "sim/b.h", "src/sim/b.h": "isa/c.h", "src/isa/c.h": None})
                self.assertEqual(find_undeclared_includes(root), [f"{source} includes src/sim/b.h"])

    def test_header_cycle_is_reported(self):
        root = self.create_tree({"src/ir/a.h": "ir/b.h", "src/ir/b.h": "a.h"})
        self.assertEqual(find_header_cycle(root), ["src/ir/a.h", "src/ir/b.h"])

    def test_directory_cycle_is_reported(self):
        root = self.create_tree({"src/ir/a.cpp": "ir/x/b.h", "src/ir/x/b.h": "ir/a.h", "src/ir/a.h": None})
        self.assertEqual(find_header_cycle(root), [])
        self.assertEqual(find_directory_cycle(root), ["src/ir", "src/ir/x"])
