/* The part of NVIDIA's driver API that gpu.c calls. It is looked up at run time, so building needs no CUDA toolkit. */
#include <dlfcn.h>
#include <err.h>
#include <stddef.h>

typedef unsigned long long Address;
enum { MULTIPROCESSOR_COUNT = 16 };

/* The names without _v2 are those of the API with 32-bit sizes. */
#define FUNCTIONS(F)                                                                                    \
  F(cuGetErrorName, int, const char **)                                                                 \
  F(cuInit, unsigned)                                                                                   \
  F(cuDriverGetVersion, int *)                                                                          \
  F(cuDeviceGet, int *, int)                                                                            \
  F(cuDeviceGetName, char *, int, int)                                                                  \
  F(cuDeviceGetAttribute, int *, int, int)                                                              \
  F(cuDevicePrimaryCtxRetain, void **, int)                                                             \
  F(cuCtxSetCurrent, void *)                                                                            \
  F(cuCtxSynchronize, void)                                                                             \
  F(cuModuleLoad, void **, const char *)                                                                \
  F(cuModuleGetFunction, void **, void *, const char *)                                                 \
  F(cuMemAlloc_v2, Address *, size_t)                                                                   \
  F(cuMemAllocHost_v2, void **, size_t)                                                                 \
  F(cuMemcpyHtoD_v2, Address, const void *, size_t)                                                     \
  F(cuMemcpyDtoH_v2, void *, Address, size_t)                                                           \
  F(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **)

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) errx(1, "NVIDIA's driver cannot be loaded: %s", dlerror());
#define LOOK_UP(name, ...) \
  if (!(name = dlsym(library, #name))) errx(1, "the driver has no " #name);
  FUNCTIONS(LOOK_UP)
}

static void require_success(int status, const char *function) {
  const char *name = NULL;
  if (!status) return;
  cuGetErrorName(status, &name);
  errx(1, "%s failed: %s (%d)", function, name ? name : "an unknown error", status);
}

#define CALL(function, ...) require_success(function(__VA_ARGS__), #function)
