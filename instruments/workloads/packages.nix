# The root that a user's command runs in. Other packages count on these being there.
{
  unpacked = [ "base-files" "bash" "coreutils" "dash" "diffutils" "findutils" "grep" "gzip" "libc-bin" "mawk" "sed" "tar" "util-linux" ];
  # With packages of the user's, the root is installed and not only unpacked, and so has these too.
  installing = [ "base-passwd" "bsdutils" "debconf" "dpkg" "hostname" "init-system-helpers" "login" "ncurses-base" "ncurses-bin" "netbase" "perl-base" "sysvinit-utils" "usr-is-merged" ];
}
