//! A card's UUID under a driver before branch 396, whose libcuda has no function for it.

use gpufacts_model::Uuid;

use super::information_field;
use crate::nvml::Nvml;
use crate::system::Tree;

/// The UUID of the card at a PCI address. The kernel's file comes first, since NVML may hang.
pub(super) fn of_card_at(address: &str) -> Option<Uuid> {
    in_kernel_file(&Tree::own(), address).or_else(|| from_nvml(address))
}

fn in_kernel_file(tree: &Tree, address: &str) -> Option<Uuid> {
    let information = tree.text(&format!("/proc/driver/nvidia/gpus/{address}/information"))?;
    Uuid::parse(information_field(&information, "GPU UUID")?)
}

fn from_nvml(address: &str) -> Option<Uuid> {
    Uuid::parse(&Nvml::load().ok()?.gpu_at_address(address)?.uuid().ok()?)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn the_kernels_file_gives_a_uuid_only_once_it_knows_it() {
        let read = |uuid: &str| {
            let line = format!("GPU UUID: \t {uuid}");
            let files = Files::of(&[("/proc/driver/nvidia/gpus/0000:04:00.0/information", &line)]);
            in_kernel_file(&files.tree(), "0000:04:00.0").map(|it| it.to_string())
        };
        let known = "GPU-3f9c88e1-77d0-4b2a-9c1b-0123456789ab";
        assert_eq!(read(known).as_deref(), Some(known));
        assert_eq!(read("GPU-????????-????-????-????-????????????"), None);
    }
}
