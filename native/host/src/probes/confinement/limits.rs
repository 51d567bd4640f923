//! The resource limits of this process and of its control groups, and what is left of each.
#![allow(unsafe_code)]

use std::io;
use std::path::Path;

use gpufacts_model::machine::{Allowance, Confinement};

use crate::system::Tree;

/// Free descriptors are counted up to this many, which is far more than a context takes.
const AMPLE_DESCRIPTORS: usize = 256;

/// A controller's folder under `/sys/fs/cgroup` in version 1, the file of its limit, and the file
/// and key of its use. Version 2 has one folder for all.
type Controller = (&'static str, &'static str, &'static str, &'static str);
const THREADS: [Controller; 2] =
    [("", "pids.max", "pids.current", ""), ("pids", "pids.max", "pids.current", "")];
const MEMORY: [Controller; 2] = [
    ("", "memory.max", "memory.stat", "anon "),
    ("memory", "memory.limit_in_bytes", "memory.stat", "total_rss "),
];
/// Version 1 spells "no limit" as a number above this one.
const NO_LIMIT: u64 = 1 << 62;

pub(super) fn read() -> Confinement {
    let tree = Tree::host();
    let status = tree.text("/proc/self/status").unwrap_or_default();
    let groups = tree.text("/proc/self/cgroup").unwrap_or_default();
    let less = |limit: Option<u64>, key, unit: u64| {
        Some(allowance(limit?, number_after(&status, key)? * unit))
    };
    // SAFETY: the function takes nothing and cannot fail.
    let is_root = unsafe { libc::getuid() } == 0;
    Confinement {
        descriptors: soft_limit(libc::RLIMIT_NOFILE as _).and_then(free_descriptors),
        address_space: less(soft_limit(libc::RLIMIT_AS as _), "VmSize:", 1024),
        data: less(soft_limit(libc::RLIMIT_DATA as _), "VmData:", 1024),
        // The kernel does not hold root to this limit.
        user_threads: less(soft_limit(libc::RLIMIT_NPROC as _).filter(|_| !is_root), "Threads:", 1),
        group_threads: tightest(&tree, &groups, &THREADS),
        group_memory: tightest(&tree, &groups, &MEMORY),
        has_call_filter: number_after(&status, "Seccomp:").is_some_and(|mode| mode > 0),
        refusal: None,
    }
}

fn allowance(limit: u64, used: u64) -> Allowance {
    Allowance { limit, left: limit.saturating_sub(used) }
}

fn number_after(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

/// glibc and musl give the resource different types, so the callers and this function cast it.
fn soft_limit(resource: i64) -> Option<u64> {
    let mut limits = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a local, which a failure leaves as it is.
    unsafe { libc::getrlimit(resource as _, &mut limits) };
    (limits.rlim_cur != libc::RLIM_INFINITY).then_some(limits.rlim_cur)
}

/// Counts the free numbers from the top, which takes neither a descriptor nor `/proc`.
fn free_descriptors(limit: u64) -> Option<Allowance> {
    let mut left = 0;
    for descriptor in (0..i32::try_from(limit).ok()?).rev() {
        // SAFETY: this only reads the flags of a descriptor, and fails for a number that is free.
        if unsafe { libc::fcntl(descriptor, libc::F_GETFD) } < 0 {
            io::Error::last_os_error().raw_os_error().filter(|&errno| errno == libc::EBADF)?;
            left += 1;
        }
        if left == AMPLE_DESCRIPTORS {
            break;
        }
    }
    Some(Allowance { limit, left: left as u64 })
}

/// The limit with the least left, among this process's group and those above it. A container sees
/// its own group at the top, whatever path `groups` gives.
fn tightest(tree: &Tree, groups: &str, controllers: &[Controller]) -> Option<Allowance> {
    let mut all = Vec::new();
    for &(name, limit_file, use_file, key) in controllers {
        let own = groups
            .lines()
            .find_map(|line| line.split_once(':')?.1.strip_prefix(name)?.strip_prefix(':'));
        for group in own.into_iter().flat_map(|path| Path::new(path).ancestors()) {
            let read = |file, key| {
                number_after(
                    &tree.text(&format!("/sys/fs/cgroup/{name}{}/{file}", group.display()))?,
                    key,
                )
            };
            if let Some(limit) = read(limit_file, "").filter(|&limit| limit < NO_LIMIT) {
                all.extend(read(use_file, key).map(|used| allowance(limit, used)));
            }
        }
    }
    all.into_iter().min_by_key(|allowance| allowance.left)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn the_group_with_the_least_left_counts_in_both_versions() {
        let files = Files::of(&[
            ("/sys/fs/cgroup/job/memory.max", "1000"),
            ("/sys/fs/cgroup/job/memory.stat", "anon_thp 1\nanon 900\nfile 90"),
            ("/sys/fs/cgroup/job/step/memory.max", "500"),
            ("/sys/fs/cgroup/job/step/memory.stat", "anon 100"),
            ("/sys/fs/cgroup/job/step/pids.max", "max"),
            ("/sys/fs/cgroup/pids/pids.max", "10"),
            ("/sys/fs/cgroup/pids/pids.current", "7"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"),
            ("/sys/fs/cgroup/memory/memory.stat", "total_rss 5"),
        ]);
        let of = |groups, controllers| tightest(&files.tree(), groups, controllers);
        assert_eq!(of("0::/job/step", &MEMORY), Some(Allowance { limit: 1000, left: 100 }));
        assert_eq!(of("0::/job/step", &THREADS), None);
        let old = "4:memory:/docker/1\n3:pids:/docker/1";
        assert_eq!(
            (of(old, &THREADS), of(old, &MEMORY)),
            (Some(Allowance { limit: 10, left: 3 }), None)
        );
    }

    #[test]
    fn descriptors_in_use_are_not_counted_as_free() {
        assert_eq!(free_descriptors(3).unwrap().left, 0);
        assert_eq!(free_descriptors(1000).unwrap().left, AMPLE_DESCRIPTORS as u64);
    }
}
