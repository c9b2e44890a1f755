package programs

import "fmt"

// KubernetesVersion is the release that the test beds fetch.
const KubernetesVersion = "1.34.3"

const (
	etcdVersion = "3.6.5"
	helmVersion = "4.2.0"
	lintVersion = "2.12.2"

	kustomizeVersion = "5.8.1"
)

// source says where a program comes from when it is not on PATH.
type source struct {
	conda    string // conda-forge package
	url      string // the makers' download
	checksum string // the makers' SHA-256 file for it
	member   string // the program's path in the download, if that is a .tar.gz
}

// catalog lists the programs for an operating system and a processor.
func catalog(goos, arch string) map[string]source {
	kubernetes := func(pkg, name string) source {
		url := fmt.Sprintf("https://dl.k8s.io/release/v%s/bin/%s/%s/%s", KubernetesVersion, goos, arch, name)
		return source{conda: pkg + "=" + KubernetesVersion, url: url, checksum: url + ".sha256"}
	}
	platform := goos + "-" + arch
	etcd := "https://github.com/etcd-io/etcd/releases/download/v" + etcdVersion + "/"
	etcdName := "etcd-v" + etcdVersion + "-" + platform
	helm := "https://get.helm.sh/helm-v" + helmVersion + "-" + platform + ".tar.gz"
	kustomize := "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv" + kustomizeVersion + "/"
	lint := "https://github.com/golangci/golangci-lint/releases/download/v" + lintVersion + "/"
	lintName := "golangci-lint-" + lintVersion

	all := map[string]source{
		"kubectl": kubernetes("kubernetes-client", "kubectl"),
		"helm": {
			conda: "kubernetes-helm=" + helmVersion,
			url:   helm, checksum: helm + ".sha256sum", member: platform + "/helm",
		},
		"kustomize": {
			conda: "kustomize=" + kustomizeVersion,
			url:   kustomize + "kustomize_v" + kustomizeVersion + "_" + goos + "_" + arch + ".tar.gz", checksum: kustomize + "checksums.txt", member: "kustomize",
		},
		"golangci-lint": {
			conda: "golangci-lint=" + lintVersion,
			url:   lint + lintName + "-" + platform + ".tar.gz", checksum: lint + lintName + "-checksums.txt",
			member: lintName + "-" + platform + "/golangci-lint",
		},
	}
	servers := map[string]source{
		"etcd":                    {conda: "etcd", url: etcd + etcdName + ".tar.gz", checksum: etcd + "SHA256SUMS", member: etcdName + "/etcd"},
		"kube-apiserver":          kubernetes("kubernetes-server", "kube-apiserver"),
		"kube-controller-manager": kubernetes("kubernetes-server", "kube-controller-manager"),
		"kube-scheduler":          kubernetes("kubernetes-server", "kube-scheduler"),
		"kubelet":                 kubernetes("kubernetes-node", "kubelet"),
		"kube-proxy":              kubernetes("kubernetes-node", "kube-proxy"),
	}
	for name, s := range servers {
		if goos != "linux" { // the makers publish these for Linux only
			s = source{conda: s.conda}
		}
		all[name] = s
	}
	return all
}
