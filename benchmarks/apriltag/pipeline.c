/* With no arguments, the detector: answers each frame with the tags in it. With MILLISECONDS, the camera: sends frames
 * at each rate for that long, checks the answers, and prints when each frame left and when its answer came. */
#include <apriltag/apriltag.h>
#include <apriltag/tag36h11.h>
#include <math.h>
#include <string.h>

#include "link.h"

enum { WIDTH = 1280, HEIGHT = 720, SCENES = 8, TAGS = 3, CELL = 14, FEWEST = 5 };
static unsigned char scenes[SCENES][HEIGHT][WIDTH];

static double cpu_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static void detect(dds_entity_t out, Inbox *in) {
  apriltag_detector_t *detector = apriltag_detector_create();
  apriltag_detector_add_family_bits(detector, tag36h11_create(), 1);
  announce();
  for (;;) {
    if (!receive(in, now() + 3600)) continue;
    zarray_t *found = apriltag_detector_detect(detector, &(image_u8_t){WIDTH, HEIGHT, WIDTH, in->sample.data._buffer});
    uint32_t ids = 0;
    for (int i = 0; i < zarray_size(found); i++) {
      apriltag_detection_t *tag;
      zarray_get(found, i, &tag);
      ids |= 1u << (tag->id < 31 ? tag->id : 31);
    }
    apriltag_detections_destroy(found);
    publish(out, in->sample.number, (double[]){cpu_seconds(), ids}, 2, NULL, 0);
  }
}

/* Each scene has three tags of its own, turned and moved, on a faintly noisy grey. */
static void draw(void) {
  apriltag_family_t *family = tag36h11_create();
  for (int scene = 0; scene < SCENES; scene++) {
    for (unsigned at = 0; at < WIDTH * HEIGHT; at++) scenes[scene][at / WIDTH][at % WIDTH] = 150 + ((at + scene) * 2654435761u >> 30);
    for (int n = 0; n < TAGS; n++) {
      image_u8_t *tag = apriltag_to_image(family, scene * TAGS + n);
      int middle_x = 220 + 400 * n + 9 * scene, middle_y = 160 + 50 * scene;
      double c = cos(0.2 * scene + n), s = sin(0.2 * scene + n);
      for (int y = -110; y < 110; y++)
        for (int x = -110; x < 110; x++) {
          int u = floor((c * x + s * y) / CELL + tag->width / 2.0), v = floor((c * y - s * x) / CELL + tag->height / 2.0);
          if (u >= 0 && u < tag->width && v >= 0 && v < tag->height)
            scenes[scene][middle_y + y][middle_x + x] = tag->buf[v * tag->stride + u];
        }
    }
  }
}

static unsigned send_frame(dds_entity_t out) {
  static unsigned number;
  number++;
  publish(out, number, NULL, 0, scenes[number % SCENES], WIDTH * HEIGHT);
  return number;
}

/* At a rate of 0, each frame leaves when the last has been answered. */
static void film(dds_entity_t out, Inbox *in, int rate, double seconds) {
  long most = FEWEST + seconds * (rate ? rate : 5000), count = 0;
  double(*times)[2] = calloc(most, sizeof *times), start = now(), cpu = cpu_seconds() + in->sample.stamps._buffer[0];
  for (bool last = false; !last;) {
    times[count][0] = now();
    unsigned first = send_frame(out) - count++;
    last = count == most || (count >= FEWEST && now() >= start + seconds);
    bool waits = last || !rate;
    for (double until = waits ? now() + 5 : start + 1.0 * count / rate; !(waits && times[count - 1][1]) && receive(in, until);) {
      if (in->sample.stamps._buffer[1] != ((1 << TAGS) - 1) << in->sample.number % SCENES * TAGS)
        fprintf(stderr, "the wrong tags were found in frame %u\n", in->sample.number), exit(1);
      if (in->sample.number >= first) times[in->sample.number - first][1] = now();
    }
  }
  printf("rate %d cpu %.6f seconds %.6f\n", rate, cpu_seconds() + in->sample.stamps._buffer[0] - cpu, now() - start);
  for (long n = 0; n < count; n++) printf(times[n][1] ? "frame %d %.6f %.6f\n" : "frame %d %.6f dropped\n", rate, times[n][0], times[n][1]);
  free(times);
}

int main(int argc, char **argv) {
  bool detects = argc == 1;
  long milliseconds;
  if (!detects) read_arguments(argc, argv, "apriltag-pipeline [MILLISECONDS]", 3600000, 1, &milliseconds);
  dds_entity_t participant = join(), out = endpoint(participant, detects ? "tags" : "frames", true);
  Inbox in = inbox(participant, detects ? "frames" : "tags");
  if (detects) detect(out, &in);

  draw();
  do send_frame(out);
  while (!receive(&in, now() + 0.3));
  announce();
  for (const int *rate = (int[]){10, 30, 60, 0, -1}; *rate >= 0; rate++) film(out, &in, *rate, milliseconds / 1000.0);
}
