/* Usage: one-user COMMAND...
 * Runs the command with every change of a file's owner, or of its own user, reported as done and not made.
 * Without root there is only one user, and packages would otherwise refuse to install. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRETEND(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO)

int main(int argc, char **argv) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_chown
      PRETEND(chown), PRETEND(lchown),
#endif
      PRETEND(fchown), PRETEND(fchownat), PRETEND(setgroups),
      PRETEND(setuid), PRETEND(setreuid), PRETEND(setresuid),
      PRETEND(setgid), PRETEND(setregid), PRETEND(setresgid),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  if (argc < 2) errx(2, "usage: one-user COMMAND...");
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) err(1, "seccomp");
  execvp(argv[1], argv + 1);
  err(127, "%s", argv[1]);
}
