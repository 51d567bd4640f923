//! The stand-in's calls that run a kernel. It compiles nothing, and acts every kernel as one in which
//! thread `i` stores `i * factor + 1`. The GPU's memory is the host's.

use std::ffi::{c_uint, c_void};

use crate::cuda::{current, device};
use crate::out::Out;

#[repr(C)]
struct Arguments<'call> {
    out: &'call *mut u32,
    factor: &'call u32,
}

fn in_context(function: &str) -> Result<(), i32> {
    device(current()?, function).map(drop)
}

export! {
    fn cuMemAlloc_v2(address: Out<*mut u32>, bytes: usize) {
        in_context(FUNCTION)?;
        address.set(vec![0; bytes.div_ceil(4)].leak().as_mut_ptr())
    }

    fn cuModuleLoadData(module: Out<usize>, _image: *const c_void) {
        in_context(FUNCTION).and_then(|()| module.set(1))
    }

    fn cuModuleGetFunction(kernel: Out<usize>, _module: usize, _name: *const c_void) {
        in_context(FUNCTION).and_then(|()| kernel.set(1))
    }

    fn cuLaunchKernel(_kernel: usize, _grid_x: c_uint, _grid_y: c_uint, _grid_z: c_uint, threads: c_uint, _block_y: c_uint, _block_z: c_uint, _shared: c_uint, _stream: usize, arguments: &Arguments) {
        in_context(FUNCTION)?;
        // SAFETY: the caller allocated a word for each thread.
        let out = unsafe { std::slice::from_raw_parts_mut(*arguments.out, threads as usize) };
        (0..).zip(out).for_each(|(thread, word)| *word = thread * arguments.factor + 1);
        Ok(())
    }

    fn cuCtxSynchronize() {
        in_context(FUNCTION)
    }

    fn cuMemcpyDtoH_v2(to: *mut u8, from: *const u8, bytes: usize) {
        in_context(FUNCTION)?;
        // SAFETY: the caller vouches for both ranges, as it must for the real driver.
        unsafe { to.copy_from(from, bytes) };
        Ok(())
    }
}
