//! Safe calls for a card's health and modes. Many go to its firmware, so they are slow.
#![allow(unsafe_code)]

use std::ffi::c_uint;
use std::ptr;

use gpufacts_model::machine::{Remapping, Retirement};

use super::error::{Error, INSUFFICIENT_SIZE, NOT_FOUND};
use super::library::{NvmlGpu, call, read};
use super::sys;

/// The room for retired pages. It is ample, since a card retires at most 64.
const MOST_PAGES: usize = 256;

/// A card's registration with the NVSwitch fabric. Only one that has ended has a status and health.
#[derive(Clone, Copy)]
pub(super) struct Fabric {
    pub(super) state: u8,
    pub(super) status: Option<i32>,
    pub(super) health: Option<u32>,
}

impl NvmlGpu<'_> {
    /// The `nvmlDeviceGpuRecoveryAction_t`.
    pub(super) fn recovery_action(&self) -> Result<u32, Error> {
        let mut field = sys::nvmlFieldValue_t {
            field_id: sys::NVML_FI_DEV_GET_GPU_RECOVERY_ACTION,
            ..Default::default()
        };
        // SAFETY: the handle is NVML's, and the pointer is to the one field that the count names.
        unsafe { call!(self.nvml, nvmlDeviceGetFieldValues(self.handle, 1, &mut field)) }?;
        // The value is a union. On a little-endian CPU every integer type starts with the same bytes.
        match field.nvml_return {
            0 => Ok(field.value as u32),
            code => Err(Error::Call { function: "nvmlDeviceGetFieldValues", code }),
        }
    }

    pub(super) fn remapping(&self) -> Result<Remapping, Error> {
        let (mut corrected_rows, mut uncorrected_rows, mut pending) = (0, 0, 0);
        let (corrected, uncorrected) = (&raw mut corrected_rows, &raw mut uncorrected_rows);
        let failed: c_uint =
            read!(self, nvmlDeviceGetRemappedRows(corrected, uncorrected, &raw mut pending))?;
        let (is_pending, has_failed) = (pending != 0, failed != 0);
        Ok(Remapping { corrected_rows, uncorrected_rows, is_pending, has_failed })
    }

    pub(super) fn retirement(&self) -> Result<Retirement, Error> {
        let single_bit_pages = self.retired_pages(sys::RETIRED_FOR_SINGLE_BITS)?;
        let double_bit_pages = self.retired_pages(sys::RETIRED_FOR_DOUBLE_BIT)?;
        let pending: Result<c_uint, _> = read!(self, nvmlDeviceGetRetiredPagesPendingStatus());
        Ok(Retirement {
            single_bit_pages,
            double_bit_pages,
            is_pending: pending.is_ok_and(|pending| pending != 0),
        })
    }

    fn retired_pages(&self, cause: c_uint) -> Result<u32, Error> {
        let (mut count, mut addresses) = (MOST_PAGES as c_uint, [0; MOST_PAGES]);
        let list = addresses.as_mut_ptr();
        // SAFETY: the handle is NVML's, and the count is the array's length.
        match unsafe {
            call!(self.nvml, nvmlDeviceGetRetiredPages(self.handle, cause, &mut count, list))
        } {
            Ok(()) | Err(Error::Call { code: INSUFFICIENT_SIZE, .. }) => Ok(count),
            Err(error) => Err(error),
        }
    }

    pub(super) fn compute_mode(&self) -> Result<u32, Error> {
        read!(self, nvmlDeviceGetComputeMode())
    }

    /// The number of processes besides this one that have a context on the card.
    pub(super) fn other_processes(&self) -> Result<u32, Error> {
        let all = self.compute_processes()?;
        Ok(all.iter().filter(|process| process.pid != std::process::id()).count() as u32)
    }

    /// The number of MIG instances that this process may see.
    pub(super) fn mig_instances(&self) -> Result<u32, Error> {
        let places: c_uint = read!(self, nvmlDeviceGetMaxMigDeviceCount())?;
        let mut count = 0;
        for place in 0..places {
            let mut instance = ptr::null_mut();
            // SAFETY: the handle is NVML's, and the pointer is to a local.
            match unsafe {
                call!(
                    self.nvml,
                    nvmlDeviceGetMigDeviceHandleByIndex(self.handle, place, &mut instance)
                )
            } {
                Ok(()) => count += 1,
                Err(Error::Call { code: NOT_FOUND, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(count)
    }

    /// Whether a virtual GPU has its licence, or `None` for a GPU that needs none.
    pub(super) fn is_licensed(&self) -> Result<Option<bool>, Error> {
        let mode: c_uint = read!(self, nvmlDeviceGetVirtualizationMode())?;
        if mode != sys::NVML_GPU_VIRTUALIZATION_MODE_VGPU {
            return Ok(None);
        }
        let all: sys::nvmlGridLicensableFeatures_t =
            read!(self, nvmlDeviceGetGridLicensableFeatures_v4())?;
        let features = all.features.iter().take(all.count as usize);
        let enabled = features.filter(|feature| all.is_supported != 0 && feature.is_enabled != 0);
        Ok(enabled.map(|feature| feature.state != 0).max())
    }

    pub(super) fn has_unrepairable_memory(&self) -> Result<bool, Error> {
        let flag: c_uint = read!(self, nvmlDeviceGetUnrepairableMemoryFlag_v1())?;
        Ok(flag != 0)
    }

    /// NVML may refuse this to all but root.
    pub(super) fn is_past_sram_threshold(&self) -> Result<bool, Error> {
        let mut status =
            sys::nvmlEccSramErrorStatus_v1_t { version: sys::SRAM_V1, ..Default::default() };
        // SAFETY: the handle is NVML's, and the struct has the layout that its version names.
        unsafe { call!(self.nvml, nvmlDeviceGetSramEccErrorStatus(self.handle, &mut status)) }?;
        Ok(status.is_past_threshold != 0)
    }

    pub(super) fn fabric(&self) -> Result<Fabric, Error> {
        let mut newer =
            sys::nvmlGpuFabricInfo_v2_t { version: sys::FABRIC_V2, ..Default::default() };
        // SAFETY: the handle is NVML's, and the struct has the layout that its version names.
        let asked =
            unsafe { call!(self.nvml, nvmlDeviceGetGpuFabricInfoV(self.handle, &mut newer)) };
        let (info, health) = match asked {
            Ok(()) => (newer.info, Some(newer.health_mask)),
            Err(Error::MissingSymbol(_)) => (read!(self, nvmlDeviceGetGpuFabricInfo())?, None),
            Err(error) => return Err(error),
        };
        let has_ended = info.state == sys::NVML_GPU_FABRIC_STATE_COMPLETED;
        let (status, health) = if has_ended { (Some(info.status), health) } else { (None, None) };
        Ok(Fabric { state: info.state, status, health })
    }
}
