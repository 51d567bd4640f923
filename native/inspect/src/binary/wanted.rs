//! A path that the user named inside an archive, such as `app.jar!/lib/a.jar!/libx.so`.

use super::names::is_named_like_so_or_dll;

/// What a walk does with an entry of an archive.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The entry is the one that was named.
    Named,
    /// It lies in the folder or archive that was named.
    Inside,
    /// It is an archive that holds what was named.
    Around,
    /// It is a library in the same archive as the library that was named, which may need it.
    Beside,
    Unwanted,
}

/// The role of the entry at `path`, in the archive whose own path takes the first `outer` bytes.
pub(super) fn role(wanted: &str, path: &str, outer: usize) -> Role {
    let are_libraries = || is_named_like_so_or_dll(wanted) && is_named_like_so_or_dll(path);
    let is_same_archive = || wanted.rfind("!/") == Some(outer);
    match (path.strip_prefix(wanted), wanted.strip_prefix(path)) {
        (Some(""), _) => Role::Named,
        (Some(rest), _) if rest.starts_with('/') || rest.starts_with("!/") => Role::Inside,
        (_, Some(rest)) if rest.starts_with("!/") => Role::Around,
        _ if are_libraries() && is_same_archive() => Role::Beside,
        _ => Role::Unwanted,
    }
}
