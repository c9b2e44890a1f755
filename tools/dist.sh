#!/bin/bash
# Builds a release into DIST: an archive for each platform, an image for each Linux one, the charts and checksums.
# make dist runs it, and docs/contributing.md lists its variables.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0 LC_ALL=C

chart=charts/trimtab
version=${VERSION:-$(sed -n 's/^version: //p' $chart/Chart.yaml)}
version=${version#v}
repository=${REPOSITORY:-$(sed -n 's/^  repository: //p' $chart/values.yaml)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}
read -ra build_flags <<<"${BUILD_FLAGS--trimpath}"

fail() {
  echo "make dist: $*" >&2
  exit 1
}
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "VERSION is $version, not one such as 1.2.3 or 1.2.3-rc.1"
[[ $repository =~ ^[a-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*$ ]] || fail "REPOSITORY is $repository, not a name in lower case with no tag"

helm=$(go run ./test/programs/fetch helm)
image_tool=$PWD/bin/image
go -C tools build -o "$image_tool" ./image
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
out=$stage/out
mkdir "$out"

# The licences of the modules that a platform's binary contains.
licences() {
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/trimtab | sort -u |
    { echo "Go $(go env GOROOT)" && cat; } |
    while read -r module dir; do
      for file in "$dir"/{LICEN[CS]E,COPYING,NOTICE}*; do
        if [[ -f $file ]]; then
          printf '\n==== %s: %s\n\n' "$module" "${file##*/}"
          cat "$file"
        fi
      done
    done
}

# With GNU tar, the same commit gives the same bytes.
archive() {
  local same=()
  if tar --version | grep -q GNU; then
    same=(--sort=name --owner=0 --group=0 --numeric-owner "--mtime=@$(git log -1 --format=%ct 2>/dev/null || echo 0)")
  fi
  (cd "$1" && COPYFILE_DISABLE=1 tar ${same[@]+"${same[@]}"} -cf - -- *) | gzip -n
}

images=()
for platform in $platforms; do
  echo "Building $platform" >&2
  os=${platform%/*} arch=${platform#*/}
  files=$stage/$os-$arch
  stamp=trimtab.dev/trimtab/internal/install/version
  GOOS=$os GOARCH=$arch go build ${build_flags[@]+"${build_flags[@]}"} -o "$files/trimtab" \
    -ldflags "-s -w -X $stamp.Version=$version -X $stamp.Image=$repository" ./cmd/trimtab
  GOOS=$os GOARCH=$arch licences >"$files/THIRD_PARTY_LICENSES"
  cp LICENSE "$files"
  ln -s trimtab "$files/kubectl-trimtab"
  ln -s trimtab "$files/kubectl_complete-trimtab"
  archive "$files" >"$out/trimtab_${version}_${os}_$arch.tar.gz"
  if [[ $os == linux ]]; then
    images+=("$out/trimtab_${version}_image_$arch.tar")
    "$image_tool" -tag "$repository:$version" -arch "$arch" -o "$out/trimtab_${version}_image_$arch.tar" \
      "$files/trimtab:/trimtab" "$files/LICENSE:/LICENSE" "$files/THIRD_PARTY_LICENSES:/THIRD_PARTY_LICENSES"
  fi
done

cp -R $chart "$stage/trimtab"
sed "s|^  repository: .*|  repository: $repository|" $chart/values.yaml >"$stage/trimtab/values.yaml"
"$helm" package "$stage/trimtab" charts/trimtab-lib --version "$version" --app-version "$version" --destination "$out" >/dev/null

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)
(cd "$out" && "${sha256[@]}" trimtab* >checksums.txt)

if [[ -n ${PUSH:-} ]]; then
  ((${#images[@]} > 0)) || fail "PUSH needs a Linux platform in PLATFORMS"
  "$image_tool" -tag "$repository:$version" -push -index "${images[@]}"
fi
dist=${DIST:-dist}
mkdir -p "$dist"
mv "$out"/* "$dist"
awk -v dist="$dist" '{print dist "/" $2}' "$dist/checksums.txt"
