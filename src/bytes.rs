//! Tests of every byte of a short text, in the forms that compile to vector instructions.
//!
//! That takes a test with no branch, and no loop over the bytes that a last vector leaves over.
//! With `Iterator::all`, a diff of the Python docs takes 22% more instructions, and a list 8%.

const LANES: usize = 16;

#[inline(always)]
pub(crate) fn is_in(byte: u8, first: u8, last: u8) -> bool {
    byte.wrapping_sub(first) <= last - first
}

#[inline(always)]
pub(crate) fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let all_of = |bytes: &[u8]| bytes.iter().fold(true, |all, &byte| all & test(byte));
    let Some(last) = bytes.last_chunk::<LANES>() else { return all_of(bytes) };
    bytes.as_chunks::<LANES>().0.iter().fold(all_of(last), |all, chunk| all & all_of(chunk))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_is_seen_at_any_place_in_a_text_of_any_length() {
        for length in 0..70 {
            assert!(super::all(&vec![0; length], |byte| byte == 0));
            for at in 0..length {
                let bytes: Vec<_> = (0..length).map(|it| u8::from(it == at)).collect();
                assert!(!super::all(&bytes, |byte| byte == 0), "{at} of {length}");
            }
        }
    }
}
