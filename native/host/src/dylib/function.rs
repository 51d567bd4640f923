//! Looks up a library's functions by name. One that it lacks is an error only when it is called.

use libloading::Library;

/// A library lacks a function, as older drivers do.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("the loaded library has no function {0}, so it is too old or is not NVIDIA's")]
pub struct MissingSymbol(pub &'static str);

/// A function that a library may lack.
pub(crate) struct Function<F> {
    pub(crate) name: &'static str,
    pointer: Option<F>,
}

impl<F: Copy> Function<F> {
    /// # Safety
    /// `F` must be the function's true type, and the result must not be used after `library` closes.
    pub(crate) unsafe fn find(library: &Library, name: &'static str) -> Self {
        // SAFETY: the caller vouches for the type.
        let symbol = unsafe { library.get::<F>(name) };
        Self { name, pointer: symbol.ok().map(|symbol| *symbol) }
    }

    #[inline]
    pub(crate) fn get(&self) -> Result<F, MissingSymbol> {
        self.pointer.ok_or(MissingSymbol(self.name))
    }
}

/// Declares a struct with one [`Function`] for each C function. All of them return a status code.
macro_rules! functions {
    ($table:ident { $(fn $name:ident($($argument:ident: $type:ty),*);)+ }) => {
        #[allow(non_snake_case)]
        pub(super) struct $table {
            $(pub(super) $name: $crate::dylib::Function<
                unsafe extern "system" fn($($argument: $type),*) -> std::ffi::c_int,
            >,)+
        }

        impl $table {
            /// # Safety
            /// `library` must be the one that this table declares, and must outlive the table.
            pub(super) unsafe fn find(library: &libloading::Library) -> Self {
                // SAFETY: each declaration follows the vendor's header.
                unsafe { Self { $($name: $crate::dylib::Function::find(library, stringify!($name)),)+ } }
            }
        }
    };
}
pub(crate) use functions;

/// The text that a C function left in `buffer`.
pub(crate) fn text(buffer: &[u8]) -> String {
    let end = buffer.iter().position(|&byte| byte == 0).unwrap_or(buffer.len());
    String::from_utf8_lossy(&buffer[..end]).into_owned()
}
