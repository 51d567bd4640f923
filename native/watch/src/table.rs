//! Where each driver function keeps its stream, from `data/functions.txt`.

use std::sync::LazyLock;

const TEXT: &str = include_str!("../data/functions.txt");

/// A stream's place in CUPTI's struct of a call's parameters. All numbers are bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StreamPlace {
    /// The function takes no stream, and uses the default one.
    Implicit,
    Argument(usize),
    /// In a struct that an argument points to.
    Config {
        pointer: usize,
        stream: usize,
    },
    /// The same, but used only if the struct's flags ask for an upload.
    Upload {
        pointer: usize,
        stream: usize,
        flags: usize,
    },
    /// In each item of an array, whose length is another argument.
    List {
        pointer: usize,
        stream: usize,
        length: usize,
        stride: usize,
    },
}

#[derive(Debug)]
pub(crate) struct DriverFunction {
    pub(crate) id: u32,
    pub(crate) name: &'static str,
    pub(crate) place: StreamPlace,
    /// Whether the function launches a kernel. For any other, CUPTI's `symbolName` may be a wild
    /// pointer.
    pub(crate) launches_kernel: bool,
    /// Whether stream 0 means the per-thread stream here.
    pub(crate) per_thread: bool,
}

static BY_ID: LazyLock<Vec<Option<DriverFunction>>> = LazyLock::new(|| {
    let mut table = Vec::new();
    for function in TEXT.lines().filter_map(parse) {
        let id = function.id as usize;
        table.resize_with(table.len().max(id + 1), || None);
        table[id] = Some(function);
    }
    table
});

fn parse(line: &'static str) -> Option<DriverFunction> {
    let mut words = line.split_whitespace();
    let (id, name) = (words.next()?.parse().ok()?, words.next()?);
    let (launches_kernel, place) = (words.next()? == "kernel", words.next()?);
    let offsets: Vec<usize> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let place = match (place, offsets.as_slice()) {
        ("implicit", []) => StreamPlace::Implicit,
        ("argument", &[stream]) => StreamPlace::Argument(stream),
        ("config", &[pointer, stream]) => StreamPlace::Config { pointer, stream },
        ("upload", &[pointer, stream, flags]) => StreamPlace::Upload { pointer, stream, flags },
        ("list", &[pointer, stream, length, stride]) => {
            StreamPlace::List { pointer, stream, length, stride }
        }
        _ => return None,
    };
    let per_thread = name.ends_with("_ptsz") || name.ends_with("_ptds");
    Some(DriverFunction { id, name, place, launches_kernel, per_thread })
}

#[inline]
pub(crate) fn get(id: u32) -> Option<&'static DriverFunction> {
    BY_ID.get(id as usize)?.as_ref()
}

pub(crate) fn all() -> impl Iterator<Item = &'static DriverFunction> {
    BY_ID.iter().flatten()
}

/// The newest CUDA whose functions the guard knows, as `1000 * major + 10 * minor`.
pub fn newest_cuda() -> u32 {
    TEXT.lines().find_map(|line| line.strip_prefix("cuda ")?.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_understood() {
        let rows = TEXT.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
        assert_eq!(all().count(), rows.count());
        assert!(newest_cuda() >= 13_000);
    }
}
