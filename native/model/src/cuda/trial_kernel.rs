//! The kernel that a trial runs, as PTX that a given GPU and driver can compile.

use crate::{ComputeCapability, CudaVersion};

/// Each row has a target, and the first version of PTX and of CUDA that have it. New drivers drop
/// old targets, so the newest row that suits is taken.
const TARGETS: [(ComputeCapability, &str, CudaVersion); 3] = [
    (ComputeCapability::new(7, 5), "6.3", CudaVersion::new(10, 0)),
    (ComputeCapability::new(5, 0), "4.0", CudaVersion::new(6, 0)),
    (ComputeCapability::new(2, 0), "3.0", CudaVersion::new(4, 1)),
];

/// A kernel in which thread `i` stores `i * factor + 1` in `out[i]`.
pub struct TrialKernel;

impl TrialKernel {
    /// Its name.
    pub const NAME: &std::ffi::CStr = c"trial";
    /// The number of threads to launch, and of words in `out`.
    pub const THREADS: usize = 32;
    /// The second argument, after `out`.
    pub const FACTOR: u32 = 0x0101_0107;

    /// Its source.
    pub fn ptx(gpu: ComputeCapability, driver: CudaVersion) -> String {
        let suits = |(target, _, first): &(_, _, _)| gpu >= *target && driver >= *first;
        let (target, version, _) = TARGETS.into_iter().find(suits).unwrap_or(TARGETS[2]);
        format!(
            ".version {version}
.target sm_{}{}
.address_size 64
.visible .entry trial(.param .u64 out, .param .u32 factor) {{
  .reg .u32 %thread, %value;
  .reg .u64 %place;
  mov.u32 %thread, %tid.x;
  ld.param.u32 %value, [factor];
  mad.lo.u32 %value, %thread, %value, 1;
  ld.param.u64 %place, [out];
  mad.wide.u32 %place, %thread, 4, %place;
  st.u32 [%place], %value;
  ret;
}}
",
            target.major, target.minor
        )
    }

    /// What `out` must hold afterwards.
    pub fn result() -> [u32; Self::THREADS] {
        std::array::from_fn(|thread| thread as u32 * Self::FACTOR + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_suits_both_the_gpu_and_the_driver() {
        for (gpu, driver, head) in [
            ("3.5", "8.0", ".version 3.0\n.target sm_20\n"),
            ("6.1", "13.0", ".version 4.0\n.target sm_50\n"),
            ("7.0", "9.0", ".version 4.0\n.target sm_50\n"),
            ("7.5", "10.0", ".version 6.3\n.target sm_75\n"),
            ("19.0", "20.0", ".version 6.3\n.target sm_75\n"),
        ] {
            let ptx = TrialKernel::ptx(gpu.parse().unwrap(), driver.parse().unwrap());
            assert!(ptx.starts_with(head), "{gpu}: {ptx}");
        }
    }
}
