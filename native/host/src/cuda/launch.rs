//! Makes a context, and runs the trial's kernel in it. Only a child process may call this, and
//! nothing is released, since that process ends at once.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ptr;

use gpufacts_model::cuda::TrialKernel;
use gpufacts_model::machine::{Failure, TrialStep};

use super::driver::call;
use super::{Driver, Error, Gpus};
use crate::waiting::step;

/// Runs the kernel on the first visible GPU. The error is the step that failed, and how.
pub(crate) fn run_trial_kernel() -> Result<(), (TrialStep, Failure)> {
    let mut step = TrialStep::Start;
    run(&mut step).map_err(|error| (step, Failure::from(&error)))
}

fn run(reached: &mut TrialStep) -> Result<(), Error> {
    let gpus = Gpus::initialise()?;
    let (driver, gpu) = (Driver::load()?, &gpus.all()[0]);
    let ptx = CString::new(TrialKernel::ptx(gpu.capability, driver.level()?)).unwrap_or_default();
    let (mut context, mut module, mut kernel) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    let (mut out, mut factor, mut result) = (0, TrialKernel::FACTOR, [0; TrialKernel::THREADS]);
    let (bytes, threads) = (size_of_val(&result), TrialKernel::THREADS as u32);

    *reached = TrialStep::Context;
    // SAFETY: the pointer is to a local, and the context is the one that the first call made.
    unsafe {
        call!(driver, cuDevicePrimaryCtxRetain(&mut context, gpu.handle.0))?;
        call!(driver, cuCtxSetCurrent(context))?;
    }
    *reached = TrialStep::Allocate;
    // SAFETY: the pointer is to a local.
    unsafe { call!(driver, cuMemAlloc_v2(&mut out, bytes)) }?;
    *reached = TrialStep::Compile;
    // SAFETY: the texts are C strings, and the other pointers are to locals.
    unsafe {
        call!(driver, cuModuleLoadData(&mut module, ptx.as_ptr().cast()))?;
        call!(driver, cuModuleGetFunction(&mut kernel, module, TrialKernel::NAME.as_ptr()))?;
    }
    *reached = TrialStep::Launch;
    let mut arguments: [*mut c_void; 2] = [(&raw mut out).cast(), (&raw mut factor).cast()];
    let (arguments, stream, extra) = (arguments.as_mut_ptr(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the arguments are those that the kernel declares, and it writes `bytes` to `out`.
    unsafe {
        call!(driver, cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments, extra))?;
        call!(driver, cuCtxSynchronize())?;
    }
    *reached = TrialStep::Result;
    // SAFETY: both sides have that many bytes.
    unsafe { call!(driver, cuMemcpyDtoH_v2(result.as_mut_ptr().cast(), out, bytes)) }?;
    if result != TrialKernel::result() {
        return Err(Error::Nonsense("the kernel's result is wrong".to_owned()));
    }
    Ok(())
}
