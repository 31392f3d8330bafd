/* Usage: stopwatch PATTERN-FILE COMMAND...
 * Runs the command, and ends its output with a line that gives its time and the pattern for its score. */
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

int main(int argc, char **argv) {
  FILE *pattern = argc > 2 ? fopen(argv[1], "re") : NULL;
  if (!pattern) return fputs("usage: stopwatch PATTERN-FILE COMMAND...\n", stderr), 2;

  int status;
  double start = now();
  pid_t child = fork();
  if (child == 0) execvp(argv[2], argv + 2), perror(argv[2]), _exit(127);
  if (child < 0 || waitpid(child, &status, 0) < 0) return perror("stopwatch"), 1;
  double seconds = now() - start;
  if (status) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

  printf("\ntare-stopwatch: {\"seconds\": %.9f, \"pattern\": ", seconds);
  for (int c; (c = getc(pattern)) != EOF;) putchar(c);
  puts("}");
}
