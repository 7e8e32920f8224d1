//! How many more files and sockets the process may open.

use std::{io, iter};

/// How many pairs of descriptors are free, up to `wanted`. Opening them counts what the rest of the
/// process already holds, which the system's limit would not tell.
pub(super) fn free_pairs(wanted: usize) -> usize {
    let pipes: Vec<_> = iter::repeat_with(io::pipe).take(wanted).map_while(Result::ok).collect();
    pipes.len()
}

/// Whether an error says that the process, or the system, has no descriptor left.
pub(super) fn ran_out(error: &io::Error) -> bool {
    const ENFILE: i32 = 23;
    const EMFILE: i32 = 24;
    const WSAEMFILE: i32 = 10024;
    match error.raw_os_error() {
        Some(ENFILE | EMFILE) => cfg!(unix),
        Some(WSAEMFILE) => cfg!(windows),
        _ => false,
    }
}
