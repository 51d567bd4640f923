//! Results that go back through a caller's pointer.

use std::ffi::{c_char, c_uint};

/// A C out-parameter.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Writes the result. A null pointer gives 1, which both libraries use for misuse.
    #[inline]
    pub(crate) fn set(&self, value: T) -> Result<(), i32> {
        // SAFETY: the C API requires a pointer that is null or valid for a T.
        unsafe { self.0.as_mut() }.map(|slot| *slot = value).ok_or(1)
    }

    /// The same pointer, for a function whose struct differs between releases.
    pub(crate) fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }

    /// Fills an array that has room for `count` items, and leaves their number there. Too little
    /// room gives NVML's code for that.
    pub(crate) fn set_all(&self, items: Vec<T>, count: Option<&mut c_uint>) -> Result<(), i32> {
        let room = std::mem::replace(count.ok_or(1)?, items.len() as c_uint);
        if items.len() > room as usize {
            return Err(7);
        }
        items
            .into_iter()
            .enumerate()
            .try_for_each(|(at, item)| Self(self.0.wrapping_add(at)).set(item))
    }
}

impl Out<c_char> {
    /// Writes `text` and a NUL into a buffer of `length` bytes, cutting the text to fit.
    pub(crate) fn set_text(&self, text: &str, length: usize) -> Result<(), i32> {
        let room = length.checked_sub(1).filter(|_| !self.0.is_null()).ok_or(1)?;
        let used = text.len().min(room);
        // SAFETY: the C API requires a buffer of `length` bytes, and `used` is less than that.
        unsafe {
            self.0.copy_from(text.as_ptr().cast(), used);
            self.0.add(used).write(0);
        }
        Ok(())
    }
}
