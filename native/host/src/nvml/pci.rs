//! Safe calls for a card's place on the PCI bus.
#![allow(unsafe_code)]

use gpufacts_model::cards::Model;

use super::error::Error;
use super::library::{Nvml, NvmlGpu, call, read};
use super::sys;
use crate::dylib;

impl Nvml {
    /// The card at an address as Linux writes it.
    pub(crate) fn gpu_at_address(&self, address: &str) -> Option<NvmlGpu<'_>> {
        let mut gpus = (0..self.count().ok()?).filter_map(|index| self.gpu_at(index).ok());
        gpus.find(|gpu| gpu.pci_address().is_ok_and(|own| own == address))
    }
}

impl NvmlGpu<'_> {
    /// The address as Linux writes it.
    pub(super) fn pci_address(&self) -> Result<String, Error> {
        let (pci, address) = self.pci()?;
        // NVML pads the domain to eight digits, and Linux to four.
        let rest = address.split_once(':').map_or("", |(_, rest)| rest);
        Ok(format!("{:04x}:{}", pci.domain, rest.to_ascii_lowercase()))
    }

    /// The card's row in the table of cards.
    pub(super) fn model(&self) -> Option<Model> {
        let (pci, _) = self.pci().ok()?;
        Model::with_id((pci.device_and_vendor_id >> 16) as u16)
    }

    /// NVML's record, and the address in it. Drivers before 384 have only the older call.
    fn pci(&self) -> Result<(sys::nvmlPciInfo_t, String), Error> {
        let newer: Result<sys::nvmlPciInfo_t, Error> = read!(self, nvmlDeviceGetPciInfo_v3());
        let (address, pci) = match newer {
            Ok(pci) => (dylib::text(&pci.bus_id), pci),
            Err(Error::MissingSymbol(_)) => {
                let pci: sys::nvmlPciInfo_t = read!(self, nvmlDeviceGetPciInfo_v2())?;
                (dylib::text(&pci.bus_id_legacy), pci)
            }
            Err(error) => return Err(error),
        };
        Ok((pci, address))
    }
}
