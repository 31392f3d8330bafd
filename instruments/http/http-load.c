/* Usage: http-load PLAN [seconds=N] [rate=N]
 * Sends one HTTP request again and again to $TARE_HOST:$TARE_PORT, and prints the latencies and the statuses.
 *
 * PLAN is a file with the line "RATE CONNECTIONS SECONDS", and then the request's bytes. With a rate, requests are due at
 * even times, and each is timed from then, however long it waits for a connection. With 0, each connection asks again
 * once it has its answer. A request that begins with * is a command of Redis.
 * src/tare_runner/http_load.py reads the output. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <histogram.h>
#include <http_parser.h>
#include <math.h>
#include <netinet/tcp.h>
#include <redis.h>
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <tare.h>
#include <unistd.h>

enum { NO_ANSWER = 0, FIRST_FAILING_STATUS = 400, STATUSES = 1000, MOST_EVENTS = 256 };
/* In seconds: how long open requests are awaited after the end, with no answer coming and in all. */
static const double SILENCE = 10, LONGEST_WAIT = 30;
/* A handshake that takes this long was dropped by a full queue. The kernel would try again only after a second. */
static const double HANDSHAKE = 0.02;
/* Waking from sleep takes tens of microseconds, so the last ones before a request is due are spent awake. */
static const double AWAKE = 100e-6;
/* Above this rate it may never sleep, and the kernel would stall a real-time process for that. */
static const double MOST_URGENT_RATE = 10000;

typedef struct {
  int socket, answers;
  /* When its request was due, and how much of that is sent. */
  double due;
  size_t sent;
  bool is_busy, has_reply, is_answered, keeps_open, waits_to_write;
  http_parser parser;
  RedisReply reply;
} Connection;

static double rate, seconds, began, last_answer, dialled, least_latency = INFINITY;
static int most_connections, open_connections, poller, idle_count, retry_count;
static char *request;
static size_t request_size;
static struct sockaddr_in server = {.sin_family = AF_INET};
/* Only one handshake is under way at a time, and no request waits for that one in particular. */
static Connection *dialling, **idle;
/* The times of the requests that must be sent again. */
static double *retries;
static long due_count, taken, ended, statuses[STATUSES], resent, redialled, held_back;
static Histogram latencies, lags;
/* Of the requests that were due in the first half of the load, and in the second. */
static double early_latencies, early_count, least_late_latency = INFINITY;

static void listen_for(Connection *connection, int operation, unsigned events) {
  if (epoll_ctl(poller, operation, connection->socket, &(struct epoll_event){events, {connection}})) err(1, "epoll");
}

static void hang_up(Connection *connection) {
  for (int i = 0; i < idle_count; i++)
    if (idle[i] == connection) idle[i] = idle[--idle_count];
  /* A reset leaves no port in TIME_WAIT, of which a quick load would run out. */
  setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  close(connection->socket);
  free(connection);
  open_connections--;
}

static bool has_waiting_request(void) { return retry_count || (rate ? taken < due_count : now() < began + seconds); }

static double take_request(void) {
  if (retry_count) return retries[--retry_count];
  return rate ? began + taken++ / rate : (taken++, now());
}

static void end_request(int status, double due) {
  last_answer = now();
  ended++, statuses[status]++;
  if (status == NO_ANSWER || status >= FIRST_FAILING_STATUS) return;
  count_time(&latencies, last_answer - due);
  least_latency = fmin(least_latency, last_answer - due);
  if (due < began + seconds / 2) early_latencies += last_answer - due, early_count++;
  else least_late_latency = fmin(least_late_latency, last_answer - due);
}

/* A server may close a connection that has been used just as the next request is on its way. Clients then ask again. */
static void lose(Connection *connection) {
  if (connection->is_busy && connection->answers && !connection->has_reply) resent++, retries[retry_count++] = connection->due;
  else if (connection->is_busy) end_request(NO_ANSWER, connection->due);
  hang_up(connection);
}

