"""Minimal parsers for relocatable and linked ELF64 code objects."""

import struct
from collections import namedtuple

Section = namedtuple("Section", "name type flags address offset size link info alignment entry_size")
Segment = namedtuple("Segment", "type flags offset address physical_address file_size size alignment")
SymbolEntry = namedtuple("SymbolEntry", "name info visibility section_index value size")
Symbol = namedtuple("Symbol", "info visibility section size contents")

SHT_SYMTAB, SHT_RELA, SHT_NOBITS, SHT_REL, SHT_DYNSYM = 2, 4, 8, 9, 11
SHF_ALLOC = 2
SHN_ABS = 0xFFF1
STT_OBJECT, STT_SECTION = 1, 3
PT_LOAD, PT_NOTE = 1, 4


class ElfFile:
    def __init__(self, data):
        self.data = data
        self.identity = data[:20], data[48:52]  # e_ident, e_type and e_machine; e_flags
        (table_offset,) = struct.unpack_from("<Q", data, 40)
        section_count, self.name_table_index = struct.unpack_from("<HH", data, 60)
        self.sections = [
            Section(*struct.unpack_from("<IIQQQQIIQQ", data, table_offset + 64 * index))
            for index in range(section_count)
        ]

    def get_contents(self, section):
        return b"" if section.type == SHT_NOBITS else self.data[section.offset:section.offset + section.size]

    def get_string(self, table_index, offset):
        return self.get_contents(self.sections[table_index])[offset:].partition(b"\0")[0].decode()

    def get_section_name(self, section):
        return self.get_string(self.name_table_index, section.name)

    def read_symbol_table(self, section_type=SHT_SYMTAB):
        table = next(section for section in self.sections if section.type == section_type)
        return [
            SymbolEntry(self.get_string(table.link, name_offset), *fields)
            for name_offset, *fields in struct.iter_unpack("<IBBHQQ", self.get_contents(table))
        ]

    def get_symbols(self):
        """Maps names to Symbols. Omits absolute symbols, which are constants that the assembler defines."""
        symbols = {}
        for name, info, visibility, section_index, value, size in self.read_symbol_table():
            if name and section_index != SHN_ABS:
                section = self.sections[section_index] if section_index < len(self.sections) else None
                symbols[name] = Symbol(
                    info, visibility, section and self.get_section_name(section), size,
                    section and self.get_contents(section)[value:value + size],
                )
        return symbols

    def get_relocations(self):
        """Returns sorted tuples of the section name, offset, type, target name and a list of 0 or 1 addends."""
        symbols, relocations = self.read_symbol_table(), []
        for section in self.sections:
            if section.type not in (SHT_REL, SHT_RELA):
                continue
            entries = struct.iter_unpack(
                "<QIIq" if section.type == SHT_RELA else "<QII", self.get_contents(section)
            )
            for offset, relocation_type, symbol_index, *addend in entries:
                symbol = symbols[symbol_index]
                is_section = symbol.info == STT_SECTION
                target = self.get_section_name(self.sections[symbol.section_index]) if is_section else symbol.name
                relocations.append((self.get_section_name(section), offset, relocation_type, target, addend))
        return sorted(relocations)


class LinkedElfFile(ElfFile):
    def __init__(self, data):
        super().__init__(data)
        (table_offset,) = struct.unpack_from("<Q", data, 32)
        (segment_count,) = struct.unpack_from("<H", data, 56)
        self.segments = [
            Segment(*struct.unpack_from("<IIQQQQQQ", data, table_offset + 56 * index))
            for index in range(segment_count)
        ]
        self.load_segments = [segment for segment in self.segments if segment.type == PT_LOAD]

    def get_permissions(self, address):
        return next(
            segment.flags for segment in self.load_segments if 0 <= address - segment.address < segment.size
        )

    def get_notes(self):
        return [self.data[segment.offset:][: segment.size] for segment in self.segments if segment.type == PT_NOTE]

    def symbolize_address(self, address):
        """Returns (name, offset) for each symbol that contains `address`."""
        return sorted(
            (symbol.name, address - symbol.value)
            for symbol in self.read_symbol_table()
            if 0 <= address - symbol.value < symbol.size
        )

    def get_exports(self):
        return {
            name: (info, visibility, size, section_index and self.get_permissions(value))
            for name, info, visibility, section_index, value, size in self.read_symbol_table(SHT_DYNSYM)
        }

    def get_dynamic_relocations(self):
        """Returns the relocations with symbolic addresses, so that files with different layouts compare equal."""
        names = [symbol.name for symbol in self.read_symbol_table(SHT_DYNSYM)]
        # The end of .init_array is inside no symbol of its own, and the next symbol depends on the layout.
        array_ends = [symbol.value for symbol in self.read_symbol_table() if symbol.name == "__init_array_end"]
        relocations = []
        for section in self.sections:
            if section.type != SHT_RELA:
                continue
            entries = struct.iter_unpack("<QIIq", self.get_contents(section))
            for address, relocation_type, symbol_index, addend in entries:
                if symbol_index:
                    target = [addend]
                else:
                    target = [] if addend in array_ends else self.symbolize_address(addend)
                relocations.append((relocation_type, self.symbolize_address(address), names[symbol_index], target))
        return sorted(relocations)
