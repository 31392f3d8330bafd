/* Usage: gpu launch|transfer|compute COUNT KERNELS
 * Times the first NVIDIA GPU through its driver alone. KERNELS is kernels.ptx.
 * Each test first does a fifth as much untimed, in which the GPU raises its clocks. */
#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <tare.h>
#include DRIVER

/* A thread's sum stays far below 2 to the 24, so single precision holds it exactly. */
enum { TRANSFER_BYTES = 64 << 20, BLOCK_THREADS = 256, BLOCKS_EACH = 8, LOOPS = 32768, STEPS_IN_LOOP = 16 };

static int device;
static void *module;

typedef struct {
  Address on_gpu;
  uint32_t *here;
  size_t bytes;
} Buffer;

typedef struct {
  void *function;
  unsigned blocks, threads;
  Buffer totals;
} Kernel;

static void upload(void *argument) {
  Buffer *buffer = argument;
  CALL(cuMemcpyHtoD_v2, buffer->on_gpu, buffer->here, buffer->bytes);
  CALL(cuCtxSynchronize);
}

static void download(void *argument) {
  Buffer *buffer = argument;
  CALL(cuMemcpyDtoH_v2, buffer->here, buffer->on_gpu, buffer->bytes);
  CALL(cuCtxSynchronize);
}

static Buffer make_buffer(size_t bytes) {
  Buffer buffer = {.bytes = bytes};
  CALL(cuMemAlloc_v2, &buffer.on_gpu, bytes);
  CALL(cuMemAllocHost_v2, (void **)&buffer.here, bytes);
  memset(buffer.here, 0, bytes);
  upload(&buffer);
  return buffer;
}

static Kernel make_kernel(const char *name, unsigned blocks, unsigned threads) {
  Kernel kernel = {NULL, blocks, threads, make_buffer(sizeof(uint32_t) * blocks * threads)};
  CALL(cuModuleGetFunction, &kernel.function, module, name);
  return kernel;
}

/* A kernel reads only as many of the parameters as it has. */
static void launch(void *argument) {
  Kernel *kernel = argument;
  void *parameters[] = {&kernel->totals.on_gpu, &(float){1}, &(uint32_t){LOOPS}};
  CALL(cuLaunchKernel, kernel->function, kernel->blocks, 1, 1, kernel->threads, 1, 1, 0, NULL, parameters, NULL);
  CALL(cuCtxSynchronize);
}

static long count_untimed(long count) { return count / 5 + 1; }

/* Returns the mean seconds of a step. */
static double time_steps(void (*step)(void *), void *argument, long count) {
  for (long i = 0; i < count_untimed(count); i++) step(argument);
  double started = now();
  for (long i = 0; i < count; i++) step(argument);
  return (now() - started) / count;
}

static void begin_report(void) {
  char name[256] = "";
  int version;
  CALL(cuDeviceGetName, name, sizeof name - 1, device);
  CALL(cuDriverGetVersion, &version);
  for (char *letter = name; *letter; letter++)
    if (!isprint((unsigned char)*letter) || strchr("\"\\", *letter)) *letter = '?';
  printf("{\"gpu\": \"%s\", \"cuda\": \"%d.%d\", ", name, version / 1000, version % 1000 / 10);
}

static int time_launches(long count) {
  Kernel kernel = make_kernel("count", 1, 1);
  double seconds = time_steps(launch, &kernel, count);
  download(&kernel.totals);
  begin_report();
  printf("\"latency\": %.6g, ", seconds * 1e6);
  return conclude(kernel.totals.here[0] == count + count_untimed(count), "the GPU counted every launch");
}

static int time_transfers(long count) {
  Buffer buffer = make_buffer(TRANSFER_BYTES);
  const uint32_t words = TRANSFER_BYTES / sizeof(uint32_t);
  for (uint32_t i = 0; i < words; i++) buffer.here[i] = ~i;
  double there = time_steps(upload, &buffer, count);
  memset(buffer.here, 0, buffer.bytes);
  double back = time_steps(download, &buffer, count);
  bool same = true;
  for (uint32_t i = 0; i < words; i++) same &= buffer.here[i] == ~i;
  begin_report();
  printf("\"to_gpu\": %.6g, \"from_gpu\": %.6g, ", buffer.bytes / there / 1e9, buffer.bytes / back / 1e9);
  return conclude(same, "every byte came back");
}

static int time_computing(long count) {
  int multiprocessors;
  CALL(cuDeviceGetAttribute, &multiprocessors, MULTIPROCESSOR_COUNT, device);
  Kernel kernel = make_kernel("multiply", BLOCKS_EACH * multiprocessors, BLOCK_THREADS);
  const uint32_t threads = kernel.blocks * kernel.threads, launches = count + count_untimed(count);
  double seconds = time_steps(launch, &kernel, count);
  download(&kernel.totals);
  bool right = true;
  for (uint32_t i = 0; i < threads; i++)
    right &= kernel.totals.here[i] == launches * (4 * (i % BLOCK_THREADS) + 6 + STEPS_IN_LOOP * LOOPS);
  begin_report();
  printf("\"rate\": %.6g, ", 2.0 * STEPS_IN_LOOP * LOOPS * threads / seconds / 1e9);
  return conclude(right, "every thread reached its sum in every launch");
}

int main(int argc, char **argv) {
  const char *usage = "gpu launch|transfer|compute COUNT KERNELS";
  long count;
  void *context;
  read_arguments(argc - 2, argv + 1, usage, 2000000000, 1, &count);
  int (*test)(long) = !strcmp(argv[1], "launch")     ? time_launches
                      : !strcmp(argv[1], "transfer") ? time_transfers
                      : !strcmp(argv[1], "compute")  ? time_computing
                                                     : NULL;
  if (!test) errx(2, "usage: %s", usage);
  load_driver();
  CALL(cuInit, 0);
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  CALL(cuCtxSetCurrent, context);
  CALL(cuModuleLoad, &module, argv[3]);
  return test(count);
}
