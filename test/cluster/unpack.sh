#!/bin/bash
# Unpacks one part of the guests into the current folder, which installs nothing: unpack.sh qemu|busybox|kernel.
# A part's program goes into the folder "path".
set -euo pipefail
export LC_ALL=C

packages() {
  case $1 in
  qemu) # with the libraries that this host lacks
    echo qemu-system-{x86,common,data} seabios
    apt-get -s install --no-install-recommends qemu-system-x86 | awk '/^Inst/ {print $2}' ;;
  busybox) echo busybox-static ;;
  kernel) # Debian 12's default kernel is older than most nodes', so 6.12 comes first
    for name in linux-image-6.12-cloud-amd64 linux-image-cloud-amd64; do
      apt-cache "${apt_options[@]}" depends $name 2>/dev/null || true
    done | awk '/Depends: linux-image/ && !found++ {print $2}' ;;
  esac
}
download() { packages "$1" | xargs apt-get "${apt_options[@]}" download -qq; }

# Ubuntu and its like have no Debian kernel, so apt gets sources and lists of its own, in this folder.
use_debians_archive() {
  mkdir -p apt/lists/partial apt/none
  (cd apt && { apt-get download -qq debian-archive-keyring || { apt-get update -qq && apt-get download -qq debian-archive-keyring; }; } && dpkg -x ./*.deb .)
  echo "deb [signed-by=$PWD/apt/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian-security bookworm-security main" >apt/sources.list
  apt_options=(-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/none" -o "Dir::State::Lists=$PWD/apt/lists"
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root)
  apt-get "${apt_options[@]}" update -qq
}

apt_options=()
if [ "$1" = kernel ] && ! grep -qx ID=debian /etc/os-release; then use_debians_archive; fi
download "$1" || { apt-get "${apt_options[@]}" update -qq && download "$1"; }
for deb in *.deb; do
  dpkg -x "$deb" .
  rm "$deb"
done

mkdir path
case $1 in
busybox) cp "$(find . -type f -path '*/bin/busybox')" path ;;
qemu)
  cat >path/qemu-system-x86_64 <<'END'
#!/bin/sh
top=$(dirname "$0")/..
lib=$top/usr/lib/x86_64-linux-gnu
export LD_LIBRARY_PATH="$lib:$top/lib/x86_64-linux-gnu" QEMU_MODULE_DIR="$lib/qemu"
exec "$top/usr/bin/qemu-system-x86_64" -L "$top/usr/share/qemu" -L "$top/usr/share/seabios" "$@"
END
  chmod +x path/qemu-system-x86_64
  ;;
esac
