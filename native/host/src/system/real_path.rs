//! Resolves a path's links, in a form that other programs take.

use std::path::{Path, PathBuf};

/// The path with its links resolved. Windows' own answer starts with `\\?\`, which few programs take.
pub fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let whole = path.canonicalize()?;
    Ok(whole.to_str().and_then(without_verbatim_prefix).map_or(whole, PathBuf::from))
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix("UNC") {
        Some(share) => Some(format!(r"\{share}")),
        None => rest.get(1..3).is_some_and(|next| next == r":\").then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drive_or_a_share_can_do_without_the_prefix() {
        let plain = without_verbatim_prefix;
        assert_eq!(plain(r"\\?\C:\CUDA\bin").unwrap(), r"C:\CUDA\bin");
        assert_eq!(plain(r"\\?\UNC\server\cuda").unwrap(), r"\\server\cuda");
        assert_eq!(plain(r"\\?\Volume{1}\cuda").or(plain("/usr/local/cuda")), None);
    }
}
