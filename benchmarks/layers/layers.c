/* Usage: layers read|write FILES PASSES
 * Reads, or writes the first byte of, the numbered files in the folder `files`. A write leaves a file as it was. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <tare.h>
#include <unistd.h>

int main(int argc, char **argv) {
  const char *usage = "layers read|write FILES PASSES";
  long numbers[2];
  read_arguments(argc - 1, argv + 1, usage, 1000000, 2, numbers);
  bool writes = !strcmp(argv[1], "write"), correct = true;
  if (!writes && strcmp(argv[1], "read")) errx(2, "usage: %s", usage);
  if (chdir("files")) err(1, "files");

  double started = now();
  for (long pass = 0; pass < numbers[1]; pass++)
    for (long number = 1; number <= numbers[0]; number++) {
      char name[24], content[4097] = "";
      snprintf(name, sizeof name, "%ld", number);
      int file = open(name, writes ? O_WRONLY : O_RDONLY);
      if (file < 0) err(1, "files/%s", name);
      correct &= writes ? write(file, name, 1) == 1 : read(file, content, 4096) == 4096 && atol(content) == number;
      close(file);
    }
  printf("{\"rate\": %.3f, ", numbers[0] * numbers[1] / (now() - started));
  return conclude(correct, writes ? "every file took its byte" : "every file began with its number");
}
