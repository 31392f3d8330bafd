/* Usage: planted-server MIB CPU_MS SLEEP_MS
 * An HTTP server on port 8000 that holds that much memory, and works and sleeps that long for each request in turn. */
#include <arpa/inet.h>
#include <string.h>
#include <tare.h>
#include <unistd.h>

int main(int argc, char **argv) {
  size_t size = atol(argv[1]) << 20;
  volatile char *held = malloc(size);
  for (size_t place = 0; place < size; place += 4096) held[place] = 1;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (void *)&(struct sockaddr_in){AF_INET, htons(8000)}, sizeof(struct sockaddr_in))) return 1;
  for (listen(listener, 999);;) {
    char request[999], answer[] = "HTTP/1.0 200 OK\r\n\r\n";
    int client = accept(listener, NULL, NULL);
    if (recv(client, request, sizeof request, 0) > 0) {
      for (clock_t until = clock() + atol(argv[2]) * (CLOCKS_PER_SEC / 1000); clock() < until;)
        for (int i = 0; i < 100000; i++) held[0]++;
      usleep(atol(argv[3]) * 1000);
      send(client, answer, strlen(answer), MSG_NOSIGNAL);
    }
    close(client);
  }
}
