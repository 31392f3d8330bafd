/* Has the peer run a benchmark's client against a server here.
 *
 * At the peer:      call-back answer PORT CLIENT
 * In the platform:  call-back ask PEER PORT READY ARGUMENT... [-- SERVER...]
 *
 * With no SERVER, one runs already, and READY is not used.
 * A request is the client's arguments, each ended by a zero byte, and then an empty one: gVisor and pasta do not always
 * pass on that one direction of a connection has closed. The reply is all that the client prints. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 64 };

static void run_client(int connection, char *client, char *caller) {
  FILE *request = fdopen(connection, "r");
  char *words[MOST_ARGUMENTS + 1] = {client};
  for (int count = 1; count < MOST_ARGUMENTS; count++) {
    char *word = NULL;
    size_t size = 0;
    if (getdelim(&word, &size, 0, request) < 0 || !*word) break;
    words[count] = strcmp(word, "CALLER") ? word : caller;
  }
  dup2(connection, 1);
  dup2(connection, 2);
  execv(client, words);
  err(1, "%s", client);
}

static void answer(int port, char *client) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(listener, (void *)&address, sizeof address) || listen(listener, 8)) err(1, "listening on port %d", port);
  puts("answering");
  fflush(stdout);
  for (;;) {
    int connection = accept(listener, (void *)&address, &(socklen_t){sizeof address});
    if (connection < 0) continue;
    /* Behind NAT, the caller's address is that of its host, where the port is published. */
    if (!fork()) run_client(connection, client, inet_ntoa(address.sin_addr));
    close(connection);
    wait(NULL);
  }
}

/* Starts the server, and returns once it has printed `ready`. */
static pid_t start_server(char **server, const char *ready) {
  int output[2];
  if (pipe(output)) err(1, "pipe");
  pid_t pid = fork();
  if (!pid) {
    dup2(output[1], 1);
    execvp(server[0], server);
    err(1, "%s", server[0]);
  }
  close(output[1]);
  FILE *lines = fdopen(output[0], "r");
  char line[512];
  while (fgets(line, sizeof line, lines))
    if (strstr(line, ready)) return pid;
  errx(1, "%s ended before it listened", server[0]);
}

static int ask(char *peer, int port, const char *ready, char **words) {
  char **server = words;
  while (*server && strcmp(*server, "--")) server++;
  if (*server && !server[1]) errx(2, "there is no server after --");
  pid_t pid = *server ? start_server(server + 1, ready) : 0;

  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = inet_addr(peer)};
  int connection = socket(AF_INET, SOCK_STREAM, 0), failed = connect(connection, (void *)&address, sizeof address);
  if (failed) warn("calling %s", peer);
  for (; !failed && words < server; words++) failed = write(connection, *words, strlen(*words) + 1) < 0;
  failed = failed || write(connection, "", 1) < 0;
  char reply[4096];
  for (ssize_t length; !failed && (length = recv(connection, reply, sizeof reply, 0)) > 0;) fwrite(reply, 1, length, stdout);

  if (pid) kill(pid, SIGKILL), waitpid(pid, NULL, 0);
  return failed != 0;
}

int main(int argc, char **argv) {
  if (argc == 4 && !strcmp(argv[1], "answer")) answer(atoi(argv[2]), argv[3]);
  if (argc > 5 && !strcmp(argv[1], "ask")) return ask(argv[2], atoi(argv[3]), argv[4], argv + 5);
  errx(2, "usage: call-back answer PORT CLIENT, or call-back ask PEER PORT READY ARGUMENT... [-- SERVER...]");
}
