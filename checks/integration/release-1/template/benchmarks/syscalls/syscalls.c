#include <tare.h>
#include <unistd.h>

int main(int argc, char **argv) {
  long calls, same = 0;
  read_arguments(argc, argv, "syscalls CALLS", 1000000000000, 1, &calls);
  pid_t parent = getppid();

  double start = now();
  for (long call = 0; call < calls; call++) same += getppid() == parent;
  printf("{\"calls\": %ld, \"seconds\": %.9f, ", calls, now() - start);
  return conclude(same == calls, "answers compared with the first");
}
