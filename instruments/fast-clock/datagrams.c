/* Takes the place of queues.c for a tool that sends datagrams on one connected socket.
 *
 * A veth pair hands each datagram to the receiver within the call that sends it, so the tool may pause at any time.
 * Any other device has a queue that the sender cannot see, such as the tap of slirp4netns. That would empty on no
 * platform's clock, so there the tool never pauses. Nor does it in a guest, whose veth leads to such a device. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* In handover.c. */
bool is_called_directly(void);

static bool may_pause = true;

static bool leaves_by_veth(int descriptor) {
  struct sockaddr_in own;
  struct ifaddrs *devices;
  if (getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) || getifaddrs(&devices)) return false;
  struct ethtool_drvinfo about = {.cmd = ETHTOOL_GDRVINFO};
  struct ifreq request = {.ifr_data = (void *)&about};
  for (struct ifaddrs *each = devices; each; each = each->ifa_next) {
    struct sockaddr_in *address = (struct sockaddr_in *)each->ifa_addr;
    if (address && address->sin_family == AF_INET && address->sin_addr.s_addr == own.sin_addr.s_addr)
      strncpy(request.ifr_name, each->ifa_name, IFNAMSIZ - 1);
  }
  freeifaddrs(devices);
  return !ioctl(descriptor, SIOCETHTOOL, &request) && !strcmp(about.driver, "veth");
}

int connect(int descriptor, __CONST_SOCKADDR_ARG address, socklen_t length) {
  int result = ((__typeof__(connect) *)dlsym(RTLD_NEXT, "connect"))(descriptor, address, length);
  if (!result && may_pause && address.__sockaddr__->sa_family == AF_INET && !(is_called_directly() && leaves_by_veth(descriptor))) {
    may_pause = false;
    /* The parser may then go by the receiver's clock, which also has the time that the queue takes to empty. */
    dprintf(STDERR_FILENO, "tare-pauses: none\n");
  }
  return result;
}

bool settle_queues(void) { return may_pause; }

void reopen_queues(void) {}
