/* Reliable Cyclone DDS topics that keep the latest sample, as the DDS benchmarks use them. */
#pragma once
#include <dds/dds.h>
#include <tare.h>

#include "sample.h"

static inline dds_entity_t must(dds_entity_t result, const char *what) {
  if (result < 0) fprintf(stderr, "%s: %s\n", what, dds_strretcode(result)), exit(1);
  return result;
}
#define MUST(call) must(call, #call)

static inline dds_entity_t join(void) { return MUST(dds_create_participant(0, NULL, NULL)); }

static inline dds_entity_t endpoint(dds_entity_t participant, const char *name, bool writes) {
  dds_qos_t *qos = dds_create_qos();
  dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_SECS(10));
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, 1);
  dds_entity_t topic = MUST(dds_create_topic(participant, &Sample_desc, name, NULL, NULL));
  dds_entity_t made = MUST((writes ? dds_create_writer : dds_create_reader)(participant, topic, qos, NULL));
  dds_delete_qos(qos);
  return made;
}

typedef struct {
  dds_entity_t reader, waitset;
  /* The last one taken. Its buffers are used again. */
  Sample sample;
} Inbox;

static inline Inbox inbox(dds_entity_t participant, const char *name) {
  Inbox made = {.reader = endpoint(participant, name, false), .waitset = MUST(dds_create_waitset(participant))};
  MUST(dds_waitset_attach(made.waitset, MUST(dds_create_readcondition(made.reader, DDS_ANY_STATE)), 0));
  return made;
}

/* Takes the next sample, unless the clock passes `deadline` first. */
static inline bool receive(Inbox *box, double deadline) {
  for (;;) {
    void *into = &box->sample;
    dds_sample_info_t info;
    if (MUST(dds_take(box->reader, &into, &info, 1, 1)) && info.valid_data) return true;
    double left = deadline - now();
    if (left <= 0) return false;
    MUST(dds_waitset_wait(box->waitset, NULL, 0, left > 3600 ? DDS_SECS(3600) : (dds_duration_t)(left * 1e9)));
  }
}

static inline void publish(dds_entity_t writer, unsigned number, double *stamps, unsigned count, void *data, unsigned size) {
  MUST(dds_write(writer, &(Sample){number, {count, count, stamps, false}, {size, size, data, false}}));
}

static inline void announce(void) { puts("ready"), fflush(stdout); }
