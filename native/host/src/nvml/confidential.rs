//! Safe calls about confidential computing, which is a mode of the whole machine.
#![allow(unsafe_code)]

use super::error::Error;
use super::library::{Nvml, call};
use super::sys;

impl Nvml {
    /// Whether the GPUs have been marked ready for work, or `None` without confidential computing.
    pub(super) fn is_marked_ready(&self) -> Result<Option<bool>, Error> {
        if !self.is_confidential()? {
            return Ok(None);
        }
        let mut is_ready = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, nvmlSystemGetConfComputeGpusReadyState(&mut is_ready)) }?;
        Ok(Some(is_ready != 0))
    }

    fn is_confidential(&self) -> Result<bool, Error> {
        let mut settings = sys::nvmlSystemConfComputeSettings_v1_t {
            version: sys::CONF_COMPUTE_SETTINGS_V1,
            ..Default::default()
        };
        // SAFETY: the struct has the layout that its version names.
        match unsafe { call!(self, nvmlSystemGetConfComputeSettings(&mut settings)) } {
            // A driver without this call has no protected mode for several GPUs either.
            Err(Error::MissingSymbol(_)) => {
                // SAFETY: the pointer is to a local of the declared type.
                unsafe { call!(self, nvmlSystemGetConfComputeState(&mut settings.state)) }?;
            }
            asked => asked?,
        }
        Ok(settings.state.cc_feature != 0 || settings.multi_gpu_mode != 0)
    }
}
