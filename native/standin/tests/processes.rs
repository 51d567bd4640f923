//! Tests that every process is read from the longer records of branch 535's first releases.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

use std::{env, fs};

use gpufacts_host::{Deadline, read_processes, start_simulation};

#[test]
fn the_longer_records_of_an_early_535_driver_give_every_process() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("usr/lib");
    fs::create_dir_all(&folder).unwrap();
    let standin = env::current_exe().unwrap().with_file_name("libgpufacts_standin.so");
    fs::copy(standin, folder.join("libnvidia-ml.so.1")).unwrap();
    let machine = "release 535.54.03\ngpu 9.0\nprocess 11 300\nprocess 12 200\nprocess 13 100";
    fs::write(folder.join("machine.txt"), machine).unwrap();
    start_simulation(root.path().into());

    let read = read_processes("GPU-51a70000-5151-5151-5151-515151515151", Deadline::usual());
    let seen: Vec<_> =
        read.seen.iter().map(|it| (it.pid, it.memory_bytes.unwrap() >> 20)).collect();
    assert_eq!(seen, [(11, 300), (12, 200), (13, 100)]);
}
