#!/bin/busybox sh
# Pid 1 of a guest. NODE, ADDRESS, GATEWAY, PODS and IMAGE_PORT come from the kernel's command line.
set -e
export PATH=/bin
busybox mount -t proc proc /proc
busybox --install -s /bin
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
grep -q ' /dev ' /proc/mounts || mount -t devtmpfs dev /dev
mount -t tmpfs tmpfs /run
mount --make-rshared /
for module in /modules/*; do insmod "$module"; done

hostname "$NODE"
echo "127.0.0.1 localhost" >/etc/hosts
echo "root:x:0:0::/:/bin/sh" >/etc/passwd
touch /etc/resolv.conf
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
ip link set lo up
ip addr add "$ADDRESS/24" dev eth0
ip link set eth0 up
ip route add default via "$GATEWAY"

mkdir -p /etc/cni/net.d
cat >/etc/cni/net.d/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp",
 "ipam": {"type": "host-local", "subnet": "$PODS", "routes": [{"dst": "10.0.0.0/8"}]}}]}
END

# A connection brings a line with an archive's size and then the archive. The answer ends in "imported" if all went well.
cat >/bin/import-image <<'END'
#!/bin/sh
read -r size
head -c "$size" | ctr --namespace k8s.io images import - 2>&1 && echo imported
END
chmod +x /bin/import-image

# As on a real node, the system's programs compete with the pods as one.
mkdir /sys/fs/cgroup/system
echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
echo $$ >/sys/fs/cgroup/system/cgroup.procs
# Under emulation, processor time and signals are dear.
export GOGC=400 GODEBUG=asyncpreemptoff=1
containerd --config /etc/node/containerd.toml 2>&1 | cat >/dev/hvc0 &
until [ -S /run/containerd/containerd.sock ]; do sleep 1; done
nc -ll -p "$IMAGE_PORT" -e /bin/import-image &
# As pid 1, the shell reaps orphans meanwhile. When the kubelet ends, so does the guest.
kubelet --config /etc/node/kubelet.yaml --kubeconfig /etc/node/kubeconfig --node-ip "$ADDRESS" --v=2 2>&1 | cat >/dev/hvc0
