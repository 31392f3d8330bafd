// A window of the X display, in which grey frames are shown.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

class Monitor {
  Display *display = XOpenDisplay(nullptr);
  Window window;
  cv::Mat pixels;
  XImage *image;

 public:
  Monitor(int width, int height) : pixels(height, width, CV_8UC4) {
    if (!display) fputs("the display cannot be opened\n", stderr), exit(1);
    window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
    XMapWindow(display, window);
    image = XCreateImage(display, DefaultVisual(display, 0), 24, ZPixmap, 0, (char *)pixels.data, width, height, 32, 0);
  }

  // It returns once the server has drawn the frame.
  void show(const cv::Mat &grey) {
    cv::cvtColor(grey, pixels, cv::COLOR_GRAY2BGRA);
    XPutImage(display, window, DefaultGC(display, 0), image, 0, 0, 0, 0, pixels.cols, pixels.rows);
    XSync(display, False);
  }

  // Whether the server gives the frame back, as far as it fits on the screen.
  bool holds(const cv::Mat &grey) {
    int width = std::min(grey.cols, DisplayWidth(display, 0)), height = std::min(grey.rows, DisplayHeight(display, 0));
    XImage *seen = XGetImage(display, window, 0, 0, width, height, AllPlanes, ZPixmap);
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        if ((XGetPixel(seen, x, y) & 255) != grey.at<uchar>(y, x)) return false;
    return true;
  }
};
