"""Lets nvcc compile a file whose path it cannot take, such as `Lee, Al.cu`.

nvcc hands paths to a shell in double quotes, and joins file names with commas. It resolves a link
first, so it is given a copy of the file, and a link to the folder for the headers there.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from cuda100.safe_files import replace_bytes

TROUBLE_IN_A_PATH = re.compile(r'["$`\n]')


def plain_name(name: str) -> str:
    return TROUBLE_IN_A_PATH.sub("_", name).replace(",", "_")


@dataclass(frozen=True)
class NvccSource:
    real: Path
    program: Path  # The copy is kept beside it.

    @property
    def path(self) -> Path:
        """The file to name on nvcc's command line."""
        if "," not in self.real.name and not TROUBLE_IN_A_PATH.search(str(self.real.resolve())):
            return self.real
        name = plain_name(self.real.name)
        # Alone in its folder, or another file's #include would find it, however old it is.
        return Path(f"{self.program}-copy-of-{name}", name)

    @property
    def folder_link(self) -> Path:
        return Path(f"{self.program}-folder")

    def prepare(self) -> list[str]:
        """Makes the copy if one is needed, and returns nvcc's words for this source."""
        if self.path == self.real:
            return [str(self.real)]
        replace_bytes(self.path, self.real.read_bytes())
        self.folder_link.unlink(missing_ok=True)
        self.folder_link.symlink_to(self.real.absolute().parent)
        return [str(self.path), f"-I{self.folder_link}"]

    def with_real_names(self, messages: str) -> str:
        """So that nobody goes and edits the copy."""
        messages = messages.replace(str(self.path), str(self.real))
        return messages.replace(str(self.folder_link), str(self.real.parent))
