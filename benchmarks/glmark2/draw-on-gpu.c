/* A libGL.so that lets glmark2 draw on a GPU, though its window is on a virtual display.
 * Its contexts are made by EGL on the GPU itself, which needs no monitor and disturbs no desktop. Each frame that it
 * shows is copied into the window. Every other call goes to the real library. */
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* These are as in EGL/egl.h, EGL/eglext.h and GL/gl.h. */
enum {
  EGL_ALPHA_SIZE = 0x3021, EGL_BLUE_SIZE, EGL_GREEN_SIZE, EGL_RED_SIZE, EGL_DEPTH_SIZE = 0x3025,
  EGL_SURFACE_TYPE = 0x3033, EGL_NONE = 0x3038, EGL_RENDERABLE_TYPE = 0x3040, EGL_EXTENSIONS = 0x3055,
  EGL_HEIGHT = 0x3056, EGL_WIDTH, EGL_OPENGL_API = 0x30A2, EGL_PLATFORM_DEVICE = 0x313F,
  EGL_PBUFFER_BIT = 1, EGL_OPENGL_BIT = 8, GL_UNSIGNED_BYTE = 0x1401, GL_BGRA = 0x80E1, MOST_DEVICES = 32,
};
void *eglGetProcAddress(const char *), *glXGetProcAddressARB(const char *), *eglGetCurrentContext(void);
void *eglCreateContext(void *, void *, void *, const int *), *eglCreatePbufferSurface(void *, void *, const int *);
unsigned eglInitialize(void *, int *, int *), eglBindAPI(unsigned), eglMakeCurrent(void *, void *, void *, void *);
unsigned eglChooseConfig(void *, const int *, void **, int, int *);
unsigned eglDestroyContext(void *, void *), eglDestroySurface(void *, void *);
void glReadPixels(int, int, int, int, unsigned, unsigned, void *);

static void *gpu, *config, *surface;
static XImage *frame;

/* It takes Mesa's software device only if no other opens. The parser then refuses the score, and names the renderer. */
static void open_gpu(void) {
  unsigned (*list)(int, void **, int *) = eglGetProcAddress("eglQueryDevicesEXT");
  const char *(*ask)(void *, int) = eglGetProcAddress("eglQueryDeviceStringEXT");
  void *(*display_of)(unsigned, void *, const int *) = eglGetProcAddress("eglGetPlatformDisplayEXT");
  const int wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8,
                        EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_NONE};
  void *devices[MOST_DEVICES];
  int count = 0, found = 0;
  if (!list || !ask || !display_of || !list(MOST_DEVICES, devices, &count)) errx(1, "Error: EGL lists no devices");
  for (int in_software = 0; in_software < 2; in_software++)
    for (int i = 0; i < count; i++) {
      const char *extensions = ask(devices[i], EGL_EXTENSIONS);
      if ((extensions && strstr(extensions, "EGL_MESA_device_software")) != in_software) continue;
      gpu = display_of(EGL_PLATFORM_DEVICE, devices[i], NULL);
      if (gpu && eglInitialize(gpu, NULL, NULL) && eglChooseConfig(gpu, wanted, &config, 1, &found) && found) return;
    }
  errx(1, "Error: no device of EGL's can draw OpenGL");
}

static void *create_context(void) {
  if (!gpu) open_gpu();
  return eglBindAPI(EGL_OPENGL_API) ? eglCreateContext(gpu, config, NULL, NULL) : NULL;
}

static void destroy_context(Display *display, void *context) {
  eglMakeCurrent(gpu, NULL, NULL, NULL);
  eglDestroyContext(gpu, context);
}

static Bool make_current(Display *display, Window window, void *context) {
  XWindowAttributes shape;
  if (!XGetWindowAttributes(display, window, &shape)) return False;
  if (surface) eglDestroySurface(gpu, surface), XDestroyImage(frame);
  surface = eglCreatePbufferSurface(gpu, config, (int[]){EGL_WIDTH, shape.width, EGL_HEIGHT, shape.height, EGL_NONE});
  char *pixels = calloc((size_t)shape.width * shape.height, sizeof(uint32_t));
  frame = XCreateImage(display, shape.visual, shape.depth, ZPixmap, 0, pixels, shape.width, shape.height, 32, 0);
  return surface && pixels && frame && eglMakeCurrent(gpu, surface, surface, context);
}

/* The picture arrives upside down, on a display that nobody sees. */
static void swap_buffers(Display *display, Window window) {
  glReadPixels(0, 0, frame->width, frame->height, GL_BGRA, GL_UNSIGNED_BYTE, frame->data);
  GC pen = XCreateGC(display, window, 0, NULL);
  XPutImage(display, window, pen, frame, 0, 0, 0, 0, frame->width, frame->height);
  XFreeGC(display, pen);
  XSync(display, False);
}

void *glXGetProcAddress(const char *name) {
  if (!strcmp(name, "glXCreateNewContext")) return create_context;
  if (!strcmp(name, "glXDestroyContext")) return destroy_context;
  if (!strcmp(name, "glXGetCurrentContext")) return eglGetCurrentContext;
  if (!strcmp(name, "glXMakeCurrent")) return make_current;
  if (!strcmp(name, "glXSwapBuffers")) return swap_buffers;
  if (!strcmp(name, "glXGetProcAddress")) return glXGetProcAddress;
  /* The window has no context of GLX's whose interval could be set, and nothing waits for a refresh. */
  return strstr(name, "SwapInterval") ? NULL : glXGetProcAddressARB(name);
}
