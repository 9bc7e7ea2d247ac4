"""The processors that run random programs, and the features that each lacks."""
from __future__ import annotations

import re
from typing import NamedTuple

from context import FEATURES, TargetProfile

R600_PROCESSORS = ("cedar", "redwood", "juniper", "cypress", "sumo", "barts", "turks", "caicos", "cayman")
R600_MISSING_FEATURES = {"double", "lanes", "permutes", "flat", "indirect", "recursion", "pressure", "varargs",
                         "dynamic-allocas", "register-budgets"}
PROCESSOR_GROUPS = {
    "amdgcn": ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030",
               "gfx1100", "gfx1150", "gfx1201", "gfx906/v4", "gfx1100/32/v4"],
    "r600": ["cedar", "cypress", "cayman"],
}
PROCESSOR_GROUPS["all"] = PROCESSOR_GROUPS["amdgcn"] + PROCESSOR_GROUPS["r600"]


class Processor(NamedTuple):
    name: str
    wave_size: int
    code_object_version: int | None = None

    def __str__(self) -> str:
        version = f"/v{self.code_object_version}" if self.code_object_version else ""
        return self.name if self.is_r600 else f"{self.name}/{self.wave_size}{version}"

    @property
    def is_r600(self) -> bool:
        return self.name in R600_PROCESSORS

    @property
    def generation(self) -> int:
        return int(self.name[3:-2])

    def get_profile(self) -> TargetProfile:
        if self.is_r600:
            missing_features = R600_MISSING_FEATURES | (set() if self.name in ("cypress", "cayman") else {"fma"})
        else:
            missing_features = {6: {"permutes", "flat", "varargs"}, 7: {"permutes"}}.get(self.generation, set())
        return TargetProfile(self.wave_size, frozenset(FEATURES) - missing_features, self.is_r600)

    def get_compiler_options(self) -> list[str]:
        if self.is_r600:
            return ["-mtriple=r600", f"-mcpu={self.name}"]
        wave_options = [f"-mattr=+wavefrontsize{self.wave_size}"] if self.generation >= 10 else []
        version = [f"--amdhsa-code-object-version={self.code_object_version}"] if self.code_object_version else []
        return ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={self.name}", *wave_options, *version]


def parse_processors(text: str) -> list[Processor]:
    """Parses NAME[/WAVE_SIZE][/vVERSION]. `gfx1100` expands to both wave sizes, `gfx1100/64` selects one, and `/v4`
    sets the code object version."""
    if text in R600_PROCESSORS:
        return [Processor(text, 64)]
    match = re.fullmatch(r"(gfx\d{2,3}[0-9a-f])(?:/(32|64))?(?:/v([456]))?", text)
    if not match:
        raise ValueError(text)
    wave_sizes = [32, 64] if Processor(match[1], 64).generation >= 10 else [64]
    if match[2] and int(match[2]) not in wave_sizes:
        raise ValueError(text)
    return [Processor(match[1], wave_size, int(match[3]) if match[3] else None)
            for wave_size in wave_sizes if match[2] in (None, str(wave_size))]