/* A failure to send shows when the connection is next read. */
static void send_rest(Connection *connection) {
  ssize_t length = send(connection->socket, request + connection->sent, request_size - connection->sent, MSG_NOSIGNAL);
  connection->sent += length > 0 ? length : 0;
  bool waits = connection->sent < request_size && (length >= 0 || errno == EAGAIN);
  if (waits != connection->waits_to_write) listen_for(connection, EPOLL_CTL_MOD, EPOLLIN | (waits ? EPOLLOUT : 0));
  connection->waits_to_write = waits;
}

static void ask(Connection *connection) {
  *connection = (Connection){connection->socket, connection->answers, take_request(), .is_busy = true};
  http_parser_init(&connection->parser, HTTP_RESPONSE);
  connection->parser.data = connection;
  send_rest(connection);
}

static void refuse_a_request(void) {
  hang_up(dialling), dialling = NULL;
  if (has_waiting_request()) end_request(NO_ANSWER, take_request());
}

static void dial(void) {
  dialling = calloc(1, sizeof *dialling), dialled = now(), open_connections++;
  if ((dialling->socket = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)) < 0) err(1, "opening a connection");
  setsockopt(dialling->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (connect(dialling->socket, (void *)&server, sizeof server) && errno != EINPROGRESS) refuse_a_request();
  else listen_for(dialling, EPOLL_CTL_ADD, EPOLLOUT);
}

static int has_no_body(http_parser *parser) { return !strncmp(request, "HEAD ", 5); }

static int note_answer(http_parser *parser) {
  Connection *connection = parser->data;
  /* A status below 200 only announces the answer. */
  connection->is_answered = parser->status_code >= 200, connection->keeps_open = http_should_keep_alive(parser);
  return 0;
}

/* Returns whether the bytes were understood. */
static bool follow_reply(Connection *connection, const char *bytes, size_t length) {
  static const http_parser_settings callbacks = {.on_headers_complete = has_no_body, .on_message_complete = note_answer};
  if (*request != '*') return http_parser_execute(&connection->parser, &callbacks, bytes, length) == length;
  connection->parser.status_code = follow_redis_reply(&connection->reply, bytes, length);
  connection->is_answered = connection->keeps_open = connection->parser.status_code != UNFINISHED;
  return true;
}

static void receive(Connection *connection) {
  static char buffer[1 << 16];
  ssize_t length = recv(connection->socket, buffer, sizeof buffer, 0);
  if (length < 0 && errno == EAGAIN) return;
  if (length < 0 || !connection->is_busy) return lose(connection);
  connection->has_reply |= length > 0;
  bool is_whole = follow_reply(connection, buffer, length);
  if (!connection->is_answered) return is_whole && length ? (void)0 : lose(connection);
  end_request(connection->parser.status_code % STATUSES, connection->due);
  connection->is_busy = false, connection->answers++;
  if (is_whole && length && connection->keeps_open && connection->sent == request_size) idle[idle_count++] = connection;
  else hang_up(connection);
}

static void handle(Connection *connection, unsigned events) {
  if (connection == dialling && events & (EPOLLERR | EPOLLHUP)) return refuse_a_request();
  if (connection == dialling) listen_for(idle[idle_count++] = connection, EPOLL_CTL_MOD, EPOLLIN), dialling = NULL;
  else if (events == EPOLLOUT) send_rest(connection);
  else receive(connection);
}

static double next_due(void) { return rate && due_count < ceil(rate * seconds) ? began + due_count / rate : INFINITY; }

static void send_what_is_due(void) {
  for (double time = now(); next_due() <= time; due_count++) {
    count_time(&lags, time - next_due());
    held_back += !idle_count && open_connections == most_connections;
  }
  while (idle_count && has_waiting_request()) ask(idle[--idle_count]);
  if (!dialling && open_connections < most_connections && has_waiting_request()) dial();
}

