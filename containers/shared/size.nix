# The pattern of a size in whole mebibytes or gibibytes, such as 256m, 2G or 512MiB.
"[1-9][0-9]{0,6} ?[mMgG](i?[bB])?"
