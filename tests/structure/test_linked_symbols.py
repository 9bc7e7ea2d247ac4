"""The compiler and its libraries contain none of LLVM's IR, parser or bitcode reader."""

from harness.toolchain import BIN, RIPTIDE, SIMULATOR, ToolchainTest

READER_CLASSES = ("llvm::LLVMContext::", "llvm::Module::", "llvm::LLParser::", "llvm::BitcodeModule::")


class LinkedSymbolsTest(ToolchainTest):
    def find_reader_classes(self, path):
        symbols = self.run_checked("llvm-nm-22", "--demangle", path).decode()
        return [name for name in READER_CLASSES if name in symbols]

    def test_compiler_has_no_reader_of_llvm(self):
        for path in (RIPTIDE, BIN.parent / "lib/libriptide.so", BIN.parent / "lib/libriptide.a"):
            with self.subTest(path.name):
                self.assertEqual(self.find_reader_classes(path), [])

    def test_classes_are_found_where_they_are_linked(self):
        self.assertEqual(self.find_reader_classes(SIMULATOR), list(READER_CLASSES))
