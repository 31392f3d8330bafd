"""Takes the kernel out of an x86 bzImage, so that QEMU can start it at once. Any other image is copied."""

import json
import lzma
import os
from pathlib import Path

spec = json.loads(Path(os.environ["specPath"]).read_text())
image = next(Path(spec["linux"], "boot").glob("vmlinuz-*")).read_bytes()
# The offsets are those of the x86 boot protocol.
if image[0x202:0x206] == b"HdrS":
    start = (image[0x1F1] + 1) * 512 + int.from_bytes(image[0x248:0x24C], "little")
    image = lzma.LZMADecompressor().decompress(image[start:])
Path(os.environ["out"]).write_bytes(image)
