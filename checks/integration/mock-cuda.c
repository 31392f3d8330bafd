/* A libcuda.so.1 with no GPU behind it. Like the real one, it needs its devices, and a second library to load kernels.
 * It gives the results that benchmarks/gpu/kernels.ptx must give. With MOCK_CUDA_LOSES set, it drops one launch. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NO_DEVICE = 100, INVALID_CONTEXT = 201, JIT_COMPILER_NOT_FOUND = 221, FILE_NOT_FOUND = 301 };
static void *current;

int cuGetErrorName(int status, const char **name) { return *name = status == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : NULL, 0; }
int cuDriverGetVersion(int *version) { return *version = 12040, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int size, int device) { return strncpy(name, "Mock, and no GPU", size), 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return *value = 2, 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return *context = &current, 0; }
int cuCtxSetCurrent(void *context) { return current = context, 0; }
int cuCtxSynchronize(void) { return current ? 0 : INVALID_CONTEXT; }
int cuModuleGetFunction(void **function, void *module, const char *name) { return *function = strdup(name), 0; }
int cuMemAlloc_v2(void **address, size_t bytes) { return *address = malloc(bytes), 0; }
int cuMemAllocHost_v2(void **address, size_t bytes) { return *address = malloc(bytes), 0; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), 0; }

int cuInit(unsigned flags) {
  const char *devices[] = {"/dev/nvidiactl", "/dev/nvidia0", "/dev/nvidia-uvm"};
  for (int i = 0; i < 3; i++)
    if (open(devices[i], O_RDWR) < 0) return NO_DEVICE;
  return 0;
}

int cuModuleLoad(void **module, const char *path) {
  if (access(path, R_OK)) return FILE_NOT_FOUND;
  return dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW) ? 0 : JIT_COMPILER_NOT_FOUND;
}

int cuLaunchKernel(const char *function, unsigned blocks, unsigned rows, unsigned layers, unsigned threads, unsigned height,
                   unsigned depth, unsigned shared_bytes, void *stream, void **parameters, void **extra) {
  static int launches;
  uint32_t *totals = *(uint32_t **)parameters[0];
  if (++launches == 2 && getenv("MOCK_CUDA_LOSES")) return 0;
  if (!strcmp(function, "count")) return totals[0]++, 0;
  for (unsigned i = 0; i < blocks * threads; i++)
    for (unsigned number = 0; number < 4; number++) totals[i] += i % threads + number + 4 * *(uint32_t *)parameters[2];
  return 0;
}
