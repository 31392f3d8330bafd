#!/bin/sh
# Usage: hpcc N BLOCK ROWS COLUMNS [STARTER...]
# Runs one rank for each cell of the grid, and prints the summary. A starter takes the place of mpirun for a single rank.
set -eu
[ $# -ge 4 ] || { echo "usage: hpcc N BLOCK ROWS COLUMNS [STARTER...]" >&2 && exit 2; }

# HPL reads the first word of each line. After the problem and the grid come its usual algorithm: residual threshold,
# factorisations, broadcast, look-ahead, swapping and alignment. The last lines ask for no further PTRANS sizes.
printf '%s\n' title title unused 8 1 "$1" 1 "$2" 0 1 "$3" "$4" \
  16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 \
  separator 0 1 0 1 >hpccinf.txt

# Ranks talk through shared memory, by plain copies: a container may not read another process's memory.
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_oob_tcp_if_include=lo
if [ $# = 4 ]; then
  mpirun --allow-run-as-root --oversubscribe --bind-to none -np $(($3 * $4)) hpcc
else
  shift 4
  OMPI_MCA_ess_singleton_isolated=1 "$@" hpcc
fi
grep -E 'FAILED|[1-9][0-9]* tests completed and failed' hpccoutf.txt || true
sed -n '/^Begin of Summary section/,$p' hpccoutf.txt
