package main

import (
	"log"
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"
)

// keepCache fills the file cache, and from then on fills in what goes missing: some hosts reclaim idle cache
// within seconds. It only ever writes, since reading would move the pages into the working set.
func keepCache(mebibytes int) {
	if mebibytes == 0 {
		return
	}
	file, err := os.CreateTemp("", "cache")
	must(err)
	must(file.Truncate(int64(mebibytes) << 20))
	mapped, err := syscall.Mmap(int(file.Fd()), 0, mebibytes<<20, syscall.PROT_READ, syscall.MAP_SHARED)
	must(err)
	block := make([]byte, 1<<20)
	fill := func() {
		for i := range mebibytes {
			if !cached(mapped[i<<20 : (i+1)<<20]) {
				_, err := file.WriteAt(block, int64(i)<<20)
				must(err)
			}
		}
	}
	fill()
	go func() {
		for range time.Tick(time.Second) {
			fill()
		}
	}()
}

// cached reports whether all of a part of a mapped file is in memory, without touching it.
func cached(part []byte) bool {
	pages := make([]byte, len(part)/os.Getpagesize())
	if _, _, err := syscall.Syscall(syscall.SYS_MINCORE, uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), uintptr(unsafe.Pointer(&pages[0]))); err != 0 {
		log.Fatal(err)
	}
	return !slices.ContainsFunc(pages, func(state byte) bool { return state&1 == 0 })
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
