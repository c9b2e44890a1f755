#!/bin/bash
# Runs as pid 1 of the cluster's namespaces. When it dies, the kernel ends every process, mount and
# network device of the cluster. It reads $STATE, $NODE_IP, $CGROUPS and $GUESTS, and runs its arguments.
set -euo pipefail

if [ "$1" != --joined ]; then
  while IFS= read -r cgroup; do [ -z "$cgroup" ] || echo $$ >"$cgroup/cgroup.procs"; done <<<"$CGROUPS"
  exec unshare --cgroup bash "$0" --joined "$@"
fi
shift

echo node1 >/proc/sys/kernel/hostname
# The programs' default folders, some of them hard-coded, land in the state folder.
mount -t tmpfs tmpfs /run
for dir in lib log; do
  mkdir "$STATE/var-$dir"
  mount --bind "$STATE/var-$dir" /var/$dir
done

prepare_for_kubelet() {
  # In fresh cgroup mounts, "/" is the cluster's own cgroup and no other is visible.
  kind=$(stat -f -c %T /sys/fs/cgroup)
  umount -R /sys/fs/cgroup
  mount -t sysfs sysfs /sys # shows this namespace's network devices
  if [ "$kind" = cgroup2fs ]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # A cgroup that hands controllers to its children may hold no process itself.
    mkdir /sys/fs/cgroup/init
    echo $$ >/sys/fs/cgroup/init/cgroup.procs
    for controller in $(</sys/fs/cgroup/cgroup.controllers); do
      echo "+$controller" >/sys/fs/cgroup/cgroup.subtree_control
    done
  else
    mount -t tmpfs tmpfs /sys/fs/cgroup
    # Every hierarchy, name=systemd too: with one missing, an OOM kill is reported as "Error".
    while IFS=: read -r _ controllers _; do
      [ -n "$controllers" ] || continue
      dir=${controllers#name=}
      mkdir "/sys/fs/cgroup/$dir"
      mount -t cgroup -o "$controllers" cgroup "/sys/fs/cgroup/$dir"
      [[ $dir != *,* ]] || for alias in ${dir//,/ }; do ln -s "$dir" "/sys/fs/cgroup/$alias"; done
    done </proc/self/cgroup
  fi

  # The kubelet sets these machine-wide sysctls. Give it plain files in their place.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=/run/sysctl-$(basename "${setting%=*}")
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  done
  mount --make-rshared / # within this namespace only, since unshare made it private first
}
[ "$GUESTS" -gt 0 ] || prepare_for_kubelet

ip link set lo up
ip link add cni0 address 02:00:00:00:00:01 type bridge
ip addr add "$NODE_IP/24" dev cni0
ip link set cni0 up
ip route add 10.96.0.0/16 dev cni0 # Services; there is no route out

"$@" &
wait $! # as pid 1, bash reaps orphans meanwhile
