//! Limits on the memory and work that reading a file may take, so that a corrupt or crafted file
//! gives an error quickly. `docs/check.md` states these limits.

use std::cell::Cell;
use std::io;

use super::span::fault;

const GIB: u64 = 1 << 30;

/// The largest size of one entry of an archive, once inflated.
pub(crate) const ENTRY_BYTES: u64 = 8 * GIB;
/// The most archives that may enclose a library. A library in a jar in a jar has 2.
pub(crate) const NESTING: usize = 4;
/// The most levels of folders below the one that the user named.
pub(crate) const FOLDER_DEPTH: usize = 100;
/// The most links to follow for one path, which is as many as Linux follows.
pub(crate) const LINKS: usize = 40;
/// The longest path in a tar archive, which is the longest that Linux takes.
pub(crate) const PATH_BYTES: usize = 4096;
/// The largest header that describes another in a tar archive.
pub(crate) const TAR_HEADER_BYTES: u64 = 1 << 20;
/// The most that a compressed tar archive may hold after its last entry.
pub(crate) const TAR_PADDING: u64 = 64 << 20;
/// The most layers in a container image. Docker allows 128.
pub(crate) const LAYERS: usize = 512;
/// The most manifests and indexes that one container image may list.
pub(crate) const MANIFESTS: usize = 256;
/// The largest manifest, index or configuration of a container image.
pub(crate) const MANIFEST_BYTES: u64 = 8 << 20;
/// The most different images in one fatbin container.
pub(crate) const IMAGES: usize = 256;
/// The most sections of GPU code in one object file.
pub(crate) const SECTIONS: usize = 65_536;
/// The most entries in a library's dynamic section, and the most records in each of its tables of
/// versions.
pub(crate) const DYNAMIC_RECORDS: usize = 16_384;
/// The most bytes that the names of libraries, folders and versions in one library may add up to.
const NAME_BYTES: u64 = 1 << 20;

/// A budget of bytes or entries. Spending more than is left gives an error that names the limit.
pub(crate) struct Allowance {
    left: Cell<u64>,
    limit: &'static str,
}

impl Allowance {
    pub(super) fn new(amount: u64, limit: &'static str) -> Self {
        Self { left: Cell::new(amount), limit }
    }

    /// The memory that a whole scan's results may take.
    pub(crate) fn for_results() -> Self {
        Self::new(GIB / 8, "128 MiB for the list of libraries and images")
    }

    /// The memory that the names in one library's dynamic section may take.
    pub(crate) fn for_names() -> Self {
        Self::new(NAME_BYTES, "1 MiB for the names that a library needs and defines")
    }

    /// What a compressed tar archive of this size may unpack to. Real ones grow 2 to 10 times.
    pub(crate) fn for_growth_of(size: u64) -> Self {
        let most = GIB.saturating_add(size.saturating_mul(100));
        Self::new(most, "1 GiB and 100 times its size for what a compressed tar archive holds")
    }

    /// The memory that the list of a container image's files may take.
    pub(crate) fn for_index() -> Self {
        Self::new(GIB / 2, "512 MiB for the list of an image's files")
    }

    /// The names to look up for a container image's entries that lie behind links.
    pub(crate) fn for_links() -> Self {
        Self::new(50_000_000, "50,000,000 steps to follow the links in an image's layers")
    }

    pub(crate) fn spend(&self, amount: u64) -> io::Result<()> {
        let left = self.left.get().checked_sub(amount).ok_or_else(|| past(self.limit))?;
        self.left.set(left);
        Ok(())
    }
}

/// What one archive on disk may cost, with all the archives in it.
pub(crate) struct ArchiveLimits {
    pub(crate) entries: Allowance,
    /// The inflated sizes that the archives' directories state. They are added up first, so that an
    /// archive that is too large is refused before any of it is inflated.
    pub(crate) stated_bytes: Allowance,
    /// The bytes that are really inflated. Bytes that are inflated again count again, since a
    /// crafted file could make a reader go back without end.
    pub(crate) inflated_bytes: Allowance,
}

impl ArchiveLimits {
    pub(crate) fn new() -> Self {
        Self {
            entries: Allowance::new(2_000_000, "2,000,000 entries in an archive"),
            stated_bytes: Allowance::new(32 * GIB, "32 GiB inflated for an archive"),
            inflated_bytes: Allowance::new(64 * GIB, "64 GiB of inflating to read an archive"),
        }
    }

    /// What all the layers of a container image may cost, if it takes `size` bytes on disk.
    pub(crate) fn for_image(size: u64) -> Self {
        let mut stated_bytes = Allowance::for_growth_of(size);
        if stated_bytes.left.get() > 256 * GIB {
            stated_bytes = Allowance::new(256 * GIB, "256 GiB unpacked for an image");
        }
        let work = 32 * stated_bytes.left.get();
        Self {
            entries: Allowance::new(4_000_000, "4,000,000 entries in an image"),
            inflated_bytes: Allowance::new(
                work,
                "32 times the work that unpacking an image may take",
            ),
            stated_bytes,
        }
    }
}

pub(crate) fn past(limit: &str) -> io::Error {
    fault(format!("past the limit of {limit}"))
}
