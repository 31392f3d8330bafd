"""Copies the Linux source without the code that tinyconfig never reads. Usage: prune.py ARCHIVE ARCH OUT"""

import re
import sys
import tarfile

archive, arch, out = sys.argv[1:]
UNUSED = re.compile(
    rf"[^/]+/(arch/(?!{arch}/|arm/include/|x86/entry/syscalls/)[^/]+/|arch/[^/]+/boot/dts/|Documentation/|sound/|net/|samples/|tools/(perf|testing)/"
    r"|fs/(?!ramfs/)[^/]+/|drivers/(?!(base|char|clocksource|rtc|irqchip|firmware|of|amba|bus|pci|perf|power)/|clk/[^/]+$)[^/]+/)"
)
# Configuring reads every Kconfig, and make visits folders in which it builds nothing.
STRUCTURE = re.compile(r"/(Kconfig|Makefile|Kbuild)[^/]*$")

with tarfile.open(archive, "r|xz") as source, tarfile.open(out, "w", format=tarfile.GNU_FORMAT) as pruned:
    for member in source:
        if not member.isdir() and (not UNUSED.match(member.name) or STRUCTURE.search(member.name)):
            pruned.addfile(member, source.extractfile(member) if member.isfile() else None)
