// Finds a disc that crosses a noisy, still background. Only the subtraction is timed, and with MONITOR the showing of it.
#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>
#include <tare.h>

#ifdef MONITOR
#include MONITOR
#else
struct Monitor {
  Monitor(int, int) {}
  void show(const cv::Mat &) {}
  bool holds(const cv::Mat &) { return true; }
};
#endif

// Untimed frames of the background alone, for the model to learn.
constexpr int LEARNING = 12;

int main(int argc, char **argv) {
  long given[3];
  read_arguments(argc, argv, "mog2 FRAMES WIDTH HEIGHT", 10000000, 3, given);
  const int frames = given[0], width = given[1], height = given[2];
  cv::setNumThreads(1);
  cv::RNG random(1);

  cv::Mat background(height, width, CV_8U), noise(height + 64, width + 64, CV_8U), frame, found;
  random.fill(background, cv::RNG::UNIFORM, 20, 120);
  random.fill(noise, cv::RNG::UNIFORM, 0, 6);
  auto subtractor = cv::createBackgroundSubtractorMOG2();

  Monitor monitor(width, height);
  double seconds = 0;
  long both = 0, either = 0;
  for (int number = -LEARNING; number < frames; number++) {
    frame = background + noise(cv::Rect(random.uniform(0, 64), random.uniform(0, 64), width, height));
    cv::Mat disc = cv::Mat::zeros(height, width, CV_8U);
    if (number >= 0) cv::circle(disc, {random.uniform(0, width), random.uniform(0, height)}, height / 16, 255, cv::FILLED);
    frame.setTo(230, disc);

    double start = now();
    subtractor->apply(frame, found, number < 0 ? -1 : 0.002);
    monitor.show(found);
    if (number < 0) continue;
    seconds += now() - start;
    both += cv::countNonZero((found == 255) & disc);
    either += cv::countNonZero((found == 255) | disc);
  }

  char proof[120];
  snprintf(proof, sizeof proof, "%ld of %ld foreground pixels agree with the video", both, either);
  printf("{\"frames\": %d, \"seconds\": %.9f, ", frames, seconds);
  return conclude(both > 0.9 * either && monitor.holds(found), proof);
}