static void wait_for_events(int timer) {
  static double alarm;
  struct epoll_event events[MOST_EVENTS];
  double time = now(), wake = next_due() - fmin(AWAKE, 0.1 / rate);
  if (wake != alarm && wake > time && isfinite(wake))
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {alarm = wake, fmod(wake, 1) * 1e9}}, NULL);
  int count = epoll_wait(poller, events, MOST_EVENTS, wake <= time ? 0 : HANDSHAKE * 1000);
  for (int i = 0; i < count; i++) {
    if (events[i].data.ptr) handle(events[i].data.ptr, events[i].events);
    /* The others would otherwise wait for the whole batch, with their clocks running. */
    if (idle_count && i + 1 < count && has_waiting_request() && idle[idle_count - 1] == events[i].data.ptr) ask(idle[--idle_count]);
  }
  if (dialling && count < MOST_EVENTS && time > dialled + HANDSHAKE) redialled++, hang_up(dialling), dialling = NULL;
}

static bool is_over(void) {
  double time = now(), end = began + seconds;
  if (time < end || isfinite(next_due())) return false;
  return ended == (rate ? due_count : taken) || time > fmin(fmax(end, last_answer) + SILENCE, end + LONGEST_WAIT);
}

/* Returns the seconds over which the answers came. With a rate, they begin one latency late and also end that late. So
 * the least latency is left out, or a slow server that keeps up would seem to fall behind. */
static double answering_seconds(void) {
  double elapsed = last_answer - began;
  if (!rate) return fmax(seconds, elapsed);
  /* The first answer and the last are one gap closer than their number says. */
  if (due_count > 1 && isfinite(least_latency)) elapsed = (elapsed - least_latency) * due_count / (due_count - 1);
  return fmax(due_count / rate, elapsed);
}

/* Returns by what share the rate is above what the server sustains. Such a rate makes a queue that never empties, so
 * the latency grows steadily from the mean of the first half, a quarter of the way in, to the least of the second. */
static double overload(void) {
  if (!rate || !early_count || !isfinite(least_late_latency)) return 0;
  return fmax(0, (least_late_latency - early_latencies / early_count) / (seconds / 4));
}

static void read_plan(const char *path) {
  FILE *plan = fopen(path, "r");
  if (!plan || fscanf(plan, "%lf %d %lf%*c", &rate, &most_connections, &seconds) != 3) errx(2, "%s is no plan", path);
  long start = ftell(plan);
  fseek(plan, 0, SEEK_END), request_size = ftell(plan) - start, fseek(plan, start, SEEK_SET);
  if (!(request = calloc(1, request_size + 1)) || !fread(request, request_size, 1, plan)) errx(2, "%s has no request", path);
}

int main(int argc, char **argv) {
  if (argc < 2 || !getenv("TARE_HOST") || !getenv("TARE_PORT")) errx(2, "usage: http-load PLAN [seconds=N] [rate=N]");
  read_plan(argv[1]);
  for (int i = 2; i < argc; i++) sscanf(argv[i], "seconds=%lf", &seconds), sscanf(argv[i], "rate=%lf", &rate);
  server.sin_addr.s_addr = inet_addr(getenv("TARE_HOST")), server.sin_port = htons(atoi(getenv("TARE_PORT")));
  idle = calloc(most_connections, sizeof *idle), retries = calloc(most_connections, sizeof *retries);
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files), files.rlim_cur = files.rlim_max, setrlimit(RLIMIT_NOFILE, &files);
  prctl(PR_SET_TIMERSLACK, 1);
  /* A server's neighbour does not delay real clients. Where this is refused, the lags show what that has cost. */
  if (getenv("TARE_URGENT_LOAD") && rate && rate <= MOST_URGENT_RATE) sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1});
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  epoll_ctl(poller = epoll_create1(0), EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN | EPOLLET});

  for (began = now(); send_what_is_due(), !is_over();) wait_for_events(timer);

  statuses[NO_ANSWER] += (rate ? due_count : taken) - ended;
  printf("tare-http: seconds=%.6f resent=%ld redialled=%ld held_back=%ld overload=%.4f\n", answering_seconds(), resent, redialled,
         held_back, overload());
  for (int status = 0; status < STATUSES; status++)
    if (statuses[status]) printf("status: %d %ld\n", status, statuses[status]);
  print_histogram("latency", &latencies);
  print_histogram("lag", &lags);
}
