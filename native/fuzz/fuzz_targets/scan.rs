//! Fuzzes the scan for GPU code: any bytes must give either an error or a list of libraries that
//! can each be judged against a GPU.
#![no_main]

use gpufacts_inspect::fatbin::{Outcome, TargetGpu, scan_bytes};
use gpufacts_model::{ComputeCapability, CudaVersion};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The name matters only to PTX, which has no magic number.
    for library in ["k", "k.ptx"].iter().flat_map(|name| scan_bytes(name, bytes)).flatten() {
        for level in [None, Some(CudaVersion::new(12, 4)), Some(CudaVersion::new(13, 0))] {
            let gpu = TargetGpu::new(ComputeCapability::new(9, 0), level);
            let verdict = library.modules.verdict(gpu);
            if verdict.outcome == Outcome::Runs {
                assert!(library.targets.iter().any(|target| target.name.starts_with("sm_90")));
                assert_eq!(verdict.containers.unusable, 0);
            }
        }
    }
});
