#!/bin/sh
# Usage, in a new Debian root: configure.sh MIRROR-HOST FORWARD-ADDRESS PASSWORD
# Gives it a user with sudo, root's shell on the console, and a network that leads only to the mirror.
set -eu
useradd --create-home --shell /bin/bash --groups sudo user
echo "user:$3" | chpasswd
sed -i "s/^LOGIN_TIMEOUT.*/LOGIN_TIMEOUT 3600/" /etc/login.defs
echo debian >/etc/hostname
printf '127.0.0.1 localhost debian\n%s %s\n' "$2" "$1" >/etc/hosts
: >/etc/resolv.conf
echo TARE_PUBLIC_MIRRORS= >/etc/environment
echo '/dev/vda / btrfs defaults 0 0' >/etc/fstab
printf '[Match]\nName=en*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\nIPv6AcceptRA=no\n' >/etc/systemd/network/card.network

mkdir /etc/systemd/system/serial-getty@.service.d
printf '[Service]\nExecStart=\nExecStart=/sbin/agetty --autologin root --noissue %%I dumb\n' >/etc/systemd/system/serial-getty@.service.d/root.conf
for home in /root /home/user; do echo "PS1='[\\u ended \$?] '; set +o emacs; stty columns 200" >>$home/.bashrc; done

systemctl enable systemd-networkd.service
# The tests start Docker, before Tare or after it. Timers would change the machine by themselves.
systemctl disable docker.service docker.socket containerd.service
systemctl mask timers.target systemd-networkd-wait-online.service
tar -C /usr -cf /root/image.tar bin/busybox
