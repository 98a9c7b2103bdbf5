"""Files: whole disks, the home folder, trees and data that nothing rebuilds."""

from swarmhooks.calls.destructive.forms import Form, Rules
from swarmhooks.calls.shell.script import DISKS, UNKNOWN

# An image file is no disk. A name that is not known may be one.
_DEVICE = "|".join(f"{disk}*" for disk in (*DISKS, UNKNOWN))

RULES: Rules = {
    "disk-overwrite": (
        Form("mkfs mke2fs mkswap mkdosfs mkntfs newfs", needs=_DEVICE, unless="-n|-N|--no-action"),
        Form("blkdiscard shred pvcreate pvremove", needs=_DEVICE),
        Form("wipefs", needs=f"{_DEVICE} -a*|-fa|--all|-o|--offset*", unless="-n|-an|--no-act"),
        Form("sgdisk", needs=f"{_DEVICE} -[Zzod]*|--zap*|--clear|--delete*", unless="-P"),
        Form("sfdisk", needs=_DEVICE, unless="-[ldJVsFgn]|--list*|--dump|--json|--verify|--show-*|--no-act"),
        Form("parted", ".. mklabel|mktable|rm", needs=_DEVICE),
        Form("badblocks", needs=f"{_DEVICE} -w*|-[sv]w*|-[sv][sv]w"),
        Form("cryptsetup", "luksformat|erase|lukserase", needs=_DEVICE),
        Form("nvme", "format|sanitize"),
        Form("diskutil", "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat"),
        Form("diskutil", "apfs deletevolume|deletecontainer|erasevolume"),
        Form("zfs zpool", "destroy", unless="-n*|-[rRv]n*"),
        Form("lvremove vgremove", unless="-t|--test"),
        Form("format", "[a-z]:"),
        Form("format-volume clear-disk remove-partition"),
    ),
    "home-wipe": (Form("rm shred", test="removal:empties_home"),),
    "rm-recursive": (Form("rm find rimraf", test="removal:removes_trees"),),
    "data-delete": (Form("rm unlink shred"),),
}

DATABASE_ENDINGS = tuple(".db .db3 .sqlite .sqlite3 .duckdb .ddb .mdb .accdb .mdf .rdb .aof .realm".split())
REBUILT_ENDINGS = tuple(
    """.a .so .dylib .dll .exe .lib .obj .pdb .jar .war .wasm .whl .vsix .tgz .map .js .mjs .cjs .css .d.ts
    .html .lock .lockb .resolved .pid .sock .cache .prof .out .test .info .aux .toc -shm -journal
    .pb.go _pb2.py .g.dart .tfplan""".split()
)
"""Of ignored files. So are programs, and whatever `removal` calls disposable."""
SOURCE_ENDINGS = tuple(
    """.py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .go .rs .java .kt .scala .c .cc .cpp .h .hpp .cs .swift
    .rb .php .ex .exs .sh .ps1 .sql .cmake .gradle .mk .toml .yml .yaml Makefile Dockerfile""".split()
)
