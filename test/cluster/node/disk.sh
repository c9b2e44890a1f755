#!/bin/bash
# Adds programs and kernel modules to the folder root, and makes disk.img of it, as: disk.sh KERNEL-FOLDER CNI-FOLDER.
# Debian's cloud kernel has NVMe and ext4 built in, so a guest needs no initrd.
set -euo pipefail
kernel=$1 cni=$2

mkdir -p root/{bin,cni,dev,modules,proc,run,sys,tmp,var/log}
for program in busybox containerd containerd-shim-runc-v2 ctr runc kubelet; do
  cp "$(command -v $program)" root/bin
done
cp "$cni"/{ptp,host-local,loopback} root/cni
# ldd fails on the static programs.
{ ldd root/bin/* root/cni/* 2>/dev/null || true; } | awk '/^\t/ {for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i}' | sort -u |
  xargs -r cp --parents -L -t root

# The number keeps the order of loading. A module that is missing may be built in.
number=0
for module in failover net_failover virtio_net veth overlay; do
  file=$(find "$kernel" -name "$module.ko*" -print -quit)
  target=root/modules/$((number += 1))-$module.ko
  case $file in
  *.xz) busybox xzcat "$file" >"$target" ;;
  *.ko) cp "$file" "$target" ;;
  esac
done

mke2fs -q -t ext4 -O ^has_journal -d root disk.img 8G
rm -r root
