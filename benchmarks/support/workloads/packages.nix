# The root that a user's command runs in, beside the packages that they add. Other packages count on these being there.
[ "base-files" "bash" "coreutils" "dash" "diffutils" "findutils" "grep" "gzip" "libc-bin" "mawk" "sed" "tar" "util-linux" ]
