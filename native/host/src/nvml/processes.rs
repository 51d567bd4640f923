//! Lists the processes that hold a GPU, through whichever form of the call the driver has.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint};

use gpufacts_model::drivers;
use gpufacts_model::machine::Holder;

use super::error::Error;
use super::library::NvmlGpu;
use super::sys;
use crate::dylib::Function;
use crate::waiting::step;

/// The room for processes. Each takes a context, so even the largest card holds fewer.
const MOST_PROCESSES: usize = 1024;
/// `NVML_VALUE_NOT_AVAILABLE`, which Windows gives for a process's memory.
const NOT_AVAILABLE: u64 = u64::MAX;

type List = Function<unsafe extern "system" fn(sys::nvmlDevice_t, *mut c_uint, *mut u64) -> c_int>;

impl NvmlGpu<'_> {
    /// The processes that have a CUDA context on the GPU, as far as this one may see them.
    pub(super) fn compute_processes(&self) -> Result<Vec<Holder>, Error> {
        let all = &self.nvml.functions;
        self.processes([
            &all.nvmlDeviceGetComputeRunningProcesses_v3,
            &all.nvmlDeviceGetComputeRunningProcesses_v2,
            &all.nvmlDeviceGetComputeRunningProcesses,
        ])
    }

    /// The processes that hold the GPU's memory, each once.
    pub(super) fn holders(&self) -> Result<Vec<Holder>, Error> {
        let mut all = self.compute_processes()?;
        let mut drawing = self.graphics_processes().unwrap_or_default();
        drawing.retain(|one| all.iter().all(|other| other.pid != one.pid));
        all.append(&mut drawing);
        Ok(all)
    }

    /// The processes that draw with the GPU, such as a display server.
    fn graphics_processes(&self) -> Result<Vec<Holder>, Error> {
        let all = &self.nvml.functions;
        self.processes([
            &all.nvmlDeviceGetGraphicsRunningProcesses_v3,
            &all.nvmlDeviceGetGraphicsRunningProcesses_v2,
            &all.nvmlDeviceGetGraphicsRunningProcesses,
        ])
    }

    /// A record has the id in its first word and the memory in its second. The newer two forms add
    /// a third word, for MIG.
    fn processes(&self, [newest, older, oldest]: [&List; 3]) -> Result<Vec<Holder>, Error> {
        let newer = [newest, older].into_iter().find(|form| form.get().is_ok());
        let (form, mut words) = newer.map_or((oldest, 2), |form| (form, 3));
        let (mut count, mut records) = (MOST_PROCESSES as c_uint, vec![0; MOST_PROCESSES * 4]);
        step::call(form.name);
        // SAFETY: the handle is NVML's, and the buffer has room for `count` records of any form.
        match unsafe { form.get()?(self.handle, &mut count, records.as_mut_ptr()) } {
            0 => {}
            code => return Err(Error::Call { function: form.name, code }),
        }
        // The first releases of branch 535 added a fourth word, for protected memory, and kept the
        // function's name. That word is 0, and stands where the second record's id would.
        let is_of_535 =
            || self.nvml.driver_release().is_ok_and(|it| drivers::branch_of(&it) == 535);
        if count > 1 && records[3] == 0 && is_of_535() {
            words = 4;
        }
        let holder = |record: &[u64]| Holder {
            pid: record[0] as u32,
            name: None,
            memory_bytes: Some(record[1]).filter(|&bytes| bytes != NOT_AVAILABLE),
        };
        Ok(records.chunks_exact(words).take(count as usize).map(holder).collect())
    }
}
